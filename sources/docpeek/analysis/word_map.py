"""Which pages hold which words, from what a site publishes."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from docpeek.analysis.name_table import NameTable
from docpeek.analysis.words import analyse, stem
from docpeek.model import urls
from docpeek.model.entries import Passage, SearchIndex
from docpeek.model.query import checkpoint


def map_words(index: SearchIndex | None, names: NameTable, root: str) -> dict[str, Any]:
    """The data of a `WordMap`. As with names, the tables are text, which loads at once."""
    pages: dict[str, tuple[int, str]] = {}

    @functools.cache
    def number(link: str) -> int:
        checkpoint()
        path = urls.below(root, link)
        if path is None or urls.is_hidden(path):
            return -1
        return pages.setdefault(urls.page_key(path), (len(pages), path))[0]

    for path in names.pages:
        number(path)
    on_pages: defaultdict[str, set[int]] = defaultdict(set)
    given = index or SearchIndex()
    numbers = [number(path) for path in given.pages]
    for word, positions in given.words.items():
        checkpoint()
        found = {numbers[position] for position in positions}
        # Generators keep identifiers and unspaced scripts whole, where we take them apart.
        for form in {word, *(analyse(word).split() if "_" in word or not word.isascii() else ())}:
            on_pages[form] |= found

    in_titles: defaultdict[str, list[int]] = defaultdict(list)
    in_texts: defaultdict[str, list[int]] = defaultdict(list)
    passages: list[tuple[int, int, int]] = []
    for url, title, text in dict.fromkeys([*given.passages, *_titles(names)]):
        checkpoint()
        if (page := number(url.partition("#")[0])) < 0:
            continue
        title_words, text_words = set(analyse(title).split()), set(analyse(text).split())
        for table, words in ((in_titles, title_words), (in_texts, text_words - title_words)):
            for word in words:
                table[word].append(len(passages))
                on_pages[word].add(page)
        passages.append((page, len(title_words), len(text_words)))
    sizes = Counter(page for found in on_pages.values() for page in found)
    return {
        "pages": [path for _, path in pages.values()],
        "sizes": [sizes[page] for page in range(len(pages))],
        "passages": passages,
        "on_pages": _table({word: found - {-1} for word, found in on_pages.items()}),
        "in_titles": _table(in_titles),
        "in_texts": _table(in_texts),
        "coverage": index.coverage if index else "partial",
    }


def _titles(names: NameTable) -> Iterator[Passage]:
    for entry in names:
        if not entry.is_parameter:
            yield Passage(
                entry.path, entry.title if entry.is_heading and entry.title else entry.name
            )
    for path in names.pages:
        yield Passage(path, re.sub(r"\.\w+$|%..", " ", path))


def _table(rows: dict[str, Any]) -> bytes:
    lines = (f"\n{word}\t{' '.join(map(str, numbers))}" for word, numbers in rows.items())
    return "".join([*lines, "\n"]).encode(errors="replace")


def _row(table: bytes, word: str) -> list[int]:
    label = f"\n{word}\t".encode(errors="replace")
    if (at := table.find(label)) < 0:
        return []
    return list(map(int, table[at + len(label) : table.index(b"\n", at + 1)].split()))


class WordMap:
    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self.pages: Sequence[str] = data["pages"]
        self.sizes: Sequence[int] = data["sizes"]  # of each page, in distinct words
        # Of each passage: its page's number, and the sizes of its title and its text.
        self.passages: Sequence[tuple[int, int, int]] = data["passages"]
        self.coverage: str = data["coverage"]
        self.page_numbers_with = functools.lru_cache(256)(self._find_pages)

    @property
    def page_count(self) -> int:
        return len(self.pages)

    def pages_with(self, word: str) -> int:
        return len(self.page_numbers_with(word))

    def spellings(self, word: str) -> list[str]:
        found = re.findall(rb"\n(%s[^\t]*)" % re.escape(word[0].encode()), self._data["on_pages"])
        return [spelling.decode() for spelling in found]

    def _find_pages(self, word: str) -> set[int]:
        # Sphinx has used both English stemmers. For other languages, shorter beginnings stand in.
        table = self._data["on_pages"]
        found = {
            page for form in {word, stem(word), stem(word, "porter")} for page in _row(table, form)
        }
        beginnings = (word[:end] for end in range(len(word) - 1, max(4, len(word) - 4), -1))
        return found or set(next(filter(None, (_row(table, start) for start in beginnings)), ()))

    def titles_with(self, word: str) -> list[int]:
        """The numbers of the passages that have the word in their title."""
        return _row(self._data["in_titles"], stem(word))

    def texts_with(self, word: str) -> list[int]:
        """The numbers of the passages that have it only in their text."""
        return _row(self._data["in_texts"], stem(word))
