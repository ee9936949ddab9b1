"""From signals to an order. A signal is a number, and `weights` says what each is worth."""

import functools
import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Signals = dict[str, float]


def ranked(
    items: Sequence[Item], signals: Sequence[Signals], weights: Mapping[str, float]
) -> list[tuple[float, Item]]:
    """Each item after the weighted sum of its signals, best first. Equal ones keep their order."""
    none = itertools.repeat(0.0)
    # Most rows have the same signals in the same order, whose weights are then looked up once.
    weights_of = functools.cache(lambda names: list(map(weights.get, names, none)))
    sums = [sum(map(operator.mul, row.values(), weights_of(tuple(row)))) for row in signals]
    return sorted(zip(sums, items, strict=True), key=operator.itemgetter(0), reverse=True)
