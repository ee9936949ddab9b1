"""The sites that a package's metadata links to."""

import re
from collections.abc import Callable

from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.packages.ecosystem import CandidateSite

Links = list[tuple[str, str]]  # each a label and a URL

_LABELS = ("llms$", "documentation|docs", r"home[- _]?page$")
# A repository's page is no documentation site, whatever its label says.
_FORGES = r"https?://(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/"


def sites_among(links: Links) -> list[CandidateSite]:
    found = (url for label in _LABELS for name, url in links if re.match(label, name.lower()))
    return [
        CandidateSite(url, is_own=True)
        for url in dict.fromkeys(found)
        if urls.is_remote(url) and not re.match(_FORGES, url)
    ]


def consulted(
    place: str, ask: Callable[[], list[CandidateSite]], steps: list[str]
) -> list[CandidateSite]:
    """What a place offers, which becomes a step. So does its failure, since others may know."""
    try:
        candidates = ask()
    except DocpeekError as error:
        steps.append(f"{place}: {error}")
        return []
    found = ", ".join(urls.public(candidate.location) for candidate in candidates)
    steps.append(f"{place}: {found or 'names no documentation'}")
    return candidates
