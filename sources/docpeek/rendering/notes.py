"""What is said about an answer as a whole."""

from collections.abc import Sequence

from docpeek.model.problems import Problem
from docpeek.rendering.results import SiteInfo
from docpeek.rendering.style import Style

_COVERAGE = {
    "full": "every page was searched",
    "catalogue": "pages were chosen through the site's own index",
    "partial": "only part of the site was searched",
}


def notes(
    sites: Sequence[SiteInfo], warnings: Sequence[Problem], style: Style, hint: str = ""
) -> str:
    lines = [describe_site(site, style) for site in sites if _is_notable(site, style)]
    lines += [style.field(f"Warning ({warning.code})", warning.message) for warning in warnings]
    return "\n\n".join([*lines, hint] if hint else lines)


def describe_site(site: SiteInfo, style: Style) -> str:
    facts = []
    if site.version_wanted:
        wanted = f"wanted {site.version_wanted}: {site.version_match}"
        facts.append(f"version {site.version or 'not stated'} ({wanted})")
    elif site.version:
        facts.append(f"version {site.version}")
    if style.verbosity == "verbose":
        facts.append(f"read by the {site.processor} processor")
    if style.verbosity == "verbose" or site.coverage == "partial":
        facts.append(_COVERAGE[site.coverage])
    return style.field("Site", ", ".join([site.location, *facts]))


def _is_notable(site: SiteInfo, style: Style) -> bool:
    is_surprising = bool(site.version_wanted) or site.coverage == "partial"
    return (
        is_surprising
        or style.verbosity == "verbose"
        or (style.verbosity == "standard" and bool(site.version))
    )
