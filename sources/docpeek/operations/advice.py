"""What to say when nothing is found."""

from collections.abc import Sequence

from docpeek.model.entries import RoleFilter
from docpeek.model.problems import Problem
from docpeek.sites.site import Site


def advice_on(only: RoleFilter, sites: Sequence[Site], otherwise: str) -> str:
    """Tells a filter that matches nothing from a term that matches nothing."""
    if not only.is_set:
        return otherwise
    kinds = {(entry.role, entry.domain) for site in sites for entry in site.names}
    if any(only.admits(*kind) for kind in kinds):
        return "Try without the filter."
    known = sorted(f"{domain}:{role}" if domain else role for role, domain in kinds)
    return f"Nothing there passes the filter. Its domains and roles are: {', '.join(known)}."


def no_matches(term: str, location: str, nearest: Sequence[str], advice: str) -> Problem:
    about = f" for {term!r}" if term else ""
    offer = f" Nearest names: {', '.join(nearest)}." if nearest else ""
    return Problem("no-matches", f"No matches{about} in {location}.{offer} {advice}", location)
