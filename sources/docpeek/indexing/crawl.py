"""Fetching and converting all of a site's pages."""

import collections
import functools
import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Future,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, NamedTuple

from docpeek.errors import AccessDenied, DocpeekError, Problem
from docpeek.fetching import files, hosts, remote, urls
from docpeek.fetching.cache import digest
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.indexing.store import pack
from docpeek.indexing.workers import Workers
from docpeek.sites.names import Names, table_of
from docpeek.sites.processors import Detection
from docpeek.sites.sheets import make_sheet
from docpeek.sites.site import Site

_AGENT = "docpeek"
_DELAY_MAX = 30.0

Source = dict[str, Any]  # where a page came from, and what tells whether it has changed


class Packed(NamedTuple):
    """A sheet in the form that is stored. Queries load it without its cards and links."""

    path: str  # after redirects
    blob: bytes
    cards: bytes
    links: list[tuple[str, str]]  # by path, as JSON


class Visit(NamedTuple):
    """One page's outcome: a new sheet, the news that the stored one holds, or a problem."""

    path: str
    source: Source | None = None
    sheet: Packed | None = None
    problem: Problem | None = None


class _Unchanged(BaseException):
    """Leaves a processor's download step early: the stored page still holds."""


class _DirectReader(Reader):
    """Reads past the cache, which a whole site would only flush, and obeys robots.txt."""

    def __init__(self, site: Site, known: Source, admit: Callable[[str], None]) -> None:
        super().__init__(site.session, site.root, private=site.reader.private)
        self._known, self._admit = known, admit
        self.source: Source = {"url": site.root, "stamp": ""}

    def load(self, url: str) -> Download | None:
        known = self._known if self._known.get("url") == url else {}
        if urls.is_local(url):
            self.source = {"url": url, "stamp": files.stamp(url)}
        else:
            self._admit(url)
            self.source, body = remote.request(url, known, self.session, private=self.private)
        if known and known["stamp"] == self.source["stamp"]:
            raise _Unchanged
        return (
            super().load(url)
            if urls.is_local(url)
            else remote.as_download(self.source, body or b"")
        )


class Crawler:
    def __init__(self, site: Site, workers: Workers) -> None:
        self._site, self._workers = site, workers
        self._admit = _gatekeeper(site)

    def visits(
        self, queue: collections.deque[str], known: Callable[[str], Source]
    ) -> Iterator[Visit]:
        """Visit the queue's pages, and those that the caller adds to it meanwhile."""
        threads = ThreadPoolExecutor(hosts.CONNECTIONS_MAX)
        running: set[Future[Visit]] = set()
        try:
            while queue or running:
                while queue and len(running) < 2 * hosts.CONNECTIONS_MAX:
                    path = queue.popleft()
                    running.add(threads.submit(self._visit, path, known(path)))
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            if running:
                self._site.session.cancel()
            threads.shutdown(cancel_futures=True)

    def _visit(self, path: str, known: Source) -> Visit:
        site = self._site
        # A page's sheet also depends on the entries that point at it.
        table = table_of(site.names.on_page(path))
        entries = digest(table)
        reader = _DirectReader(site, known if known.get("entries") == entries else {}, self._admit)
        try:
            download = site.download(path, reader)
        except _Unchanged:
            return Visit(path, known)
        except DocpeekError as error:
            return Visit(path, problem=error.problem)
        names = (
            site.names.data
            if site.names.members
            else {**site.names.data, "table": table, "pages": []}
        )
        work = functools.partial(_convert, site.processor, site.detection, path, download, names)
        outcome = self._workers.run(work)
        if isinstance(outcome, Problem):
            return Visit(path, problem=outcome)
        return Visit(path, reader.source | {"entries": entries}, outcome)


def _convert(
    processor: str, site: Detection, path: str, download: Download | None, names: dict[str, Any]
) -> Packed | Problem:
    try:
        sheet = make_sheet(processor, site, path, download, Names(names))
    except DocpeekError as error:
        return error.problem
    links = [(target, json.dumps(found)) for target, found in sheet["links"].items()]
    return Packed(
        sheet["path"], pack(sheet | {"cards": [], "links": {}}), pack(sheet["cards"]), links
    )


def _gatekeeper(site: Site) -> Callable[[str], None]:
    """A function that waits for a URL's turn, or refuses it, as robots.txt says."""
    if not urls.is_remote(site.root):
        return lambda url: None
    from protego import Protego

    download = site.reader.fork().outside().index(f"{urls.origin(site.root)}/robots.txt")
    robots = Protego.parse(download.text if download else "")
    delay, lock = min(robots.crawl_delay(_AGENT) or 0.0, _DELAY_MAX), threading.Lock()

    def admit(url: str) -> None:
        if not robots.can_fetch(url, _AGENT):
            raise AccessDenied(f"robots.txt does not allow {url} to be crawled.", url, "robots")
        if delay:
            with lock:
                site.session.check_cancelled()
                time.sleep(delay)

    return admit
