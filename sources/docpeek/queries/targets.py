"""Running one query on one site or on several."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from docpeek import limits
from docpeek.errors import DocpeekError, Problem
from docpeek.queries.arguments import as_list
from docpeek.results import SiteInfo
from docpeek.session import Session
from docpeek.sites.locations import PROJECT
from docpeek.sites.opening import Opened, open_location

Value = TypeVar("Value")


def locations_of(location: str, also: Sequence[str], session: Session) -> list[str]:
    given = [os.fspath(location), *as_list(also)]
    if PROJECT in given:
        from docpeek.resolving.dependencies import direct_dependencies

        session.scope.policy.check("installed:")
        at = given.index(PROJECT)
        given[at : at + 1] = direct_dependencies(session.project)
    limits.SITES.check(len(given), "The query")
    return list(dict.fromkeys(given))


def on_each_site(
    locations: Sequence[str],
    session: Session,
    processor: str | None,
    work: Callable[[Opened], Value],
) -> list[tuple[Opened, Value]]:
    """Of several sites, one that fails costs a warning. The query fails only if all do."""

    def visit(location: str) -> tuple[Opened, Value]:
        opened = open_location(location, session, processor)
        return opened, work(opened)

    outcomes = session.each(visit, locations, workers=len(locations))
    answers = {o[0].site.root: o for o in outcomes if not isinstance(o, DocpeekError)}
    failures = [outcome for outcome in outcomes if isinstance(outcome, DocpeekError)]
    if not answers:
        failures[0].args = ("\n".join(map(str, failures)),)
        raise failures[0]
    for failure in failures:
        session.warn(failure.problem)
    return list(answers.values())


def site_info(opened: Opened, coverage: str | None = None) -> SiteInfo:
    site = opened.site
    return SiteInfo(
        site.root,
        site.processor,
        coverage or site.coverage,
        opened.version_found or site.version or None,
        opened.version_wanted or None,
        opened.version_match or None,
    )


def no_matches(term: str, location: str, nearest: Sequence[str], advice: str) -> Problem:
    about = f" for {term!r}" if term else ""
    offer = f" Nearest names: {', '.join(nearest)}." if nearest else ""
    return Problem("no-matches", f"No matches{about} in {location}.{offer} {advice}", location)
