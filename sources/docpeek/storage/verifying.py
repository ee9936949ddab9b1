"""Finding damage in an index file before anything is read from it."""

import json
import sqlite3
import zlib
from pathlib import Path

from docpeek.storage import checksum, codec, schema
from docpeek.storage.migrations import UPGRADES

# What reading a damaged file can raise.
DAMAGE = (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError, AttributeError, OSError)


def verify(path: Path, database: sqlite3.Connection, found_format: int) -> None:
    """Raises one of `DAMAGE` if there is any. The connection has its format's views."""
    if found_format >= schema.FIRST_SEALED_FORMAT:
        if not checksum.is_intact(path):
            raise ValueError("the checksum is wrong")
        return
    # Without a checksum, each part has to vouch for itself.
    verify_pages(database)
    upgrade = UPGRADES[found_format]
    names = codec.decode_names(upgrade.names(schema.read_fact(database, "names")))
    if sorted(names.with_entries(names).keys) != sorted(names.keys):
        raise ValueError("a name does not fit its key")
    for (features,) in database.execute("SELECT features FROM units"):
        codec.decode_features(upgrade.features(json.loads(features)))


def verify_pages(database: sqlite3.Connection) -> None:
    """As `verify`, for all that a new run builds upon."""
    if database.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
        raise ValueError("the tables are broken")
    for provenance, *blobs in database.execute("SELECT provenance, content, features FROM pages"):
        if not {"url", "stamp"} <= json.loads(provenance).keys():
            raise ValueError("a page has lost its origin")
        for blob in blobs:
            zlib.decompress(blob)
