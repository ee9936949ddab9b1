"""The copies of downloads that one query sees: those it has checked itself, then the cache's."""

import time

from docpeek.fetching.cache import Cache, Header
from docpeek.model import urls

Copy = tuple[Header, bytes]


class Copies:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._own: dict[str, Copy] = {}
        self._headers: dict[str, Header] = {}  # of the cache's, as this query last saw them
        self._unstored_origins: set[str] = set()
        self._intervals: dict[str, float] = {}

    def header(self, url: str) -> Header | None:
        if url in self._own:
            return self._noted(url, self._own[url][0])
        header = self._headers.get(url) or self._cache.header(url)
        return header and self._noted(url, self._headers.setdefault(url, header))

    def read(self, url: str) -> Copy | None:
        if not (copy := self._own.get(url) or self._cache.read(url)):
            self._headers.pop(url, None)
            return None
        header, seen = copy[0], self._headers.get(url)
        if not (seen and seen["stamp"] == header["stamp"] and seen["checked"] > header["checked"]):
            self._headers[url] = seen = header
        return self._noted(url, seen), copy[1]

    def keep(self, url: str, header: Header, body: bytes) -> None:
        """For later queries too, unless the site forbids that."""
        self._headers.pop(url, None)
        if not header.get("no-store"):
            self._own.pop(url, None)
            self._cache.write(url, header, body)
            return
        self._cache.remove(url)
        self.hold(url, header, body)
        if header["stamp"]:  # many sites say no-store only of what they lack
            self._unstored_origins.add(urls.origin(url))

    def hold(self, url: str, header: Header, body: bytes) -> None:
        """For this query alone."""
        self._own[url] = header, body

    def confirm(self, header: Header) -> None:
        """Note for this query that the cache's copy is still right."""
        self._headers[header["url"]] = header | {"checked": time.time()}

    def remove(self, url: str) -> None:
        self._headers.pop(url, None)
        self._own.pop(url, None)
        self._cache.remove(url)

    def may_store_from(self, *sources: str) -> bool:
        """Whether what is made from these URLs may be written to disk."""
        return self._unstored_origins.isdisjoint(map(urls.origin, sources))

    def interval(self, url: str) -> float:
        """The pace that an origin's copies call for. A new process has seen no response yet."""
        return self._intervals.get(urls.origin(url), 0.0)

    def _noted(self, url: str, header: Header) -> Header:
        if interval := header.get("interval"):
            self._intervals[urls.origin(url)] = interval
        return header
