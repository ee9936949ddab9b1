"""Which lines of a unit a preview starts with."""

import re
from collections.abc import Sequence

from docpeek.analysis.identifiers import fold
from docpeek.model import markdown
from docpeek.search.question import Question

_LINES_MAX = 400
_ASIDE = (
    r"(?i)[>*\s]*(source code|(new|added|changed) in(?=:| version)|deprecated since|stable "
    r"since|bases|constructors?|overrid(es|den in)|known "
    r"(subclasses|implementations)|implements interfaces)\b|---$"
)


def summary(lines: Sequence[str], signature: str = "") -> int:
    """The number of the line that says what the unit is: not a note, a badge or a source link.

    An object's parameters may come before its text, and a row comes after its table's head.
    """
    parameters = None
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_declaration = (
            fence
            and signature
            and lines[fence.start + 1 : fence.start + 2]
            and lines[fence.start + 1] in signature
        )
        if line.startswith("#") and not fence:
            break
        if signature and not fence and line.startswith(("- ", "  ")):
            parameters = number if parameters is None else parameters
        elif line.startswith("|") and _is_only_a_head(lines, number, signature):
            return number + 2
        elif line and not (
            is_declaration or line.startswith((">", "![", "[![")) or re.match(_ASIDE, line)
        ):
            return number
    return parameters or 0


def _is_only_a_head(lines: Sequence[str], number: int, signature: str) -> bool:
    is_table = any(map(markdown.TABLE_RULE.match, lines[number + 1 : number + 2]))
    is_empty = not lines[number].strip("| ")
    return (
        is_table and len(lines) > number + 2 and (is_empty or (bool(signature) and len(lines) == 3))
    )


def excerpt(lines: Sequence[str], question: Question, width: int) -> list[str] | None:
    """The lines from the one that fits the question best; None if the summary is as good."""

    def fit(text: str) -> float:
        folded = fold(text)
        return sum(
            weight for weight, starts in starts_of_words if any(start in folded for start in starts)
        )

    # How a word starts is enough to find it here, and much faster than stemming every line.
    starts_of_words = [
        (w.weight * (w.rarity or 1), [s.removesuffix("i") or s for s in w.stems])
        for w in question.words
    ]
    lines = lines[:_LINES_MAX]
    fences = markdown.fences(lines)
    texts = [markdown.unlink(line) for line in lines]
    fits = [fit(text) * (0.5 if fence else 1) for text, fence in zip(texts, fences, strict=True)]
    if not any(fits) or fit(texts[summary(lines)][:width]) >= 0.6 * max(fits):
        return None
    best = fits.index(max(fits))
    if fence := fences[best]:
        return [fence.opener, *lines[max(best, fence.start + 1) :]]
    sentences = re.split(r"(?<=[.!?]) (?=[A-Z`*])", texts[best].lstrip("> "))
    first = max(range(len(sentences)), key=lambda number: fit(sentences[number]))
    if len(" ".join(sentences[: first + 1])) <= width:
        first = 0
    return ["… " * bool(first) + " ".join(sentences[first:]), *lines[best + 1 :]]
