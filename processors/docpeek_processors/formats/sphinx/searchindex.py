"""searchindex.js, from Sphinx 2 on."""

import re
from collections.abc import Callable, Iterator
from html import unescape
from typing import Any

from docpeek.plugin import Catalogue, Download, Entry, Passage, Reader, SearchIndex
from docpeek_processors.toolkit.data import json_after, parsing, text_of
from docpeek_processors.toolkit.inventory import LANGUAGE

FILE = "searchindex.js"
_OPENING = "Search.setIndex("
_STRING_OR_BARE_KEY = r'"(?:[^"\\]|\\.)*+"?|([\w$]++)(:)?'


def parse(text: str) -> dict[str, Any]:
    if not re.search(r'setIndex\(\s*\{\s*"', text[:200]):  # before Sphinx 5, most keys are bare
        text = re.sub(_STRING_OR_BARE_KEY, lambda m: f'"{m[1]}":' if m[2] else m[0], text)
    return dict(json_after(text, _OPENING))


def catalogue(download: Download, page_url: Callable[[str], str], reader: Reader) -> Catalogue:
    """The names, for a site without an inventory."""
    with parsing(FILE, reader):
        index = parse(download.text)
        pages = [page_url(name) for name in index["docnames"]]
        documents = [
            Entry(str(name), "doc", page, "std", text_of(title), -1)
            for name, page, title in zip(index["docnames"], pages, index["titles"], strict=True)
        ]
        return Catalogue([*_objects(index, pages), *documents], language=LANGUAGE)


def _objects(index: dict[str, Any], pages: list[str]) -> Iterator[Entry]:
    for prefix, members in index.get("objects", {}).items():
        if isinstance(members, dict):  # before Sphinx 4.3
            members = [[*fields, name] for name, fields in members.items()]
        for page, kind, priority, anchor, short in members:
            domain, role, _ = map(str, index["objnames"][str(kind)])
            name = unescape(f"{prefix}.{short}" if prefix else short)
            anchor = {"": name, "-": f"{role}-{name}"}.get(anchor, anchor)
            yield Entry(name, role, f"{pages[page]}#{anchor}", domain, priority=int(priority))


def search_index(download: Download, page_url: Callable[[str], str], reader: Reader) -> SearchIndex:
    with parsing(FILE, reader):
        index = parse(download.text)
        pages = [page_url(name) for name in index["docnames"]]
        words: dict[str, list[int]] = {}
        # A word in a page's headings is left out of its terms.
        for table in ("terms", "titleterms"):
            for word, found in index.get(table, {}).items():
                words.setdefault(word.lower(), []).extend(
                    found if isinstance(found, list) else [found]
                )
        if any(
            found and not 0 <= min(found) <= max(found) < len(pages) for found in words.values()
        ):
            raise ValueError("a word is on a page that is not listed")
        passages = [
            Passage(pages[place[0]], title)
            for table in ("alltitles", "indexentries")
            for title, places in index.get(table, {}).items()
            for place in places
        ]
        passages += map(Passage, pages, map(text_of, index["titles"]))
        return SearchIndex(passages, pages, words)
