"""Posting lists, kept as sorted lines of text, which load at once and are searched by bisection.

Every line of such a table starts with a newline, and one more newline ends the table.
"""

import bisect
from collections import defaultdict
from collections.abc import Iterable


class Postings(defaultdict[str, list[str]]):
    """Collects, for each word, the numbers of the pages or passages that contain it."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, words: Iterable[str], number: int) -> None:
        digits = str(number)
        for word in words:
            self[word].append(digits)

    def table(self) -> bytes:
        """Return the lists as sorted lines, each a word, a tab, and numbers with spaces between."""
        lines = (f"\n{word}\t{' '.join(numbers)}" for word, numbers in self.items())
        return b"".join([*sorted(line.encode(errors="replace") for line in lines), b"\n"])


def posting_list(table: bytes, word: str) -> list[int]:
    """Return the numbers that a `Postings.table` lists for the word."""
    label = f"\n{word}\t".encode(errors="replace")
    at = bisect_lines(table, label)
    if not table.startswith(label, at):
        return []
    return list(map(int, table[at + len(label) : table.index(b"\n", at + 1)].split()))


def bisect_lines(table: bytes, prefix: bytes) -> int:
    """Return the offset of the first line with the prefix, or of the line that would follow it."""

    def prefix_at(offset: int) -> bytes:
        line = table.rindex(b"\n", 0, offset + 1)
        return table[line : line + len(prefix)]

    return bisect.bisect_left(range(len(table) - 1), prefix, key=prefix_at)
