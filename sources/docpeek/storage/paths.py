"""Where index files are kept, and which of them may hold a location."""

import os
from collections.abc import Iterator
from pathlib import Path

from docpeek.fetching.cache import digest
from docpeek.model import urls
from docpeek.settings.folders import data_folder, write_atomically


def index_folder() -> Path:
    return data_folder() / "sites"


def index_path(root: str) -> Path:
    """Return the path of a site's index, which need not exist."""
    return index_folder() / f"{digest(root)}.sqlite"


def remember_location(location: str, root: str) -> None:
    """Record the root that a location led to, since redirects cannot be followed offline."""
    if location != root:
        write_atomically(_link_path(location), root.encode())


def linked_root(location: str) -> str | None:
    """Return the root that `remember_location` recorded for a location, or None."""
    link = _link_path(location)
    return link.read_text(errors="replace") if os.path.exists(link) else None


def has_files(root: str) -> bool:
    """Return whether a site has an index, or the draft of one."""
    return any(index_folder().glob(f"{digest(root)}.[sd]*"))  # the index, or a draft of it


def forget(root: str) -> None:
    """Remove a site's index, its draft, and the records of the locations that led to it."""
    path = index_path(root)
    for file in path.parent.glob(f"{path.stem}.*"):
        file.unlink()
    for link in path.parent.glob("*.link"):
        if link.read_bytes() == root.encode():
            link.unlink()


def indexed_roots(url: str) -> Iterator[tuple[str, str]]:
    """Yield the root of each index that may hold a URL, nearest first, with the path below it."""
    if not os.path.isdir(index_folder()):
        return
    location = url.rstrip("/")
    roots = [(location, "")]
    if linked := linked_root(location):
        roots.append((linked, ""))
    for folder in urls.folders_above(location) if "://" in url else ():
        roots.append((folder.rstrip("/"), url.removeprefix(folder)))
    yield from ((root, page) for root, page in roots if os.path.exists(index_path(root)))


def _link_path(location: str) -> Path:
    return index_folder() / f"{digest(location)}.link"
