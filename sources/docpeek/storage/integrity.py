"""Finding damage in an index file before anything is read from it.

SQLite itself notices little of what can go wrong, so a finished file gets a checksum of all its
bytes. Format 1 had none, and is checked by comparing its tables.
"""

import json
import os
import sqlite3
import zlib
from pathlib import Path
from typing import BinaryIO

from docpeek.analysis.features import UnitFeatures
from docpeek.storage import codec, schema
from docpeek.storage.migrations import UPGRADES, Upgrade

_FIRST_SEALED_FORMAT = 2
# The checksum lies in the four bytes that SQLite's header leaves to the application.
_CHECKSUM_OFFSET, _CHECKSUM_BYTES = 68, 4
_BLOCK_BYTES = 2**20
# What reading a damaged file can raise.
DAMAGE_ERRORS = (
    sqlite3.Error,
    zlib.error,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OSError,
)


def seal(path: Path) -> None:
    """Write a finished index file's checksum into it."""
    with path.open("r+b") as file:
        checksum = _checksum(file)
        file.seek(_CHECKSUM_OFFSET)
        file.write(checksum)
        file.flush()
        os.fsync(file.fileno())


def _has_right_checksum(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(_CHECKSUM_OFFSET)
        return file.read(_CHECKSUM_BYTES) == _checksum(file)


def _checksum(file: BinaryIO) -> bytes:
    """Return the checksum of all of a file's bytes, except those that hold it."""
    file.seek(0)
    value = zlib.crc32(file.read(_CHECKSUM_OFFSET))
    file.seek(_CHECKSUM_OFFSET + _CHECKSUM_BYTES)
    while block := file.read(_BLOCK_BYTES):
        value = zlib.crc32(block, value)
    return value.to_bytes(_CHECKSUM_BYTES)


def verify(path: Path, database: sqlite3.Connection, found_format: int) -> None:
    """Raise one of `DAMAGE_ERRORS` if an index is damaged.

    The connection must have the views of the file's format.
    """
    if found_format >= _FIRST_SEALED_FORMAT:
        if not _has_right_checksum(path):
            raise ValueError("the checksum is wrong")
        return
    verify_pages(database)
    _compare_with_pages(database, UPGRADES[found_format])


def _compare_with_pages(database: sqlite3.Connection, upgrade: Upgrade) -> None:
    """Raise if the names and units of an index disagree with its pages.

    The pages are compressed, so each has a checksum, and the other tables repeat much of them.
    """
    names = codec.decode_names(upgrade.names(schema.read_fact(database, "names")))
    if set(names.with_entries(names).keys) != set(names.keys):
        raise ValueError("a name does not fit its key")
    listed = {entry[:3] for entry in names}
    units: set[int] = set()
    for content, features in database.execute("SELECT content, features FROM pages"):
        page = codec.decode_page(
            upgrade.page(codec.unpack(content)), upgrade.page_features(codec.unpack(features))
        )
        units.update(map(_unit_hash, page.features))
        # A page that was kept from an earlier run may have names that are no longer listed.
        anchors = {entry.url for entry in names.on_page(page.path)}
        if any(e.domain and e.url in anchors and e[:3] not in listed for e in page.entries):
            raise ValueError("a name is not its page's")
    for (stored,) in database.execute("SELECT features FROM units"):
        if _unit_hash(codec.decode_features(upgrade.features(json.loads(stored)))) not in units:
            raise ValueError("a unit is not its page's")


def _unit_hash(unit: UnitFeatures) -> int:
    """Return a hash of a unit's features, without those that other pages' links add."""
    return hash(unit._replace(cited="", citations=0))


def verify_pages(database: sqlite3.Connection) -> None:
    """Raise one of `DAMAGE_ERRORS` if the pages, which a new run builds upon, are damaged."""
    if database.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
        raise ValueError("the tables are broken")
    for provenance, *blobs in database.execute("SELECT provenance, content, features FROM pages"):
        if not {"url", "stamp"} <= json.loads(provenance).keys():
            raise ValueError("a page has lost its origin")
        for blob in blobs:
            zlib.decompress(blob)
