"""Requests for a version, whether a version meets one, and where sites keep each version."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from docpeek.model import urls

# A version as a folder's name: `v1.4`, `1.4.x` or `2.0.0-rc.1`
_NUMBERED = r"v?(\d+(?:\.\d+)*)(\.x)?((?:[-.]?(?:a|b|rc|dev|post|alpha|beta)[.\d]*+)*)"
# The names of folders whose version changes over time
_MOVING = ("latest", "stable", "dev", "devdocs", "main", "master", "current")
# Where a word after a version's numbers puts it, beside the release itself at 0
_STAGES = {
    **dict.fromkeys(("dev", "snapshot", "nightly", "canary", "next", "pre", "preview"), -4),
    **dict.fromkeys(("a", "alpha"), -3),
    **dict.fromkeys(("b", "beta", "m"), -2),
    **dict.fromkeys(("c", "cr", "rc"), -1),
    "post": 1,
}


class VersionRange(NamedTuple):
    """The versions that a manifest allows, in the notation of the ecosystem's client."""

    text: str
    contains: Callable[[str], bool]

    @property
    def least(self) -> str:
        """The version at which the range starts; empty if it has no lower bound."""
        bounds = filter(self.contains, re.findall(r"\d+(?:\.\d+)*", self.text))
        return max(bounds, key=version_order, default="")


class VersionRequest(NamedTuple):
    """The version that a user asked for, or else the one that the project has or allows."""

    version: str = ""
    is_asked: bool = False  # if so, any release of that series will do
    range: VersionRange | None = None  # the project's, or the meaning of a version such as `^1.4`

    @property
    def public(self) -> str:
        """The version without a local part such as `+cu121`, which no site or index knows."""
        return self.version.partition("+")[0]

    @property
    def text(self) -> str:
        """The version or the range, as a package client is given it."""
        return self.range.text if self.range else self.public

    def admits(self, found: str) -> bool:
        """Return whether a version meets the request. Any does, if none is wanted."""
        if self.range:
            return self.range.contains(found)
        return not self.version or version_match(self, found) == "exact"


def version_order(version: str) -> Version:
    """Return a key by which to sort versions. One that cannot be parsed goes first."""
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


def version_key(version: str) -> tuple[tuple[int, ...], int, tuple[int, ...]]:
    """Return a key that orders the versions of any ecosystem, however a tag or a heading spells it.

    `2.0` is `v2.0.0`, and `2.0.0-beta.1` is `2.0.0b1`, which goes before those.
    """
    parts = re.match(r"v?(\d{1,20}(?:\.\d{1,20})*)[-._]?([a-z]*)([^+]*)", version.lower())
    if not parts:
        return (), 0, ()
    release = re.sub(r"(\.0+)+$", "", parts[1]).split(".")
    numbers = re.findall(r"\d{1,20}", parts[3])
    return tuple(map(int, release)), _STAGES.get(parts[2], 0), tuple(map(int, numbers))


def is_same_version(one: str, other: str) -> bool:
    """Return whether two spellings, such as `v2.0` and `2.0.0`, are of one version."""
    return version_key(one) == version_key(other)


def template_of(url: str, templates: Mapping[str, str]) -> str | None:
    """Return the URL with `{}` where its version goes; None if it has no such place."""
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


def usual_folders(version: str) -> list[str]:
    """Return the names that a version's folder may have, the closest first."""
    if not (numbered := re.fullmatch(_NUMBERED, version)):
        return [version]
    version = version.removeprefix("v")
    series = ".".join(numbered[1].split(".")[:2])
    first = f"{series}.0" + ".0" * ("." not in series)
    names = [version, f"v{version}", f"{series}.x", series, first, f"v{first}"]
    return list(dict.fromkeys([*names, series.replace(".", ""), "stable"]))


def is_of_series(version: str, other: str) -> bool:
    """Return whether two versions agree as far as their minor numbers."""
    one, two = (re.findall(r"\d+", each)[:2] for each in (version, other))
    return bool(one and two) and all(a == b for a, b in zip(one, two, strict=False))


def found_version(stated: str, root: str) -> str:
    """Return the version that a site states, or its folder's name if that is more precise."""
    names = root.split("/")[3:] if urls.is_remote(root) else []
    slug = next((name for name in reversed(names) if re.fullmatch(_NUMBERED, name)), "")
    slug = slug.removeprefix("v")
    is_more_precise = not stated or (slug.startswith(f"{stated.rstrip('.x')}.") and slug[-1] != "x")
    return slug if is_more_precise else stated


def version_match(request: VersionRequest, found: str) -> str:
    """Return `exact`, `nearest` or `unknown`, for how well a version meets a request."""
    if not found:
        return "unknown"
    wanted, found = request.public.removeprefix("v"), found.partition("+")[0].removeprefix("v")
    is_within = (
        request.is_asked
        and found.startswith(f"{wanted}.")
        and not version_order(found).is_prerelease
    )
    # A site that says "4.2" documents the series, and so is not known to be 4.2.0 exactly.
    is_as_precise = len(found) >= len(wanted)
    is_equal = is_as_precise and version_order(wanted) == version_order(found) != Version("0")
    return "exact" if wanted == found or is_within or is_equal else "nearest"
