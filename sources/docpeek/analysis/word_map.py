"""Which pages hold which words, from what a site publishes."""

import functools
import hashlib
import marshal
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from docpeek.analysis.compounds import split_names
from docpeek.analysis.identifiers import respelt, segments
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.name_table import NameTable
from docpeek.analysis.sorted_lines import Postings, numbers_in
from docpeek.analysis.standing import Named, Standing, path_words, standings_of
from docpeek.analysis.words import STOP_WORDS, stem, stems_of, words_of
from docpeek.model import urls
from docpeek.model.entries import Passage, SearchIndex
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint
from docpeek.model.roles import ROUGH

_BATCH_CHARACTERS = 2_000_000  # under a second's work


class Batch(NamedTuple):
    """The texts of some whole pages. Each batch is mapped by itself, so that work can resume."""

    passages: list[tuple[int, str, str]]  # a page's number, a title and a text
    words: dict[str, set[int]]  # the pages of each word, where the site has mapped them itself

    @property
    def stamp(self) -> str:
        # Later versions of marshal share repeated objects, and so tell equal batches apart.
        words = {word: sorted(pages) for word, pages in self.words.items()}
        return hashlib.sha256(marshal.dumps((self.passages, words), 2)).hexdigest()


def named_entries(names: NameTable) -> list[Named]:
    return [
        (entry, segments(respelt(entry.name, names.language)) if entry.is_object else ())
        for entry in names
        if not entry.is_parameter
    ]


def batches_of(
    index: SearchIndex, names: NameTable, entries: Sequence[Named], root: str
) -> tuple[list[str], list[Batch]]:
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
    paths = [Passage(path, "", path_words(path)) for path in names.pages]
    titles = (_passage(named) for named in entries if named[0].role != ROUGH)  # those are passages
    by_page: defaultdict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for url, title, text in dict.fromkeys([*index.passages, *titles, *paths]):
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
        for form in {word, *(stems_of(word) if "_" in word or not word.isascii() else ())}:
            words[form] |= found
    return words


def map_batch(batch: Batch) -> dict[str, Any]:
    """One part of a `WordMap`. As with names, the tables are text, which loads at once."""
    on_pages, in_titles, in_texts = Postings(), Postings(), Postings()
    by_page: defaultdict[int, set[str]] = defaultdict(set)
    written: defaultdict[int, list[str]] = defaultdict(list)
    passages: list[tuple[int, int, int]] = []
    for page, title, text in batch.passages:
        checkpoint()
        title_words, text_words = set(stems_of(title)), set(stems_of(text))
        in_titles.add(title_words, len(passages))
        in_texts.add(text_words - title_words, len(passages))
        by_page[page].update(title_words, text_words)
        written[page] += title, text
        passages.append((page, _size_of(title), len(text_words)))
    for word, pages in batch.words.items():
        for page in pages:
            by_page[page].add(word)
            written[page].append(word)
    for page, words in by_page.items():
        on_pages.add(words, page)
    return {
        "sizes": {page: len(words) for page, words in by_page.items() if words},
        "passages": passages,
        "on_pages": on_pages.table(),
        "in_titles": in_titles.table(),
        "in_texts": in_texts.table(),
        "written": WrittenWords(map(" ".join, written.values())).table(),
    }


def join_parts(
    pages: list[str], parts: list[dict[str, Any]], entries: Sequence[Named], coverage: str
) -> dict[str, Any]:
    """A `WordMap`'s data, with what only the vocabulary of the whole site can tell."""
    counts = Counter[str]()
    for part in parts:
        for line in part["on_pages"].decode().split("\n")[1:-1]:
            counts[line.partition("\t")[0]] += line.count(" ") + 1
    numbers = {urls.page_key(path): number for number, path in enumerate(pages)}
    runs = [named for named in entries if named[1] and _is_one_run(named[1][-1])]
    splits = split_names((name[-1].lower() for _, name in runs), counts)
    split = [
        (page, splits[title.lower()], text)
        for path, title, text in map(_passage, runs)
        if title.lower() in splits and (page := numbers.get(urls.page_key(path))) is not None
    ]
    return {
        "pages": pages,
        "parts": [*parts, map_batch(Batch(split, {}))],
        "coverage": coverage,
        "splits": splits,
        "standings": list(map(tuple, standings_of(pages, entries, counts))),
    }


@functools.lru_cache(maxsize=4096)
def _size_of(title: str) -> int:
    return len(set(words_of(title)) - STOP_WORDS)


def _is_one_run(name: str) -> bool:
    return name.isalpha() and (name[1:].islower() or name.isupper())


def _passage(named: Named) -> Passage:
    """An object's own name is its title, and its owner's name the text."""
    entry, name = named
    if not name:
        return Passage(entry.path, entry.title or entry.name)
    return Passage(entry.path, name[-1], " ".join(name[-2:-1]))


class WordMap:
    def __init__(self, data: Mapping[str, Any]) -> None:
        parts = self._parts = data["parts"]
        self.pages: Sequence[str] = data["pages"]
        self.coverage: str = data["coverage"]
        self.splits: Mapping[str, str] = data["splits"]  # the words of run-together names
        self.standings = list(map(Standing._make, data["standings"]))
        sizes = {page: size for part in reversed(parts) for page, size in part["sizes"].items()}
        self.sizes = [sizes.get(page, 0) for page in range(len(self.pages))]  # in distinct words
        # Of each passage: its page's number, and the sizes of its title and its text.
        self.passages: Sequence[tuple[int, int, int]] = [
            p for part in parts for p in part["passages"]
        ]
        self.written: Sequence[WordTable] = [part["written"] for part in parts]
        self.page_numbers_with = functools.lru_cache(256)(self._find_pages)

    @lazy
    def numbers(self) -> dict[str, int]:
        """Of the pages, by their keys."""
        return {urls.page_key(path): number for number, path in enumerate(self.pages)}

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
            numbers += [first + number for number in numbers_in(part[table], form)]
            first += len(part["passages"])
        return numbers

    def _find_pages(self, word: str) -> set[int]:
        forms = {word, stem(word), stem(word, "porter")}  # Sphinx has used both English stemmers
        rows = (numbers_in(part["on_pages"], form) for form in forms for part in self._parts)
        return {page for row in rows for page in row}
