"""Choosing pages where only their titles are known: in rounds, each led by what was read so far."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.topics import is_history
from docpeek.analysis.words import analyse
from docpeek.fetching.download import is_page_link
from docpeek.model import urls
from docpeek.model.query import checkpoint
from docpeek.search import tuning
from docpeek.search.candidates import PagesRead, PageTest
from docpeek.search.question import Question


def follow_links(
    pages: PagesRead,
    question: Question,
    titled: Mapping[str, float],
    listed: Sequence[str],
    is_foreign: PageTest,
) -> None:
    """Read until the budget is spent. `titled` has the scores of the pages whose titles fit."""
    names, budget = pages.site.names, pages.budget or 0
    paths = {urls.page_key(path): path for path in listed}
    best = max(titled.values(), default=0) or 1
    scores = defaultdict(float, {urls.page_key(path): n / best for path, n in titled.items()})
    for path in names.guides:
        scores[urls.page_key(path)] += tuning.GUIDE
    scores[""] += tuning.FRONT_PAGE * ("" in paths or not names.complete)
    fits, citers, followed = defaultdict[str, float](float), defaultdict[str, int](int), set[str]()
    if not names.complete:
        paths.setdefault("", "")

    def promise(key: str) -> float:
        score = scores[key] + tuning.LINK * fits[key] + tuning.CITERS * math.log1p(citers[key])
        return score * (tuning.PAGE_HISTORY if is_foreign(key) or is_history(key) else 1)

    while (room := budget - len(pages.asked)) > 0:
        for key, page in pages.by_key.items():
            for path, fit in _links(page, question).items() if key not in followed else ():
                if (target := urls.page_key(path)) in paths or not names.complete:
                    paths.setdefault(target, path)
                    fits[target] = max(fits[target], fit)
                    citers[target] += 1
            followed.add(key)
        unread = sorted(
            paths.keys() - pages.asked - names.listings, key=lambda key: (-promise(key), key)
        )
        likely = [key for key in unread if promise(key)] or unread
        if not likely:
            return
        pages.read([paths[key] for key in likely[: max(2, math.ceil(room * tuning.ROUND))]])


def linked_pages(pages: PagesRead) -> list[str]:
    """The pages that those already read link to."""
    paths = (path for page in pages.by_key.values() for path in page.links if is_page_link(path))
    return [path for path in paths if urls.page_key(path) not in pages.site.names.listings]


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
