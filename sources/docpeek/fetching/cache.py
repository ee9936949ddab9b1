"""The disposable cache: one checksummed file an item, replaced atomically.

No locks are needed between processes. A damaged file is a miss, and a disk that refuses a write
only makes the next query slower.
"""

import contextlib
import hashlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from docpeek.settings.folders import write_atomically

# Raise this whenever what is cached, or how pages are converted, changes.
FORMAT = 14
Header = dict[str, Any]


def digest(data: bytes | str) -> str:
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(data).hexdigest()[:32]


class Cache:
    def __init__(self, folder: Path, size_max: float) -> None:
        self.folder, self.size_max = folder, size_max
        self._room = 0.0  # what may be written before the files are counted again

    def header(self, key: str) -> Header | None:
        try:
            with self._open(key) as file:
                return _read_header(file)
        except OSError:
            return None

    def read(self, key: str) -> tuple[Header, bytes] | None:
        try:
            with self._open(key) as file:
                header, body = _read_header(file), file.read()
        except OSError:
            return None
        return (header, body) if header and header["crc"] == zlib.crc32(body) else None

    def write(self, key: str, header: Header, body: bytes) -> None:
        line = json.dumps({**header, "crc": zlib.crc32(body)}).encode() + b"\n"
        with contextlib.suppress(OSError):
            write_atomically(Path(self._path(key)), b"%08x" % zlib.crc32(line), line, body)
            self._room -= len(body) + len(line)
            if self._room < 0:
                self._evict()

    def remove(self, key: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path(key))

    def items(self) -> Iterator[tuple[Path, os.stat_result, Header]]:
        """Every file, with an empty header if it is damaged or of another format."""
        for path, status in self._files():
            with contextlib.suppress(OSError), path.open("rb") as file:
                yield path, status, _read_header(file) or {}

    def _path(self, key: str) -> str:
        return f"{self.folder}{os.sep}{digest(f'{FORMAT} {key}')}.item"

    def _open(self, key: str) -> BinaryIO:
        path = self._path(key)
        with contextlib.suppress(OSError):
            os.utime(path)  # the modification time is the time of last use
        return open(path, "rb")

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        with contextlib.suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith((".item", ".tmp")):
                    with contextlib.suppress(OSError):
                        yield Path(entry.path), entry.stat()

    def _evict(self) -> None:
        files = sorted(self._files(), key=lambda file: file[1].st_mtime_ns)
        size = sum(status.st_size for _, status in files)
        goal = self.size_max * 0.9 if size > self.size_max else self.size_max
        for path, status in files:
            abandoned = path.suffix == ".tmp" and status.st_mtime < time.time() - 3600
            if size > goal or abandoned:
                path.unlink(missing_ok=True)
                size -= status.st_size
        self._room = min(self.size_max - size, self.size_max * 0.1)


def _read_header(file: BinaryIO) -> Header | None:
    checksum, line = file.read(8), file.readline()
    return json.loads(line) if line and checksum == b"%08x" % zlib.crc32(line) else None
