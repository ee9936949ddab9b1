"""Fetches a site's pages for an index, and has worker processes convert them.

The crawl obeys robots.txt, skips pages that have not changed, and stops if the site goes down.
"""

import collections
import functools
import itertools
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.fetching import files, hosts, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import (
    AccessDenied,
    DocpeekError,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    has_flag,
)
from docpeek.model.workers import Workers
from docpeek.sites.conversion import FetchedPage, fetch_page, unread_cause
from docpeek.sites.site import Site
from docpeek.storage import codec
from docpeek.storage.schema import PageSource

_BATCH_BYTES = 300_000  # of the local files that go to a worker as one task
_LARGE_PAGE_BYTES = 4 * 2**20  # converting a page takes up to thirty times its size in memory

_ROBOTS_AGENT = "docpeek"
_CRAWL_DELAY_MAX = 30.0  # seconds

# This many refusals in a row are an outage, even while a CDN goes on serving one known file.
_REFUSALS = ("rate-limited", "bot-challenge")
_REFUSALS_MAX = 2 * hosts.CONNECTIONS_MAX


class PackedPage(NamedTuple):
    """A converted page in the compressed form that an index stores."""

    path: str  # after redirects
    page: bytes
    features: bytes
    links: list[tuple[str, str]]  # each page that it links to, with those links as JSON


class Visit(NamedTuple):
    """The outcome of visiting one page.

    With `page`, it is new or has changed. With `problem`, it could not be read. With neither, the
    stored copy is still current. `source` says where it came from.
    """

    path: str
    source: PageSource | None = None
    page: PackedPage | None = None
    problem: Problem | None = None
    cause: str = ""  # of the problem, in a few words, if it leaves a real page unread


class _Changed(NamedTuple):
    """A page that was fetched and is new or has changed, but is not converted yet."""

    path: str
    source: PageSource
    fetched: FetchedPage


class _Unchanged(BaseException):
    """Raised through a processor's download step when the stored page is still current.

    It is no `Exception`, so that it passes the handlers that catch a processor's crashes.
    """


class _UncachedReader(Reader):
    """A reader for one page that makes conditional requests, and obeys robots.txt.

    It goes past the cache, which a whole site would only flush.
    """

    def __init__(self, site: Site, known: PageSource, admit: Callable[[str], None]) -> None:
        record = site.record
        super().__init__(
            site.context.fetcher, site.root, private=record.private, site_key=record.key
        )
        self._known, self._admit = known, admit
        self.source: PageSource = {}  # of the last file that was asked for
        self._loaded: list[Download | None] = []

    def source_of(self, page: Download) -> PageSource:
        """Return what to store with a page, so that the next run can tell whether it has changed.

        That is usually its file's URL and validators. A page that is one of many in a file, or is
        made of several files, has only a digest of its own bytes.
        """
        last = self._loaded[-1] if self._loaded else None
        uses_others = urls.is_local(page.url) and len(self.provenance.fingerprints) > len(
            self._loaded
        )
        if last and not uses_others and (len(self._loaded) == 1 or last.body == page.body):
            return self.source
        return {"url": "", "stamp": digest(page.body)}

    def load(self, url: str) -> Download | None:
        self._loaded.append(download := self._load(url))
        return download

    def _load(self, url: str) -> Download | None:
        """Read a file, or raise `_Unchanged` if it is the stored page's and has not changed."""
        known = self._known if self._known.get("url") == url else {}
        if urls.is_local(url):
            self.source = {"url": url, "stamp": files.fingerprint(url)}
        else:
            self._admit(url)
            self.source, body = remote.request(url, known, self.fetcher, private=self.private)
        if known and known["stamp"] == self.source["stamp"]:
            raise _Unchanged
        if urls.is_local(url):
            return super().load(url)
        return remote.as_download(self.source, body or b"")


class Crawler:
    """Visits a site's pages in threads, and hands the changed ones to the workers to convert."""

    def __init__(self, site: Site, workers: Workers) -> None:
        self._site, self._workers = site, workers
        self._admit, self._outages = _robots_gate(site), _OutageDetector(site)
        self.included: dict[str, str] = {}  # the fingerprints of what a folder's documents rest on
        self._largest = 0  # the bytes of the largest page that the workers have had

    def are_as_stored(self, pages: Sequence[PageSource]) -> bool:
        """Return whether the site still serves these pages with the same content, date and ETag.

        A new deployment shows in the last two, even where a page's content is the same.
        """
        site = self._site
        if not urls.is_remote(site.root):  # checking all of a folder's files again is cheap
            return False

        def is_as_stored(old: PageSource) -> bool:
            self._admit(old["url"])
            new = _request_again(site, old)
            return all(new.get(key) == old.get(key) for key in ("stamp", "etag", "modified"))

        # A request that fails tells nothing.
        return False not in site.context.query.parallel_map(is_as_stored, pages)

    def visits(
        self, queue: collections.deque[str], known: Callable[[str], PageSource]
    ) -> Iterator[Visit]:
        """Yield a visit for each path in the queue, and for those that the caller adds meanwhile.

        `known` gives the stored source of a path's page, which is empty for a new one.
        """
        threads = ThreadPoolExecutor(hosts.CONNECTIONS_MAX)
        running: set[Future[list[Visit]]] = set()
        try:
            while queue or running:
                while queue and len(running) < 2 * hosts.CONNECTIONS_MAX:
                    paths = {path: known(path) for path in self._take_batch(queue)}
                    running.add(threads.submit(self._visit, paths))
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (visit for future in done for visit in future.result())
        finally:
            if running:
                self._site.context.query.cancel()
            threads.shutdown(cancel_futures=True)
        if self._largest > _LARGE_PAGE_BYTES:
            self._workers.close()  # each stays as large as its largest task made it
            self._largest = 0

    def _take_batch(self, queue: collections.deque[str]) -> Iterator[str]:
        """Take the paths of one task from the queue: one remote page, or up to 32 small files.

        Handing a small file to a worker by itself would cost as much as converting it.
        """
        room = _BATCH_BYTES
        while queue and room > 0:
            yield (path := queue.popleft())
            url = self._site.url(path)
            room -= max(files.size(url), _BATCH_BYTES // 32) if urls.is_local(url) else room

    def _visit(self, paths: Mapping[str, PageSource]) -> list[Visit]:
        """Fetch a batch of pages, given with their stored sources, and convert the changed ones."""
        outcomes = [self._fetch(path, known) for path, known in paths.items()]
        visits = [outcome for outcome in outcomes if isinstance(outcome, Visit)]
        if new := [outcome for outcome in outcomes if isinstance(outcome, _Changed)]:
            visits += self._workers.run([functools.partial(_convert, *page) for page in new])
        return visits

    def _fetch(self, path: str, known: PageSource) -> Visit | _Changed:
        """Fetch one page. Return its visit, unless it has to be converted first."""
        site = self._site
        # What is stored of a page also depends on the entries that point at it.
        entries = digest(repr(site.names.on_page(path)))
        known = known if known.get("entries") == entries else {}
        reader = _UncachedReader(site, known, self._admit)
        try:
            fetched = fetch_page(site.record, path, site.names, reader)
        except _Unchanged:
            self._outages.note_answer(reader.source)
            return Visit(path, known | reader.source)  # its date and ETag may be new
        except DocpeekError as error:
            self._outages.note_failure(error)
            return _failed(path, error, site.root)
        self._outages.note_answer(reader.source)
        if site.record.has_page_list:
            self.included |= reader.provenance.fingerprints
            reader.provenance.report_to(site.context.query)
        if (source := reader.source_of(fetched.download) | {"entries": entries}) == known:
            return Visit(path, source)
        self._largest = max(self._largest, len(fetched.download.body))
        return _Changed(path, source, fetched)


def _convert(path: str, source: PageSource, fetched: FetchedPage) -> Visit:
    """Convert and pack a fetched page. This runs in a worker."""
    try:
        return Visit(path, source, pack_page(fetched.convert()))
    except DocpeekError as error:
        return _failed(path, error, fetched.record.detection.root)


def _failed(path: str, error: DocpeekError, root: str) -> Visit:
    return Visit(path, problem=error.problem, cause=unread_cause(error, root))


def pack_page(page: AnalysedPage) -> PackedPage:
    """Return a page in the form that an index stores."""
    return PackedPage(
        page.path,
        codec.pack(codec.encode_page(page)),
        codec.pack(codec.encode_page_features(page)),
        [(target, json.dumps(found)) for target, found in page.links.items()],
    )


def _robots_gate(site: Site) -> Callable[[str], None]:
    """Return a function that admits a URL as robots.txt says: it waits out any delay, or raises."""
    if not urls.is_remote(site.root):
        return lambda url: None
    from protego import Protego

    download = site.context.reader().index(f"{urls.origin(site.root)}/robots.txt")
    robots = Protego.parse(download.text if download else "")
    delay, lock = min(robots.crawl_delay(_ROBOTS_AGENT) or 0.0, _CRAWL_DELAY_MAX), threading.Lock()

    def admit(url: str) -> None:
        if not robots.can_fetch(url, _ROBOTS_AGENT):
            raise AccessDenied(f"robots.txt does not allow {url} to be crawled.", url, "robots")
        if delay:
            with lock:
                site.context.query.check_cancelled()
                time.sleep(delay)

    return admit


def _request_again(site: Site, known: PageSource) -> PageSource:
    """Make a conditional request for a file, and return its source as it is now."""
    return remote.request(known["url"], known, site.context.fetcher, private=site.record.private)[0]


class _OutageDetector:
    """Tells a page that fails from a site that does.

    After a failure, it asks for a file that the site is known to serve.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._known_good: PageSource = {"url": f"{urls.origin(site.root)}/robots.txt"}
        # Counts refusals since the last answer. Before the first, stopping would gain nothing.
        self._refusals: Iterator[int] = itertools.repeat(0)

    def note_answer(self, source: PageSource) -> None:
        """Record that the site has answered a request."""
        self._refusals = itertools.count(1)
        if source.get("stamp"):
            self._known_good = source

    def note_failure(self, error: DocpeekError) -> None:
        """Record that a page failed, and raise if the whole site is down."""
        outage = self._site.context.fetcher.outages.get(urls.origin(self._site.root))
        if outage or (has_flag(error.code, ProblemFlag.OUTAGE) and self._is_down(error)):
            cause = outage or error
            raise cause.reworded(f"{cause} What was read is kept: run the same command to resume.")

    def _is_down(self, error: DocpeekError) -> bool:
        """Return whether the site keeps refusing, or fails on a file that it served before."""
        if error.code in _REFUSALS and next(self._refusals) > _REFUSALS_MAX:
            return True
        try:
            _request_again(self._site, self._known_good)
        except SiteUnavailable as failure:
            return has_flag(failure.code, ProblemFlag.OUTAGE)
        return False
