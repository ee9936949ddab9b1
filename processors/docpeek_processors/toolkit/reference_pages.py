"""Splits the pages of reference manuals into units.

Besides sections, it finds the objects that a page defines in a table's row, a list's item or an
anchored paragraph, and it sets an object apart from its members.
"""

import bisect
import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence

from docpeek.plugin import (
    Ancestry,
    Detection,
    Download,
    Page,
    Start,
    Unit,
    checkpoint,
    lazy_pattern,
    markdown,
)
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.convert import split_html, with_lost_anchors
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.outline import slug, unique_anchor

# These match a term and its definition in Markdown: "| term | text |", "- `term`: text" and
# "**term** text".
_ROW = lazy_pattern(r"\| ((?:[^|\\]|\\.)+) \|(.*)")
_ITEM = lazy_pattern(r"- (\**`[^`]+`\**|\*\*[^*]+\*\*)(?: [-–—]|:) (.+)")
_PARAGRAPH = lazy_pattern(r"(\*\*[^*]+\*\*):? (.+)")
_CODE = lazy_pattern(r"\**`([^`]+)`")
# A term that is a link only leads to where the thing is defined.
_LINK_FIRST = ("| [", "- [", "- **[", "**[")
_DEFINITION_WORDS_MIN = 3
_TABLE_HEAD = 2  # lines


def splitter(
    dialect: Dialect,
    refine: Callable[[Page, Detection, str], Page] | None = None,
    *,
    listings: str = "",
    finds_objects: bool = True,
) -> Callable[[Detection, Download], Page | None]:
    """Return the `split` function of a processor whose pages are HTML in one dialect.

    Args:
        refine: Adds what only the format knows, such as the names of a class's members. It is
            given each page that has units and is no listing, with its site and its HTML.
        listings: A pattern for the paths of the pages that only list or repeat others.
        finds_objects: Whether pages are split by `split`, and not by `split_html` alone. A format
            whose markup shows all of its objects has no need of that.
    """

    def split_page(site: Detection, file: Download) -> Page | None:
        page = split(site, file, dialect) if finds_objects else split_html(file, site.root, dialect)
        if not (page and page.units):
            return page
        if listings and re.search(listings, page.url.removeprefix(site.root)):
            whole = Unit("", page.units[0].title, 0, 0, len(page.lines), "listing")
            return dataclasses.replace(page, units=[whole, *page.units])
        return refine(page, site, file.text) if refine else page

    return split_page


def split(site: Detection, download: Download, dialect: Dialect) -> Page | None:
    """Split a page as `split_html` does, with a title and with the objects in tables and lists."""
    if not (page := split_html(download, site.root, dialect)):
        return None
    return with_lost_anchors(_with_listed_objects(_with_title(page, download)), download.text)


def with_owner(
    page: Page, owner: Unit, rest: Sequence[Unit], ancestry: Ancestry | None = None
) -> Page:
    """Return a page with these units, of which `owner` is the one that the page is about.

    If that is an object, it ends where its members begin, and has the `ancestry`.
    """
    if owner.name and owner.start == 0:
        first = next((u.start for u in rest if u.signature and u.start < u.body), len(page.lines))
        end = next((unit.start for unit in rest if unit.start <= first < unit.end), first)
        owner = owner._replace(end=end)
        page = dataclasses.replace(page, ancestries={owner.anchor: ancestry} if ancestry else {})
    return dataclasses.replace(page, units=[owner, *rest])


def _with_title(page: Page, download: Download) -> Page:
    """Return a page with a unit named after its `<title>`, if no heading covers all of its text."""
    is_titled = any(unit.end >= len(page.lines) for unit in page.units[:1])
    if is_titled or not page.lines or not (title := signs.title(Start(page.url, download))):
        return page
    title = re.split(r" [|·] ", title)[0]
    whole = Unit("", title, 0, int(page.lines[0] == title), len(page.lines), "page")
    return dataclasses.replace(page, units=[whole, *page.units])


def _with_listed_objects(page: Page) -> Page:
    """Return a page with a unit for each object that a row, an item or a paragraph defines.

    Those inside another object are only its parameters or values, and get none.
    """
    inside = bytearray(len(page.lines))
    for unit in page.units:
        if unit.signature:
            inside[unit.start : unit.end] = b"\1" * (unit.end - unit.start)
    anchors, found, seen = dict(page.anchors), [], Counter[str]()
    at_line = {line: name for name, line in reversed(anchors.items())}
    listed = list(_listed_objects(page.lines, at_line))
    ends = _ends_of_lone_rows(page, listed)
    for unit in listed:
        if inside[unit.start]:
            continue
        anchor = at_line.get(unit.start) or unique_anchor(f"term-{slug(unit.name)}", anchors, seen)
        anchors[anchor] = unit.start
        found.append(unit._replace(anchor=anchor, end=ends.get(unit.start, unit.end)))
    return dataclasses.replace(page, units=[*page.units, *found], anchors=anchors)


def _listed_objects(lines: Sequence[str], anchored: Container[int]) -> Iterator[Unit]:
    """Yield a unit, as yet without an anchor, for each line that defines a name."""
    is_row = False
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        is_row = line.startswith("| ---") or (is_row and line.startswith("|"))
        is_item = line.startswith(("- `", "- **"))
        is_paragraph = line.startswith("**") and number in anchored
        if fence or line.startswith(_LINK_FIRST) or not (is_row or is_item or is_paragraph):
            continue
        checkpoint()
        parts = (_ROW if is_row else _ITEM if is_item else _PARAGRAPH).match(markdown.unlink(line))
        if not parts or len(re.findall(r"\w+", parts[2])) < _DEFINITION_WORDS_MIN:
            continue
        term, marked = markdown.plain_line(parts[1]), is_row and _CODE.match(parts[1])
        if defined := names.names_in(term, marked[1] if marked else ""):
            end = _item_end(lines, number) if is_item else number + 1
            role, aliases = names.role_of(defined[0], term), " ".join(defined[1:])
            yield Unit("", term, number, number, end, role, term, defined[0], aliases=aliases)


def _ends_of_lone_rows(page: Page, listed: Sequence[Unit]) -> dict[int, int]:
    """Return where each object that a table of one row introduces ends, by its first line.

    If a page has several such tables, each is the heading of the text that follows it.
    """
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
    """Return the line at which a list's item ends."""
    end = start + 1
    for number in range(end, len(lines)):
        if lines[number][:2].strip() or lines[number].lstrip().startswith("#"):
            break
        end = number + 1 if lines[number] else end
    return end
