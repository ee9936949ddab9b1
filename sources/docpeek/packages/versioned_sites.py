"""Opening a candidate site at the version that is wanted, and saying how near it came."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, SiteUnavailable
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.packages import versions
from docpeek.packages.ecosystem import CandidateSite
from docpeek.sites.context import Context
from docpeek.sites.indexed import IndexedSite, find_index
from docpeek.sites.locations import Address, address_of
from docpeek.sites.opening import Opened, open_address


class VersionRequest(NamedTuple):
    version: str = ""
    is_series: bool = False  # whether any release of the series will do


def open_candidate(
    candidate: CandidateSite,
    wanted: VersionRequest,
    templates: Mapping[str, str],
    context: Context,
    processor: str | None,
    steps: list[str],
) -> Opened:
    if not (address := address_of(candidate.location, context, candidate.folder)):
        raise InvalidRequest(
            f"{candidate.location!r} is no URL or path, so no alias can stand for it."
        )
    listed = (
        address_of(candidate.inventory, context, candidate.folder) if candidate.inventory else None
    )
    inventory = listed.url if listed else ""
    key = f"{address.url}@{wanted.version}"
    if indexed := find_index(key, context, processor):
        steps.append(f"Site: {indexed[0].record.detection.root}, which is indexed")
        return Opened(IndexedSite(context, indexed[0].record, indexed[0]), key)

    def open_at(url: str) -> Opened:
        # An inventory beside the site moves with it; one kept elsewhere is of the default version.
        beside = (
            url + inventory.removeprefix(address.url) if inventory.startswith(address.url) else ""
        )
        opened = open_address(
            Address(url), context, processor, inventory if url == address.url else beside
        )
        steps.append(
            f"Site: {opened.site.root} ({opened.site.record.processor}, "
            f"{opened.site.version or 'no version stated'})"
        )
        return opened._replace(given=key, place="")

    if not (wanted.version and urls.is_remote(address.url)):
        return open_at(address.url)
    default = None
    if not (template := versions.template_of(address.url, templates)):
        default = open_at(address.url)  # the root may redirect to a versioned address
        template = versions.template_of(default.site.root, templates)
    if template and not (default and _match(default, wanted)[1] == "exact"):
        reader = context.reader()
        for url in (template.format(quote(slug)) for slug in versions.slugs(wanted.version)):
            try:
                if reader.page(url):
                    return open_at(url)
            except DocpeekError as error:
                may_go_on = error.code == "offline" or has_trait(error.code, Trait.MAYBE_ABSENT)
                if isinstance(error, SiteUnavailable) and not may_go_on:
                    raise
                steps.append(f"Site: {error}")
                context.query.warn(
                    Problem("other-version", f"A closer version may exist. {error}", url)
                )
            else:
                steps.append(f"Site: nothing at {url}")
    return default or open_at(address.url)


def _match(opened: Opened, wanted: VersionRequest) -> tuple[str, str]:
    found = versions.found_version(opened.site.version, opened.site.root)
    is_folder_name = wanted.version.isalpha()  # such as "stable"
    if is_folder_name and wanted.version in opened.site.root.split("/"):
        return found, "exact"
    return found, versions.version_match(wanted.version, found, is_series=wanted.is_series)


def labelled(opened: Opened, wanted: VersionRequest, context: Context) -> Opened:
    found, match = _match(opened, wanted)
    if not wanted.version:
        return opened._replace(version_found=found)
    if match != "exact":
        root = opened.site.root
        fact = f"documents version {found}" if found else "does not state its version"
        context.query.warn(
            Problem(
                "other-version", f"Version {wanted.version} was wanted, but {root} {fact}.", root
            )
        )
    return opened._replace(version_wanted=wanted.version, version_found=found, version_match=match)
