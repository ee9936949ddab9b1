"""Answers a question that comes with no location from the project's dependencies."""

import dataclasses
import re
from collections.abc import Sequence

from docpeek.model import limits, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import InvalidRequest, Problem
from docpeek.model.text import some_of
from docpeek.operations.browsing import browse
from docpeek.operations.documents import Size
from docpeek.operations.targets import open_location
from docpeek.packages.project import (
    Dependency,
    Mention,
    commands_in,
    dependencies_of,
    mentions_in,
    raisers_in,
)
from docpeek.rendering.documents import ContentQueryResult
from docpeek.search.matching import narrowed_to
from docpeek.search.resolving import resolve
from docpeek.sites.context import Context

_DOUBTS = ("no-matches", "weak-match", "unknown-words")


def ask(
    context: Context, typed: str, term: str, only: RoleFilter, results_max: int, size: Size
) -> ContentQueryResult:
    """Search the dependencies that a term is about, or else all of them, as one ranking.

    `typed` is the term as it was given, with any traceback.
    """
    context.policy.check(f"{urls.INSTALLED}:")
    query, commands = context.query, commands_in(term, context)
    try:
        dependencies = dependencies_of(context)
    except InvalidRequest:  # a command needs no project
        if not commands:
            raise
        dependencies = []

    def search(some: Sequence[Dependency], words: str) -> ContentQueryResult:
        locations = list(dict.fromkeys(each.location for each in some))
        result = browse(context, locations, words, only, results_max, size, is_project=True)
        # Forty packages that had nothing to say would take more room than the answer.
        wanted = {each.site for each in result.documents} | {gap.location for gap in query.gaps}
        sites = tuple(site for site in result.sites if site.location in wanted)
        return dataclasses.replace(result, term=term, sites=sites or result.sites)

    if raisers := raisers_in(typed, dependencies):
        return search(raisers, term)
    mentions = [
        e for e in mentions_in(term, dependencies, context.project) if _holds(e, term, context)
    ]
    commands = [each for each in commands if all(each.word != other.word for other in mentions)]
    if commands and commands[0].is_sure:
        return search([commands[0].dependency], term)
    if mentions:
        words = _with_real_names(term, mentions, context)
        result = search([each.dependency for each in mentions], words)
        is_doubtful = any(warning.code in _DOUBTS for warning in result.warnings)
        if any(mention.is_sure for mention in mentions) or not is_doubtful:
            return result
        query.withdraw(_DOUBTS)
    dependencies = [each for each in dependencies if not each.is_optional]
    # Where nothing is installed, the releases are all that there is to read.
    installed = [each for each in dependencies if each.is_installed] or dependencies
    if missing := [each for each in dependencies if each not in installed]:
        names = some_of([each.name for each in missing])
        message = (
            f"These dependencies are not installed, and were not searched: {names}. "
            "Install them, or name one in the question."
        )
        query.warn(Problem("not-installed", message))
    limits.DEPENDENCIES.check(len(installed), "The project")
    return search([*installed, *(each.dependency for each in commands)], term)


def location_of_name(name: str, context: Context) -> str:
    """Return the location of the dependency that a full name starts with, or "" if none is sure."""
    context.policy.check(f"{urls.INSTALLED}:")
    mentions = mentions_in(name, dependencies_of(context), context.project)
    return mentions[0].dependency.location if mentions and mentions[0].is_sure else ""


def _holds(mention: Mention, term: str, context: Context) -> bool:
    """Return whether a mention is one. In a question, `secrets.env` is a file and no module's."""
    if mention.is_declared or term == mention.word:
        return True
    site = open_location(mention.dependency.location, context).site
    return narrowed_to(site, [mention.word], RoleFilter()) is not site


def _with_real_names(term: str, mentions: Sequence[Mention], context: Context) -> str:
    """Return a term without the project's aliases, and with its one package called as its site is.

    A search leaves a site's own name out of a question.
    """
    is_about_one = len({each.dependency.location for each in mentions}) == 1
    for dependency, word, _, meant, _ in mentions:
        if not re.search(r"\.|::", word):
            is_plain = is_about_one and not re.match(r"\w.*[/:]", dependency.name)
            meant = word if " " not in term else dependency.name if is_plain else meant
        elif meant != word:
            site = open_location(dependency.location, context).site
            meant = meant if resolve(narrowed_to(site, [meant], RoleFilter()), meant) else word
        term = re.sub(rf"(?<![\w.-]){re.escape(word)}(?![\w-]|\.\w)", meant, term)
    return term
