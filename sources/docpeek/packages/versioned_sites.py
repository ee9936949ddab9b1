"""Finding a site's edition for the wanted version, and saying how near it came."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProblemFlag,
    ProcessorInavailability,
    SiteUnavailable,
    has_flag,
)
from docpeek.packages import versions
from docpeek.packages.context import CandidateSite
from docpeek.packages.ecosystems import Ecosystem
from docpeek.packages.inventories import inventory_of_version
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.locations import Address, ResolvedLocation, address_of, open_address

# How the PyData theme names its list of versions: `switcher_json_url = "/versions.json"`
_SWITCHER = r"""switcher_json_url\s*=\s*["']([^"']+)"""


class VersionedSite:
    """A candidate site, which may keep an edition for each version of its package."""

    def __init__(
        self, candidate: CandidateSite, ecosystem: Ecosystem, context: Context, steps: list[str]
    ) -> None:
        location, inventory, folder = candidate.location, candidate.inventory, candidate.folder
        if not (address := address_of(location, context, folder)):
            raise InvalidRequest(f"{location!r} is no URL or path, so no alias can stand for it.")
        listed = address_of(inventory, context, folder) if inventory else None
        self._url, self._inventory = address.url, listed.url if listed else ""
        self._dead_end, self._ecosystem = candidate.dead_end, ecosystem
        self._context, self._steps = context, steps
        self.doubts: list[Problem] = []  # about the editions that could not be tried
        self._default_url = self._url  # where the site's own address leads, once that is known

    def open(self, wanted: VersionRequest) -> ResolvedLocation:
        """Open the wanted version, or the start of a range that the usual edition lies outside."""
        resolved = self._open_version(wanted)
        if wanted.range and _is_out_of_range(resolved, wanted) and (least := wanted.range.least):
            series = VersionRequest(".".join(least.split(".")[:2]), is_asked=True)
            given = f"{resolved.given}{wanted.text}"  # which `docpeek index` files it under
            return self._open_version(series)._replace(given=given)
        return resolved

    def _open_version(self, wanted: VersionRequest) -> ResolvedLocation:
        """Open the stored index that was made for this version, or else the nearest edition."""
        context, key = self._context, f"{self._url}@{wanted.version}"
        for_range = wanted.range and find_index(f"{key}{wanted.text}", context, context.processor)
        if indexed := for_range or find_index(key, context, context.processor):
            self._steps.append(f"Site: {indexed[0].record.detection.root}, which is indexed")
            return ResolvedLocation(site_of(indexed[0], context), key)
        has_editions = wanted.version and urls.is_remote(self._url)
        resolved = self._open_nearest(wanted) if has_editions else self._open_at(self._url)
        return resolved._replace(given=key, place="")

    def _open_nearest(self, wanted: VersionRequest) -> ResolvedLocation:
        """Open the edition that is nearest to a version, or else the default one."""
        default, templates = None, self._ecosystem.version_templates
        if not (template := versions.template_of(self._url, templates)):
            try:
                default = self._open_at(self._url)  # the root may redirect to a versioned address
            except ProcessorInavailability:  # or it may do so only in a browser
                if not (url := self._listed_edition(self._url.rstrip("/") + "/", wanted)):
                    raise
                return self._open_at(url)
            if _match(default, wanted)[1] == "exact":
                return default
            self._default_url = default.site.url("")
            template = versions.template_of(default.site.root, templates)
        for url, must_confirm in self._editions(template, wanted):
            resolved = self._try_edition(url)
            if resolved and (
                not must_confirm or versions.is_of_series(resolved.site.version, wanted.public)
            ):
                return resolved
        return default or self._open_at(self._url)

    def _editions(self, template: str | None, wanted: VersionRequest) -> Iterator[tuple[str, bool]]:
        """Yield each URL that the version may have, and whether the site there must confirm it."""
        guesses = [
            # `20` may be 2.0, and may be 20.
            (template.format(quote(folder)), folder.isdigit() and "." in wanted.version)
            for folder in self._ecosystem.version_folders(wanted)
            if template
        ]
        yield from guesses[:1]  # the version's own name needs no list, and most sites have none
        above = urls.folder(template.partition("{}")[0] if template else self._url)
        # A version with one spelling, such as "stable", has no other name in a list.
        if len(guesses) != 1 and (listed := self._listed_edition(above, wanted)):
            yield listed, False
        yield from guesses[1:]

    def _try_edition(self, url: str) -> ResolvedLocation | None:
        """Open an edition that may not exist. A host that fails is still an error."""
        try:
            if self._context.reader().page(url):
                return self._open_at(url)
            self._steps.append(f"Site: nothing at {url}")
        except DocpeekError as error:
            may_go_on = error.code == "offline" or has_flag(error.code, ProblemFlag.MAYBE_ABSENT)
            if isinstance(error, SiteUnavailable) and not may_go_on:
                raise
            self._steps.append(f"Site: {error}")
            message = f"A closer version may exist. {error}"
            self.doubts.append(Problem("other-version", message, url))
        return None

    def _open_at(self, url: str) -> ResolvedLocation:
        """Open the edition at a URL, with that edition's inventory."""
        page = self._context.reader().page(url) if self._dead_end else None
        if page and page.url.startswith(self._dead_end):
            raise ProcessorInavailability(
                f"{url} has no documentation: its build failed, or it is no library. "
                f"See {page.url}.",
                url,
            )
        inventory = self._inventory
        if inventory and url not in (self._url, self._default_url):
            inventory = inventory_of_version(url, self._url, inventory)
        resolved = open_address(Address(url), self._context, inventory)
        site = resolved.site
        stated = site.version or "no version stated"
        self._steps.append(f"Site: {site.root} ({site.record.processor}, {stated})")
        return resolved

    def _listed_edition(self, above: str, wanted: VersionRequest) -> str | None:
        """Return the URL that the site's own list gives a version. `above` holds its editions."""
        listed = _read_list(f"{above}versions.json", self._context.reader()) or self._switcher()
        fitting = [
            (wanted.admits(version), versions.version_order(version.removesuffix(".x")), url)
            for version, url in listed
            if versions.is_of_series(version, wanted.public)
            and urls.origin(url) == urls.origin(above)
        ]
        return max(fitting)[2] if fitting else None

    def _switcher(self) -> list[tuple[str, str]]:
        """Return the versions in the list that the front page names for its version switcher."""
        try:
            page = self._context.reader().page(self._url)
            named = page and re.search(_SWITCHER, page.text)
            if not (page and named and urls.is_remote(url := urls.join(page.url, named[1]))):
                return []
        except DocpeekError:
            return []
        # The page chose the address, so it gets no more trust than the page has.
        return _read_list(url, Reader(self._context.fetcher, None, private=page.private))


def _read_list(url: str, reader: Reader) -> list[tuple[str, str]]:
    """Return each version and its URL, from mike's versions.json or a theme's switcher file.

    A list that cannot be read is passed over, since the usual folders are tried next.
    """
    rows = []
    misshapen = (TypeError, ValueError, AttributeError, LookupError, RecursionError)
    with contextlib.suppress(DocpeekError, *misshapen):
        download = reader.index(url)
        for row in json.loads(download.text) if download else ():
            names = f"{row['version']} {row.get('name') or row.get('title')}"
            if number := re.search(r"\d+(\.\w+)*", names):
                rows.append((number[0], urls.join(url, row.get("url") or f"{row['version']}/")))
    return rows


def with_version_match(resolved: ResolvedLocation, wanted: VersionRequest) -> ResolvedLocation:
    """Return the location with the version that is wanted and the one that was found."""
    found, match = _match(resolved, wanted)
    if not (version := wanted.version):
        if not _is_out_of_range(resolved, wanted):
            return resolved._replace(version_found=found)
        version, match = wanted.text, "nearest"
    return resolved._replace(version_wanted=version, version_found=found, version_match=match)


def warn_of_version(resolved: ResolvedLocation, doubts: Sequence[Problem] = ()) -> None:
    """Warn if a location may be of another version than the wanted one, with any reasons."""
    if resolved.version_match in ("nearest", "unknown"):
        root, found = resolved.site.root, resolved.version_found
        fact = f"documents version {found}" if found else "does not state its version"
        if urls.is_repository(root) and not found:
            fact = "has only a tag's name to show for that, since its manifest states no version"
        message = f"Version {resolved.version_wanted} was wanted, but {root} {fact}."
        for problem in (*doubts, Problem("other-version", message, root)):
            resolved.site.context.query.warn(problem)


def _match(resolved: ResolvedLocation, wanted: VersionRequest) -> tuple[str, str]:
    """Return the site's version, and whether that is `exact`, `nearest` or `unknown`."""
    found = versions.found_version(resolved.site.version, resolved.site.root)
    is_folder_name = wanted.version.isalpha()  # such as "stable"
    if is_folder_name and wanted.version in resolved.site.root.split("/"):
        return found, "exact"
    return found, versions.version_match(wanted, found)


def _is_out_of_range(resolved: ResolvedLocation, wanted: VersionRequest) -> bool:
    """Return whether the site's version lies outside the wanted range.

    A site that names only a series is within the range if any release of that series is.
    """
    found = _match(resolved, wanted)[0].removesuffix(".x")
    spellings = [found, f"{found}.99"] if found.count(".") < 2 else [found]
    return bool(wanted.range) and found[:1].isdigit() and not any(map(wanted.admits, spellings))
