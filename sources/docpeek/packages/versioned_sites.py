"""Opening a candidate site at the version that is wanted, and saying how near it came."""

from collections.abc import Iterator
from urllib.parse import quote

from docpeek.model import urls
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    ProcessorInavailability,
    SiteUnavailable,
)
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.packages import versions
from docpeek.packages.ecosystem import CandidateSite, Ecosystem
from docpeek.packages.inventories import inventory_of_version
from docpeek.packages.version_lists import listed_address
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.locations import Address, address_of
from docpeek.sites.opening import Opened, open_address


def open_candidate(
    candidate: CandidateSite,
    wanted: VersionRequest,
    ecosystem: Ecosystem,
    context: Context,
    processor: str | None,
    steps: list[str],
) -> Opened:
    """Open the site at the wanted version, or at the start of a range that it lies outside."""
    opened = _open_version(candidate, wanted, ecosystem, context, processor, steps)
    if wanted.range and _is_out_of_range(opened, wanted) and (least := wanted.range.least):
        series = VersionRequest(".".join(least.split(".")[:2]), is_asked=True)
        within = _open_version(candidate, series, ecosystem, context, processor, steps)
        return within._replace(given=f"{opened.given}{wanted.text}")  # for `docpeek index`
    return opened


def _is_out_of_range(opened: Opened, wanted: VersionRequest) -> bool:
    """A site that names only a series is within the range if any release of that series is."""
    found = _match(opened, wanted)[0].removesuffix(".x")
    spellings = [found, f"{found}.99"] if found.count(".") < 2 else [found]
    return bool(wanted.range) and found[:1].isdigit() and not any(map(wanted.admits, spellings))


def _open_version(
    candidate: CandidateSite,
    wanted: VersionRequest,
    ecosystem: Ecosystem,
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
    key = f"{address.url}@{wanted.version}"
    for_range = wanted.range and find_index(f"{key}{wanted.text}", context, processor)
    if indexed := for_range or find_index(key, context, processor):
        steps.append(f"Site: {indexed[0].record.detection.root}, which is indexed")
        return Opened(site_of(indexed[0], context), key)

    default: Opened | None = None

    def open_at(url: str) -> Opened:
        _check_has_documentation(url, candidate.dead_end, context)
        inventory = listed.url if listed else ""
        if inventory and url != address.url and not (default and url == default.site.url("")):
            inventory = inventory_of_version(url, address.url, inventory)
        opened = open_address(Address(url), context, processor, inventory)
        steps.append(
            f"Site: {opened.site.root} ({opened.site.record.processor}, "
            f"{opened.site.version or 'no version stated'})"
        )
        return opened._replace(given=key, place="")

    if not (wanted.version and urls.is_remote(address.url)):
        return open_at(address.url)
    templates = ecosystem.version_templates
    if not (template := versions.template_of(address.url, templates)):
        try:
            default = open_at(address.url)  # the root may redirect to a versioned address
        except ProcessorInavailability:  # or it may do so only in a browser
            above = address.url.rstrip("/") + "/"
            if not (url := listed_address(address.url, above, wanted, context)):
                raise
            return open_at(url)
        if _match(default, wanted)[1] == "exact":
            return default
        template = versions.template_of(default.site.root, templates)
    for url, is_guess in _addresses(address.url, template, wanted, ecosystem, context):
        try:
            if not context.reader().page(url):
                steps.append(f"Site: nothing at {url}")
                continue
            opened = open_at(url)
            if not is_guess or versions.is_of_series(opened.site.version, wanted.public):
                return opened
        except DocpeekError as error:
            may_go_on = error.code == "offline" or has_trait(error.code, Trait.MAYBE_ABSENT)
            if isinstance(error, SiteUnavailable) and not may_go_on:
                raise
            steps.append(f"Site: {error}")
            message = f"A closer version may exist. {error}"
            context.query.warn(Problem("other-version", message, url))
    return default or open_at(address.url)


def _addresses(
    front: str, template: str | None, wanted: VersionRequest, ecosystem: Ecosystem, context: Context
) -> Iterator[tuple[str, bool]]:
    """Where the version may be, and whether the site there must confirm that it is the one."""
    guesses = [
        # `20` may be 2.0, and may be 20.
        (template.format(quote(folder)), folder.isdigit() and "." in wanted.version)
        for folder in ecosystem.version_folders(wanted)
        if template
    ]
    yield from guesses[:1]  # the version's own name needs no list, and most sites have none
    above = urls.folder(template.partition("{}")[0] if template else front)
    # A version with one spelling, such as "stable", has no other name in a list.
    if len(guesses) != 1 and (listed := listed_address(front, above, wanted, context)):
        yield listed, False
    yield from guesses[1:]


def _check_has_documentation(url: str, dead_end: str, context: Context) -> None:
    if dead_end and (page := context.reader().page(url)) and page.url.startswith(dead_end):
        raise ProcessorInavailability(
            f"{url} has no documentation: its build failed, or it is no library. See {page.url}.",
            url,
        )


def _match(opened: Opened, wanted: VersionRequest) -> tuple[str, str]:
    found = versions.found_version(opened.site.version, opened.site.root)
    is_folder_name = wanted.version.isalpha()  # such as "stable"
    if is_folder_name and wanted.version in opened.site.root.split("/"):
        return found, "exact"
    return found, versions.version_match(wanted, found)


def labelled(opened: Opened, wanted: VersionRequest, context: Context) -> Opened:
    found, match = _match(opened, wanted)
    if not (version := wanted.version):
        if not _is_out_of_range(opened, wanted):
            return opened._replace(version_found=found)
        version, match = wanted.text, "nearest"
    if match != "exact":
        root = opened.site.root
        fact = f"documents version {found}" if found else "does not state its version"
        message = f"Version {version} was wanted, but {root} {fact}."
        context.query.warn(Problem("other-version", message, root))
    return opened._replace(version_wanted=version, version_found=found, version_match=match)
