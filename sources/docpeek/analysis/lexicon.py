"""Finding the other forms that a source has of a word, in languages other than English.

All text is stored and compared by its English stems, which suits the code and the English in any
manual. A source in another language also keeps its words as they are written. A question's word
then stands for all of those that share its stem in that language. So a wrong guess of a language
cannot hide a word that is typed as the source has it.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from docpeek.analysis.identifiers import fold
from docpeek.analysis.natural_languages import (
    AMBIGUOUS,
    ENGLISH,
    LANGUAGES,
    code_of,
    evidence_in,
    function_words,
    languages_of,
    possible_stems,
    stem_in,
    unaccented,
)
from docpeek.analysis.words import WORD, stem
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint

_UNSURE = ""  # in place of a language: for the words of pages that are too short to tell
_SURE = 4  # function words
# Of the pages whose language is told:
_MAIN_SHARE = 0.1  # so many lend their language to the unsure ones
_CHANCE_SHARE = 0.005  # so many short English ones may look foreign
_STEM_MIN = 3
_GUESSED_STEM_MIN = 5  # where any language may be the source's, "date" must not find "data"
_FORMS_MAX = 64
_LETTERS = re.compile(r"[a-z\u00df-\u00f6\u00f8-\u0963\u0971-\u0bcd\u1f00-\u1fff]{3,99}")
# Not in `os.path`, `--des` or backticks, though in "l'option" and "est-ce".
_IN_PROSE = re.compile(rf"(?<![\w.`/$])(?<!\W-)(?<!^-)(?>{WORD.pattern})(?![`(/=]|\.\w)")

# As the cache and an index store it. "pages" counts them by language, an unsure one for less, and
# "sure" lists the languages that some page is surely in. "words" has each language's words by
# their first two letters, with spaces between.
WordTable = dict[str, Any]


class WrittenWords:
    """Collects the words of pages by their language. Of English, it keeps the ambiguous ones."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._pages: defaultdict[str, float] = defaultdict(float)
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._sure: set[str] = set()
        for text in texts:
            self._add_page(text)

    def update(self, other: "WrittenWords") -> None:
        self._sure |= other._sure
        for language, pages in other._pages.items():
            self._pages[language] += pages
        for language, words in other._words.items():
            self._words[language] |= words

    def table(self) -> WordTable:
        words = {language: _by_start(some) for language, some in self._words.items()}
        return {"pages": dict(self._pages), "sure": sorted(self._sure), "words": words}

    def _add_page(self, text: str) -> None:
        checkpoint()
        text = unicodedata.normalize("NFC", text)
        evidence = evidence_in(text)
        languages = languages_of(text, evidence)
        is_english = evidence[ENGLISH] > max(evidence[code] for code in LANGUAGES)
        for language in (told := languages + [ENGLISH] * is_english):
            self._pages[language] += min(max(1, evidence[language]) / _SURE, 1) / len(told)
        if is_english:
            self._words[ENGLISH] |= AMBIGUOUS.intersection(text.split())
        self._sure |= {c for c in languages if evidence[c] >= _SURE or LANGUAGES[c].script}
        if all(evidence[language] < _SURE for language in told):
            languages.append(_UNSURE)
        words = set(_LETTERS.findall(text.lower())) if languages else set()
        for language in languages:
            self._words[language] |= words


def _by_start(words: Iterable[str]) -> dict[str, str]:
    found = defaultdict(list)
    for word in sorted(words):
        found[unaccented(word)[:2]].append(word)
    return {start: " ".join(some) for start, some in found.items()}


class Lexicon:
    """A source's written words, as they bear on one term."""

    def __init__(self, term: str, tables: Sequence[WordTable] = (), declared: str = "") -> None:
        """`declared` is the language tag that the source gives itself, if it does."""
        self._term, self._tables = unicodedata.normalize("NFC", term), tables
        self._typed: dict[str, str] = {
            fold(word): word.lower() for word in WORD.findall(self._term)
        }
        pages = Counter[str]()
        for table in tables:
            pages.update(table["pages"])
        shown = {code for code, count in pages.items() if count >= _CHANCE_SHARE * pages.total()}
        shown.update(*(table["sure"] for table in tables))
        main = {code for code, count in pages.items() if count >= _MAIN_SHARE * pages.total()}
        main |= {code_of(declared)} - {""}
        is_untold = bool(tables) and not pages and not main
        self._stem_min = _GUESSED_STEM_MIN if is_untold else _STEM_MIN
        prose = " ".join(_IN_PROSE.findall(self._term))
        evidence = evidence_in(prose)
        # One word may look foreign by chance, unless the source has that language.
        self._asked_in = {
            code
            for code in languages_of(prose, evidence)
            if evidence[code] > evidence[ENGLISH]
            if evidence[code] >= 2 or code in shown | main or is_untold
        }
        self._likely = (main | self._asked_in) & LANGUAGES.keys()
        # Each language, and the groups of words that are read as its own.
        self._groups = {code: [code] for code in shown & LANGUAGES.keys()}
        self._groups |= {c: [c, _UNSURE] for c in (LANGUAGES if is_untold else self._likely)}
        self.inflections = functools.cache(self._inflections)

    @property
    def has_languages(self) -> bool:
        """Whether it reads any words in a language other than English."""
        return bool(self._groups)

    def as_typed(self, word: str) -> str:
        """A folded word of the term, with its accents again."""
        return self._typed.get(word, word)

    @lazy
    def function_words(self) -> set[str]:
        """The term's words that only hold it together, folded."""
        known = {word for code in self._likely for word in function_words(code)}
        written = _IN_PROSE.findall(self._term)
        found = Counter[str]()
        for place, word in enumerate(written, 1):
            lower = word.lower()
            is_acronym = len(word) > 1 and word.isupper() and not self._term.isupper()
            # No article ends a question, so in "o módulo os" the last word is a name.
            is_name = lower in AMBIGUOUS and (
                place == len(written)
                or (not self._asked_in and lower in self._starting([lower[:2]], [ENGLISH]))
            )
            if (lower in known or unaccented(word) in known) and not (is_acronym or is_name):
                found[fold(word)] += 1
        everywhere = Counter(map(fold, WORD.findall(self._term)))
        return {word for word in found if found[word] == everywhere[word]}

    def _inflections(self, word: str) -> tuple[str, ...]:
        """The source's other forms of a folded word, one for each English stem that they have."""
        if len(word) < _STEM_MIN:
            return ()
        typed = self.as_typed(word)
        found = {fold(form) for code in self._groups for form in self._forms_in(typed, code)}
        by_stem = {stem(form): form for form in sorted(found) if stem(form) != stem(word)}
        return tuple(sorted(by_stem.values(), key=len)[:_FORMS_MAX])

    def _forms_in(self, word: str, language: str) -> Iterator[str]:
        checkpoint()
        bare = unaccented(word)
        stems = {unaccented(each) for each in possible_stems(word, language)}
        stems = {each for each in stems if len(each) >= self._stem_min}
        starts = {each[:2] for each in (bare, *stems)} | {*LANGUAGES[language].prefixes.split()}
        # A search index lists stems: English ones if its site was built without its language.
        listed = {bare, *stems, *(stem(f"{each}e") for each in stems)}
        for form in self._starting(starts, self._groups[language]) - function_words(language):
            plain = unaccented(form)
            own = stem_in(form, language) | stem_in(plain, language)
            if plain in listed or not stems.isdisjoint(map(unaccented, own)):
                yield form

    def _starting(self, starts: Collection[str], groups: Sequence[str]) -> set[str]:
        lists = (table["words"].get(group, {}) for table in self._tables for group in groups)
        return {word for by in lists for start in starts for word in by.get(start, "").split()}
