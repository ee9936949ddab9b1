"""The files of manual pages: their names, their compression, their links and their version."""

import contextlib
import importlib
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.plugin import DamagedData, Download, ProcessorInavailability, lazy_pattern, limits

PREFIX = "man"
INCLUDE = lazy_pattern(r"(?m)^[.']so[ \t]+(\S+)")

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
_FILE = lazy_pattern(r"((?:man\w+/)?([^/.][^/]*?)\.(\d[a-z]*\d?[a-z]*|n))(?:\.(?:gz|bz2|xz|zst))?")
_SECTION_ORDER = "18n3025496"  # in which man looks
_TITLE = lazy_pattern(r'(?m)^\.\s*TH(?:[ \t]+(?:"[^"\n]*"|\S+)){3}[ \t]+("[^"\n]*"|(?:\\ |\S)+)')
_LINK_LENGTH_MAX = 2000
_LINKS_MAX = 8


class PageFile(NamedTuple):
    """A page as its file's name describes it."""

    path: str  # below the manual's folder and without compression, as in `man1/tar.1`
    name: str
    section: str


class Source(NamedTuple):
    """A page's roff, after any links to it."""

    file: Path
    path: str  # below the manual's folder, with its compression
    text: str


Read = Callable[[Path], bytes | None]  # returns None if there is no such file


def page_file(path: str) -> PageFile | None:
    """Return the page that a path below a manual's folder names, if it is named like one."""
    return PageFile(*found.groups()) if (found := _FILE.fullmatch(path)) else None


def is_page(text: str) -> bool:
    """Return whether some text has a title or a heading in the man or mdoc macros."""
    return bool(re.search(r"(?m)^[.'][ \t]*(TH|SH|Dd|Sh)\b", text))


def pages_in(
    folders: Sequence[Path], names_in: Callable[[Path], Iterable[str]], start: str = ""
) -> list[PageFile]:
    """Return the pages whose names have a start, in the order in which a name is looked for."""
    paths: list[str] = []
    for folder in folders:
        for name in (each.rstrip("/") for each in names_in(folder)):
            if re.fullmatch(r"man\w+", name):
                paths += (f"{name}/{e}" for e in names_in(folder / name) if e.startswith(start))
            elif name.startswith(start):
                paths.append(name)
    pages = set(filter(None, map(page_file, paths)))
    return sorted(pages, key=lambda p: (_SECTION_ORDER.find(p.section[0]) % 99, len(p.name), p))


def is_of_family(name: str, head: str) -> bool:
    """Return whether a page is `head`, or is named after it as `git-add` and `ssh_config` are."""
    return not head or name == head or name.startswith((f"{head}-", f"{head}_"))


def file_of(folder: Path, path: str) -> Path | None:
    """Return the file that holds a page, as it is or compressed."""
    names = (f"{folder}/{path}{ending}" for ending in ("", *_MODULES))
    return next(map(Path, filter(os.path.isfile, names)), None)


def is_stray_link(file: Path) -> bool:
    """Return whether a file is a link to something other than a page.

    Package managers link pages in from their own folders, so a link may leave the manual path.
    """
    return os.path.islink(file) and not page_file(os.path.basename(os.path.realpath(file)))


def read_directly(file: Path) -> bytes | None:
    """Return a page's bytes without a reader, or None if they cannot be had."""
    with contextlib.suppress(OSError):
        if os.path.isfile(file) and not is_stray_link(file):
            limits.PAGE.check(os.path.getsize(file), str(file))
            return file.read_bytes()
    return None


def read_file(path: str, folders: Sequence[Path], read: Read) -> Source | None:
    """Return the file that the first of the folders has for a page's path, in any compression."""
    file = next(filter(None, (file_of(folder, path) for folder in folders)), None)
    if not file or (data := read(file)) is None:
        return None
    ending = file.suffix if file.suffix in _MODULES else ""
    return Source(file, path + ending, Download("", _unpacked(data, ending, str(file))).text)


def read_page(path: str, folders: Sequence[Path], read: Read) -> Source | None:
    """Return a page's source, following files that only include another. Raise if it is no page."""
    source = read_file(path, folders, read)
    for _ in range(_LINKS_MAX):
        if not source or is_page(source.text):
            return source
        if not (link := len(source.text) < _LINK_LENGTH_MAX and INCLUDE.search(source.text)):
            raise _damaged(source.file, "it has neither the man nor the mdoc macros")
        if not (target := included(link[1], source, folders, read)):
            raise _damaged(source.file, f"it leads to {link[1]}, which is no page of its manual")
        source = target
    raise _damaged(path, "its links lead in a circle")


def included(target: str, source: Source, folders: Sequence[Path], read: Read) -> Source | None:
    """Return the file that `.so` names, if that is a page in the same folders."""
    beside = source.path[: source.path.rfind("/") + 1] + target.rpartition("/")[2]
    pages = filter(None, map(page_file, [target, beside])) if page_file(target) else ()
    return next(filter(None, (read_file(page.path, folders, read) for page in pages)), None)


def as_words(roff: str) -> str:
    """Return roff without the escapes that break its words up, which is enough to search it."""
    bare = re.sub(r"\\(?:f(?:\[\w*\]|\(..|.)|[&%:|^/,])", "", roff)
    return re.sub(r"\\(?:-|\((?:hy|mi))", "-", bare)


def version_of(roff: str) -> str:
    """Return the version that a page's title line states, as in "Git 2.39.5", or ""."""
    source = as_words(title[1]) if (title := _TITLE.search(roff)) else ""
    return found[0] if (found := re.search(r"(?a)\d+(\.\d+)+([.+-]?[^\W_]+)*", source)) else ""


def _unpacked(data: bytes, ending: str, file: str) -> bytes:
    if ending:
        try:
            module = importlib.import_module(_MODULES[ending])
        except ImportError as error:
            message = f"{file} cannot be unpacked: this Python lacks {_MODULES[ending]}."
            advice = "Unpack the file, or run docpeek with Python 3.14 or later."
            raise ProcessorInavailability(f"{message} {advice}", file) from error
        own = (getattr(module, name, OSError) for name in ("LZMAError", "ZstdError"))
        errors: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, *own)
        try:
            data = module.open(io.BytesIO(data)).read(limits.PAGE.most + 1)
        except errors as error:
            raise _damaged(file, "its compressed data cannot be unpacked") from error
    limits.PAGE.check(len(data), file)
    return data


def _damaged(file: Path | str, reason: str) -> DamagedData:
    return DamagedData(str(file), reason, "Install the page again")
