"""Opening the site at an address."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from docpeek.fetching.derived import Derived
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.site_record import SiteRecord
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import Address, address_of
from docpeek.sites.site import Site


class Opened(NamedTuple):
    """A site, and what the location said besides."""

    site: Site
    given: str  # the location as a URL, without a final slash
    place: str = ""  # the page and anchor that it pointed at, relative to the root
    version_wanted: str = ""
    version_found: str = ""
    version_match: str = ""
    open_package: "Callable[[], Opened] | None" = None  # if the location was a package's bare name
    companion: str = ""  # the root of that package, if the wanted version is asked beside the site


def open_address(
    address: Address, context: Context, processor: str | None = None, inventory: str = ""
) -> Opened:
    site: Site
    if indexed := find_index(address.url, context, processor):
        index, start = indexed
        site = site_of(index, context)
    else:
        known = (
            at for site, at in alias_inventories(context) if f"{address.url}/".startswith(site)
        )
        inventory = inventory or next(known, "")
        file = urls.file_of(address.url)
        detected = _detected(
            file + urls.PARTS if file else address.url, context, processor, inventory
        )
        record = detected.value
        site = open_record(record, context, detected.trace.stamps)
        start = (file and urls.relative(site.root, address.url)) or record.start
    place = f"{start.partition('#')[0]}#{address.anchor}" if address.anchor else start
    return Opened(site, address.url.rstrip("/"), place)


def open_record(record: SiteRecord, context: Context, detected_by: Collection[str] = ()) -> Site:
    if indexed := find_index(record.detection.root, context, record.processor):
        index, start = indexed[0], record.start.partition("#")[0]
        # Single files of one folder are separate sites with the same root.
        if index.record.key == record.key or not start or index.has(start):
            return site_of(index, context, record)
    return LiveSite(context, record, detected_by=detected_by)


def _detected(
    url: str, context: Context, processor: str | None, inventory: str
) -> Derived[SiteRecord]:
    def build(reader: Reader) -> dict[str, Any]:
        from docpeek.sites.detection import detect

        return detect(url, processor, reader, inventory).as_data()

    key = f"site {url.rstrip('/')} {processor} {inventory}"
    return context.reader().derivation(key, url, build, SiteRecord.from_data).get()


def alias_inventories(context: Context) -> Iterator[tuple[str, str]]:
    """The URLs of each alias's site and of its separate inventory."""
    for alias in context.settings.aliases.values():
        with contextlib.suppress(DocpeekError):
            site = alias.inventory and address_of(alias.location, context, alias.folder)
            if site and (inventory := address_of(alias.inventory, context, alias.folder)):
                yield site.url.rstrip("/") + "/", inventory.url
