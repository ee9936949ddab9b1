"""Reading indexes of format 1, which stored the fields of its records by position.

Each function names those fields, as that release had them. So nothing here may follow a change to
the model, except the new name of a field that is renamed.
"""

from typing import Any

from docpeek.model.roles import Language
from docpeek.model.text import clean
from docpeek.storage.codec import Data, table

_UNIT = "anchor title start body end role signature name".split()
_ENTRY = "name role url domain title priority owns_name".split()
_FEATURES = """
path position name key role domain is_object title context lead body size extent start end demoted
cited citations
""".split()
_COLUMNS = "page key title_key name role url domain title priority owns_name".split()
# Processors did not state a language yet. Every site was taken to have this one.
_LANGUAGE = Language(("::", "."), {"functionParam": "parameter", "templateParam": "parameter"})

# Both give its tables and columns their current names: the views for reading the file as it is, and
# the alterations for migrating it.
VIEWS = """
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW pages AS
    SELECT key, source AS provenance, sheet AS content, cards AS features FROM main.pages;
CREATE TEMP VIEW units AS SELECT id, role, domain, card AS features FROM cards;
CREATE TEMP VIEW chunks AS SELECT card AS unit, digest FROM passages;
"""
ALTERATIONS = (
    "ALTER TABLE pages RENAME source TO provenance",
    "ALTER TABLE pages RENAME sheet TO content",
    "ALTER TABLE pages RENAME cards TO features",
    "ALTER TABLE pages ADD converter TEXT NOT NULL DEFAULT ''",
    "DROP TABLE cards",
    "DROP TABLE passages",
)


def page(stored: Data) -> Data:
    """Return a stored page as `codec.decode_page` takes it."""
    entries = ([*_cleaned(row), _LANGUAGE.kind(row[1])] for row in stored["entries"])
    anchors = stored["anchors"]
    return {
        **{name: stored[name] for name in ("path", "fragment", "url")},
        "text": clean(stored["text"]),
        "anchors": {clean(anchor): line for anchor, line in anchors.items()} | anchors,
        "units": table(_UNIT, map(_cleaned, stored["units"])),
        "entries": table([*_ENTRY, "kind"], entries),
    }


def page_features(stored: list[list[Any]]) -> Data:
    """Return the features of a page's units as `codec.decode_page` takes them."""
    return table(_FEATURES, stored)


def features(stored: list[Any]) -> Data:
    """Return one unit's features as `codec.decode_features` takes them."""
    return dict(zip(_FEATURES, stored, strict=True))


def names(stored: Data) -> Data:
    """Return the name table as `codec.decode_names` takes it."""
    language = {"separators": _LANGUAGE.separators, "roles": _LANGUAGE.roles}
    return stored | {"table": clean(stored["table"]), "columns": _COLUMNS, "language": language}


def _cleaned(row: list[Any]) -> list[Any]:
    """Return a row without the invisible characters that format 1 let through."""
    return [clean(value) if isinstance(value, str) else value for value in row]
