"""Reading an index: one SQLite file, which is replaced whole and never changed in place."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WordTable
from docpeek.model import urls
from docpeek.model.errors import UnusableIndex
from docpeek.model.memo import Memo, lazy
from docpeek.storage import codec, integrity, schema
from docpeek.storage.migrations import UPGRADES
from docpeek.storage.search_tables import SearchTables

_PAGES_BYTES = 16 * 2**20  # of decoded pages that one index keeps in memory
_PAGE_FINGERPRINTS = """
SELECT json_extract(provenance, '$.url') AS url, json_extract(provenance, '$.stamp') FROM pages
WHERE url != ''
"""


class StoredPage(NamedTuple):
    """A page with all that an index stores about it."""

    page: AnalysedPage
    provenance: schema.PageSource
    links: list[tuple[str, list[list[str]]]]  # by the path of the page that they lead to


def _memory_of(stored: tuple[AnalysedPage, schema.PageSource] | None) -> int:
    """Estimate a page's size in memory, which with its units is about six times its text."""
    return 2000 + (6 * sum(map(len, stored[0].lines)) if stored else 0)


class IndexFile(SearchTables):
    """An index of any supported format, opened for reading.

    It holds no connection between calls, so that the file can be replaced under it. Damage raises
    `UnusableIndex`.
    """

    def __init__(self, path: Path, root: str, *, verify: bool = True) -> None:
        """Read the facts and the names. `verify` first checks the whole file for damage."""
        super().__init__()
        self._path, self._root = path, root
        self._upgrade = UPGRADES[schema.FORMAT]
        with self._connection() as database:
            found_format = schema.format_of(database, root)
            self._upgrade = UPGRADES[found_format]
        with self._connection() as database:
            if verify:
                integrity.verify(path, database, found_format)
            self.facts = schema.read_facts(database)
            self.record = codec.decode_record(schema.read_fact(database, "record"))
            self.names = codec.decode_names(
                self._upgrade.names(schema.read_fact(database, "names"))
            )
            # The fingerprints of the local files that it was made from.
            self.local_fingerprints = dict(self.facts.stamps)
            if urls.is_local(self.record.detection.root):
                self.local_fingerprints.update(database.execute(_PAGE_FINGERPRINTS))
        self._pages = Memo(_PAGES_BYTES)
        # The most bytes that it takes in memory
        self.memory = 3 * self.names.lines.size + 300 * len(self.local_fingerprints) + _PAGES_BYTES
        self.unit_count, self.model = self.facts.units, self.facts.model

    def has(self, path: str) -> bool:
        """Return whether the index has a readable page at this path."""
        with contextlib.suppress(UnusableIndex):
            return self.page(path) is not None
        return False

    def page(self, path: str) -> tuple[AnalysedPage, schema.PageSource] | None:
        """Return the page at a path and where it came from, or None if the index lacks it."""
        key = urls.page_key(path)
        return self._pages.get_or_make(key, lambda: self._read_page(key), _memory_of)

    def page_keys(self) -> list[str]:
        """Return the `urls.page_key` of every page, in order."""
        with self._connection() as database:
            return [key for (key,) in database.execute("SELECT key FROM pages ORDER BY key")]

    def whole_page(self, key: str) -> StoredPage:
        """Return the page with this key together with its links, as an export needs it."""
        with self._connection() as database:
            rows = database.execute("SELECT path, links FROM links WHERE page = ?", (key,))
            if not (found := self._read_page(key)):
                raise LookupError("a page is gone")
            return StoredPage(*found, [(path, json.loads(links)) for path, links in rows])

    @property
    def written(self) -> Sequence[WordTable]:
        return self._written

    @lazy
    def _written(self) -> Sequence[WordTable]:
        """The site's words as they are written, for a `Lexicon`. Formats 1 and 2 have none."""
        with self._connection() as database:
            return [table] if (table := schema.read_fact(database, "written")) else []

    def features(self, numbers: Sequence[int]) -> dict[int, UnitFeatures]:
        with self._connection() as database:
            marks = ",".join("?" * len(numbers))
            select = f"SELECT id, features FROM units WHERE id IN ({marks})"
            rows = dict(database.execute(select, numbers))
            return {
                number: codec.decode_features(self._upgrade.features(json.loads(rows[number])))
                for number in numbers
                if number in rows
            }

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection that shows the current tables. Damage raises `UnusableIndex`."""
        try:
            uri = f"{self._path.as_uri()}?mode=ro&immutable=1"
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
                database.executescript(self._upgrade.views)
                yield database
        except integrity.DAMAGE_ERRORS as error:
            raise UnusableIndex(
                f"The index of {self._root} is damaged, so the live site is used. "
                "Run docpeek index again.",
                self._root,
            ) from error

    def _read_page(self, key: str) -> tuple[AnalysedPage, schema.PageSource] | None:
        with self._connection() as database:
            rows = database.execute("SELECT content, provenance FROM pages WHERE key = ?", (key,))
            if not (row := rows.fetchone()):
                return None
            return codec.decode_page(self._upgrade.page(codec.unpack(row[0]))), json.loads(row[1])
