"""Finding one's way in a page. Each map is made once, so that a look-up never walks the page."""

import bisect
import re
from urllib.parse import unquote

from docpeek.model import markdown, roles
from docpeek.model.memo import lazy
from docpeek.model.pages import Page, Unit, parents

_SHORT_BLOCK = 300  # characters; a shorter block rarely stands on its own


class Layout:
    """Of a page whose units are as `with_page_unit` gives them."""

    def __init__(self, page: Page) -> None:
        self.lines, self.units, self._anchors = page.lines, page.units, page.anchors

    @lazy
    def parents(self) -> list[int]:
        return parents(self.units)

    @lazy
    def positions(self) -> dict[Unit, int]:
        return {unit: position for position, unit in reversed(list(enumerate(self.units)))}

    @lazy
    def fences(self) -> list[markdown.Fence | None]:
        return markdown.fences(self.lines)

    @lazy
    def footnotes(self) -> dict[str, int]:
        """By a footnote's mark, the line at which its text starts."""
        lines = reversed(list(enumerate(self.lines)))
        return {mark: n for n, line in lines if (mark := markdown.footnote_opened_by(line))}

    def table_head(self, row: int) -> list[str]:
        """The header and the rule of a table, as far as they lie above one of its rows."""
        start = self._table_starts[bisect.bisect(self._table_starts, row) - 1]
        return list(self.lines[start : min(start + 2, row)])

    def children(self, unit: Unit) -> list[int]:
        """The positions of the units directly inside one."""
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
        if not anchor:
            return 0
        if anchor in self._anchors:
            return self._anchors[anchor]
        # Spaces in an inventory's fragment stand for hyphens.
        spellings = (unquote(anchor), unquote(anchor).replace(" ", "-"))
        line = next((self._anchors[name] for name in spellings if name in self._anchors), None)
        document, _, inner = anchor.partition("#")
        if line is None and document.startswith("document-") and document not in self._anchors:
            # Where pages are merged into one, the first is the only one without a marker.
            return self.line_of(inner) if self._is_merged else None
        return line

    def opened_by(self, anchor: str) -> int | None:
        """The position of the unit that an anchor opens."""
        line = self.line_of(anchor)
        return None if line is None else self._by_anchor.get(anchor, self._by_line.get(line))

    def unit_at(self, anchor: str) -> Unit | None:
        """What an anchor stands for: the unit that it opens, else the passage that it marks."""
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
                left = not line.startswith(margin)
                if left or number in self._stops or not (is_short or same_list or same_quote):
                    return number
            size += len(markdown.unlink(line)) * (not fence)
        return limit

    @lazy
    def _starts(self) -> list[int]:
        return [unit.start for unit in self.units]

    @lazy
    def _stops(self) -> set[int]:
        return {*self._anchors.values(), *self._starts}

    @lazy
    def _by_line(self) -> dict[int, int]:
        units = enumerate(self.units)
        return {line: position for position, unit in units for line in range(unit.start, unit.body)}

    @lazy
    def _by_anchor(self) -> dict[str, int]:
        units = reversed(list(enumerate(self.units)))
        return {unit.anchor: position for position, unit in units} | {"": 0}

    @lazy
    def _is_merged(self) -> bool:
        return any("#" in name for name in self._anchors)

    @lazy
    def _table_starts(self) -> list[int]:
        rows = {n for n, line in enumerate(self.lines) if markdown.TABLE_ROW.match(line)}
        return sorted(row for row in rows if row - 1 not in rows)


def _list_marker(line: str) -> str:
    marker = re.match(r"[> ]*(?:\d+(\.)|(-)) ", line)
    return marker[1] or marker[2] if marker else ""
