"""What a site's text says of a name that its catalogue lacks."""

import re
from collections.abc import Iterator, Sequence

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.topics import is_history
from docpeek.model import markdown
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint
from docpeek.search.candidates import Retriever
from docpeek.search.live import PAGES_MAX
from docpeek.search.retrieving import retriever_for
from docpeek.sites.site import Site

_UNLINKED_CLASS = re.compile(r"(?<!\[)`((?!None|True|False)[A-Z][a-z]\w+)(?:\(\))?`")


class Mentions:
    """Reads pages for one query's names. The searches among all pages share one budget."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def pages(self, paths: Sequence[str]) -> list[AnalysedPage]:
        outcomes = self._site.pages(paths)
        failures = [outcome.problem for outcome in outcomes if isinstance(outcome, DocpeekError)]
        self._site.context.query.skip(*failures)
        return [outcome for outcome in outcomes if not isinstance(outcome, DocpeekError)]

    def has_word(self, name: str) -> bool:
        """Whether any page may have the name. One of several words is not looked up."""
        return not name.isidentifier() or bool(self._retriever.vocabulary.pages_with(name.lower()))

    def pages_with(self, name: str, most: int = PAGES_MAX) -> Iterator[AnalysedPage | None]:
        """The pages that are likeliest to have it; None for one that was not read."""
        paths = self._retriever.pages_with(name, most)
        self._retriever.pages.read(paths)
        return map(self._retriever.pages.page, paths)

    def definition_of(self, name: str) -> SiteEntry | None:
        """The section in which the name has a signature that the inventory leaves out."""
        signature = re.compile(rf"[> ]*`{re.escape(name)}\(.*\)`\s*")
        for page in filter(None, self.pages_with(name)):
            for number in () if is_history(page.path) else _lines_with(page, f"`{name}("):
                if signature.fullmatch(page.lines[number]) and not page.layout.fences[number]:
                    around = (u for u in reversed(page.units) if u.start <= number < u.end)
                    return page.entry_of(next(around, page.units[0]))
        return None

    @lazy
    def _retriever(self) -> Retriever:
        return retriever_for(self._site)


def shows_as_code(page: AnalysedPage, word: str) -> bool:
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    for number in _lines_with(page, word):
        line = page.lines[number]
        code = [line] if page.layout.fences[number] else markdown.unlink(line).split("`")[1::2]
        if any(map(whole.search, code)):
            return True
    return False


def shows_as_member(page: AnalysedPage, name: str) -> bool:
    """As code by itself or after `self`, or in bold, as a list of fields has it."""
    word = re.escape(name)
    pattern = re.compile(rf"(`|\*\*){word}(\(.*\))?\1|\bself\.{word}\b")
    return any(pattern.search(page.lines[number]) for number in _lines_with(page, name))


def qualifiers_of(page: AnalysedPage, name: str) -> set[str]:
    """The words that stand before a name, as its owner."""
    pattern = re.compile(rf"(?<!\w)(\w+)(?:\.|::){re.escape(name)}(?!\w)")
    lines = (markdown.unlink(page.lines[number]) for number in _lines_with(page, name))
    return {word for line in lines for word in pattern.findall(line)}


def unlinked_classes(pages: Sequence[AnalysedPage]) -> set[str]:
    """What the prose writes as the name of a class, with no link to a definition."""
    lines = (line for page in pages for line in markdown.prose(page.lines))
    return {name for line in lines for name in _UNLINKED_CLASS.findall(line)}


def links_to(page: AnalysedPage, url: str) -> bool:
    return bool(_lines_with(page, f"]({url})"))


def _lines_with(page: AnalysedPage, text: str) -> list[int]:
    checkpoint()
    return [number for number, line in enumerate(page.lines) if text in line]
