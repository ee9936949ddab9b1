"""Building an index's search tables from its stored pages."""

import functools
import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docpeek.analysis.compounds import split_names, with_words
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WrittenWords
from docpeek.analysis.links import cite
from docpeek.analysis.name_table import NameTable
from docpeek.indexing.workers import Workers
from docpeek.model.entries import SiteEntry
from docpeek.model.roles import ROUGH
from docpeek.storage import codec, schema

# A page that several paths redirect to is stored under each, and searched once.
_DISTINCT_PAGES = """
SELECT final, content, features FROM pages
WHERE key IN (SELECT min(key) FROM pages GROUP BY final) ORDER BY key
"""
_ADD_TEXTS = "INSERT INTO search (rowid, title, context, body) VALUES (?, ?, ?, ?)"
_DROP_TEXTS = (
    "INSERT INTO search (search, rowid, title, context, body) VALUES ('delete', ?, ?, ?, ?)"
)


class Tables(NamedTuple):
    pages: int
    units: int
    names: NameTable  # with those that only the pages could tell


class _Rows(NamedTuple):
    """What one page adds to the tables."""

    features: list[tuple[str, str, str]]
    texts: list[tuple[str, str, str]]
    words: list[str]
    written: WrittenWords
    names: list[str]  # of each unit, as words
    unlisted: list[SiteEntry]  # what only the page could tell


def build_tables(database: sqlite3.Connection, names: NameTable, workers: Workers) -> Tables:
    """Fill the tables anew."""
    database.commit()
    database.execute("PRAGMA journal_mode = DELETE")  # a log would have all of this written twice
    for table in ("units", "words", "chunks"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO search (search) VALUES ('delete-all')")
    inbound = "SELECT links FROM links WHERE target = ? ORDER BY page"
    skimmed = names.skimmed_pages
    tasks = (
        functools.partial(
            _rows,
            page,
            features,
            database.execute(inbound, (final,)).fetchall(),
            has_members=names.members,
            is_skimmed=final in skimmed,
        )
        for final, page, features in database.execute(_DISTINCT_PAGES)
    )
    on_pages, written = Counter[str](), WrittenWords()
    unlisted: list[SiteEntry] = []
    own_names: list[str] = []
    pages = units = 0
    for rows in workers.run_in_order(tasks):
        for statement, values in (
            ("INSERT INTO units VALUES (?, ?, ?, ?)", rows.features),
            (_ADD_TEXTS, rows.texts),
        ):
            database.executemany(statement, [(n, *row) for n, row in enumerate(values, units + 1)])
        pages, units = pages + 1, units + len(rows.features)
        on_pages.update(rows.words)
        written.update(rows.written)
        unlisted += rows.unlisted
        own_names += rows.names
    _split_names(database, own_names, on_pages)
    database.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, search, row)")
    counts = database.execute("SELECT term, doc FROM temp.stems").fetchall()
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)", [(w, on_pages[w] or 1, count) for w, count in counts]
    )
    schema.write_facts(database, written=written.table())
    if unlisted or skimmed:
        names = names.with_entries([*(entry for entry in names if entry.role != ROUGH), *unlisted])
    return Tables(pages, units, names)


def _split_names(
    database: sqlite3.Connection, names: Sequence[str], pages_by_stem: Mapping[str, int]
) -> None:
    """Only now is the vocabulary known by which names that are run together come apart."""
    splits = split_names(names, pages_by_stem)
    for number, name in enumerate(names, 1):
        if name in splits:
            row = database.execute("SELECT features FROM units WHERE id = ?", (number,)).fetchone()
            unit = codec.decode_features(json.loads(row[0]))
            database.execute(_DROP_TEXTS, (number, *_texts(unit)))
            unit = with_words(unit, splits)
            database.execute(_ADD_TEXTS, (number, *_texts(unit)))
            stored = json.dumps(codec.encode_features(unit))
            database.execute("UPDATE units SET features = ? WHERE id = ?", (stored, number))


def _texts(unit: UnitFeatures) -> tuple[str, str, str]:
    return unit.title, unit.context + unit.cited, unit.body


def _rows(
    packed: bytes,
    features: bytes,
    inbound: list[tuple[str]],
    *,
    has_members: bool,
    is_skimmed: bool,
) -> _Rows:
    page = codec.decode_page(codec.unpack(packed), codec.unpack(features))
    links = (link for (stored,) in inbound for link in json.loads(stored))
    units = cite(page.features, page.layout, links, len(inbound))
    if is_skimmed:
        unlisted = [entry for entry in page.entries if entry.anchor]
    else:
        unlisted = [entry for entry in page.entries[1:] if has_members and entry.owns_name]
    return _Rows(
        [(unit.role, unit.domain, json.dumps(codec.encode_features(unit))) for unit in units],
        list(map(_texts, units)),
        list(set("".join(unit.title + unit.body for unit in units).split())),
        WrittenWords([" ".join(page.lines)]),
        [unit.name_words for unit in units],
        unlisted,
    )
