"""The types that pass from retrieval to scoring."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.links import with_inbound_links
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError, Problem
from docpeek.search.matching import Match
from docpeek.search.question import Question
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.meaning.scorer import SemanticScorer

SMALL_SOURCE_UNITS = 1000  # if a search has no more, each of them is judged by its meaning

PageTest = Callable[[str], bool]  # takes a page's path
FeatureVector = dict[str, float]  # the inputs of ranking, under the names that `weights` uses


class PagesRead:
    """Reads a site's pages for one query, each at most once, and no more than a budget allows."""

    def __init__(self, site: Site, budget: int | None) -> None:
        self.site, self.budget = site, budget
        self.by_key: dict[str, AnalysedPage] = {}
        self.failures: list[DocpeekError] = []
        self.requested: set[str] = set()  # page keys, of the failed ones too
        self._by_final_path: dict[str, AnalysedPage] = {}

    def page(self, path: str) -> AnalysedPage | None:
        """Return the page at a path, also if a redirect led there; None if it cannot be read."""
        if path not in self._by_final_path:
            self.read([path])
        return self._by_final_path.get(path) or self.by_key.get(urls.page_key(path))

    def read(self, paths: Sequence[str]) -> None:
        """Read the pages that are new, in order, as far as the budget goes."""
        new = {key: path for path in paths if (key := urls.page_key(path)) not in self.requested}
        keys = list(new)[: self.budget and max(0, self.budget - len(self.requested))]
        self.requested.update(keys)
        for key, page in zip(keys, self.site.pages([new[key] for key in keys]), strict=True):
            if isinstance(page, DocpeekError):
                self.failures.append(page)
            else:
                self.by_key[key] = page
                self._by_final_path.setdefault(page.path, page)

    def units(self) -> tuple[list[UnitFeatures], Callable[[str], FeatureVector]]:
        """Return every unit of the pages that were read, with those pages' links to it.

        The function gives the features that these links give the page at a path.
        """
        pages = {urls.page_key(page.path): page for page in self.by_key.values()}
        inbound: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        citers: defaultdict[str, set[str]] = defaultdict(set)
        for source, page in pages.items():
            for path, links in page.links.items():
                if (target := urls.page_key(path)) in pages:
                    inbound[target] += links
                    citers[target] |= {source} - {target}
        units = [
            unit
            for key, page in pages.items()
            for unit in with_inbound_links(page.features, page.layout, inbound[key])
        ]
        return units, lambda path: {
            "inlinks_in_pages_read": math.log1p(len(citers[urls.page_key(path)]))
        }


class RetrievedUnits(NamedTuple):
    """The units that may answer a question, and what ranking needs to know of their site."""

    question: Question
    features: Sequence[UnitFeatures]  # ranking refers to a unit by its index here
    coverage: str  # how much of the site was searched, as results report it
    page_features: Callable[[str], FeatureVector] = lambda _: {}  # by the page's path
    is_indexed: bool = False  # whether all of the site's words and links are known
    is_whole: bool = False  # whether these are all of its units
    semantic_scorer: "SemanticScorer | None" = None  # set if the query goes by meaning too
    stored_similarity: Mapping[int, float] = {}  # of each unit that has a vector in an index
    nearest: Container[int] = ()  # those that are here because of that
    gap: Problem | None = None  # why some pages could not be considered


class Candidates(NamedTuple):
    """All that retrieval found on one site for one term."""

    only: RoleFilter
    named: Sequence[Match]  # the entries that the term names, best first
    units: RetrievedUnits
    pages: PagesRead
    is_foreign: PageTest  # whether a page is a translation into another language than the term's

    @property
    def coverage(self) -> str:
        return "partial" if self.pages.failures else self.units.coverage

    @property
    def is_complete(self) -> bool:
        """Return False if a page that might hold an answer could not be read."""
        return not (self.pages.failures or self.units.gap)
