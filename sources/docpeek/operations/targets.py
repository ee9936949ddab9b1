"""Opening the sites that a query's locations mean, and running it on each."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from docpeek.model import limits, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, UnusableIndex
from docpeek.model.query import CONVERTING_OVERTIME
from docpeek.operations.arguments import as_list
from docpeek.operations.companions import with_package
from docpeek.rendering.results import SiteInfo
from docpeek.search.matching import narrowed_to
from docpeek.sites.context import Context
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import PROJECT, address_of
from docpeek.sites.opening import Opened, open_address
from docpeek.sites.site import Site

Value = TypeVar("Value")


def open_location(
    location: str, context: Context, processor: str | None = None, steps: list[str] | None = None
) -> Opened:
    """`steps` collects how a name was resolved."""
    location = os.fspath(location)
    if address := address_of(location, context):
        return open_address(address, context, processor)
    from docpeek.packages.resolver import open_name

    return open_name(location.strip(), context, processor, [] if steps is None else steps)


def locations_of(location: str, also: Sequence[str], context: Context) -> list[str]:
    given = [os.fspath(location), *as_list(also)]
    if PROJECT in given:
        from docpeek.packages.ecosystems import direct_dependencies

        context.policy.check(f"{urls.INSTALLED}:")
        at = given.index(PROJECT)
        given[at : at + 1] = direct_dependencies(context)
    limits.SITES.check(len(given), "The query")
    return list(dict.fromkeys(given))


def on_each_site(
    locations: Sequence[str],
    context: Context,
    processor: str | None,
    work: Callable[[Opened], Value],
    names: Sequence[str],
    only: RoleFilter,
    *,
    is_exact: bool = False,
) -> list[tuple[Opened, Value]]:
    """Of several sites, one that fails costs a warning. The query fails only if all do.

    `names` are the terms that the work is about, each of which may be a name, or else is one
    for certain if `is_exact`.
    """

    def visit(location: str) -> list[tuple[Opened, Value] | DocpeekError]:
        sites = with_package(open_location(location, context, processor), names, is_exact=is_exact)
        return context.query.each(work_on, sites)

    def work_on(opened: Opened) -> tuple[Opened, Value]:
        opened = opened._replace(site=narrowed_to(opened.site, names, only))
        try:
            return opened, work(opened)
        except UnusableIndex as error:  # the damage lay in a part that opening does not read
            context.query.warn(error.problem)
            opened = opened._replace(site=LiveSite(context, opened.site.record))
            return opened, work(opened)

    visits = context.query.each(visit, locations, workers=len(locations))
    outcomes = [o for each in visits for o in (each if isinstance(each, list) else [each])]
    answers = {o[0].site.root: o for o in outcomes if not isinstance(o, DocpeekError)}
    failures = [outcome for outcome in outcomes if isinstance(outcome, DocpeekError)]
    if not answers:
        raise failures[0].reworded("\n".join(map(str, failures))) from failures[0].__cause__
    for failure in failures:
        context.query.skip(failure.problem)
        context.query.extend(-CONVERTING_OVERTIME)  # it may have overrun the others' time to answer
    return list(answers.values())


def _coverage(site: Site, searched: str | None) -> str:
    """What was searched, or else the site's names. It is never full if something was left out."""
    coverage = searched or site.coverage
    if coverage == "full" and site.context.query.left_out_of(site.root):
        return "partial"
    return coverage


def site_info(opened: Opened, coverage: str | None = None) -> SiteInfo:
    site = opened.site
    return SiteInfo(
        site.root,
        site.record.processor,
        _coverage(site, coverage),
        opened.version_found or site.version or None,
        opened.version_wanted or None,
        opened.version_match or None,
    )
