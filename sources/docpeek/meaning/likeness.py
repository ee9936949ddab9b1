"""How near in meaning a question is to each unit of an index."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from docpeek.model.memo import Memo
from docpeek.storage.index_file import IndexFile

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_CANDIDATES = 60


class Likeness(NamedTuple):
    best: list[int]  # the units' numbers
    by_unit: "NDArray[numpy.float32]"

    def of(self, units: Iterable[int]) -> list[float]:
        return [float(self.by_unit[unit]) for unit in units]


def likeness(index: IndexFile, model: str, term: str, loaded: Memo) -> Likeness:
    """A unit is as near as its nearest chunk."""
    from docpeek.meaning.embedder import load_embedder

    embedder = loaded.recall(model, lambda: load_embedder(model, download=False))
    import numpy

    units, vectors = loaded.recall(index, lambda: _vectors(index))
    by_unit = numpy.zeros(index.facts.units + 1, numpy.float32)
    if len(units):
        numpy.maximum.at(by_unit, units, vectors @ embedder.embed([embedder.tokens(term)])[0])
    return Likeness([int(n) for n in numpy.argsort(-by_unit)[:_CANDIDATES]], by_unit)


def _vectors(index: IndexFile) -> "tuple[NDArray[numpy.int64], NDArray[numpy.float32]]":
    import numpy

    units, data = index.vectors()
    vectors = numpy.frombuffer(data, "<f2").reshape(len(units), -1 if units else 0)
    return numpy.array(units, numpy.int64), vectors.astype(numpy.float32)
