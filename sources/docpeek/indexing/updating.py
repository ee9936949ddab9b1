"""Reads a local site's new and changed pages into its automatic index, as far as time allows.

Pages are stored in batches, so the next query goes on where this one stops.
"""

import collections
import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from docpeek.analysis.analysed_page import unlisted_entries
from docpeek.analysis.name_table import lines_of
from docpeek.analysis.words import STOP_WORDS, stem, words_of
from docpeek.fetching import files
from docpeek.fetching.cache import digest
from docpeek.fetching.derived import known_fingerprint
from docpeek.fetching.download import is_page_link
from docpeek.fetching.resuming import unfinished_warning
from docpeek.model import limits, urls
from docpeek.model.errors import DocpeekError, Problem
from docpeek.model.query import checkpoint
from docpeek.sites.conversion import (
    FetchedPage,
    fetch_outline,
    fetch_page,
    unread_cause,
    unread_files,
)
from docpeek.sites.live import LiveSite
from docpeek.storage.cached_index import CachedIndex, PageRows, PageState, rows_of

_BATCH_SECONDS = 1.0
_SOURCES_MAX = 8  # a page that rests on more files is fetched again whenever any file has changed
_SURE_BYTES_PER_SECOND = 3 * 2**20  # of HTML; with more than that left, the order may matter

_Outcome = tuple[PageState, PageRows | None]


def is_current(index: CachedIndex, site: LiveSite) -> bool:
    """Return whether an index has every page of a site as it is now."""
    edition, sources = index.fact("finished") or ("", {})
    is_same = (known_fingerprint(key, site.context.fetcher) == sources[key] for key in sources)
    return edition == _edition_of(site) and all(is_same)


def _edition_of(site: LiveSite) -> str:
    """Return a string that changes with the catalogue's files, and with how much of it was read."""
    return f"{site.catalogue.fingerprint} {site.names.lines.size}"


class Update:
    """One pass over a site, which reads the pages that the index lacks or has an old copy of."""

    def __init__(self, site: LiveSite, index: CachedIndex) -> None:
        self._site, self._index, self._query = site, index, site.context.query
        self._stored = index.states()
        self._listing, self._edition = site.list_pages(), _edition_of(site)
        self._sources = dict(self._listing.provenance.fingerprints)
        self._warnings = dict.fromkeys(self._listing.provenance.warnings)
        self._seen = set(site.names.listings)  # the keys of pages, here and below
        self._current: dict[str, PageState] = {}
        self._waiting: list[str] = []  # paths

    def run(self, term: str) -> Problem | None:
        """Update the index, and return the warning about the pages that there was no time for."""
        site = self._site
        self._add(self._listing.pages or [""])
        try:
            while self._waiting:
                paths, self._waiting = self._in_order(self._waiting, term), []
                self._read(paths)
        except DocpeekError as error:
            if error.code != "timeout" or not self._current:
                raise
        # A page that is out of date is worse than none.
        self._index.remove(self._stored.keys() - self._current.keys())
        total = len(self._seen - site.names.listings)
        left, listed = total - len(self._current), site.catalogue.provenance
        others = {k: v for k, v in self._sources.items() if k not in listed.fingerprints}
        facts = {"finished": (self._edition, others)}
        is_whole = not (left or self._listing.provenance.failures)
        self._index.sum_up(site.names, warnings=self._flaws(), **(facts if is_whole else {}))
        if not left:
            return None
        fact = f"{left:,} of the {total:,} pages of {site.root} are not indexed yet."
        return unfinished_warning(fact, site.root, site.context.fetcher)

    def _add(self, paths: Iterable[str]) -> None:
        """Take note of pages. Those that are new or have changed wait to be read."""
        site, found = self._site, collections.deque(paths)
        while found:
            path = found.popleft().partition("#")[0]
            if (key := urls.page_key(path)) in self._seen or urls.is_hidden(path):
                continue
            self._seen.add(key)
            limits.FILES.check(len(self._seen), site.root)
            if (state := self._stored.get(key)) and self._is_current(state):
                self._current[key] = state
                self._sources |= state.sources
                found += state.leads_to
            else:
                self._waiting.append(path)

    def _is_current(self, state: PageState) -> bool:
        if state.edition:
            return state.edition == self._edition
        fetcher = self._site.context.fetcher
        is_same = (known_fingerprint(key, fetcher) == old for key, old in state.sources.items())
        return bool(state.sources) and all(is_same) and state.entries == self._entries(state.path)

    def _entries(self, path: str) -> str:
        return digest(repr(self._site.names.on_page(path)))

    def _in_order(self, paths: list[str], term: str) -> list[str]:
        """Return pages in the order to read them: small ones first, or those that fit the term."""
        site = self._site
        if not urls.is_local(site.root):
            # A package's outer modules, or a manual's main commands
            return sorted(paths, key=lambda path: (path.count("."), len(path)))
        sizes = {path: _size_of(site.url(path)) for path in paths}
        if sum(sizes.values()) < self._query.time_left * _SURE_BYTES_PER_SECOND:
            return sorted(paths, key=sizes.__getitem__)
        with self._query.computing(site.root, -self._query.share_of_time(0.8)):
            scores = _raw_scores(map(site.url, paths), term)
        order = sorted(zip(scores, paths, strict=False), reverse=True)
        return [path for _, path in order] + paths[len(scores) :]

    def _read(self, paths: Sequence[str]) -> None:
        """Read pages and store them in batches, until only the time for answering is left."""
        query, root, since = self._query, self._site.root, time.monotonic()
        outcomes = self._site.context.fetcher.workers.run_in_order(map(self._task, paths))
        batch: list[_Outcome] = []
        try:
            while True:
                # With no page there is no answer, so the first may take all the time.
                with query.computing(root, -query.reserve if self._current or batch else 0):
                    checkpoint()
                    if not (outcome := next(outcomes, None)):
                        return
                batch.append(outcome)
                count = f"{len(self._current) + len(batch):,} of {len(self._seen):,} pages"
                query.report_progress(f"Indexing {root}: {count}")
                if time.monotonic() > since + _BATCH_SECONDS:
                    self._store(batch)
                    batch, since = [], time.monotonic()
        finally:
            outcomes.close()
            self._store(batch)

    def _store(self, batch: list[_Outcome]) -> None:
        self._index.store(batch)
        self._current |= {urls.page_key(state.path): state for state, _ in batch}
        self._add(path for state, _ in batch for path in state.leads_to)

    def _task(self, path: str) -> tuple[Callable[[], _Outcome], int]:
        """Fetch a page, and return the task that converts it, with the bytes that it has to."""
        site, reader, entries = self._site, self._site.reader(), self._entries(path)
        fetched: FetchedPage | DocpeekError
        outline = None
        try:
            outline = fetch_outline(site.record, path, site.names, reader)
            fetched = outline or fetch_page(site.record, path, site.names, reader)
        except DocpeekError as error:
            if error.code == "timeout":
                raise
            fetched = error
            if urls.is_local(url := site.url(path)):  # it may have failed before it was recorded
                reader.provenance.fingerprints[url] = _fingerprint_of(url)
        sources, warnings = reader.provenance.fingerprints, reader.provenance.warnings
        self._warnings |= dict.fromkeys(warnings)
        if outline:  # it is made from the whole package, and so stands or falls with its catalogue
            state = PageState(path, entries, {}, self._edition)
        else:
            is_plain = len(sources) <= _SOURCES_MAX and not warnings
            state = PageState(path, entries, sources if is_plain else {})
            self._sources |= sources
        if isinstance(fetched, DocpeekError):
            return _nothing_to_convert(state._replace(failure=unread_cause(fetched, site.root)))
        state = state._replace(content=entries + digest(fetched.download.body))
        if (old := self._stored.get(urls.page_key(path))) and old.content == state.content:
            return _nothing_to_convert(old._replace(sources=state.sources, edition=state.edition))
        options = _Options(bool(outline), not site.names.complete, site.record.has_page_list)
        return functools.partial(_convert, state, fetched, options), len(fetched.download.body)

    def _flaws(self) -> list[tuple[str, str]]:
        """Return the code and the message of each warning that every search should repeat."""
        site = self._site
        own = (w for w in self._warnings if w not in site.catalogue.provenance.warnings)
        causes = {state.path: state.failure for state in self._current.values() if state.failure}
        return [(each.code, each.message) for each in (*own, *unread_files(site.root, causes))]


class _Options(NamedTuple):
    """What a worker needs to know of a page's site."""

    is_outline: bool
    follows_links: bool
    lacks_titles: bool


def _convert(state: PageState, fetched: FetchedPage, options: _Options) -> _Outcome:
    """Return the rows of a fetched page. One that only leads to another has none."""
    try:
        page = fetched.convert()
    except DocpeekError as error:
        if error.code == "timeout":
            raise
        return state._replace(failure=unread_cause(error, fetched.record.detection.root)), None
    if urls.page_key(page.path) != urls.page_key(state.path):
        return state._replace(leads_to=[page.path]), None
    links = list(filter(is_page_link, page.links)) if options.follows_links else []
    has_members = fetched.names.listed_members is not None
    unlisted = unlisted_entries(page, has_members=has_members, lacks_titles=options.lacks_titles)
    names = lines_of(unlisted, fetched.names.language)
    return state._replace(leads_to=links), rows_of(page, names, is_outline=options.is_outline)


def _nothing_to_convert(state: PageState) -> tuple[Callable[[], _Outcome], int]:
    return functools.partial(_without_rows, state), 0


def _without_rows(state: PageState) -> _Outcome:
    return state, None


def _size_of(url: str) -> int:
    with contextlib.suppress(DocpeekError):  # reading it will say what is wrong
        return files.size(url)
    return 0


def _fingerprint_of(url: str) -> str:
    with contextlib.suppress(DocpeekError):
        return files.fingerprint(url)
    return ""


def _raw_scores(pages: Iterable[str], term: str) -> list[float]:
    """Return how well each file's bytes match a term, by tf-idf, for as many as there is time."""
    stems = {stem(word).removesuffix("i").encode() for word in set(words_of(term)) - STOP_WORDS}
    counts: list[list[float]] = []
    with contextlib.suppress(DocpeekError):
        for url in pages:
            checkpoint()
            is_fit = _size_of(url) < limits.PAGE.most
            text = file.body.lower() if is_fit and (file := files.read(url, None)) else b""
            counts.append([(n := text.count(each)) / (n + 1 + len(text) / 1e5) for each in stems])
    columns = zip(*counts, strict=True)
    idf = [math.log((1 + len(counts)) / (1 + sum(map(bool, column)))) for column in columns]
    return [sum(a * b for a, b in zip(row, idf, strict=True)) for row in counts]
