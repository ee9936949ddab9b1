"""What every index offers a search, whether a user stored it or docpeek keeps it in the cache."""

import contextlib
import functools
import sqlite3
from collections.abc import Collection, Sequence

from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WordTable
from docpeek.model.entries import RoleFilter

# The order of ties is worked out only for the units that are good enough.
_BEST_UNITS = """
WITH scored AS (
    SELECT rowid AS number, bm25(search, 4, 1.5, 1) AS score FROM search
    WHERE search MATCH :words AND (
        NOT :is_filtered OR (SELECT admits(role, domain) FROM units WHERE id = search.rowid))
    LIMIT -1)
SELECT number FROM scored
WHERE score <= (SELECT max(score) FROM (SELECT score FROM scored ORDER BY score LIMIT :most))
ORDER BY score, {order} LIMIT :most
"""


def search_columns(unit: UnitFeatures) -> tuple[str, str, str]:
    """Return a unit's title, context and body, as the full-text table holds them."""
    return unit.title, unit.context + unit.cited, unit.body


class SearchTables:
    """Finds an index's units by their words, in the tables `units`, `search` and `words`.

    Some units may have a vector too, in `chunks` and `vectors`.
    """

    unit_count: int
    model: str | None = None  # the embedding model that made its vectors, if it has any
    _order = "number"  # SQL that sorts units by their `number`, alike however the index came about

    def __init__(self) -> None:
        self.units_with = functools.lru_cache(maxsize=1024)(self._count_units_with)

    @property
    def written(self) -> Sequence[WordTable]:
        """The site's words as they are written, for a `Lexicon`."""
        raise NotImplementedError

    def features(self, numbers: Sequence[int]) -> dict[int, UnitFeatures]:
        """Return the features of the units with these numbers, in that order."""
        raise NotImplementedError

    def _connection(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """Return a block with a connection, in which damage raises `UnusableIndex`."""
        raise NotImplementedError

    def compounds_of(self, stems: Collection[str]) -> list[str]:
        """Return the stems of the names that run such words together, unless they are split."""
        return []

    def spellings(self, word: str) -> Sequence[str]:
        """Return the stems that a misspelt word may stand for: those with its first letter."""
        with self._connection() as database:
            bounds = word[0], word[0] + "\U0010ffff"
            rows = database.execute("SELECT stem FROM words WHERE stem BETWEEN ? AND ?", bounds)
            return [row[0] for row in rows]

    def best_units(self, stems: Sequence[str], only: RoleFilter, most: int) -> list[int]:
        """Return the numbers of the units that match these stems best by BM25, best first."""
        # Stems are word characters only, so in quotes they are never FTS syntax.
        words = " OR ".join(f'"{stem}"' for stem in stems)
        with self._connection() as database:
            database.create_function("admits", 2, only.admits)
            arguments = {"words": words, "is_filtered": only.is_set, "most": most}
            rows = database.execute(_BEST_UNITS.format(order=self._order), arguments)
            return [row[0] for row in rows]

    def all_units(self) -> list[int]:
        """Return the numbers of all the units."""
        with self._connection() as database:
            rows = database.execute(f"SELECT rowid AS number FROM search ORDER BY {self._order}")
            return [row[0] for row in rows]

    def vectors(self) -> tuple[list[int], list[bytes]]:
        """Return each vector's unit number, and the vectors themselves as 16-bit floats."""
        with self._connection() as database:
            rows = database.execute(
                "SELECT unit, vector FROM chunks JOIN vectors USING (digest)"
            ).fetchall()
            if any(len(vector) != len(rows[0][1]) or len(vector) % 2 for _, vector in rows):
                raise ValueError("a vector has the wrong length")
            return [unit for unit, _ in rows], [vector for _, vector in rows]

    def _count_units_with(self, stem: str) -> int:
        with self._connection() as database:
            row = database.execute("SELECT units FROM words WHERE stem = ?", (stem,)).fetchone()
            return int(row[0]) if row else 0
