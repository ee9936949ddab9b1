"""What a user can give as a location: a URL, a path or a name."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.model import limits, urls
from docpeek.model.errors import InvalidRequest
from docpeek.sites.context import Context

PROJECT = "@project"
NAME = r"\w[\w.-]*"


class Address(NamedTuple):
    url: str  # canonical
    anchor: str = ""


def is_url(location: str) -> bool:
    return bool(re.match(r"(?i)[a-z][a-z0-9+.-]+://|file:/", location))


def is_path(location: str) -> bool:
    has_slash = "/" in location or os.sep in location
    is_other = is_url(location) or urls.is_package(location)
    return (has_slash or location in (".", "..", "~")) and not is_other


def check_location(location: str) -> None:
    limits.LOCATION.check(len(location), "The location")
    if not location.strip() or re.search(r"[\x00-\x1f\x7f]", location):
        raise InvalidRequest(
            "Give a location: a site's URL, a folder such as ./docs, or a package name."
        )


def address_of(location: str, context: Context, base: Path | None = None) -> Address | None:
    """The address of a URL or a path; None for a name. A URL's login is kept for its origin."""
    check_location(location)
    if re.match(r"[^/\\@]+:[^/\\@]+@[^/]+/", location) and not urls.is_package(location):
        raise InvalidRequest("The location has a login but no scheme. Start it with https://.")
    if is_url(location):
        address, _, anchor = location.strip().partition("#")
        url = urls.canonical(address)
        context.policy.check(url)
        if urls.is_local(url):
            if urls.origin(url) != "file://" and os.name != "nt":
                raise InvalidRequest(f"{url} names another machine. Write file:///path.")
            return Address(_real(urls.to_path(url)), anchor)
        context.fetcher.credentials.given_urls.add(location.strip())
        if login := re.match(r"[^/]*//([^/?]*)@", address):
            context.policy.require(context.policy.logins, "URLs with a login", "[hosts]")
            context.fetcher.credentials.logins[urls.origin(url)] = unquote(login[1])
        return Address(url, anchor)
    is_scoped = re.match(f"@{NAME}/{NAME}", location) and not (
        context.policy.paths and os.path.exists((base or context.project) / location)
    )
    if is_scoped or not is_path(location):
        return None
    context.policy.check("file:")
    path = (base or context.project) / os.path.expanduser(location)
    if "#" in location and not os.path.exists(path):
        name, _, anchor = location.partition("#")
        return Address(_real((base or context.project) / os.path.expanduser(name)), anchor)
    return Address(_real(path))


def _real(path: Path) -> str:
    url = urls.from_path(Path(os.path.realpath(path)))
    return url.rstrip("/") + "/" if os.path.isdir(path) else url
