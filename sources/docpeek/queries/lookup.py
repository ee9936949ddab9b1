"""From a content ID to the one unit that it names."""

from docpeek import ids
from docpeek.errors import ContentNotFound
from docpeek.fetching import urls
from docpeek.search.finder import Hit
from docpeek.search.matching import nearest_names
from docpeek.session import Session
from docpeek.sites import pages
from docpeek.sites.locations import PROJECT
from docpeek.sites.names import Listing
from docpeek.sites.opening import Opened, open_location
from docpeek.sites.sheets import Sheet
from docpeek.sites.site import Site


def open_id(
    content_id: str, locations: list[str], session: Session, processor: str | None
) -> tuple[Opened, str]:
    """The site of an ID, and its object. With several locations, or none, the ID's own decides."""
    text = ids.decode(content_id)
    root, name = ids.split(text)
    location = locations[0]
    if root and (len(locations) > 1 or location in ("", PROJECT)):
        opened = open_location(root, session, processor)
        if (
            name.startswith("./")
            and opened.site.root != root
            and (above := urls.relative(opened.site.root, root))
        ):
            name = f"./{above}/{name[2:]}"
        return opened, name
    if not location:
        raise ContentNotFound(
            f"The content ID names {text!r} but no site. Give the location too.", code="bad-id"
        )
    opened = open_location(location, session, processor)
    own = (opened.site.root, opened.given, location.rstrip("/"))
    root, name = ids.split(text, own)
    if root and root not in own:
        raise ContentNotFound(
            f"The content ID belongs to {urls.public(root)}, not to {opened.site.root}. "
            "Give that location, or none.",
            opened.site.root,
            "bad-id",
        )
    return opened, name


def path_in(site: Site, link: str) -> str:
    path = urls.below(site.root, link)
    if path is None:
        raise ContentNotFound(
            f"{link!r} leads outside {site.root}. Use a content ID from a result.",
            site.root,
            "bad-id",
        )
    return path


def look_up(site: Site, name: str) -> Hit:
    if name.startswith("./"):
        return at_place(site, path_in(site, name))
    if entry := site.owner(name):
        return at_entry(site, entry)
    nearest = ", ".join(entry.name for entry in nearest_names(site, name))
    advice = f"The nearest names are: {nearest}." if nearest else "Search for it with a term."
    raise ContentNotFound(f"{site.root} has no object {name!r}. {advice}", site.root)


def at_entry(site: Site, entry: Listing) -> Hit:
    sheet = site.sheet(entry.path)
    return Hit(0, site, sheet, _unit(site, sheet, entry), entry, None)


def at_place(site: Site, place: str) -> Hit:
    """What a page's URL, with or without an anchor, stands for."""
    wanted = Listing("", "", place)
    sheet = site.sheet(wanted.path)
    unit = _unit(site, sheet, wanted)
    # `./` is the form of an entry that does not own its name, so such an entry is the one meant.
    here = sorted(
        (e for e in site.names.on_page(wanted.path) if e.url == place), key=lambda e: e.owner
    )
    entry = sheet.entry_of(unit)
    if here and (entry not in here or not here[0].owner):
        entry = here[0]
    return Hit(0, site, sheet, unit, entry, None)


def _unit(site: Site, sheet: Sheet, entry: Listing) -> pages.Unit:
    if not (unit := pages.unit_at(sheet.page, entry.anchor or sheet.fragment)):
        raise site.missing_anchor(entry)
    return unit
