"""A term as the words to look for."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from docpeek.analysis.words import STOP_WORDS, WORD, forms, stem
from docpeek.search import tuning
from docpeek.search.thesaurus import synonyms

_WORDS_MAX = 32
# Words that shape a question more than they say what it is about.
_FILLERS = frozenset(
    """
    actual actually again already always another anything away before between come everything
    given instead keep let like more most need never not once one only other out over own please
    put really same see several something still take thing things too turn use used very
    whenever without work works wrong
    """.split()
)


class Vocabulary(Protocol):
    """The words of a whole site."""

    @property
    def page_count(self) -> int: ...

    def pages_with(self, word: str) -> int: ...

    def spellings(self, word: str) -> Sequence[str]:
        """The site's stems that a misspelling of this word could be."""


class Word(NamedTuple):
    """One word of the term."""

    spellings: tuple[str, ...]  # the word, then its synonyms
    weight: float
    rarity: float  # over the site's pages; 0 if that is not known
    is_known: bool = True

    @property
    def stems(self) -> list[str]:
        return [stem(spelling) for spelling in self.spellings]


class Question(NamedTuple):
    term: str
    words: Sequence[Word]
    pairs: Sequence[tuple[str, str]]  # the stems that stand next to each other in the term


def rarity(having: float, total: float) -> float:
    return math.log(1 + (max(total, having) - having + 0.5) / (having + 0.5))


def parse_question(term: str, vocabulary: Vocabulary | None, *, repairs: bool = True) -> Question:
    """`repairs` lets a word that the vocabulary lacks stand for one that is spelt nearly so."""
    weights: dict[str, float] = {}
    sequence: list[str] = []
    for written in WORD.findall(term):
        whole, *parts = forms(written) or [""]
        is_compound = bool(parts) and written.isascii()
        for form in filter(None, [whole, *parts]):
            weight = tuning.PART / len(parts) if is_compound and form != whole else 1.0
            weight *= tuning.FILLER if form in _FILLERS else 1.0
            weights[form] = max(weights.get(form, 0), weight)
        sequence += parts if is_compound else [whole, *parts]
    kept = [word for word in weights if word not in STOP_WORDS] or list(weights)
    kept = list({stem(word): word for word in kept}.values())[:_WORDS_MAX]
    words = [_word(word, weights[word], kept, vocabulary, repairs) for word in kept]
    words = [_with_negation(word, term, vocabulary) for word in words]
    meaningful = [stem(word) for word in sequence if word in kept]
    pairs = dict.fromkeys(
        [*itertools.pairwise(map(stem, sequence)), *itertools.pairwise(meaningful)]
    )
    return Question(term, words, list(pairs)[: 2 * _WORDS_MAX])


def _word(
    word: str, weight: float, others: list[str], vocabulary: Vocabulary | None, repairs: bool
) -> Word:
    if not vocabulary:
        return Word((word,), weight, 0.0)
    alike = [other for other in synonyms(word) if other not in others]
    having = vocabulary.pages_with(word)
    if repairs and not (having or alike) and (repaired := _repair(word, vocabulary)):
        word, having = repaired, vocabulary.pages_with(repaired)
    # A word is only as telling as the idea: "folder" is rare where "directory" is everywhere.
    common = max([having, *(vocabulary.pages_with(other) * tuning.SHARED for other in alike)])
    # A word that the site lacks, such as a name from the asker's own code, can decide nothing.
    return Word(
        (word, *alike),
        weight if common else weight * tuning.UNKNOWN,
        rarity(common, vocabulary.page_count),
        bool(common) or not word.isalpha() or word in _FILLERS,
    )


def _with_negation(word: Word, term: str, vocabulary: Vocabulary | None) -> Word:
    """What is "not sorted" is "unsorted", if the site has that word."""
    written = word.spellings[0]
    is_negated = re.search(rf"(?i)(\bnot|n['’]t) (yet |been )*{re.escape(written)}\b", term)
    if not (is_negated and vocabulary and vocabulary.pages_with(f"un{written}")):
        return word
    return word._replace(spellings=(f"un{written}", *word.spellings))


def _repair(word: str, vocabulary: Vocabulary) -> str | None:
    if len(word) < 5 or not word.isalpha():
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 1 if len(word) < 10 else 2
    near = [
        (distance, -vocabulary.pages_with(found), found)
        for spelling in {word, stem(word)}
        for found, distance, _ in process.extract(
            spelling, vocabulary.spellings(word), scorer=OSA.distance, score_cutoff=edits
        )
    ]
    return min(near)[2] if near else None
