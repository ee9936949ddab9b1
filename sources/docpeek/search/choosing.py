"""Choosing the pages to read: in rounds, each led by the links of what was read so far."""

import math
from collections import Counter

from docpeek.analysis.topics import topic_of
from docpeek.analysis.word_map import WordMap
from docpeek.model import urls
from docpeek.search import weighing, weights
from docpeek.search.candidates import PagesRead, PageTest
from docpeek.search.page_signals import link_fits, word_signals
from docpeek.search.question import Question
from docpeek.search.subjects import unasked
from docpeek.search.weighing import Signals

# Of each round: the share of the pages left that it reads, and the fewest. Titles tell less than
# text does, so there more is learnt on the way.
_ROUND_BY_TEXT = 0.6, 6
_ROUND_BY_TITLES = 0.4, 2
_PAGES_MAX = 100  # of those with the question's words; the rest need a link to be considered
_FEW_GUIDES = 10  # can all be read


class Chooser:
    """Pages go by their keys here."""

    def __init__(
        self, pages: PagesRead, words: WordMap, question: Question, is_foreign: PageTest
    ) -> None:
        self._pages, self._words, self._question = pages, words, question
        self._names, self._is_foreign = pages.site.names, is_foreign
        self._unasked = unasked(pages.site, question.term)
        self._has_text = words.coverage != "partial"
        self._paths = {key: words.pages[number] for key, number in words.numbers.items()} or {
            "": ""
        }
        self._found = word_signals(words, question)
        self._followed, self._citers, self._votes = set[str](), Counter[str](), dict[str, float]()
        self._signals: dict[str, Signals] = {}
        having = [urls.page_key(words.pages[number]) for number in list(self._found)[:_PAGES_MAX]]
        for key in [*having, *sorted(self._names.guides), ""]:
            self._signals_of(key)

    def best(self) -> list[str]:
        """The paths of the unread pages that anything speaks for, likeliest first."""
        keys = list(filter(self._is_unread, self._signals))
        if not self._found:  # the weights were fitted where some page has a word
            return [self._paths[key] for key in sorted(keys, key=self._without_words)]
        by = weights.PAGES_BY_TEXT if self._has_text else weights.PAGES_BY_TITLES
        order = weighing.ranked(keys, [self._signals[key] for key in keys], by)
        return [self._paths[key] for _, key in order]

    def with_words(self) -> list[str]:
        """The paths of all pages that have any of the words, those with the most first."""
        return [self._words.pages[number] for number in self._found]

    def read(self, *, needs_words: bool) -> None:
        """Until the budget is spent, or no page is left that may answer."""
        pages = self._pages
        share, fewest = _ROUND_BY_TEXT if self._has_text else _ROUND_BY_TITLES
        while (room := (pages.budget or 0) - len(pages.asked)) > 0:
            for key in sorted(pages.by_key.keys() - self._followed):
                self._follow(key)
            chosen = self.best() or [
                self._paths[key] for key in filter(self._is_unread, self._paths)
            ]
            if needs_words and self._has_text and self._names.complete:
                chosen = list(filter(self._may_have_words, chosen))
            if not chosen:
                return
            pages.read(chosen[: max(fewest, math.ceil(room * share))])

    def of_page(self, path: str) -> Signals:
        """What speaks for each of its units too."""
        signals = self._signals_of(urls.page_key(path))
        return {f"page_{name}": signals.get(name, 0) for name in ("words", "renown", "is_guide")}

    def _without_words(self, key: str) -> tuple[float, ...]:
        """Links that fit go first, then the guides, then what most pages link to."""
        signals = self._signals[key]
        reasons = (signals.get(name, 0) for name in ("link", "is_front", "is_guide", "citers"))
        return signals["is_aside"], *(-reason for reason in reasons)

    def _is_unread(self, key: str) -> bool:
        return key in self._paths and not (key in self._pages.asked or key in self._names.listings)

    def _may_have_words(self, path: str) -> bool:
        number = self._words.numbers.get(urls.page_key(path))
        return number is None or number in self._found

    def _follow(self, key: str) -> None:
        self._followed.add(key)
        fits, own = link_fits(self._pages.by_key[key], self._question), self._signals_of(key)
        # A page that fits the question shares one vote among those that it links to.
        vote = 10 * (own.get("words", 0) + own.get("link", 0) ** 2) / (5 + len(fits))
        for path, fit in fits.items():
            target = urls.page_key(path)
            if not self._names.complete:
                self._paths[target] = min(self._paths.get(target, path), path)
            self._citers[target] += 1
            self._votes[target] = self._votes.get(target, 0) + vote
            signals = self._signals_of(target)
            signals["link"] = max(signals.get("link", 0), math.sqrt(fit))
            signals["citers"] = math.log1p(self._citers[target])
            signals["votes"] = math.log1p(self._votes[target])

    def _signals_of(self, key: str) -> Signals:
        if key not in self._signals:
            self._signals[key] = self._before_links(key)
        return self._signals[key]

    def _before_links(self, key: str) -> Signals:
        guides, number = self._names.guides, self._words.numbers.get(key)
        signals: Signals = {"is_front": not key}
        if key in guides:
            signals |= {"is_guide": 1, "is_of_few_guides": min(1, _FEW_GUIDES / len(guides))}
        if number is None:
            return signals | {"is_aside": topic_of(key) in self._unasked or self._is_foreign(key)}
        page = self._words.standings[number]
        is_aside = page.topic in self._unasked or page.language in self._unasked
        return {
            **signals,
            **self._found.get(number, {}),
            "is_aside": is_aside or self._is_foreign(key),
            "size": math.log1p(self._words.sizes[number]),
            "objects": page.objects,
            "headings": page.headings,
            "renown": page.renown,
            "plainness": page.plainness,
            "depth": page.depth,
        }
