"""Costly calls of a pure function, such as a parser, which workers make and the cache keeps.

A result is kept under a digest of the call, so it never goes out of date, and projects share it.
"""

import collections
import functools
import itertools
import marshal
import pickle
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from docpeek.fetching.cache import digest
from docpeek.fetching.derived import versioned_key
from docpeek.fetching.fetcher import Fetcher
from docpeek.model.errors import DocpeekError

Value = TypeVar("Value")
Arguments = tuple[Any, ...]  # plain data

# The calls may take this share of the time that is left. Using their results cannot be resumed, so
# only as many are used as fit in its share.
_MAKING_SHARE = 0.4
_USING_SHARE = 0.7
_USING_COST = 0.5  # at most, as a share of the processor time that making a result took


class _Result(NamedTuple):
    """A call's value, packed, and the processor time that it took."""

    packed: bytes
    seconds: float

    @property
    def value(self) -> Any:
        return pickle.loads(zlib.decompress(self.packed))


def computed(fetcher: Fetcher, function: Callable[..., Value], arguments: Arguments) -> Value:
    """Return the result of one call, from the cache if `computed_in_time` has made it."""
    found = _cached(fetcher, _key(function, marshal.dumps(arguments, 2)))
    value: Value = found.value if found else function(*arguments)
    return value


def computed_in_time(
    fetcher: Fetcher, root: str, function: Callable[..., Value], calls: Iterable[Arguments]
) -> tuple[list[Value], int]:
    """Return the results of the first calls, and the number of all the calls.

    The deadline decides how many results there are, but there is at least one.
    """
    query, remaining = fetcher.query, iter(calls)
    done: list[_Result | None] = []  # for each call that has been met
    waiting = collections.deque[tuple[int, str]]()  # the place and the key of each that is None

    def missing() -> Iterator[tuple[Callable[[], _Result], int]]:
        for arguments in remaining:
            key = _key(function, data := marshal.dumps(arguments, 2))
            done.append(found := _cached(fetcher, key))
            if not found:
                waiting.append((len(done) - 1, key))
                yield functools.partial(_call, function, arguments), len(data)

    try:
        with query.computing(root, -query.share_of_time(1 - _MAKING_SHARE)):
            for result in fetcher.workers.run_in_order(missing()):
                place, key = waiting.popleft()
                done[place], header = result, {"url": root, "root": root, "seconds": result.seconds}
                fetcher.cache.write(key, header, result.packed)
                query.report_progress(f"Reading {root}: {place + 1:,} files")
    except DocpeekError as error:
        if error.code != "timeout" or not any(done[:1]):
            raise
        done += [None] * all(done)  # the time ran out while the next call was being read
    total = len(done) + sum(1 for _ in remaining)
    seconds, values = query.time_left * _USING_SHARE, []
    for each in filter(None, itertools.takewhile(bool, done)):
        values.append(each.value)
        if (seconds := seconds - each.seconds * _USING_COST) < 0:
            break
    return values, total


def _call(function: Callable[..., Any], arguments: Arguments) -> _Result:
    start = time.thread_time()
    packed = zlib.compress(pickle.dumps(function(*arguments)), 1)
    return _Result(packed, time.thread_time() - start)


def _key(function: Callable[..., Any], arguments: bytes) -> str:
    return versioned_key(f"call {function.__module__}.{function.__name__} {digest(arguments)}")


def _cached(fetcher: Fetcher, key: str) -> _Result | None:
    stored = fetcher.cache.read(key)
    return _Result(stored[1], stored[0]["seconds"]) if stored else None
