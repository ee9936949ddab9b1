"""Following an object's bases and aliases, as far as its site shows them."""

import functools
from typing import NamedTuple

from docpeek.model import urls
from docpeek.model.entries import SiteEntry
from docpeek.model.pages import Ancestry
from docpeek.model.query import checkpoint
from docpeek.sites.site import Site

_ANCESTORS_MAX = 100


class Lineage(NamedTuple):
    """What an object and all its ancestors together say about its members."""

    names: list[str]  # under which the object's members may be listed, nearest first
    paths: list[str]  # of the pages that document them
    is_whole: bool | None  # whether it has no members besides; None if its page does not say
    undocumented: set[str]
    unknown_bases: frozenset[str] = frozenset()  # by their short names


class Lineages:
    """Finds the lineages of one site's objects, and looks each shared ancestor up once."""

    def __init__(self, site: Site) -> None:
        self._page = functools.cache(site.page)
        self._twins = functools.cache(site.names.objects_at)
        self._referred_to = functools.cache(functools.partial(_referred_to, site))

    def of(self, entry: SiteEntry) -> Lineage:
        """Return an object's lineage, from its page and those of its ancestors."""
        met: list[tuple[SiteEntry, Ancestry | None]] = []
        waiting = [(entry, frozenset([entry.url]))]  # each with those that led to it
        unknown: set[str] = set()
        while waiting and len(met) < _ANCESTORS_MAX:
            checkpoint()
            current, heirs = waiting.pop()
            met.append((current, ancestry := self.ancestry(current)))
            for reference in reversed(ancestry.bases if ancestry else ()):
                if base := next(
                    (e for e in self._referred_to(reference) if e.url not in heirs), None
                ):
                    waiting.append((base, heirs | {base.url}))
                else:
                    unknown.add(reference.rpartition(".")[2])
        names = [twin.name for each, _ in met for twin in (each, *self._twins(each.url))]
        is_whole = all(found and found.is_whole for _, found in met) and not (unknown or waiting)
        return Lineage(
            # A base that two heirs share comes after both.
            list(dict.fromkeys(reversed(names)))[::-1],
            list(dict.fromkeys(each.path for each, _ in met)),
            is_whole if met[0][1] else None,
            {name for _, found in met if found for name in found.undocumented},
            frozenset(unknown),
        )

    def ancestry(self, entry: SiteEntry) -> Ancestry | None:
        """Return what an object's own page says of its bases and members."""
        page = self._page(entry.path)
        position = page.layout.opened_by(entry.anchor or page.fragment)
        return None if position is None else page.ancestries.get(page.units[position].anchor)


def lineage_of(site: Site, entry: SiteEntry) -> Lineage:
    return Lineages(site).of(entry)


def may_inherit(site: Site, entry: SiteEntry, member: str) -> bool:
    """Return whether an object may get a member from its bases.

    It need not get all of them: a Java interface's static methods are not inherited.
    """
    ancestry = Lineages(site).ancestry(entry)
    return not (ancestry and ancestry.is_exact) or member in ancestry.undocumented


def _referred_to(site: Site, reference: str) -> list[SiteEntry]:
    """Return the objects that a base's full name or URL stands for."""
    named = site.names.objects_named(reference)
    if named or "/" not in reference:
        # A nested class is listed under its owner's best name, and anchored by its own.
        return named or (site.names.anchored_at(reference) if "." in reference else [])
    place = urls.relative(site.root, reference)
    return [] if place is None else site.names.objects_at(place)
