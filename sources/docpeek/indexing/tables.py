"""Builds the tables by which an index is searched, from its stored pages: words and vectors."""

import functools
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docpeek.analysis.analysed_page import unlisted_entries
from docpeek.analysis.features import UnitFeatures, summary_of, with_split_name
from docpeek.analysis.lexicon import WrittenWords
from docpeek.analysis.links import with_inbound_links
from docpeek.analysis.name_table import NameTable, lines_of
from docpeek.analysis.words import split_names
from docpeek.fetching.cache import digest
from docpeek.indexing.refreshing import Progress
from docpeek.model.entries import SiteEntry
from docpeek.model.workers import Workers
from docpeek.storage import codec, schema
from docpeek.storage.search_tables import search_columns

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

# A page that several paths redirect to is stored under each, and searched once.
_DISTINCT_PAGES = """
SELECT final, content, features FROM pages
WHERE key IN (SELECT min(key) FROM pages GROUP BY final) ORDER BY key
"""
_ADD_UNIT = "INSERT INTO units VALUES (?, ?, ?, ?)"

_TEXTS_PER_COMMIT = 512  # an interrupted run loses no more vectors than this


class Tables(NamedTuple):
    """How many pages and units the search tables hold, and the site's names."""

    pages: int
    units: int
    names: NameTable  # the catalogue, with the names that only the pages have


class _PageRows(NamedTuple):
    """What one page adds to the search tables."""

    features: list[tuple[str, str, str]]  # each unit's role, domain, and features as JSON
    texts: list[tuple[str, str, str]]  # each unit's columns in the full-text table
    words: list[str]  # the page's distinct stems
    written: WrittenWords  # its words as they are written, for languages other than English
    names: list[str]  # each unit's name, as words
    unlisted: list[SiteEntry]  # the names that the page has and the catalogue does not


def build_tables(
    database: sqlite3.Connection, names: NameTable, workers: Workers, *, lacks_titles: bool = False
) -> Tables:
    """Empty the `units`, `words` and full-text tables, and fill them from the stored pages.

    With `lacks_titles`, the pages' titles are added to the names.
    """
    database.commit()
    database.execute("PRAGMA journal_mode = DELETE")  # a log would have all of this written twice
    for table in ("units", "words", "chunks"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO search (search) VALUES ('delete-all')")
    inbound = "SELECT links FROM links WHERE target = ? ORDER BY page"
    make = functools.partial(_page_rows, has_members=names.members, lacks_titles=lacks_titles)
    tasks = (
        (
            functools.partial(make, page, features, database.execute(inbound, (final,)).fetchall()),
            len(page) + len(features),
        )
        for final, page, features in database.execute(_DISTINCT_PAGES)
    )
    pages_by_stem, written = Counter[str](), WrittenWords()
    unlisted: list[SiteEntry] = []
    own_names: list[str] = []
    pages = units = 0
    for rows in workers.run_in_order(tasks):
        for statement, values in ((_ADD_UNIT, rows.features), (schema.ADD_TEXTS, rows.texts)):
            database.executemany(statement, [(n, *row) for n, row in enumerate(values, units + 1)])
        pages, units = pages + 1, units + len(rows.features)
        pages_by_stem.update(rows.words)
        written.update(rows.written)
        unlisted += rows.unlisted
        own_names += rows.names
    _split_names(database, own_names, pages_by_stem)
    database.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, search, row)")
    counts = database.execute("SELECT term, doc FROM temp.stems").fetchall()
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)",
        [(w, pages_by_stem[w] or 1, count) for w, count in counts],
    )
    schema.write_facts(database, written=written.table())
    return Tables(pages, units, names.with_lines(lines_of(unlisted, names.language)))


def _split_names(
    database: sqlite3.Connection, names: Sequence[str], pages_by_stem: Mapping[str, int]
) -> None:
    """Add the separate words of names that are run together, such as `getmembers`, to their units.

    This comes last, since names are split by the whole site's vocabulary.
    """
    splits = split_names(names, pages_by_stem)
    for number, name in enumerate(names, 1):
        if name in splits:
            row = database.execute("SELECT features FROM units WHERE id = ?", (number,)).fetchone()
            unit = codec.decode_features(json.loads(row[0]))
            database.execute(schema.DROP_TEXTS, (number, *search_columns(unit)))
            unit = with_split_name(unit, splits)
            database.execute(schema.ADD_TEXTS, (number, *search_columns(unit)))
            stored = json.dumps(codec.encode_features(unit))
            database.execute("UPDATE units SET features = ? WHERE id = ?", (stored, number))


def _page_rows(
    packed: bytes,
    features: bytes,
    inbound: list[tuple[str]],
    *,
    has_members: bool,
    lacks_titles: bool,
) -> _PageRows:
    """Return the rows of one stored page. `inbound` has the links to it, a row from each page."""
    page = codec.decode_page(codec.unpack(packed), codec.unpack(features))
    links = (link for (stored,) in inbound for link in json.loads(stored))
    linked = with_inbound_links(page.features, page.layout, links)
    units = [unit._replace(page_citers=len(inbound)) for unit in linked]
    return _PageRows(
        [(unit.role, unit.domain, json.dumps(codec.encode_features(unit))) for unit in units],
        list(map(search_columns, units)),
        list(set("".join(unit.title + unit.body for unit in units).split())),
        WrittenWords([" ".join(page.lines)]),
        [unit.name_words for unit in units],
        unlisted_entries(page, has_members=has_members, lacks_titles=lacks_titles),
    )


def stored_units(database: sqlite3.Connection) -> Iterator[tuple[int, UnitFeatures]]:
    """Yield the row number and the features of each unit in an index."""
    for number, stored in database.execute("SELECT id, features FROM units"):
        yield number, codec.decode_features(json.loads(stored))


def embed_units(
    database: sqlite3.Connection,
    units: Iterable[tuple[int, UnitFeatures]],
    model: "Embedder",
    progress: Progress,
) -> int:
    """Give these units, and no others, the vectors of their summaries. Return how many were new.

    Units that are empty, release notes or lists of links get none.
    """
    database.execute("DELETE FROM chunks")
    # `vectors` has a row for each text, by its digest, and `chunks` ties a unit to that row.
    have = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    new: dict[str, str] = {}
    for number, unit in units:
        if unit.size and unit.demoted not in ("history", "links"):
            key = digest(f"{model.name} {(text := summary_of(unit))}")
            database.execute("INSERT INTO chunks VALUES (?, ?)", (number, key))
            if key not in have:
                new[key] = text
    keys = list(new)
    for start in range(0, len(keys), _TEXTS_PER_COMMIT):
        progress("Embedding", start, len(keys))
        some = keys[start : start + _TEXTS_PER_COMMIT]
        vectors = model.embed([new[key] for key in some])
        database.executemany("INSERT INTO vectors VALUES (?, ?)", zip(some, vectors, strict=True))
        database.commit()
    database.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM chunks)")
    return len(keys)
