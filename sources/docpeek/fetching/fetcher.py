"""The state that one query fetches with: its options, its view of the cache, and its findings."""

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from docpeek.fetching.cache import Cache, Header
from docpeek.fetching.files import Listing
from docpeek.fetching.hosts import Credentials
from docpeek.fetching.locks import Locks
from docpeek.fetching.policy import Policy
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import Memo, lazy
from docpeek.model.query import Query

if TYPE_CHECKING:
    from docpeek.fetching.network import Network
    from docpeek.model.workers import Workers

Copy = tuple[Header, bytes]  # a cached response; remote.py describes the header


class Copies:
    """One query's view of the cached downloads.

    A download that is not written to the cache is held here in memory, so that the query asks for
    each URL only once.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._in_memory: dict[str, Copy] = {}
        self._headers: dict[str, Header] = {}  # from the cache, as this query last saw them
        self._no_store_origins: set[str] = set()
        self._intervals: dict[str, float] = {}

    def header(self, url: str) -> Header | None:
        """Return the header of a URL's copy without reading its body, or None if there is none."""
        if url in self._in_memory:
            return self._note_interval(url, self._in_memory[url][0])
        header = self._headers.get(url) or self._cache.header(url)
        return header and self._note_interval(url, self._headers.setdefault(url, header))

    def read(self, url: str) -> Copy | None:
        """Return a URL's copy, or None if there is none."""
        if not (copy := self._in_memory.get(url) or self._cache.read(url)):
            self._headers.pop(url, None)
            return None
        self._headers[url] = self._note_interval(url, copy[0])
        return copy

    def store(self, url: str, header: Header, body: bytes) -> None:
        """Write a copy to the cache, or keep it only in memory if the site sent `no-store`."""
        self._headers.pop(url, None)
        if not header.get("no-store"):
            self._in_memory.pop(url, None)
            self._cache.write(url, header, body)
            return
        self._cache.remove(url)
        self.store_in_memory(url, header, body)
        if header["stamp"]:  # many sites send no-store only with a 404
            self._no_store_origins.add(urls.origin(url))

    def store_in_memory(self, url: str, header: Header, body: bytes) -> None:
        """Keep a copy for this query alone."""
        self._in_memory[url] = header, body

    def remove(self, url: str) -> None:
        self._headers.pop(url, None)
        self._in_memory.pop(url, None)
        self._cache.remove(url)

    def may_store_from(self, *sources: str) -> bool:
        """Return whether what is made from these URLs may be written to disk."""
        return self._no_store_origins.isdisjoint(map(urls.origin, sources))

    def interval(self, url: str) -> float:
        """Return the seconds between requests that the copies seen from an origin call for.

        That is how a new process knows the interval before it has had any response.
        """
        return self._intervals.get(urls.origin(url), 0.0)

    def _note_interval(self, url: str, header: Header) -> Header:
        if interval := header.get("interval"):
            self._intervals[urls.origin(url)] = interval
        return header


@dataclass(frozen=True, kw_only=True)
class Fetcher:
    """Everything that the functions of this package need to fetch for one query."""

    # The query's options
    query: Query
    policy: Policy
    credentials: Credentials
    fresh_seconds: float
    loopback_fresh_seconds: float
    refresh: bool
    offline: bool
    # Set only in a crawl: the seconds that each request has. One that fails is then no outage.
    crawl_patience: float | None = None

    # Shared with the process's other queries
    network: Callable[[], "Network"]  # a function, so that a warm query never starts the client
    cache: Cache
    derived: Memo  # values made from downloads; see derived.py
    locks: Locks

    # What this query has found out
    copies: Copies
    outages: dict[str, DocpeekError] = field(default_factory=dict)  # by origin
    replaced: dict[str, Copy] = field(default_factory=dict)  # by URL: the copy before the newest
    listings: dict[str, Listing] = field(default_factory=dict)  # by a folder's URL
    folders: dict[str, tuple[list[str], str]] = field(default_factory=dict)  # see `list_folder`
    fingerprints: dict[str, str] = field(default_factory=dict)  # of local sources, by their keys
    remembered: dict[Hashable, Any] = field(default_factory=dict)  # values that readers have made
    # What is closed when the query ends
    cleanups: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @lazy
    def workers(self) -> "Workers":
        """The query's worker processes."""
        from docpeek.model.workers import Workers

        return self.cleanups.enter_context(contextlib.closing(Workers()))
