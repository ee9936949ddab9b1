"""What retrieval hands to scoring."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import Lexicon
from docpeek.model import urls
from docpeek.model.entries import RoleFilter
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
from docpeek.search.matching import Match
from docpeek.search.question import Question, Vocabulary
from docpeek.search.weighing import Signals
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.meaning.likeness import Likeness

PageTest = Callable[[str], bool]


class PagesRead:
    """The pages that one query has asked of a site, up to a budget."""

    def __init__(self, site: Site, budget: int | None) -> None:
        self.site, self.budget = site, budget
        self.by_key: dict[str, AnalysedPage] = {}
        self.failures: list[DocpeekError] = []
        self.asked: set[str] = set()
        self._by_final_path: dict[str, AnalysedPage] = {}

    def page(self, path: str) -> AnalysedPage | None:
        """The page at a path, also if a redirect led there. None if it could not be read."""
        if path not in self._by_final_path:
            self.read([path])
        return self._by_final_path.get(path) or self.by_key.get(urls.page_key(path))

    def read(self, paths: Sequence[str]) -> None:
        new = {key: path for path in paths if (key := urls.page_key(path)) not in self.asked}
        keys = list(new)[: self.budget and max(0, self.budget - len(self.asked))]
        self.asked.update(keys)
        for key, page in zip(keys, self.site.pages([new[key] for key in keys]), strict=True):
            if isinstance(page, DocpeekError):
                self.failures.append(page)
            else:
                self.by_key[key] = page
                self._by_final_path.setdefault(page.path, page)


class Units(NamedTuple):
    """The units that may have a question's words, and what is known of the site as a whole."""

    question: Question
    features: Sequence[UnitFeatures]
    coverage: str
    of_page: Callable[[str], Signals] = (
        lambda _: {}
    )  # what speaks for all units of the page at a path
    rarities: Sequence[float] | None = None  # of each word, among more units than these
    is_indexed: bool = False  # whether all of the site's links are known, not only some pages'
    likeness: "Likeness | None" = None  # if the query goes by meaning too
    stored_likeness: Mapping[int, float] = {}  # by its place here, of each unit with a vector
    gap: Problem | None = None  # why some pages could not be considered


class Retriever(Protocol):
    """How one kind of site is searched by words."""

    pages: PagesRead

    @property
    def vocabulary(self) -> Vocabulary: ...

    def lexicon_for(self, term: str) -> Lexicon: ...

    def pages_with(self, term: str, most: int) -> list[str]:
        """The paths of the pages that are likeliest to have the term's words."""

    def units(
        self, term: str, only: RoleFilter, is_foreign: PageTest, *, is_settled: bool
    ) -> Units:
        """`is_settled` means that the term surely is the name of an object."""


class Candidates(NamedTuple):
    only: RoleFilter
    named: Sequence[Match]  # the entries that the term names, closest first
    units: Units
    pages: PagesRead
    is_foreign: PageTest  # whether a page is a translation into another language than the term's

    @property
    def coverage(self) -> str:
        return "partial" if self.pages.failures else self.units.coverage

    @property
    def is_complete(self) -> bool:
        """False if a page that might hold an answer could not be read."""
        return not (self.pages.failures or self.units.gap)
