"""The checksum of a whole index file. SQLite itself notices little of what can go wrong in one.

It is kept in the four bytes that SQLite's header leaves to the application.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

_START, _SIZE = 68, 4
_BLOCK = 2**20


def seal(path: Path) -> None:
    with path.open("r+b") as file:
        checksum = _checksum(file)
        file.seek(_START)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def is_intact(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(_START)
        return file.read(_SIZE) == _checksum(file)


def _checksum(file: BinaryIO) -> bytes:
    file.seek(0)
    value = zlib.crc32(file.read(_START))
    file.seek(_START + _SIZE)
    while block := file.read(_BLOCK):
        value = zlib.crc32(block, value)
    return value.to_bytes(_SIZE)
