"""An indexed site: one SQLite file, replaced whole and never changed in place."""

import contextlib
import functools
import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from docpeek.errors import Problem, UnusableIndex
from docpeek.fetching import files, remote, urls
from docpeek.fetching.reader import Reader
from docpeek.search.words import stem
from docpeek.session import Session
from docpeek.sites.names import Names
from docpeek.sites.sheets import Sheet

# Users keep these files across releases. A change to the schema, to a sheet's data or to how
# words are analysed needs a new number here and a migration from every earlier one.
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pages (
    key TEXT PRIMARY KEY, final TEXT NOT NULL, source TEXT NOT NULL, run INTEGER NOT NULL,
    sheet BLOB NOT NULL, cards BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS links (
    page TEXT NOT NULL, target TEXT NOT NULL, path TEXT NOT NULL, links TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS links_from ON links (page);
CREATE INDEX IF NOT EXISTS links_to ON links (target);
CREATE TABLE IF NOT EXISTS cards (
    id INTEGER PRIMARY KEY, role TEXT NOT NULL, domain TEXT NOT NULL, card TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS words (
    stem TEXT PRIMARY KEY, pages INTEGER NOT NULL, units INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passages (card INTEGER NOT NULL, digest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
    title, context, body, content='', tokenize="ascii tokenchars '_'");
"""
_OLD_SECONDS = 30 * 86_400


def pack(data: object) -> bytes:
    return zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 1)


def unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))


def check_format(database: sqlite3.Connection, root: str) -> None:
    if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise UnusableIndex(
            f"The index of {root} has format {found}, and this docpeek reads format {FORMAT}. "
            "Upgrade docpeek, or remove the index.",
            root,
        )


def open_index(path: Path, root: str, session: Session) -> "Index | None":
    """The index, if it can be used. If not, the user is told and the live site serves instead."""
    try:
        index = load_index(path, root)
    except UnusableIndex as error:
        session.warn(error.problem)
        return None
    reader = Reader(session, None, private=False)
    if any(
        reader.stamp(source, ask=False) != stamp for source, stamp in index.facts["stamps"].items()
    ):
        message = (
            f"{root} has changed since it was indexed, so the index is not used. "
            "Run docpeek index again."
        )
        session.warn(Problem("outdated-index", message, root))
        return None
    if urls.is_remote(root) and time.time() - index.facts["made"] > _OLD_SECONDS:
        message = (
            f"The index of {root} is {remote.age(index.facts['made'])} old. "
            "Run docpeek index to renew it."
        )
        session.warn(Problem("outdated-index", message, root))
    return index


def load_index(path: Path, root: str) -> "Index":
    return _load(path, root, files.stamp(urls.from_path(path)))


@functools.lru_cache(maxsize=16)
def _load(path: Path, root: str, stamp: str) -> "Index":
    return Index(path, root)


class Index:
    """Holds no connection between calls, so that the file can be replaced under it."""

    def __init__(self, path: Path, root: str) -> None:
        self.path, self.root = path, root
        with self.connection() as database:
            check_format(database, root)
            self.facts = {
                name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")
            }
            self.record: dict[str, Any] = self.facts["record"]
            names = self.facts.pop("names")
            self.names = Names(names | {"table": names["table"].encode()})
            self.page_count: int = self.facts["pages"]
        self._stored = functools.lru_cache(maxsize=32)(self._read_sheet)
        self.counts = functools.lru_cache(maxsize=1024)(self._read_counts)

    @contextlib.contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            uri = f"{self.path.as_uri()}?mode=ro&immutable=1"
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
                yield database
        except (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError) as error:
            raise UnusableIndex(
                f"The index of {self.root} is damaged, so the live site is used. "
                "Run docpeek index again.",
                self.root,
            ) from error

    def has(self, path: str) -> bool:
        with contextlib.suppress(UnusableIndex):
            return self._stored(urls.page_key(path)) is not None
        return False

    def sheet(self, path: str) -> Sheet | None:
        """The stored page, unless it is a local file that has changed since."""
        if not (stored := self._stored(urls.page_key(path))):
            return None
        source, sheet = stored
        is_changed = urls.is_local(self.root) and files.stamp(source["url"]) != source["stamp"]
        return None if is_changed else sheet

    def pages_with(self, word: str) -> int:
        return self.counts(stem(word))[0]

    def spellings(self, word: str) -> Sequence[str]:
        with self.connection() as database:
            bounds = word[0], word[0] + "\U0010ffff"
            return [
                row[0]
                for row in database.execute(
                    "SELECT stem FROM words WHERE stem BETWEEN ? AND ?", bounds
                )
            ]

    def _read_counts(self, word: str) -> tuple[int, int]:
        """How many pages, and how many units, have a stem."""
        with self.connection() as database:
            row = database.execute(
                "SELECT pages, units FROM words WHERE stem = ?", (word,)
            ).fetchone()
        return (row[0], row[1]) if row else (0, 0)

    def _read_sheet(self, key: str) -> tuple[dict[str, Any], Sheet] | None:
        with self.connection() as database:
            row = database.execute(
                "SELECT source, sheet FROM pages WHERE key = ?", (key,)
            ).fetchone()
            return (json.loads(row[0]), Sheet(unpack(row[1]))) if row else None
