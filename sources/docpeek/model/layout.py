"""Finding a page's units by anchor or position, and extracting the text of one."""

import bisect
import re
from urllib.parse import unquote

from docpeek.model import markdown, roles
from docpeek.model.memo import lazy
from docpeek.model.pages import Page, Unit, parents

_SHORT_BLOCK = 300  # characters; a shorter block rarely stands on its own
_FOOTNOTES_MAX = 300


class Layout:
    """Look-up tables for one page, each built on first use, so that no look-up walks the page.

    The page's units must be as `with_page_unit` returns them. A unit's position is its index among
    them.
    """

    def __init__(self, page: Page) -> None:
        self.lines, self.units, self._anchors = page.lines, page.units, page.anchors

    @lazy
    def parents(self) -> list[int]:
        """For each unit, the position of the one that contains it; -1 for the page."""
        return parents(self.units)

    @lazy
    def positions(self) -> dict[Unit, int]:
        return {unit: position for position, unit in reversed(list(enumerate(self.units)))}

    @lazy
    def fences(self) -> list[markdown.Fence | None]:
        return markdown.fences(self.lines)

    @lazy
    def footnotes(self) -> dict[str, int]:
        """The line at which each footnote starts, by its mark."""
        lines = reversed(list(enumerate(self.lines)))
        return {mark: n for n, line in lines if (mark := markdown.footnote_opened_by(line))}

    def table_head(self, row: int) -> list[str]:
        """Return those of a table's header and rule that lie above the row at this line."""
        start = self._table_starts[bisect.bisect(self._table_starts, row) - 1]
        return list(self.lines[start : min(start + 2, row)])

    def children(self, unit: Unit) -> list[int]:
        """Return the positions of the units directly inside a unit."""
        result = []
        position = bisect.bisect_left(self._starts, unit.body, 1)
        while position < len(self.units) and (inner := self.units[position]).start <= unit.end:
            if inner != unit and inner.end <= unit.end:
                result.append(position)
                position = bisect.bisect_left(self._starts, inner.end, position + 1)
            else:
                position += 1
        return result

    def line_of(self, anchor: str) -> int | None:
        """Return the line at which an anchor lies, or None if the page lacks it."""
        if not anchor:
            return 0
        if anchor in self._anchors:
            return self._anchors[anchor]
        # Spaces in an inventory's fragment stand for hyphens.
        spellings = (unquote(anchor), unquote(anchor).replace(" ", "-"))
        line = next((self._anchors[name] for name in spellings if name in self._anchors), None)
        document, _, inner = anchor.partition("#")
        if line is None and document.startswith("document-") and document not in self._anchors:
            # Sphinx's single-page build marks each document with an anchor, except the first.
            return self.line_of(inner) if self._is_merged else None
        return line

    def opened_by(self, anchor: str) -> int | None:
        """Return the position of the unit whose heading has this anchor, or None."""
        line = self.line_of(anchor)
        return (
            None
            if line is None
            else self._position_by_anchor.get(anchor, self._position_by_heading_line.get(line))
        )

    def unit_at(self, anchor: str) -> Unit | None:
        """Return the unit that an anchor opens, or else a new unit for the passage that it marks.

        Return None if the page lacks the anchor.
        """
        if (line := self.line_of(anchor)) is None:
            return None
        if (position := self.opened_by(anchor)) is not None:
            return self.units[position]
        if line >= len(self.lines):
            return self.units[-1]
        position = bisect.bisect(self._starts, line) - 1
        while position and self.units[position].end <= line:
            position = self.parents[position]
        outer = self.units[position]
        end = self._passage_end(line, outer.end if line < outer.end else len(self.lines))
        return Unit(anchor, outer.title, line, line, end, roles.PASSAGE)

    def _passage_end(self, start: int, limit: int) -> int:
        """Return the line just past the passage that starts at a line, which is `limit` at most.

        A passage is one table row, or one block with what is indented below it. It runs on to the
        next anchor if that block is short, and through the rest of a list or a quotation.
        """
        lines, first = self.lines, self.lines[start]
        after = lines[start + 1 : min(start + 2, limit)]
        if markdown.TABLE_ROW.match(first) and not any(map(markdown.TABLE_RULE.match, after)):
            return start + 1
        margin, size = markdown.margin_of(first), 0
        is_short = None
        for number in range(start, min(limit, len(lines))):
            line, fence = lines[number], self.fences[number]
            if (
                number > start
                and markdown.is_blank(lines[number - 1])
                and not markdown.is_blank(line)
                and (not fence or fence.start == number)
                and len(markdown.margin_of(line)) <= len(margin)
            ):
                is_short = size < _SHORT_BLOCK if is_short is None else is_short
                same_list = _list_marker(line) and _list_marker(line) == _list_marker(first)
                same_quote = ">" in lines[number - 1] and ">" in margin
                has_left_margin = not line.startswith(margin)
                if (
                    has_left_margin
                    or number in self._anchored_lines
                    or not (is_short or same_list or same_quote)
                ):
                    return number
            size += len(markdown.unlink(line)) * (not fence)
        return limit

    @lazy
    def _starts(self) -> list[int]:
        return [unit.start for unit in self.units]

    @lazy
    def _anchored_lines(self) -> set[int]:
        return {*self._anchors.values(), *self._starts}

    @lazy
    def _position_by_heading_line(self) -> dict[int, int]:
        units = enumerate(self.units)
        return {line: position for position, unit in units for line in range(unit.start, unit.body)}

    @lazy
    def _position_by_anchor(self) -> dict[str, int]:
        units = reversed(list(enumerate(self.units)))
        return {unit.anchor: position for position, unit in units} | {"": 0}

    @lazy
    def _is_merged(self) -> bool:
        """Whether the page is a whole site in one, with anchors such as `document-api#usage`."""
        return any("#" in name for name in self._anchors)

    @lazy
    def _table_starts(self) -> list[int]:
        rows = {n for n, line in enumerate(self.lines) if markdown.TABLE_ROW.match(line)}
        return sorted(row for row in rows if row - 1 not in rows)


def _list_marker(line: str) -> str:
    """Return "." for an item of a numbered list, "-" for a bullet, and "" for any other line."""
    marker = re.match(r"[> ]*(?:\d+(\.)|(-)) ", line)
    return marker[1] or marker[2] if marker else ""


def unit_text(layout: Layout, unit: Unit, *, own: bool = False) -> list[str]:
    """Return the lines below a unit's heading, adjusted to be read without the rest of the page.

    A table row gets its table's header, headings are promoted, and cited footnotes are appended.
    With `own`, the units inside it and the footnotes are left out.
    """
    lines: list[str] = []
    at = unit.body
    for position in layout.children(unit) if own else ():
        lines += layout.lines[at : layout.units[position].start]
        at = layout.units[position].end
    lines += layout.lines[at : unit.end]
    if all(map(markdown.is_blank, lines)):  # a bare signature is all that some objects have
        return [] if own else [line.lstrip("> #") for line in layout.lines[unit.start : unit.body]]
    is_part = unit.role == roles.PASSAGE or (unit.name and unit.start == unit.body)
    if is_part and markdown.TABLE_ROW.match(lines[0]):
        lines = [*layout.table_head(unit.start), *lines]
    # A unit inside a quotation or a list item loses that container's margin.
    head = layout.lines[unit.start]
    margin = len(markdown.margin_of(head)) if unit.start == unit.body else head.find("#")
    if margin > 0 and all(markdown.is_blank(line[:margin]) for line in lines):
        lines = [line[margin:] for line in lines]
    if not own and (marks := re.match(r"#(#{1,5}) ", head)):
        lines = _promote_headings(lines, len(marks[1]))
    filled = [number for number, line in enumerate(lines) if not markdown.is_blank(line)]
    lines = lines[filled[0] : filled[-1] + 1]
    return lines if own else lines + _cited_footnotes(layout, lines)


def _promote_headings(lines: list[str], levels: int) -> list[str]:
    """Return the lines with their headings raised, as if the unit's own were a page's title."""
    return [
        line
        if fence or not line.startswith("##")
        else re.sub(rf"^#{{1,{levels}}}(?=##+ )", "", line)
        for line, fence in zip(lines, markdown.fences(lines), strict=True)
    ]


def _cited_footnotes(layout: Layout, lines: list[str]) -> list[str]:
    """Return the text of the footnotes that the lines cite but do not contain."""
    prose = list(markdown.prose(lines)) if any("[^" in line for line in lines) else []
    cited = dict.fromkeys(re.findall(r"(?<!\\)\[\^[^\]\s]{1,100}\]", "\n".join(prose)))
    held = set(map(markdown.footnote_opened_by, prose))
    result: list[str] = []
    for mark in list(cited)[:_FOOTNOTES_MAX]:
        if mark not in held and (start := layout.footnotes.get(mark)) is not None:
            end = start + 1
            while end < len(layout.lines) and layout.lines[end][:2] in ("", "  "):
                end += 1
            result += ["", *"\n".join(layout.lines[start:end]).rstrip().split("\n")]
    return result
