"""The Markdown that a package ships as its manual."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.plugin import Detection, Download, Passage, Reader
from docpeek_processors.toolkit.documents.pages import with_includes
from docpeek_processors.toolkit.documents.sections import sections_of
from docpeek_processors.toolkit.file_kinds import MARKDOWN

_NO_MANUAL = re.compile(r"(?i)(^|/)(licen[cs]e|third.party|notice)[^/]*$|(^|/)(__)?tests?(__)?/")


class Shelf(NamedTuple):
    """A folder in which a package may ship Markdown."""

    folder: str  # its URL
    prefix: str = ""  # what the paths of its pages start with


def shelves_in(folder: str, prefix: str = "") -> list[Shelf]:
    """A package's folder, and the hidden one that holds its notes for agents."""
    return [Shelf(f"{folder}/.agents", f"{prefix}_agents/"), Shelf(folder, prefix)]


def shipped_sections(shelves: Sequence[Shelf], reader: Reader) -> list[Passage]:
    sections = []
    for folder, prefix in shelves:
        paths = [p for p in reader.files(*MARKDOWN, folder=folder) if not _NO_MANUAL.search(p)]
        for path, found in sections_of(reader.within(folder), paths).items():
            sections += [section.passage(prefix + path) for section in found]
    return sections


def shipped_file(
    site: Detection, shelves: Sequence[Shelf], path: str, reader: Reader
) -> Download | None:
    for folder, prefix in shelves if path.lower().endswith(MARKDOWN) else ():
        shelf = reader.within(folder)
        if path.startswith(prefix) and (file := shelf.get(path[len(prefix) :])):
            return Download(f"{site.root}/{path}", with_includes(file, shelf).body, "text/markdown")
    return None
