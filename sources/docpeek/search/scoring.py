"""The second step: a score for each of one site's candidates.

A unit that the term names is scored by the closeness of its name, and one that the term describes
by the relevance of its words. The two scales are never compared.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.features import UnitFeatures
from docpeek.model import roles
from docpeek.model.errors import ContentNotFound
from docpeek.model.problems import Problem
from docpeek.model.query import checkpoint
from docpeek.search.candidates import Candidates, PagesRead
from docpeek.search.page_names import closeness_to
from docpeek.search.question import Question
from docpeek.search.relevance import Relevance, by_relevance
from docpeek.sites.lookup import Found, unit_of

_SHARE_OF_THE_BEST = 0.3  # a unit with less relevance than this is not shown
_TRANSLATION = 0.04  # more than anything else tells equal names apart by


class Hit(NamedTuple):
    score: float
    is_named: bool
    load: Callable[[], Found | None]  # an index's pages are read only for the hits that are shown
    question: Question | None = None  # what its preview is to answer, if not just what it is


def score(candidates: Candidates) -> list[Hit]:
    units, only = candidates.units, candidates.only
    foreign = set(filter(candidates.is_foreign, {unit.path for unit in units.features}))
    features = [
        unit._replace(demoted="translation") if unit.path in foreign else unit
        for unit in units.features
    ]
    ranked = by_relevance(units.question, features, units.rarities, units.likeness)
    ranked = [found for found in ranked if only.admits(found.unit.role, found.unit.domain)]
    if not candidates.named and any(not found.is_noise for found in ranked):
        _warn_of_unknown_words(candidates)
    return [*_named(candidates, ranked), *_described(candidates, ranked)]


def _named(candidates: Candidates, ranked: Sequence[Relevance]) -> Iterator[Hit]:
    # Between equally close names, the one that the site says more of, and points at more, wins.
    worth = {
        (unit.path, unit.start): 0.002 * math.log((unit.extent + 1) * (unit.citations + 1))
        for _, unit, _ in ranked
    }
    for nearness, found in _listed(candidates):
        nearness += worth.get((found.page.path, found.unit.start), 0)
        nearness -= _TRANSLATION * candidates.is_foreign(found.page.path)
        is_bare = found.unit.body >= found.unit.end  # a signature, however long, says little
        yield Hit(nearness - 0.015 * is_bare, True, _just(found))
    # A page may define what no catalogue lists, such as a setting in a definition list.
    language = candidates.pages.site.names.language
    unit_closeness = closeness_to(candidates.units.question.term, language)
    for unit in (unit for _, unit, _ in ranked if unit.demoted != "links"):
        checkpoint()
        if (nearness := unit_closeness(unit)) > 0.9:
            is_row = unit.end - unit.start == 1  # often only a summary, with a section behind it
            is_defined = (unit.is_object and not is_row) or language.kind(unit.role) == "term"
            nearness -= 0.07 if is_defined else 0.16
            nearness -= _TRANSLATION * candidates.is_foreign(unit.path)
            load = functools.partial(_load, candidates.pages, unit)
            yield Hit(nearness + worth[unit.path, unit.start], True, load)


def _listed(candidates: Candidates) -> Iterator[tuple[float, Found]]:
    site = candidates.pages.site
    for order, (nearness, entry, _) in enumerate(candidates.named):
        checkpoint()
        if not (page := candidates.pages.page(entry.path)) or not page.lines:
            continue
        try:
            unit = unit_of(site, page, entry)
        except ContentNotFound as error:
            candidates.pages.failures.append(error)
            continue
        proper = page.entry_of(unit) if entry.is_heading and unit.role != roles.PASSAGE else entry
        entry = proper if candidates.only.admits(proper.role, proper.domain) else entry
        bonus = 0.05 * (nearness == 1)  # nothing overtakes the very name
        yield nearness + bonus - order * 0.0001, Found(site, page, unit, entry)


def _described(candidates: Candidates, ranked: Sequence[Relevance]) -> Iterator[Hit]:
    # Beside a name, other results are its relatives, and their summaries say the most.
    question = candidates.units.question
    asked = None if candidates.named and " " not in question.term else question
    for relevance, unit, is_noise in ranked:
        if not is_noise and relevance >= ranked[0].score * _SHARE_OF_THE_BEST:
            yield Hit(relevance, False, functools.partial(_load, candidates.pages, unit), asked)


def _just(found: Found) -> Callable[[], Found]:
    return lambda: found


def _load(pages: PagesRead, features: UnitFeatures) -> Found | None:
    page = pages.page(features.path)
    # An indexed folder may have changed since, and then the features are another unit's.
    units = page.units[features.position : features.position + 1] if page else ()
    if not (page and units and (units[0].start, units[0].end) == (features.start, features.end)):
        return None
    return Found(pages.site, page, units[0], page.entries[features.position])


def _warn_of_unknown_words(candidates: Candidates) -> None:
    site, words = candidates.pages.site, candidates.units.question.words
    unknown = [word.spellings[0] for word in words if not word.is_known]
    if len(unknown) > len(words) / 2 and candidates.units.coverage != "partial":
        message = f"These words are not in the index of {site.root}: {', '.join(unknown)}."
        site.context.query.warn(Problem("unknown-words", message, site.root))
