"""Building an index's search tables from its stored pages."""

import functools
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.links import cite
from docpeek.analysis.name_table import NameTable
from docpeek.indexing.workers import Workers
from docpeek.model.entries import SiteEntry
from docpeek.storage import codec

# A page that several paths redirect to is stored under each, and searched once.
_DISTINCT_PAGES = """
SELECT final, content, features FROM pages
WHERE key IN (SELECT min(key) FROM pages GROUP BY final) ORDER BY key
"""


class Tables(NamedTuple):
    pages: int
    units: int
    names: NameTable  # with the members that the pages define


class _Rows(NamedTuple):
    """What one page adds to the tables."""

    features: list[tuple[str, str, str]]
    texts: list[tuple[str, str, str]]
    words: list[str]
    owners: list[SiteEntry]


def stored_pages(database: sqlite3.Connection) -> Iterator[AnalysedPage]:
    """In the order in which their units are numbered."""
    return (_unpacked(page, features) for _, page, features in database.execute(_DISTINCT_PAGES))


def build_tables(database: sqlite3.Connection, names: NameTable, workers: Workers) -> Tables:
    """Fill the tables anew."""
    for table in ("units", "words", "chunks"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO search (search) VALUES ('delete-all')")
    inbound = "SELECT links FROM links WHERE target = ? ORDER BY page"
    tasks = (
        functools.partial(
            _rows, page, features, database.execute(inbound, (final,)).fetchall(), names.members
        )
        for final, page, features in database.execute(_DISTINCT_PAGES)
    )
    on_pages = Counter[str]()
    members: list[SiteEntry] = []
    pages = units = 0
    for rows in workers.run_in_order(tasks):
        for statement, values in (
            ("INSERT INTO units VALUES (?, ?, ?, ?)", rows.features),
            ("INSERT INTO search (rowid, title, context, body) VALUES (?, ?, ?, ?)", rows.texts),
        ):
            database.executemany(statement, [(n, *row) for n, row in enumerate(values, units + 1)])
        pages, units = pages + 1, units + len(rows.features)
        on_pages.update(rows.words)
        members += rows.owners
    database.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, search, row)")
    counts = database.execute("SELECT term, doc FROM temp.stems").fetchall()
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)", [(w, on_pages[w] or 1, count) for w, count in counts]
    )
    return Tables(pages, units, names.with_entries([*names, *members]) if members else names)


def _unpacked(page: bytes, features: bytes) -> AnalysedPage:
    return codec.decode_page(codec.unpack(page), codec.unpack(features))


def _rows(packed: bytes, features: bytes, inbound: list[tuple[str]], has_members: bool) -> _Rows:
    page = _unpacked(packed, features)
    links = (link for (stored,) in inbound for link in json.loads(stored))
    units = cite(page.features, page.layout, links)
    return _Rows(
        [(unit.role, unit.domain, json.dumps(codec.encode_features(unit))) for unit in units],
        [(unit.title, unit.context + unit.cited, unit.body) for unit in units],
        list(set("".join(unit.title + unit.body for unit in units).split())),
        [entry for entry in page.entries[1:] if has_members and entry.owns_name],
    )
