"""What a query can ask of any site, live or indexed: its pages, and the unit behind a name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable
from docpeek.fetching.hosts import CONNECTIONS_MAX
from docpeek.fetching.reader import Reader
from docpeek.model import ids, urls, version_notes
from docpeek.model.api import Expansion, Symbol
from docpeek.model.entries import SiteEntry, SiteRecord
from docpeek.model.errors import ContentNotFound, DocpeekError, Problem
from docpeek.model.layout import unit_text
from docpeek.model.pages import Unit
from docpeek.sites.context import Context


class Site(Protocol):
    """A source of documentation, opened for one query: a web site, a folder or a package."""

    context: Context
    record: SiteRecord

    @property
    def names(self) -> NameTable:
        """The site's catalogue: the names and the pages that it lists."""

    @property
    def coverage(self) -> str:
        """How much of the site a search of its names covers: "full", "catalogue" or "partial"."""

    @property
    def gap(self) -> Problem | None:
        """The warning about what every search of the site will miss, if anything."""
        return None

    @property
    def has_unlisted_members(self) -> bool:
        """Whether some names are known only by reading the page of their owner."""
        return False

    def page(self, path: str) -> AnalysedPage:
        """Return the page at a path below the root, or raise why it cannot be read."""

    def place_of(self, entries: Sequence[SiteEntry]) -> str:
        """Return what to ask `page` for, in order to see some entries that share a page."""
        return entries[0].path

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage | DocpeekError]:
        """Return the pages at these paths, in order. One that fails gives its error instead."""
        workers = CONNECTIONS_MAX if urls.is_remote(self.root) else 1
        return self.context.query.parallel_map(self.page, paths, workers)

    def revalidate(self, *places: str | None) -> bool:
        """Return whether the catalogue or any of these URLs has changed since it was cached.

        If so, what was missing is worth another look. This asks the server, but never about a
        URL that the query has requested already.
        """

    def narrowed(self, names: Sequence[str]) -> "Site | None":
        """Return a view of the site that lists only these names and their neighbours.

        That spares reading the whole catalogue. None unless its processor finds them all directly.
        """

    def for_term(self, term: str) -> "Site":
        """Return the site with only as much of its catalogue as a search for the term needs."""
        return self

    def without_titles(self) -> "Site":
        """Return the site without the titles in its catalogue, if they cost reading every page."""
        return self

    def outline(self, path: str) -> AnalysedPage | None:
        """Return the cheaper form in which a page was indexed, if it was not indexed as it is."""
        return None

    @property
    def root(self) -> str:
        """The URL below which all its pages lie, without a final slash."""
        return self.record.detection.root

    @property
    def project(self) -> str:
        """The name of what the site documents, or ""."""
        detection = self.record.detection
        return detection.project if detection.is_named else self.names.project or detection.project

    @property
    def version(self) -> str:
        """The version that the site documents, or "".

        An inventory's is often a placeholder or cut short, so the start page's wins if they agree.
        """
        if self.record.detection.is_named or urls.is_package(self.root):  # names may be costly
            return self.record.detection.version
        shown, listed = self.record.detection.version, self.names.version
        listed = listed if listed.strip("0.") else ""
        return shown if shown.startswith(listed.rstrip(".x")) else listed

    def url(self, path: str) -> str:
        """Return the URL of a path below the root."""
        return f"{self.root}/{path}"

    def reader(self) -> Reader:
        """Return a new reader that is confined to the site."""
        return Reader(
            self.context.fetcher, self.root, private=self.record.private, site_key=self.record.key
        )


class LocatedSection(NamedTuple):
    """A unit together with its site, its page, and the entry under which it is shown."""

    site: Site
    page: AnalysedPage
    unit: Unit
    entry: SiteEntry

    @property
    def symbol(self) -> Symbol:
        """The unit's signatures and types."""
        return self.page.symbol_of(self.unit)

    @property
    def declared(self) -> Symbol | None:
        """Its symbol, if it is from a package's own files."""
        return self.symbol if self.unit.anchor in self.page.symbols else None

    @property
    def expansions(self) -> Sequence[Expansion]:
        """What the types of its symbol allow. Only a package's symbols have that."""
        return declared.expansions if (declared := self.declared) else ()

    def text(self, *, own: bool = False) -> list[str]:
        """Return the unit's lines of Markdown. `own` leaves out the units nested in it."""
        return unit_text(self.page.layout, self.unit, own=own)

    def deprecation(self, own: list[str]) -> str | None:
        """Return the unit's deprecation notice, if any. `own` is `text(own=True)`."""
        return self.unit.deprecation or version_notes.deprecation(own, self.entry.name)


def entry_named(site: Site, name: str) -> SiteEntry | None:
    """Return the entry with exactly this name, from the catalogue or from its owner's page."""
    if listed := site.names.named(name):
        return max(listed, key=lambda entry: entry.owns_name)
    owner_of = site.names.language.owner_of
    # A field of an enum's variant is on the page of its owner's owner.
    members = members_of(site, owner_of(name)) or members_of(site, owner_of(owner_of(name)))
    return next((entry for entry in members if entry.name == name), None)


def members_of(site: Site, name: str) -> list[SiteEntry]:
    """Return the members of a type or a namespace that only its own page lists."""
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
    """Yield an entry for each name and each alias that a page defines."""
    for unit, entry in zip(page.units, page.entries, strict=True):
        yield entry
        yield from (entry._replace(name=alias) for alias in unit.aliases.split())


def unit_of(site: Site, page: AnalysedPage, entry: SiteEntry) -> Unit:
    """Return the unit of a page that an entry points at, or raise if the anchor is missing."""
    # A catalogue may give only the page on which a member is defined, without an anchor.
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


def locate_entry(site: Site, entry: SiteEntry) -> LocatedSection:
    """Read an entry's page, and return its unit there."""
    page = site.page(site.place_of([entry]))
    return LocatedSection(site, page, unit_of(site, page, entry), entry)


def locate_place(site: Site, place: str) -> LocatedSection:
    """Return the unit at a path below the root, such as `guide.html` or `guide.html#setup`."""
    section = locate_entry(site, SiteEntry("", "", place))
    # Only an entry that does not own its name has a path as its content ID, so it is preferred.
    here = sorted(
        (e for e in site.names.on_page(place) if e.url == place), key=lambda e: e.owns_name
    )
    entry = section.page.entry_of(section.unit)
    if here and (entry not in here or not here[0].owns_name):
        entry = here[0]
    return section._replace(entry=entry)
