"""From a name to its entry, and from an entry to its unit."""

from collections.abc import Iterator
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.model import ids, version_notes
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import ContentNotFound
from docpeek.model.pages import Unit
from docpeek.model.unit_text import text_of
from docpeek.sites.site import Site


class Found(NamedTuple):
    """A unit of a site, and the entry that it goes by."""

    site: Site
    page: AnalysedPage
    unit: Unit
    entry: SiteEntry

    def text(self, *, own: bool = False) -> list[str]:
        return text_of(self.page.layout, self.unit, own=own)

    def deprecation(self, own: list[str]) -> str | None:
        """`own` is its text without the units inside."""
        return self.unit.deprecation or version_notes.deprecation(own, self.entry.name)


def entry_named(site: Site, name: str) -> SiteEntry | None:
    """The entry that a content ID's object names."""
    if listed := site.names.named(name):
        return max(listed, key=lambda entry: entry.owns_name)
    owner_of = site.names.language.owner_of
    # A field of an enum's variant is on the page of its owner's owner.
    members = members_of(site, owner_of(name)) or members_of(site, owner_of(owner_of(name)))
    return next((entry for entry in members if entry.name == name), None)


def members_of(site: Site, name: str) -> list[SiteEntry]:
    """What the pages of a type or a namespace define beyond the catalogue."""
    types = site.names.named(name) if site.names.members else []
    prefixes = site.names.language.member_prefixes(name)
    return [
        member
        for entry in types
        if not entry.anchor
        for member in _defined_on(site.page(entry.path))
        if member.name.startswith(prefixes)
    ]


def _defined_on(page: AnalysedPage) -> Iterator[SiteEntry]:
    for unit, entry in zip(page.units, page.entries, strict=True):
        yield entry
        yield from (entry._replace(name=alias) for alias in unit.aliases.split())


def unit_of(site: Site, page: AnalysedPage, entry: SiteEntry) -> Unit:
    # A list may name only the page on which a member is defined.
    is_vague = entry.is_object and not entry.anchor and page.units[0].name not in ("", entry.name)
    if is_vague and (named := next((u for u in page.units if u.name == entry.name), None)):
        return named
    if unit := page.layout.unit_at(entry.anchor or page.fragment):
        return unit
    page_id = ids.encode(site.root, f"./{entry.path}")
    raise ContentNotFound(
        f"{site.url(entry.path)} has no anchor {entry.anchor!r}. "
        f"The whole page has the content ID {page_id}",
        site.url(entry.url),
        "missing-anchor",
    )


def at_entry(site: Site, entry: SiteEntry) -> Found:
    page = site.page(entry.path)
    return Found(site, page, unit_of(site, page, entry), entry)


def at_place(site: Site, place: str) -> Found:
    """What a page's URL, with or without an anchor, stands for."""
    found = at_entry(site, SiteEntry("", "", place))
    # `./` is the form of an entry that does not own its name, so such an entry is the one meant.
    here = sorted(
        (e for e in site.names.on_page(place) if e.url == place), key=lambda e: e.owns_name
    )
    entry = found.page.entry_of(found.unit)
    if here and (entry not in here or not here[0].owns_name):
        entry = here[0]
    return found._replace(entry=entry)
