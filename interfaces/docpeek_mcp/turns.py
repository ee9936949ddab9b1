"""Which call computes next.

Threads that compute at once starve each other, and the event loop, of the interpreter. So calls
take turns: all but one stop at their next checkpoint. A call that waits for a site, or is stuck in
a library, reaches no checkpoint and is passed over, so it holds up nobody.
"""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator

_SLICE_SECONDS = 0.005
_SILENT_SECONDS = 0.05  # of computing without a checkpoint, after which a call is passed over
# The calls in each lane get an equal share of the time, however many are in the others.
_QUICK, _ORDINARY, _LONG = _LANES = range(3)
_QUICK_SECONDS, _ORDINARY_SECONDS = 0.05, 0.25  # of computing, after which a call moves down
_LONG_AT_ONCE = 2  # each holds much memory until it ends
_AGEING = 10  # in its lane, a second of computing sets a call back by this many


class _Call:
    def __init__(self, is_cheap: bool) -> None:
        self.may_run = threading.Event()
        self.has_asked = self.is_ready = True
        self.used = self.asked_at = 0.0  # in seconds of computing
        self._is_cheap, self._arrived = is_cheap, time.monotonic()

    def await_turn(self) -> bool:
        """In the query's threads. It gives up now and then, so that they can see their deadline."""
        self.has_asked = True
        return self.may_run.is_set() or self.may_run.wait(0.2)

    @property
    def lane(self) -> int:
        if self._is_cheap and self.used < _QUICK_SECONDS:
            return _QUICK
        return _ORDINARY if self.used < _ORDINARY_SECONDS else _LONG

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
            self._served[call.lane] += spent / len(running)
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
        # A lane that was empty is owed one quick call's time, and not all that it has missed.
        floor = self._served[lane] - _QUICK_SECONDS
        self._served = {each: max(served, floor) for each, served in self._served.items()}
        rivals = [call for call in ready if call.lane == lane]
        return min(rivals[:_LONG_AT_ONCE] if lane == _LONG else rivals, key=lambda call: call.rank)
