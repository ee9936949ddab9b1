"""The interface of a processor: the plug-in that recognises and reads one documentation format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model.api import Span
from docpeek.model.entries import Catalogue, Detection, SearchIndex
from docpeek.model.pages import Page


class Start(NamedTuple):
    """The start page that the user's location led to, from which a processor recognises a site."""

    url: str  # ends in a slash if it is a folder
    page: Download | None  # None if nothing is there, as in a folder without an index page
    inventory: str = ""  # where the user says that the site's objects.inv is
    redirected_from: str = ""  # the folder that the user gave, if it only leads to a page below it
    is_forced: bool = False  # the user named this processor, so it need not give way to another

    @property
    def language(self) -> str:
        """The language tag in the page's `<html lang="pt-BR">`, or "" if it declares none."""
        html = self.page.text if self.page and self.page.is_html else ""
        found = re.search(r"""(?i)<html\b[^<>]*?\slang=["']?([\w-]{0,40})""", html)
        return found[1] if found else ""


Recogniser = Callable[[Start, Reader], Detection | None]


@dataclass(frozen=True, kw_only=True)
class Processor:
    """The functions that recognise and read one documentation format.

    Publish one under the entry-point group `docpeek.processors`. docs/adding-a-processor.md
    describes each field.
    """

    description: str
    catalogue: Callable[[Detection, Reader], Catalogue]  # lists the site's names and pages
    split: Callable[[Detection, Download], Page | None]  # None if the file is not a page
    detect: Recogniser | None = None  # recognises a site by its start page's markup
    probe: Recogniser | None = None  # looks for telltale files, if no `detect` succeeded
    search_index: Callable[[Detection, Reader], SearchIndex | None] | None = None
    download: Callable[[Detection, str, Reader], Download | None] | None = None
    # The next five are optional ways to answer from less than the whole site.
    # For a costly catalogue: a small one that has the given name, if that can be found directly
    shortcut: Callable[[Detection, str, Reader], Catalogue | None] | None = None
    # For a catalogue that takes many requests: its pages, and the names that the term may mean
    catalogue_for: Callable[[Detection, str, Reader], Catalogue] | None = None
    # For a catalogue that takes converting every page: the same without the titles on the pages
    page_list: Callable[[Detection, Reader], Catalogue] | None = None
    # For pages that are costly to make: a cheaper form with the same anchors and words, to index.
    # `download` is then also given `path#anchor`, and may return a page with that unit alone.
    outline: Callable[[Detection, str, Reader], Download | None] | None = None
    # For a search index in pieces: the pages that are likeliest to have the given words
    pages_for: Callable[[Detection, Sequence[str], Reader], Sequence[str] | None] | None = None
    # Returns why a name that the catalogue lacks may not be denied, or "" if it may
    doubt: Callable[[Detection, str, Reader], str] | None = None
    # Returns as a code block the lines of a span in `Page.symbols`, or none if its file is gone
    source: Callable[[Detection, Span, Reader], list[str]] | None = None
    filters: tuple[str, ...] = ("role",)
    order: int = 0  # lower is tried first; the built-in processors start at 10
