"""Building an index's search tables from its stored pages."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any

from docpeek.fetching import urls
from docpeek.indexing.store import unpack
from docpeek.search.links import cite
from docpeek.sites.names import Listing, Names, table_of
from docpeek.sites.sheets import Sheet


def stored_sheets(database: sqlite3.Connection) -> Iterator[Sheet]:
    """Each page once, and one at a time, so that memory does not grow with the site."""
    seen = set()
    for blob, cards in database.execute("SELECT sheet, cards FROM pages ORDER BY key"):
        sheet = Sheet(unpack(blob) | {"cards": unpack(cards)})
        if (key := urls.page_key(sheet.path)) not in seen:
            seen.add(key)
            yield sheet


def _links_to(database: sqlite3.Connection, path: str) -> Iterator[list[str]]:
    query = "SELECT links FROM links WHERE target = ? ORDER BY page"
    for (links,) in database.execute(query, (urls.page_key(path),)).fetchall():
        yield from json.loads(links)


def build_tables(database: sqlite3.Connection, names: Names) -> dict[str, Any]:
    """Fill the tables anew; returns the facts that come from them."""
    for table in ("cards", "words", "passages"):
        database.execute(f"DELETE FROM {table}")
    database.execute("INSERT INTO search (search) VALUES ('delete-all')")
    on_pages, in_units = Counter[str](), Counter[str]()
    members: list[Listing] = []
    pages = units = 0
    for sheet in stored_sheets(database):
        pages += 1
        page_words: set[str] = set()
        for card in cite(sheet.cards, sheet.page, _links_to(database, sheet.path)):
            units += 1
            words = set(f"{card.title}{card.context}{card.body}".split())
            in_units.update(words)
            page_words |= words
            database.execute(
                "INSERT INTO cards VALUES (?, ?, ?, ?)",
                (units, card.role, card.domain, json.dumps(card)),
            )
            database.execute(
                "INSERT INTO search (rowid, title, context, body) VALUES (?, ?, ?, ?)",
                (units, card.title, card.context + card.cited, card.body),
            )
        on_pages.update(page_words)
        if names.members:
            members += [entry for entry in sheet.entries[1:] if entry.owner]
    rows = ((word, count, in_units[word]) for word, count in sorted(on_pages.items()))
    database.executemany("INSERT INTO words VALUES (?, ?, ?)", rows)
    listed = table_of([*names, *members]) if members else names.data["table"]
    return {"pages": pages, "units": units, "names": {**names.data, "table": listed.decode()}}
