"""A page as Markdown, and the units that it is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

from docpeek.model import roles


class Unit(NamedTuple):
    """One section or object: a range of the page's lines. Ranges nest, and never overlap."""

    anchor: str
    title: str
    start: int  # its heading's first line
    body: int  # the first line after the heading
    end: int
    role: str = roles.SECTION  # an inventory entry's role takes precedence
    signature: str = ""
    name: str = ""  # the full name, if the page defines one that no inventory may list
    deprecation: str = ""  # a note that is known to be about the whole of it, whatever its wording
    aliases: str = ""  # its other names, as `-f` is of `--force`, with spaces between


class Ancestry(NamedTuple):
    """What an object inherits, and whether all of its members are known. Denials rest on it."""

    bases: Sequence[str] = ()  # URLs or full names: its base classes, or what it is an alias of
    is_whole: bool = False  # whether it has no others than its bases' and the undocumented ones
    undocumented: Sequence[str] = ()  # the short names of members that have no unit
    is_exact: bool = False  # whether it has no other members of its bases than those


@dataclass(frozen=True)
class Page:
    """A page's text as lines of Markdown with absolute links, and its units in order."""

    url: str
    lines: Sequence[str]
    units: Sequence[Unit]
    anchors: Mapping[str, int]  # the line at which each anchor lies
    navigation: Sequence[tuple[str, str]] = ()  # (label, URL) of links that the text leaves out
    ancestries: Mapping[str, Ancestry] = field(default_factory=dict)  # by a unit's anchor
    # By a unit's anchor, what a package's parser found of it, as `Symbol.as_data` gives it
    symbols: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def with_page_unit(page: Page) -> list[Unit]:
    """Return the page's units, the first of which stands for the page.

    It spans the page, unless it is a named object whose members follow it.
    """
    units = sorted(page.units, key=lambda unit: (unit.start, -unit.end))
    if units and units[0].start == 0 and (units[0].end >= len(page.lines) or units[0].name):
        return units
    headings = (unit.title for unit in units if unit.title and not unit.signature)
    title = next(headings, unquote(page.url.rstrip("/").rpartition("/")[2]))
    return [Unit("", title, 0, 0, len(page.lines), roles.PAGE), *units]


def parents(units: Sequence[Unit]) -> list[int]:
    """Return for each unit the position of the one that holds it, and -1 for the page."""
    result: list[int] = []
    for position, unit in enumerate(units):
        outer = position - 1
        while outer > 0 and units[outer].end <= unit.start:
            outer = result[outer]
        result.append(outer)
    return result
