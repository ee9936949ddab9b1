"""Listing and removing indexed sites."""

import contextlib
from typing import Any

from docpeek.errors import DocpeekError
from docpeek.indexing import shelf, store
from docpeek.session import Session
from docpeek.sites.locations import address_of
from docpeek.sites.opening import open_location


def indexed_sites() -> list[dict[str, Any]]:
    sites = []
    for path in sorted(shelf.shelf().glob("*.sqlite")):
        facts: dict[str, Any] = {"record": {"detection": {"root": str(path)}}}
        with contextlib.suppress(DocpeekError):
            facts = store.load_index(path, str(path)).facts
        sites.append(
            {
                "location": facts["record"]["detection"]["root"],
                "pages": facts.get("pages", 0),
                "bytes": path.stat().st_size,
                "semantic": bool(facts.get("model")),
            }
        )
    return sites


def remove_index(location: str) -> str:
    """The site itself is asked for its root only as a last resort: it may be gone."""
    session = Session()
    address = address_of(location, session)
    root = address.url.rstrip("/") if address else location
    if not shelf.has_files(root):
        root = open_location(location, session).site.root
    if not shelf.has_files(root):
        raise DocpeekError(
            f"{root} is not indexed. `docpeek cache list` shows what is.", root, "not-found"
        )
    shelf.forget(root)
    return root
