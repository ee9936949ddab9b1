"""When a package's site needs the package itself beside it."""

from collections.abc import Sequence

from docpeek.analysis.closeness import QUALIFIED
from docpeek.analysis.identifiers import looks_like_code
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, UnresolvedName
from docpeek.model.problems import Problem
from docpeek.search.matching import match_names
from docpeek.search.resolving import resolve
from docpeek.sites.opening import Opened
from docpeek.sites.site import Site


def with_package(opened: Opened, terms: Sequence[str], *, is_exact: bool = False) -> list[Opened]:
    """Return the site, and its package if needed. The surer of the wanted version goes first.

    `is_exact` means that the terms are names to be checked, which only the package can deny.
    """
    if not opened.open_package:
        return [opened]
    site = opened.site
    try:
        is_enough = _is_enough(opened, terms, is_exact)
    except DocpeekError:  # searching the site will say why
        is_enough = False
    try:
        package = None if is_enough else opened.open_package()
    except DocpeekError as error:
        if not isinstance(error, UnresolvedName):  # many a site is of no package
            message = f"The package itself could not be searched beside {site.root}. {error}"
            site.context.query.warn(Problem("site-only", message, site.root))
        return [opened]
    if not package:
        return [opened]
    if package.version_match != "nearest":
        opened = opened._replace(companion=package.site.root)
    return [package, opened] if is_other_version(opened) else [opened, package]


def weight_of(opened: Opened) -> float:
    """Of two like answers, the package's goes before that of a site for another version."""
    return 0.85 if is_other_version(opened) else 1.0


def is_other_version(opened: Opened) -> bool:
    """Of a bare name's site. One that names only the wanted version's series is not."""
    series = opened.version_found.removesuffix(".x")
    is_near = "." in series and opened.version_wanted.startswith(f"{series}.")
    return bool(opened.open_package) and opened.version_match == "nearest" and not is_near


def _is_enough(opened: Opened, terms: Sequence[str], is_exact: bool) -> bool:
    site = opened.site
    if is_other_version(opened) or opened.version_match == "unknown":
        return False
    if site.coverage == "partial" or not site.names.has_inventory:
        return False
    if is_exact:
        return all(resolve(site, term) for term in terms)
    return all(
        resolve(site, term) or _is_named(site, term) for term in filter(looks_like_code, terms)
    )


def _is_named(site: Site, term: str) -> bool:
    return any(match.closeness >= QUALIFIED for match in match_names(site, term, RoleFilter()))
