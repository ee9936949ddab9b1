"""Text as the words that are compared: folded, stemmed, and with identifiers taken apart."""

import functools
import itertools
import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

from docpeek.analysis.identifiers import fold
from docpeek.model.query import checkpoint

# `\w` lacks combining marks: accents, Arabic and Indic vowel signs, and the voicing of kana.
WORD = re.compile(r"\w[\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0b82-\u0bcd\u3099\u309a]*")
# Scripts without spaces between words: Thai and Lao, Khmer, kana, Han and Hangul.
_UNSPACED = "([\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+)"
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIGNS_AS_SPACES = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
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


@functools.lru_cache(maxsize=4096)
def stem(word: str, algorithm: str = "english") -> str:
    """A word's stem, or the word itself in a language that PyStemmer lacks."""
    if not hasattr(_stemmers, algorithm):
        try:
            setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm, 0))
        except (KeyError, UnicodeError):
            return word
    return str(getattr(_stemmers, algorithm).stemWord(word))


def forms(word: str) -> list[str]:
    """The word itself, folded, and then its parts if it has several."""
    word = unicodedata.normalize("NFC", word)
    if not word.isascii() and len(runs := re.split(_UNSPACED, word)) > 1:
        result = []
        for position, run in enumerate(runs):
            if position % 2:
                result += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
            elif run:
                result += forms(run)
        return result
    if word.isascii() and word.isalpha() and word.islower():
        return [word]
    parts = _PARTS.findall(word) if word.isascii() else word.split("_")
    parts = [fold(part) for part in parts if part]
    return [fold(word).strip("_"), *parts] if len(parts) > 1 else parts


def words_of(text: str) -> list[str]:
    """Its words, folded, with the parts of each identifier in its place."""
    return [part for found in map(forms, WORD.findall(text)) for part in found[1:] or found]


class _Analyses(dict[bytes, tuple[str, ...]]):
    """The stems of what lies between ASCII's spaces and signs, which is nearly always one word."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        checkpoint()
        if len(self) > 100_000:
            self.clear()
        words = WORD.findall(chunk.decode())
        result = tuple([stem(f) for word in words for f in forms(word) if 0 < len(f) < 100])
        if len(chunk) < 100:
            self[chunk] = result
        return result


_analyses = _Analyses()


def stems_of(text: str) -> Iterator[str]:
    # As bytes, text is taken apart several times quicker than by a regular expression.
    chunks = text.encode(errors="replace").translate(_SIGNS_AS_SPACES).split()
    return itertools.chain.from_iterable(map(_analyses.__getitem__, chunks))


def analyse(text: str) -> str:
    """The stems of a text, each with a space on both sides, so that `in` and `count` find them."""
    return " ".join(["", *stems_of(text), ""])
