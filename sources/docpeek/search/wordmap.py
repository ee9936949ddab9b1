"""Which pages hold which words, from what a site publishes; and choosing pages by it."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from docpeek.fetching import urls
from docpeek.search import tuning
from docpeek.search.cards import is_history
from docpeek.search.question import Question, Word, rarity
from docpeek.search.words import analyse, stem
from docpeek.sites.names import Names
from docpeek.sites.processors import Passage, SearchIndex


def map_words(index: SearchIndex | None, names: Names, root: str) -> dict[str, Any]:
    """The data of a `WordMap`. As with names, the tables are text, which loads at once."""
    pages: dict[str, tuple[int, str]] = {}

    @functools.cache
    def number(link: str) -> int:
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
        found = {numbers[position] for position in positions}
        # Generators keep identifiers and unspaced scripts whole, where we take them apart.
        for form in {word, *(analyse(word).split() if "_" in word or not word.isascii() else ())}:
            on_pages[form] |= found

    in_titles: defaultdict[str, list[int]] = defaultdict(list)
    in_texts: defaultdict[str, list[int]] = defaultdict(list)
    passages: list[tuple[int, int, int]] = []
    for url, title, text in dict.fromkeys([*given.passages, *_titles(names)]):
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


def _titles(names: Names) -> Iterator[Passage]:
    for entry in names:
        if not entry.role.endswith("Param"):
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
        self.coverage: str = data["coverage"]
        self._pages_of = functools.lru_cache(256)(self._find_pages)

    @property
    def page_count(self) -> int:
        return len(self.pages)

    def pages_with(self, word: str) -> int:
        return len(self._pages_of(word))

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

    def best_pages(self, question: Question) -> list[str]:
        """The pages that have any of the words, likeliest first."""
        sizes, passages = self._data["sizes"], self._data["passages"]
        typical = sum(sizes) / max(1, len(sizes)) or 1
        scores: defaultdict[int, float] = defaultdict(float)
        by_passage: defaultdict[int, float] = defaultdict(float)
        for word in question.words:
            weight = word.weight * word.rarity
            for page, share in self._shares(word, self._pages_of).items():
                scores[page] += weight * share
            titled = self._shares(word, lambda w: _row(self._data["in_titles"], stem(w)))
            texts = self._shares(word, lambda w: _row(self._data["in_texts"], stem(w)))
            weight = (
                word.weight * (word.rarity + rarity(len(titled) + len(texts), len(passages))) / 2
            )
            for number, share in titled.items():
                by_passage[number] += (
                    weight * share * tuning.PASSAGE_TITLE / (1.6 + passages[number][1] * 0.1)
                )
            for number, share in texts.items():
                by_passage[number] += weight * share / (1 + passages[number][2] * 0.004)
        best: defaultdict[int, float] = defaultdict(float)
        for number, score in by_passage.items():
            best[passages[number][0]] = max(best[passages[number][0]], score)
        for page in scores:
            # A long page has every word somewhere, so having them says less.
            scores[page] /= (0.5 + 0.5 * sizes[page] / typical) ** (tuning.PAGE_LENGTH / 2)
            scores[page] += tuning.PASSAGE * best[page]
            if is_history(self.pages[page]) and not is_history(question.term):
                scores[page] *= tuning.PAGE_HISTORY
        return [self.pages[page] for page in sorted(scores, key=lambda page: (-scores[page], page))]

    @staticmethod
    def _shares(word: Word, find: Any) -> dict[int, float]:
        shares = {n: tuning.SYNONYM for other in word.spellings[1:] for n in find(other)}
        return shares | dict.fromkeys(find(word.spellings[0]), 1.0)
