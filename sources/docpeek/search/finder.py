"""One site's answers to a term: the entries that it names, then the units that it describes."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.errors import Problem, UnusableIndex
from docpeek.markdown import syntax
from docpeek.search import matching
from docpeek.search.cards import Card, CardVocabulary
from docpeek.search.choosing import Reading
from docpeek.search.identifiers import key_of, looks_like_code, segments
from docpeek.search.matching import Filter, Match
from docpeek.search.question import Question, Vocabulary, parse_question
from docpeek.search.ranking import Scored, rank
from docpeek.sites import pages
from docpeek.sites.names import Listing
from docpeek.sites.pages import Unit
from docpeek.sites.sheets import Sheet
from docpeek.sites.site import Site

_NAMED_PAGES_MAX = 5
_NAMED = 10.0  # added to a name's closeness, to put it above every score of words


class Hit(NamedTuple):
    score: float
    site: Site
    sheet: Sheet
    unit: Unit
    entry: Listing
    question: Question | None  # None if the term is its name


class Findings(NamedTuple):
    hits: list[Hit]
    coverage: str
    is_complete: bool  # False if a page that might hold an answer could not be read


def find(site: Site, term: str, wanted: Filter, most: int) -> Findings:
    search = _Search(site, term, wanted)
    reading = search.reading
    try:
        hits = list(itertools.islice(_distinct(search.hits()), most))
    except UnusableIndex as error:
        site.drop_index(error)
        return find(site, term, wanted, most)
    if reading.failures and not (hits or reading.sheets):
        raise reading.failures[0]
    site.session.warn_of_each_kind([failure.problem for failure in reading.failures])
    coverage = "partial" if reading.failures else reading.coverage
    gap = site.index and site.index.facts["gap"]
    if gap:
        message = f"The index of {site.root} lacks some pages. {gap} Run docpeek index again."
        site.session.warn(Problem("partial-index", message, site.root))
    return Findings(hits, coverage, not (reading.failures or gap))


class _Search:
    def __init__(self, site: Site, term: str, wanted: Filter) -> None:
        self.site, self.term, self.wanted = site, term, wanted
        self.reading = Reading(site)

    def hits(self) -> Iterator[Hit]:
        """Best first. Pages of an indexed site are loaded only for the hits that are taken."""
        matches, vocabulary = self._match()
        named = self._leading(matches)
        self.reading.read([match.entry.path for match in named])
        question = parse_question(self.term, vocabulary)
        if vocabulary and not self.site.index:
            self.reading.choose(question, self.wanted)
            if self.site.word_map.coverage == "partial":  # the pages know more words than titles do
                read = [sheet.cards for sheet in self.reading.sheets.values()]
                question = parse_question(self.term, CardVocabulary(read))
        ranked = self._rank(question)
        if not named and any(not scored.is_noise for scored in ranked):
            self._warn_of_unknown_words(question)
        yield from sorted(self._named_hits(named, ranked), key=lambda hit: -hit.score)
        # Beside a name, other results are its relatives, and their summaries say the most.
        asked = None if named and " " not in self.term else question
        for score, card, is_noise in ranked:
            if score < ranked[0].score * 0.3:
                return
            if not is_noise and (hit := self._hit(score, card, asked)):
                yield hit

    def _match(self) -> tuple[list[Match], Vocabulary | None]:
        """The names that the term means and, unless one of them settles it, the site's words."""
        site, term = self.site, self.term
        matches = matching.match_names(site, term, self.wanted)
        best = matches[0].closeness if matches else 0.0
        is_code = looks_like_code(term)
        if is_code and best < matching.QUALIFIED:
            typos = matching.match_typos(site, term, self.wanted)
            matches = sorted(matches + typos, key=lambda match: -match.closeness)
        if site.index:
            vocabulary: Vocabulary = site.index
        elif matches and not matches[0].entry.is_heading and (is_code or best > 0.95):
            return matches, None
        else:
            vocabulary = site.word_map
        if not (matches or is_code or " " in term or vocabulary.pages_with(term.lower())):
            matches = matching.match_typos(site, term, self.wanted)
        return matches, vocabulary

    def _leading(self, matches: list[Match]) -> list[Match]:
        """The matches that go before everything else: those about as close as the best."""
        close = [m for m in matches if m.closeness >= max(0.5, matches[0].closeness - 0.1)]
        if " " in self.term:  # a phrase may be a title by chance, as "Examples" is everywhere
            close = [m for m in close if not m.entry.is_heading or m.closeness > 0.8]
        paths = list(dict.fromkeys(match.entry.path for match in close))[:_NAMED_PAGES_MAX]
        close = [match for match in close if match.entry.path in paths]
        if close and (close[0].is_typo or close[0].closeness < 0.72) and close[0].entry.domain:
            message = f"{self.site.root} has no {self.term!r}; the nearest names are shown."
            self.site.session.warn(Problem("no-exact-match", message, self.site.root))
        return close

    def _warn_of_unknown_words(self, question: Question) -> None:
        unknown = [word.spellings[0] for word in question.words if not word.is_known]
        if len(unknown) > len(question.words) / 2 and self.reading.coverage != "partial":
            message = f"These words are not in the index of {self.site.root}: {', '.join(unknown)}."
            self.site.session.warn(Problem("unknown-words", message, self.site.root))

    def _rank(self, question: Question) -> list[Scored]:
        if index := self.site.index:
            from docpeek.indexing.retrieval import search_index

            return search_index(index, question, self.wanted, self.site.session)
        ranked = rank(question, self.reading.cards())
        return [s for s in ranked if self.wanted.admits(s.card.role, s.card.domain)]

    def _named_hits(self, named: list[Match], ranked: list[Scored]) -> Iterator[Hit]:
        # Between equally close names, the one that the site says more of, and points at more, wins.
        worth = {
            (card.path, card.start): 0.002 * math.log((card.extent + 1) * (card.citations + 1))
            for _, card, _ in ranked
        }
        for order, (closeness, entry, _) in enumerate(named):
            if not (sheet := self.reading.sheet(entry.path)):
                continue
            if unit := pages.unit_at(sheet.page, entry.anchor or sheet.fragment):
                score = _NAMED + closeness + worth.get((sheet.path, unit.start), 0) - order * 0.0001
                score += 0.05 * (closeness == 1)  # nothing overtakes the very name
                proper = (
                    sheet.entry_of(unit) if entry.is_heading and unit.role != "passage" else entry
                )
                is_admitted = self.wanted.admits(proper.role, proper.domain)
                yield Hit(score, self.site, sheet, unit, proper if is_admitted else entry, None)
            else:
                self.reading.failures.append(self.site.missing_anchor(entry))
        # A page may define what no catalogue lists, such as a setting in a definition list.
        key = key_of(self.term)
        for _, card, _ in ranked:
            if (
                card.key == key
                and card.demoted != "links"
                and (closeness := matching.closeness(self.term, card.name)) > 0.9
            ):
                closeness -= 0.07 if card.is_object or card.role == "term" else 0.16
                if hit := self._hit(_NAMED + closeness + worth[card.path, card.start], card, None):
                    yield hit

    def _hit(self, score: float, card: Card, question: Question | None) -> Hit | None:
        sheet = self.reading.sheet(card.path)
        # An indexed folder may have changed since, and then the card is another unit's.
        units = sheet.page.units[card.position : card.position + 1] if sheet else ()
        if not (sheet and units and (units[0].start, units[0].end) == (card.start, card.end)):
            return None
        return Hit(score, self.site, sheet, units[0], sheet.entries[card.position], question)


def _distinct(hits: Iterator[Hit]) -> Iterator[Hit]:
    """Without repeats: one unit under two names, one text on two pages, or a heading over a hit."""
    seen: set[object] = set()
    for hit in hits:
        text = hit.sheet.page.lines[hit.unit.body : min(hit.unit.end, hit.unit.body + 12)]
        words = " ".join(map(syntax.unlink, text))
        place = hit.sheet.path, hit.unit.start, hit.unit.end
        # Two classes may inherit one method, and whoever names it wants to see both.
        name = segments(hit.entry.name)[-2 if hit.score > _NAMED else -1 :]
        is_copy = len(words) > 80 and (*name, words) in seen and hit.score < _NAMED + 1
        is_wrapper = (hit.sheet.path, hit.unit.end) in seen and not pages.body(
            hit.sheet.page, hit.unit, own=True
        )
        if not (place in seen or is_copy or is_wrapper):
            yield hit
        seen |= {place, (hit.sheet.path, hit.unit.end), (*name, words), (name[-1], words)}
