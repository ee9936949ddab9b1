"""From signals to an order. A signal is a number, and `weights` says what each is worth."""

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
    sums = [sum(map(operator.mul, row.values(), map(weights.get, row, none))) for row in signals]
    return sorted(zip(sums, items, strict=True), key=lambda pair: -pair[0])
