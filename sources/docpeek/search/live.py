"""Retrieval from a live site: which pages a query reads, within its budget."""

from collections.abc import Sequence

from docpeek.analysis.compounds import with_words
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import looks_like_code
from docpeek.analysis.lexicon import Lexicon, WordTable
from docpeek.analysis.word_map import WordMap
from docpeek.analysis.words import stem
from docpeek.fetching import hosts
from docpeek.fetching.download import is_page_link
from docpeek.fetching.stamps import Trace
from docpeek.model import roles, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.problems import Problem
from docpeek.model.query import checkpoint
from docpeek.search.candidates import PagesRead, PageTest, Units
from docpeek.search.choosing import Chooser
from docpeek.search.meaning import likeness_to
from docpeek.search.page_signals import word_signals
from docpeek.search.question import parse_question
from docpeek.search.shortlist import all_units, shortlist
from docpeek.search.subjects import own_names
from docpeek.sites.live import LiveSite

PAGES_MAX = 16
_SLOW_HOST_PAGES_MAX = 6
_REQUESTS_MAX = 24  # with an empty cache, for finding the site and its lists too
_PAGES_MIN = 4


class LiveRetriever:
    def __init__(self, site: LiveSite) -> None:
        self._site = site
        most = _SLOW_HOST_PAGES_MAX if hosts.interval(site.root) >= 1 else PAGES_MAX
        self.pages = PagesRead(site, most)
        self._most = most

    @property
    def vocabulary(self) -> WordMap:
        return self._site.words.value

    def lexicon_for(self, term: str, more: Sequence[WordTable] = ()) -> Lexicon:
        return Lexicon(term, [*self.vocabulary.written, *more], self._site.record.language)

    def pages_with(self, term: str, most: int) -> list[str]:
        question = parse_question(term, self.vocabulary, self.lexicon_for(term))
        found = word_signals(self.vocabulary, question)
        return [self.vocabulary.pages[page] for page in list(found)[:most]]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_settled: bool
    ) -> Units:
        site = self._site
        if is_settled:  # a name needs only its own page
            gap = _gap(site.catalogue.trace, site.coverage)
            question = parse_question(term, None, Lexicon(term))
            features, rarities = shortlist(self.pages, question, only)
            return Units(question, features, site.coverage, rarities=rarities, gap=gap)
        words, names = self.vocabulary, own_names(site)
        # Titles lack most words, so that one is not among them makes it no typo.
        has_text = words.coverage != "partial"
        lexicon = self.lexicon_for(term)
        question = parse_question(term, words, lexicon, names, repairs=has_text)
        likeness = likeness_to(question.text, site)
        chooser = Chooser(self.pages, words, question, is_foreign)
        typed = [lexicon.as_typed(word.spellings[0]) for word in question.words]
        is_guided = self._read_first(typed, only, chooser)
        chooser.read(needs_words=not likeness)
        coverage = "catalogue" if is_guided else words.coverage
        coverage = "full" if self._has_asked_for_all() else coverage
        lexicon = self.lexicon_for(term, [p.words.written for p in self.pages.by_key.values()])
        if not has_text:  # the pages know more words than titles do
            read = _WordsRead([page.features for page in self.pages.by_key.values()])
            question = parse_question(term, read, lexicon, names, repairs=not looks_like_code(term))
        elif lexicon.has_languages:  # a search index has only the stems of the pages' words
            question = parse_question(term, words, lexicon, names)
        # By meaning, a unit may answer that has none of the words.
        chosen = all_units(self.pages) if likeness else shortlist(self.pages, question, only)
        return Units(
            question,
            [with_words(unit, words.splits) for unit in chosen.features],
            coverage,
            chooser.of_page,
            chosen.rarities,
            likeness=likeness,
            gap=_gap(site.words.trace, coverage),
        )

    def _read_first(self, words: Sequence[str], only: RoleFilter, chooser: Chooser) -> bool:
        """Set the budget, and read the pages that have a claim to it beyond their signals.

        Returns whether a search index in pieces has named some.
        """
        names, read = self._site.names, self.pages.read
        found = self._site.pages_for(words)
        self.pages.budget = budget = self._budget_after(*found.trace.stamps)
        read(found.value or [])
        if only.is_set and only.role != roles.SECTION:
            having = {entry.path for entry in names if only.admits(entry.role, entry.domain)}
            read([path for path in chooser.with_words() if path in having][: budget // 2])
        if names.members and self.vocabulary.page_count > budget and not names.guides:
            # Any page may define the member, so the types that the front page presents get a turn.
            read(["", *chooser.best()[: budget // 2]])
            read(self._presented_pages())
        return found.value is not None

    def _budget_after(self, *files: str) -> int:
        """It depends on what the site's lists take, and never on what the cache happens to hold."""
        site = self._site
        asked = {*site.detected_by, *site.catalogue.trace.stamps, *site.words.trace.stamps, *files}
        room = _REQUESTS_MAX - sum(map(urls.is_remote, asked))
        # Lists that are past the limit by themselves are not made up for by a poor answer.
        return min(self._most, room) if room >= _PAGES_MIN else self._most

    def _has_asked_for_all(self) -> bool:
        names, read = self._site.names, self.pages.by_key.values()
        links = () if names.complete else (path for page in read for path in page.links)
        linked = [p for p in links if is_page_link(p) and urls.page_key(p) not in names.listings]
        return all(urls.page_key(p) in self.pages.asked for p in [*self.vocabulary.pages, *linked])

    def _presented_pages(self) -> list[str]:
        links = front.links if (front := self.pages.by_key.get("")) else {}
        return sorted(
            (path for path in links if path == urls.page_key(path)),
            key=lambda path: -len(links[path]),
        )


def _gap(trace: Trace, coverage: str) -> Problem | None:
    return trace.failures[-1] if trace.is_cut_short and coverage != "full" else None


class _WordsRead:
    """The vocabulary of some pages, for a site that publishes none."""

    def __init__(self, pages: Sequence[Sequence[UnitFeatures]]) -> None:
        self._texts = ["".join(unit.title + unit.body for unit in units) for units in pages]
        self.page_count = len(pages)

    def pages_with(self, word: str) -> int:
        needle = f" {stem(word)} "
        return sum(needle in text for text in self._texts)

    def spellings(self, word: str) -> list[str]:
        checkpoint()
        return sorted(
            {other for text in self._texts for other in text.split() if other[0] == word[0]}
        )
