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
_CREDIT_SECONDS = 0.05  # what a lane that was empty is owed, however much it has missed


class _Lane(NamedTuple):
    seconds: float  # of computing, after which a call moves to the next lane
    share: int  # of the time, however many calls each lane has
    at_once: int | None = None  # if only its oldest calls take turns


_LANES = (
    _Lane(0.05, 2),  # only for calls that look cheap
    _Lane(0.25, 1),
    _Lane(2.0, 2, at_once=2),  # each holds much memory until it ends
    _Lane(math.inf, 1),  # few get this far within their deadline
)


class _Call:
    def __init__(self, is_cheap: bool) -> None:
        self.may_run = threading.Event()
        self.has_asked = self.is_ready = True
        self.used = self.asked_at = 0.0  # in seconds of computing
        self._lanes, self._arrived = _LANES if is_cheap else _LANES[1:], time.monotonic()

    def await_turn(self) -> bool:
        """In the query's threads. It gives up now and then, so that they can see their deadline."""
        self.has_asked = True
        return self.may_run.is_set() or self.may_run.wait(0.2)

    @property
    def lane(self) -> _Lane:
        return next(lane for lane in self._lanes if self.used < lane.seconds)

    @property
    def rank(self) -> float:
        return self._arrived + _AGEING * self.used


class Turns:
    """Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._calls: list[_Call] = []  # the oldest first
        self._served = dict.fromkeys(_LANES, 0.0)
        self._counted_at = self._in_slice = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def join(self, *, is_cheap: bool) -> Iterator[Callable[[], bool]]:
        """Yields what the query calls at its checkpoints. `is_cheap` is a guess."""
        self._count()
        self._calls.append(call := _Call(is_cheap))
        self._choose()
        try:
            yield call.await_turn
        finally:
            self._count()
            self._calls.remove(call)
            call.may_run.set()
            self._choose()

    def _end_slice(self) -> None:
        self._timer = None
        self._count()
        is_busy, self._in_slice = self._in_slice > _SLICE_SECONDS / 10, 0.0
        for call in self._calls:
            if call.has_asked:
                call.is_ready, call.asked_at = True, call.used
            elif call.may_run.is_set():  # it waits for something, or its checkpoints are far apart
                call.is_ready &= is_busy and call.used - call.asked_at < _SILENT_SECONDS
            call.has_asked = False
        self._choose()

    def _count(self) -> None:
        """Charge the time since the last count to those that were computing."""
        now = time.process_time() - time.thread_time()  # without the event loop's own
        spent, self._counted_at = now - self._counted_at, now
        self._in_slice += spent
        running = [call for call in self._ready() if call.may_run.is_set()]
        for call in running:
            self._served[call.lane] += spent / len(running) / call.lane.share
            call.used += spent / len(running)

    def _ready(self) -> list[_Call]:
        return [call for call in self._calls if call.is_ready or call.has_asked]

    def _choose(self) -> None:
        chosen = self._next(self._ready())
        for call in self._calls:
            if chosen not in (None, call):
                call.may_run.clear()
            elif not call.may_run.is_set():
                call.may_run.set()
        if self._calls[1:] and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_SLICE_SECONDS, self._end_slice)

    def _next(self, ready: list[_Call]) -> _Call | None:
        if not ready:
            return None
        lane = min(sorted({call.lane for call in ready}), key=self._served.__getitem__)
        floor = self._served[lane] - _CREDIT_SECONDS
        self._served = {each: max(served, floor) for each, served in self._served.items()}
        rivals = [call for call in ready if call.lane == lane]
        return min(rivals[: lane.at_once], key=lambda call: call.rank)
