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
from docpeek.search.calls import form_called
from docpeek.search.candidates import Candidates, PagesRead, Units
from docpeek.search.page_names import closeness_to
from docpeek.search.question import Question
from docpeek.search.relevance import Ranking, by_relevance
from docpeek.search.subjects import unasked
from docpeek.sites.lookup import Found, unit_of

_SHARE_OF_THE_BEST = 0.3  # a unit with less relevance than this is not shown
_TRANSLATED = 0.4  # of its relevance. No labelled question could teach the weights this
_FORM = 0.05  # puts the form that a call asks for before its command
_TRANSLATION = 0.04  # more than anything else tells equal names apart by


class Hit(NamedTuple):
    score: float
    is_named: bool
    load: Callable[[], Found | None]  # an index's pages are read only for the hits that are shown
    question: Question | None = None  # what its preview is to answer, if not just what it is
    confidence: float = 1.0  # the chance that it or one of its site's next few answers


def score(candidates: Candidates) -> list[Hit]:
    def lines_of(unit: UnitFeatures) -> list[str]:
        found = _load(candidates.pages, unit)
        return found.text(own=True) if found else []

    units = _admitted(candidates)
    ranking = by_relevance(units, unasked(candidates.pages.site, units.question.term), lines_of)
    if ranking.units and not candidates.named:
        _warn_of_unknown_words(candidates)
    return [*_named(candidates, units.features), *_described(candidates, ranking)]


def _admitted(candidates: Candidates) -> Units:
    """An index has applied the filter already, so its units keep their places."""
    units, only = candidates.units, candidates.only
    foreign = set(filter(candidates.is_foreign, {unit.path for unit in units.features}))
    features = [
        unit._replace(demoted="translation") if unit.path in foreign else unit
        for unit in units.features
        if not only.is_set or only.admits(unit.role, unit.domain)
    ]
    return units._replace(features=features)


def _named(candidates: Candidates, units: Sequence[UnitFeatures]) -> Iterator[Hit]:
    question = candidates.units.question
    by_place = {(unit.path, unit.start): unit for unit in units} if candidates.named else {}
    for nearness, found in _listed(candidates):
        if features := by_place.get((found.page.path, found.unit.start)):
            nearness += _worth(features)
        nearness -= _TRANSLATION * candidates.is_foreign(found.page.path)
        is_bare = found.unit.body >= found.unit.end  # a signature, however long, says little
        yield Hit(nearness - 0.015 * is_bare, True, _just(found))
        if form := form_called(question.term, found):
            yield Hit(nearness + _FORM, True, _just(form), question)
    # A page may define what no catalogue lists, such as a setting in a definition list.
    language = candidates.pages.site.names.language
    unit_closeness = closeness_to(question.term, language)
    for unit in units:
        if unit.demoted != "links" and (nearness := unit_closeness(unit)) > 0.9:
            checkpoint()
            is_row = unit.end - unit.start == 1  # often only a summary, with a section behind it
            is_defined = (unit.is_object and not is_row) or language.kind(unit.role) == "term"
            nearness -= 0.07 if is_defined else 0.16
            nearness -= _TRANSLATION * candidates.is_foreign(unit.path)
            load = functools.partial(_load, candidates.pages, unit)
            yield Hit(nearness + _worth(unit), True, load)


def _worth(unit: UnitFeatures) -> float:
    """Between equally close names, the one that the site says more of, and points at more, wins."""
    return 0.002 * math.log((unit.extent + 1) * (unit.citations + 1))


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


def _described(candidates: Candidates, ranking: Ranking) -> Iterator[Hit]:
    # Beside a name, other results are its relatives, and their summaries say the most.
    question = candidates.units.question
    asked = None if candidates.named and " " not in question.term else question
    for relevance, unit, _ in ranking.units:
        if relevance >= ranking.units[0].score * _SHARE_OF_THE_BEST:
            load = functools.partial(_load, candidates.pages, unit)
            relevance *= _TRANSLATED if unit.demoted == "translation" else 1
            yield Hit(relevance, False, load, asked, ranking.confidence)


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
