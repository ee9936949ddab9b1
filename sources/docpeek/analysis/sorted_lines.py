"""Searching a table of sorted lines, each of which starts with a newline, as does its end."""

import bisect


def first_line_with(table: bytes, start: bytes) -> int:
    """The offset of the first line that starts so, or of the one that would follow it."""

    def start_at(offset: int) -> bytes:
        line = table.rindex(b"\n", 0, offset + 1)
        return table[line : line + len(start)]

    return bisect.bisect_left(range(len(table) - 1), start, key=start_at)
