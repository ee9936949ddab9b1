"""Everything that a processor needs from docpeek. docs/adding-a-processor.md is the recipe."""

from docpeek.analysis.natural_languages import possible_stems
from docpeek.fetching.download import Download, inflate
from docpeek.fetching.reader import Reader
from docpeek.model.entries import Catalogue, Detection, Entry, Passage, SearchIndex
from docpeek.model.errors import DamagedData, DocpeekError, ProcessorInavailability
from docpeek.model.memo import lazy_pattern
from docpeek.model.pages import Ancestry, Page, Unit
from docpeek.model.query import checked, checkpoint
from docpeek.model.roles import Language, Spelling
from docpeek.model.text import shorten, some_of, unread_message
from docpeek.plugin import limits, markdown, urls
from docpeek.sites.processor import Processor, Start

__all__ = [
    "Ancestry",
    "Catalogue",
    "DamagedData",
    "Detection",
    "DocpeekError",
    "Download",
    "Entry",
    "Language",
    "Page",
    "Passage",
    "Processor",
    "ProcessorInavailability",
    "Reader",
    "SearchIndex",
    "Spelling",
    "Start",
    "Unit",
    "checked",
    "checkpoint",
    "inflate",
    "lazy_pattern",
    "limits",
    "markdown",
    "possible_stems",
    "shorten",
    "some_of",
    "unread_message",
    "urls",
]
