"""Chooses which pages of a remote site to read for a question.

Pages are ranked by a linear model over three kinds of feature: their priors, the question's words
in the site's inverted index, and the links on the pages read so far. They are read in rounds, so
that each round's links can guide the next.
"""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from docpeek.analysis.categories import category_of, demoted_categories
from docpeek.analysis.inverted_index import InvertedIndex
from docpeek.analysis.words import stemmed_text
from docpeek.fetching.download import is_page_link
from docpeek.model import urls
from docpeek.model.query import checkpoint
from docpeek.search import ranking, weights
from docpeek.search.candidates import FeatureVector, PagesRead, PageTest
from docpeek.search.question import (
    PARTIAL_WEIGHT,
    QueryWord,
    Question,
    idf,
    inflection_normalizer,
    matched_share,
    needles_of,
    shares_of,
)

# The size of a round: the share of the remaining budget that it reads, and the fewest pages. Titles
# tell less than text does, so with them the rounds are smaller, and more is learnt on the way.
_ROUND_BY_TEXT = 0.6, 6
_ROUND_BY_TITLES = 0.4, 2
_CANDIDATES_MAX = 100  # of the pages with the question's words; the rest need a link to be ranked
_FEW_GUIDES = 10  # so many can all be read
_LONG_PASSAGE = 250  # distinct words; in a passage of that many, a match counts for half


class PageSelector:
    """Ranks a site's unread pages for one question, and reads the best. Pages go by their keys."""

    def __init__(
        self, pages: PagesRead, index: InvertedIndex, question: Question, is_foreign: PageTest
    ) -> None:
        self._pages, self._index = pages, index
        self._names, self._is_foreign = pages.site.names, is_foreign
        self._demoted = demoted_categories(question.term, self._names.written_in)
        self._has_text = index.coverage != "partial"
        self._paths = {key: index.pages[n] for key, n in index.numbers.items()} or {"": ""}
        self._matching = word_features(index, question)
        self._needles = needles_of(question, shares_of(question))
        self._normalize = inflection_normalizer(question)
        self._followed: set[str] = set()  # the pages whose links have been counted
        self._inlinks, self._votes = Counter[str](), defaultdict[str, float](float)
        self._features: dict[str, FeatureVector] = {}  # of every page that is in the running
        best = map(urls.page_key, self.with_words()[:_CANDIDATES_MAX])
        for key in [*best, *sorted(self._names.guides), ""]:
            self._features_of(key)

    def best_unread(self) -> list[str]:
        """Return the paths of the unread pages that are in the running, likeliest first."""
        keys = list(filter(self._is_unread, self._features))
        if not self._matching:  # the weights were fitted where some page has a word
            return [self._paths[key] for key in sorted(keys, key=self._fallback_order)]
        order = ranking.rank_linearly(keys, [self._features[key] for key in keys], weights.PAGES)
        return [self._paths[key] for _, key in order]

    def with_words(self) -> list[str]:
        """Return the paths of all pages that have any of the words, those with the most first."""
        return [self._index.pages[number] for number in self._matching]

    def read_pages(self, *, needs_words: bool) -> None:
        """Read pages in rounds, until the budget is spent or no page is left that may answer.

        With `needs_words`, a page that is known to have none of the question's words is not read.
        """
        pages = self._pages
        share, fewest = _ROUND_BY_TEXT if self._has_text else _ROUND_BY_TITLES
        while (room := (pages.budget or 0) - len(pages.requested)) > 0:
            for key in sorted(pages.by_key.keys() - self._followed):
                self._count_links(key)
            unread = (path for key, path in self._paths.items() if self._is_unread(key))
            chosen = self.best_unread() or list(unread)
            if needs_words and self._has_text and self._names.complete:
                chosen = list(filter(self._may_have_words, chosen))
            if not chosen:
                return
            pages.read(chosen[: max(fewest, math.ceil(room * share))])

    def features_for_units(self, path: str) -> FeatureVector:
        """Return those of a page's features that count in the ranking of its units too."""
        features = self._features_of(urls.page_key(path))
        names = ("matched_share", "main_name_frequency", "is_guide")
        return {f"page_{name}": features.get(name, 0) for name in names}

    def _fallback_order(self, key: str) -> tuple[float, ...]:
        """Return a sort key: matching links first, then the front page, guides, and most links."""
        features = self._features[key]
        names = ("in_anchor_text", "is_front_page", "is_guide", "inlinks")
        return features["is_off_topic"], *(-features.get(name, 0) for name in names)

    def _is_unread(self, key: str) -> bool:
        is_excluded = key in self._pages.requested or key in self._names.listings
        return key in self._paths and not is_excluded

    def _may_have_words(self, path: str) -> bool:
        number = self._index.numbers.get(urls.page_key(path))
        return number is None or number in self._matching

    def _count_links(self, key: str) -> None:
        """Update the link features of every page that this one links to."""
        self._followed.add(key)
        links, own = self._pages.by_key[key].links, self._features_of(key)
        names = {path: name for path in links if (name := _stemmed_path(path)) is not None}
        # As in PageRank, a page divides its own relevance among those that it links to.
        relevance = own.get("matched_share", 0) + own.get("in_anchor_text", 0) ** 2
        vote = 10 * relevance / (5 + len(names))
        for path, name in names.items():
            checkpoint()
            if (target := urls.page_key(path)) in self._followed:
                continue
            share = self._link_share(name, links[path])
            if not self._names.complete:
                self._paths[target] = min(self._paths.get(target, path), path)
            self._inlinks[target] += 1
            self._votes[target] += vote
            features = self._features_of(target)
            features["in_anchor_text"] = max(features.get("in_anchor_text", 0), math.sqrt(share))
            features["inlinks"] = math.log1p(self._inlinks[target])
            features["link_votes"] = math.log1p(self._votes[target])

    def _link_share(self, name: str, links: Iterable[tuple[str, str]]) -> float:
        """Return the share of the question in a page's stemmed path and the best link to it."""
        name, texts = self._normalize(name), {self._normalize(text) for _, text in links}
        most = matched_share(self._needles, "".join([name, *texts]))  # no one link has more
        best = most if len(texts) < 2 else 0.0
        while best < most and texts:
            best = max(best, matched_share(self._needles, name + texts.pop()))
        return best

    def _features_of(self, key: str) -> FeatureVector:
        """Return a page's features, and put it in the running if it is not yet."""
        if key not in self._features:
            self._features[key] = self._initial_features(key)
        return self._features[key]

    def _initial_features(self, key: str) -> FeatureVector:
        """Return the features that a page has before any link to it is seen."""
        guides, number = self._names.guides, self._index.numbers.get(key)
        features: FeatureVector = {"is_front_page": not key}
        if key in guides:
            features |= {"is_guide": 1, "is_one_of_few_guides": min(1, _FEW_GUIDES / len(guides))}
        if number is None:  # it is known only from a link
            is_demoted = category_of(key) in self._demoted
            return features | {"is_off_topic": is_demoted or self._is_foreign(key)}
        priors = self._index.priors[number]
        is_demoted = priors.category in self._demoted or priors.language in self._demoted
        return {
            **features,
            **self._matching.get(number, {}),
            "is_off_topic": is_demoted or self._is_foreign(key),
            "size": math.log1p(self._index.sizes[number]),
            "size_of_titles": math.log1p(self._index.sizes[number]) * (not self._has_text),
            "object_count": priors.object_count,
            "heading_count": priors.heading_count,
            "main_name_frequency": priors.main_name_frequency,
            "mean_name_frequency": priors.mean_name_frequency,
            "name_depth": priors.name_depth,
        }


def word_features(index: InvertedIndex, question: Question) -> dict[int, FeatureVector]:
    """Map the number of each page that has any of the words to its features, best pages first."""
    matched: defaultdict[int, float] = defaultdict(float)
    word_bits: defaultdict[int, int] = defaultdict(int)  # a bit for each word that the page has
    for place, (word, share) in enumerate(zip(question.words, shares_of(question), strict=True)):
        for page, weight in _match_weights(word, index.page_numbers_with).items():
            matched[page] += share * weight
            word_bits[page] |= (weight == 1) << place
    best, title, focused_title, squares = _passage_scores(index, question)
    stems = {stem for word in question.words for stem in (*word.own_stems, *word.stems)}
    features, pages_by_bits = {}, Counter[int]()
    for _, page in sorted([(-matched[n] - best[n] - focused_title[n], n) for n in matched]):
        subject = set(index.priors[page].subject.split())
        features[page] = {
            "matched_share": matched[page],
            "matched_share_sqrt": math.sqrt(matched[page]),
            "in_title": title[page],
            "in_focused_title": focused_title[page],
            "in_passages": math.log1p(squares[page]),
            # How much of the page's path and title the question has
            "subject_precision": len(stems & subject) / (len(subject) or 1),
            # Of many pages that have the same few words, only the best are worth a request.
            "rank_among_same_words": math.log1p(pages_by_bits[word_bits[page]]),
        }
        pages_by_bits[word_bits[page]] += 1
    return features


class _PassageScores(NamedTuple):
    """How well each page's passages match, as shares of the question, by the page's number."""

    best: defaultdict[int, float]  # the most that one passage has
    title: defaultdict[int, float]  # the most that one title has
    focused_title: defaultdict[int, float]  # as `best`, times the part of its title that matches
    squares: defaultdict[int, float]  # the sum of squares, in which good passages count most


def _passage_scores(index: InvertedIndex, question: Question) -> _PassageScores:
    """Return how well the passages of a site's search index match a question."""
    columns = []  # for each word: the passages that have it in their title, and in their text
    for word in question.words:
        checkpoint()
        titles = {
            n: PARTIAL_WEIGHT for short in word.abbreviations for n in index.titles_with(short)
        }
        titles |= _match_weights(word, index.titles_with)
        columns.append((titles, _match_weights(word, index.texts_with)))
    local_idf = [idf(len(titles) + len(texts), len(index.passages)) for titles, texts in columns]
    in_title, title_words, in_text = (defaultdict[int, float](float) for _ in range(3))
    for share, (titles, texts) in zip(shares_of(question, local_idf), columns, strict=True):
        checkpoint()
        for number, weight in titles.items():
            in_title[number] += share * weight
            title_words[number] += weight
        for number, weight in texts.items():
            in_text[number] += share * max(0, weight - titles.get(number, 0))
    scores = _PassageScores(*(defaultdict[int, float](float) for _ in _PassageScores._fields))
    for number in sorted(in_title.keys() | in_text.keys()):
        page, title_size, text_size = index.passages[number]
        matched = in_text.get(number, 0.0) / (1 + text_size / _LONG_PASSAGE)
        if share := in_title.get(number, 0.0):
            matched += share
            focused = matched * min(1, title_words[number] / (title_size or 1))
            scores.title[page] = max(scores.title[page], share)
            scores.focused_title[page] = max(scores.focused_title[page], focused)
        if matched > scores.best[page]:
            scores.best[page] = matched
        scores.squares[page] += matched**2
    return scores


def _match_weights(word: QueryWord, find: Callable[[str], Iterable[int]]) -> dict[int, float]:
    """Map each number that `find` gives to 1 if it has the word, and to less for a synonym."""
    by_number = {n: PARTIAL_WEIGHT for synonym in word.spellings[1:] for n in find(synonym)}
    for form in (word.spellings[0], *word.inflections):
        by_number |= dict.fromkeys(find(form), 1.0)
    return by_number


@functools.lru_cache(maxsize=8192)
def _stemmed_path(path: str) -> str | None:
    """Return the stems of a link's path, or None if it leads to a file that is no page."""
    return stemmed_text(path) if is_page_link(path) else None
