"""Which call computes next.

Threads that compute at once starve each other, and the event loop, of the interpreter. So calls
take turns: all but one stop at their next checkpoint. A call that waits for a site, or is stuck in
a library, reaches no checkpoint and is passed over, so it holds up nobody.
"""

import asyncio
import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

_SLICE_SECONDS = 0.005
_SILENT_SECONDS = 0.05  # of computing without a checkpoint, after which a call is passed over
_AGEING = 10  # in its lane, a second of computing sets a call back by this many
_URGENCY_MAX = 6
_CREDIT_SECONDS = 0.02  # what a lane that was empty is owed, however much it has missed


class _Lane(NamedTuple):
    seconds: float  # of computing, after which a call moves to the next lane
    share: int  # of the time, however many calls each lane has
    at_once: int | None = None  # if only its oldest calls take turns


_CHEAP = _Lane(0.05, 12), _Lane(0.5, 2)  # one that has a page to convert reaches the second
_ORDINARY = (_Lane(0.25, 1),)
# Each of these holds much memory until it ends. Few reach the last within their deadline.
_LONG = _Lane(2.0, 2, at_once=2), _Lane(math.inf, 2)


class _Call:
    def __init__(self, is_cheap: bool) -> None:
        self.may_run = threading.Event()
        self.is_ready, self.has_asked = True, False
        self.used = 0.0  # seconds of computing
        self.silent = 0.0  # the process's, in this call's turns since its last checkpoint
        self._lanes = (*(_CHEAP if is_cheap else _ORDINARY), *_LONG)
        self._arrived = time.monotonic()
        self._clocks = threading.local()
        self._has_begun = False

    def await_turn(self) -> bool:
        """In the query's threads. It gives up now and then, so that they can see their deadline."""
        if self.has_asked and self.may_run.is_set():
            return True
        # Its first thread has served other calls. Any later one was started for this one.
        now = time.thread_time()
        self.used += now - getattr(self._clocks, "seen", 0.0 if self._has_begun else now)
        self._clocks.seen = now
        self._has_begun = self.has_asked = True
        return self.may_run.wait(0.2)

    @property
    def lane(self) -> _Lane:
        return next(lane for lane in self._lanes if self.used < lane.seconds)

    @property
    def share(self) -> float:
        """It grows with the wait, or a stream of new calls would keep this one to its deadline."""
        return self.lane.share * min(1 + (time.monotonic() - self._arrived) / 2, _URGENCY_MAX)

    @property
    def rank(self) -> float:
        return self._arrived + _AGEING * self.used


class Turns:
    """Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []  # the oldest first
        self._served = dict.fromkeys((*_CHEAP, *_ORDINARY, *_LONG), 0.0)
        self._timer: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def join(self, *, is_cheap: bool) -> Iterator[Callable[[], bool]]:
        """Yields what the query calls at its checkpoints. `is_cheap` is a guess."""
        self._calls.append(call := _Call(is_cheap))
        self._choose()
        try:
            yield call.await_turn
        finally:
            self._calls.remove(call)
            call.may_run.set()
            self._choose()

    def _end_slice(self, began: float) -> None:
        self._timer, spent = None, _computed() - began
        for call in self._calls:
            if call.may_run.is_set() and call.is_ready:
                self._served[call.lane] += spent / call.share
            if call.has_asked:
                call.is_ready, call.silent = True, 0.0
            elif call.may_run.is_set():  # it waits for something, or its checkpoints are far apart
                call.silent += spent
                call.is_ready &= spent > _SLICE_SECONDS / 10 and call.silent < _SILENT_SECONDS
            call.has_asked = False
        self._choose()

    def _choose(self) -> None:
        chosen = self._next([call for call in self._calls if call.is_ready or call.has_asked])
        for call in self._calls:
            if chosen not in (None, call):
                call.may_run.clear()
            elif not call.may_run.is_set():
                call.may_run.set()
        if self._calls[1:] and not self._timer:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_SLICE_SECONDS, self._end_slice, _computed())

    def _next(self, ready: list[_Call]) -> _Call | None:
        if not ready:
            return None
        lane = min(sorted({call.lane for call in ready}), key=self._served.__getitem__)
        floor = self._served[lane] - _CREDIT_SECONDS
        self._served = {each: max(served, floor) for each, served in self._served.items()}
        rivals = [call for call in ready if call.lane == lane]
        return min(rivals[: lane.at_once], key=lambda call: call.rank)


def _computed() -> float:
    """The seconds of all threads but the event loop's."""
    return time.process_time() - time.thread_time()
