"""Caching values that are made from files, for as long as those files stay the same.

A value is stored with the fingerprint of each of its sources: a string that changes when the
content does. A source is a file, known by its URL, or the listing of a local folder.
"""

import dataclasses
import marshal
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from docpeek.fetching import files, remote
from docpeek.fetching.cache import digest
from docpeek.fetching.fetcher import Fetcher
from docpeek.model import urls
from docpeek.model.errors import (
    Problem,
    ProblemFlag,
    ProcessorInavailability,
    SiteUnavailable,
    has_flag,
)
from docpeek.model.memo import lazy
from docpeek.model.query import CONVERTING_OVERTIME, Query, checkpoint
from docpeek.version import __version__

# These start the keys of a folder's two kinds of listing. Indexes store them, so they must stay.
_FOLDER_PREFIX = "listing "
_NAMES_PREFIX = "names "
_RECORD_BYTES = 150  # the memory that one fingerprint takes, roughly

Value = TypeVar("Value")


@dataclass
class Provenance:
    """The sources that a value was made from, and the problems that were met on the way."""

    # By each source's URL, `folder_key` or `names_key`; "" for a file that was missing.
    fingerprints: dict[str, str] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Problem] = field(default_factory=list)  # a result with any is not cached
    is_cut_short: bool = False  # whether the deadline left some of the work undone

    def cut_short(self, problem: Problem) -> None:
        """Record that the deadline ended the work early."""
        self.failures.append(problem)
        self.is_cut_short = True

    def include(self, other: "Provenance") -> None:
        """Add the sources and the problems of a value that went into this one."""
        self.fingerprints |= other.fingerprints
        self.warnings += other.warnings
        self.failures += other.failures
        self.is_cut_short |= other.is_cut_short

    def report_to(self, query: Query) -> None:
        """Give the problems to a query as its warnings."""
        for warning in self.warnings:
            query.warn(warning)
        query.skip(*self.failures)


def folder_key(url: str, suffixes: tuple[str, ...]) -> str:
    """Return the key of a source that is all the files with these suffixes below a folder."""
    return f"{_FOLDER_PREFIX}{url} {' '.join(suffixes)}"


def listing_of(url: str, fetcher: Fetcher) -> files.Listing:
    """Return a folder's listing. A query walks each folder only once."""
    if (top := url.removesuffix("/")) not in fetcher.listings:
        fetcher.listings[top] = files.walk(url)
    return fetcher.listings[top]


def list_folder(key: str, fetcher: Fetcher) -> tuple[list[str], str]:
    """Return the URL paths of the files that a `folder_key` stands for, and their fingerprint."""
    url, *suffixes = key.removeprefix(_FOLDER_PREFIX).split(" ")
    top = url.removesuffix("/")
    if (key := folder_key(top, tuple(suffixes))) not in fetcher.folders:
        found = list(files.fingerprints(url, listing_of(url, fetcher), tuple(suffixes)))
        paths = [quote(path, errors="surrogateescape") for path, _ in found]
        fetcher.folders[key] = paths, digest(repr(found))
        for path, (_, fingerprint) in zip(paths, found, strict=True):
            fetcher.fingerprints.setdefault(f"{top}/{path}", fingerprint)
    return fetcher.folders[key]


def names_key(url: str) -> str:
    """Return the key of a source that is the names directly in a folder."""
    return _NAMES_PREFIX + url


def known_fingerprint(key: str, fetcher: Fetcher) -> str | None:
    """Return a source's present fingerprint, or None if finding it would take a request."""
    if (known := fetcher.fingerprints.get(key)) is not None:
        return known
    checkpoint()
    if key.startswith(_FOLDER_PREFIX):
        return list_folder(key, fetcher)[1]
    if key.startswith(_NAMES_PREFIX):
        known = files.folder_at(key.removeprefix(_NAMES_PREFIX)).fingerprint
    elif urls.is_local(key):
        known = files.fingerprint(key)
    else:
        return remote.fresh_fingerprint(key, fetcher)
    return fetcher.fingerprints.setdefault(key, known)


def _current_fingerprint(key: str, fetcher: Fetcher, *, private: bool) -> str | None:
    """Return a source's present fingerprint, or None if its site refuses or fails to tell."""
    if (fingerprint := known_fingerprint(key, fetcher)) is not None:
        return fingerprint
    try:
        download = remote.read(key, fetcher, private=private)
    except SiteUnavailable as error:
        # Rebuild the value: only the code that reads this file knows whether it is optional.
        if has_flag(error.code, ProblemFlag.MAYBE_ABSENT) or error.code == "server-error":
            return None
        raise
    return download.fingerprint if download else ""


@dataclass(frozen=True)
class Derived(Generic[Value]):
    """A value, with what it was made from."""

    value: Value
    provenance: Provenance
    made: float  # when the query that made it started
    expires: float = math.inf  # a query that starts after this time rebuilds it

    @lazy
    def fingerprint(self) -> str:
        """A string that changes whenever one of the value's sources does."""
        return digest(repr(sorted(self.provenance.fingerprints.items())))


def versioned_key(key: str) -> str:
    """Return a cache key that is only valid for this version of docpeek and of Python.

    Another docpeek may make other data, and another Python may marshal it differently.
    """
    return f"{__version__} {sys.version_info[:2]} {key}"


@dataclass(frozen=True, kw_only=True)
class Derivation(Generic[Value]):
    """A recipe for one value, which is cached in memory and on disk under `key`.

    `build` makes plain data and notes its sources in the `Provenance`. That data is what the disk
    holds, and `load` makes the value from it.
    """

    fetcher: Fetcher
    key: str
    url: str  # what messages name as being read
    root: str | None  # the site that the cache lists it under
    private: bool  # whether its sources may be at private addresses
    build: Callable[[Provenance], Any]
    load: Callable[[Any], Value]

    def get(self) -> Derived[Value]:
        """Return the value, building it if need be. Queries that want it at once build it once."""
        query = self.fetcher.query
        # Checking a value can take requests or a walk, so each query does that outside the lock.
        while True:
            latest = self.fetcher.derived.get(self._memo_key)
            if found := self._cached():
                return self._report(found)
            with (
                self.fetcher.locks.hold(self.key, self.url, query) as has_waited,
                query.computing(self.url, CONVERTING_OVERTIME),
            ):
                if self.fetcher.derived.get(self._memo_key) is latest:  # else a thread just made it
                    found = self._cached() if has_waited else None
                    return self._report(found or self._make())

    def _report(self, found: Derived[Value]) -> Derived[Value]:
        found.provenance.report_to(self.fetcher.query)
        return found

    @property
    def _memo_key(self) -> tuple[object, str]:
        return self.fetcher.cache.folder, self.key

    def _cached(self) -> Derived[Value] | None:
        """Return the value from memory or from disk if it is still current, and otherwise None."""
        found: Derived[Value] | None = self.fetcher.derived.get(self._memo_key)
        if found and found.expires <= self.fetcher.query.started:
            found = None
        if found and self._is_current(found.provenance, found.made):
            return found
        if not (stored := self.fetcher.cache.read(versioned_key(self.key))):
            return None
        header, body = stored
        warnings = [Problem(*warning) for warning in header["warnings"]]
        provenance = Provenance(header["stamps"], warnings)
        if not self._is_current(provenance, header["made"]):
            return None
        found = Derived(self.load(marshal.loads(body)), provenance, header["made"])
        self._remember(found, body)
        return found

    def _remember(self, found: Derived[Value], body: bytes) -> None:
        """Keep the value in memory. `body` is its data, which tells its size."""
        # Even a value of one byte has its key and its provenance.
        size = len(body) + len(self.key) + _RECORD_BYTES * (2 + len(found.provenance.fingerprints))
        self.fetcher.derived.put(self._memo_key, found, size)

    def _is_current(self, provenance: Provenance, made: float) -> bool:
        """Return whether all of a value's sources are unchanged. That may take requests."""
        if self.fetcher.refresh and made < self.fetcher.query.started:
            return False
        return all(
            _current_fingerprint(key, self.fetcher, private=self.private) == old
            for key, old in provenance.fingerprints.items()
        )

    def _make(self) -> Derived[Value]:
        """Build the value, and cache it unless a part of it failed."""
        provenance = Provenance()
        try:
            data = self.build(provenance)
        except ProcessorInavailability as error:
            # A maintenance page or half a file must neither stay cached nor displace a good copy.
            if not remote.discard(provenance.fingerprints, error, self.fetcher):
                raise
            return self._cached() or self._make()
        found = Derived(self.load(data), provenance, self.fetcher.query.started)
        if provenance.is_cut_short:  # share it with the waiting queries, which have no time left
            found = dataclasses.replace(found, expires=time.time())
            self._remember(found, marshal.dumps(data))
        elif not provenance.failures:
            header = {
                "url": self.url,
                "root": self.root,
                "made": found.made,
                "stamps": provenance.fingerprints,
                "warnings": list(map(dataclasses.astuple, provenance.warnings)),
            }
            body = marshal.dumps(data)
            if self.fetcher.copies.may_store_from(self.url, *provenance.fingerprints):
                self.fetcher.cache.write(versioned_key(self.key), header, body)
            self._remember(found, body)
        return found
