"""Reading and listing the files of a site in a local folder."""

import errno
import os
import stat
import time
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.fetching.cache import digest
from docpeek.fetching.download import Download, inflate, media_type_of
from docpeek.model import limits, urls
from docpeek.model.errors import AccessDenied, SiteUnavailable
from docpeek.model.memo import Memo
from docpeek.model.query import checkpoint

_SKIPPED_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# Tried in turn after a path: what a web server would offer for it, then Debian's gzipped copies.
_ENDINGS = ("", "/index.html", "/index.htm", ".html", ".gz", "/index.html.gz")
_TICK_SECONDS = 3  # FAT keeps times to two seconds
_folders = Memo(100_000)  # names


def _find(url: str) -> tuple[str, str, os.stat_result] | None:
    """Return the path, the added ending and the status of the file for a URL, or None."""
    base = urls.to_file_name(url)
    for ending in _ENDINGS:
        try:
            status = os.stat(base + ending)
        except PermissionError as error:
            raise _unreadable(url, error) from error
        except (OSError, ValueError):
            continue
        if stat.S_ISREG(status.st_mode):
            return base + ending, ending, status
    return None


def _fingerprint_of(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_size}"


def fingerprint(url: str) -> str:
    """Return a string that changes when a file does, or "" if there is no such file."""
    found = _find(url)
    return _fingerprint_of(found[2]) if found else ""


def size(url: str) -> int:
    """Return a file's size in bytes, or 0 if there is no such file."""
    found = _find(url)
    return found[2].st_size if found else 0


def read(url: str, root: str | None) -> Download | None:
    """Return the file that a web server would serve for a URL, or None if there is none.

    With a root, a symbolic link to a hidden file or to one outside the root is refused.
    """
    if not (found := _find(url)):
        return None
    path, ending, status = found
    if root:
        real = os.path.realpath(path)
        is_direct = real == path and not ending
        target = urls.relative(root, url if is_direct else urls.from_path(Path(real)))
        if target is None or urls.is_hidden(target):
            raise AccessDenied(
                f"{url} is a link to a hidden file or one outside {root}, so it is not read. "
                "Copy the file into the site.",
                url,
                "outside-root",
            )
    limits.DOWNLOAD.check(status.st_size, url)
    try:
        with open(path, "rb", buffering=0) as file:
            body = file.read()
    except OSError as error:
        raise _unreadable(url, error) from error
    packed = ending.endswith(".gz")
    return Download(
        url.rstrip("/") + "/" if ending.startswith("/") else url,
        inflate(body, url) if packed else body,
        media_type_of(path.removesuffix(".gz") if packed else path),
        fingerprint=_fingerprint_of(status),
    )


class Listing(NamedTuple):
    """The visible files in a folder and below it, as relative paths in a fixed order."""

    files: list[str]
    unwalked: list[str]  # folders that may not be read, and links to folders elsewhere


def walk(url: str) -> Listing:
    """Return the listing of a folder, without hidden files and installed dependencies."""
    top, listing, waiting = urls.to_path(url), Listing([], []), [""]
    start = os.path.join(top, "")
    while waiting:
        checkpoint()
        try:
            names, links, _ = _folder_at(start + (above := waiting.pop()))
        except OSError as error:
            if isinstance(error, PermissionError):
                listing.unwalked.append(above or "./")
            continue
        listing.files.extend([above + name for name in names if name[-1] != "/"])
        limits.FILES.check(len(listing.files), url)
        folders = sorted(n[:-1] for n in names if n[-1] == "/" and n[:-1] not in _SKIPPED_FOLDERS)
        waiting += [f"{above}{name}/" for name in reversed(folders) if name not in links]
        for path in (above + name for name in folders if name in links):
            if not (top / path).resolve().is_relative_to(top.resolve()):
                listing.unwalked.append(f"{path}/")
    return listing


class Folder(NamedTuple):
    """What is directly in a folder."""

    names: Sequence[str] = ()  # the visible ones, sorted. Those of folders end in a slash
    links: Container[str] = ()
    fingerprint: str = digest("[]")  # of the names


def folder_at(url: str) -> Folder:
    """Return what is directly in a folder, which is nothing if there is no such folder."""
    try:
        return _folder_at(urls.to_file_name(url))
    except (FileNotFoundError, NotADirectoryError):
        return Folder()
    except OSError as error:
        raise _unreadable(url, error) from error


def _folder_at(path: str) -> Folder:
    """Return a folder's content.

    That of an installed package is remembered while its times are the same, since a server checks
    thousands for each question. The user's own may be on a mount that keeps no such times.
    """
    status = os.stat(path)
    key = path.rstrip("/"), status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    folder: Folder | None = _folders.get(key)
    if not folder:
        # A change within the same tick of the file system's clock would leave the times alone.
        is_settled = max(status.st_mtime, status.st_ctime) < time.time() - _TICK_SECONDS
        with os.scandir(path) as entries:
            visible = [e for e in entries if e.name[0] != "." and e.name != "__pycache__"]
        names = sorted(filter(None, map(_listed_name, visible)))
        links = {entry.name for entry in visible if entry.is_symlink()}
        folder = Folder(names, links or (), digest(repr(names)))
        is_installed = not _SKIPPED_FOLDERS.isdisjoint(path.split(os.sep))
        # What a link leads to changes elsewhere. On Windows, a folder's times can outlast a change.
        if is_settled and not links and is_installed and os.name != "nt":
            _folders.put(key, folder, 5 + len(names))
    return folder


def _listed_name(entry: os.DirEntry[str]) -> str:
    """Return an entry's name as a `Folder` lists it, or "" for a link that leads to itself."""
    try:
        return entry.name + "/" * entry.is_dir()
    except OSError as error:
        return "" if error.errno == errno.ELOOP else entry.name


def fingerprints(
    url: str, listing: Listing, suffixes: tuple[str, ...]
) -> Iterator[tuple[str, str]]:
    """Yield the relative path and the fingerprint of each listed file with one of the suffixes."""
    top = urls.to_path(url)
    for path in listing.files:
        if (plain := path.removesuffix(".gz")).lower().endswith(suffixes):
            checkpoint()
            try:
                yield plain, _fingerprint_of(os.stat(f"{top}{os.sep}{path}"))
            except PermissionError:  # reading it will tell the user so
                yield plain, ""
            except OSError:  # a link to nowhere is no page
                continue


def may_contain(url: str, folder: str, suffixes: tuple[str, ...]) -> bool:
    """Return whether an unwalked folder has such files near its top, or cannot be read at all."""
    path = urls.to_path(url) / folder
    if not os.access(path, os.R_OK):
        return True
    return any(f.name.lower().endswith(suffixes) for at in ("*", "*/*") for f in path.glob(at))


def _unreadable(url: str, error: OSError) -> SiteUnavailable:
    return SiteUnavailable(
        f"{url} cannot be read: {error.strerror}. Check its permissions.", url, "refused"
    )
