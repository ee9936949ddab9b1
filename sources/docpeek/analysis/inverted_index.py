"""An inverted index of a live site, which tells the pages that have a word before any is read.

It is built from what the site publishes: its search index, its catalogue and its paths.
`batches_of` divides that text, `index_batch` makes a shard of each batch, and `merge_shards` gives
the data that the cache keeps and an `InvertedIndex` reads.
"""

import functools
import hashlib
import marshal
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from docpeek.analysis.categories import category_of, programming_language_of
from docpeek.analysis.identifiers import normalize_separators, segments
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.name_table import NameTable
from docpeek.analysis.postings import Postings, posting_list
from docpeek.analysis.words import STOP_WORDS, split_names, stem, stemmed_text, stems_of, words_of
from docpeek.model import urls
from docpeek.model.entries import Passage, SearchIndex, SiteEntry
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint

_BATCH_CHARACTERS = 2_000_000  # under a second's work

# An entry, and the parts of its name if it is an object's
NamedEntry = tuple[SiteEntry, Sequence[str]]


class PagePriors(NamedTuple):
    """The features of a page that do not depend on the query. Counts are given as logarithms."""

    subject: str  # the stems of its path and its title
    language: str  # the programming language of its objects
    category: str  # as `category_of` gives it
    object_count: float
    heading_count: float
    main_name_frequency: float  # the pages that mention the name of its outermost object
    mean_name_frequency: float  # the same for each of its objects, on average
    name_depth: float  # the parts of its objects' names, on average


class InvertedIndex:
    """Finds a site's pages and passages by a word. Both go by their numbers."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        shards = self._shards = data["shards"]
        self.pages: Sequence[str] = data["pages"]  # their paths
        self.coverage: str = data["coverage"]  # "partial" if titles are all that is sure to be here
        self.splits: Mapping[str, str] = data["splits"]  # the words of names that are compounds
        self.priors = list(map(PagePriors._make, data["priors"]))
        sizes = {page: size for shard in reversed(shards) for page, size in shard["sizes"].items()}
        self.sizes = [sizes.get(page, 0) for page in range(len(self.pages))]  # in distinct words
        # For each passage: its page's number, and the distinct words in its title and in its text.
        self.passages: Sequence[tuple[int, int, int]] = [
            passage for shard in shards for passage in shard["passages"]
        ]
        self.written: Sequence[WordTable] = [shard["written"] for shard in shards]
        self.page_numbers_with = functools.lru_cache(256)(self._find_pages)

    @lazy
    def numbers(self) -> dict[str, int]:
        """Map each page's key to its number."""
        return _numbers_by_key(self.pages)

    @property
    def page_count(self) -> int:
        return len(self.pages)

    def pages_with(self, word: str) -> int:
        """Return the number of pages that contain the word."""
        return len(self.page_numbers_with(word))

    def spellings(self, word: str) -> list[str]:
        """Return the stems that a misspelt word could mean: all with the same first letter."""
        start = re.compile(rb"\n(%s[^\t]*)" % re.escape(word[0].encode()))
        stems = (each for shard in self._shards for each in start.findall(shard["on_pages"]))
        return [each.decode() for each in dict.fromkeys(stems)]

    def titles_with(self, word: str) -> list[int]:
        """Return the numbers of the passages that have the word in their title."""
        return self._passages_with("in_titles", stem(word))

    def texts_with(self, word: str) -> list[int]:
        """Return the numbers of the passages that have the word only in their text."""
        return self._passages_with("in_texts", stem(word))

    def _passages_with(self, table: str, word_stem: str) -> list[int]:
        numbers, offset = [], 0
        for shard in self._shards:
            numbers += [offset + number for number in posting_list(shard[table], word_stem)]
            offset += len(shard["passages"])
        return numbers

    def _find_pages(self, word: str) -> set[int]:
        forms = {word, stem(word), stem(word, "porter")}  # Sphinx has used both English stemmers
        lists = (posting_list(shard["on_pages"], form) for form in forms for shard in self._shards)
        return {page for pages in lists for page in pages}


class Batch(NamedTuple):
    """The texts of some whole pages. Each batch is indexed by itself, so that work can resume."""

    passages: list[tuple[int, str, str]]  # a page's number, a title and a text
    words: dict[str, set[int]]  # the pages of each word, where the site has indexed them itself

    @property
    def fingerprint(self) -> str:
        """Return a digest that changes when the batch's content does."""
        # Versions of marshal after 2 share repeated objects, and so tell equal batches apart.
        words = {word: sorted(pages) for word, pages in self.words.items()}
        return hashlib.sha256(marshal.dumps((self.passages, words), 2)).hexdigest()


def named_entries(names: NameTable) -> list[NamedEntry]:
    """Return every entry but those of parameters, each with the parts of its name."""
    return [
        (
            entry,
            segments(normalize_separators(entry.name, names.language)) if entry.is_object else (),
        )
        for entry in names
        if not entry.is_parameter
    ]


def batches_of(
    index: SearchIndex, names: NameTable, entries: Sequence[NamedEntry], root: str
) -> tuple[list[str], list[Batch]]:
    """Return the paths of the site's pages in the order of their numbers, and the text to index."""
    pages: dict[str, tuple[int, str]] = {}  # a number and a path, by the page's key
    listings = names.listings

    @functools.cache
    def number(link: str) -> int:
        """Return the linked page's number, giving it one if it is new; -1 if it is not searched."""
        checkpoint()
        if (path := urls.visible_below(root, link)) is None or urls.page_key(path) in listings:
            return -1
        return pages.setdefault(urls.page_key(path), (len(pages), path))[0]

    for path in names.pages:
        number(path)
    batches = [Batch([], _published_words(index, [number(path) for path in index.pages]))]
    paths = [Passage(path, "", _path_words(path)) for path in names.pages]
    titles = (_as_passage(entry, parts) for entry, parts in entries)
    by_page: defaultdict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for url, title, text in dict.fromkeys([*index.passages, *titles, *paths]):
        if (page := number(url.partition("#")[0])) >= 0:
            by_page[page].append((page, title, text))
    size = 0
    for passages in by_page.values():
        if size > _BATCH_CHARACTERS and not index.words:  # published words may be on any page
            batches.append(Batch([], {}))
            size = 0
        batches[-1].passages.extend(passages)
        size += sum(len(title) + len(text) for _, title, text in passages)
    return [path for _, path in pages.values()], batches


def index_batch(batch: Batch) -> dict[str, Any]:
    """Return one shard of an `InvertedIndex`: the posting lists and the sizes of a batch."""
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
        passages.append((page, _content_word_count(title), len(text_words)))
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


def merge_shards(
    pages: list[str], shards: list[dict[str, Any]], entries: Sequence[NamedEntry], coverage: str
) -> dict[str, Any]:
    """Return the data of an `InvertedIndex`, with what only the whole site's vocabulary can tell.

    That is the pages' priors, and one more shard with the words of names that are compounds.
    """
    pages_by_stem = Counter[str]()
    for shard in shards:
        for line in shard["on_pages"].decode().split("\n")[1:-1]:
            pages_by_stem[line.partition("\t")[0]] += line.count(" ") + 1
    numbers = _numbers_by_key(pages)
    unsplit = [_as_passage(entry, parts) for entry, parts in entries if _is_unsplit(parts)]
    splits = split_names((title.lower() for _, title, _ in unsplit), pages_by_stem)
    split_passages = [
        (page, splits[title.lower()], text)
        for path, title, text in unsplit
        if title.lower() in splits and (page := numbers.get(urls.page_key(path))) is not None
    ]
    by_path: defaultdict[str, list[NamedEntry]] = defaultdict(list)
    for entry, parts in entries:
        by_path[entry.path].append((entry, parts))
    by_key = {urls.page_key(path): on_page for path, on_page in by_path.items()}
    priors = (_priors(path, by_key.get(urls.page_key(path), []), pages_by_stem) for path in pages)
    return {
        "pages": pages,
        "shards": [*shards, index_batch(Batch(split_passages, {}))],
        "coverage": coverage,
        "splits": splits,
        "priors": list(map(tuple, priors)),
    }


def _priors(
    path: str, entries: Sequence[NamedEntry], pages_by_stem: Mapping[str, int]
) -> PagePriors:
    """Return the priors of a page, given the entries that point into it."""

    def frequency(parts: Sequence[str]) -> float:
        return math.log1p(pages_by_stem.get(stem(parts[-1].lower().strip("_")), 0))

    checkpoint()
    of_whole_page = [entry for entry, _ in entries if not entry.anchor]
    title = next((entry.title or entry.name for entry in of_whole_page if entry.is_heading), "")
    names = [parts for _, parts in entries if parts]
    return PagePriors(
        stemmed_text(f"{_path_words(path)} {title}"),
        programming_language_of(entry.domain for entry, _ in entries),
        "" if any(entry.is_object for entry in of_whole_page) else category_of(path),
        object_count=math.log1p(len(names)),
        heading_count=math.log1p(len(entries) - len(names)),
        main_name_frequency=frequency(min(names, key=len)) if names else 0.0,
        mean_name_frequency=sum(map(frequency, names)) / (len(names) or 1),
        name_depth=sum(map(len, names)) / (len(names) or 1),
    )


def _published_words(index: SearchIndex, numbers: list[int]) -> dict[str, set[int]]:
    """Return the search index's own posting lists, given our number for each of its pages."""
    words: defaultdict[str, set[int]] = defaultdict(set)
    for word, positions in index.words.items():
        checkpoint()
        pages = {numbers[position] for position in positions} - {-1}
        # Generators keep identifiers and unspaced scripts whole, where we take them apart.
        for form in {word, *(stems_of(word) if "_" in word or not word.isascii() else ())}:
            words[form] |= pages
    return words


def _numbers_by_key(pages: Sequence[str]) -> dict[str, int]:
    return {urls.page_key(path): number for number, path in enumerate(pages)}


def _path_words(path: str) -> str:
    """Return a path without its extension and its percent escapes."""
    return re.sub(r"\.\w+$|%..", " ", path)


@functools.lru_cache(maxsize=4096)
def _content_word_count(title: str) -> int:
    return len(set(words_of(title)) - STOP_WORDS)


def _is_unsplit(parts: Sequence[str]) -> bool:
    """Return whether an object's own name is one run of letters, with no case to split it by."""
    name = parts[-1] if parts else ""
    return name.isalpha() and (name[1:].islower() or name.isupper())


def _as_passage(entry: SiteEntry, parts: Sequence[str]) -> Passage:
    """Return an entry as a passage. An object's own name is the title, and its owner's the text."""
    if not parts:
        return Passage(entry.path, entry.title or entry.name)
    return Passage(entry.path, parts[-1], " ".join(parts[-2:-1]))
