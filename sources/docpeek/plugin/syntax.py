"""Making a syntax tree in bounded time. This loads tree-sitter, so it is imported by itself."""

import time

from tree_sitter import Language, Node, Parser

from docpeek.model.errors import LimitExceeded
from docpeek.model.query import checkpoint

__all__ = ["GarbledSource", "parse", "text_of"]

_CHUNK = 256  # bytes
# Of processor time. Sound code takes about 0.2 microseconds a byte.
_SECONDS, _SECONDS_A_BYTE = 1.0, 5e-6


class GarbledSource(LimitExceeded):
    """Raised when the parser takes far longer than any sound code needs."""


def parse(source: bytes, language: Language) -> Node:
    """Return the root of a source's tree. Raise `GarbledSource`, or stop at the query's deadline.

    Recovering from errors can take hours, and only while it reads can a parser be stopped.
    """
    parser, stops = Parser(language), list[BaseException]()
    begun, used, start, furthest = time.monotonic(), time.thread_time(), 0, 0

    def read(offset: int, _: object) -> bytes:
        nonlocal start, furthest
        try:
            checkpoint()
        except BaseException as stop:  # noqa: BLE001 - tree-sitter would make a SystemError of it
            stops.append(stop)
        # The processor's time takes a system call, and is never ahead of the clock's.
        most = _SECONDS + _SECONDS_A_BYTE * furthest
        if time.monotonic() - begun > most and time.thread_time() - used > most:
            stops.append(GarbledSource("Some code is too garbled to be parsed. Mend it."))
        if not stops:
            start, furthest = offset, max(furthest, offset)
        # It asks again for a character that a chunk's end has cut, and crashes if it gets nothing.
        return source[offset : start + _CHUNK] if offset >= start else b""

    tree = parser.parse(read)
    if stops:
        raise stops[0]
    # Parsing again reuses the nodes, which can then cut their text without calling `read`.
    return parser.parse(source, tree).root_node


def text_of(node: Node | None) -> str:
    """Return a node's code, which is empty if there is no node."""
    return node.text.decode(errors="replace") if node and node.text else ""
