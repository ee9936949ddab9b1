"""The file of an automatic index: an SQLite database in the cache, which changes page by page.

It is as disposable as the rest of the cache, so it has no format to keep. Only its first run reads
the whole source: a page's rows depend on no other page, and links are counted when they are needed.
"""

import contextlib
import functools
import hashlib
import marshal
import pickle
import sqlite3
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures, with_split_name
from docpeek.analysis.lexicon import WordTable, WrittenWords
from docpeek.analysis.links import CONTEXTS_MAX, anchor_text
from docpeek.analysis.name_table import NameTable
from docpeek.analysis.words import split_names, stem
from docpeek.model import urls
from docpeek.model.errors import UnusableIndex
from docpeek.model.memo import LazyMapping, lazy
from docpeek.model.query import checkpoint
from docpeek.storage import codec, schema
from docpeek.storage.integrity import DAMAGE_ERRORS
from docpeek.storage.search_tables import SearchTables, search_columns

# A page goes by a hash of its key. `links` has a row without an anchor for each pair of pages.
_SCHEMA = f"""
PRAGMA synchronous = OFF;
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -8000;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS states (page INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS pages (
    page INTEGER UNIQUE, names BLOB NOT NULL, words BLOB NOT NULL, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS units (
    id INTEGER PRIMARY KEY AUTOINCREMENT, page INTEGER NOT NULL, position INTEGER NOT NULL,
    role TEXT NOT NULL, domain TEXT NOT NULL, features BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS units_on ON units (page);
CREATE TABLE IF NOT EXISTS links (
    target INTEGER NOT NULL, anchor TEXT, page INTEGER NOT NULL, context TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS links_from ON links (page);
CREATE INDEX IF NOT EXISTS links_to ON links (target, anchor, page);
{schema.SEARCH_TABLES}
CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, search, row);
CREATE VIEW temp.words AS SELECT term AS stem, doc AS units FROM stems;
"""
_CITED = "SELECT context FROM links WHERE target = ? AND anchor = ? ORDER BY page LIMIT ?"
_CITATIONS = "SELECT anchor, count(*) FROM links WHERE target = ? GROUP BY anchor"
_UNIT = """
SELECT page, features, EXISTS (SELECT 1 FROM links WHERE target = units.page)
FROM units WHERE id = ?
"""
_UNITS_ON = "SELECT id, features FROM units WHERE page = ?"
_PACKED_BYTES_MIN = 10_000
_BUSY_SECONDS = 10  # another process writes one batch at a time


class PageState(NamedTuple):
    """What tells whether the rows of a page are current, and what else came of reading it."""

    path: str
    entries: str  # a digest of the catalogue's entries that point at it
    sources: Mapping[str, str]  # the fingerprints of its files; none if those are too many
    edition: str = ""  # of the catalogue, if the page is current for as long as that is
    content: str = ""  # a digest of what was converted
    leads_to: Sequence[str] = ()  # the pages that it adds to those that the catalogue lists
    failure: str = ""  # why it cannot be read


class PageRows(NamedTuple):
    """A page in the form that the tables hold. Workers make this, so that little is left to do."""

    content: bytes
    names: bytes  # the lines that it adds to the name table
    words: bytes  # as they are written, and its objects' own names
    units: list[tuple[int, str, str, bytes]]
    texts: list[tuple[str, str, str]]
    links: list[tuple[int, str | None, int, str]]


def rows_of(page: AnalysedPage, names: bytes, *, is_outline: bool) -> PageRows:
    """Return the rows of a page."""
    own, anchors = _number(page.path), defaultdict[int | None, list[str]](list)
    for anchor in dict.fromkeys(["", *page.anchors]):
        anchors[page.layout.opened_by(anchor)].append(anchor)
    links: dict[tuple[int, str | None], str] = {}
    for path, found in page.links.items():
        target = _number(path)
        if target != own:
            links[target, None] = ""
        for anchor, context in found:
            links.setdefault((target, anchor), context)
    return PageRows(
        _pack((codec.encode_page(page), is_outline)),
        names,
        pickle.dumps((WrittenWords([" ".join(page.lines)]), {u.name_words for u in page.features})),
        [
            (u.position, u.role, u.domain, marshal.dumps((tuple(u), anchors[u.position])))
            for u in page.features
        ],
        list(map(search_columns, page.features)),
        [(target, anchor, own, context) for (target, anchor), context in links.items()],
    )


class CachedIndex(SearchTables):
    """An automatic index, opened for one query. Without a path, it is only in memory."""

    _order = "(SELECT page + position FROM units WHERE id = number)"

    def __init__(self, path: Path | None, root: str) -> None:
        super().__init__()
        self._path, self._root, self._lock = path, root, threading.RLock()
        self._database = sqlite3.connect(path or ":memory:", _BUSY_SECONDS, check_same_thread=False)
        self.page = functools.cache(self._read_page)
        with self._connection() as database:
            database.executescript(_SCHEMA)
        self.unit_count = self.fact("units") or 0

    def close(self) -> None:
        self._database.close()

    def fact(self, name: str) -> Any:
        """Return the value of one fact, or None if the index lacks it."""
        with self._connection() as database:
            row = database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
            return _unpack(row[0]) if row else None

    @property
    def written(self) -> Sequence[WordTable]:
        # An English question seldom needs the words themselves, which are most of the table.
        if not (table := self.fact("written")):
            return []
        words = LazyMapping(table["words"], lambda group: self.fact(f"words {group}"))
        return [table | {"words": words}]

    @lazy
    def _splits(self) -> Mapping[str, str]:
        """The words of the names that are compounds, which only the whole vocabulary can tell."""
        return self.fact("splits") or {}

    def compounds_of(self, stems: Collection[str]) -> list[str]:
        pieces = ((name, map(stem, words.split())) for name, words in self._splits.items())
        return [stem(name) for name, some in pieces if sum(p in stems for p in some) > 1]

    def features(self, numbers: Sequence[int]) -> dict[int, UnitFeatures]:
        with self._connection() as database:
            counts_of = functools.cache(lambda page: dict(database.execute(_CITATIONS, (page,))))
            found = {}
            for number in numbers:
                for page, stored, is_linked in database.execute(_UNIT, (number,)).fetchall():
                    fields, anchors = marshal.loads(stored)
                    counts = counts_of(page) if is_linked else {}
                    linked = [anchor for anchor in anchors if anchor in counts]
                    rows = (database.execute(_CITED, (page, a, CONTEXTS_MAX)) for a in linked)
                    cited = anchor_text(text for some in rows for (text,) in some) if linked else ""
                    found[number] = self._unit(fields, anchors, counts, cited)
            return found

    def linked_units(self) -> Iterator[tuple[int, UnitFeatures]]:
        """Yield the number and the features of each unit on a page that others link to."""
        with self._connection() as database:
            pages = database.execute("SELECT DISTINCT target FROM links WHERE anchor IS NULL")
            for (page,) in pages.fetchall():
                checkpoint()
                counts = dict(database.execute(_CITATIONS, (page,)))
                for number, stored in database.execute(_UNITS_ON, (page,)).fetchall():
                    fields, anchors = marshal.loads(stored)
                    yield number, self._unit(fields, anchors, counts)

    def _unit(
        self,
        fields: Sequence[Any],
        anchors: Sequence[str],
        counts: Mapping[str | None, int],
        cited: str = "",
    ) -> UnitFeatures:
        """Return a stored unit, given the number of links to each anchor of its page."""
        unit = with_split_name(UnitFeatures._make(fields), self._splits)
        if not counts:
            return unit
        citations = sum(counts.get(anchor, 0) for anchor in anchors)
        return unit._replace(cited=cited, citations=citations, page_citers=counts.get(None, 0))

    def set_vectors(self, model: str, embed: Callable[[sqlite3.Connection], object]) -> None:
        """Have `embed` fill the tables of vectors, and note their model once it has."""
        with self._connection() as database, database:
            embed(database)
            database.execute("INSERT OR REPLACE INTO facts VALUES ('model', ?)", (_pack(model),))

    def states(self) -> dict[str, PageState]:
        """Return the state of every page that has been read, by the page's key."""
        with self._connection() as database:
            rows = database.execute("SELECT state FROM states")
            states = (PageState._make(marshal.loads(state)) for (state,) in rows)
            return {urls.page_key(state.path): state for state in states}

    def store(self, pages: Iterable[tuple[PageState, PageRows | None]]) -> None:
        """Store a batch of pages at once. One whose content is the same needs no rows."""
        with self._writing() as database:
            for state, rows in pages:
                page, select = _number(state.path), "SELECT state FROM states WHERE page = ?"
                old = database.execute(select, (page,)).fetchone()
                if old and (
                    rows or PageState._make(marshal.loads(old[0])).content != state.content
                ):
                    _delete(database, page)
                row = page, marshal.dumps(tuple[Any, ...](state))
                database.execute("INSERT OR REPLACE INTO states VALUES (?, ?)", row)
                if rows:
                    _insert(database, page, rows)

    def remove(self, paths: Iterable[str]) -> None:
        with self._writing() as database:
            for path in paths:
                _delete(database, _number(path))

    def sum_up(self, listed: NameTable, **facts: object) -> None:
        """Work out what holds of all the pages together, and store these facts with that.

        `listed` is the site's catalogue, to which the pages may add names.
        """
        with self._writing() as database:
            written, names, own_names = WrittenWords(), [], set[str]()
            for lines, words in database.execute("SELECT names, words FROM pages"):
                on_page, objects = pickle.loads(words)
                written.update(on_page)
                names.append(lines)
                own_names.update(filter(str.isalpha, objects))
            counts = database.execute("SELECT stem, units FROM words") if own_names else ()
            facts["splits"] = split_names(own_names, dict(counts))
            (self.unit_count,) = database.execute("SELECT count(*) FROM units").fetchone()
            groups = (table := written.table())["words"]
            facts |= {"units": self.unit_count, "written": table | {"words": list(groups)}}
            facts |= {f"words {group}": words for group, words in groups.items()}
            facts["names"] = any(names) and listed.with_lines(b"".join(names)).as_data()
            rows = [(name, _pack(value)) for name, value in facts.items()]
            database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
        with self._connection() as database:  # a project's query has dozens of indexes open
            database.execute("PRAGMA shrink_memory")

    def _read_page(self, path: str) -> tuple[AnalysedPage, bool] | None:
        """Return a page and whether it is only an outline, or None if the index lacks it."""
        with self._connection() as database:
            rows = database.execute("SELECT content FROM pages WHERE page = ?", (_number(path),))
            if not (row := rows.fetchone()):
                return None
            data, is_outline = _unpack(row[0])
            return codec.decode_page(data), is_outline

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Yield the connection in a transaction, after which the index no longer counts as done."""
        with self._connection() as database, database:
            database.execute("DELETE FROM facts WHERE name IN ('finished', 'model')")
            yield database

    @contextlib.contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._database
        except (*DAMAGE_ERRORS, EOFError, pickle.UnpicklingError) as error:
            is_busy = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY
            if self._path and not is_busy:  # the next query starts afresh
                with contextlib.suppress(OSError):
                    self._path.unlink()
            message = f"The cached index of {self._root} cannot be used ({error}). Ask again."
            raise UnusableIndex(message, self._root) from error


def _insert(database: sqlite3.Connection, page: int, rows: PageRows) -> None:
    row = page, rows.names, rows.words, rows.content
    database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)
    units = [(page, *unit) for unit in rows.units]
    database.executemany("INSERT INTO units VALUES (NULL, ?, ?, ?, ?, ?)", units)
    (last,) = database.execute("SELECT last_insert_rowid()").fetchone()
    texts = enumerate(rows.texts, last - len(units) + 1)
    database.executemany(schema.ADD_TEXTS, [(number, *columns) for number, columns in texts])
    database.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows.links)


def _delete(database: sqlite3.Connection, page: int) -> None:
    for number, stored in database.execute(_UNITS_ON, (page,)).fetchall():
        unit = UnitFeatures._make(marshal.loads(stored)[0])
        database.execute(schema.DROP_TEXTS, (number, *search_columns(unit)))
    for table in ("units", "links", "pages", "states"):
        database.execute(f"DELETE FROM {table} WHERE page = ?", (page,))


def _number(path: str) -> int:
    """Return the number by which the tables know a page."""
    key = urls.page_key(path).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(key, digest_size=7).digest())


def _pack(data: Any) -> bytes:
    """Return data with zlib's checksum. Little data is quicker to store than to compress."""
    plain = marshal.dumps(data)
    return zlib.compress(plain, int(len(plain) > _PACKED_BYTES_MIN))


def _unpack(blob: bytes) -> Any:
    return marshal.loads(zlib.decompress(blob))
