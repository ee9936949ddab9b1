"""What surrounds one query: who asks, its deadline, and the warnings that it gathers."""

import contextlib
import contextvars
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from docpeek.errors import Cancelled, DocpeekError, Problem, SiteUnavailable
from docpeek.fetching.cache import Cache, Header
from docpeek.fetching.policy import Policy
from docpeek.settings.reading import Settings, load_settings

if TYPE_CHECKING:
    from docpeek.fetching.network import Network

_HARMLESS = (
    *("stale-cache", "outdated-index", "unusable-index", "other-version", "installed-fallback"),
    *("ignored-setting", "broken-plugin", "skipped-entries", "same-site"),
)

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Scope:
    """What an interface fixes for the queries that it runs. No argument of a query changes it."""

    project: Path | None = None
    policy: Policy = field(default_factory=Policy)
    progress: Callable[[str], None] | None = None
    cancelled: threading.Event | None = None
    network: "Network | None" = None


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


class Session:
    """The state of one query, shared by its threads."""

    def __init__(self, *, refresh: bool = False, offline: bool = False) -> None:
        self.scope = current_scope()
        self.project = self.scope.project or Path.cwd()
        self.settings: Settings = load_settings(self.project)
        self.cache = Cache(self.settings.cache_megabytes * 2**20)
        self.refresh, self.offline = refresh, offline
        self.started = time.time()
        self.deadline = time.monotonic() + self.settings.deadline_seconds
        self.logins: dict[str, str] = {}  # by origin: the "user:password" of a given URL
        self.outages: dict[str, DocpeekError] = {}  # by origin: why it is not worth waiting for
        self.replaced: dict[str, tuple[Header, bytes]] = {}  # by URL: what the cache held before
        self._cancelled = self.scope.cancelled or threading.Event()
        self._warnings = dict.fromkeys(self.settings.warnings)

    @property
    def warnings(self) -> tuple[Problem, ...]:
        return tuple(self._warnings)

    @property
    def has_gaps(self) -> bool:
        """Whether something could not be read, so that what was not found may still exist."""
        return any(warning.code not in _HARMLESS for warning in self._warnings)

    def warn(self, problem: Problem) -> None:
        self._warnings[problem] = None

    def warn_of_each_kind(self, problems: Sequence[Problem]) -> None:
        """One warning for each code, however many pages failed that way."""
        for code in dict.fromkeys(problem.code for problem in problems):
            first, *others = dict.fromkeys(problem for problem in problems if problem.code == code)
            more = f" The same goes for {len(others)} more." if others else ""
            self.warn(Problem(code, first.message + more, first.location))

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, message: str) -> None:
        if self.scope.progress:
            self.scope.progress(message)

    def check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def check(self, subject: str) -> None:
        """Stop if the caller has gone or the time is up."""
        self.check_cancelled()
        if time.monotonic() > self.deadline:
            raise SiteUnavailable(
                f"{subject} was not read within the deadline of "
                f"{self.settings.deadline_seconds:g} s. Try again, or raise `deadline-seconds`.",
                subject,
                "timeout",
            )

    def each(
        self, work: Callable[[Item], Value], items: Sequence[Item], workers: int = 8
    ) -> list[Value | DocpeekError]:
        """Work on the items side by side. One that fails gives its error in place of a value."""

        def attempt(item: Item) -> Value | DocpeekError:
            self.check_cancelled()
            try:
                return work(item)
            except DocpeekError as error:
                return error

        if len(items) < 2:
            return [attempt(item) for item in items]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(attempt, items))
            except KeyboardInterrupt:
                self.cancel()
                raise
