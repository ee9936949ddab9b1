"""Retrieval from a live site: which pages a query reads, within its budget."""

from collections.abc import Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.links import cite
from docpeek.analysis.word_map import WordMap
from docpeek.analysis.words import analyse, stem
from docpeek.fetching import hosts
from docpeek.fetching.download import is_page_link
from docpeek.model import roles, urls
from docpeek.model.entries import RoleFilter
from docpeek.model.query import checkpoint
from docpeek.search.candidates import PagesRead, PageTest, Units
from docpeek.search.page_scores import best_pages
from docpeek.search.question import Question, parse_question
from docpeek.sites.live import LiveSite

PAGES_MAX = 16
_SLOW_HOST_PAGES_MAX = 6


class LiveRetriever:
    def __init__(self, site: LiveSite) -> None:
        self._site = site
        self._budget = _SLOW_HOST_PAGES_MAX if hosts.interval(site.root) >= 1 else PAGES_MAX
        self.pages = PagesRead(site, self._budget)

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
            question = parse_question(term, self.vocabulary)
            self._choose(question, only, is_foreign)
            coverage = "full" if self._has_asked_for_all() else self.vocabulary.coverage
            if self.vocabulary.coverage == "partial":  # the pages know more words than titles do
                read = [page.features for page in self.pages.by_key.values()]
                question = parse_question(term, _WordsRead(read))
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

    def _choose(self, question: Question, only: RoleFilter, is_foreign: PageTest) -> None:
        """Spend the budget on the pages that are likeliest to answer."""
        names, words, read = self._site.names, self.vocabulary, self.pages.read
        chosen = sorted(best_pages(words, question), key=is_foreign)
        if only.is_set and only.role != roles.SECTION:
            having = {entry.path for entry in names if only.admits(entry.role, entry.domain)}
            chosen.sort(key=lambda path: path not in having)
        if not names.complete:
            read(chosen[: self._budget * 2 // 3] or [""])
            read(self._linked_pages(question))
        elif names.members and len(words.pages) > self._budget:
            # Any page may define the member, so the types that the front page presents get a turn.
            read(["", *chosen[: self._budget // 2]])
            read(self._presented_pages())
        if len(words.pages) <= self._budget and words.coverage == "partial":
            chosen += words.pages
        read(chosen)

    def _has_asked_for_all(self) -> bool:
        linked = [] if self._site.names.complete else self._linked_pages(None)
        return all(urls.page_key(p) in self.pages.asked for p in [*self.vocabulary.pages, *linked])

    def _linked_pages(self, question: Question | None) -> list[str]:
        """The pages that those already read link to; with a question, those whose links fit it."""
        scores: dict[str, float] = {}
        for page in self.pages.by_key.values():
            for path, links in page.links.items():
                checkpoint()
                text = "".join([analyse(path), *(context for _, context in links)])
                words = question.words if question else ()
                score = sum(w.weight * w.rarity for w in words if f" {w.stems[0]} " in text)
                if is_page_link(path) and (score or not question):
                    scores[path] = max(score, scores.get(path, 0))
        return sorted(scores, key=lambda path: -scores[path])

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
