"""Browse and extract."""

import dataclasses
import os
from collections.abc import Sequence

from docpeek.errors import InvalidRequest
from docpeek.queries import assets, documents, lookup
from docpeek.queries.arguments import as_list, check_number, checked_term
from docpeek.queries.filters import advice_on
from docpeek.queries.targets import locations_of, no_matches, on_each_site, site_info
from docpeek.results import ContentQueryResult
from docpeek.search.finder import find
from docpeek.search.matching import Filter, nearest_names
from docpeek.session import Session
from docpeek.sites.locations import PROJECT
from docpeek.sites.opening import open_location


def query_content(
    location: str = "",
    term: str = "",
    *,
    content_id: str | None = None,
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
            anchor that it points at is extracted.
        term: A name, some keywords or a question.
        content_id: What to extract, from an earlier result. The location may then be left out.
        lines_max: The most lines of each document: a few for a preview, all for an extract.
        results_max: The most previews.
        offset: The line at which an extract starts.
        characters_max: About the most characters of each document.
        role: Only entries of this role, such as "function".
        domain: Only entries of this domain, such as "py".
        also: More locations to search.
        processor: The processor to use, in place of the detected one.
        refresh: Ask the site again even if the cache is fresh.
        offline: Make no request.
    """
    location, term = os.fspath(location), checked_term(term)
    check_number("lines_max", lines_max, 0)
    check_number("results_max", results_max, 1)
    check_number("offset", offset, 0)
    check_number("characters_max", characters_max, 1)
    session = Session(refresh=refresh, offline=offline)
    if term and not content_id:
        if offset:
            raise InvalidRequest("An offset continues an extract. Give the content ID with it.")
        sizes = results_max, lines_max, characters_max
        return _browse(session, location, term, also, processor, Filter(role, domain), sizes)

    if content_id:
        opened, name = lookup.open_id(content_id, [location, *as_list(also)], session, processor)
    elif also or location == PROJECT:
        raise InvalidRequest("Give a term to search several sites for.")
    else:
        opened = open_location(location, session, processor)
        name = f"./{opened.place}"
    page, is_asset, file = name.partition(assets.MARK)
    if is_asset and name.startswith("./"):
        page = lookup.path_in(opened.site, page)
        document = assets.extract_asset(opened.site, page, file, offset, lines_max, characters_max)
    else:
        document = documents.extract(
            lookup.look_up(opened.site, name), offset, lines_max, characters_max
        )
    if offset and offset >= document.lines_total:
        raise InvalidRequest(
            f"The offset {offset} is past the end: "
            f"{document.name} has {document.lines_total} lines."
        )
    sites = (site_info(opened),)
    return ContentQueryResult(opened.site.root, term, (document,), sites, session.warnings, True)


def _browse(
    session: Session,
    location: str,
    term: str,
    also: Sequence[str],
    processor: str | None,
    wanted: Filter,
    sizes: tuple[int, int | None, int | None],
) -> ContentQueryResult:
    results_max, lines_max, characters_max = sizes
    locations = locations_of(location, also, session)
    answers = on_each_site(
        locations, session, processor, lambda o: find(o.site, term, wanted, results_max)
    )
    hits = sorted(
        (hit for _, findings in answers for hit in findings.hits), key=lambda hit: -hit.score
    )
    previews = tuple(
        dataclasses.replace(
            documents.preview(hit, lines_max, characters_max),
            site=hit.site.root if len(locations) > 1 else None,
        )
        for hit in hits[:results_max]
    )
    is_refused = "refused" in (warning.code for warning in session.warnings)
    for opened, findings in answers:
        if not previews and findings.is_complete and not is_refused:
            nearest = [entry.name for entry in nearest_names(opened.site, term)]
            wider = (
                ", or read the whole site with docpeek index"
                if findings.coverage == "partial"
                else ""
            )
            advice = advice_on(wanted, [opened.site], f"Try other words{wider}.")
            session.warn(no_matches(term, opened.site.root, nearest, advice))
    sites = tuple(site_info(opened, findings.coverage) for opened, findings in answers)
    shown = PROJECT if location == PROJECT else sites[0].location
    return ContentQueryResult(shown, term, previews, sites, session.warnings)
