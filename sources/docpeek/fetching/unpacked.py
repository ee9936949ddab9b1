"""The cache's packages: one folder each, which appears whole or not at all."""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docpeek.fetching.cache import Cache, digest
from docpeek.model.errors import DocpeekError

_LABEL = "label.json"
_IN_USE_SECONDS = 600


class Unpacked(NamedTuple):
    root: str
    files: int
    size: int
    used: float
    folder: Path


def home_of_packages(cache: Cache) -> Path:
    return cache.folder.resolve() / "packages"


def _folder_of(cache: Cache, root: str, source: str) -> Path:
    return home_of_packages(cache) / digest(f"{source} {root}")


def find_package(cache: Cache, root: str, source: str) -> Path | None:
    folder = _folder_of(cache, root, source)
    with contextlib.suppress(OSError):
        os.utime(folder / _LABEL)  # the modification time is the time of last use
    return folder if os.path.exists(folder / _LABEL) else None


@contextlib.contextmanager
def draft_folder(cache: Cache) -> Iterator[Path]:
    draft = home_of_packages(cache) / f"{os.urandom(6).hex()}.tmp"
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


def keep_package(cache: Cache, root: str, source: str, draft: Path, *, replaces: bool) -> Path:
    sizes = [path.stat().st_size for path in draft.rglob("*") if path.is_file()]
    (draft / _LABEL).write_text(json.dumps([root, len(sizes), sum(sizes)]))
    folder = _folder_of(cache, root, source)
    if replaces or not find_package(cache, root, source):
        remove_package(folder)
    try:
        draft.rename(folder)
    except OSError:
        if not find_package(cache, root, source):  # otherwise another process was quicker
            raise
    room = cache.size_max
    for package in sorted(packages_in(cache), key=lambda package: -package.used):
        room -= package.size
        is_idle = package.used < time.time() - _IN_USE_SECONDS
        if is_idle and (room < 0 or not package.root):
            remove_package(package.folder)
    return folder


def packages_in(cache: Cache) -> Iterator[Unpacked]:
    """One that is unfinished or damaged has no root."""
    for folder in home_of_packages(cache).glob("*"):
        try:
            root, files, size = json.loads((folder / _LABEL).read_bytes())
            yield Unpacked(root, files, size, (folder / _LABEL).stat().st_mtime, folder)
        except (OSError, ValueError):
            with contextlib.suppress(OSError):
                yield Unpacked("", 0, 0, folder.stat().st_mtime, folder)


def remove_package(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / _LABEL).unlink()  # first, so that a part is never taken for the whole
    shutil.rmtree(folder, ignore_errors=True)
