"""Words the warnings and suggestions for a query that finds nothing, or nothing good."""

from collections.abc import Sequence

from docpeek.model.entries import RoleFilter
from docpeek.model.errors import Problem
from docpeek.search.matching import nearest_names
from docpeek.sites.site import Site


def advice_on(only: RoleFilter, sites: Sequence[Site], otherwise: str) -> str:
    """Return what to try when nothing matched, or `otherwise` if no filter is set.

    A filter that no entry passes gets a list of the roles that the sites do have.
    """
    if not only.is_set:
        return otherwise
    kinds = {(entry.role, entry.domain) for site in sites for entry in site.names}
    if any(only.admits(*kind) for kind in kinds):
        return "Try without the filter."
    known = sorted(f"{domain}:{role}" if domain else role for role, domain in kinds)
    return f"Nothing there passes the filter. Its domains and roles are: {', '.join(known)}."


def nearest_advice(site: Site, name: str, otherwise: str) -> str:
    """Return a sentence that offers the site's most similar names, or `otherwise` if none is."""
    nearest = ", ".join(entry.name for entry in nearest_names(site, name))
    return f"The nearest names are: {nearest}." if nearest else otherwise


def no_matches(term: str, location: str, nearest: Sequence[str], advice: str) -> Problem:
    """Return the warning that a search found nothing."""
    about = f" for {term!r}" if term else ""
    offer = f" Nearest names: {', '.join(nearest)}." if nearest else ""
    return Problem("no-matches", f"No matches{about} in {location}.{offer} {advice}", location)
