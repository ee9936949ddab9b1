"""The state of one query: its deadline, its cancellation and its warnings."""

import contextlib
import contextvars
import functools
import itertools
import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import TypeVar

from docpeek.model import urls
from docpeek.model.errors import (
    CODES,
    Cancelled,
    DocpeekError,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    grouped,
    has_flag,
)

# Seconds past the deadline that a query may spend on converting what it has downloaded, and on
# answering from that. Waiting for the network ends at the deadline itself.
CONVERTING_OVERTIME = 1.0
ANSWERING_OVERTIME = 3.0
_RESERVE_SHARE = 0.1
_RESERVE_SECONDS_MAX = 60  # the most that long work leaves for the steps after it
POLL_SECONDS = 0.05  # how long a query waits for something between calls of `check_waiting`

Item = TypeVar("Item")
Value = TypeVar("Value")

_current_check: contextvars.ContextVar[Callable[[], None]] = contextvars.ContextVar(
    "check", default=lambda: None
)


def checkpoint() -> None:
    """Raise if the current query is cancelled or out of time.

    Python cannot interrupt a thread, so every loop over outside input must call this.
    """
    _current_check.get()()


def checked(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items with a checkpoint every 200, for a loop that one for each would slow down."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, 200)):
        checkpoint()
        yield from batch


class Query:
    """The deadline, cancellation and warnings of one query, shared by all of its threads."""

    def __init__(
        self,
        seconds: float,
        cancelled: threading.Event | None = None,
        progress: Callable[[str], None] | None = None,
        has_waited: threading.Event | None = None,
    ) -> None:
        """Start a query that may take this many seconds. Setting `cancelled` stops it.

        The query sets `has_waited` once a request, a lock or a program has kept it waiting.
        """
        self.started = time.time()
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._cancelled, self._progress = cancelled or threading.Event(), progress
        self._has_waited = has_waited or threading.Event()
        self._warnings: dict[Problem, bool] = {}  # True if it reports something as unread

    def aside(self, seconds: float) -> "Query":
        """Return a query for an errand of this one, with a deadline and warnings of its own."""
        query = Query(seconds, self._cancelled, self._progress, self._has_waited)
        query.started = self.started
        return query

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """The warnings as a result shows them."""
        return tuple(grouped(list(self._warnings)))

    @property
    def gaps(self) -> list[Problem]:
        """The warnings that report something as unread."""
        return [problem for problem, is_gap in list(self._warnings.items()) if is_gap]

    @property
    def doubts(self) -> list[Problem]:
        """The warnings that explain why a name that was not found may still exist.

        A plug-in's own warnings are included, since their meaning is unknown.
        """
        return [
            warning
            for warning, is_gap in list(self._warnings.items())
            if is_gap
            or has_flag(warning.code, ProblemFlag.LACKS_NAMES)
            or not has_flag(warning.code, ProblemFlag.HARMLESS)
        ]

    def left_out_of(self, root: str) -> list[Problem]:
        """Return the warnings that say that some of a site's documents were not searched."""
        return [
            warning
            for warning, is_gap in list(self._warnings.items())
            if is_gap or has_flag(warning.code, ProblemFlag.LEAVES_OUT)
            if not (place := warning.location)
            or urls.overlap(place, root)
            or (urls.is_package(root) and urls.is_local(place))  # a package is read from files
        ]

    def warn(self, problem: Problem) -> None:
        """Add a warning to the query's result, unless it is there already."""
        is_gap = problem.code in CODES and not has_flag(problem.code, ProblemFlag.HARMLESS)
        self._warnings.setdefault(problem, is_gap)

    def skip(self, *failures: Problem) -> None:
        """Warn of parts that failed and were left out, with one warning for each code."""
        new = dict.fromkeys(failure for failure in failures if not self._warnings.get(failure))
        for code in dict.fromkeys(failure.code for failure in new):
            first, *others = (failure for failure in new if failure.code == code)
            more = f" The same goes for {len(others)} more." if others else ""
            self._warnings[Problem(code, first.message + more, first.location)] = True

    def withdraw(self, codes: Container[str]) -> None:
        """Take back the warnings with these codes, which were about an earlier search."""
        self._warnings = {w: is_gap for w, is_gap in self._warnings.items() if w.code not in codes}

    def report_progress(self, message: str) -> None:
        """Tell the caller what the query is doing, if the caller asked for progress."""
        if self._progress:
            self._progress(message)

    @property
    def time_left(self) -> float:
        """The seconds until the deadline, which are negative once it has passed."""
        return self._deadline - time.monotonic()

    def share_of_time(self, share: float) -> float:
        """Return a share of the seconds that are left, for long work to hold back."""
        return min(max(self.time_left, 0) * share, _RESERVE_SECONDS_MAX)

    @property
    def reserve(self) -> float:
        """The seconds before the deadline at which indexing stops, so that there is an answer."""
        return min(self._seconds * _RESERVE_SHARE, _RESERVE_SECONDS_MAX)

    def extend(self, seconds: float) -> None:
        """Move the deadline, if need be, so that at least this many seconds are left."""
        self._deadline = max(self._deadline, time.monotonic() + seconds)

    def cancel(self) -> None:
        self._cancelled.set()

    def check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def check(self, subject: str | None, overtime: float = 0.0) -> None:
        """Raise if the query is cancelled, or more than `overtime` seconds past its deadline.

        `subject` is what is being read, for the message.
        """
        self.check_cancelled()
        if time.monotonic() > self._deadline + overtime:
            what = f"{subject} was not read" if subject else "The answer was not complete"
            more = " For a large site, run docpeek index, which has no deadline." * bool(overtime)
            raise SiteUnavailable(
                f"{what} within the deadline of {self._seconds:g} s. "
                f"Try again, or raise `deadline-seconds`.{more * bool(subject)}",
                subject,
                "timeout",
            )

    def check_waiting(self, subject: str) -> None:
        """Raise as `check` does, and let the caller know that the query is kept waiting."""
        self._has_waited.set()
        self.check(subject)

    @contextlib.contextmanager
    def computing(self, subject: str | None, overtime: float) -> Iterator[None]:
        """Make `checkpoint` check this query, with these arguments, inside the `with` block."""
        token = _current_check.set(functools.partial(self.check, subject, overtime))
        try:
            yield
        finally:
            _current_check.reset(token)

    def parallel_map(
        self, work: Callable[[Item], Value], items: Sequence[Item], workers: int = 8
    ) -> list[Value | DocpeekError]:
        """Return the result of `work` for each item, computed in parallel threads.

        An item that fails with a `DocpeekError` gives that error in place of a result.
        """
        context = contextvars.copy_context()

        def attempt(item: Item) -> Value | DocpeekError:
            self.check_cancelled()
            try:
                return context.copy().run(work, item)
            except DocpeekError as error:
                return error

        if len(items) < 2 or workers < 2:
            return [attempt(item) for item in items]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(attempt, items))
            except KeyboardInterrupt:
                self.cancel()
                raise
