"""A term as the words to look for."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from docpeek.analysis.compounds import pieces_of
from docpeek.analysis.identifiers import fold
from docpeek.analysis.lexicon import Lexicon
from docpeek.analysis.words import STOP_WORDS, WORD, forms, stem
from docpeek.search.thesaurus import synonyms

_WORDS_MAX = 32
# What anything short of the very word counts for: a synonym, an abbreviation, a vague word.
HALF = 0.5
_RARITY_CURVE = 0.7
_RARE = 3  # a word on fewer pages may be two that were run together
# Words that shape a question, and say nothing of what it is about.
_FILLERS = frozenset(
    """
    actual actually alternative anything anyway appropriate basic best better certain cleanest
    correct correctly easiest easily easy efficient efficiently elegant equivalent fastest given
    good idiomatic issue like nice particular please possible problem programmatically
    proper properly question quickest quickly really recommended simple simplest simply somehow
    something specific thing things trying use used very ways whether
    """.split()
)
# These mostly do the same, but now and then tell one answer from another.
_VAGUE = frozenset(
    """
    again already always another away before between come everything instead keep let more most
    need needed never not once one only other out over own put same see several still take too turn
    whenever without work works wrong
    """.split()
)
_VERSION = r"(?:\s?v?\d+(?:\.(?:\d+|x))*\+?|-\d+(?:\.(?:\d+|x))*)?"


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
    inflections: tuple[str, ...] = ()  # its other forms on a site that is not in English

    @property
    def own_stems(self) -> list[str]:
        """The stems that count as the very word."""
        return [stem(form) for form in (self.spellings[0], *self.inflections)]

    @property
    def stems(self) -> list[str]:
        return [stem(spelling) for spelling in self.spellings]

    @property
    def abbreviations(self) -> list[str]:
        """How a name may shorten it: `rel` for "relative"."""
        word, root = self.spellings[0], stem(self.spellings[0])
        starts = (word[:size] for size in (3, 4) if size < len(root) - 1 and word.isalpha())
        return [start for start in starts if start not in STOP_WORDS]


class Question(NamedTuple):
    term: str
    words: Sequence[Word]
    pairs: Sequence[tuple[str, str]]  # the stems that stand next to each other in the term
    text: str  # the term without the site's own name


# Of each word: its share of the question, and what to look for in stems, its own stem first.
Needles = Sequence[tuple[float, Sequence[str]]]


def rarity(having: float, total: float) -> float:
    return math.log(1 + (max(total, having) - having + 0.5) / (having + 0.5))


def rarities_among(counts: Iterable[int], total: int) -> list[float]:
    """Of words that so many units have. One that none has counts as if one in twenty did."""
    return [rarity(count or total / 20, total) for count in counts]


def parse_question(
    term: str,
    vocabulary: Vocabulary | None,
    lexicon: Lexicon,
    own_names: Collection[str] = (),
    *,
    repairs: bool = True,
) -> Question:
    """`repairs` lets a word that the vocabulary lacks stand for one that is spelt nearly so."""
    text = _without_names(term, own_names)
    weights: dict[str, float] = {}
    sequence: list[str] = []
    for written in _written_words(text, vocabulary, lexicon):
        whole, *parts = forms(written) or [""]
        is_compound = bool(parts) and written.isascii()
        for form in filter(None, [whole, *parts]):
            weight = 1 / len(parts) if is_compound and form != whole else 1.0
            weight *= HALF if form in _VAGUE or form.isdigit() else 1.0
            weights[form] = max(weights.get(form, 0), weight)
        sequence += parts if is_compound else [whole, *parts]
    stop_words = STOP_WORDS | lexicon.function_words
    kept = [word for word in weights if word not in stop_words] or list(weights)
    kept = [word for word in kept if word not in _FILLERS] or kept
    kept = list({stem(word): word for word in kept}.values())[:_WORDS_MAX]
    words = [_word(word, weights[word], kept, vocabulary, lexicon, repairs) for word in kept]
    words = [_with_negation(word, term, vocabulary) for word in words]
    meaningful = [stem(word) for word in sequence if word in kept]
    pairs = dict.fromkeys(
        [*itertools.pairwise(map(stem, sequence)), *itertools.pairwise(meaningful)]
    )
    return Question(term, words, list(pairs)[: 2 * _WORDS_MAX], text)


def pages_with_any_form(word: str, vocabulary: Vocabulary, lexicon: Lexicon) -> int:
    """How many pages have the commonest form of a folded word."""
    return max(map(vocabulary.pages_with, (word, *lexicon.inflections(word))))


def uninflecting(question: Question) -> Callable[[str], str]:
    """A function that turns each inflection in a text of stems into the question's own form."""
    asked = {word.stems[0] for word in question.words}
    own = {s: word.stems[0] for word in question.words for s in word.own_stems if s not in asked}
    if not own:
        return str
    inflection = re.compile(f" ({'|'.join(map(re.escape, own))})(?= )")
    return lambda text: inflection.sub(lambda match: f" {own[match[1]]}", text)


def _without_names(term: str, names: Collection[str]) -> str:
    """People say which language or project they mean, and its version. The site knows that."""
    if not names or " " not in term:
        return term
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    mention = (
        rf"(?i)(?:\b(?:in|with|using|on|for|from) )?(?<![\w.:`-])(?:{name}){_VERSION}(?:['’]s)?"
        r"(?![\w+#(`]|[-.:]+\w)"
    )
    rest = " ".join(re.sub(r"[(\[]\s*[)\]]", "", re.sub(mention, " ", term)).split())
    has_words = any(word.lower() not in STOP_WORDS for word in WORD.findall(rest))
    return re.sub(r"^[-:,./| ]+(?= )|[-:,/| ]+(?=\??$)", "", rest).strip() if has_words else term


def _written_words(text: str, vocabulary: Vocabulary | None, lexicon: Lexicon) -> Iterator[str]:
    """What the asker ran together is taken apart. If the site has it too, it becomes a compound."""
    for written in WORD.findall(text)[: 4 * _WORDS_MAX]:
        word = fold(written)
        is_plain = word in _FILLERS or word in _VAGUE or word in lexicon.function_words
        if not vocabulary or is_plain or len(forms(written)) > 1:
            yield written
            continue
        count = pages_with_any_form(word, vocabulary, lexicon)
        between_marks = re.findall(r"\w+", written)
        if not count and all(vocabulary.pages_with(fold(piece)) for piece in between_marks):
            yield from between_marks  # as indexes before format 3 have it
        elif count < _RARE and (pieces := pieces_of(written.lower(), vocabulary.pages_with)):
            yield from ["".join(map(str.capitalize, pieces))] if count else pieces
        else:
            yield written


def _word(
    word: str,
    weight: float,
    others: list[str],
    vocabulary: Vocabulary | None,
    lexicon: Lexicon,
    repairs: bool,
) -> Word:
    if not vocabulary:
        return Word((word,), weight, 0.0, inflections=lexicon.inflections(word))
    alike = [other for other in synonyms(word) if other not in others]
    having = pages_with_any_form(word, vocabulary, lexicon)
    if repairs and not (having or alike) and (repaired := _repair(word, vocabulary)):
        word, having = repaired, pages_with_any_form(repaired, vocabulary, lexicon)
    # A word is only as telling as the idea: "folder" is rare where "directory" is everywhere.
    common = max([having, *(vocabulary.pages_with(other) * HALF for other in alike)])
    # A word that the site lacks, such as a name from the asker's own code, can decide nothing.
    return Word(
        (word, *alike),
        weight if common else weight * HALF,
        rarity(common, vocabulary.page_count),
        bool(common) or not word.isalpha() or word in _VAGUE,
        lexicon.inflections(word),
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


def shares_of(question: Question, rarities: Sequence[float] | None = None) -> list[float]:
    """Each word's share of the question, which sum to 1.

    Pages tell what is common on the whole site, and `rarities` what tells candidates apart.
    """
    weights = [
        word.weight * ((local + (word.rarity or local)) / 2) ** _RARITY_CURVE
        for word, local in zip(
            question.words, rarities or [word.rarity for word in question.words], strict=True
        )
    ]
    return [weight / (sum(weights) or 1.0) for weight in weights]


def needles_of(question: Question, shares: Sequence[float]) -> Needles:
    return [
        (share, [f" {stem} " for stem in word.stems])
        for word, share in zip(question.words, shares, strict=True)
    ]


def share_held(needles: Needles, text: str) -> float:
    """How much of the question a text of stems holds."""
    total = 0.0
    for share, spellings in needles:
        for needle in spellings:
            if needle in text:
                total += share if needle is spellings[0] else share * HALF
                break
    return total
