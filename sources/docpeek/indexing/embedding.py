"""Giving an index's units their vectors."""

import json
import sqlite3
from typing import TYPE_CHECKING

from docpeek.fetching.cache import digest
from docpeek.indexing.refreshing import Progress
from docpeek.meaning.texts import gist_of
from docpeek.storage import codec

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_ROUND = 512  # texts between commits; an interruption loses no more


def embed_site(database: sqlite3.Connection, model: "Embedder", progress: Progress) -> int:
    """Embed the gists that have no vector yet. Returns their number."""
    have = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    new: dict[str, str] = {}
    for number, stored in database.execute("SELECT id, features FROM units"):
        unit = codec.decode_features(json.loads(stored))
        if unit.size and unit.demoted not in ("history", "links"):
            key = digest(f"{model.name} {(text := gist_of(unit))}")
            database.execute("INSERT INTO chunks VALUES (?, ?)", (number, key))
            if key not in have:
                new[key] = text
    keys = list(new)
    for start in range(0, len(keys), _ROUND):
        progress("Embedding", start, len(keys))
        some = keys[start : start + _ROUND]
        vectors = model.embed([new[key] for key in some])
        database.executemany("INSERT INTO vectors VALUES (?, ?)", zip(some, vectors, strict=True))
        database.commit()
    database.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM chunks)")
    return len(keys)
