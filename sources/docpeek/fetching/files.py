"""Reading a site from a folder."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from docpeek.fetching.download import Download, inflate, media_type_of
from docpeek.model import limits, urls
from docpeek.model.errors import AccessDenied, SiteUnavailable
from docpeek.model.query import checkpoint

_FOREIGN_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# What a web server would offer for a path, then Debian's packed copy.
_ENDINGS = ("", "/index.html", "/index.htm", ".html", ".gz", "/index.html.gz")


def _find(url: str) -> tuple[str, str, os.stat_result] | None:
    base = str(urls.to_path(url))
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


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_size}"


def stamp(url: str) -> str:
    found = _find(url)
    return _stamp(found[2]) if found else ""


def size(url: str) -> int:
    found = _find(url)
    return found[2].st_size if found else 0


def read(url: str, root: str | None) -> Download | None:
    if not (found := _find(url)):
        return None
    path, ending, status = found
    if root:
        target = urls.relative(root, urls.from_path(Path(path).resolve()))
        if target is None or urls.is_hidden(target):
            raise AccessDenied(
                f"{url} is a link to a hidden file or one outside {root}, so it is not read. "
                "Copy the file into the site.",
                url,
                "outside-root",
            )
    limits.DOWNLOAD.check(status.st_size, url)
    try:
        body = Path(path).read_bytes()
    except OSError as error:
        raise _unreadable(url, error) from error
    packed = ending.endswith(".gz")
    return Download(
        url.rstrip("/") + "/" if ending.startswith("/") else url,
        inflate(body, url) if packed else body,
        media_type_of(path.removesuffix(".gz") if packed else path),
        stamp=_stamp(status),
    )


def walk(url: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """(relative path, stamp) of each visible file with one of the suffixes, in a fixed order."""
    top, seen = urls.to_path(url), 0
    for folder, folders, names in os.walk(top):
        checkpoint()
        above = "".join(f"{part}/" for part in Path(folder).relative_to(top).parts)
        limits.FILES.check(seen := seen + len(names), url)
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _FOREIGN_FOLDERS)
        for name in sorted(names):
            plain = name.removesuffix(".gz")
            if name[0] == "." or not plain.lower().endswith(suffixes):
                continue
            try:
                status = os.stat(os.path.join(folder, name))
            except OSError:  # a link to nowhere is no page
                continue
            yield above + plain, _stamp(status)


def _unreadable(url: str, error: OSError) -> SiteUnavailable:
    return SiteUnavailable(
        f"{url} cannot be read: {error.strerror}. Check its permissions.", url, "refused"
    )
