"""Where documentation hosts keep each version, and whether a version is the one wanted."""

import re
from collections.abc import Mapping

from packaging.version import InvalidVersion, Version

from docpeek.model import urls

_NUMBERED = r"v?(\d+(?:\.\d+)*)(\.x)?((?:[-.]?(?:a|b|rc|dev|post|alpha|beta)[.\d]*)*)"
_MOVING = ("latest", "stable", "dev", "devdocs", "main", "master", "current")


def version_order(version: str) -> Version:
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


def template_of(url: str, templates: Mapping[str, str]) -> str | None:
    """The URL with `{}` where its version goes; None if it has no such place."""
    if known := templates.get(url.rstrip("/") + "/"):
        return known
    origin = urls.origin(url)
    segments = url.removeprefix(origin).split("/")
    for at in reversed(range(len(segments))):
        if segments[at] in _MOVING or re.fullmatch(_NUMBERED, segments[at]):
            # What follows may be a page that this version lacks; only folders are kept.
            rest = [s for s in segments[at + 1 :] if s and "." not in s]
            return origin + "/".join([*segments[:at], "{}", *rest, ""])
    return None


def slugs(version: str) -> list[str]:
    """The names that a version's folder may have, the closest first."""
    if not (numbered := re.fullmatch(_NUMBERED, version)):
        return [version]
    version = version.removeprefix("v")
    series = ".".join(numbered[1].split(".")[:2])
    return list(dict.fromkeys([version, f"v{version}", f"{series}.x", series, "stable"]))


def found_version(stated: str, root: str) -> str:
    """What a site says of itself, made more precise by its folder's name where they agree."""
    names = [] if urls.is_local(root) else root.split("/")[3:]
    slug = next((name for name in reversed(names) if re.fullmatch(_NUMBERED, name)), "")
    slug = slug.removeprefix("v")
    is_more_precise = not stated or (slug.startswith(f"{stated.rstrip('.x')}.") and slug[-1] != "x")
    return slug if is_more_precise else stated


def version_match(wanted: str, found: str, *, is_series: bool) -> str:
    """`is_series` means that any release of the series will do, as when a user writes @4.2."""
    if not found:
        return "unknown"
    wanted, found = wanted.removeprefix("v"), found.removeprefix("v")
    is_within = (
        is_series and found.startswith(f"{wanted}.") and not version_order(found).is_prerelease
    )
    # A site that says "4.2" documents the series, and so is not known to be 4.2.0 exactly.
    is_equal = version_order(wanted) == version_order(found) != Version("0") and len(found) >= len(
        wanted
    )
    return "exact" if wanted == found or is_within or is_equal else "nearest"
