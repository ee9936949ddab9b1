"""How well a page fits a question, going by what its site publishes and by links to it."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.word_map import WordMap
from docpeek.analysis.words import analyse
from docpeek.fetching.download import is_page_link
from docpeek.model.query import checkpoint
from docpeek.search.question import (
    HALF,
    Question,
    Word,
    needles_of,
    rarity,
    share_held,
    shares_of,
    uninflecting,
)
from docpeek.search.weighing import Signals

_LONG_TEXT = 250  # words, among which those of the question say half as much


class _Passages(NamedTuple):
    """By page, as shares of the question."""

    best: defaultdict[int, float]
    title: defaultdict[int, float]  # the most that a title holds
    plain_title: defaultdict[int, float]  # the best, less for the other words of its title
    together: defaultdict[int, float]  # of all of them, the good ones counting most


def word_signals(words: WordMap, question: Question) -> dict[int, Signals]:
    """By their numbers, of the pages that have any of the words. Those with the most go first."""
    held: defaultdict[int, float] = defaultdict(float)
    kinds: defaultdict[int, int] = defaultdict(int)  # a bit for each word that the page has
    for place, (word, share) in enumerate(zip(question.words, shares_of(question), strict=True)):
        for page, fit in _fits(word, words.page_numbers_with).items():
            held[page] += share * fit
            kinds[page] |= (fit == 1) << place
    best, title, plain_title, together = _passages(words, question)
    asked = {stem for word in question.words for stem in (*word.own_stems, *word.stems)}
    result, alike = {}, defaultdict[int, int](int)
    for _, page in sorted([(-held[n] - best[n] - plain_title[n], n) for n in held]):
        subject = set(words.standings[page].subject.split())
        result[page] = {
            "words": held[page],
            "any_words": math.sqrt(held[page]),
            "title": title[page],
            "plain_title": plain_title[page],
            "passages": math.log1p(together[page]),
            "subject_asked": len(asked & subject) / (len(subject) or 1),
            # Of many pages that have the same few words, only the best are worth a request.
            "better_alike": math.log1p(alike[kinds[page]]),
        }
        alike[kinds[page]] += 1
    return result


def link_fits(page: AnalysedPage, question: Question) -> dict[str, float]:
    """By the path of each link, the share of the question that the words around it hold."""
    needles = needles_of(question, shares_of(question))
    uninflected = uninflecting(question)
    fits = {}
    for path, links in page.links.items():
        checkpoint()
        if (name := _stems_of_link(path)) is not None:
            name, texts = uninflected(name), {uninflected(text) for _, text in links} or {""}
            holds = "".join([name, *texts]).__contains__
            held = [word for word in needles if any(map(holds, word[1]))]
            fits[path] = max([share_held(held, name + text) for text in texts]) if held else 0.0
    return fits


@functools.lru_cache(maxsize=8192)
def _stems_of_link(path: str) -> str | None:
    return analyse(path) if is_page_link(path) else None


def _passages(words: WordMap, question: Question) -> _Passages:
    columns = []
    for word in question.words:
        checkpoint()
        titled = {n: HALF for short in word.abbreviations for n in words.titles_with(short)}
        columns.append((titled | _fits(word, words.titles_with), _fits(word, words.texts_with)))
    rarities = [rarity(len(titled) + len(texts), len(words.passages)) for titled, texts in columns]
    in_title, title_words, in_text = (defaultdict[int, float](float) for _ in range(3))
    for share, (titled, texts) in zip(shares_of(question, rarities), columns, strict=True):
        checkpoint()
        for number, fit in titled.items():
            in_title[number] += share * fit
            title_words[number] += fit
        for number, fit in texts.items():
            in_text[number] += share * max(0, fit - titled.get(number, 0))
    pages = _Passages(*(defaultdict[int, float](float) for _ in _Passages._fields))
    for number in sorted(in_title.keys() | in_text.keys()):
        page, title_size, text_size = words.passages[number]
        held = in_text.get(number, 0.0) / (1 + text_size / _LONG_TEXT)
        if share := in_title.get(number, 0.0):
            held += share
            plain = held * min(1, title_words[number] / (title_size or 1))
            pages.title[page] = max(pages.title[page], share)
            pages.plain_title[page] = max(pages.plain_title[page], plain)
        if held > pages.best[page]:
            pages.best[page] = held
        pages.together[page] += held**2
    return pages


def _fits(word: Word, find: Callable[[str], Iterable[int]]) -> dict[int, float]:
    fits = {number: HALF for other in word.spellings[1:] for number in find(other)}
    for form in (word.spellings[0], *word.inflections):
        fits |= dict.fromkeys(find(form), 1.0)
    return fits
