"""An imported index's vectors. The importer's settings choose the model, and never the file."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from docpeek.fetching.cache import digest
from docpeek.meaning.texts import gist_of
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.model.problems import Problem
from docpeek.sites.context import Context
from docpeek.storage import codec

_SAMPLE = 16
_SAME = 0.97  # one model's vectors differ a little between processors

Sample = Sequence[tuple[str, bytes]]  # gists, each with the vector that came for its unit


def add_vectors(
    database: sqlite3.Connection,
    vectors: Mapping[tuple[str, int], list[bytes]],
    made_by: str | None,
    name: str,
    context: Context,
) -> str | None:
    """`vectors` are by a page's key and a unit's position. Returns the model to search with."""
    if not vectors:
        return None
    placed: list[tuple[str, bytes]] = []
    for number, stored in database.execute("SELECT id, features FROM units"):
        unit = codec.decode_features(json.loads(stored))
        for vector in vectors.get((urls.page_key(unit.path), unit.position), ()):
            database.execute("INSERT INTO chunks VALUES (?, ?)", (number, key := digest(vector)))
            database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, vector))
            placed.append((gist_of(unit), vector))
    if model := _own_model(placed[:: len(placed) // _SAMPLE + 1], made_by, context):
        return model
    database.execute("DELETE FROM chunks")
    database.execute("DELETE FROM vectors")
    message = (
        f"The vectors in {name} are left out: they are of {made_by or 'a model in a folder'}, and "
        f"{context.settings.semantic_model} is another model or cannot be loaded. To search with "
        "them, set semantic-model to theirs and import again with --replace."
    )
    context.query.warn(Problem("semantic-unavailable", message))
    return None


def _own_model(sample: Sample, made_by: str | None, context: Context) -> str | None:
    """The user's, if it made them. Under another name, as in a folder, it is known by its work."""
    own = context.settings.semantic_model
    try:
        from docpeek.meaning.embedder import load_embedder, matrix_of

        model = load_embedder(own, download=False)
    except DocpeekError as error:
        if own != made_by:
            return None
        context.query.warn(error.problem)
        return own  # it may yet be fetched
    ours = matrix_of(model.embed([gist for gist, _ in sample]))
    theirs = matrix_of([vector for _, vector in sample])
    if not sample or ours.shape != theirs.shape:
        return None
    is_same = own == made_by or ((ours * theirs).sum(axis=1) > _SAME).mean() > 0.5
    return model.name if is_same else None
