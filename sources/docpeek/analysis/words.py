"""The tokenizer: splits text into folded, stemmed words, and identifiers into their parts."""

import functools
import math
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Mapping

import Stemmer

from docpeek.analysis.identifiers import fold
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint

# `\w` lacks combining marks: accents, Arabic and Indic vowel signs, and the voicing of kana.
WORD = lazy_pattern(r"\w[\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0b82-\u0bcd\u3099\u309a]*")
# A run in a script without spaces between words: Thai and Lao, Khmer, kana, Han and Hangul.
_UNSPACED = "([\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)"
_IDENTIFIER_PART = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")  # get, HTTP, Header, 2
_PUNCTUATION_TO_SPACES = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))  # for `translate`
STOP_WORDS = frozenset(
    """
    a about after all also am an and any are as at be been being but by can could did do does
    doesn don each for from get gets had has have how i if in into is isn it its just me much my
    of on or our s should so some t than that the their them then there these they this those to
    up us using via want was way we were what when where which while who why will with won would
    you your
    """.split()
)
_stemmers = threading.local()  # a stemmer may not be shared between threads

# A compound is several words run together, as `gethostname` and `relpath` are.
_COMPOUND_MIN, _COMPOUND_MAX = 5, 30  # letters
_PIECE_MIN = 3
# Pieces that need no count: generators leave them out of their indexes, or they are too short.
_PARTICLES = frozenset("as at by for from in into is mk no not of on rm to up with".split())
_SUFFIXES = frozenset("able ate ent ess ing ion ive ize less ment".split())
# Beside a much commoner word, a few letters may be an abbreviation: `l` in `lstrip`.
_ABBREVIATION_MAX = 3
_MUCH_COMMONER = 5

PageFrequency = Callable[[str], int]  # gives the number of a site's pages that contain a word


@functools.lru_cache(maxsize=32_768)
def stem(word: str, algorithm: str = "english") -> str:
    """Return the word's stem, or the word itself in a language that PyStemmer lacks."""
    if not hasattr(_stemmers, algorithm):
        try:
            setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm, 0))
        except (KeyError, UnicodeError):
            return word
    return str(getattr(_stemmers, algorithm).stemWord(word))


def tokens_of(word: str) -> list[str]:
    """Return the folded word, and then its parts if it has several: `readcsv`, `read`, `csv`.

    A run in a script without spaces gives its overlapping pairs of characters instead.
    """
    if word.isascii():
        if word.isalpha() and (word.islower() or word.istitle()):
            return [word.lower()]
        parts = " ".join(_IDENTIFIER_PART.findall(word)).lower().split()
        return [word.lower().strip("_"), *parts] if len(parts) > 1 else parts
    word = unicodedata.normalize("NFC", word)
    if len(runs := re.split(_UNSPACED, word)) > 1:
        tokens = []
        for position, run in enumerate(runs):
            if position % 2:
                tokens += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
            elif run:
                tokens += tokens_of(run)
        return tokens
    parts = [fold(part) for part in word.split("_") if part]
    return [fold(word).strip("_"), *parts] if len(parts) > 1 else parts


def words_of(text: str) -> list[str]:
    """Return the text's folded words, with each identifier replaced by its parts."""
    return [part for tokens in map(tokens_of, WORD.findall(text)) for part in tokens[1:] or tokens]


class _StemCache(dict[bytes, str]):
    """Maps the bytes between ASCII spaces and punctuation, nearly always one word, to its stems.

    A space follows each stem.
    """

    def __missing__(self, chunk: bytes) -> str:
        checkpoint()
        if len(self) > 100_000:
            self.clear()
        text = chunk.decode()
        tokens = tokens_of(text) if chunk.isascii() else _tokens_in(text)
        stems = "".join([f"{stem(token)} " for token in tokens if 0 < len(token) < 100])
        if len(chunk) < 100:
            self[chunk] = stems
        return stems


_stem_cache = _StemCache()


def _tokens_in(text: str) -> list[str]:
    return [token for word in WORD.findall(text) for token in tokens_of(word)]


def stemmed_text(text: str) -> str:
    """Return the text's stems, each between spaces, so that `in` and `count` find whole ones."""
    # As bytes, text is taken apart several times quicker than by a regular expression.
    chunks = text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).split()
    return " " + "".join(map(_stem_cache.__getitem__, chunks))


def stems_of(text: str) -> list[str]:
    """Return the stem of each of the text's tokens, in order."""
    return stemmed_text(text).split()


def split_compound(word: str, frequency: PageFrequency) -> list[str]:
    """Return the fewest words that make up this one, each commoner than it; else an empty list."""
    if not (_COMPOUND_MIN <= len(word) <= _COMPOUND_MAX and word.isascii() and word.isalpha()):
        return []
    own_frequency, own_stem = max(1, frequency(word)), stem(word)

    def cost(piece: str) -> float:
        is_word = len(piece) >= _PIECE_MIN and piece not in _SUFFIXES and stem(piece) != own_stem
        if is_word and (pages := frequency(piece)) > own_frequency:
            return 1 + 1 / (4 + math.log(pages))
        return 1.3 if piece in _PARTICLES else math.inf

    @functools.cache
    def cheapest_split(start: int) -> tuple[float, list[str]]:
        splits = [(0.0 if start == len(word) else math.inf, list[str]())]
        for end in range(start + 2, len(word) + 1):
            if (first := cost(word[start:end])) < math.inf:
                rest, pieces = cheapest_split(end)
                splits.append((first + rest, [word[start:end], *pieces]))
        return min(splits)

    total, pieces = cheapest_split(0)
    return pieces if total < math.inf and set(pieces) - _PARTICLES else []


def split_names(names: Iterable[str], pages_by_stem: Mapping[str, int]) -> dict[str, str]:
    """Map each name that is a compound of a site's words to those words, with spaces between."""
    frequency = functools.cache(lambda word: pages_by_stem.get(stem(word), 0))
    splits = {}
    for name in filter(str.isalpha, sorted(set(names))):
        checkpoint()
        if pieces := split_compound(name, frequency) or _split_off_abbreviation(name, frequency):
            splits[name] = " ".join(pieces)
    return splits


def _split_off_abbreviation(word: str, frequency: PageFrequency) -> list[str]:
    """Return a much commoner word and the few letters before or after it; else an empty list."""
    sizes = range(1, min(_ABBREVIATION_MAX, len(word) - _PIECE_MIN - 1) + 1)
    cuts = [(word[size:], size) for size in sizes] + [(word[:-size], -size) for size in sizes[1:]]
    for rest, at in cuts:
        is_suffix = at < 0 and (word[at:] in _SUFFIXES or word.endswith(("ed", "er", "es", "ly")))
        if not is_suffix and frequency(rest) >= _MUCH_COMMONER * max(1, frequency(word)):
            return [word[:at], word[at:]]
    return []
