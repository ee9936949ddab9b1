"""The `query_content` operation, which browses for previews or extracts one document."""

import os
from collections.abc import Sequence

from docpeek.model.entries import RoleFilter
from docpeek.model.errors import AccessDenied, ContentNotFound, InvalidRequest
from docpeek.operations import content_ids
from docpeek.operations.arguments import as_list, check_number, checked_term, searched_term
from docpeek.operations.assets import ASSET_MARK, extract_asset
from docpeek.operations.browsing import browse
from docpeek.operations.documents import Size
from docpeek.operations.extracts import PARTS, PARTS_MARK, extract, extract_part
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import locations_of, open_location, site_info
from docpeek.rendering.documents import ContentDocument, ContentQueryResult
from docpeek.search.matching import narrowed_to
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT
from docpeek.sites.site import Site


def query_content(
    location: str = "",
    term: str = "",
    *,
    content_id: str | None = None,
    part: str | None = None,
    lines_max: int | None = None,
    results_max: int = 10,
    offset: int = 0,
    characters_max: int | None = None,
    role: str | None = None,
    domain: str | None = None,
    also: Sequence[str] = (),
    processor: str | None = None,
    refresh: bool = False,
    offline: bool = False,
) -> ContentQueryResult:
    """Browse a site for a term, or extract the object or section of a content ID.

    Args:
        location: A URL, a path or a package name. With neither term nor ID, the page or the
            anchor that it points at is extracted. Without one, the project's dependencies are
            searched.
        term: A name, some keywords, a question, or an error as it was printed.
        content_id: What to extract: an ID from a result, or a plain name beside a location.
        part: Extract only this parameter, field, option or table row, or "examples". In a
            package, "source" is the object's code.
        lines_max: The most lines of each document: a few for a preview, all for an extract.
        results_max: The most previews. There are fewer where the rest are not worth reading.
        offset: The line at which an extract starts.
        characters_max: About the most characters of each document, with its signature.
        role: Only entries of this role, such as "function".
        domain: Only entries of this domain, such as "py".
        also: More locations to search.
        processor: The processor to use, in place of the detected one.
        refresh: Ask the site again even if the cache is fresh.
        offline: Make no request.
    """
    location, typed, term = os.fspath(location), term, searched_term(term)
    part = "" if part is None else checked_term(part, "The part")
    check_number("lines_max", lines_max, 0)
    check_number("results_max", results_max, 1)
    check_number("offset", offset, 0)
    check_number("characters_max", characters_max, 1)
    size = Size(lines_max, characters_max)
    with new_query(processor=processor, refresh=refresh, offline=offline) as context:
        if term and not content_id:
            if offset:
                raise InvalidRequest("An offset continues an extract. Give the content ID with it.")
            if part:
                raise InvalidRequest(
                    "A part is taken from one object. Give its content ID or its name as the "
                    "content ID, in place of the term."
                )
            only = RoleFilter(role, domain)
            if not (location or also):
                from docpeek.operations.asking import ask

                return ask(context, typed, term, only, results_max, size)
            location = location or PROJECT
            locations, is_project = locations_of(location, also, context), location == PROJECT
            return browse(context, locations, term, only, results_max, size, is_project=is_project)
        if content_id:
            locations = [location or _location_of(content_id, context), *as_list(also)]
            resolved, name = content_ids.open_id(content_id, locations, context)
            if name.endswith(PARTS_MARK):
                name, part = name.removesuffix(PARTS_MARK), part or PARTS
            resolved = resolved._replace(site=narrowed_to(resolved.site, [name], RoleFilter()))
        elif also or location == PROJECT:
            raise InvalidRequest("Give a term to search several sites for.")
        else:
            resolved = open_location(location, context)
            name = f"./{resolved.place}"
        site = resolved.site
        site = site.for_term("").without_titles() if name.startswith("./") else site.for_term(name)
        document = _extract_revalidating(site, name, part, offset, size)
        if offset and offset >= document.lines_total:
            raise InvalidRequest(
                f"The offset {offset} is past the end: "
                f"{document.name} has {document.lines_total} lines."
            )
        sites, warnings = (site_info(resolved._replace(site=site)),), context.query.warnings
        return ContentQueryResult(site.root, term, (document,), sites, warnings, _is_extract=True)


def _location_of(content_id: str, context: Context) -> str:
    """Return the dependency that an ID belongs to, if it is a plain name such as `numpy.sum`."""
    if "." not in content_id or content_id.startswith("./"):  # no base64 has a dot
        return ""
    from docpeek.operations.asking import location_of_name

    try:
        return location_of_name(content_id, context)
    except (InvalidRequest, AccessDenied):  # there is no project to look in
        return ""


def _extract_revalidating(
    site: Site, name: str, part: str, offset: int, size: Size
) -> ContentDocument:
    """Extract an object. If it is missing, try again for as long as the cache proves outdated."""
    while True:
        try:
            return _extract(site, name, part, offset, size)
        except ContentNotFound as error:
            if not site.revalidate(error.location):
                raise


def _extract(site: Site, name: str, part: str, offset: int, size: Size) -> ContentDocument:
    """Return the asset, the unit or the part of a unit that a content ID's object names."""
    page, is_asset, file = name.partition(ASSET_MARK)
    if is_asset and name.startswith("./"):
        if part:
            raise InvalidRequest("A file has no parts. Extract it without one.")
        return extract_asset(site, content_ids.path_in(site, page), file, offset, size)
    section = content_ids.look_up(site, name)
    if not section.page.lines:
        raise ContentNotFound(
            f"{section.page.url} is empty, or holds only navigation. Search the site with a term.",
            section.page.url,
            "no-content",
        )
    return extract_part(section, part, offset, size) if part else extract(section, offset, size)
