"""Opens the sites that a query's locations stand for, and runs the query on each.

A package's bare name can stand for two sites: its documentation, and its own files. The files are
added only when the documentation cannot answer for the version that is wanted.
"""

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from docpeek.analysis.identifiers import QUALIFIED, looks_like_code
from docpeek.model import limits, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, Problem, UnresolvedName, grouped
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import CONVERTING_OVERTIME
from docpeek.operations.arguments import as_list
from docpeek.rendering.reports import SiteInfo
from docpeek.search.matching import match_names, narrowed_to
from docpeek.search.resolving import resolve
from docpeek.sites.context import Context
from docpeek.sites.locations import PROJECT, ResolvedLocation, address_of, open_address

Value = TypeVar("Value")
Outcome = tuple[ResolvedLocation, Value] | DocpeekError  # of some work on one site

# A package's name that could be a path or have a prefix: `net/http`, `org.jsoup:jsoup@1.15`
_LONG_NAME = lazy_pattern(r"\w[\w.-]*([/:]\w[\w.-]*)+(@[\w.+-]+)?")


def open_location(
    location: str, context: Context, steps: list[str] | None = None, *, for_names: bool = False
) -> ResolvedLocation:
    """Open the site that a URL, a path or a name stands for.

    `steps` collects, in words, how a name was resolved. `for_names` means that only the names of
    an API matter, and a repository's documents list none.
    """
    location, steps = os.fspath(location), [] if steps is None else steps
    if urls.is_repository(location.strip()):
        from docpeek.packages.repositories import open_repository

        return open_repository(location, context, steps, for_names=for_names)
    address = address_of(location, context)
    if _LONG_NAME.fullmatch(location) and not urls.is_package(location):
        from docpeek.packages.ecosystems import with_prefix

        is_there = address and os.path.exists(urls.to_path(address.url))
        if named := not is_there and with_prefix(location, context):
            address, location = None, named
    if address:
        return open_address(address, context)
    from docpeek.packages.resolver import open_name

    return open_name(location.strip(), context, steps, for_names=for_names)


def locations_of(location: str, also: Sequence[str], context: Context) -> list[str]:
    """Return a query's distinct locations, with `@project` replaced by its dependencies."""
    given = [os.fspath(location), *as_list(also)]
    if PROJECT in given:
        from docpeek.packages.project import declared_dependencies

        context.policy.check(f"{urls.INSTALLED}:")
        at = given.index(PROJECT)
        given[at : at + 1] = [location for _, location in declared_dependencies(context)]
    limits.SITES.check(len(given), "The query")
    return list(dict.fromkeys(given))


def open_sites(
    locations: Sequence[str],
    context: Context,
    names: Sequence[str],
    only: RoleFilter,
    *,
    is_exact: bool = False,
) -> list[ResolvedLocation | DocpeekError]:
    """Open the distinct sites of all the locations, side by side. One that fails gives its error.

    `names` are the terms that the query is about. Each may be a name, and is one for certain if
    `is_exact`.
    """

    def visit(location: str) -> list[ResolvedLocation | DocpeekError]:
        resolved = open_location(location, context, for_names=is_exact)
        return context.query.parallel_map(narrow, with_package(resolved, names, is_exact=is_exact))

    def narrow(resolved: ResolvedLocation) -> ResolvedLocation:
        site = narrowed_to(resolved.site, names, only)
        return resolved._replace(site=site, is_narrowed=site is not resolved.site)

    visits = context.query.parallel_map(visit, locations, workers=limits.SITES.most)
    opened = (o for each in visits for o in (each if isinstance(each, list) else [each]))
    return list({o if isinstance(o, DocpeekError) else o.site.root: o for o in opened}.values())


def answers_among(
    outcomes: Sequence[Outcome[Value]], context: Context
) -> list[tuple[ResolvedLocation, Value]]:
    """Return the sites that gave a result. Those that failed cost a warning, unless all did."""
    answers = [outcome for outcome in outcomes if not isinstance(outcome, DocpeekError)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, DocpeekError)]
    if not answers:
        problems = grouped([failure.problem for failure in failures])
        message = "\n".join(problem.message for problem in problems)
        raise failures[0].reworded(message) from failures[0].__cause__
    for failure in failures:
        context.query.skip(failure.problem)
        context.query.extend(-CONVERTING_OVERTIME)  # it may have overrun the others' time to answer
    return answers


def on_each_site(
    sites: Sequence[ResolvedLocation | DocpeekError],
    context: Context,
    work: Callable[[ResolvedLocation], Value],
) -> list[tuple[ResolvedLocation, Value]]:
    """Run `work` on sites side by side, and return each with its result, as `answers_among`."""

    def work_on(resolved: ResolvedLocation | DocpeekError) -> tuple[ResolvedLocation, Value]:
        if isinstance(resolved, DocpeekError):
            raise resolved
        return resolved, work(resolved)

    return answers_among(context.query.parallel_map(work_on, sites, workers=len(sites)), context)


def site_info(resolved: ResolvedLocation, coverage: str | None = None) -> SiteInfo:
    """Return what a result says about one of its sites.

    `coverage` is that of the search, and defaults to that of the site's names. It is never "full"
    if something was left out.
    """
    site = resolved.site
    coverage = coverage or site.coverage
    if coverage == "full" and site.context.query.left_out_of(site.root):
        coverage = "partial"
    return SiteInfo(
        site.root,
        site.record.processor,
        coverage,
        resolved.version_found or site.version or None,
        resolved.version_wanted or None,
        resolved.version_match or None,
    )


def with_package(
    resolved: ResolvedLocation, terms: Sequence[str], *, is_exact: bool = False
) -> list[ResolvedLocation]:
    """Return the sites on which a location is searched for some terms.

    `is_exact` means that the terms are names to be checked, which only a package can deny.
    """
    sites, context = _with_own_files(resolved, terms, is_exact), resolved.site.context
    related = [location for each in sites for location in each.related(terms)]
    return sites + [open_location(each, context)._replace(is_companion=True) for each in related]


def _with_own_files(
    resolved: ResolvedLocation, terms: Sequence[str], is_exact: bool
) -> list[ResolvedLocation]:
    """Return a bare name's site, and the package's own files too if the site is not enough.

    The one that is more surely of the wanted version goes first.
    """
    if not resolved.open_package:
        return [resolved]
    site = resolved.site
    with contextlib.suppress(DocpeekError):  # searching the site will say why it fails
        if _site_suffices(resolved, terms, is_exact):
            return [resolved]
    try:
        package = resolved.open_package()
    except DocpeekError as error:
        if not isinstance(error, UnresolvedName):  # many sites belong to no package
            message = f"The package itself could not be searched beside {site.root}. {error}"
            site.context.query.warn(Problem("site-only", message, site.root))
        return [resolved]
    if package.version_match != "nearest":
        resolved = resolved._replace(package_root=package.site.root)
    return [package, resolved] if resolved.is_other_version else [resolved, package]


def score_factor(resolved: ResolvedLocation) -> float:
    """Return the factor for the scores of a site's hits.

    Of two like answers, the package's goes before that of a site for another version, and
    before that of a location which was only opened beside it.
    """
    return 0.85 if resolved.is_other_version or resolved.is_companion else 1.0


def _site_suffices(resolved: ResolvedLocation, terms: Sequence[str], is_exact: bool) -> bool:
    """Return whether the site is of the right version, and has every name among the terms."""
    site = resolved.site
    if resolved.is_other_version or resolved.version_match == "unknown":
        return False
    if site.coverage == "partial" or not site.names.has_inventory:
        return False
    if is_exact:
        return all(resolve(site, term) for term in terms)
    return all(
        resolve(site, name)
        or any(match.similarity >= QUALIFIED for match in match_names(site, name, RoleFilter()))
        for name in filter(looks_like_code, terms)
    )
