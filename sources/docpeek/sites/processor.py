"""What a processor is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model.entries import Catalogue, SearchIndex
from docpeek.model.pages import Page
from docpeek.model.site_record import Detection


class Start(NamedTuple):
    """What the user's location led to."""

    url: str  # ends in a slash if it is a folder
    page: Download | None  # None if nothing is there, as in a folder without an index page
    inventory: str = ""  # where the user says that the site's objects.inv is
    redirected_from: str = ""  # the folder that the user gave, if it only leads to a page below it
    is_forced: bool = False  # the user named this processor, so it need not give way to another

    @property
    def language(self) -> str:
        """The language tag that the page declares, such as `pt-BR`, if it does."""
        html = self.page.text if self.page and self.page.is_html else ""
        found = re.search(r"""(?i)<html\b[^<>]*?\slang=["']?([\w-]{0,40})""", html)
        return found[1] if found else ""


Recogniser = Callable[[Start, Reader], Detection | None]


@dataclass(frozen=True, kw_only=True)
class Processor:
    """One documentation format. Publish one under the entry-point group `docpeek.processors`."""

    description: str
    catalogue: Callable[[Detection, Reader], Catalogue]
    split: Callable[[Detection, Download], Page | None]  # None if the file is not a page
    detect: Recogniser | None = None  # by the signs in the start page
    probe: Recogniser | None = None  # by looking for files; tried when no signs were found
    search_index: Callable[[Detection, Reader], SearchIndex | None] | None = None
    download: Callable[[Detection, str, Reader], Download | None] | None = None
    # Where the catalogue is costly: a small one that has a name, if that can be found directly
    shortcut: Callable[[Detection, str, Reader], Catalogue | None] | None = None
    # Where the catalogue takes many requests: its pages, and the names that this term may mean
    catalogue_for: Callable[[Detection, str, Reader], Catalogue] | None = None
    # Where the catalogue takes converting every page: one whose roles may be "rough"
    skim: Callable[[Detection, Reader], Catalogue | None] | None = None
    # Where the search index is in pieces: the pages that are likeliest to have these words
    pages_for: Callable[[Detection, Sequence[str], Reader], Sequence[str] | None] | None = None
    filters: tuple[str, ...] = ("role",)
    order: int = 0  # lower is tried first; the built-in processors start at 10
