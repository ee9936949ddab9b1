"""Caching what is made from downloads, for as long as those downloads stay the same."""

import marshal
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from docpeek.errors import Problem, ProcessorInavailability
from docpeek.fetching import remote
from docpeek.fetching.cache import Header, digest
from docpeek.fetching.reader import Reader
from docpeek.fetching.turns import turn
from docpeek.version import __version__

Value = TypeVar("Value")
_MEMORY_BYTES = 48 * 2**20


class _Memo(NamedTuple):
    header: Header
    value: Any
    size: int


_memory: OrderedDict[str, _Memo] = OrderedDict()
_memory_lock = threading.Lock()


class Derived(Generic[Value]):
    """One cached value. `build` makes plain data, and `load` makes the value from that."""

    def __init__(
        self,
        reader: Reader,
        key: str,
        url: str,
        build: Callable[[Reader], Any],
        load: Callable[[Any], Value],
    ) -> None:
        self._reader, self._session, self._url = reader, reader.session, url
        self._key = f"{__version__} {sys.version_info[:2]} {self._session.cache.folder} {key}"
        self._build, self._load = build, load
        self.stamps: dict[str, str] = {}

    @property
    def stamp(self) -> str:
        """Changes when the value may have."""
        return digest(repr(sorted(self.stamps.items())))

    def peek(self) -> Value | None:
        """The value, if that takes neither a request nor a build."""
        memo = self._recall(ask=False)
        return self._use(memo) if memo else None

    def get(self) -> Value:
        if not (memo := self._recall(ask=False)):
            with turn(self._key, self._url, self._session):
                memo = self._recall(ask=True) or self._make()
        return self._use(memo)

    def _use(self, memo: _Memo) -> Value:
        self.stamps = memo.header["stamps"]
        for warning in memo.header["warnings"]:
            self._session.warn(Problem(*warning))
        value: Value = memo.value
        return value

    def _recall(self, *, ask: bool) -> _Memo | None:
        memo = _memory.get(self._key)
        if not (memo and self._holds(memo.header, ask)):
            stored = self._session.cache.read(self._key)
            if not (stored and self._holds(stored[0], ask)):
                return None
            header, body = stored
            memo = _Memo(header, self._load(marshal.loads(body)), len(body))
        return self._remember(memo)

    def _holds(self, header: Header, ask: bool) -> bool:
        if self._session.refresh and header["made"] < self._session.started:
            return False
        stamps = header["stamps"].items()
        return all(self._reader.stamp(source, ask=ask) == stamp for source, stamp in stamps)

    def _make(self) -> _Memo:
        reader = self._reader.fork()
        try:
            data = self._build(reader)
        except ProcessorInavailability as error:
            # A maintenance page or half a file must neither stay cached nor displace a good copy.
            if not remote.take_back(reader.stamps, error, self._session):
                raise
            return self._recall(ask=True) or self._make()
        body = marshal.dumps(data)
        header = {
            "url": self._url,
            "root": reader.root,
            "made": self._session.started,
            "stamps": reader.stamps,
            "warnings": [(w.code, w.message, w.location) for w in reader.warnings],
        }
        memo = _Memo(header, self._load(data), len(body))
        if not reader.complete:
            return memo
        self._session.cache.write(self._key, header, body)
        return self._remember(memo)

    def _remember(self, memo: _Memo) -> _Memo:
        with _memory_lock:
            is_new = _memory.get(self._key) is not memo
            _memory[self._key] = memo
            _memory.move_to_end(self._key)
            excess = sum(kept.size for kept in _memory.values()) - _MEMORY_BYTES if is_new else 0
            while excess > 0 and len(_memory) > 1:
                excess -= _memory.popitem(last=False)[1].size
        return memo
