"""Making, listing and removing indexes."""

import contextlib
from typing import Any

from docpeek.indexing.building import IndexReport, build_index
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.workers import Workers
from docpeek.model.errors import DocpeekError
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import locations_of, open_location
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import address_of
from docpeek.storage import paths
from docpeek.storage.index_file import IndexFile


def locations_to_index(location: str) -> list[str]:
    with new_query() as context:
        return locations_of(location, (), context)


def index_site(
    location: str, progress: Progress, *, semantic: bool = False, processor: str | None = None
) -> IndexReport:
    with new_query(refresh=True, is_crawl=True) as context:
        model = None
        if semantic:
            from docpeek.meaning.embedder import load_embedder

            model = load_embedder(context.settings.semantic_model, download=True)
        with contextlib.closing(Workers()) as workers:
            opened = open_location(location, context, processor)
            site = LiveSite(context, opened.site.record)
            report = build_index(site, workers, model, progress, is_forced=bool(processor))
    if not opened.place:
        paths.remember_location(opened.given, report.root)
    return report


def indexed_sites() -> list[dict[str, Any]]:
    sites = []
    for path in sorted(paths.index_folder().glob("*.sqlite")):
        site = {"location": str(path), "pages": 0, "bytes": path.stat().st_size, "semantic": False}
        with contextlib.suppress(DocpeekError):
            index = IndexFile(path, str(path))
            site["location"] = index.record.detection.root
            site |= {"pages": index.facts.pages, "semantic": bool(index.facts.model)}
        sites.append(site)
    return sites


def remove_index(location: str) -> str:
    """The site itself is asked for its root only as a last resort: it may be gone."""
    with new_query() as context:
        address = address_of(location, context)
        root = address.url.rstrip("/") if address else location
        if not paths.has_files(root):
            root = open_location(location, context).site.root
    if not paths.has_files(root):
        raise DocpeekError(
            f"{root} is not indexed. `docpeek cache list` shows what is.", root, "not-found"
        )
    paths.forget(root)
    return root
