"""Choosing pages where only their titles are known: in rounds, each led by what was read so far."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.topics import is_about_project, is_history
from docpeek.analysis.word_map import WordMap
from docpeek.analysis.words import analyse
from docpeek.fetching.download import is_page_link
from docpeek.model import urls
from docpeek.model.query import checkpoint
from docpeek.search import tuning
from docpeek.search.candidates import PagesRead, PageTest
from docpeek.search.page_scores import page_scores
from docpeek.search.question import Question


def follow_links(
    pages: PagesRead, question: Question, words: WordMap, is_foreign: PageTest
) -> None:
    """Read until the budget is spent, or no page is left."""
    names = pages.site.names
    paths = {urls.page_key(path): path for path in words.pages} or {"": ""}
    titled = _with_guides(_by_titles(question, words), names.guides)
    wants_asides = is_history(question.term) or is_about_project(question.term)

    def promise(key: str) -> float:
        is_aside = not wants_asides and (is_history(key) or is_about_project(key))
        linked = tuning.LINK * fits.get(key, 0) + tuning.CITERS * math.log1p(citers[key])
        weight = tuning.PAGE_HISTORY if is_aside or is_foreign(key) else 1
        return weight * (titled.get(key, 0) + linked)

    fits, citers, followed = defaultdict[str, float](float), Counter[str](), set[str]()
    while (room := (pages.budget or 0) - len(pages.asked)) > 0:
        for key in pages.by_key.keys() - followed:
            followed.add(key)
            for path, fit in _links(pages.by_key[key], question).items():
                target = urls.page_key(path)
                fits[target], citers[target] = max(fits[target], fit), citers[target] + 1
                if not names.complete:
                    paths[target] = min(paths.get(target, path), path)
        unread = [key for key in paths if key not in pages.asked and key not in names.listings]
        hinted = [key for key in unread if key in titled or key in fits]
        if not (chosen := sorted(hinted, key=lambda key: (-promise(key), key)) or unread):
            return
        pages.read([paths[key] for key in chosen[: max(2, math.ceil(room * tuning.ROUND))]])


def linked_pages(pages: PagesRead) -> list[str]:
    """The pages that those already read link to."""
    paths = (path for page in pages.by_key.values() for path in page.links if is_page_link(path))
    return [path for path in paths if urls.page_key(path) not in pages.site.names.listings]


def _by_titles(question: Question, words: WordMap) -> defaultdict[str, float]:
    """Up to 1. Of many pages that have the same few words, only the best are worth a request."""
    scores = page_scores(words, question)
    having = [
        {words.pages[n] for n in words.page_numbers_with(w.spellings[0])} for w in question.words
    ]
    alike, best = Counter[tuple[bool, ...]](), max(scores.values(), default=0) or 1
    result = defaultdict[str, float](float)
    for path, score in scores.items():
        held = tuple(path in found for found in having)
        result[urls.page_key(path)] = score / best / (1 + tuning.ALIKE * alike[held])
        alike[held] += 1
    return result


def _with_guides(titled: defaultdict[str, float], guides: Iterable[str]) -> dict[str, float]:
    """A few guides can all be read. Of many, those whose titles fit go first."""
    keys = set(map(urls.page_key, guides))
    for key in keys:
        share = min(tuning.GUIDE_MAX, tuning.GUIDES / len(keys))
        titled[key] = titled[key] * tuning.GUIDE_FIT + share
    titled[""] += tuning.FRONT_PAGE
    return titled


def _links(page: AnalysedPage, question: Question) -> dict[str, float]:
    """By the path of each link, the share of the question that the words around it hold."""
    words = [([f" {stem} " for stem in w.stems], w.weight * w.rarity) for w in question.words]
    total = sum(weight for _, weight in words) or 1

    def share(text: str) -> float:
        return sum(
            weight * (1 if own in text else tuning.SYNONYM * any(n in text for n in others))
            for (own, *others), weight in words
        )

    fits = {}
    for path, links in page.links.items():
        checkpoint()
        if is_page_link(path):
            name = analyse(path)
            fits[path] = max(map(share, [name, *(name + text for _, text in links)])) / total
    return fits
