"""Building an index's search tables from its stored pages."""

import functools
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from docpeek.indexing.store import unpack
from docpeek.indexing.workers import Workers
from docpeek.search.links import cite
from docpeek.sites.names import Listing, Names, table_of
from docpeek.sites.sheets import Sheet

# A page that several paths redirect to is stored under each, and searched once.
_DISTINCT_PAGES = """
SELECT final, sheet, cards FROM pages WHERE key IN (SELECT min(key) FROM pages GROUP BY final)
ORDER BY key
"""


class _Rows(NamedTuple):
    """What one page adds to the tables."""

    cards: list[tuple[str, str, str]]
    texts: list[tuple[str, str, str]]
    words: list[str]
    owners: list[Listing]


def stored_sheets(database: sqlite3.Connection) -> Iterator[Sheet]:
    """In the order in which their cards are numbered."""
    return (_sheet(sheet, cards) for _, sheet, cards in database.execute(_DISTINCT_PAGES))


def build_tables(database: sqlite3.Connection, names: Names, workers: Workers) -> dict[str, Any]:
    """Fill the tables anew; returns the facts that come from them."""
    for table in ("cards", "words", "passages"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO search (search) VALUES ('delete-all')")
    inbound = "SELECT links FROM links WHERE target = ? ORDER BY page"
    tasks = (
        functools.partial(
            _rows, sheet, cards, database.execute(inbound, (final,)).fetchall(), names.members
        )
        for final, sheet, cards in database.execute(_DISTINCT_PAGES)
    )
    on_pages = Counter[str]()
    members: list[Listing] = []
    pages = units = 0
    for rows in workers.run_in_order(tasks):
        for statement, values in (
            ("INSERT INTO cards VALUES (?, ?, ?, ?)", rows.cards),
            ("INSERT INTO search (rowid, title, context, body) VALUES (?, ?, ?, ?)", rows.texts),
        ):
            database.executemany(statement, [(n, *row) for n, row in enumerate(values, units + 1)])
        pages, units = pages + 1, units + len(rows.cards)
        on_pages.update(rows.words)
        members += rows.owners
    database.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab (main, search, row)")
    counts = database.execute("SELECT term, doc FROM temp.stems").fetchall()
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)", [(w, on_pages[w] or 1, count) for w, count in counts]
    )
    listed = table_of([*names, *members]) if members else names.data["table"]
    return {"pages": pages, "units": units, "names": {**names.data, "table": listed.decode()}}


def _sheet(sheet: bytes, cards: bytes) -> Sheet:
    return Sheet(unpack(sheet) | {"cards": unpack(cards)})


def _rows(
    packed: bytes, packed_cards: bytes, inbound: list[tuple[str]], has_members: bool
) -> _Rows:
    sheet = _sheet(packed, packed_cards)
    cards = cite(
        sheet.cards, sheet.page, (link for (links,) in inbound for link in json.loads(links))
    )
    return _Rows(
        [(card.role, card.domain, json.dumps(card)) for card in cards],
        [(card.title, card.context + card.cited, card.body) for card in cards],
        list(set("".join(card.title + card.body for card in cards).split())),
        [entry for entry in sheet.entries[1:] if has_members and entry.owner],
    )
