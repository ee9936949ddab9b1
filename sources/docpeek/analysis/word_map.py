"""Which pages hold which words, from what a site publishes."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from docpeek.analysis.name_table import NameTable
from docpeek.analysis.words import analyse, stem
from docpeek.model import urls
from docpeek.model.entries import Passage, SearchIndex
from docpeek.model.query import checkpoint

_BATCH_CHARACTERS = 1_000_000  # about a second's work


class Batch(NamedTuple):
    """The texts of some whole pages. Each batch is mapped by itself, so that work can resume."""

    passages: list[tuple[int, str, str]]  # a page's number, a title and a text
    words: dict[str, set[int]]  # the pages of each word, where the site has mapped them itself


def batches_of(index: SearchIndex, names: NameTable, root: str) -> tuple[list[str], list[Batch]]:
    """The site's pages in the order of their numbers, and all that is to be mapped."""
    pages: dict[str, tuple[int, str]] = {}
    listings = names.listings

    @functools.cache
    def number(link: str) -> int:
        checkpoint()
        if (path := urls.visible_below(root, link)) is None or urls.page_key(path) in listings:
            return -1
        return pages.setdefault(urls.page_key(path), (len(pages), path))[0]

    for path in names.pages:
        number(path)
    batches = [Batch([], _published_words(index, [number(path) for path in index.pages]))]
    by_page: defaultdict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for url, title, text in dict.fromkeys([*index.passages, *_titles(names)]):
        if (page := number(url.partition("#")[0])) >= 0:
            by_page[page].append((page, title, text))
    size = 0
    for passages in by_page.values():
        if size > _BATCH_CHARACTERS and not index.words:  # those may be on any page
            batches.append(Batch([], {}))
            size = 0
        batches[-1].passages.extend(passages)
        size += sum(len(title) + len(text) for _, title, text in passages)
    return [path for _, path in pages.values()], batches


def _published_words(index: SearchIndex, numbers: list[int]) -> dict[str, set[int]]:
    words: defaultdict[str, set[int]] = defaultdict(set)
    for word, positions in index.words.items():
        checkpoint()
        found = {numbers[position] for position in positions} - {-1}
        # Generators keep identifiers and unspaced scripts whole, where we take them apart.
        for form in {word, *(analyse(word).split() if "_" in word or not word.isascii() else ())}:
            words[form] |= found
    return words


def map_batch(batch: Batch) -> dict[str, Any]:
    """One part of a `WordMap`. As with names, the tables are text, which loads at once."""
    on_pages = defaultdict(set, {word: set(pages) for word, pages in batch.words.items()})
    in_titles: defaultdict[str, list[int]] = defaultdict(list)
    in_texts: defaultdict[str, list[int]] = defaultdict(list)
    passages: list[tuple[int, int, int]] = []
    for page, title, text in batch.passages:
        checkpoint()
        title_words, text_words = set(analyse(title).split()), set(analyse(text).split())
        for table, words in ((in_titles, title_words), (in_texts, text_words - title_words)):
            for word in words:
                table[word].append(len(passages))
                on_pages[word].add(page)
        passages.append((page, len(title_words), len(text_words)))
    return {
        "sizes": dict(Counter(page for found in on_pages.values() for page in found)),
        "passages": passages,
        "on_pages": _table(on_pages),
        "in_titles": _table(in_titles),
        "in_texts": _table(in_texts),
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
    def __init__(
        self, pages: Sequence[str], parts: Sequence[dict[str, Any]], coverage: str
    ) -> None:
        self.pages, self._parts, self.coverage = pages, parts, coverage
        sizes = {page: size for part in parts for page, size in part["sizes"].items()}
        self.sizes = [sizes.get(page, 0) for page in range(len(pages))]  # in distinct words
        # Of each passage: its page's number, and the sizes of its title and its text.
        self.passages: Sequence[tuple[int, int, int]] = [
            p for part in parts for p in part["passages"]
        ]
        self.page_numbers_with = functools.lru_cache(256)(self._find_pages)

    @property
    def page_count(self) -> int:
        return len(self.pages)

    def pages_with(self, word: str) -> int:
        return len(self.page_numbers_with(word))

    def spellings(self, word: str) -> list[str]:
        start = re.compile(rb"\n(%s[^\t]*)" % re.escape(word[0].encode()))
        found = (spelling for part in self._parts for spelling in start.findall(part["on_pages"]))
        return [spelling.decode() for spelling in dict.fromkeys(found)]

    def titles_with(self, word: str) -> list[int]:
        """The numbers of the passages that have the word in their title."""
        return self._passages_with("in_titles", stem(word))

    def texts_with(self, word: str) -> list[int]:
        """The numbers of the passages that have it only in their text."""
        return self._passages_with("in_texts", stem(word))

    def _passages_with(self, table: str, form: str) -> list[int]:
        numbers, first = [], 0
        for part in self._parts:
            numbers += [first + number for number in _row(part[table], form)]
            first += len(part["passages"])
        return numbers

    def _find_pages(self, word: str) -> set[int]:
        def pages(*forms: str) -> set[int]:
            rows = (_row(part["on_pages"], form) for form in set(forms) for part in self._parts)
            return {page for row in rows for page in row}

        # Sphinx has used both English stemmers. For other languages, shorter beginnings stand in.
        beginnings = (word[:end] for end in range(len(word) - 1, max(4, len(word) - 4), -1))
        found = pages(word, stem(word), stem(word, "porter"))
        return found or next(filter(None, map(pages, beginnings)), set())
