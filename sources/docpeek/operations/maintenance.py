"""The operations that manage what docpeek keeps on disk: stored indexes and the cache."""

import contextlib
import re
from typing import Any

from docpeek.fetching.cache import Cache, cached_packages, remove_package
from docpeek.indexing.building import IndexReport, Redeployed, build_index
from docpeek.indexing.refreshing import Progress
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, Problem, SiteUnavailable
from docpeek.operations.runtime import TEAM_CACHE, new_query
from docpeek.operations.targets import locations_of, open_location
from docpeek.sites.context import Context
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import address_of
from docpeek.storage import paths
from docpeek.storage.index_file import IndexFile

_DAMAGED = "(damaged files)"  # listed as the location of cached files that name none


def locations_to_index(location: str, *, is_removal: bool = False) -> list[str]:
    """Return the locations that `docpeek index` works on.

    `@project` stands for several, and a repository for its documents and its source.
    """
    with new_query(offline=is_removal) as context:
        with contextlib.suppress(DocpeekError):  # indexing the location will say what is wrong
            resolved = urls.is_repository(location) and open_location(location, context)
            if resolved and resolved.open_package:
                source = resolved.open_package().given
                return [location, *[source] * bool(not is_removal or paths.linked_root(source))]
        return locations_of(location, (), context)


def index_site(
    location: str, progress: Progress, *, semantic: bool = False, processor: str | None = None
) -> IndexReport:
    """Build or renew the index of a location. `semantic` adds vectors, to search by meaning.

    If the site is deployed again while it is being read, it is read once more.
    """

    def one_pass(*, is_last: bool) -> IndexReport:
        with new_query(processor=processor, refresh=True, is_crawl=True) as context:
            context.fetcher.workers.start()  # they get ready while the catalogue is being read
            model = None
            if semantic:
                from docpeek.meaning.embedder import load_embedder

                model = load_embedder(context.settings.semantic_model, download=True)
            resolved = open_location(location, context)
            site = LiveSite(context, resolved.site.record)
            report = build_index(site, model, progress, is_last_pass=is_last)
        return report if resolved.place else _link_location(resolved.given, report)

    progress("Reading the catalogue", 0, 0)
    try:
        return one_pass(is_last=False)
    except Redeployed:
        return one_pass(is_last=True)


def _link_location(location: str, report: IndexReport) -> IndexReport:
    """Record that the location stands for the new index, so that it is found offline.

    If the new index is much smaller than the one that the location stood for, the location may have
    led to a login. It is then left as it was, and the returned report has a warning.
    """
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
            # An import at the location itself would be found before the link, so it has to go.
            if facts.is_imported and root == location:
                if IndexFile(paths.index_path(report.root), report.root).facts.gap:
                    return report  # the import may have the pages that the new index lacks
                paths.forget(root)
    paths.remember_location(location, report.root)
    return report


def indexed_sites() -> list[dict[str, Any]]:
    """Return a summary of each stored index. One that cannot be opened is listed by its path."""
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
    """Remove a location's index, and return its root.

    The site itself is asked for its root only as a last resort, since it may be gone. A package is
    never fetched for it.
    """
    with new_query(offline=urls.is_package(location)) as context:
        address = address_of(location, context)
        root = address.url.rstrip("/") if address else location
        if not paths.has_files(root):
            try:
                root = open_location(location, context).site.root
            except SiteUnavailable as error:
                if error.code != "offline":
                    raise
    if not paths.has_files(root):
        raise DocpeekError(
            f"{root} is not indexed. `docpeek cache list` shows what is.", root, "not-found"
        )
    paths.forget(root)
    return root


def _caches(context: Context) -> list[Cache]:
    """Return the user's own cache, and those of their servers for a team."""
    own = context.fetcher.cache
    return [own, *(Cache(folder, own.size_max) for folder in own.folder.glob(f"{TEAM_CACHE}*"))]


def cached_sites() -> list[dict[str, Any]]:
    """Return how many files and bytes the cache holds for each site and package."""
    with new_query() as context:
        caches = _caches(context)
    items = [item for cache in caches for item in cache.items()]
    roots = {root for _, _, header in items if (root := header.get("root"))}
    sites: dict[str, dict[str, Any]] = {}

    def count(root: str, files: int, size: int) -> None:
        site = sites.setdefault(root, {"location": root, "files": 0, "bytes": 0})
        site["files"] += files
        site["bytes"] += size

    for _, status, header in items:
        url = header.get("url", _DAMAGED)
        # A file counts for the nearest root above it, or else for its host.
        above = (url.rsplit("/", depth)[0] for depth in range(url.count("/") + 1))
        count(next((root for root in above if root in roots), urls.origin(url)), 1, status.st_size)
    for package in (package for cache in caches for package in cached_packages(cache)):
        count(package.root or _DAMAGED, package.files, package.size)
    return [sites[root] for root in sorted(sites)]


def clear_cache(location: str | None) -> tuple[int, int]:
    """Remove all that is cached, or what lies below a location. Return the files and bytes."""
    with new_query() as context:
        address = address_of(location, context) if location else None
    if location and not (address or urls.is_package(location)):
        raise InvalidRequest("Give a location as `docpeek cache list` shows it.")
    root = address.url.rstrip("/") if address else location
    if root and urls.is_repository(root) and not re.match(urls.REPOSITORY_ORIGIN, root):
        from docpeek.packages.git import Remote
        from docpeek.packages.repositories import parse_location

        root = Remote(parse_location(root)[0].url, context).location  # a tag may have moved
    below = tuple(f"{root}{end}" for end in ("/@" if urls.is_repository(root or "") else "/"))
    caches, files, size = _caches(context), 0, 0
    packages = [
        package
        for cache in caches
        for package in cached_packages(cache)
        if not root or f"{package.root}/".startswith(below)
    ]
    # What was made of a package's files is filed under their folder.
    below += tuple(f"{urls.from_path(package.folder)}/" for package in packages)
    for path, status, header in [item for cache in caches for item in cache.items()]:
        if not root or f"{header.get('url', '')}/".startswith(below):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise DocpeekError(
                    f"{path} cannot be removed: {error.strerror}. Check its permissions."
                ) from error
            files, size = files + 1, size + status.st_size
    for package in packages:
        remove_package(package.folder)
        files, size = files + package.files, size + package.size
    return files, size
