"""A site that has no index, and whose files are fetched and cached as queries need them."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.inverted_index import (
    Batch,
    InvertedIndex,
    batches_of,
    index_batch,
    merge_shards,
    named_entries,
)
from docpeek.analysis.name_table import NameTable, tabulate
from docpeek.fetching import remote
from docpeek.fetching.cache import digest
from docpeek.fetching.derived import Derived, Provenance
from docpeek.fetching.reader import Reader
from docpeek.fetching.resuming import Piece, resume, unfinished_warning
from docpeek.model import urls
from docpeek.model.entries import Catalogue, SearchIndex, SiteEntry, SiteRecord
from docpeek.model.errors import ContentNotFound, DocpeekError
from docpeek.model.memo import lazy
from docpeek.model.roles import Spelling
from docpeek.sites.context import Context
from docpeek.sites.conversion import fetch_page
from docpeek.sites.processor import Processor
from docpeek.sites.registry import blame
from docpeek.sites.relocation import processor_of
from docpeek.sites.site import Site
from docpeek.storage.codec import decode_cached_page, encode_cached_page

Value = TypeVar("Value")
_Hook = Callable[[Processor], Callable[..., Catalogue | None] | None]


class PageListing(NamedTuple):
    """Every page that a site's catalogue or its search index names, and the files that said so."""

    pages: Sequence[str]
    provenance: Provenance


class LiveSite(Site):
    """A site that is read through its processor, on demand.

    All that is made from its files is cached, so a warm query never loads the processor.
    """

    def __init__(
        self,
        context: Context,
        record: SiteRecord,
        catalogue: Derived[NameTable] | None = None,
        *,
        detected_by: Collection[str] = (),
        term: str | None = None,
    ) -> None:
        """Check that the caller may read the site. Nothing is fetched yet.

        Args:
            catalogue: One to use in place of the site's own: an index's, or a partial one.
            detected_by: The URLs that were requested to detect the site.
            term: Read only as much of the catalogue as a search for this needs.
        """
        self.context, self.record, self._given_catalogue = context, record, catalogue
        self.detected_by, self._term = detected_by, term
        context.policy.check(self.root, private=record.private)
        self._key = record.key

    @lazy
    def catalogue(self) -> Derived[NameTable]:
        """The site's names, with the files that they were read from."""

        def build(reader: Reader) -> dict[str, Any]:
            processor, site = self._processor, self.record.detection
            with blame(self.record.processor, self.root):
                if self._term is not None and processor.catalogue_for:
                    return self._tabulate(processor.catalogue_for(site, self._term, reader), reader)
                return self._tabulate(processor.catalogue(site, reader), reader)

        key = f"names {self._key}" + ("" if self._term is None else f" for {self._term}")
        return self._given_catalogue or self._cached(key, build, NameTable.from_data)

    @property
    def names(self) -> NameTable:
        return self.catalogue.value

    @property
    def coverage(self) -> str:
        return "catalogue" if self.names.complete else "partial"

    @property
    def has_unlisted_members(self) -> bool:
        return self.names.members

    @lazy
    def words(self) -> Derived[InvertedIndex]:
        """The pages by word, from the site's search index and the names in its catalogue."""
        return self._cached(
            f"words {self._key} {self.catalogue.fingerprint}", self._map_words, InvertedIndex
        )

    def pages_for(self, words: Sequence[str]) -> Derived[list[str] | None]:
        """Return the pages that a search index in pieces has for the words, if the site has one."""

        def build(reader: Reader) -> list[str] | None:
            links = self._try_search_index(self._processor.pages_for, reader, words)
            paths = (urls.visible_below(self.root, link) for link in links or ())
            return None if links is None else [path for path in paths if path is not None]

        if not self.record.has_pages_for:
            return Derived(None, Provenance(), 0)
        return self._cached(f"pages {self._key} {list(words)}", build, lambda data: data)

    def list_pages(self) -> PageListing:
        """Return every page that the site lists, which is where indexing starts."""
        reader = self.reader()
        read = None if self.record.has_page_list else self._processor.search_index
        index = self._try_search_index(read, reader) or SearchIndex()
        reader.provenance.report_to(self.context.query)
        reader.provenance.include(self.catalogue.provenance)
        links = {*index.pages, *(passage.url.partition("#")[0] for passage in index.passages)}
        paths = filter(None, (urls.below(self.root, link) for link in links))
        return PageListing(sorted({*self.names.pages, *paths}), reader.provenance)

    def page(self, path: str) -> AnalysedPage:
        """Return the page at a path, converting it unless it is cached. Refuse a hidden file."""
        if urls.is_hidden(path):
            raise ContentNotFound(
                f"{self.url(path)} is a hidden file, and those are never read.",
                self.root,
                "not-a-page",
            )

        def build(reader: Reader) -> dict[str, Any]:
            return encode_cached_page(fetch_page(self.record, path, self.names, reader).convert())

        key = f"page {self._key} {self.catalogue.fingerprint} {path}"
        return self.reader().derivation(key, self.url(path), build, decode_cached_page).get().value

    def revalidate(self, *places: str | None) -> bool:
        """Return whether the catalogue, the search index or any of these URLs has changed."""
        fetcher, private = self.context.fetcher, self.record.private
        words = self.words.provenance.fingerprints if "words" in vars(self) else ()
        forms = ("", remote.AS_MARKDOWN)  # a page may be cached as HTML or as Markdown
        pages = (place.partition("#")[0] + form for place in places if place for form in forms)
        changes = [
            remote.revalidate(url, fetcher, fetcher.query.started, private=private)
            for url in filter(
                urls.is_remote, [*self.catalogue.provenance.fingerprints, *words, *pages]
            )
        ]
        if any(changes):
            fetcher.remembered.clear()
            for name in ("catalogue", "words"):  # these are lazy, and so are read again
                vars(self).pop(name, None)
        return any(changes)

    def narrowed(self, names: Sequence[str]) -> Site | None:
        """Return a view of the site whose catalogue joins the processor's shortcut to each name."""
        if not (self.record.has_shortcut and names):
            return None
        tables: dict[bytes, NameTable] = {}
        spellings, aliases = list[Spelling](), dict[str, Sequence[str]]()
        for name in names:
            if not (near := self._partial_catalogue(lambda p: p.shortcut, name).value):
                return None
            tables[near.lines.text] = near
            spellings += near.language.spellings
            aliases |= near.language.aliases
        table, *others = tables.values()
        if others:
            table = table.with_entries({e.name: e for t in tables.values() for e in t}.values())
        language = dataclasses.replace(table.language, aliases=aliases, spellings=spellings)
        table = dataclasses.replace(table, language=language)
        # Names of one owner share their table, and so the pages that are made with it.
        catalogue = Derived(table, Provenance({"names": digest(table.lines.text)}), 0)
        record = dataclasses.replace(self.record, has_shortcut=False)
        is_of_symbols = urls.is_package(self.root) and not record.has_page_list
        kind = _NarrowedPackage if is_of_symbols else LiveSite
        return kind(self.context, record, catalogue)

    def for_term(self, term: str) -> Site:
        """Return the site with the catalogue that its processor makes for a term, if it can."""
        if not self.record.has_catalogue_for:
            return self
        return LiveSite(self.context, self.record, detected_by=self.detected_by, term=term)

    def without_titles(self) -> "LiveSite":
        return self.listed_by(lambda p: p.page_list) if self.record.has_page_list else self

    def listed_by(self, hook: _Hook) -> "LiveSite":
        """Return the site with a catalogue of its pages, from the function that `hook` picks."""
        listed = self._partial_catalogue(hook)
        assert listed.value
        catalogue = Derived(listed.value, listed.provenance, listed.made)
        return LiveSite(self.context, self.record, catalogue)

    @property
    def _processor(self) -> Processor:
        return processor_of(self.record)

    def _cached(
        self, key: str, build: Callable[[Reader], Any], load: Callable[[Any], Value]
    ) -> Derived[Value]:
        """Return a value from the cache. `build` makes it as plain data, and `load` reads that."""
        return self.reader().derivation(key, self.root, build, load).get()

    def _partial_catalogue(self, hook: _Hook, *names: str) -> Derived[NameTable | None]:
        """Return a catalogue that costs less than the whole, if the processor can make it.

        `hook` picks the processor's function: `shortcut`, which takes a name, or `page_list`.
        """

        def build(reader: Reader) -> dict[str, Any] | None:
            with blame(self.record.processor, self.root):
                read = hook(self._processor)
                catalogue = read(self.record.detection, *names, reader) if read else None
                return None if catalogue is None else self._tabulate(catalogue, reader)

        key = f"some names {self._key} {names}"
        return self._cached(key, build, lambda data: NameTable.from_data(data) if data else None)

    def _tabulate(self, catalogue: Catalogue, reader: Reader) -> dict[str, Any]:
        """Return a processor's catalogue as the plain data of a name table."""
        if reader.provenance.is_cut_short:
            catalogue = dataclasses.replace(catalogue, complete=False)
        names, outside = tabulate(catalogue, self.root)
        if outside:
            reader.warn(
                "skipped-entries", f"{outside} entries lead outside {self.root} and are left out."
            )
        return names.as_data()

    def _map_words(self, reader: Reader) -> dict[str, Any]:
        """Return the plain data of `words`."""
        index = self._try_search_index(self._processor.search_index, reader)
        index = index or SearchIndex(coverage="partial")
        entries = named_entries(self.names)
        pages, batches = batches_of(index, self.names, entries, self.root)
        parts = self._map_batches(batches, reader) if batches[1:] else [index_batch(batches[0])]
        coverage = "partial" if reader.provenance.is_cut_short else index.coverage
        return merge_shards(pages, parts, entries, coverage)

    def _map_batches(self, batches: list[Batch], reader: Reader) -> list[dict[str, Any]]:
        """Return the words of as many batches as the deadline allows. The next query goes on."""
        by_key = {batch.fingerprint: batch for batch in batches}

        def make(key: str) -> Piece:
            return key, index_batch(by_key[key])

        fingerprints = {key: key for key in by_key}
        done, _, left = resume(
            reader.fetcher, f"batches {self._key}", self.root, fingerprints, make, share=0.75
        )
        if left:
            share = left / len(batches)
            fact = f"About {share:.0%} of the text of {self.root} was not searched in time."
            reader.provenance.cut_short(unfinished_warning(fact, self.root, reader.fetcher))
        return [done[key][1] for key in by_key if key in done]

    def _try_search_index(
        self, read: Callable[..., Value | None] | None, reader: Reader, *arguments: object
    ) -> Value | None:
        """Call the processor's function for the site's search index, if it has that function.

        A failure gives a warning and None, since names and titles can still choose pages.
        """
        try:
            with blame(self.record.processor, self.root):
                return read(self.record.detection, *arguments, reader) if read else None
        except DocpeekError as error:
            reader.skip(error)
            return None


class _NarrowedPackage(LiveSite):
    """A package that is asked for a name. A symbol is read alone, since its module may be huge."""

    def place_of(self, entries: Sequence[SiteEntry]) -> str:
        first = entries[0]
        return first.url if all(each.url == first.url for each in entries) else first.path
