"""The text of a name table: a line for each entry, sorted by page, in blocks that are packed.

A large package's table has tens of megabytes, so it is kept packed. A look-up by key or by page
unpacks only the blocks that it needs.
"""

import bisect
import functools
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.postings import Postings, bisect_lines, posting_list
from docpeek.model.query import checkpoint

_BLOCK_BYTES = 2**16  # at least, since no page's lines are parted


class NameLines(NamedTuple):
    """Lines that each start with a newline and a page, and have their keys after `=`.

    A newline ends each block. Without `starts`, there is one block, which is not packed.
    """

    blocks: Sequence[bytes] = (b"\n",)
    starts: Sequence[bytes] = ()  # how each block's first line starts
    by_key: bytes = b""  # as `Postings.table`: the blocks that have each key

    @property
    def text(self) -> bytes:
        """All the lines as one block."""
        return b"".join([*(block[:-1] for block in self.each_block()), b"\n"])

    @property
    def size(self) -> int:
        """The bytes that the blocks take as they are."""
        return sum(map(len, self.blocks))

    def each_block(self, key: str = "") -> Iterator[bytes]:
        """Yield the blocks, or at least those that have a key."""
        if not self.starts:
            yield from self.blocks
            return
        for number in posting_list(self.by_key, key) if key else range(len(self.blocks)):
            checkpoint()
            yield _unpacked(self.blocks[number])

    def containing(self, text: str, key: str = "") -> Iterator[bytes]:
        """Yield the lines that contain a text. With a `key`, those that lack it may be left out."""
        needle = text.encode(errors="replace")
        for block in () if "\n" in text else self.each_block(key):
            at = block.find(needle)
            while 0 <= at < len(block) - 1:
                end = block.index(b"\n", at + 1)
                yield block[block.rindex(b"\n", 0, at + 1) + 1 : end]
                at = block.find(needle, end + 1)

    def of_page(self, page: str) -> Iterator[bytes]:
        start = f"\n{page}\t".encode()
        block = self.blocks[max(0, bisect.bisect(self.starts, start) - 1)]
        block = _unpacked(block) if self.starts else block
        at = bisect_lines(block, start)
        while block.startswith(start, at):
            end = block.index(b"\n", at + 1)
            yield block[at + 1 : end]
            at = end


def packed(pages: Iterable[bytes]) -> NameLines:
    """Return the lines of some pages, which are given in order."""
    blocks, keys = _blocks(pages), Postings()
    first = list(itertools.islice(blocks, 2))
    if len(first) < 2:
        return NameLines(first or [b"\n"])
    zipped, starts = [], []
    for number, block in enumerate(itertools.chain(first, blocks)):
        keys.add(map(bytes.decode, set(re.findall(rb"\t=([^\t]+)", block))), number)
        starts.append(block[: block.index(b"\t") + 1])
        zipped.append(zlib.compress(block, 1))
    return NameLines(zipped, starts, keys.table())


def _blocks(pages: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for lines in pages:
        block += lines
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block + b"\n")
            block.clear()
    if block:
        yield bytes(block + b"\n")


@functools.lru_cache(maxsize=128)
def _unpacked(block: bytes) -> bytes:
    return zlib.decompress(block)
