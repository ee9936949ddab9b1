"""Everything that a processor needs from docpeek. docs/adding-a-processor.md is the recipe."""

from docpeek.errors import DamagedData
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.sites.pages import Page, Unit
from docpeek.sites.processors import (
    Catalogue,
    Detection,
    Entry,
    Passage,
    Processor,
    SearchIndex,
    Start,
)

__all__ = [
    "Catalogue",
    "DamagedData",
    "Detection",
    "Download",
    "Entry",
    "Page",
    "Passage",
    "Processor",
    "Reader",
    "SearchIndex",
    "Start",
    "Unit",
]
