"""Finds the site and the one unit that a content ID names.

An ID is base64 of `ROOT:OBJECT`, where the object is a name or a `./path#anchor`. Beside a
location, the caller may give a plain name in place of an ID.
"""

from docpeek.model import ids, urls
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound
from docpeek.model.text import clean, one_line, shorten, some_of
from docpeek.operations.advice import nearest_advice
from docpeek.operations.targets import open_location, with_package
from docpeek.search.matching import match_names, narrowed_to
from docpeek.search.resolving import resolve
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT, Address, ResolvedLocation, open_address
from docpeek.sites.site import LocatedSection, Site, entry_named, locate_entry, locate_place

_SIMILARITY_MIN = 0.88  # reached when the term is the end of a name, in the same spelling
_TIE_MARGIN = 0.02  # a match this near to the best one makes a name ambiguous


def open_id(
    content_id: str, locations: list[str], context: Context
) -> tuple[ResolvedLocation, str]:
    """Open the site of a content ID, and return it with the ID's object.

    With one location, the ID must belong to that site. With several or none, the root in the ID
    says which site to open.
    """
    location = locations[0]
    is_located = location not in ("", PROJECT)
    if is_located and (named := _open_plain_name(content_id, location, context)):
        return named
    text = ids.decode(content_id)
    root, name = ids.split(text)
    if root and (len(locations) > 1 or not is_located):
        resolved = open_location(root, context)
        name = _rebased(resolved.site, root, name)
        is_named = urls.is_remote(root) and not name.startswith("./")
        # An ID does not say where its site's inventory is, if that is kept apart from the site.
        if is_named and not resolved.site.for_term(name).names.has_inventory:
            from docpeek.packages.inventories import inventory_of_root

            if inventory := inventory_of_root(root, context):
                resolved = open_address(Address(f"{root}/"), context, inventory)
        return resolved, name
    if not location:
        raise ContentNotFound(
            f"The content ID names {text!r} but no site. Give the location too.", code="bad-id"
        )
    # An ID of a package or of its site needs no repository, even where that stands in for the site.
    is_other = bool(root) and not any(map(urls.is_repository, (root or "", location)))
    resolved = open_location(location, context, for_names=is_other)
    if root and root in resolved.related([root]):
        return open_id(content_id, [""], context)
    if root and urls.is_package(root) and root != resolved.site.root and resolved.open_package:
        resolved = resolved.open_package()
    own = (resolved.site.root, resolved.given, location.rstrip("/"))
    root, name = ids.split(text, own)
    if root and root not in own:
        # The location may redirect to a section that is a site by itself too, or be one itself.
        is_inside = _redirects_into(resolved, root) or _has_page(resolved, root, name)
        if is_inside or any(f"{root}@".startswith(f"{r}@") for r in resolved.related([root])):
            return open_id(content_id, [""], context)
        raise ContentNotFound(
            f"The content ID belongs to {urls.public(root)}, not to {resolved.site.root}. "
            "Give that location, or none.",
            resolved.site.root,
            "bad-id",
        )
    return resolved, _rebased(resolved.site, root, name) if root == resolved.given else name


def _redirects_into(resolved: ResolvedLocation, root: str) -> bool:
    """Return whether the location led to a page at or below `root`, inside its own site."""
    below = urls.is_remote(root) and urls.relative(resolved.site.root, root)
    return bool(below) and f"{resolved.place}/".startswith(f"{below}/")


def _has_page(resolved: ResolvedLocation, root: str, name: str) -> bool:
    """Return whether an ID with a root above the site's still names one of the site's pages."""
    url = f"{root}/{name.removeprefix('./')}"
    return name.startswith("./") and urls.relative(resolved.site.root, url) is not None


def _rebased(site: Site, root: str, name: str) -> str:
    """Return an ID's object as the site names it, where the site's root lies above the ID's.

    With the root `/docs/api` in a site at `/docs`, `./a.html` becomes `./api/a.html`.
    """
    above = name.startswith("./") and root != site.root and urls.relative(site.root, root)
    return f"./{above}/{name[2:]}" if above else name


def path_in(site: Site, link: str) -> str:
    """Return a link as a path below the site's root, or raise if it leads outside."""
    path = urls.below(site.root, link)
    if path is None:
        raise ContentNotFound(
            f"{link!r} leads outside {site.root}. Use a content ID from a result.",
            site.root,
            "bad-id",
        )
    return path


def look_up(site: Site, name: str) -> LocatedSection:
    """Return the unit that an ID's object names, or raise with the nearest names."""
    if name.startswith("./"):
        return locate_place(site, path_in(site, name))
    if entry := entry_named(site, name := clean(name)):
        return locate_entry(site, entry)
    entries = resolve(site, name)
    if len({entry.url for entry in entries}) == 1:
        return locate_entry(site, entries[0])
    advice = nearest_advice(site, name, "Search for it with a term.")
    raise ContentNotFound(f"{site.root} lists no object {name!r}. {advice}", site.root)


def _open_plain_name(
    given: str, location: str, context: Context
) -> tuple[ResolvedLocation, str] | None:
    """Return the site and the object that a plain name means, or None if `given` is an ID.

    A few short names are base64 of text too. Those count as IDs unless only the name is found.
    """
    decoded, name = ids.text_of(given), one_line(given)  # `decoded` is empty if it is no ID
    if decoded.startswith("./") or ids.split(decoded)[0]:
        return None
    resolved = open_location(location, context)
    if decoded and _entries_meant_by(resolved.site, decoded):
        return None
    if name.startswith("./"):
        return resolved, name
    for each in [resolved] if decoded else with_package(resolved, [name]):
        if entries := _entries_meant_by(each.site, name):
            return each, _sole_object(name, entries, each.site)
    if decoded:
        return None
    if resolved.site.revalidate() and (entries := _entries_meant_by(resolved.site, name)):
        return resolved, _sole_object(name, entries, resolved.site)
    site = resolved.site.for_term(name)
    raise ContentNotFound(
        f"{shorten(name, 60)!r} is no name that {site.root} lists, and no content ID. "
        f"{nearest_advice(site, name, 'Search for it with a term.')}",
        site.root,
        "bad-id",
    )


def _entries_meant_by(site: Site, name: str) -> list[SiteEntry]:
    """Return the entries that a name may mean: exact, by alias or inheritance, or by its end."""
    site = narrowed_to(site, [name], RoleFilter()).for_term(name)
    if entry := entry_named(site, name):
        return [entry]
    if entries := resolve(site, name):
        return entries
    matches = match_names(site, name, RoleFilter())
    least = max(_SIMILARITY_MIN, matches[0].similarity - _TIE_MARGIN) if matches else 1
    return [match.entry for match in matches if match.similarity >= least]


def _sole_object(name: str, entries: list[SiteEntry], site: Site) -> str:
    """Return the object of the entries, or raise if they are different things."""
    names = list(dict.fromkeys(entry.name for entry in entries))
    if names[1:] and len({entry.url for entry in entries}) > 1:
        message = f"{name!r} may be any of: {some_of(names, 10)}. Give one in full."
        raise ContentNotFound(message, site.root)
    return entries[0].object
