"""Where indexed sites are kept, and which one a location means."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from docpeek.fetching import urls
from docpeek.fetching.cache import digest
from docpeek.session import Session
from docpeek.settings.folders import data_folder, write_atomically

if TYPE_CHECKING:
    from docpeek.indexing.store import Index


def shelf() -> Path:
    return data_folder() / "sites"


def index_path(root: str) -> Path:
    return shelf() / f"{digest(root)}.sqlite"


def remember_location(location: str, root: str) -> None:
    """Note where a location led, since without a network its redirects cannot be followed."""
    if location != root:
        write_atomically(_link(location), root.encode())


def has_files(root: str) -> bool:
    return any(shelf().glob(f"{digest(root)}.[sd]*"))  # the index, or a draft of it


def forget(root: str) -> None:
    path = index_path(root)
    for file in path.parent.glob(f"{path.stem}.*"):
        file.unlink()
    for link in path.parent.glob("*.link"):
        if link.read_bytes() == root.encode():
            link.unlink()


def find_index(url: str, session: Session, processor: str | None) -> "tuple[Index, str] | None":
    """The index that holds a URL, and the URL's page in it."""
    if session.refresh or not os.path.isdir(shelf()):
        return None
    for root, page in _candidates(url.rstrip("/"), url):
        if os.path.exists(index_path(root)):
            from docpeek.indexing.store import open_index

            index = open_index(index_path(root), root, session)
            # Sites nest, so a URL below the root may still be another site's.
            if (
                index
                and processor in (None, index.record["processor"])
                and (not page or index.has(page))
            ):
                return index, page
    return None


def _link(location: str) -> Path:
    return shelf() / f"{digest(location)}.link"


def _candidates(location: str, url: str) -> Iterator[tuple[str, str]]:
    yield location, ""
    if os.path.exists(link := _link(location)):
        yield link.read_text(errors="replace"), ""
    for folder in urls.folders_above(location) if "://" in url else ():
        yield folder.rstrip("/"), url.removeprefix(folder)
