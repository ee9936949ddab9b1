"""In-memory caches. None holds a lock while it computes, so no query waits for another's work."""

import functools
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, AnyStr, Generic, TypeVar, cast

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """A property that is computed on first use and then stored on the instance.

    It replaces `functools.cached_property`, which before Python 3.12 has one lock for all
    instances.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a regular expression that is compiled when one of its methods is first used.

    A command needs few of those that it imports, and compiling all would take a tenth of its time.
    """
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))


class LazyMapping(Mapping[str, Value]):
    """A mapping whose keys are known, and whose values are each computed on first use."""

    def __init__(self, keys: Iterable[str], compute: Callable[[str], Value]) -> None:
        self._keys, self._value = dict.fromkeys(keys), functools.cache(compute)

    def __getitem__(self, key: str) -> Value:
        if key not in self._keys:
            raise KeyError(key)
        return self._value(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class Memo:
    """A thread-safe cache that evicts the least recently used values beyond a total size."""

    def __init__(self, size_max: int) -> None:
        self._room = size_max
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """Return the key's value, or None if it has none."""
        with self._lock:
            if key not in self._items:
                return None
            self._items.move_to_end(key)
            return self._items[key][0]

    def put(self, key: Hashable, value: object, size: int = 1) -> None:
        """Store a value. The newest one stays even if it is larger than the whole cache."""
        with self._lock:
            self._room += self._items.pop(key, (None, 0))[1] - size
            self._items[key] = value, size
            while self._room < 0 and len(self._items) > 1:
                self._room += self._items.popitem(last=False)[1][1]

    def get_or_make(
        self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int] = lambda _: 1
    ) -> Value:
        """Return the key's value, after making and storing it if it has none."""
        value: Value | None = self.get(key)
        if value is None:
            value = make()
            self.put(key, value, size(value))
        return value
