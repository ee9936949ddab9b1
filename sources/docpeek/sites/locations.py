"""Parses the location that a user gives, and opens the site at a URL or a path.

A location may also be a name, which `docpeek.packages` resolves.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from docpeek.fetching.reader import Reader
from docpeek.model import limits, urls
from docpeek.model.entries import SiteRecord
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.sites.context import Context
from docpeek.sites.detection import detect
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.site import Site

PROJECT = "@project"  # the location that stands for all of the project's direct dependencies
NAME = r"\w[\w.-]*"  # the pattern of a package's or an alias's name, such as `zope.interface`


class Address(NamedTuple):
    """A location that is a URL or a path, as a canonical URL and the anchor after its `#`."""

    url: str
    anchor: str = ""


class ResolvedLocation(NamedTuple):
    """The site that a location led to, with the page and the version that it asked for."""

    site: Site
    given: str  # the location as a URL, without a final slash
    place: str = ""  # the page and anchor that it pointed at, relative to the root
    version_wanted: str = ""
    version_found: str = ""
    version_match: str = ""  # how those two compare, as results report it
    # Opens the package's own files, if the location was a bare name that led to the package's site
    open_package: "Callable[[], ResolvedLocation] | None" = None
    package_root: str = ""  # the root of that package, if its wanted version is searched as well
    # Of a package's own files: returns the locations that some terms ask for beside them
    related: Callable[[Sequence[str]], list[str]] = lambda terms: []
    is_companion: bool = False  # whether it is one of those
    is_narrowed: bool = False  # whether `site` is a view with only the names that were asked for

    @property
    def is_other_version(self) -> bool:
        """Whether a bare name led to the site of another version than the wanted one.

        A site that names only the wanted version's series, as 2.1 for 2.1.3, does not count.
        """
        series = self.version_found.removesuffix(".x")
        is_near = "." in series and self.version_wanted.startswith(f"{series}.")
        return bool(self.open_package) and self.version_match == "nearest" and not is_near


def is_url(location: str) -> bool:
    """Return whether a location starts with a scheme, as in `https://` or `file:/`."""
    return bool(re.match(r"(?i)[a-z][a-z0-9+.-]+://|file:/", location))


def is_path(location: str) -> bool:
    """Return whether a location is written as a path. `./docs` is one, and `docs` is a name."""
    has_slash = "/" in location or os.sep in location
    is_other = is_url(location) or urls.is_package(location)
    return (has_slash or location in (".", "..", "~")) and not is_other


def address_of(location: str, context: Context, base: Path | None = None) -> Address | None:
    """Return the address of a URL or a path, or None for a name or a repository.

    Raise if it may not be read. A relative path starts at `base`, or else at the project.
    """
    limits.LOCATION.check(len(location), "The location")
    if not location.strip() or re.search(r"[\x00-\x1f\x7f]", location):  # control characters
        raise InvalidRequest(
            "Give a location: a site's URL, a folder such as ./docs, or a package name."
        )
    # As in `user:password@host/`
    if re.match(r"[^/\\@]+:[^/\\@]+@[^/]+/", location) and not urls.is_package(location):
        raise InvalidRequest("The location has a login but no scheme. Start it with https://.")
    if is_url(location):
        return None if urls.is_repository(location) else _parse_url(location.strip(), context)
    base = base or context.project
    # `@types/node` is the name of an npm package, unless there is such a folder.
    is_scoped_name = re.match(f"@{NAME}/{NAME}", location) and not (
        context.policy.paths and os.path.exists(base / location)
    )
    if is_scoped_name or not is_path(location):
        return None
    context.policy.check("file:")
    name, _, anchor = location.partition("#")
    if os.path.exists(base / os.path.expanduser(location)):  # a file's name may hold a `#`
        name, anchor = location, ""
    return Address(_file_url(base / os.path.expanduser(name)), anchor)


def _parse_url(location: str, context: Context) -> Address:
    """Return a URL's address. Its login is taken out, and kept for requests to its origin."""
    written, _, anchor = location.partition("#")
    url = urls.canonical(written)
    context.policy.check(url)
    if urls.is_local(url):
        if urls.origin(url) != "file://" and os.name != "nt":
            raise InvalidRequest(f"{url} names another machine. Write file:///path.")
        return Address(_file_url(urls.to_path(url)), anchor)
    context.fetcher.credentials.given_urls.add(location)
    if login := re.match(r"[^/]*//([^/?]*)@", written):  # as in `https://user:password@host`
        context.policy.require(context.policy.logins, "URLs with a login", "[hosts]")
        context.fetcher.credentials.logins[urls.origin(url)] = unquote(login[1])
    return Address(url, anchor)


def _file_url(path: Path) -> str:
    """Return the URL of a path with its links resolved. A folder's ends in a slash."""
    url = urls.from_path(Path(os.path.realpath(path)))
    return url.rstrip("/") + "/" if os.path.isdir(path) else url


def open_address(address: Address, context: Context, inventory: str = "") -> ResolvedLocation:
    """Open the site at an address: from its index if it has one, and otherwise live.

    `inventory` is the URL of an `objects.inv` that is kept apart from the site.
    """
    site: Site
    if indexed := find_index(address.url, context, context.processor):
        site, start = site_of(indexed[0], context), indexed[1]
    else:
        file = urls.file_of(address.url)
        inventory = inventory or _alias_inventory(address.url, context)
        site = _detect_site(file + urls.PARTS if file else address.url, context, inventory)
        start = (file and urls.relative(site.root, address.url)) or site.record.start
    place = f"{start.partition('#')[0]}#{address.anchor}" if address.anchor else start
    return ResolvedLocation(site, address.url.rstrip("/"), place)


def _detect_site(url: str, context: Context, inventory: str) -> Site:
    """Return the site that detection finds at a URL. The root that it finds may have an index."""

    def build(reader: Reader) -> dict[str, Any]:
        return detect(url, context.processor, reader, inventory).as_data()

    key = f"site {url.rstrip('/')} {context.processor} {inventory}"
    detected = context.reader().derivation(key, url, build, SiteRecord.from_data).get()
    record = detected.value
    if indexed := find_index(record.detection.root, context, record.processor):
        index, start = indexed[0], record.start.partition("#")[0]
        # Single files of one folder are separate sites with the same root.
        if index.record.key == record.key or not start or index.has(start):
            return site_of(index, context, record)
    return LiveSite(context, record, detected_by=detected.provenance.fingerprints)


def _alias_inventory(url: str, context: Context) -> str:
    """Return the separate inventory that an alias in the settings gives the URL's site, or ""."""
    return next((at for site, at in alias_inventories(context) if f"{url}/".startswith(site)), "")


def alias_inventories(context: Context) -> Iterator[tuple[str, str]]:
    """Yield the URLs of the site and of the inventory, for each alias that names the two apart."""
    for alias in context.settings.aliases.values():
        with contextlib.suppress(DocpeekError):
            site = alias.inventory and address_of(alias.location, context, alias.folder)
            if site and (inventory := address_of(alias.inventory, context, alias.folder)):
                yield site.url.rstrip("/") + "/", inventory.url
