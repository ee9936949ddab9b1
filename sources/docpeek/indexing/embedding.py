"""Giving an index's units their vectors."""

import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures
from docpeek.fetching.cache import digest
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.tables import stored_pages
from docpeek.model import markdown
from docpeek.model.unit_text import text_of

if TYPE_CHECKING:
    from docpeek.meaning.embedder import Embedder

_CHUNK_CHARACTERS = 400
_CHUNKS_MAX = 3
_BATCH = 16
_ROUND = 2048  # texts between commits; an interruption loses no more


def embed_site(database: sqlite3.Connection, model: "Embedder", progress: Progress) -> int:
    """Embed the chunks that have no vector yet. Returns their number."""
    have = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    new: dict[str, str] = {}
    units = ((page, unit) for page in stored_pages(database) for unit in page.features)
    for number, (page, unit) in enumerate(units, 1):
        for text in _chunks_of(page, unit):
            key = digest(f"{model.name} {text}")
            database.execute("INSERT INTO chunks VALUES (?, ?)", (number, key))
            if key not in have:
                new[key] = text
    keys = list(new)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for start in range(0, len(keys), _ROUND):
            progress("Embedding", start, len(keys))
            # Texts of one length make batches without padding, which is most of the saving.
            tokens = {key: model.tokens(new[key]) for key in keys[start : start + _ROUND]}
            order = sorted(tokens, key=lambda key: len(tokens[key]))
            batches = (
                [tokens[key] for key in order[at : at + _BATCH]]
                for at in range(0, len(order), _BATCH)
            )
            vectors = (vector for batch in threads.map(model.embed, batches) for vector in batch)
            blobs = (vector.astype("<f2").tobytes() for vector in vectors)
            database.executemany(
                "INSERT INTO vectors VALUES (?, ?)", zip(order, blobs, strict=True)
            )
            database.commit()
    database.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM chunks)")
    return len(keys)


def _chunks_of(page: AnalysedPage, unit: UnitFeatures) -> Iterator[str]:
    """A unit's opening prose in a few pieces, each under its name and its page's title."""
    if unit.demoted in ("history", "links") or not unit.size:
        return
    lines = markdown.prose(text_of(page.layout, page.units[unit.position], own=True))
    title = page.units[0].title
    heading = unit.name if unit.is_object or not unit.position else f"{title}: {unit.name}"
    pieces = [""]
    for line in filter(None, map(markdown.plain_line, lines)):
        if len(pieces[-1]) > _CHUNK_CHARACTERS * 0.6:
            if len(pieces) == _CHUNKS_MAX:
                break
            pieces.append("")
        pieces[-1] += f" {line}"
    for piece in pieces:
        yield f"{heading}.{piece[: _CHUNK_CHARACTERS * 3 // 2]}"
