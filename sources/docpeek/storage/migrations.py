"""Indexes of earlier formats: queries read them as they are, and `docpeek index` migrates them."""

import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

from docpeek.storage import format_1, schema
from docpeek.storage.codec import Data, pack, unpack


def _unchanged(stored: Data) -> Data:
    return stored


class Upgrade(NamedTuple):
    """The functions and the SQL that turn what one format stores into what `codec` decodes."""

    page: Callable[[Any], Data] = _unchanged
    page_features: Callable[[Any], Data] = _unchanged
    features: Callable[[Any], Data] = _unchanged
    names: Callable[[Any], Data] = _unchanged
    views: str = ""  # SQL that shows its tables as the current ones
    alterations: tuple[str, ...] = ()  # SQL that makes them the current ones


# By the format that a file has.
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
    """Bring a draft to the current format, in one transaction.

    Only its pages are converted, since every run rebuilds the other tables.
    """
    found = schema.format_of(draft, root)
    with draft:
        draft.execute("BEGIN")
        if 0 < found < schema.FORMAT:  # a new file has none
            _upgrade_pages(draft, UPGRADES[found])
        draft.execute(f"PRAGMA user_version = {schema.FORMAT}")
    draft.executescript(schema.SCHEMA)


def _upgrade_pages(draft: sqlite3.Connection, upgrade: Upgrade) -> None:
    """Alter the tables of a draft, and store each of its pages in the current form."""
    for statement in upgrade.alterations:
        draft.execute(statement)
    for (key,) in draft.execute("SELECT key FROM pages").fetchall():
        row = draft.execute("SELECT content, features FROM pages WHERE key = ?", (key,)).fetchone()
        page, features = upgrade.page(unpack(row[0])), upgrade.page_features(unpack(row[1]))
        draft.execute(
            "UPDATE pages SET content = ?, features = ? WHERE key = ?",
            (pack(page), pack(features), key),
        )
