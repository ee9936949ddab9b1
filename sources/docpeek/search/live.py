"""Retrieval from a live site: which pages a query reads, within its budget."""

from collections.abc import Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.identifiers import looks_like_code
from docpeek.analysis.links import cite
from docpeek.analysis.word_map import WordMap
from docpeek.analysis.words import stem
from docpeek.fetching import hosts
from docpeek.model import roles, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.query import checkpoint
from docpeek.search import following
from docpeek.search.candidates import PagesRead, PageTest, Units
from docpeek.search.page_scores import best_pages
from docpeek.search.question import Question, parse_question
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

    def pages_with(self, term: str, most: int) -> list[str]:
        return best_pages(self.vocabulary, parse_question(term, self.vocabulary))[:most]

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_settled: bool
    ) -> Units:
        if is_settled:  # a name needs only its own page
            question, coverage = parse_question(term, None), self._site.coverage
        else:
            # Titles lack most words, so that one is not among them makes it no typo.
            has_text = self.vocabulary.coverage != "partial"
            question = parse_question(term, self.vocabulary, repairs=has_text)
            is_guided = self._choose(question, only, is_foreign)
            coverage = "catalogue" if is_guided else self.vocabulary.coverage
            coverage = "full" if self._has_asked_for_all() else coverage
            if not has_text:  # the pages know more words than titles do
                read = [page.features for page in self.pages.by_key.values()]
                question = parse_question(term, _WordsRead(read), repairs=not looks_like_code(term))
        trace = (self._site.catalogue if is_settled else self._site.words).trace
        gap = trace.failures[-1] if trace.is_cut_short and coverage != "full" else None
        return Units(question, self._features(), coverage, gap=gap)

    def _features(self) -> list[UnitFeatures]:
        """Of the pages read, with what those pages' links say of each unit."""
        unique = {urls.page_key(page.path): page for page in self.pages.by_key.values()}
        inbound: dict[str, list[tuple[str, str]]] = {key: [] for key in unique}
        for page in unique.values():
            for path, links in page.links.items():
                inbound.get(urls.page_key(path), []).extend(links)
        return [
            unit
            for key, page in unique.items()
            for unit in cite(page.features, page.layout, inbound[key])
        ]

    def _choose(self, question: Question, only: RoleFilter, is_foreign: PageTest) -> bool:
        """Spend the budget on the pages that are likeliest to answer.

        Returns whether a search index in pieces has named some.
        """
        names, words, read = self._site.names, self.vocabulary, self.pages.read
        found = self._site.pages_for([word.spellings[0] for word in question.words])
        self.pages.budget = budget = self._budget_after(*found.trace.stamps)
        read(found.value or [])
        chosen = sorted(best_pages(words, question), key=is_foreign)
        if only.is_set and only.role != roles.SECTION:
            having = {entry.path for entry in names if only.admits(entry.role, entry.domain)}
            chosen.sort(key=lambda path: path not in having)
            read([path for path in chosen if path in having][: budget // 2])
        if names.members and len(words.pages) > budget and not names.guides:
            # Any page may define the member, so the types that the front page presents get a turn.
            read(["", *chosen[: budget // 2]])
            read(self._presented_pages())
        if words.coverage == "partial" or not names.complete:
            following.follow_links(self.pages, question, words, is_foreign)
        read(chosen)
        return found.value is not None

    def _budget_after(self, *files: str) -> int:
        """It depends on what the site's lists take, and never on what the cache happens to hold."""
        site = self._site
        asked = {*site.detected_by, *site.catalogue.trace.stamps, *site.words.trace.stamps, *files}
        room = _REQUESTS_MAX - sum(map(urls.is_remote, asked))
        # Lists that are past the limit by themselves are not made up for by a poor answer.
        return min(self._most, room) if room >= _PAGES_MIN else self._most

    def _has_asked_for_all(self) -> bool:
        linked = [] if self._site.names.complete else following.linked_pages(self.pages)
        return all(urls.page_key(p) in self.pages.asked for p in [*self.vocabulary.pages, *linked])

    def _presented_pages(self) -> list[str]:
        links = front.links if (front := self.pages.by_key.get("")) else {}
        return sorted(
            (path for path in links if path == urls.page_key(path)),
            key=lambda path: -len(links[path]),
        )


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
