"""Listing and clearing the cache."""

from typing import Any

from docpeek.fetching.cache import Cache
from docpeek.fetching.unpacked import packages_in, remove_package
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.operations.runtime import TEAM_CACHE, new_query
from docpeek.sites.context import Context
from docpeek.sites.locations import address_of

_DAMAGED = "(damaged files)"


def _caches(context: Context) -> list[Cache]:
    """Return the user's own cache, and those of their servers for a team."""
    own = context.fetcher.cache
    return [own, *(Cache(folder, own.size_max) for folder in own.folder.glob(f"{TEAM_CACHE}*"))]


def cached_sites() -> list[dict[str, Any]]:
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
        above = (url.rsplit("/", depth)[0] for depth in range(url.count("/") + 1))
        count(next((root for root in above if root in roots), urls.origin(url)), 1, status.st_size)
    for package in (package for cache in caches for package in packages_in(cache)):
        count(package.root or _DAMAGED, package.files, package.size)
    return [sites[root] for root in sorted(sites)]


def clear_cache(location: str | None) -> tuple[int, int]:
    """Remove everything, or what lies below a location. Returns the files and bytes removed."""
    with new_query() as context:
        address = address_of(location, context) if location else None
    if location and not (address or urls.is_package(location)):
        raise InvalidRequest("Give a location as `docpeek cache list` shows it.")
    root = address.url.rstrip("/") if address else location
    caches, files, size = _caches(context), 0, 0
    for path, status, header in (item for cache in caches for item in cache.items()):
        if not root or f"{header.get('url', '')}/".startswith(f"{root}/"):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise DocpeekError(
                    f"{path} cannot be removed: {error.strerror}. Check its permissions."
                ) from error
            files, size = files + 1, size + status.st_size
    for package in (package for cache in caches for package in packages_in(cache)):
        if root in (None, "", package.root):
            remove_package(package.folder)
            files, size = files + package.files, size + package.size
    return files, size
