"""One site, opened for one query."""

import functools
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from docpeek import ids
from docpeek.errors import ContentNotFound, DocpeekError, UnusableIndex
from docpeek.fetching import urls
from docpeek.fetching.cache import digest
from docpeek.fetching.derived import Derived
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.session import Session
from docpeek.sites.names import Listing, Names, tabulate
from docpeek.sites.processors import Detection, SearchIndex, blame, processor_named
from docpeek.sites.sheets import Sheet, make_sheet

if TYPE_CHECKING:
    from docpeek.indexing.store import Index
    from docpeek.search.wordmap import WordMap

# More at once would finish no sooner, and would starve the thread that does the fetching.
_converting = threading.Semaphore(2)


class Site:
    """Gives a site's names and pages: from its index if it has one, else through the cache.

    Its processor is loaded only when something has to be built.
    """

    def __init__(
        self, session: Session, record: dict[str, Any], index: "Index | None" = None
    ) -> None:
        self.session, self.record, self.index = session, record, index
        self.processor: str = record["processor"]
        self.detection = Detection(**record["detection"])
        self.root = self.detection.root
        self.reader = Reader(session, self.root, private=record["private"])
        details = digest(repr(sorted(self.detection.details.items())))
        self._key = f"{self.processor} {self.root} {details}"
        self.catalogue = Derived(
            self.reader, f"names {self._key}", self.root, self._tabulate, Names
        )
        session.scope.policy.check(self.root, private=record["private"])

    @functools.cached_property
    def names(self) -> Names:
        return self.index.names if self.index else self.catalogue.get()

    @property
    def project(self) -> str:
        return str(self.names.data["project"] or self.detection.project)

    @property
    def version(self) -> str:
        """The version that the site states. An inventory's is often cut short, or a placeholder."""
        shown, listed = self.detection.version, str(self.names.data["version"])
        listed = listed if listed.strip("0.") else ""
        return shown if shown.startswith(listed.rstrip(".x")) else listed

    @property
    def coverage(self) -> str:
        """How much of the site a search of its names covers."""
        if self.index:
            return "partial" if self.index.facts["gap"] else "full"
        return "catalogue" if self.names.complete else "partial"

    def drop_index(self, error: UnusableIndex) -> None:
        self.session.warn(error.problem)
        self.index = None
        vars(self).pop("names", None)

    def all_pages(self) -> Sequence[str]:
        """Every page that the site's catalogue or its search index names."""
        reader = self.reader.fork()
        index = self.search_index(reader) or SearchIndex()
        self.session.warn_of_each_kind(reader.warnings)
        links = {*index.pages, *(passage.url.partition("#")[0] for passage in index.passages)}
        return sorted(
            {*self.names.pages, *filter(None, (urls.below(self.root, link) for link in links))}
        )

    def url(self, path: str) -> str:
        return f"{self.root}/{path}"

    @functools.cached_property
    def word_map(self) -> "WordMap":
        from docpeek.search.wordmap import WordMap, map_words

        def build(reader: Reader) -> dict[str, Any]:
            return map_words(self.search_index(reader), names, self.root)

        names = self.names
        key = f"words {self._key} {self.catalogue.stamp}"
        return Derived(self.reader, key, self.root, build, WordMap).get()

    def search_index(self, reader: Reader) -> SearchIndex | None:
        read = processor_named(self.processor).search_index
        try:
            with blame(self.processor, self.root):
                return read(self.detection, reader) if read else None
        except DocpeekError as error:
            reader.skip(error)  # names and titles can still choose pages
            return None

    def sheet(self, path: str) -> Sheet:
        if urls.is_hidden(path):
            raise ContentNotFound(
                f"{self.url(path)} is a hidden file, and those are never read.",
                self.root,
                "not-a-page",
            )
        return self._indexed_sheet(path) or self._derived_sheet(path).get()

    def sheets(self, paths: Sequence[str]) -> list[Sheet | DocpeekError]:
        ready = {
            path: self._indexed_sheet(path) if self.index else self._derived_sheet(path).peek()
            for path in paths
        }
        missing = [path for path, sheet in ready.items() if not sheet]
        workers = 8 if urls.is_remote(self.root) else 1
        fetched = dict(zip(missing, self.session.each(self.sheet, missing, workers), strict=True))
        return [ready[path] or fetched[path] for path in paths]

    def download(self, path: str, reader: Reader) -> Download | None:
        fetch = processor_named(self.processor).download
        with blame(self.processor, self.url(path)):
            return fetch(self.detection, path, reader) if fetch else reader.page(self.url(path))

    def owner(self, name: str) -> Listing | None:
        """The entry that a content ID's object names."""
        if listed := self.names.named(name):
            return max(listed, key=lambda entry: entry.owner)
        parent = name.rpartition("::")[0]  # or its parent, for a field of an enum's variant
        members = self.members(parent) or self.members(parent.rpartition("::")[0])
        return next((entry for entry in members if entry.name == name), None)

    def members(self, name: str) -> list[Listing]:
        """What the pages of a type define beyond the catalogue."""
        types = self.names.named(name) if self.names.members else []
        return [
            member
            for entry in types
            if entry.role != "module" and not entry.anchor
            for member in self.sheet(entry.path).entries
            if member.name.startswith(f"{name}::")
        ]

    def missing_anchor(self, entry: Listing) -> ContentNotFound:
        page_id = ids.encode(self.root, f"./{entry.path}")
        return ContentNotFound(
            f"{self.url(entry.path)} has no anchor {entry.anchor!r}. "
            f"The whole page has the content ID {page_id}",
            self.url(entry.url),
            "missing-anchor",
        )

    def _indexed_sheet(self, path: str) -> Sheet | None:
        try:
            return self.index.sheet(path) if self.index else None
        except UnusableIndex as error:
            self.session.warn(error.problem)
            return None

    def _derived_sheet(self, path: str) -> Derived[Sheet]:
        def build(reader: Reader) -> dict[str, Any]:
            download = self.download(path, reader)
            with _converting:
                self.session.check_cancelled()
                return make_sheet(self.processor, self.detection, path, download, names)

        names = self.names
        key = f"page {self._key} {self.catalogue.stamp} {path}"
        return Derived(self.reader, key, self.url(path), build, Sheet)

    def _tabulate(self, reader: Reader) -> dict[str, Any]:
        with blame(self.processor, self.root):
            catalogue = processor_named(self.processor).catalogue(self.detection, reader)
            data, outside = tabulate(catalogue, self.root)
        if outside:
            reader.warn(
                "skipped-entries", f"{outside} entries lead outside {self.root} and are left out."
            )
        return data
