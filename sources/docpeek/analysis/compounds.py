"""Taking apart words that are run together, as `gethostname` and `relpath` are."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.words import analyse, stem
from docpeek.model.query import checkpoint

_SHORTEST, _LONGEST = 5, 30
_WORD_MIN = 3
# Generators leave such words out of their indexes, or they are too short to be told by counting.
_PARTICLES = frozenset("as at by for from in into is mk no not of on rm to up with".split())
_ENDINGS = frozenset("able ate ent ess ing ion ive ize less ment".split())
# Beside a much commoner word, a few letters may be an abbreviation: `l` in `lstrip`.
_ABBREVIATION_MAX = 3
_MUCH_COMMONER = 5

Count = Callable[[str], int]  # of the pages that have a word


def pieces_of(word: str, count: Count) -> list[str]:
    """The fewest words that make up a word, each commoner than it. None if there are no such."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isascii() and word.isalpha()):
        return []
    least, root = max(1, count(word)), stem(word)

    def cost(piece: str) -> float:
        is_word = len(piece) >= _WORD_MIN and piece not in _ENDINGS and stem(piece) != root
        if is_word and (found := count(piece)) > least:
            return 1 + 1 / (4 + math.log(found))
        return 1.3 if piece in _PARTICLES else math.inf

    @functools.cache
    def cheapest(start: int) -> tuple[float, list[str]]:
        ways = [(0.0 if start == len(word) else math.inf, list[str]())]
        for end in range(start + 2, len(word) + 1):
            if (first := cost(word[start:end])) < math.inf:
                rest, pieces = cheapest(end)
                ways.append((first + rest, [word[start:end], *pieces]))
        return min(ways)

    total, pieces = cheapest(0)
    return pieces if total < math.inf and set(pieces) - _PARTICLES else []


def split_names(names: Iterable[str], pages_by_stem: Mapping[str, int]) -> dict[str, str]:
    """The words of those names that are one run of letters, going by a site's vocabulary."""
    count = functools.cache(lambda word: pages_by_stem.get(stem(word), 0))
    splits = {}
    for name in filter(str.isalpha, sorted(set(names))):
        checkpoint()
        if pieces := pieces_of(name, count) or _with_abbreviation(name, count):
            splits[name] = " ".join(pieces)
    return splits


def with_words(unit: UnitFeatures, splits: Mapping[str, str]) -> UnitFeatures:
    """The unit with the words that its name is made of, if `split_names` has found any."""
    if not (words := splits.get(unit.name_words)):
        return unit
    return unit._replace(title=unit.title + analyse(words)[1:], name_words=words)


def _with_abbreviation(word: str, count: Count) -> list[str]:
    sizes = range(1, min(_ABBREVIATION_MAX, len(word) - _WORD_MIN - 1) + 1)
    cuts = [(word[size:], size) for size in sizes] + [(word[:-size], -size) for size in sizes[1:]]
    for rest, at in cuts:
        is_ending = at < 0 and (word[at:] in _ENDINGS or word.endswith(("ed", "er", "es", "ly")))
        if not is_ending and count(rest) >= _MUCH_COMMONER * max(1, count(word)):
            return [word[:at], word[at:]]
    return []
