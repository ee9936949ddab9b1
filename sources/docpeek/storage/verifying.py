"""Finding damage in an index file before anything is read from it."""

import json
import sqlite3
import zlib
from pathlib import Path

from docpeek.analysis.features import UnitFeatures
from docpeek.storage import checksum, codec, schema
from docpeek.storage.migrations import UPGRADES, Upgrade

# What reading a damaged file can raise.
DAMAGE = (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError, AttributeError, OSError)


def verify(path: Path, database: sqlite3.Connection, found_format: int) -> None:
    """Raises one of `DAMAGE` if there is any. The connection has its format's views."""
    if found_format >= schema.FIRST_SEALED_FORMAT:
        if not checksum.is_intact(path):
            raise ValueError("the checksum is wrong")
        return
    verify_pages(database)
    _compare_with_pages(database, UPGRADES[found_format])


def _compare_with_pages(database: sqlite3.Connection, upgrade: Upgrade) -> None:
    """Where the file has no checksum, its packed pages do. The other tables repeat much of them."""
    names = codec.decode_names(upgrade.names(schema.read_fact(database, "names")))
    if set(names.with_entries(names).keys) != set(names.keys):
        raise ValueError("a name does not fit its key")
    listed = {entry[:3] for entry in names}
    units: set[int] = set()
    for content, features in database.execute("SELECT content, features FROM pages"):
        page = codec.decode_page(
            upgrade.page(codec.unpack(content)), upgrade.page_features(codec.unpack(features))
        )
        units.update(map(_fingerprint, page.features))
        # A page that was kept from an earlier run may have names that are no longer listed.
        anchors = {entry.url for entry in names.on_page(page.path)}
        if any(e.domain and e.url in anchors and e[:3] not in listed for e in page.entries):
            raise ValueError("a name is not its page's")
    for (stored,) in database.execute("SELECT features FROM units"):
        if _fingerprint(codec.decode_features(upgrade.features(json.loads(stored)))) not in units:
            raise ValueError("a unit is not its page's")


def _fingerprint(unit: UnitFeatures) -> int:
    """Without what other pages' links add."""
    return hash(unit._replace(cited="", citations=0))


def verify_pages(database: sqlite3.Connection) -> None:
    """As `verify`, for all that a new run builds upon."""
    if database.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
        raise ValueError("the tables are broken")
    for provenance, *blobs in database.execute("SELECT provenance, content, features FROM pages"):
        if not {"url", "stamp"} <= json.loads(provenance).keys():
            raise ValueError("a page has lost its origin")
        for blob in blobs:
            zlib.decompress(blob)
