"""Fetching and converting all of a site's pages."""

import collections
import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.fetching import files, hosts, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.indexing.outages import Watch, ask_again
from docpeek.indexing.robots import gatekeeper
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
from docpeek.sites.conversion import FetchedPage, fetch_page
from docpeek.sites.site import Site
from docpeek.storage import codec
from docpeek.storage.schema import Provenance

_BYTES_A_TASK = 300_000
_LARGE_PAGE = 4 * 2**20  # bytes; converting takes up to thirty times as many


class PackedPage(NamedTuple):
    """A page in the form that is stored."""

    path: str  # after redirects
    page: bytes
    features: bytes
    links: list[tuple[str, str]]  # by path, as JSON


class Visit(NamedTuple):
    """One page's outcome: a new page, the news that the stored one holds, or a problem."""

    path: str
    provenance: Provenance | None = None
    page: PackedPage | None = None
    problem: Problem | None = None


class _Changed(NamedTuple):
    """A page that is still to be converted."""

    path: str
    provenance: Provenance
    fetched: FetchedPage


class _Unchanged(BaseException):
    """Leaves a processor's download step early: the stored page still holds."""


class _DirectReader(Reader):
    """Reads past the cache, which a whole site would only flush, and obeys robots.txt."""

    def __init__(self, site: Site, known: Provenance, admit: Callable[[str], None]) -> None:
        record = site.record
        super().__init__(
            site.context.fetcher, site.root, private=record.private, site_key=record.key
        )
        self._known, self._admit = known, admit
        self.provenance: Provenance = {}  # of the last file that was asked for
        self._loaded: list[Download | None] = []

    def origin_of(self, page: Download) -> Provenance:
        """What tells whether the page has changed.

        One of many pages that are made of one file, or one that is made of several, has only its
        own bytes for that.
        """
        last = self._loaded[-1] if self._loaded else None
        uses_others = urls.is_local(page.url) and len(self.trace.stamps) > len(self._loaded)
        if last and not uses_others and (len(self._loaded) == 1 or last.body == page.body):
            return self.provenance
        return {"url": "", "stamp": digest(page.body)}

    def load(self, url: str) -> Download | None:
        self._loaded.append(download := self._load(url))
        return download

    def _load(self, url: str) -> Download | None:
        known = self._known if self._known.get("url") == url else {}
        if urls.is_local(url):
            self.provenance = {"url": url, "stamp": files.stamp(url)}
        else:
            self._admit(url)
            self.provenance, body = remote.request(url, known, self.fetcher, private=self.private)
        if known and known["stamp"] == self.provenance["stamp"]:
            raise _Unchanged
        if urls.is_local(url):
            return super().load(url)
        return remote.as_download(self.provenance, body or b"")


class Crawler:
    def __init__(self, site: Site, workers: Workers) -> None:
        self._site, self._workers = site, workers
        self._admit, self._watch = gatekeeper(site), Watch(site)
        self._largest = 0  # the bytes of the largest page that the workers have had

    def are_as_stored(self, pages: Sequence[Provenance]) -> bool:
        """Whether the site still serves these. A new deployment shows in their dates and tags."""
        site = self._site
        if not urls.is_remote(site.root):  # looking at all of them costs next to nothing
            return False

        def is_as_stored(old: Provenance) -> bool:
            self._admit(old["url"])
            new = ask_again(site, old)
            return all(new.get(key) == old.get(key) for key in ("stamp", "etag", "modified"))

        return False not in site.context.query.each(is_as_stored, pages)  # a failure tells nothing

    def visits(
        self, queue: collections.deque[str], known: Callable[[str], Provenance]
    ) -> Iterator[Visit]:
        """Visit the queue's pages, and those that the caller adds to it meanwhile."""
        threads = ThreadPoolExecutor(hosts.CONNECTIONS_MAX)
        running: set[Future[list[Visit]]] = set()
        try:
            while queue or running:
                while queue and len(running) < 2 * hosts.CONNECTIONS_MAX:
                    paths = {path: known(path) for path in self._take(queue)}
                    running.add(threads.submit(self._visit, paths))
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (visit for future in done for visit in future.result())
        finally:
            if running:
                self._site.context.query.cancel()
            threads.shutdown(cancel_futures=True)
        if self._largest > _LARGE_PAGE:
            self._workers.renew()
            self._largest = 0

    def _take(self, queue: collections.deque[str]) -> Iterator[str]:
        """One page, or several small files: handing one to a worker costs as much as its work."""
        room = _BYTES_A_TASK
        while queue and room > 0:
            yield (path := queue.popleft())
            url = self._site.url(path)
            room -= max(files.size(url), _BYTES_A_TASK // 32) if urls.is_local(url) else room

    def _visit(self, paths: Mapping[str, Provenance]) -> list[Visit]:
        outcomes = [self._fetch(path, known) for path, known in paths.items()]
        visits = [outcome for outcome in outcomes if isinstance(outcome, Visit)]
        if new := [outcome for outcome in outcomes if isinstance(outcome, _Changed)]:
            visits += self._workers.run(functools.partial(_convert_all, new))
        return visits

    def _fetch(self, path: str, known: Provenance) -> Visit | _Changed:
        site = self._site
        # What is stored of a page also depends on the entries that point at it.
        entries = digest(repr(site.names.on_page(path)))
        known = known if known.get("entries") == entries else {}
        reader = _DirectReader(site, known, self._admit)
        try:
            fetched = fetch_page(site.record, path, site.names, reader)
        except _Unchanged:
            self._watch.note_answer(reader.provenance)
            return Visit(path, known | reader.provenance)  # its date and tag may be new
        except DocpeekError as error:
            self._watch.note_failure(error)
            return Visit(path, problem=error.problem)
        self._watch.note_answer(reader.provenance)
        if (provenance := reader.origin_of(fetched.download) | {"entries": entries}) == known:
            return Visit(path, provenance)
        self._largest = max(self._largest, len(fetched.download.body))
        return _Changed(path, provenance, fetched)


def _convert_all(pages: Sequence[_Changed]) -> list[Visit]:
    return [_convert(*page) for page in pages]


def _convert(path: str, provenance: Provenance, fetched: FetchedPage) -> Visit:
    try:
        return Visit(path, provenance, packed(fetched.convert()))
    except DocpeekError as error:
        return Visit(path, problem=error.problem)


def packed(page: AnalysedPage) -> PackedPage:
    return PackedPage(
        page.path,
        codec.pack(codec.encode_page(page)),
        codec.pack(codec.encode_page_features(page)),
        [(target, json.dumps(found)) for target, found in page.links.items()],
    )
