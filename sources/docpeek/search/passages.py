"""What a preview shows of a unit that a term describes."""

import re

from docpeek.analysis.parts import Parts, Piece
from docpeek.model import markdown
from docpeek.search import excerpts
from docpeek.search.question import Question
from docpeek.sites.lookup import Found

_CODE_WIDTH_MAX = 170
_NOTHING = Piece("", [])


def passage_for(
    found: Found, own: list[str], term: str, question: Question | None, width: int
) -> Piece:
    """The part that the term is about, or else its best lines. Nothing if the summary will do."""
    if not (question or re.search(r"\w\(\s*[\w*-]", term)):
        return _NOTHING
    parts, lines = Parts(own, found.unit.signature), markdown.unwrapped(own)
    name = excerpts.part_named(term, parts, found.entry.name)
    if question and not name:
        title = found.entry.name if found.unit.signature else found.unit.title
        if excerpts.is_answered_by(title, question):
            return _NOTHING
        if (best := excerpts.best_line(_fit_to_start(lines), question, width)) is None:
            return _NOTHING
        if not (name := parts.entry_at(markdown.paragraph_starts(own)[best])):
            first, *rest = excerpts.from_line(lines, best, question, width)
            return Piece(parts.subject_of(lines[best]), [first.removeprefix("… "), *rest])
    name, lines, _ = next(iter(parts.named(name) if name else ()), _NOTHING)
    head = 2 if lines and markdown.TABLE_ROW.match(lines[0]) else 0
    return Piece(name, [line.strip() for line in markdown.unwrapped(lines[head:])])


def _fit_to_start(lines: list[str]) -> list[str]:
    """Blank where a sentence only goes on, or where a long line of code has words by chance."""
    result, before = [], "."
    for line, fence in zip(lines, markdown.fences(lines), strict=True):
        is_unfit = len(line) > _CODE_WIDTH_MAX if fence else _goes_on(line, before)
        result.append("" if is_unfit else line)
        before = before if markdown.is_blank(line) else line.rstrip()
    return result


def _goes_on(line: str, before: str) -> bool:
    is_entry = line.startswith(" ") or ":" in line[:40]  # as a docstring's are
    is_after_an_end = before[-1] in ".!?:*" or before[0] == "#"
    return line.lstrip("> ")[:1].islower() and not (is_entry or is_after_an_end)
