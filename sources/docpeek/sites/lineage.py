"""Following an object's bases and aliases, as far as its site shows them."""

from typing import NamedTuple

from docpeek.model import urls
from docpeek.model.entries import SiteEntry
from docpeek.model.pages import Ancestry
from docpeek.model.query import checkpoint
from docpeek.sites.site import Site

_ANCESTORS_MAX = 100


class Lineage(NamedTuple):
    names: list[str]  # under which the object's members may be listed, nearest first
    is_whole: bool | None  # whether it has no members besides; None if its page does not say
    undocumented: set[str]


def lineage_of(site: Site, entry: SiteEntry) -> Lineage:
    """Reads the pages of the object and of its ancestors."""
    names: list[str] = []
    undocumented: set[str] = set()
    wholeness: list[bool | None] = []
    waiting = [(entry, frozenset([entry.url]))]  # each with those that led to it
    while waiting and len(wholeness) < _ANCESTORS_MAX:
        checkpoint()
        current, heirs = waiting.pop()
        names += [current.name, *(twin.name for twin in _at(site, current.url))]
        ancestry = _ancestry(site, current)
        wholeness.append(ancestry and ancestry.is_whole)
        undocumented.update(ancestry.undocumented if ancestry else ())
        for base in reversed(ancestry.bases if ancestry else ()):
            found = next((base for base in _base(site, base) if base.url not in heirs), None)
            waiting += [(found, heirs | {found.url})] if found else []
            wholeness += [] if found else [False]
    # A base that two heirs share comes after both.
    names = list(dict.fromkeys(reversed(names)))[::-1]
    is_whole = None if wholeness == [None] else all(wholeness) and not waiting
    return Lineage(names, is_whole, undocumented)


def _ancestry(site: Site, entry: SiteEntry) -> Ancestry | None:
    page = site.page(entry.path)
    position = page.layout.opened_by(entry.anchor or page.fragment)
    return None if position is None else page.ancestries.get(page.units[position].anchor)


def _base(site: Site, reference: str) -> list[SiteEntry]:
    if "/" not in reference:
        return [entry for entry in site.names.named(reference) if entry.is_object]
    place = urls.relative(site.root, reference)
    return [] if place is None else _at(site, place)


def _at(site: Site, place: str) -> list[SiteEntry]:
    """The names of the object at a place."""
    anchor = place.partition("#")[2]
    return [
        entry
        for entry in site.names.on_page(place)
        if entry.anchor == anchor and entry.is_object and not entry.is_parameter
    ]
