"""What to say when nothing is found, or nothing good."""

from collections.abc import Sequence

from docpeek.model.entries import RoleFilter
from docpeek.model.problems import Problem
from docpeek.model.text import some_of
from docpeek.search.candidates import Candidates
from docpeek.search.matching import nearest_names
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


def nearest_advice(site: Site, name: str, otherwise: str) -> str:
    nearest = ", ".join(entry.name for entry in nearest_names(site, name))
    return f"The nearest names are: {nearest}." if nearest else otherwise


def no_matches(term: str, location: str, nearest: Sequence[str], advice: str) -> Problem:
    about = f" for {term!r}" if term else ""
    offer = f" Nearest names: {', '.join(nearest)}." if nearest else ""
    return Problem("no-matches", f"No matches{about} in {location}.{offer} {advice}", location)


def weak_match(searched: Sequence[Candidates]) -> Problem:
    """Names the words that no site has, and the step that would help the most."""
    unknown = [
        {word.spellings[0] for word in each.units.question.words if not word.is_known}
        for each in searched
    ]
    lacking = sorted(set.intersection(*unknown))
    message = "These matches are weak, and may not hold the answer."
    message += f" Not found in what was searched: {some_of(lacking)}." if lacking else ""
    message += " Ask for one step in a few words that the documentation would use, or guess a name."
    if not any(each.units.likeness for each in searched):
        message += " To search by meaning too: docpeek set-feature-flag semantic on"
    return Problem("weak-match", message)
