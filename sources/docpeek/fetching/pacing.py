"""When an origin may be asked next."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator

from docpeek.fetching import hosts


class Pace:
    """Of one origin, in one process. Its times are monotonic."""

    def __init__(self, origin: str, processes: int = 1) -> None:
        self.interval = hosts.interval(origin)
        self._processes = processes
        self._slots = asyncio.Semaphore(max(1, hosts.CONNECTIONS_MAX // processes))
        self._asked_at = -math.inf
        self._free_at = -math.inf  # when a pause that it asked for ends

    def slow_to(self, interval: float) -> None:
        self.interval = max(self.interval, interval)

    async def pause(self, seconds: float) -> None:
        async with self._in_step():
            self._free_at = max(self._free_at, time.monotonic() + seconds)

    @contextlib.asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        """Within this, one request may be sent."""
        async with self._slot():
            while (wait := await self._claim()) > 0:
                await asyncio.sleep(wait)
            yield

    async def _claim(self) -> float:
        """Take the present moment, or say how long it is until the next free one."""
        async with self._in_step():
            now = time.monotonic()
            due = self._asked_at + self.interval * self._processes
            if (wait := max(self._free_at, due) - now) <= 0:
                self._asked_at = now
            return wait

    def _slot(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._slots

    def _in_step(self) -> contextlib.AbstractAsyncContextManager[None]:
        """Within this, the times are up to date, and nobody else changes them."""
        return contextlib.nullcontext()
