"""Opening the site that a location means."""

import contextlib
import os
from typing import Any, NamedTuple

from docpeek.errors import DocpeekError
from docpeek.fetching.derived import Derived
from docpeek.fetching.reader import Reader
from docpeek.indexing.shelf import find_index
from docpeek.session import Session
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


def open_location(
    location: str, session: Session, processor: str | None = None, steps: list[str] | None = None
) -> Opened:
    """`steps` collects how a name was resolved."""
    location = os.fspath(location)
    if address := address_of(location, session):
        return open_address(address, session, processor)
    from docpeek.resolving.resolver import open_name

    return open_name(location.strip(), session, processor, [] if steps is None else steps)


def open_address(
    address: Address, session: Session, processor: str | None = None, inventory: str = ""
) -> Opened:
    inventory = inventory or _known_inventory(address.url, session)
    if indexed := find_index(address.url, session, processor):
        index, start = indexed
        site = Site(session, index.record, index)
    else:

        def build(reader: Reader) -> dict[str, Any]:
            from docpeek.sites.detection import detect

            return detect(address.url, processor, reader, inventory)

        key = f"site {address.url.rstrip('/')} {processor} {inventory}"
        reader = Reader(session, None, private=True)
        record = Derived(reader, key, address.url, build, dict[str, Any]).get()
        site, start = open_record(record, session), record["start"]
    place = f"{start.partition('#')[0]}#{address.anchor}" if address.anchor else start
    return Opened(site, address.url.rstrip("/"), place)


def _known_inventory(url: str, session: Session) -> str:
    """An alias's separate inventory. A content ID names only the root, and must find it too."""
    for source in session.settings.sources.values():
        with contextlib.suppress(DocpeekError):
            site = source.inventory and address_of(source.location, session, source.folder)
            if site and f"{url}/".startswith(site.url.rstrip("/") + "/"):
                inventory = address_of(source.inventory, session, source.folder)
                return inventory.url if inventory else ""
    return ""


def open_record(record: dict[str, Any], session: Session) -> Site:
    indexed = find_index(record["detection"]["root"], session, record["processor"])
    return Site(session, record, indexed[0] if indexed else None)
