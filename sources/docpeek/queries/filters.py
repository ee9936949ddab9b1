"""Telling a filter that matches nothing from a term that matches nothing."""

from collections.abc import Sequence

from docpeek.search.matching import Filter
from docpeek.sites.site import Site


def advice_on(wanted: Filter, sites: Sequence[Site], otherwise: str) -> str:
    if wanted == Filter():
        return otherwise
    kinds = {(entry.role, entry.domain) for site in sites for entry in site.names}
    if any(wanted.admits(*kind) for kind in kinds):
        return "Try without the filter."
    known = sorted(f"{domain}:{role}" if domain else role for role, domain in kinds)
    return f"Nothing there passes the filter. Its domains and roles are: {', '.join(known)}."
