"""Which pages a query reads, within its budget."""

from collections.abc import Sequence

from docpeek.errors import DocpeekError
from docpeek.fetching import hosts, urls
from docpeek.fetching.download import is_page_link
from docpeek.search.cards import Card
from docpeek.search.links import cite
from docpeek.search.matching import Filter
from docpeek.search.question import Question
from docpeek.search.words import analyse
from docpeek.sites.sheets import Sheet
from docpeek.sites.site import Site

PAGES_MAX = 16
_SLOW_HOST_PAGES_MAX = 6


class Reading:
    """The pages that one query has asked for. An indexed site has no budget."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.sheets: dict[str, Sheet] = {}
        self.failures: list[DocpeekError] = []
        self.coverage = site.coverage
        self._asked: set[str] = set()
        self._budget = _SLOW_HOST_PAGES_MAX if hosts.interval(site.root) >= 1 else PAGES_MAX

    def sheet(self, path: str) -> Sheet | None:
        """The page at a path, also if a redirect led there. None if it could not be read."""
        if found := next((sheet for sheet in self.sheets.values() if sheet.path == path), None):
            return found
        self.read([path])
        return self.sheets.get(urls.page_key(path))

    def cards(self) -> list[Card]:
        """The cards of the pages read, with what those pages' links say of them."""
        unique = {urls.page_key(sheet.path): sheet for sheet in self.sheets.values()}
        inbound: dict[str, list[tuple[str, str]]] = {key: [] for key in unique}
        for sheet in unique.values():
            for path, links in sheet.links.items():
                inbound.get(urls.page_key(path), []).extend(links)
        return [
            c for key, sheet in unique.items() for c in cite(sheet.cards, sheet.page, inbound[key])
        ]

    def choose(self, question: Question, wanted: Filter) -> None:
        """Spend the budget on the pages that are likeliest to answer."""
        names, words = self.site.names, self.site.word_map
        self.coverage = words.coverage
        chosen = words.best_pages(question)
        if wanted != Filter() and wanted.role != "section":
            having = {e.path for e in names if wanted.admits(e.role, e.domain)}
            chosen.sort(key=lambda path: path not in having)
        if not names.complete:
            self.read(chosen[: self._budget * 2 // 3] or [""])
            self.read(self._linked_pages(question))
        elif names.members and len(words.pages) > self._budget:
            # Any page may define the member, so the types that the front page presents get a turn.
            self.read(["", *chosen[: self._budget // 2]])
            self.read(self._presented_pages())
        if len(words.pages) <= self._budget and words.coverage == "partial":
            chosen += words.pages
        self.read(chosen)
        known = [*words.pages, *([] if names.complete else self._linked_pages(None))]
        if all(urls.page_key(path) in self._asked for path in known):
            self.coverage = "full"

    def _linked_pages(self, question: Question | None) -> list[str]:
        """The pages that those already read link to; with a question, those whose links fit it."""
        scores: dict[str, float] = {}
        for sheet in self.sheets.values():
            for path, links in sheet.links.items():
                text = "".join([analyse(path), *(context for _, context in links)])
                words = question.words if question else ()
                score = sum(w.weight * w.rarity for w in words if f" {w.stems[0]} " in text)
                if is_page_link(path) and (score or not question):
                    scores[path] = max(score, scores.get(path, 0))
        return sorted(scores, key=lambda path: -scores[path])

    def _presented_pages(self) -> list[str]:
        links = front.links if (front := self.sheets.get("")) else {}
        return sorted(
            (path for path in links if path == urls.page_key(path)),
            key=lambda path: -len(links[path]),
        )

    def read(self, paths: Sequence[str]) -> None:
        new = {key: path for path in paths if (key := urls.page_key(path)) not in self._asked}
        keys = list(new)[: None if self.site.index else self._budget - len(self._asked)]
        self._asked.update(keys)
        for key, sheet in zip(keys, self.site.sheets([new[key] for key in keys]), strict=True):
            if isinstance(sheet, DocpeekError):
                self.failures.append(sheet)
            else:
                self.sheets[key] = sheet
