"""Caching what is made from downloads, for as long as those downloads stay the same."""

import dataclasses
import marshal
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from docpeek.fetching import loopback, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.stamps import Trace, current_stamp, known_stamp
from docpeek.model.errors import Problem, ProcessorInavailability
from docpeek.model.memo import lazy
from docpeek.model.query import CONVERTING_OVERTIME
from docpeek.version import __version__

Value = TypeVar("Value")

_RECORD_BYTES = 150


@dataclass(frozen=True)
class Derived(Generic[Value]):
    """A value, and what it was made from."""

    value: Value
    trace: Trace
    made: float
    expires: float = math.inf  # a query that starts after this makes its own

    @lazy
    def stamp(self) -> str:
        """Changes when the value may have."""
        return digest(repr(sorted(self.trace.stamps.items())))


def versioned(key: str) -> str:
    """Another docpeek may make other data, and another Python may marshal it differently."""
    return f"{__version__} {sys.version_info[:2]} {key}"


@dataclass(frozen=True, kw_only=True)
class Derivation(Generic[Value]):
    """How to get one value. `build` makes plain data, and `load` makes the value from that."""

    fetcher: Fetcher
    key: str
    url: str
    root: str | None
    private: bool
    build: Callable[[Trace], Any]
    load: Callable[[Any], Value]

    def peek(self) -> Derived[Value] | None:
        """The value, if that takes neither a request nor a build."""
        found = self._recall(ask=False)
        return found and self._report(found)

    def get(self) -> Derived[Value]:
        query = self.fetcher.query
        # Checking a value can take requests or a walk, so each query does that outside the lock.
        while True:
            latest = self.fetcher.derived.get(self._memo_key)
            if found := self._recall(ask=True):
                return self._report(found)
            with (
                self.fetcher.locks.hold(self.key, self.url, query) as has_waited,
                query.computing(self.url, CONVERTING_OVERTIME),
            ):
                if self.fetcher.derived.get(self._memo_key) is latest:  # else another has made it
                    return self._report((has_waited and self._recall(ask=True)) or self._make())

    def _report(self, found: Derived[Value]) -> Derived[Value]:
        found.trace.report_to(self.fetcher.query)
        return found

    @property
    def _memo_key(self) -> tuple[object, str]:
        return self.fetcher.cache.folder, self.key

    def _recall(self, *, ask: bool) -> Derived[Value] | None:
        found: Derived[Value] | None = self.fetcher.derived.get(self._memo_key)
        started = self.fetcher.query.started
        if found and started < found.expires and self._holds(found.trace, found.made, ask):
            return found
        if not (stored := self.fetcher.cache.read(versioned(self.key))):
            return None
        header, body = stored
        trace = Trace(header["stamps"], [Problem(*warning) for warning in header["warnings"]])
        if not self._holds(trace, header["made"], ask):
            return None
        found = Derived(self.load(marshal.loads(body)), trace, header["made"])
        self._remember(found, body)
        return found

    def _remember(self, found: Derived[Value], body: bytes) -> None:
        # Even a value of one byte has its key and its trace.
        size = len(body) + len(self.key) + _RECORD_BYTES * (2 + len(found.trace.stamps))
        self.fetcher.derived.put(self._memo_key, found, size)

    def _holds(self, trace: Trace, made: float, ask: bool) -> bool:
        def stamp_of(key: str) -> str | None:
            if ask:
                return current_stamp(key, self.fetcher, private=self.private)
            return known_stamp(key, self.fetcher)

        if ask:
            loopback.confirm(trace.stamps, self.fetcher, private=self.private)
        is_too_old = self.fetcher.refresh and made < self.fetcher.query.started
        return not is_too_old and all(stamp_of(key) == old for key, old in trace.stamps.items())

    def _make(self) -> Derived[Value]:
        trace = Trace()
        try:
            data = self.build(trace)
        except ProcessorInavailability as error:
            # A maintenance page or half a file must neither stay cached nor displace a good copy.
            if not remote.take_back(trace.stamps, error, self.fetcher):
                raise
            return self._recall(ask=True) or self._make()
        found = Derived(self.load(data), trace, self.fetcher.query.started)
        if trace.is_cut_short:  # those who waited for it have no time left to make their own
            found = dataclasses.replace(found, expires=time.time())
            self._remember(found, marshal.dumps(data))
        elif not trace.failures:
            header = {
                "url": self.url,
                "root": self.root,
                "made": found.made,
                "stamps": trace.stamps,
                "warnings": list(map(dataclasses.astuple, trace.warnings)),
            }
            body = marshal.dumps(data)
            if self.fetcher.copies.may_store_from(self.url, *trace.stamps):
                self.fetcher.cache.write(versioned(self.key), header, body)
            self._remember(found, body)
        return found
