"""Blocks of Markdown, set within the margins of the lists and quotations around them."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from docpeek_processors.toolkit.html.tree import LINE_BREAK
from docpeek_processors.toolkit.outline import Outline

# What would turn a line of text into a heading, a list, a quotation, a rule or a table.
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#+(?: |$)|[-+](?: |$)|>|\||[-=][-= ]*$)")


class Output:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._margin = ""
        self._marker: str | None = None  # the margin of the next line, if it opens a list item
        self._gap = ""  # the margin of the blank line before the next block
        self._opened_item = self._tight = False

    @contextlib.contextmanager
    def indent(self, first: str, rest: str, *, is_item: bool = False) -> Iterator[None]:
        margin, marker = self._margin, self._marker
        self._tight = is_item and (self._opened_item or self._tight)
        self._marker, self._margin = (margin if marker is None else marker) + first, margin + rest
        yield
        if self._marker is not None:  # nothing was written
            self._marker = marker
        self._margin, self._tight = margin, False
        self._gap = min(self._gap, margin, key=len)

    def block(self, lines: Sequence[str], *, adjoins: bool = False) -> int:
        """Write a block; returns the number of its first line."""
        outline, margin = self._outline, self._margin
        if outline.lines and not (adjoins or self._tight):
            outline.lines.append(self._gap.rstrip())
        start = len(outline.lines)
        if margin:
            rest = [margin + line if line else margin.rstrip() for line in lines[1:]]
            lines = [(self._marker or margin) + lines[0], *rest]
        outline.add(lines)
        self._opened_item = self._marker not in (None, margin) and len(lines) == 1
        self._marker, self._gap, self._tight = None, margin, False
        return start

    def paragraph(self, text: str) -> None:
        if lines := broken_lines(text):
            self.block("  \n".join(map(_inert, lines)).split("\n"))


def broken_lines(text: str) -> list[str]:
    """The text's lines as its `<br>`s make them, with other white space collapsed."""
    return [line for part in text.split(LINE_BREAK) if (line := " ".join(part.split()))]


def _inert(line: str) -> str:
    start = _BLOCK_START.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line
