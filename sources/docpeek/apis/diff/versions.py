"""One side of a comparison: its names, and as many of its pages as a query may read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.identifiers import is_private
from docpeek.apis.language import language_of
from docpeek.model import urls
from docpeek.model.api import CONSTRUCTORS, Signature, Symbol
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import lazy
from docpeek.search.existence import Judge, as_it_is_now
from docpeek.search.retrievers import PAGES_MAX
from docpeek.sites.lineage import Lineage, Lineages
from docpeek.sites.live import LiveSite
from docpeek.sites.site import LocatedSection, Site, members_of, unit_of

_NOTHING_KNOWN = Lineage([], [], None, set())
_OPAQUE = ("data", "alias")  # the roles of a name whose members no source shows
_BY_POSITION = ("js", "c", "cpp", "java", "rust")  # sites' domains whose calls name no argument
_BATCH = 8  # pages
_SECONDS_TO_ANSWER = 2.0
_DEPTH_MAX = 12  # parts of a name


class Version:
    """A site or a package as `compare` sees it. A page that fails is noted, and passed over."""

    def __init__(self, site: Site) -> None:
        self.site, self.language = site, site.names.language
        self.is_remote = isinstance(site, LiveSite) and urls.is_remote(site.root)
        self._source_language = language_of(site.record.processor)
        self.is_source = bool(self._source_language)
        self.pages: dict[str, AnalysedPage | None] = {}  # None where one failed
        self.failures: list[DocpeekError] = []
        self.listed: dict[str, list[SiteEntry]] = defaultdict(list)
        for entry in sorted(site.names, key=lambda entry: not entry.owns_name):
            self.listed[entry.name] += [entry] * (not entry.is_parameter)
        self.owners = {self.language.owner_of(name) for name in self.listed}
        self._found: dict[str, SiteEntry | None] = {}
        self._ancestors = Lineages(site)
        self._lineages: dict[str, Lineage] = {}

    def has_keywords(self, entry: SiteEntry) -> bool:
        """Return whether a call of an object can name its arguments."""
        language = self._source_language
        return language.has_keywords if language else entry.domain not in _BY_POSITION

    def admitted(self, only: RoleFilter) -> Iterator[SiteEntry]:
        """Yield the entries that pass the caller's filter."""
        return (e for each in self.listed.values() for e in each if only.admits(e.role, e.domain))

    def public(self, only: RoleFilter) -> list[SiteEntry]:
        """Return one entry for each public name. Headings count only where nothing else is."""
        entries = list(self.admitted(only))
        public = [e for e in entries if not (e.is_heading or e.is_internal or _is_private(e))]
        chosen = [entry for entry in public if entry.is_object] or public or entries
        return sorted({(entry.name, entry.domain): entry for entry in reversed(chosen)}.values())

    def twin_of(self, entry: SiteEntry) -> SiteEntry | None:
        """Return what it lists under the name of another version's entry."""
        twins = (e for e in self.listed.get(entry.name, ()) if e.domain == entry.domain)
        return min(twins, key=lambda e: (e.role != entry.role, e.url != entry.url), default=None)

    def object_named(self, name: str) -> SiteEntry | None:
        """Return what code reaches by exactly this name, be it listed, inherited or imported."""
        if name not in self._found:
            self._found[name] = None  # which ends a circle of aliases
            if len(self.language.parts(name)) <= _DEPTH_MAX:
                self._found[name] = self._own(name) or self._reached(name)
        return self._found[name]

    def lacks(self, entry: SiteEntry, name: str = "") -> bool:
        """Return whether an entry of another version is certainly gone, by exact mode's rule."""
        if not entry.is_object:  # a heading is there if it is listed
            return self.site.names.complete
        return bool(self._current and self._current._denies(name or entry.name))

    def _denies(self, name: str) -> bool:
        """Return whether a name is certainly not there, by itself or because its owner is not."""
        if self.object_named(name):
            return False
        owner = self.language.owner_of(name)
        may_lack_owner = bool(owner) and owner not in self.owners
        return self._judge.lacks(name) or (may_lack_owner and self._denies(owner))

    @lazy
    def _current(self) -> "Version | None":
        """The version as its source has it now, if all of that source's names could be read."""
        query = self.site.context.query
        site = as_it_is_now(self.site) if self.site.names.lists_all else None
        is_doubted = any(
            not doubt.location or urls.overlap(doubt.location, self.site.root)
            for doubt in query.doubts
        )
        if not site or is_doubted:
            return None
        return self if site is self.site else Version(site)

    @lazy
    def _judge(self) -> Judge:
        return Judge(self.site, self.lineage)

    def may_have(self, name: str, other: "Version") -> bool:
        """Return whether this package may still have a name that only the other one lists."""
        owner_name, member = self.language.owner_of(name), self.language.parts(name)[-1]
        if not (self.is_source and owner_name):
            return False
        if not (owner := self.object_named(owner_name)):
            return self.may_have(owner_name, other)
        lineage, twin = self.lineage(owner), other.object_named(owner_name)
        has_new_base = twin and not lineage.unknown_bases <= other.lineage(twin).unknown_bases
        is_bound = owner.kind == "module" and member in lineage.undocumented
        return owner.role in _OPAQUE or is_bound or bool(has_new_base) or lineage is _NOTHING_KNOWN

    def read(self, paths: Iterable[str]) -> None:
        """Read these pages, and of a remote site only as many as a query may."""
        new = [path for path in dict.fromkeys(paths) if path not in self.pages]
        new = new[: max(0, PAGES_MAX - len(self.pages))] if self.is_remote else new
        for path, page in zip(new, self.site.pages(new), strict=True):
            if isinstance(page, DocpeekError):
                self.failures.append(page)
                self.pages[path] = None
            else:
                self.pages[path] = page

    def page(self, path: str) -> AnalysedPage | None:
        if path not in self.pages:
            self.read([path])
        return self.pages.get(path)

    def list_members(self, owner: SiteEntry) -> None:
        """Add the members of a type that only its page has to the listed names."""
        for member in members_of(self.site, owner.name) if self.page(owner.path) else ():
            if not self.listed[member.name]:
                self.listed[member.name].append(member)

    def lineage(self, entry: SiteEntry) -> Lineage:
        if entry.url not in self._lineages:
            is_read = self.page(entry.path)
            try:
                lineage = self._ancestors.of(entry) if is_read else _NOTHING_KNOWN
            except DocpeekError as error:
                self.failures.append(error)
                lineage = _NOTHING_KNOWN
            self._lineages[entry.url] = lineage
        return self._lineages[entry.url]

    def located(self, entry: SiteEntry) -> LocatedSection | None:
        """Return an entry's unit, or None if its page could not be read or was one too many."""
        if not (page := self.page(entry.path)):
            return None
        try:
            return LocatedSection(self.site, page, unit_of(self.site, page, entry), entry)
        except DocpeekError as error:
            self.failures.append(error)
            return None

    def symbol_of(self, entry: SiteEntry) -> Symbol:
        """Return an entry's symbol with all its overloads, which may be entries of their own."""
        overloads = [e for e in self.listed.get(entry.name, ()) if e.domain == entry.domain]
        sections = filter(None, map(self.located, overloads or [entry]))
        symbols = [each.page.symbol_of(each.unit) for each in sections] or [Symbol("", "")]
        signatures = {each.text: each for symbol in symbols for each in symbol.signatures}
        signatures.pop("", None)
        # On a package's page that has no symbols, a class's bases may look like parameters.
        for head in (text for text in signatures if self.is_source and text.startswith("class ")):
            signatures[head] = Signature(head)
        return replace(symbols[0], kind=entry.role, signatures=tuple(signatures.values()))

    def constructors_of(self, kind: str) -> dict[str, SiteEntry]:
        """Return a class's constructors, its own or inherited, by the names that reach them."""
        names = (f"{kind}.{short}" for short in CONSTRUCTORS)
        return {name: entry for name in names if (entry := self.object_named(name))}

    def as_called(self, entry: SiteEntry) -> Symbol:
        """Return an entry's symbol, which for a class has the constructor that it inherits."""
        symbol = self.symbol_of(entry)
        is_heir = symbol.kind == "class" and not symbol.calls
        start = next(iter(self.constructors_of(entry.name).values()), None) if is_heir else None
        calls = (
            (each._replace(returns=None) for each in self.symbol_of(start).calls) if start else ()
        )
        return replace(symbol, signatures=(*symbol.signatures, *calls))

    def _own(self, name: str) -> SiteEntry | None:
        return _first_object(self.listed.get(name, ()))

    def _reached(self, name: str) -> SiteEntry | None:
        """Return what a name stands for through an alias or a base of its owner."""
        language, member = self.language, self.language.parts(name)[-1]
        owner = language.owner_of(name)
        meanings = [
            f"{meaning}{language.separator}{member}".removeprefix(language.separator)
            for meaning in language.aliases.get(owner + language.separator, ())
        ]
        meanings += language.aliases.get(name, ()) if member == "default" else ()
        if found := _first_object(map(self.object_named, meanings)):
            return found
        if not (holder := self.object_named(owner) if owner else None):
            return None
        rest = name.removeprefix(owner)
        if holder.name != owner and (found := self.object_named(holder.name + rest)):
            return found
        lineage = self.lineage(holder)
        inherited = (self._own(each + rest) for each in lineage.names)
        return _first_object(inherited) or self._unlisted(holder, rest, lineage)

    def _unlisted(self, holder: SiteEntry, rest: str, lineage: Lineage) -> SiteEntry | None:
        """Return a member that only its type's page has, or a name that a module merely imports."""
        name = holder.name + rest
        if self.site.names.members:
            self.list_members(holder)
            return self._own(name)
        is_bound = self.language.parts(rest)[-1] in lineage.undocumented
        near = self.site.narrowed([name]) if is_bound else None
        return _first_object(near.names.named(name)) if near else None


def _first_object(entries: Iterable[SiteEntry | None]) -> SiteEntry | None:
    return next((entry for entry in entries if entry and entry.is_object), None)


def _is_private(entry: SiteEntry) -> bool:
    """Return whether a name is private. Of special names, only methods are listed for sure."""
    last = entry.name.rpartition(".")[2]
    is_listed = last.endswith("__") and entry.role not in ("attribute", "property")
    return is_private(entry.name) or last[:1] == "[" or (last[:2] == "__" and not is_listed)


def read_both(paths: Sequence[tuple[str, str]], before: Version, after: Version) -> None:
    """Read these pairs of pages in order, for as long as there is time."""
    for at in range(0, len(paths), _BATCH):
        if at and after.site.context.query.time_left < _SECONDS_TO_ANSWER:
            return
        before.read(old for old, _ in paths[at : at + _BATCH])
        after.read(new for _, new in paths[at : at + _BATCH])
