"""Earlier formats: read as they are by queries, and migrated by the next `docpeek index`."""

import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

from docpeek.storage import format_1, schema
from docpeek.storage.codec import Data, pack, unpack


def _as_it_is(stored: Data) -> Data:
    return stored


class Upgrade(NamedTuple):
    """From what one format stores to what `codec` decodes."""

    page: Callable[[Any], Data] = _as_it_is
    page_features: Callable[[Any], Data] = _as_it_is
    features: Callable[[Any], Data] = _as_it_is
    names: Callable[[Any], Data] = _as_it_is
    views: str = ""  # SQL that shows its tables as today's
    alterations: tuple[str, ...] = ()  # SQL that makes them today's


UPGRADES = {
    1: Upgrade(
        format_1.page,
        format_1.page_features,
        format_1.features,
        format_1.names,
        format_1.VIEWS,
        format_1.ALTERATIONS,
    ),
    2: Upgrade(),  # it has no written words, and its words end at a combining mark
    3: Upgrade(),
}


def migrate(draft: sqlite3.Connection, root: str) -> None:
    """Give a draft today's format, wholly or not at all. Every run rebuilds all but its pages."""
    found = schema.format_of(draft, root)
    with draft:
        draft.execute("BEGIN")
        if 0 < found < schema.FORMAT:  # a new file has none
            _upgrade_pages(draft, UPGRADES[found])
        draft.execute(f"PRAGMA user_version = {schema.FORMAT}")
    draft.executescript(schema.SCHEMA)


def _upgrade_pages(draft: sqlite3.Connection, upgrade: Upgrade) -> None:
    for statement in upgrade.alterations:
        draft.execute(statement)
    for (key,) in draft.execute("SELECT key FROM pages").fetchall():
        row = draft.execute("SELECT content, features FROM pages WHERE key = ?", (key,)).fetchone()
        page, features = upgrade.page(unpack(row[0])), upgrade.page_features(unpack(row[1]))
        draft.execute(
            "UPDATE pages SET content = ?, features = ? WHERE key = ?",
            (pack(page), pack(features), key),
        )
