"""A site that is read as it is needed, through the cache."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable, tabulate
from docpeek.analysis.word_map import (
    Batch,
    WordMap,
    batches_of,
    join_parts,
    map_batch,
    named_entries,
)
from docpeek.fetching import hosts, loopback, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.derived import Derivation, Derived
from docpeek.fetching.reader import Reader
from docpeek.fetching.resuming import Piece, resume, unfinished
from docpeek.fetching.stamps import Trace
from docpeek.model import urls
from docpeek.model.entries import Catalogue, SearchIndex
from docpeek.model.errors import ContentNotFound, DocpeekError
from docpeek.model.memo import lazy
from docpeek.model.problems import Problem
from docpeek.model.site_record import SiteRecord
from docpeek.sites.context import Context
from docpeek.sites.conversion import fetch_page
from docpeek.sites.processor import Processor
from docpeek.sites.registry import blame, processor_named
from docpeek.sites.site import Site

Value = TypeVar("Value")


class Survey(NamedTuple):
    """Every page that a site's catalogue or its search index names, and what was read for that."""

    pages: Sequence[str]
    trace: Trace


class LiveSite(Site):
    """Its processor is loaded only when something has to be built."""

    def __init__(
        self,
        context: Context,
        record: SiteRecord,
        catalogue: Derived[NameTable] | None = None,
        *,
        detected_by: Collection[str] = (),
        term: str | None = None,
        is_skimmed: bool = False,
    ) -> None:
        """`catalogue` stands in for the one that the site has now, and `term` narrows that.

        `detected_by` are the files that were asked for to find the site.
        """
        self.context, self.record, self._given_catalogue = context, record, catalogue
        self.detected_by, self._term = detected_by, term
        context.policy.check(self.root, private=record.private)
        self._key = record.key + " skimmed" * is_skimmed

    @lazy
    def catalogue(self) -> Derived[NameTable]:
        if self._given_catalogue:
            return self._given_catalogue
        key = f"names {self._key}" + ("" if self._term is None else f" for {self._term}")
        return self.reader().derivation(key, self.root, self._tabulate, NameTable.from_data).get()

    @property
    def names(self) -> NameTable:
        return self.catalogue.value

    @property
    def coverage(self) -> str:
        return "catalogue" if self.names.complete else "partial"

    @property
    def gap(self) -> Problem | None:
        return None

    @property
    def has_unlisted_members(self) -> bool:
        return self.names.members

    @lazy
    def words(self) -> Derived[WordMap]:
        key = f"words {self._key} {self.catalogue.stamp}"
        return self.reader().derivation(key, self.root, self._map_words, WordMap).get()

    def pages_for(self, words: Sequence[str]) -> Derived[list[str] | None]:
        """What a search index in pieces has for the words; None if the site has no such index."""

        def build(reader: Reader) -> list[str] | None:
            find = processor_named(self.record.processor).pages_for
            links = self._optional(find, reader, words)
            paths = (urls.visible_below(self.root, link) for link in links or ())
            return None if links is None else [path for path in paths if path is not None]

        if not self.record.has_pages_for:
            return Derived(None, Trace(), 0)
        key = f"pages {self._key} {list(words)}"
        return self.reader().derivation(key, self.root, build, lambda data: data).get()

    def survey(self) -> Survey:
        reader = self.reader()
        index = self._search_index(reader) or SearchIndex()
        reader.trace.report_to(self.context.query)
        reader.trace.include(self.catalogue.trace)
        links = {*index.pages, *(passage.url.partition("#")[0] for passage in index.passages)}
        paths = filter(None, (urls.below(self.root, link) for link in links))
        return Survey(sorted({*self.names.pages, *paths}), reader.trace)

    def page(self, path: str) -> AnalysedPage:
        if urls.is_hidden(path):
            raise ContentNotFound(
                f"{self.url(path)} is a hidden file, and those are never read.",
                self.root,
                "not-a-page",
            )
        return self._derivation(path).get().value

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage | DocpeekError]:
        loopback.confirm(map(self.url, paths), self.context.fetcher, private=self.record.private)
        ready = {path: found.value for path in paths if (found := self._derivation(path).peek())}
        missing = [path for path in dict.fromkeys(paths) if path not in ready]
        workers = hosts.CONNECTIONS_MAX if urls.is_remote(self.root) else 1
        read = dict(zip(missing, self.context.query.each(self.page, missing, workers), strict=True))
        return [ready.get(path) or read[path] for path in paths]

    def revalidate(self, *places: str | None) -> bool:
        fetcher, private = self.context.fetcher, self.record.private
        words = self.words.trace.stamps if "words" in vars(self) else ()
        forms = ("", remote.AS_MARKDOWN)
        pages = (place.partition("#")[0] + form for place in places if place for form in forms)
        changes = [
            remote.revalidate(url, fetcher, fetcher.query.started, private=private)
            for url in filter(urls.is_remote, [*self.catalogue.trace.stamps, *words, *pages])
        ]
        if any(changes):
            fetcher.remembered.clear()
            for name in ("catalogue", "words"):
                vars(self).pop(name, None)
        return any(changes)

    def narrowed(self, names: Sequence[str]) -> Site | None:
        if not (self.record.has_shortcut and names):
            return None
        tables: dict[bytes, NameTable] = {}
        for name in names:
            if not (near := self._near(name)):
                return None
            tables[near.table] = near
        table, *others = tables.values()
        if others:
            table = table.with_entries({e.name: e for t in tables.values() for e in t}.values())
        # Names of one owner share their table, and so the pages that are made with it.
        catalogue = Derived(table, Trace({"names": digest(table.table)}), 0)
        return LiveSite(
            self.context, dataclasses.replace(self.record, has_shortcut=False), catalogue
        )

    def for_term(self, term: str) -> Site:
        if not self.record.has_catalogue_for:
            return self
        return LiveSite(self.context, self.record, detected_by=self.detected_by, term=term)

    def skimmed(self) -> "LiveSite":
        skim = self.record.has_skim and self._lesser_catalogue("skim", lambda reads: reads.skim)
        if not (skim and skim.value):
            return self
        catalogue = Derived(skim.value, skim.trace, skim.made)
        return LiveSite(self.context, self.record, catalogue, is_skimmed=True)

    def _near(self, name: str) -> NameTable | None:
        return self._lesser_catalogue(f"near {name}", lambda reads: reads.shortcut, name).value

    def _lesser_catalogue(
        self,
        key: str,
        hook: Callable[[Processor], Callable[..., Catalogue | None] | None],
        *arguments: str,
    ) -> Derived[NameTable | None]:
        """One that costs less than the whole, if the processor can make it."""

        def build(reader: Reader) -> dict[str, Any] | None:
            with blame(self.record.processor, self.root):
                read = hook(processor_named(self.record.processor))
                catalogue = read(self.record.detection, *arguments, reader) if read else None
            return None if catalogue is None else self._as_table(catalogue, reader)

        def load(data: dict[str, Any] | None) -> NameTable | None:
            return NameTable.from_data(data) if data else None

        return self.reader().derivation(f"{self._key} {key}", self.root, build, load).get()

    def _derivation(self, path: str) -> Derivation[AnalysedPage]:
        def build(reader: Reader) -> dict[str, Any]:
            return fetch_page(self.record, path, self.names, reader).convert().as_data()

        key = f"page {self._key} {self.catalogue.stamp} {path}"
        return self.reader().derivation(key, self.url(path), build, AnalysedPage.from_data)

    def _tabulate(self, reader: Reader) -> dict[str, Any]:
        processor, site = self.record.processor, self.record.detection
        with blame(processor, self.root):
            reads = processor_named(processor)
            if self._term is not None and reads.catalogue_for:
                catalogue = reads.catalogue_for(site, self._term, reader)
            else:
                catalogue = reads.catalogue(site, reader)
        return self._as_table(catalogue, reader)

    def _as_table(self, catalogue: Catalogue, reader: Reader) -> dict[str, Any]:
        with blame(self.record.processor, self.root):
            if reader.trace.is_cut_short:
                catalogue = dataclasses.replace(catalogue, complete=False)
            names, outside = tabulate(catalogue, self.root)
        if outside:
            reader.warn(
                "skipped-entries", f"{outside} entries lead outside {self.root} and are left out."
            )
        return names.as_data()

    def _map_words(self, reader: Reader) -> dict[str, Any]:
        index = self._search_index(reader) or SearchIndex(coverage="partial")
        entries = named_entries(self.names)
        pages, batches = batches_of(index, self.names, entries, self.root)
        parts = self._map_many(batches, reader) if batches[1:] else [map_batch(batches[0])]
        coverage = "partial" if reader.trace.is_cut_short else index.coverage
        return join_parts(pages, parts, entries, coverage)

    def _map_many(self, batches: list[Batch], reader: Reader) -> list[dict[str, Any]]:
        by_stamp = {batch.stamp: batch for batch in batches}

        def make(stamp: str) -> Piece:
            return stamp, map_batch(by_stamp[stamp])

        stamps = {stamp: stamp for stamp in by_stamp}
        done, _, left = resume(
            reader.fetcher, f"batches {self._key}", self.root, stamps, make, share=0.75
        )
        if left:
            share = left / len(batches)
            fact = f"About {share:.0%} of the text of {self.root} was not searched in time."
            reader.trace.cut_short(unfinished(fact, self.root, reader.fetcher))
        return [done[stamp][1] for stamp in by_stamp if stamp in done]

    def _search_index(self, reader: Reader) -> SearchIndex | None:
        read = processor_named(self.record.processor).search_index
        return self._optional(read, reader)

    def _optional(
        self, read: Callable[..., Value | None] | None, reader: Reader, *arguments: object
    ) -> Value | None:
        """What a search index says. If that fails, names and titles can still choose pages."""
        try:
            with blame(self.record.processor, self.root):
                return read(self.record.detection, *arguments, reader) if read else None
        except DocpeekError as error:
            reader.skip(error)
            return None
