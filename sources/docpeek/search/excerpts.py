"""Which lines of a unit a preview starts with."""

import re
from collections.abc import Sequence

from docpeek.analysis.identifiers import fold
from docpeek.analysis.summaries import summary
from docpeek.model import markdown
from docpeek.search.question import Question

_LINES_MAX = 400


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
