"""Finds the other forms that a source has of a word, in languages other than English.

All text is stored and compared by its English stems, which suits the code and the English in any
manual. A source in another language also keeps its words as they are written. A question's word
then stands for all of those that share its stem in that language. So a wrong guess of a language
cannot hide a word that is typed as the source has it.
"""

import functools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from docpeek.analysis.identifiers import fold
from docpeek.analysis.natural_languages import (
    AMBIGUOUS,
    ENGLISH,
    LANGUAGES,
    detect_languages,
    function_words,
    language_code,
    language_evidence,
    possible_stems,
    stem_in,
    unaccented,
    wording_of,
)
from docpeek.analysis.words import WORD, stem
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.query import checkpoint

_UNDETECTED = ""  # in place of a language: for the words of pages that are too short to tell
_SURE_EVIDENCE = 4  # so many function words make a page's language certain
# Shares of the pages whose language was detected:
_MAIN_SHARE = 0.1  # a language with so many is assumed for the undetected pages too
_CHANCE_SHARE = 0.005  # so many short English ones may look foreign
_STEM_MIN = 3
_GUESSED_STEM_MIN = 5  # where any language may be the source's, "date" must not find "data"
_FORMS_MAX = 64
# A word in lower case, in an alphabet that one of `LANGUAGES` uses
_LETTERS = lazy_pattern(r"[a-z\u00df-\u00f6\u00f8-\u0963\u0971-\u0bcd\u1f00-\u1fff]{3,99}")
# A word of prose: not one in `os.path`, `--des` or backticks, but those in "l'option" and "est-ce".
_IN_PROSE = lazy_pattern(rf"(?<![\w.`/$])(?<!\W-)(?<!^-)(?>{WORD.pattern})(?![`(/=]|\.\w)")

# `WrittenWords` as the cache and an index store them. "pages" counts the pages of each language, an
# unsure page for less than one. "sure" lists the languages that some page is surely in. "words" has
# each language's words by their first two letters, with spaces between.
WordTable = dict[str, Any]


class WrittenWords:
    """Collects the unstemmed words of pages, grouped by the language of each page.

    From English pages it keeps only the words that are function words in another language.
    """

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._pages: defaultdict[str, float] = defaultdict(float)
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._sure: set[str] = set()
        for text in texts:
            self._add_page(text)

    def update(self, other: "WrittenWords") -> None:
        """Add the pages that another collection has."""
        self._sure |= other._sure
        for language, pages in other._pages.items():
            self._pages[language] += pages
        for language, words in other._words.items():
            self._words[language] |= words

    def table(self) -> WordTable:
        """Return the collection as plain data, for storing and for a `Lexicon`."""
        words = {language: _by_prefix(group) for language, group in self._words.items()}
        return {"pages": dict(self._pages), "sure": sorted(self._sure), "words": words}

    def _add_page(self, text: str) -> None:
        """Count a page for the languages that it is written in, and keep its words."""
        checkpoint()
        evidence = language_evidence(wording := wording_of(text))
        languages = detect_languages(wording, evidence)
        is_english = evidence[ENGLISH] > max(map(evidence.__getitem__, LANGUAGES))
        detected = languages + [ENGLISH] * is_english
        for language in detected:
            certainty = min(max(1, evidence[language]) / _SURE_EVIDENCE, 1)
            self._pages[language] += certainty / len(detected)
        if is_english:
            self._words[ENGLISH] |= wording.words & AMBIGUOUS
        self._sure |= {c for c in languages if evidence[c] >= _SURE_EVIDENCE or LANGUAGES[c].script}
        if all(evidence[language] < _SURE_EVIDENCE for language in detected):
            languages.append(_UNDETECTED)
        distinct = unicodedata.normalize("NFC", " ".join(wording.words)) if languages else ""
        words = set(_LETTERS.findall(distinct.lower()))
        for language in languages:
            self._words[language] |= words


def _by_prefix(words: Iterable[str]) -> dict[str, str]:
    """Map each pair of first letters, unaccented, to the words that start so."""
    groups = defaultdict(list)
    for word in sorted(words):
        groups[unaccented(word)[:2]].append(word)
    return {prefix: " ".join(group) for prefix, group in groups.items()}


class Lexicon:
    """Finds a term's foreign function words, and the other forms that a source has of its words.

    It works out the languages to try from the source's `WordTable`s and from the term itself.
    """

    def __init__(self, term: str, tables: Sequence[WordTable] = (), declared: str = "") -> None:
        """Choose the languages to try. `declared` is the source's own language tag, if any."""
        self._term, self._tables = unicodedata.normalize("NFC", term), tables
        self._typed: dict[str, str] = {
            fold(word): word.lower() for word in WORD.findall(self._term)
        }
        pages = Counter[str]()
        for table in tables:
            pages.update(table["pages"])
        # The languages that the source has at all, and those that it is mainly in.
        present = {code for code, count in pages.items() if count >= _CHANCE_SHARE * pages.total()}
        present.update(*(table["sure"] for table in tables))
        main = {code for code, count in pages.items() if count >= _MAIN_SHARE * pages.total()}
        main |= {language_code(declared)} - {""}
        is_undetected = bool(tables) and not pages and not main
        self._stem_min = _GUESSED_STEM_MIN if is_undetected else _STEM_MIN
        prose = wording_of(" ".join(_IN_PROSE.findall(self._term)))
        evidence = language_evidence(prose)
        # One word may look foreign by chance, unless the source has that language.
        self._term_languages = {
            code
            for code in detect_languages(prose, evidence)
            if evidence[code] > evidence[ENGLISH]
            if evidence[code] >= 2 or code in present | main or is_undetected
        }
        self._likely_languages = (main | self._term_languages) & LANGUAGES.keys()
        # Maps each language to try to the groups of words that are read as being in it.
        self._groups = {code: [code] for code in present & LANGUAGES.keys()}
        self._groups |= {
            c: [c, _UNDETECTED] for c in (LANGUAGES if is_undetected else self._likely_languages)
        }
        self.inflections = functools.cache(self._inflections)

    @property
    def has_languages(self) -> bool:
        """Return whether any words are read in a language other than English."""
        return bool(self._groups)

    def as_typed(self, word: str) -> str:
        """Return a folded word of the term with the accents that it was typed with."""
        return self._typed.get(word, word)

    @lazy
    def function_words(self) -> set[str]:
        """Return the term's foreign stop words, folded. One that it also uses as a name is none."""
        known = {word for code in self._likely_languages for word in function_words(code)}
        written = _IN_PROSE.findall(self._term)
        as_function_word = Counter[str]()
        for place, word in enumerate(written, 1):
            lower = word.lower()
            is_acronym = len(word) > 1 and word.isupper() and not self._term.isupper()
            # No article ends a question, so in "o módulo os" the last word is a name. In an English
            # question, so is a word that the source's English pages use.
            is_name = lower in AMBIGUOUS and (
                place == len(written)
                or (
                    not self._term_languages
                    and lower in self._words_starting_with([lower[:2]], [ENGLISH])
                )
            )
            if (lower in known or unaccented(word) in known) and not (is_acronym or is_name):
                as_function_word[fold(word)] += 1
        everywhere = Counter(map(fold, WORD.findall(self._term)))
        return {word for word, count in as_function_word.items() if count == everywhere[word]}

    def _inflections(self, word: str) -> tuple[str, ...]:
        """Return the source's other forms of a folded word, one for each of their English stems."""
        if len(word) < _STEM_MIN:
            return ()
        typed = self.as_typed(word)
        forms = {fold(form) for code in self._groups for form in self._forms_in(typed, code)}
        by_stem = {stem(form): form for form in sorted(forms) if stem(form) != stem(word)}
        return tuple(sorted(by_stem.values(), key=len)[:_FORMS_MAX])

    def _forms_in(self, word: str, language: str) -> Iterator[str]:
        """Yield the source's words that share a stem with this one in the language."""
        checkpoint()
        bare = unaccented(word)
        stems = {unaccented(each) for each in possible_stems(word, language)}
        stems = {each for each in stems if len(each) >= self._stem_min}
        starts = {each[:2] for each in (bare, *stems)} | {*LANGUAGES[language].prefixes.split()}
        # A search index lists stems: English ones if its site was built without its language.
        listed = {bare, *stems, *(stem(f"{each}e") for each in stems)}
        forms = self._words_starting_with(starts, self._groups[language])
        for form in forms - function_words(language):
            plain = unaccented(form)
            own = stem_in(form, language) | stem_in(plain, language)
            if plain in listed or not stems.isdisjoint(map(unaccented, own)):
                yield form

    def _words_starting_with(self, starts: Collection[str], groups: Sequence[str]) -> set[str]:
        """Return the words in these groups that begin with one of the pairs of letters."""
        lists = (table["words"].get(group, {}) for table in self._tables for group in groups)
        return {word for by in lists for start in starts for word in by.get(start, "").split()}
