"""What a query starts from: the process's shared `Runtime`, and its caller's `CallerContext`.

Every operation begins with `new_query`, which combines the two with the settings.
"""

import contextlib
import contextvars
import math
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from docpeek.fetching.cache import Cache, digest
from docpeek.fetching.fetcher import Copies, Fetcher
from docpeek.fetching.hosts import Credentials
from docpeek.fetching.locks import LockDirectory, Locks, SharedLocks
from docpeek.fetching.policy import Policy
from docpeek.model.errors import SiteUnavailable, UnusableIndex
from docpeek.model.memo import Memo, lazy
from docpeek.model.query import ANSWERING_OVERTIME, Query
from docpeek.settings.folders import cache_folder
from docpeek.settings.reading import Settings, load_settings
from docpeek.sites.context import Context

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from docpeek.fetching.network import Network

TEAM_CACHE = "team-"  # the prefix of the folders in which HTTP servers keep their own caches
_CRAWL_PATIENCE = 2  # how many deadlines one request of a crawl may take
# The sizes of the in-memory caches. docs/mcp.md states them.
_DERIVED_BYTES = 48 * 2**20  # as stored; in use, they take two to three times that
_INDEXES_BYTES = 320 * 2**20
_EMBEDDINGS_BYTES = 512 * 2**20
_QUERIES_MAX = 512  # most of them only wait, and a stalled one must not keep the next from starting


class Runtime:
    """The connections, rate limits, threads and in-memory caches shared by a process's queries."""

    def __init__(self, network: "Network | None" = None, locks: Locks | None = None) -> None:
        self._network, self._starting = network, threading.Lock()
        self.locks = locks or Locks()
        self.derived = Memo(_DERIVED_BYTES)
        self.indexes = Memo(_INDEXES_BYTES)
        self.embeddings = Memo(_EMBEDDINGS_BYTES)  # models, and the vectors of indexes
        self._caches = Memo(4)

    def network(self) -> "Network":
        """Return the HTTP client. It is made on first use, so a warm query never imports httpx."""
        from docpeek.fetching.network import Network

        with self._starting:
            self._network = self._network or Network()
            return self._network

    @lazy
    def threads(self) -> "Executor":
        """The thread pool in which the coroutines of `docpeek.api` run their queries."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(_QUERIES_MAX, thread_name_prefix="query")

    def cache(self, folder: Path, megabytes: float) -> Cache:
        """Return the disk cache in a folder. It is reused, since it tracks the room it has left."""
        return self._caches.get_or_make(
            (folder, megabytes), lambda: Cache(folder, megabytes * 2**20)
        )


def shared_runtime(locks: LockDirectory, workers: int) -> Runtime:
    """Return the runtime of one of an HTTP server's workers.

    The workers download each URL only once, and divide each host's limits among themselves.
    """
    from docpeek.fetching.network import Network

    return Runtime(Network(processes=workers), SharedLocks(locks))


# By process ID. Threads and locks do not survive a fork, so a child gets its own runtime. It keeps
# its parent's too, since closing that one's sockets would disturb the parent.
_runtimes: dict[int, Runtime] = {}


def _default_runtime() -> Runtime:
    """Return this process's runtime, which callers get unless they bring their own."""
    return _runtimes.get(os.getpid()) or _runtimes.setdefault(os.getpid(), Runtime())


@dataclass(frozen=True)
class CallerContext:
    """The project, access policy and callbacks that an interface sets for the queries that it runs.

    No argument of a query can change these, so a server's client cannot widen its own access.
    """

    project: Path | None = None  # the working directory, if None
    policy: Policy = field(default_factory=Policy)
    progress: Callable[[str], None] | None = None  # is told what is being read
    cancelled: threading.Event | None = None  # stops the query once it is set
    has_waited: threading.Event | None = None  # is set once the query has been kept waiting
    runtime: Runtime = field(default_factory=_default_runtime)
    settings: Settings | None = None  # the project's, if the interface has just read them


_caller: contextvars.ContextVar[CallerContext | None] = contextvars.ContextVar(
    "caller", default=None
)


def current_caller() -> CallerContext:
    """Return the caller that `on_behalf_of` has set, or else one that may read everything."""
    return _caller.get() or CallerContext()


@contextlib.contextmanager
def on_behalf_of(caller: CallerContext) -> Iterator[None]:
    """Give this caller's context to the queries that start inside the block."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


@contextlib.contextmanager
def new_query(
    *,
    processor: str | None = None,
    refresh: bool = False,
    offline: bool = False,
    is_crawl: bool = False,
) -> Iterator[Context]:
    """Start a query for the current caller, and yield its context.

    The deadline runs from now. A crawl has no deadline as a whole, only one for each request.
    """
    caller = current_caller()
    runtime, project = caller.runtime, caller.project or Path.cwd()
    settings = caller.settings or load_settings(project)
    seconds = math.inf if is_crawl else settings.deadline_seconds
    query = Query(seconds, caller.cancelled, caller.progress, caller.has_waited)
    for warning in settings.warnings:
        query.warn(warning)
    cache = runtime.cache(_cache_folder(caller.policy, settings), settings.cache_megabytes)
    fetcher = Fetcher(
        query=query,
        policy=caller.policy,
        credentials=Credentials(settings.hosts, query.warn, reads_netrc=caller.policy.logins),
        fresh_seconds=settings.cache_fresh_seconds,
        loopback_fresh_seconds=settings.loopback_fresh_seconds,
        refresh=refresh,
        offline=offline,
        crawl_patience=_CRAWL_PATIENCE * settings.deadline_seconds if is_crawl else None,
        network=runtime.network,
        cache=cache,
        copies=Copies(cache),
        derived=runtime.derived,
        locks=runtime.locks,
    )
    with (
        fetcher.cleanups,
        query.computing(None, ANSWERING_OVERTIME),
        _reporting_unusable_index(query),
    ):
        chosen = processor or None
        yield Context(project, settings, fetcher, chosen, runtime.indexes, runtime.embeddings)


def _cache_folder(policy: Policy, settings: Settings) -> Path:
    """Return the folder of the cache that a caller with this policy may read.

    An HTTP server has one for each set of credentials, which holds only what those could fetch.
    """
    if policy.logins:
        return cache_folder()
    return cache_folder() / (TEAM_CACHE + digest(repr((settings.hosts, settings.package_index))))


@contextlib.contextmanager
def _reporting_unusable_index(query: Query) -> Iterator[None]:
    """Raise `UnusableIndex` if a live site fails that was asked only in place of a broken index."""
    try:
        yield
    except SiteUnavailable as error:
        for warning in query.warnings:
            if warning.code == UnusableIndex.code:
                message = f"{warning.message} The live site failed too: {error}"
                raise UnusableIndex(message, warning.location) from error
        raise
