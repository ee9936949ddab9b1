"""A page made ready for queries: cleaned, its units named, and their words analysed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from docpeek.analysis.categories import is_history
from docpeek.analysis.features import UnitFeatures, features_of
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.links import Links, links_of
from docpeek.analysis.name_table import NameTable
from docpeek.analysis.signatures import read_symbol
from docpeek.model import urls
from docpeek.model.api import Symbol
from docpeek.model.entries import SiteEntry, precedence
from docpeek.model.layout import Layout
from docpeek.model.memo import lazy
from docpeek.model.pages import Page, Unit, with_page_unit
from docpeek.model.roles import Language
from docpeek.model.text import clean


@dataclass(frozen=True, kw_only=True)
class AnalysedPage(Page):
    """A page with an entry and the search features for each of its units."""

    path: str  # after redirects
    fragment: str  # where a redirect page pointed
    entries: Sequence[SiteEntry]  # one for each unit
    features: Sequence[UnitFeatures]
    links: Links
    # Its unstemmed words, if it is from the cache. An index has those of all its pages.
    written: WordTable = field(default_factory=WrittenWords().table)

    @lazy
    def layout(self) -> Layout:
        return Layout(self)

    def entry_of(self, unit: Unit) -> SiteEntry:
        """Return the entry that names a unit. One is made up for a mere passage."""
        if (position := self.layout.positions.get(unit)) is not None:
            return self.entries[position]
        return SiteEntry(unit.title, unit.role, f"{self.path}#{unit.anchor}", kind="passage")

    def symbol_of(self, unit: Unit) -> Symbol:
        """Return a unit's symbol: the one that its package declares, or else what it prints."""
        if data := self.symbols.get(unit.anchor):
            return Symbol.from_data(data)
        return read_symbol(unit.signature, self.entry_of(unit).role)


class PageNames(NamedTuple):
    """All that analysing one page needs of the name table."""

    entries: list[SiteEntry]
    listed_members: list[str] | None  # None unless the page may define members of its own
    language: Language


def names_for(path: str, names: NameTable) -> PageNames:
    """Return what a site's names say about one page, the best name of each object first."""
    entries = sorted(names.on_page(path), key=_preference)
    listed = None
    if names.members:
        owners = dict.fromkeys(entry.name for entry in entries if entry.domain)
        listed = [name for owner in owners for name in names.names_from(owner)]
    return PageNames(entries, listed, names.language)


def analyse_page(page: Page, root: str, place: str, names: PageNames) -> AnalysedPage:
    """Return a page cleaned of hidden characters, with its units named and analysed.

    `place` is the page's path below the root, with the fragment that a redirect named.
    """
    path, _, fragment = place.partition("#")
    text = "\n".join(page.lines)
    text = text if _is_plain(text) else "\n".join(map(clean, page.lines))
    units = list(map(_cleaned, with_page_unit(page)))
    lines = text.split("\n") if text else []
    # Links and units name an anchor as it is cleaned, and a browser's address as it was written.
    anchors = {clean(anchor): line for anchor, line in page.anchors.items()} | dict(page.anchors)
    ancestries = {clean(anchor): found for anchor, found in page.ancestries.items()}
    symbols = {clean(anchor): data for anchor, data in page.symbols.items()}
    page = Page(f"{root}/{path}", lines, units, anchors, page.navigation)
    layout = Layout(page)
    entries = _name_units(layout, path, names)
    return AnalysedPage(
        page.url,
        lines,
        units,
        page.anchors,
        ancestries=ancestries,
        symbols=symbols,
        path=path,
        fragment=fragment,
        entries=entries,
        features=features_of(layout, path, entries, names.language, symbols),
        links=links_of(page, root, with_words=not is_history(path)),
    )


def _cleaned(unit: Unit) -> Unit:
    if _is_plain("".join([each for each in unit if isinstance(each, str)])):
        return unit
    return Unit._make(clean(each) if isinstance(each, str) else each for each in unit)


def _is_plain(text: str) -> bool:
    """Return whether a text surely has nothing to clean, which is quick to tell."""
    return text.isascii() and text.replace("\n", "").isprintable()


def unlisted_entries(
    page: AnalysedPage, *, has_members: bool, lacks_titles: bool
) -> list[SiteEntry]:
    """Return the names that a page has and its site's catalogue leaves to it."""
    if lacks_titles and not urls.file_of(page.path):  # a description's parts are all listed
        is_untitled = len(page.entries) == 1 and bool(page.lines)  # it goes by its file's name
        return [entry for entry in page.entries if entry.anchor or is_untitled]
    return [entry for entry in page.entries[1:] if has_members and entry.owns_name]


def _name_units(page: Layout, path: str, names: PageNames) -> list[SiteEntry]:
    """Return the best entry for each unit. One is made up where the catalogue has none."""
    listed: dict[int, SiteEntry] = {}
    for entry in names.entries:
        if (position := page.opened_by(entry.anchor)) is not None:
            listed.setdefault(position, entry)
            is_own = entry.name == page.units[position].name != listed[position].name
            if is_own and entry.priority == listed[position].priority:
                listed[position] = entry  # the page's own spelling, of the many in an index
    result, taken = [], set(names.listed_members or ())
    for position, unit in enumerate(page.units):
        url = f"{path}#{unit.anchor}" if unit.anchor else path
        domain = listed[0].domain if unit.name and 0 in listed else ""
        # A member keeps its name on the same terms on which `entry_named` will look for it.
        is_member = names.listed_members is not None and bool(domain)
        owns_name = is_member and unit.name not in taken and unit.name.startswith(listed[0].name)
        kind = names.language.kind(unit.role)
        made_up = SiteEntry(
            unit.name or unit.title, unit.role, url, domain, owns_name=owns_name, kind=kind
        )
        taken.add(unit.name)
        result.append(listed.get(position, made_up))
    return result


def _preference(entry: SiteEntry) -> tuple[int, ...]:
    # A parameter points at its function and an alias at its original; neither should name it.
    return (
        precedence(entry),
        entry.is_parameter,
        entry.is_internal,
        entry.is_minor,
        not entry.owns_name,
    )
