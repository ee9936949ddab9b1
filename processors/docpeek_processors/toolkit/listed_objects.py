"""Objects that a page defines in a table's row, a list's item or an anchored paragraph."""

import bisect
import dataclasses
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence

from docpeek.plugin import Page, Unit, checkpoint, markdown
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.outline import slug

_ROW = re.compile(r"\| ((?:[^|\\]|\\.)+) \|(.*)")
_ITEM = re.compile(r"- (\**`[^`]+`\**|\*\*[^*]+\*\*)(?: [-–—]|:) (.+)")
_PARAGRAPH = re.compile(r"(\*\*[^*]+\*\*):? (.+)")
_CODE = re.compile(r"\**`([^`]+)`")
_LINK_FIRST = ("| [", "- [", "- **[", "**[")  # to where the thing is defined
_WORDS_OF_A_DEFINITION = 3
_TABLE_HEAD = 2  # lines


def with_listed_objects(page: Page) -> Page:
    """Those inside another object are only its parameters or values."""
    inside = bytearray(len(page.lines))
    for unit in page.units:
        if unit.signature:
            inside[unit.start : unit.end] = b"\1" * (unit.end - unit.start)
    anchors, found, seen = dict(page.anchors), [], Counter[str]()
    at_line = {line: name for name, line in reversed(anchors.items())}
    listed = list(_listed(page.lines, at_line))
    ends = _ends_of_lone_rows(page, listed)
    for unit in listed:
        if inside[unit.start]:
            continue
        anchor = base = at_line.get(unit.start) or f"term-{slug(unit.name)}"
        while anchors.setdefault(anchor, unit.start) != unit.start:
            seen[base] += 1
            anchor = f"{base}-{seen[base]}"
        found.append(unit._replace(anchor=anchor, end=ends.get(unit.start, unit.end)))
    return dataclasses.replace(page, units=[*page.units, *found], anchors=anchors)


def _listed(lines: Sequence[str], anchored: Container[int]) -> Iterator[Unit]:
    is_row = False
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_row = line.startswith("| ---") or (is_row and line.startswith("|"))
        is_item = line.startswith(("- `", "- **"))
        is_paragraph = line.startswith("**") and number in anchored
        if fence or line.startswith(_LINK_FIRST) or not (is_row or is_item or is_paragraph):
            continue
        checkpoint()
        parts = (_ROW if is_row else _ITEM if is_item else _PARAGRAPH).match(markdown.unlink(line))
        if not parts or len(re.findall(r"\w+", parts[2])) < _WORDS_OF_A_DEFINITION:
            continue
        term, marked = markdown.plain_line(parts[1]), is_row and _CODE.match(parts[1])
        if called := names.names_in(term, marked[1] if marked else ""):
            end = _item_end(lines, number) if is_item else number + 1
            role, aliases = names.role_of(called[0], term), " ".join(called[1:])
            yield Unit("", term, number, number, end, role, term, called[0], aliases=aliases)


def _ends_of_lone_rows(page: Page, listed: Sequence[Unit]) -> dict[int, int]:
    """Tables of one row each are the heads of the texts that follow them, if a page has several."""
    rows = [
        unit.start
        for unit in listed
        if page.lines[unit.start - 1].startswith("| ---")
        if not any(page.lines[unit.start + 1 : unit.start + 2])
    ]
    edges = {edge for unit in page.units for edge in (unit.start, unit.end)}
    stops = sorted({len(page.lines), *edges, *(row - _TABLE_HEAD for row in rows)})
    return {row: stops[bisect.bisect(stops, row)] for row in rows if rows[1:]}


def _item_end(lines: Sequence[str], start: int) -> int:
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number][:2].strip() or lines[number].lstrip().startswith("#"):
            break
        end = number + 1 if lines[number] else end
    return end
