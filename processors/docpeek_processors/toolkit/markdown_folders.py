"""The Markdown files of a folder: a site by themselves, or the manual that a package ships."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docpeek.plugin import Detection, Download, Entry, Passage, Reader
from docpeek_processors.toolkit.markdown.pages import passages_of, split_markdown

SUFFIXES = (".md", ".markdown", ".mdx")
_NO_MANUAL = re.compile(r"(?i)(^|/)(licen[cs]e|third.party|notice)[^/]*$|(^|/)(__)?tests?(__)?/")


class Shelf(NamedTuple):
    """A folder in which a package may ship Markdown."""

    folder: str  # its URL
    prefix: str = ""  # what the paths of its pages start with


def sections_of(reader: Reader, paths: Iterable[str]) -> list[Passage]:
    """Of these files below the reader's root."""
    root = reader.root or ""

    def parse(download: Download) -> list[tuple[str, str, str]]:
        page = download.is_markdown and split_markdown(download.text, download.url, root)
        return [(url, title, text) for url, title, text in passages_of("", page)] if page else []

    return [
        Passage(path + anchor, title, text)
        for path, sections in reader.parse_each(f"sections in {root}", paths, parse).items()
        for anchor, title, text in sections
    ]


def headings_of(sections: Iterable[Passage]) -> list[Entry]:
    return [Entry(title, "section", url) for url, title, _ in sections if title]


def shelves_in(folder: str, prefix: str = "") -> list[Shelf]:
    """A package's folder, and the hidden one that holds its notes for agents."""
    return [Shelf(f"{folder}/.agents", f"{prefix}_agents/"), Shelf(folder, prefix)]


def shipped_sections(shelves: Sequence[Shelf], reader: Reader) -> list[Passage]:
    sections = []
    for folder, prefix in shelves:
        paths = [p for p in reader.files(*SUFFIXES, folder=folder) if not _NO_MANUAL.search(p)]
        found = sections_of(reader.within(folder), paths)
        sections += [section._replace(url=prefix + section.url) for section in found]
    return sections


def shipped_file(
    site: Detection, shelves: Sequence[Shelf], path: str, reader: Reader
) -> Download | None:
    for folder, prefix in shelves if path.lower().endswith(SUFFIXES) else ():
        if path.startswith(prefix) and (file := reader.within(folder).get(path[len(prefix) :])):
            return Download(f"{site.root}/{path}", file.body, "text/markdown")
    return None
