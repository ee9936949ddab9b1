"""Listing and clearing the cache."""

from typing import Any

from docpeek.errors import DocpeekError, InvalidRequest
from docpeek.fetching import urls
from docpeek.session import Session
from docpeek.sites.locations import address_of


def cached_sites() -> list[dict[str, Any]]:
    items = list(Session().cache.items())
    roots = sorted(
        {root for _, _, header in items if (root := header.get("root"))}, key=len, reverse=True
    )
    sites: dict[str, dict[str, Any]] = {}
    for _, status, header in items:
        url = header.get("url", "(damaged files)")
        root = next((root for root in roots if _holds(root, url)), urls.origin(url))
        site = sites.setdefault(root, {"location": root, "files": 0, "bytes": 0})
        site["files"] += 1
        site["bytes"] += status.st_size
    return [sites[root] for root in sorted(sites)]


def clear_cache(location: str | None) -> tuple[int, int]:
    """Remove everything, or what lies below a location. Returns the files and bytes removed."""
    session, root = Session(), None
    if location:
        address = address_of(location, session)
        if not (address or location.startswith("installed:")):
            raise InvalidRequest("Give a location as `docpeek cache list` shows it.")
        root = address.url.rstrip("/") if address else location
    files = size = 0
    for path, status, header in session.cache.items():
        if not root or _holds(root, header.get("url", "")):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise DocpeekError(
                    f"{path} cannot be removed: {error.strerror}. Check its permissions."
                ) from error
            files, size = files + 1, size + status.st_size
    return files, size


def _holds(root: str, url: str) -> bool:
    return f"{url}/".startswith(f"{root}/")
