"""A name that is given beside a location, in place of a content ID."""

from docpeek.model import ids
from docpeek.model.entries import RoleFilter, SiteEntry
from docpeek.model.errors import ContentNotFound
from docpeek.model.text import one_line, shorten, some_of
from docpeek.operations.advice import nearest_advice
from docpeek.operations.companions import with_package
from docpeek.operations.targets import open_location
from docpeek.search.matching import match_names, narrowed_to
from docpeek.search.resolving import resolve
from docpeek.sites.context import Context
from docpeek.sites.lookup import entry_named
from docpeek.sites.opening import Opened
from docpeek.sites.site import Site

_SAME_NAME = 0.88  # the closeness of a name's end, in the same spelling
_AS_CLOSE = 0.02


def open_plain_name(
    given: str, location: str, context: Context, processor: str | None
) -> tuple[Opened, str] | None:
    """The site and the object; None if it is an ID. A few short names are base64 of text too."""
    text, name = ids.text_of(given), one_line(given)
    if text.startswith("./") or ids.split(text)[0]:
        return None
    opened = open_location(location, context, processor)
    if text and _meant_by(opened.site, text):
        return None
    if name.startswith("./"):
        return opened, name
    for each in [opened] if text else with_package(opened, [name]):
        if entries := _meant_by(each.site, name):
            return each, _only_one(name, entries, each.site)
    if text:
        return None
    if opened.site.revalidate() and (entries := _meant_by(opened.site, name)):
        return opened, _only_one(name, entries, opened.site)
    site = opened.site.for_term(name)
    raise ContentNotFound(
        f"{shorten(name, 60)!r} is no name that {site.root} lists, and no content ID: "
        f"it is not base64 of text. {nearest_advice(site, name, 'Search for it with a term.')}",
        site.root,
        "bad-id",
    )


def _meant_by(site: Site, name: str) -> list[SiteEntry]:
    site = narrowed_to(site, [name], RoleFilter()).for_term(name)
    if entry := entry_named(site, name):
        return [entry]
    if entries := resolve(site, name):
        return entries
    matches = match_names(site, name, RoleFilter())
    least = max(_SAME_NAME, matches[0].closeness - _AS_CLOSE) if matches else 1
    return [match.entry for match in matches if match.closeness >= least]


def _only_one(name: str, entries: list[SiteEntry], site: Site) -> str:
    names = list(dict.fromkeys(entry.name for entry in entries))
    if names[1:] and len({entry.url for entry in entries}) > 1:
        message = f"{name!r} may be any of: {some_of(names, 10)}. Give one in full."
        raise ContentNotFound(message, site.root)
    return entries[0].object
