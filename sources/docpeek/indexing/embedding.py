"""Giving an index's units their vectors."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from docpeek.errors import DocpeekError
from docpeek.fetching.cache import digest
from docpeek.indexing.tables import stored_sheets
from docpeek.markdown import syntax
from docpeek.search.cards import Card
from docpeek.session import Session
from docpeek.sites import pages
from docpeek.sites.sheets import Sheet

if TYPE_CHECKING:
    from docpeek.indexing.model import Model

_PASSAGE_CHARACTERS = 400
_PASSAGES_MAX = 3
_BATCH = 16
_ROUND = 2048  # texts between commits; an interruption loses no more


def embed_site(
    database: sqlite3.Connection,
    model: "Model | None",
    earlier: str | None,
    session: Session,
    progress: Callable[[str, int, int], None],
) -> tuple[int, str | None]:
    """Embed the passages that have no vector yet. Returns their number, and the model's name."""
    try:
        from docpeek.indexing.model import load_model

        model = model or load_model(earlier or "", download=False)
    except DocpeekError as error:
        session.warn(error.problem)
        return 0, None
    have = {row[0] for row in database.execute("SELECT digest FROM vectors")}
    new: dict[str, str] = {}
    cards = ((sheet, card) for sheet in stored_sheets(database) for card in sheet.cards)
    for number, (sheet, card) in enumerate(cards, 1):
        for text in passages_of(sheet, card):
            key = digest(f"{model.name} {text}")
            database.execute("INSERT INTO passages VALUES (?, ?)", (number, key))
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
    database.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
    return len(keys), model.name


def passages_of(sheet: Sheet, card: Card) -> Iterator[str]:
    """A unit's opening prose in a few pieces, each under its name and its page's title."""
    if card.demoted in ("history", "links") or not card.size:
        return
    page = sheet.page
    lines = syntax.prose(pages.body(page, page.units[card.position], own=True))
    title = page.units[0].title
    heading = card.name if card.is_object or not card.position else f"{title}: {card.name}"
    pieces = [""]
    for line in filter(None, map(syntax.plain_line, lines)):
        if len(pieces[-1]) > _PASSAGE_CHARACTERS * 0.6:
            if len(pieces) == _PASSAGES_MAX:
                break
            pieces.append("")
        pieces[-1] += f" {line}"
    for piece in pieces:
        yield f"{heading}.{piece[: _PASSAGE_CHARACTERS * 3 // 2]}"
