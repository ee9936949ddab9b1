"""Making, listing and removing indexes."""

import contextlib
import functools
from typing import Any

from docpeek.indexing.building import IndexReport, build_index
from docpeek.indexing.deployments import Redeployed
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.workers import Workers
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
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
    with contextlib.closing(Workers()) as workers:
        progress("Reading the catalogue", 0, 0)
        one_pass = functools.partial(_index_once, location, progress, semantic, processor, workers)
        try:
            return one_pass(is_last=False)
        except Redeployed:
            return one_pass(is_last=True)


def _index_once(
    location: str,
    progress: Progress,
    semantic: bool,
    processor: str | None,
    workers: Workers,
    *,
    is_last: bool,
) -> IndexReport:
    with new_query(refresh=True, is_crawl=True) as context:
        model = None
        if semantic:
            from docpeek.meaning.embedder import load_embedder

            model = load_embedder(context.settings.semantic_model, download=True)
        opened = open_location(location, context, processor)
        site = LiveSite(context, opened.site.record)
        report = build_index(
            site, workers, model, progress, is_forced=bool(processor), is_last_pass=is_last
        )
    return report if opened.place else _remembered(opened.given, report)


def _remembered(location: str, report: IndexReport) -> IndexReport:
    """Let the location stand for the new index, unless it seems to have led astray."""
    for root in [root for root, page in paths.indexed_roots(location) if not page]:
        with contextlib.suppress(DocpeekError):
            facts = IndexFile(paths.index_path(root), root).facts
            if report.pages < facts.pages / 2:
                message = (
                    f"{location} led to {report.root}, which is much smaller than {root}, and may "
                    f"be a login. It still stands for the index of {root}; remove that to move on."
                )
                warning = Problem("outdated-index", message, location)
                return report._replace(warnings=(*report.warnings, warning))
            if facts.is_imported and root == location:  # it would go before the link for ever
                if IndexFile(paths.index_path(report.root), report.root).facts.gap:
                    return report  # the import may have the pages that the new index lacks
                paths.forget(root)
    paths.remember_location(location, report.root)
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
