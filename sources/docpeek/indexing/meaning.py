"""How near in meaning a question is to each unit of an index."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from docpeek.indexing.store import Index

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_CANDIDATES = 60


class Likeness(NamedTuple):
    best: list[int]  # card numbers
    by_card: "NDArray[numpy.float32]"

    def of(self, cards: Sequence[int]) -> list[float]:
        return [float(self.by_card[card]) for card in cards]


def likeness(index: Index, term: str) -> Likeness:
    """A unit is as near as its nearest passage."""
    from docpeek.indexing.model import load_model

    model = load_model(index.facts["model"], download=False)
    import numpy

    cards, vectors = _vectors(index)
    by_card = numpy.zeros(index.facts["units"] + 1, numpy.float32)
    if len(cards):
        numpy.maximum.at(by_card, cards, vectors @ model.embed([model.tokens(term)])[0])
    return Likeness([int(n) for n in numpy.argsort(-by_card)[:_CANDIDATES]], by_card)


@functools.lru_cache(maxsize=4)
def _vectors(index: Index) -> "tuple[NDArray[numpy.int64], NDArray[numpy.float32]]":
    import numpy

    with index.connection() as database:
        rows = database.execute(
            "SELECT card, vector FROM passages JOIN vectors USING (digest)"
        ).fetchall()
        vectors = numpy.frombuffer(b"".join(row[1] for row in rows), "<f2").reshape(
            len(rows), -1 if rows else 0
        )
    return numpy.array([row[0] for row in rows], numpy.int64), vectors.astype(numpy.float32)
