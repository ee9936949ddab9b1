"""From a content ID to the one unit that it names."""

from docpeek.model import ids, urls
from docpeek.model.errors import ContentNotFound
from docpeek.model.text import clean
from docpeek.operations.advice import nearest_advice
from docpeek.operations.plain_names import open_plain_name
from docpeek.operations.targets import open_location
from docpeek.search.resolving import resolve
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT, Address
from docpeek.sites.lookup import Found, at_entry, at_place, entry_named
from docpeek.sites.opening import Opened, open_address
from docpeek.sites.site import Site


def open_id(
    content_id: str, locations: list[str], context: Context, processor: str | None
) -> tuple[Opened, str]:
    """The site of an ID, and its object. With several locations, or none, the ID's own decides."""
    location = locations[0]
    is_located = location not in ("", PROJECT)
    if is_located and (named := open_plain_name(content_id, location, context, processor)):
        return named
    text = ids.decode(content_id)
    root, name = ids.split(text)
    if root and (len(locations) > 1 or not is_located):
        opened = open_location(root, context, processor)
        name = _within(opened.site, root, name)
        is_named = urls.is_remote(root) and not name.startswith("./")
        if is_named and not opened.site.for_term(name).names.has_inventory:
            from docpeek.packages.inventories import inventory_of_root

            if inventory := inventory_of_root(root, context):
                opened = open_address(Address(f"{root}/"), context, processor, inventory)
        return opened, name
    if not location:
        raise ContentNotFound(
            f"The content ID names {text!r} but no site. Give the location too.", code="bad-id"
        )
    opened = open_location(location, context, processor)
    if root and urls.is_package(root) and opened.open_package:
        opened = opened.open_package()
    own = (opened.site.root, opened.given, location.rstrip("/"))
    root, name = ids.split(text, own)
    if root and root not in own:
        # The location may redirect to a section that is a site by itself too, or be one itself.
        if _leads_into(opened, root) or _has_page(opened, root, name):
            return open_id(content_id, [""], context, processor)
        raise ContentNotFound(
            f"The content ID belongs to {urls.public(root)}, not to {opened.site.root}. "
            "Give that location, or none.",
            opened.site.root,
            "bad-id",
        )
    return opened, _within(opened.site, root, name) if root == opened.given else name


def _leads_into(opened: Opened, root: str) -> bool:
    below = urls.is_remote(root) and urls.relative(opened.site.root, root)
    return bool(below) and f"{opened.place}/".startswith(f"{below}/")


def _has_page(opened: Opened, root: str, name: str) -> bool:
    """Whether the ID is that of a page of the site, written from a root above it."""
    url = f"{root}/{name.removeprefix('./')}"
    return name.startswith("./") and urls.relative(opened.site.root, url) is not None


def _within(site: Site, root: str, name: str) -> str:
    """A page's name in a site that starts above the root which the ID gives it."""
    above = name.startswith("./") and root != site.root and urls.relative(site.root, root)
    return f"./{above}/{name[2:]}" if above else name


def path_in(site: Site, link: str) -> str:
    path = urls.below(site.root, link)
    if path is None:
        raise ContentNotFound(
            f"{link!r} leads outside {site.root}. Use a content ID from a result.",
            site.root,
            "bad-id",
        )
    return path


def look_up(site: Site, name: str) -> Found:
    if name.startswith("./"):
        return at_place(site, path_in(site, name))
    if entry := entry_named(site, name := clean(name)):
        return at_entry(site, entry)
    entries = resolve(site, name)
    if len({entry.url for entry in entries}) == 1:
        return at_entry(site, entries[0])
    advice = nearest_advice(site, name, "Search for it with a term.")
    raise ContentNotFound(f"{site.root} lists no object {name!r}. {advice}", site.root)
