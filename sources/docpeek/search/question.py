"""Query analysis: turns a term into weighted words, with their synonyms and corrected spellings.

A word's *share* is its weight, raised by its inverse document frequency (idf) and scaled so that
the question's shares sum to 1. Most ranking features are sums of the shares of matched words.
"""

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from docpeek.analysis.identifiers import fold
from docpeek.analysis.lexicon import Lexicon
from docpeek.analysis.words import STOP_WORDS, WORD, split_compound, stem, tokens_of
from docpeek.search.thesaurus import synonyms

_WORDS_MAX = 32
# What anything short of the word itself counts for: a synonym, an abbreviation, a vague word.
PARTIAL_WEIGHT = 0.5
_IDF_EXPONENT = 0.7
_RARE_PAGES = 3  # a word on fewer pages may be two that were run together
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
# These are mostly fillers too, but now and then tell one answer from another.
_VAGUE = frozenset(
    """
    again already always another away before between come everything instead keep let more most
    need needed never not once one only other out over own put same see several still take too turn
    whenever without work works wrong
    """.split()
)
# A version after a name, if there is one: " 3.11", " v2.x", "3+", "-1.2"
_VERSION = r"(?:\s?v?\d+(?:\.(?:\d+|x))*\+?|-\d+(?:\.(?:\d+|x))*)?"


class Vocabulary(Protocol):
    """The words of a whole site, with their document frequencies."""

    @property
    def page_count(self) -> int: ...

    def pages_with(self, word: str) -> int:
        """Return the number of pages that contain the word."""

    def spellings(self, word: str) -> Sequence[str]:
        """Return the site's stems that a misspelt word could mean."""


class QueryWord(NamedTuple):
    """One word of a question, with all that may stand for it."""

    spellings: tuple[str, ...]  # the word, then its synonyms
    weight: float  # 1, or less for a vague word or a part of an identifier
    idf: float  # over the site's pages; 0 if that is not known
    is_known: bool = True  # False if the site has neither it nor a synonym
    inflections: tuple[str, ...] = ()  # its other forms on a site that is not in English

    @property
    def own_stems(self) -> list[str]:
        """Return the stems that count as the word itself: its own, and its inflections'."""
        return [stem(form) for form in (self.spellings[0], *self.inflections)]

    @property
    def stems(self) -> list[str]:
        """Return the word's stem, and then those of its synonyms."""
        return [stem(spelling) for spelling in self.spellings]

    @property
    def abbreviations(self) -> list[str]:
        """Return the prefixes to which a name may shorten the word: `rel` for "relative"."""
        word, root = self.spellings[0], stem(self.spellings[0])
        starts = (word[:size] for size in (3, 4) if size < len(root) - 1 and word.isalpha())
        return [start for start in starts if start not in STOP_WORDS]


class Question(NamedTuple):
    """A search term, analysed."""

    term: str
    words: Sequence[QueryWord]
    bigrams: Sequence[tuple[str, str]]  # the stems that stand next to each other in the term
    text: str  # the term without the site's own name


# For each word of a question: its share, and the substrings to look for in `stemmed_text`. The
# first is the word's own stem, and the others are its synonyms'.
Needles = Sequence[tuple[float, Sequence[str]]]


def idf(frequency: float, total: float) -> float:
    """Return BM25's inverse document frequency of a word that so many of all documents contain."""
    return math.log(1 + (max(total, frequency) - frequency + 0.5) / (frequency + 0.5))


def parse_question(
    term: str,
    vocabulary: Vocabulary | None,
    lexicon: Lexicon,
    site_names: Collection[str] = (),
    *,
    corrects_typos: bool = True,
) -> Question:
    """Return the term's words, without stop words, fillers and mentions of `site_names`.

    With a vocabulary, the words get synonyms and an idf, and compounds are taken apart. With
    `corrects_typos`, a word that it lacks is replaced by one that is spelt nearly so.
    """
    text = _without_names(term, site_names)
    weights: dict[str, float] = {}
    sequence: list[str] = []
    for written in _written_words(text, vocabulary, lexicon):
        whole, *parts = tokens_of(written) or [""]
        is_compound = bool(parts) and written.isascii()
        for token in filter(None, [whole, *parts]):
            weight = 1 / len(parts) if is_compound and token != whole else 1.0
            weight *= PARTIAL_WEIGHT if token in _VAGUE or token.isdigit() else 1.0
            weights[token] = max(weights.get(token, 0), weight)
        sequence += parts if is_compound else [whole, *parts]
    stop_words = STOP_WORDS | lexicon.function_words
    kept = [word for word in weights if word not in stop_words] or list(weights)
    kept = [word for word in kept if word not in _FILLERS] or kept
    kept = list({stem(word): word for word in kept}.values())[:_WORDS_MAX]
    words = [_expand(w, weights[w], kept, vocabulary, lexicon, corrects_typos) for w in kept]
    words = [_with_negation(word, term, vocabulary) for word in words]
    meaningful = [stem(word) for word in sequence if word in kept]
    bigrams = dict.fromkeys(
        [*itertools.pairwise(map(stem, sequence)), *itertools.pairwise(meaningful)]
    )
    return Question(term, words, list(bigrams)[: 2 * _WORDS_MAX], text)


def pages_with_any_form(word: str, vocabulary: Vocabulary, lexicon: Lexicon) -> int:
    """Return how many pages have the commonest form of a folded word."""
    return max(map(vocabulary.pages_with, (word, *lexicon.inflections(word))))


def shares_of(question: Question, local_idf: Sequence[float] | None = None) -> list[float]:
    """Return each word's share of the question. The shares sum to 1.

    A word's own idf tells whether it is common on the whole site, and `local_idf` whether it is
    common among the candidates. Where both are known, their mean counts.
    """
    local_idf = local_idf or [word.idf for word in question.words]
    weights = [
        word.weight * ((local + (word.idf or local)) / 2) ** _IDF_EXPONENT
        for word, local in zip(question.words, local_idf, strict=True)
    ]
    return [weight / (sum(weights) or 1.0) for weight in weights]


def needles_of(question: Question, shares: Sequence[float]) -> Needles:
    """Return the question's words in the form that `matched_share` takes."""
    return [
        (share, [f" {stem} " for stem in word.stems])
        for word, share in zip(question.words, shares, strict=True)
    ]


def matched_share(needles: Needles, text: str) -> float:
    """Return the share of the question that a stemmed text contains. A synonym counts for less."""
    total = 0.0
    for share, spellings in needles:
        for needle in spellings:
            if needle in text:
                total += share if needle is spellings[0] else share * PARTIAL_WEIGHT
                break
    return total


def any_of(stems: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for any of some stems in a stemmed text, which then is read only once."""
    return re.compile(f" ({'|'.join(map(re.escape, dict.fromkeys(stems))) or '(?!)'})(?= )")


def inflection_normalizer(question: Question) -> Callable[[str], str]:
    """Return a function that rewrites each inflection in a stemmed text as the question has it."""
    typed = {word.stems[0] for word in question.words}
    own = {s: word.stems[0] for word in question.words for s in word.own_stems if s not in typed}
    if not own:
        return str
    inflection = any_of(own)
    return lambda text: inflection.sub(lambda match: f" {own[match[1]]}", text)


def _without_names(term: str, names: Collection[str]) -> str:
    """Return the term without mentions of these names, such as "in Python 3.11" or "Flask's".

    People say which language or project they mean, which tells nothing on that project's own site.
    A term that would have no words left is returned whole.
    """
    if not names or " " not in term:
        return term
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # The name with its preposition and version, but not within code, as in `flask.json`
    mention = (
        rf"(?i)(?:\b(?:in|with|using|on|for|from) )?(?<![\w.:`-])(?:{name}){_VERSION}(?:['’]s)?"
        r"(?![\w+#(`]|[-.:]+\w)"
    )
    # That may leave empty brackets, and punctuation at either end.
    rest = " ".join(re.sub(r"[(\[]\s*[)\]]", "", re.sub(mention, " ", term)).split())
    has_words = any(word.lower() not in STOP_WORDS for word in WORD.findall(rest))
    return re.sub(r"^[-:,./| ]+(?= )|[-:,/| ]+(?=\??$)", "", rest).strip() if has_words else term


def _written_words(text: str, vocabulary: Vocabulary | None, lexicon: Lexicon) -> Iterator[str]:
    """Yield the text's words, with those that the user ran together taken apart.

    One that the site has too is yielded in CamelCase, so that both it and its pieces are sought.
    """
    for written in WORD.findall(text)[: 4 * _WORDS_MAX]:
        word = fold(written)
        is_plain = word in _FILLERS or word in _VAGUE or word in lexicon.function_words
        if not vocabulary or is_plain or len(tokens_of(written)) > 1:
            yield written
            continue
        pages = pages_with_any_form(word, vocabulary, lexicon)
        between_marks = re.findall(r"\w+", written)
        if not pages and all(vocabulary.pages_with(fold(piece)) for piece in between_marks):
            yield from between_marks  # indexes before format 3 split words at combining marks
        elif pages < _RARE_PAGES and (
            pieces := split_compound(written.lower(), vocabulary.pages_with)
        ):
            yield from ["".join(map(str.capitalize, pieces))] if pages else pieces
        else:
            yield written


def _expand(
    word: str,
    weight: float,
    all_words: list[str],
    vocabulary: Vocabulary | None,
    lexicon: Lexicon,
    corrects_typos: bool,
) -> QueryWord:
    """Return the word with its idf, its inflections and the synonyms that are not in the term."""
    if not vocabulary:
        return QueryWord((word,), weight, 0.0, inflections=lexicon.inflections(word))
    others = [other for other in synonyms(word) if other not in all_words]
    pages = pages_with_any_form(word, vocabulary, lexicon)
    if corrects_typos and not (pages or others) and (corrected := _correction(word, vocabulary)):
        word, pages = corrected, pages_with_any_form(corrected, vocabulary, lexicon)
    # A word is only as specific as its idea: "folder" is rare where "directory" is everywhere.
    frequency = max([pages, *(vocabulary.pages_with(other) * PARTIAL_WEIGHT for other in others)])
    # A word that the site lacks, such as a name from the user's own code, can decide nothing.
    return QueryWord(
        (word, *others),
        weight if frequency else weight * PARTIAL_WEIGHT,
        idf(frequency, vocabulary.page_count),
        bool(frequency) or not word.isalpha() or word in _VAGUE,
        lexicon.inflections(word),
    )


def _with_negation(word: QueryWord, term: str, vocabulary: Vocabulary | None) -> QueryWord:
    """Return the word as "unsorted" if the term says "not sorted" and the site has that word."""
    written = word.spellings[0]
    is_negated = re.search(rf"(?i)(\bnot|n['’]t) (yet |been )*{re.escape(written)}\b", term)
    if not (is_negated and vocabulary and vocabulary.pages_with(f"un{written}")):
        return word
    return word._replace(spellings=(f"un{written}", *word.spellings))


def _correction(word: str, vocabulary: Vocabulary) -> str | None:
    """Return the site's nearest stem within one or two edits, the commonest of equals, or None."""
    if len(word) < 5 or not word.isalpha():
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    edits = 1 if len(word) < 10 else 2
    near = [
        (distance, -vocabulary.pages_with(candidate), candidate)
        for spelling in {word, stem(word)}
        for candidate, distance, _ in process.extract(
            spelling, vocabulary.spellings(word), scorer=OSA.distance, score_cutoff=edits
        )
    ]
    return min(near)[2] if near else None
