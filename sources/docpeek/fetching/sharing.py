"""Locks and paces that hold for all the processes of a `Commons`, and not only for threads."""

import asyncio
import contextlib
import struct
import time
from collections.abc import AsyncIterator, Iterator

from docpeek.fetching import hosts
from docpeek.fetching.commons import POLL_SECONDS, Commons, Release
from docpeek.fetching.locks import Locks
from docpeek.fetching.pacing import Pace
from docpeek.model.query import Query

_TIMES = struct.Struct("<3d")


class SharedLocks(Locks):
    """Each key has a file of its own, so these nest as safely as the locks of threads do."""

    def __init__(self, commons: Commons) -> None:
        super().__init__()
        self._commons = commons

    @contextlib.contextmanager
    def hold(self, key: str, subject: str, query: Query) -> Iterator[bool]:
        with super().hold(key, subject, query):  # so only one thread of a process polls
            has_waited = False
            while not (release := self._commons.try_lock(key)):
                has_waited = True
                query.check(subject)
                time.sleep(POLL_SECONDS)
            try:
                yield has_waited
            finally:
                release()


class SharedPace(Pace):
    def __init__(self, commons: Commons, origin: str) -> None:
        super().__init__(origin)
        self._commons, self._key = commons, f"pace {origin}"
        self._slot_keys = [f"slot {number} {origin}" for number in range(hosts.CONNECTIONS_MAX)]
        self._polling = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        await self._slots.acquire()
        try:
            async with self._polling:
                release = await self._lock_one(*self._slot_keys)
            try:
                yield
            finally:
                release()
        finally:
            # Late, or this process's next request would always be ahead of those that poll.
            asyncio.get_running_loop().call_later(POLL_SECONDS, self._slots.release)

    @contextlib.asynccontextmanager
    async def _in_step(self) -> AsyncIterator[None]:
        release = await self._lock_one(self._key)
        try:
            now = time.monotonic()
            shift = time.time() - now  # machines share only the wall clock, which may be set back
            if len(note := self._commons.note(self._key) or b"") == _TIMES.size:
                asked_at, free_at, interval = _TIMES.unpack(note)
                self._asked_at = max(self._asked_at, min(asked_at - shift, now))
                self._free_at = max(self._free_at, min(free_at - shift, now + hosts.PAUSE_MAX))
                self.slow_to(interval)
            yield
            if self.interval or self._free_at > now:
                times = self._asked_at + shift, self._free_at + shift, self.interval
                self._commons.leave_note(self._key, _TIMES.pack(*times))
        finally:
            release()

    async def _lock_one(self, *keys: str) -> Release:
        while not (release := next(filter(None, map(self._commons.try_lock, keys)), None)):
            await asyncio.sleep(POLL_SECONDS)
        return release
