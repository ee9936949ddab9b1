"""Which lines of a unit answer a question."""

import re
from collections.abc import Callable, Sequence

from docpeek.analysis.identifiers import fold, looks_like_code, segments, squash
from docpeek.analysis.parts import Parts
from docpeek.analysis.summaries import summary
from docpeek.analysis.words import stems_of
from docpeek.model import markdown
from docpeek.model.text import sentences_of
from docpeek.search.question import Question

_LINES_MAX = 400
_OF_A_PART = re.compile(r"(?i)parameter|param|argument|arg|kwarg|option|flag|field")


def excerpt(lines: Sequence[str], question: Question, width: int) -> list[str] | None:
    """The lines from the one that fits the question best; None if the summary is as good."""
    best = best_line(lines, question, width)
    return None if best is None else from_line(lines, best, question, width)


def best_line(lines: Sequence[str], question: Question, width: int) -> int | None:
    lines, fit = lines[:_LINES_MAX], _fit_to(question)
    fences = markdown.fences(lines)
    texts = [markdown.unlink(line) for line in lines]
    fits = [fit(text) * (0.5 if fence else 1) for text, fence in zip(texts, fences, strict=True)]
    if not any(fits) or fit(texts[summary(lines)][:width]) >= 0.6 * max(fits):
        return None
    return fits.index(max(fits))


def from_line(lines: Sequence[str], best: int, question: Question, width: int) -> list[str]:
    """Of a long paragraph, from the sentence that fits best."""
    lines, fit = lines[:_LINES_MAX], _fit_to(question)
    if fence := markdown.fences(lines)[best]:
        return [fence.opener, *lines[max(best, fence.start + 1) :]]
    sentences = sentences_of(markdown.unlink(lines[best]).lstrip("> "))
    first = max(range(len(sentences)), key=lambda number: fit(sentences[number]))
    if len(" ".join(sentences[: first + 1])) <= width:
        first = 0
    return ["… " * bool(first) + " ".join(sentences[first:]), *lines[best + 1 :]]


def is_answered_by(title: str, question: Question) -> bool:
    """Whether the title has most of the question, so that the text below it is all about that."""
    stems = set(stems_of(title))
    weights = [
        (w.weight * (w.rarity or 1), not stems.isdisjoint(w.own_stems + w.stems))
        for w in question.words
    ]
    return sum(weight if is_there else -weight for weight, is_there in weights) > 0


def part_named(term: str, parts: Parts, owner: str) -> str:
    """The part that a term names. A plain word counts only beside its owner's name or "option"."""
    own = set(map(squash, segments(owner)))
    words = re.findall(r"-{0,2}\w[\w-]*", term)
    is_terse = len(words) < 4 and squash(segments(owner)[-1]) in map(squash, words)
    marks = [number for number, word in enumerate(words) if _OF_A_PART.fullmatch(word)]
    asked = [
        word
        for number, word in enumerate(words)
        if squash(word) not in own
        if is_terse or looks_like_code(word) or number + 1 in marks or number - 1 in marks
    ]
    # Its words may be written apart, as in "on bad lines".
    if not (asked or parts.has_joined([word.lower() for word in words])):
        return ""
    spaced = f" {' '.join(words).lower()} "
    fitting = (
        name
        for name in parts.terms
        if name.rpartition(".")[2] in asked
        or (is_terse and name.lstrip("-") in asked)
        or (re.search(r"\w[_-]\w", name) and f" {re.sub('[_-]', ' ', name).strip()} " in spaced)
    )
    return max(fitting, key=lambda name: len(name.rpartition(".")[2]), default="")


def _fit_to(question: Question) -> Callable[[str], float]:
    # How a word starts is enough to find it here, and much faster than stemming every line.
    starts_of_words = [
        (w.weight * (w.rarity or 1), [s.removesuffix("i") or s for s in {*w.own_stems, *w.stems}])
        for w in question.words
    ]

    def fit(text: str) -> float:
        if not text:
            return 0
        holds = fold(text).__contains__
        return sum(weight for weight, starts in starts_of_words if any(map(holds, starts)))

    return fit
