"""A page as Markdown, and the units that it is made of."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.markdown import syntax

_FOOTNOTES_MAX = 300
_SHORT_BLOCK = 300  # characters; a shorter block rarely stands on its own


class Unit(NamedTuple):
    """One section or object: a range of the page's lines. Ranges nest, and never overlap."""

    anchor: str
    title: str
    start: int  # its heading's first line
    body: int  # the first line after the heading
    end: int
    role: str = "section"  # an inventory entry's role takes precedence
    signature: str = ""
    name: str = ""  # the full name, if the page defines one that no inventory may list


@dataclass(frozen=True)
class Page:
    """A page's text as lines of Markdown with absolute links, and its units in order."""

    url: str
    lines: Sequence[str]
    units: Sequence[Unit]
    anchors: Mapping[str, int]  # the line at which each anchor lies
    navigation: Sequence[tuple[str, str]] = ()  # (label, URL) of links that the text leaves out


def with_page_unit(page: Page) -> list[Unit]:
    """The page's units, the first of which stands for the page.

    It spans the page, unless it is a named object whose members follow it.
    """
    units = sorted(page.units, key=lambda unit: (unit.start, -unit.end))
    if units and units[0].start == 0 and (units[0].end >= len(page.lines) or units[0].name):
        return units
    headings = (unit.title for unit in units if unit.title and not unit.signature)
    title = next(headings, unquote(page.url.rstrip("/").rpartition("/")[2]))
    return [Unit("", title, 0, 0, len(page.lines), "page"), *units]


def parents(units: Sequence[Unit]) -> list[int]:
    """For each unit, the position of the one that holds it; -1 for the page."""
    result: list[int] = []
    for position, unit in enumerate(units):
        outer = position - 1
        while outer > 0 and units[outer].end <= unit.start:
            outer = result[outer]
        result.append(outer)
    return result


def children(page: Page, unit: Unit) -> list[int]:
    """The positions of the units directly inside one."""
    result, taken = [], unit.body
    for position, inner in enumerate(page.units):
        if position and inner != unit and taken <= inner.start and inner.end <= unit.end:
            result.append(position)
            taken = inner.end
    return result


def line_of(page: Page, anchor: str) -> int | None:
    if not anchor:
        return 0
    # Spaces in an inventory's fragment stand for hyphens.
    spellings = (anchor, unquote(anchor), unquote(anchor).replace(" ", "-"))
    line = next((page.anchors[name] for name in spellings if name in page.anchors), None)
    document, _, inner = anchor.partition("#")
    if line is None and document.startswith("document-") and document not in page.anchors:
        # Where pages are merged into one, the first is the only one without a marker.
        is_merged = any("#" in name for name in page.anchors)
        return line_of(page, inner) if is_merged else None
    return line


def opened_units(page: Page) -> Callable[[str], int | None]:
    """A function from an anchor to the position of the unit that it opens."""
    units = list(enumerate(page.units))
    by_line = {line: position for position, unit in units for line in range(unit.start, unit.body)}
    by_anchor = {unit.anchor: position for position, unit in reversed(units)} | {"": 0}

    def position(anchor: str) -> int | None:
        line = line_of(page, anchor)
        return None if line is None else by_anchor.get(anchor, by_line.get(line))

    return position


def unit_at(page: Page, anchor: str) -> Unit | None:
    """What an anchor stands for: the unit that it opens, else the passage that it marks."""
    line = line_of(page, anchor)
    if line is None:
        return None
    if (position := opened_units(page)(anchor)) is not None:
        return page.units[position]
    outer = next(u for u in reversed(page.units) if u.start <= line < u.end or u is page.units[0])
    if line >= len(page.lines):
        return page.units[-1]
    return Unit(anchor, outer.title, line, line, _passage_end(page, line, outer.end), "passage")


def _passage_end(page: Page, start: int, limit: int) -> int:
    lines = page.lines[start:limit]
    is_row = syntax.TABLE_ROW.match(lines[0])
    if is_row and not any(map(syntax.TABLE_RULE.match, lines[1:2])):
        return start + 1
    stops = {*page.anchors.values(), *(unit.start for unit in page.units)}
    margin, size = _margin(lines[0]), 0
    is_short = None
    for offset, (line, fence) in enumerate(zip(lines, syntax.fences(lines), strict=True)):
        opens_block = offset and syntax.is_blank(lines[offset - 1]) and not syntax.is_blank(line)
        if (
            opens_block
            and (not fence or fence.start == offset)
            and len(_margin(line)) <= len(margin)
        ):
            is_short = size < _SHORT_BLOCK if is_short is None else is_short
            same_list = _marker(line) and _marker(line) == _marker(lines[0])
            same_quote = ">" in lines[offset - 1] and ">" in margin
            left = not line.startswith(margin)
            if left or start + offset in stops or not (is_short or same_list or same_quote):
                return start + offset
        size += len(syntax.unlink(line)) * (not fence)
    return limit


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip("> "))]


def _marker(line: str) -> str:
    marker = re.match(r"[> ]*(?:\d+(\.)|(-)) ", line)
    return marker[1] or marker[2] if marker else ""


def body(page: Page, unit: Unit, *, own: bool = False) -> list[str]:
    """A unit's text below its heading, fit to stand alone. `own` leaves out the units inside."""
    lines: list[str] = []
    at = unit.body
    for position in children(page, unit) if own else ():
        lines += page.lines[at : page.units[position].start]
        at = page.units[position].end
    lines += page.lines[at : unit.end]
    if all(map(syntax.is_blank, lines)):  # a bare signature is all that some objects have
        return [] if own else [line.lstrip("> #") for line in page.lines[unit.start : unit.body]]
    if unit.role == "passage" and syntax.TABLE_ROW.match(lines[0]):
        above = itertools.takewhile(syntax.TABLE_ROW.match, reversed(page.lines[: unit.start]))
        lines = [*list(above)[::-1][:2], *lines]
    # A unit inside a quotation or a list item sheds that container's margin.
    head = page.lines[unit.start]
    margin = len(_margin(head)) if unit.start == unit.body else head.find("#")
    if margin > 0 and all(syntax.is_blank(line[:margin]) for line in lines):
        lines = [line[margin:] for line in lines]
    if (level := len(head) - len(head.lstrip("#")) - 1) > 0 and not own:
        lines = _promoted(lines, level)
    filled = [number for number, line in enumerate(lines) if not syntax.is_blank(line)]
    lines = lines[filled[0] : filled[-1] + 1]
    return lines if own else lines + _footnotes(page, lines)


def _promoted(lines: list[str], levels: int) -> list[str]:
    """The lines with their headings raised, as if the unit's own were the first of a page."""
    return [
        line
        if fence or not line.startswith("##")
        else re.sub(rf"^#{{1,{levels}}}(?=##+ )", "", line)
        for line, fence in zip(lines, syntax.fences(lines), strict=True)
    ]


def _footnotes(page: Page, lines: list[str]) -> list[str]:
    """The footnotes that the lines cite and do not hold."""
    text = "\n".join(syntax.prose(lines)) if any("[^" in line for line in lines) else ""
    result: list[str] = []
    for label in list(dict.fromkeys(re.findall(r"(?<!\\)\[\^[^\]\s]{1,100}\]", text)))[
        :_FOOTNOTES_MAX
    ]:
        if re.search(rf"^{re.escape(label)}: ", text, re.M):
            continue
        found = (n for n, line in enumerate(page.lines) if line.startswith(f"{label}: "))
        if (start := next(found, None)) is not None:
            rest = itertools.takewhile(lambda s: s[:2] in ("", "  "), page.lines[start + 1 :])
            result += ["", *"\n".join([page.lines[start], *rest]).rstrip().split("\n")]
    return result
