"""The second step of a search: turns one site's candidates into scored hits.

A unit that the term names is scored by the similarity of its name, and one that the term describes
by `ranking`. The two scales are never compared.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docpeek.analysis.categories import (
    TEST_HELPER,
    asks_about_tests,
    demoted_categories,
    is_test_helper,
)
from docpeek.analysis.features import UnitFeatures, parameters_of
from docpeek.analysis.parts import Piece
from docpeek.model import roles, urls
from docpeek.model.errors import ContentNotFound, Problem, ProcessorInavailability
from docpeek.model.query import checkpoint
from docpeek.search.calls import form_called
from docpeek.search.candidates import Candidates, PagesRead, RetrievedUnits
from docpeek.search.matching import unit_matcher
from docpeek.search.question import Question
from docpeek.search.ranking import Ranking, Source, rank_units
from docpeek.search.ranking_features import FeatureExtractor
from docpeek.sites.site import LocatedSection, unit_of

# For the units that a term describes:
_SHARE_OF_BEST_MIN = 0.3  # one with less of the best score is not shown
_TRANSLATION_FACTOR = 0.4  # set by hand, since no labelled question could teach the weights this
# For the units that a term names:
_EXACT_NAME_BONUS = 0.05  # so that nothing overtakes it
_CALLED_FORM_BONUS = 0.05  # puts the form that a call asks for before its command
_TRANSLATION_PENALTY = 0.04  # more than anything else tells equal names apart by
_NO_TEXT_PENALTY = 0.015  # a signature alone, however long, says little


class Hit(NamedTuple):
    """One search result, before its text is loaded."""

    score: float
    is_named: bool  # whether the term is its name, and not a description of it
    load: Callable[[], LocatedSection | None]  # so an index reads only the pages that are shown
    question: Question | None = None  # what its preview is to answer, if not just what it is
    confidence: float = 1.0  # the chance that it or one of its site's next few answers
    part: Piece | None = None  # the parameter or the code by which it was found


def score(sites: Sequence[Candidates]) -> list[list[Hit]]:
    """Return each site's hits: for the units that the term names, then those that it describes."""
    sources = list(map(_source_of, sites))
    ranking, hits = rank_units(sources), []
    if ranking.units and not any(candidates.named for candidates in sites):
        _warn_of_unknown_words(sites)
    for candidates, source in zip(sites, sources, strict=True):
        named = _catalogue_name_hits(candidates, source.units.features)
        on_pages = _page_name_hits(candidates, source.units.features)
        hits.append([*named, *on_pages, *_ranked_hits(candidates, source, ranking)])
    return hits


def _source_of(candidates: Candidates) -> Source:
    def lines_of(unit: UnitFeatures) -> list[str]:
        located = _load(candidates.pages, unit, in_full=False)
        return located.text(own=True) if located else []

    units = _admitted(candidates)
    demoted = demoted_categories(units.question.term, candidates.pages.site.names.written_in)
    return Source(units, FeatureExtractor(units, demoted), lines_of)


def _admitted(candidates: Candidates) -> RetrievedUnits:
    """Return the units that pass the role filter, and then those of their parameters that may fit.

    The units of foreign pages and a package's test helpers are marked. An index has applied the
    filter already, so its units keep their places, as its vectors need.
    """
    units, only, term = candidates.units, candidates.only, candidates.units.question.term
    foreign = set(filter(candidates.is_foreign, {unit.path for unit in units.features}))
    hides_helpers = urls.is_package(candidates.pages.site.root) and not asks_about_tests(term)
    features = [
        unit._replace(demoted="translation")
        if unit.path in foreign
        else unit._replace(demoted=TEST_HELPER)
        if hides_helpers and is_test_helper(unit.name)
        else unit
        for unit in units.features
        if not only.is_set or only.admits(unit.role, unit.domain)
    ]
    if candidates.named and " " not in term:
        return units._replace(features=features)
    stems = {stem for word in units.question.words for stem in word.own_stems}
    parameters = [p for unit in features if unit.parameters for p in parameters_of(unit, stems)]
    return units._replace(features=features + parameters)


def _catalogue_name_hits(candidates: Candidates, units: Sequence[UnitFeatures]) -> Iterator[Hit]:
    """Yield a hit for each entry that the term names, and for the form that it calls, if any."""
    question = candidates.units.question
    by_place = {(u.path, u.start): u for u in units if not u.part} if candidates.named else {}
    for similarity, located in _located_matches(candidates):
        is_bare_module = (
            located.unit.role == "module" and located.declared and not located.symbol.doc
        )
        if is_bare_module and question.term != located.entry.name and question.term.isalpha():
            continue  # a plain word is a topic, of which such a module says nothing
        if features := by_place.get((located.page.path, located.unit.start)):
            similarity += _prominence(features)
        similarity -= _TRANSLATION_PENALTY * candidates.is_foreign(located.page.path)
        has_no_text = located.unit.body >= located.unit.end
        yield Hit(similarity - _NO_TEXT_PENALTY * has_no_text, True, _loaded(located))
        if form := form_called(question.term, located):
            yield Hit(similarity + _CALLED_FORM_BONUS, True, _loaded(form), question)


def _page_name_hits(candidates: Candidates, units: Sequence[UnitFeatures]) -> Iterator[Hit]:
    """Yield a hit for each unit that has the name on its page, whether or not a catalogue lists it.

    A setting in a definition list is such a unit. It scores below an entry of the same name.
    """
    language = candidates.pages.site.names.language
    similarity_of = unit_matcher(candidates.units.question.term, language)
    for unit in units:
        if unit.demoted != "links" and (similarity := similarity_of(unit)) > 0.9:
            checkpoint()
            is_row = unit.end - unit.start == 1  # often only a summary, with a section behind it
            is_definition = (unit.is_object and not is_row) or language.kind(unit.role) == "term"
            similarity -= 0.07 if is_definition else 0.16
            similarity -= _TRANSLATION_PENALTY * candidates.is_foreign(unit.path)
            load = functools.partial(_load, candidates.pages, unit)
            yield Hit(similarity + _prominence(unit), True, load, part=_part_of(unit))


def _ranked_hits(candidates: Candidates, source: Source, ranking: Ranking) -> Iterator[Hit]:
    """Yield a hit for each of a site's ranked units that comes near enough to the best."""
    # Beside a name, the other results are its relatives, and their summaries say the most.
    question = candidates.units.question
    previewed = None if candidates.named and " " not in question.term else question
    for each in ranking.units:
        is_near_best = each.relevance >= ranking.units[0].relevance * _SHARE_OF_BEST_MIN
        if each.source is source and is_near_best:
            load = functools.partial(_load, candidates.pages, unit := each.unit)
            factor = _TRANSLATION_FACTOR if unit.demoted == "translation" else 1
            relevance = each.relevance * factor
            yield Hit(relevance, False, load, previewed, ranking.confidence, _part_of(unit))


def _part_of(unit: UnitFeatures) -> Piece | None:
    return Piece(unit.part, []) if unit.part else None


def _prominence(unit: UnitFeatures) -> float:
    """Return a tie-breaker between equal names: more for a long text, or one with more links."""
    return 0.002 * math.log((unit.extent + 1) * (unit.citations + 1))


def _located_matches(candidates: Candidates) -> Iterator[tuple[float, LocatedSection]]:
    """Yield the score and the unit of each matched entry. A missing anchor counts as a failure."""
    site = candidates.pages.site
    for order, (similarity, entry, _) in enumerate(candidates.named):
        checkpoint()
        if not (page := candidates.pages.page(entry.path)) or not page.lines:
            continue
        try:
            unit = unit_of(site, page, entry)
        except ContentNotFound as error:
            candidates.pages.failures.append(error)
            continue
        # A label is shown as the unit that it points at.
        own = page.entry_of(unit) if entry.is_heading and unit.role != roles.PASSAGE else entry
        entry = own if candidates.only.admits(own.role, own.domain) else entry
        bonus = _EXACT_NAME_BONUS * (similarity == 1)
        yield similarity + bonus - order * 0.0001, LocatedSection(site, page, unit, entry)


def _loaded(located: LocatedSection) -> Callable[[], LocatedSection]:
    """Return a `Hit.load` for a unit that is at hand already."""
    return lambda: located


def _load(pages: PagesRead, unit: UnitFeatures, *, in_full: bool = True) -> LocatedSection | None:
    """Return the unit that some features describe, or None if its page is unreadable or changed.

    Without `in_full`, the outline from which it was indexed will do.
    """
    site, outline = pages.site, pages.site.outline(unit.path)
    page = outline or pages.page(unit.path)
    # An indexed folder may have changed since, and then the features are another unit's.
    found = page.units[unit.position : unit.position + 1] if page else ()
    if not (page and found and (found[0].start, found[0].end) == (unit.start, unit.end)):
        return None
    entry = page.entries[unit.position]
    if not (outline and in_full):
        return LocatedSection(site, page, found[0], entry)
    try:
        page = site.page(f"{unit.path}#{found[0].anchor}")
        return LocatedSection(site, page, unit_of(site, page, entry), entry)
    except ProcessorInavailability as error:
        pages.failures.append(error)
        return None


def _warn_of_unknown_words(sites: Sequence[Candidates]) -> None:
    """Warn if the sites, as far as their whole text is known, lack most of the question's words."""
    unknown, site = unknown_words(sites), sites[0].pages.site
    is_sure = all(candidates.units.coverage != "partial" for candidates in sites)
    if is_sure and len(unknown) > len(sites[0].units.question.words) / 2:
        where = "any of the sites" if sites[1:] else site.root
        message = f"These words are not in the index of {where}: {', '.join(unknown)}."
        site.context.query.warn(Problem("unknown-words", message, None if sites[1:] else site.root))


def unknown_words(sites: Sequence[Candidates]) -> list[str]:
    """Return the words of the question that none of the sites is known to have."""
    first, *others = (
        [word.spellings[0] for word in each.units.question.words if not word.is_known]
        for each in sites
    )
    return [word for word in first if all(word in other for other in others)]
