"""What goes without saying on a site, and what is beside the point unless a term asks for it."""

import re

from docpeek.analysis.topics import LANGUAGES, is_about_project, is_history
from docpeek.sites.site import Site


def own_names(site: Site) -> set[str]:
    """Its project's name, whole and as it begins, and its programming language's."""
    project = re.sub(r"\s*\(.*| v?\d.*", "", site.project.lower()).strip()
    first = project.partition(" ")[0]
    names = {project, first, first.replace(".", ""), first.partition(".")[0]}
    return {name for name in names if len(name) > 1} | set(LANGUAGES.get(site.names.written_in, ()))


def unasked(site: Site, term: str) -> frozenset[str]:
    """The reasons to demote, and the programming languages, that the term does not excuse."""
    words = set(re.findall(r"\w+", term.lower()))
    is_asked = {
        "history": is_history(term),
        "project": is_about_project(term),
        "deprecated": "deprecat" in term.lower(),
        "private": " _" in f" {term}",
        "links": False,
        "translation": False,
        **{domain: not words.isdisjoint(names) for domain, names in LANGUAGES.items()},
        site.names.written_in: True,
    }
    return frozenset(subject for subject in is_asked if not is_asked[subject])
