"""Tables of sorted lines, each of which starts with a newline, as does its end."""

import bisect
from collections import defaultdict
from collections.abc import Iterable

_SCANNED_MAX = 20_000  # bytes; in a longer table, bisecting is quicker


def first_line_with(table: bytes, start: bytes) -> int:
    """The offset of the first line that starts so, or of the one that would follow it."""

    def start_at(offset: int) -> bytes:
        line = table.rindex(b"\n", 0, offset + 1)
        return table[line : line + len(start)]

    return bisect.bisect_left(range(len(table) - 1), start, key=start_at)


class Postings(defaultdict[str, list[str]]):
    """By each word, the numbers of what has it."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, words: Iterable[str], number: int) -> None:
        written = str(number)
        for word in words:
            self[word].append(written)

    def table(self) -> bytes:
        """As text, which loads at once."""
        lines = (f"\n{word}\t{' '.join(numbers)}" for word, numbers in self.items())
        return b"".join([*sorted(line.encode(errors="replace") for line in lines), b"\n"])


def numbers_in(table: bytes, word: str) -> list[int]:
    """Of a table of `Postings`."""
    label = f"\n{word}\t".encode(errors="replace")
    at = table.find(label) if len(table) < _SCANNED_MAX else first_line_with(table, label)
    if at < 0 or not table.startswith(label, at):
        return []
    return list(map(int, table[at + len(label) : table.index(b"\n", at + 1)].split()))
