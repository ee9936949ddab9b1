"""The tables of an index file, and the facts that it records about itself.

The tables `units` and `search` have a row for each unit. `chunks` has one for each of a unit's
vectors: that of its summary, or up to three in an index of format 1.
"""

import dataclasses
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from docpeek.model.errors import UnusableIndex

# A field with a default can be added to a record without a new format. Any other change to the
# tables, to the records or to how words are analysed needs one, and an `Upgrade` for the old.
FORMAT = 3
SEARCH_TABLES = """
CREATE TABLE IF NOT EXISTS chunks (unit INTEGER NOT NULL, digest TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
    title, context, body, content='', tokenize="ascii tokenchars '_'");
"""
ADD_TEXTS = "INSERT INTO search (rowid, title, context, body) VALUES (?, ?, ?, ?)"
DROP_TEXTS = (
    "INSERT INTO search (search, rowid, title, context, body) VALUES ('delete', ?, ?, ?, ?)"
)
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pages (
    key TEXT PRIMARY KEY, final TEXT NOT NULL, provenance TEXT NOT NULL, run INTEGER NOT NULL,
    content BLOB NOT NULL, features BLOB NOT NULL, converter TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS links (
    page TEXT NOT NULL, target TEXT NOT NULL, path TEXT NOT NULL, links TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS links_from ON links (page);
CREATE INDEX IF NOT EXISTS links_to ON links (target);
CREATE TABLE IF NOT EXISTS units (
    id INTEGER PRIMARY KEY, role TEXT NOT NULL, domain TEXT NOT NULL, features TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS words (
    stem TEXT PRIMARY KEY, pages INTEGER NOT NULL, units INTEGER NOT NULL) WITHOUT ROWID;
{SEARCH_TABLES}
"""

# Where a page came from: a cache header, and a digest of the entries that pointed at the page.
# If runs of `docpeek index` have failed to read the page, "kept" is the time of the first.
PageSource = dict[str, Any]


@dataclass(frozen=True)
class Facts:
    """What an index records about itself, besides its site's record and names.

    Each field is a row of the table `facts`.
    """

    pages: int = 0
    units: int = 0
    made: float = 0.0  # when it was built
    gap: str = ""  # why pages are missing or old, if some are
    warnings: Sequence[Sequence[str]] = ()  # the codes and messages of the catalogue's flaws
    sources: Sequence[str] = ()  # the URLs that listed the site's pages
    model: str | None = None  # the embedding model that made the vectors
    # The fingerprints of the local files, other than pages, that it was made from.
    stamps: Mapping[str, str] = field(default_factory=dict)
    is_imported: bool = False  # if so, nothing in it can be trusted
    was_private: bool = False  # as its exporter says, which can only restrict who may ask
    used_login: bool = False  # whether it was read with a login from .netrc or from its URL
    secrets: Sequence[str] = ()  # the credentials that its own text repeats, as it spells them
    draft: list[Any] | None = None  # an unfinished run's number, start and catalogue


def format_of(database: sqlite3.Connection, root: str) -> int:
    """Return an index's format, which is 0 for a new file. Raise if it is newer than `FORMAT`."""
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise UnusableIndex(
            f"The index of {root} has format {found}, and this docpeek reads up to {FORMAT}. "
            "Upgrade docpeek, or remove the index.",
            root,
        )
    return found


def read_fact(database: sqlite3.Connection, name: str) -> Any:
    """Return the value of one fact, or None if the index lacks it."""
    row = database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def read_facts(database: sqlite3.Connection) -> Facts:
    """Return an index's facts, with defaults for those that it lacks."""
    values = {fact.name: read_fact(database, fact.name) for fact in dataclasses.fields(Facts)}
    return Facts(**{name: value for name, value in values.items() if value is not None})


def write_facts(database: sqlite3.Connection, **facts: object) -> None:
    """Store these facts, leaving the others as they are."""
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
