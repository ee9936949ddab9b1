"""What outlives a query, and how a query begins."""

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
from docpeek.fetching.copies import Copies
from docpeek.fetching.credentials import Credentials
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.locks import Locks
from docpeek.fetching.policy import Policy
from docpeek.model.errors import SiteUnavailable, UnusableIndex
from docpeek.model.memo import Memo, lazy
from docpeek.model.query import ANSWERING_OVERTIME, Query
from docpeek.settings.folders import cache_folder
from docpeek.settings.reading import Settings, load_settings
from docpeek.sites.context import Context

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from docpeek.fetching.commons import Commons
    from docpeek.fetching.network import Network

TEAM_CACHE = "team-"  # starts the name of a folder inside the cache's
_CRAWL_PATIENCE = 2  # deadlines
# docs/mcp.md states these bounds.
_DERIVED_BYTES = 48 * 2**20  # as stored; in use, they take two to three times that
_INDEXES_BYTES = 320 * 2**20
_EMBEDDINGS_BYTES = 512 * 2**20
_QUERIES_MAX = 512  # most of them only wait, and a stalled one must not keep the next from starting


class Runtime:
    """The connections, the pacing of hosts, the threads and the memos that queries share."""

    def __init__(self, network: "Network | None" = None, locks: Locks | None = None) -> None:
        self._network, self._starting = network, threading.Lock()
        self.locks = locks or Locks()
        self.derived = Memo(_DERIVED_BYTES)
        self.indexes = Memo(_INDEXES_BYTES)
        self.embeddings = Memo(_EMBEDDINGS_BYTES)  # models, and the vectors of indexes
        self._caches = Memo(4)

    def network(self) -> "Network":
        from docpeek.fetching.network import Network

        with self._starting:
            self._network = self._network or Network()
            return self._network

    @lazy
    def threads(self) -> "Executor":
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(_QUERIES_MAX, thread_name_prefix="query")

    def cache(self, folder: Path, megabytes: float) -> Cache:
        return self._caches.recall((folder, megabytes), lambda: Cache(folder, megabytes * 2**20))


# Threads and locks do not survive a fork, so a child gets its own. It keeps its parent's too,
# since closing that one's sockets would disturb the parent.
_runtimes: dict[int, Runtime] = {}


def shared_runtime(commons: "Commons", workers: int) -> Runtime:
    """Return the runtime of one of an HTTP server's workers.

    The workers download each URL only once, and divide each host's limits among themselves.
    """
    from docpeek.fetching.network import Network
    from docpeek.fetching.sharing import SharedLocks

    return Runtime(Network(processes=workers), SharedLocks(commons))


def _own_runtime() -> Runtime:
    return _runtimes.get(os.getpid()) or _runtimes.setdefault(os.getpid(), Runtime())


@dataclass(frozen=True)
class Scope:
    """What an interface fixes for the queries that it runs. No argument of a query changes it."""

    project: Path | None = None
    policy: Policy = field(default_factory=Policy)
    progress: Callable[[str], None] | None = None
    cancelled: threading.Event | None = None
    runtime: Runtime = field(default_factory=_own_runtime)
    await_turn: Callable[[], bool] | None = None
    settings: Settings | None = None  # the project's, if the interface has just read them


_scope: contextvars.ContextVar[Scope | None] = contextvars.ContextVar("scope", default=None)


def current_scope() -> Scope:
    return _scope.get() or Scope()


@contextlib.contextmanager
def within(scope: Scope) -> Iterator[None]:
    token = _scope.set(scope)
    try:
        yield
    finally:
        _scope.reset(token)


@contextlib.contextmanager
def new_query(
    *, refresh: bool = False, offline: bool = False, is_crawl: bool = False
) -> Iterator[Context]:
    """A crawl has no deadline as a whole, only one for each request."""
    scope = current_scope()
    runtime, project = scope.runtime, scope.project or Path.cwd()
    settings = scope.settings or load_settings(project)
    seconds = math.inf if is_crawl else settings.deadline_seconds
    query = Query(seconds, scope.cancelled, scope.progress, scope.await_turn)
    for warning in settings.warnings:
        query.warn(warning)
    cache = runtime.cache(_cache_folder(scope.policy, settings), settings.cache_megabytes)
    fetcher = Fetcher(
        query=query,
        policy=scope.policy,
        credentials=Credentials(settings.hosts, query.warn, reads_netrc=scope.policy.logins),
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
    with query.computing(None, ANSWERING_OVERTIME), _blaming_the_index(query):
        yield Context(
            project=project,
            settings=settings,
            fetcher=fetcher,
            indexes=runtime.indexes,
            embeddings=runtime.embeddings,
        )


def _cache_folder(policy: Policy, settings: Settings) -> Path:
    """Return the cache's folder. A team's holds only what its own credentials could fetch."""
    if policy.logins:
        return cache_folder()
    return cache_folder() / (TEAM_CACHE + digest(repr((settings.hosts, settings.package_index))))


@contextlib.contextmanager
def _blaming_the_index(query: Query) -> Iterator[None]:
    """If the live site was asked only because its index is unusable, that is the first cause."""
    try:
        yield
    except SiteUnavailable as error:
        for warning in query.warnings:
            if warning.code == UnusableIndex.code:
                message = f"{warning.message} The live site failed too: {error}"
                raise UnusableIndex(message, warning.location) from error
        raise
