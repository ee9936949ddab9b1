"""The disposable cache on disk: a checksummed file for each item, and a folder for each package.

Items and packages appear atomically, so processes need no locks. A damaged item is a miss, and a
disk that refuses to store one only makes the next query slower.
"""

import contextlib
import hashlib
import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from docpeek.model.errors import DocpeekError
from docpeek.settings.folders import write_atomically

# Raise this whenever what is cached, or how pages are converted, changes.
FORMAT = 22
_PACKAGE_LABEL = "label.json"  # holds a package's root, file count and size
_IN_USE_SECONDS = 600  # a package or a database that was used this recently is not evicted
_ITEM, _DATABASE = ".item", ".index"

Header = dict[str, Any]  # the JSON metadata that is stored before an item's body


def digest(data: bytes | str) -> str:
    """Return a hash of the data as 32 hex digits, for file names and fingerprints."""
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return hashlib.sha256(data).hexdigest()[:32]


class Cache:
    """A folder of items, each a header and a body, that evicts the least recently used."""

    def __init__(self, folder: Path, size_max: float) -> None:
        self.folder, self.size_max = folder, size_max
        self._room = 0.0  # the bytes that may be written before the next eviction

    def header(self, key: str) -> Header | None:
        """Return an item's header without reading its body, or None on a miss."""
        try:
            with self._open(key) as file:
                return _read_header(file)
        except OSError:
            return None

    def read(self, key: str) -> tuple[Header, bytes] | None:
        """Return an item's header and body, or None on a miss."""
        try:
            with self._open(key) as file:
                header, body = _read_header(file), file.read()
        except OSError:
            return None
        return (header, body) if header and header["crc"] == zlib.crc32(body) else None

    def write(self, key: str, header: Header, body: bytes) -> None:
        """Store an item, if the disk allows it."""
        line = json.dumps({**header, "crc": zlib.crc32(body)}).encode() + b"\n"
        with contextlib.suppress(OSError):
            write_atomically(Path(self._path(key)), b"%08x" % zlib.crc32(line), line, body)
            self._room -= len(body) + len(line)
            if self._room < 0:
                self._evict()

    def database(self, key: str, header: Header) -> Path | None:
        """Return the path of a file that changes in place, or None if the disk refuses one.

        An empty item beside it has its header.
        """
        path = Path(self._path(key)).with_suffix(_DATABASE)
        try:
            if not self.header(key):
                self.write(key, header, b"")
            path.touch(0o600)
        except OSError:
            return None
        return path

    def remove(self, key: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path(key))

    def items(self) -> Iterator[tuple[Path, os.stat_result, Header]]:
        """Yield every item's file with its status and its header, which is empty if unreadable."""
        for path, status in self._files():
            header, labelled = None, path.with_suffix(_ITEM) if path.suffix == _DATABASE else path
            with contextlib.suppress(OSError), labelled.open("rb") as file:
                header = _read_header(file)
            yield path, status, header or {}

    def _path(self, key: str) -> str:
        return f"{self.folder}{os.sep}{digest(f'{FORMAT} {key}')}{_ITEM}"

    def _open(self, key: str) -> BinaryIO:
        path = self._path(key)
        with contextlib.suppress(OSError):
            os.utime(path)  # the modification time is the time of last use
        return open(path, "rb")

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        with contextlib.suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith((_ITEM, _DATABASE, ".tmp")):
                    with contextlib.suppress(OSError):
                        yield Path(entry.path), entry.stat()

    def _evict(self) -> None:
        """Remove abandoned temporary files, and the oldest items while the cache is too large."""
        # The indexes that are in use take no room from the rest. If they are larger than the
        # cache, they would otherwise never be finished, and every query would list them anew.
        recently = time.time() - _IN_USE_SECONDS
        files = [f for f in self._files() if f[0].suffix != _DATABASE or f[1].st_mtime < recently]
        size = sum(status.st_size for _, status in files)
        goal = self.size_max * 0.9 if size > self.size_max else self.size_max
        for path, status in sorted(files, key=lambda file: file[1].st_mtime_ns):
            if size > goal or (path.suffix == ".tmp" and status.st_mtime < time.time() - 3600):
                path.unlink(missing_ok=True)
                size -= status.st_size
        self._room = self.size_max * 0.1
        if size <= self.size_max:
            self._room = min(self.size_max - size, self._room)


def _read_header(file: BinaryIO) -> Header | None:
    checksum, line = file.read(8), file.readline()
    return json.loads(line) if line and checksum == b"%08x" % zlib.crc32(line) else None


class CachedPackage(NamedTuple):
    """A package that was fetched and unpacked into the cache."""

    root: str
    files: int
    size: int
    used: float  # when it was last used
    folder: Path


def packages_folder(cache: Cache) -> Path:
    """Return the folder that holds all the cached packages."""
    return cache.folder.resolve() / "packages"


def _package_folder(cache: Cache, root: str, source: str) -> Path:
    return packages_folder(cache) / digest(f"{source} {root}")


def find_package(cache: Cache, root: str, source: str) -> Path | None:
    """Return the folder of a package from this source, or None if it is not cached."""
    folder = _package_folder(cache, root, source)
    with contextlib.suppress(OSError):
        os.utime(folder / _PACKAGE_LABEL)  # the modification time is the time of last use
    return folder if os.path.exists(folder / _PACKAGE_LABEL) else None


@contextlib.contextmanager
def package_draft(cache: Cache) -> Iterator[Path]:
    """Yield an empty folder to unpack a package into. It is removed unless it gets stored."""
    draft = packages_folder(cache) / f"{os.urandom(6).hex()}.tmp"
    try:
        draft.mkdir(0o700, parents=True)
        yield draft
    except OSError as error:
        raise DocpeekError(
            f"A package cannot be kept in {draft.parent}: {error.strerror}. "
            "Make room there, or set XDG_CACHE_HOME to another folder."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def store_package(cache: Cache, root: str, source: str, draft: Path, *, replaces: bool) -> Path:
    """Make a draft the package's folder, return that, and evict packages beyond the cache's size.

    A copy that is already cached is kept, unless `replaces` is set.
    """
    sizes = [path.stat().st_size for path in draft.rglob("*") if path.is_file()]
    (draft / _PACKAGE_LABEL).write_text(json.dumps([root, len(sizes), sum(sizes)]))
    folder = _package_folder(cache, root, source)
    if replaces or not find_package(cache, root, source):
        remove_package(folder)
    try:
        draft.rename(folder)
    except OSError:
        if not find_package(cache, root, source):  # otherwise another process was quicker
            raise
    room = cache.size_max
    for package in sorted(cached_packages(cache), key=lambda package: -package.used):
        room -= package.size
        is_idle = package.used < time.time() - _IN_USE_SECONDS
        if is_idle and (room < 0 or not package.root):
            remove_package(package.folder)
    return folder


def cached_packages(cache: Cache) -> Iterator[CachedPackage]:
    """Yield every cached package. One that is unfinished or damaged has an empty root."""
    for folder in packages_folder(cache).glob("*"):
        try:
            root, files, size = json.loads((folder / _PACKAGE_LABEL).read_bytes())
            yield CachedPackage(
                root, files, size, (folder / _PACKAGE_LABEL).stat().st_mtime, folder
            )
        except (OSError, ValueError):
            with contextlib.suppress(OSError):
                yield CachedPackage("", 0, 0, folder.stat().st_mtime, folder)


def remove_package(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / _PACKAGE_LABEL).unlink()  # first, so that a half-removed package is never used
    shutil.rmtree(folder, ignore_errors=True)
