"""Records as today's format stores them: as JSON, with every field under its name.

A stored field that a record no longer has is passed over, and a field that was not stored takes
its default. So the records can change while the files stay readable.
"""

import dataclasses
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import UnitFeatures
from docpeek.analysis.lexicon import WrittenWords
from docpeek.analysis.name_table import COLUMNS, NameTable
from docpeek.model.entries import Detection, SiteEntry, SiteRecord
from docpeek.model.pages import Ancestry, Unit

Record = TypeVar("Record", Unit, SiteEntry, UnitFeatures, Ancestry)
Data = dict[str, Any]


def pack(data: object) -> bytes:
    """Return data as compressed JSON."""
    return zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 1)


def unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))


def table(fields: Sequence[str], rows: Iterable[Sequence[object]]) -> Data:
    """Return many records as one value that names their fields once."""
    return {"fields": list(fields), "rows": list(map(tuple, rows))}


def encode_page(page: AnalysedPage) -> Data:
    """Return a page as data, without its features and links, which other tables hold."""
    return {
        "path": page.path,
        "fragment": page.fragment,
        "url": page.url,
        "text": "\n".join(page.lines),
        "anchors": dict(page.anchors),
        "units": table(Unit._fields, page.units),
        "entries": table(SiteEntry._fields, page.entries),
        "ancestries": {anchor: found._asdict() for anchor, found in page.ancestries.items()},
        "symbols": page.symbols,
    }


def decode_page(data: Data, features: Data | None = None) -> AnalysedPage:
    return AnalysedPage(
        data["url"],
        data["text"].split("\n") if data["text"] else [],
        _records(Unit, data["units"]),
        data["anchors"],
        ancestries={
            anchor: _record(Ancestry, found) for anchor, found in data.get("ancestries", {}).items()
        },
        symbols=data.get("symbols", {}),
        path=data["path"],
        fragment=data["fragment"],
        entries=_records(SiteEntry, data["entries"]),
        features=_records(UnitFeatures, features) if features else [],
        links={},
    )


def encode_cached_page(page: AnalysedPage) -> Data:
    """Return a page as data for the cache, with all that an index keeps in other tables."""
    return encode_page(page) | {
        "features": encode_page_features(page),
        "links": page.links,
        "written": WrittenWords([" ".join(page.lines)]).table(),
    }


def decode_cached_page(data: Data) -> AnalysedPage:
    page = decode_page(data, data["features"])
    return dataclasses.replace(page, links=data["links"], written=data["written"])


def encode_page_features(page: AnalysedPage) -> Data:
    return table(UnitFeatures._fields, page.features)


def encode_features(features: UnitFeatures) -> Data:
    return features._asdict()


def decode_features(data: Data) -> UnitFeatures:
    return _record(UnitFeatures, data)


def encode_names(names: NameTable) -> Data:
    return names.description | {"table": names.lines.text.decode(), "columns": COLUMNS}


def decode_names(data: Data) -> NameTable:
    """Return a stored name table. It is rebuilt if its columns are not today's."""
    names = NameTable.from_data(_fields_of(NameTable, data) | {"lines": [[data["table"].encode()]]})
    if tuple(data["columns"]) == COLUMNS:
        return names
    lines = (line.split("\t") for line in data["table"].split("\n")[1:-1])
    rows = (dict(zip(data["columns"], line, strict=True)) for line in lines)
    return names.with_entries(
        _record(
            SiteEntry,
            row | {"priority": int(row["priority"]), "owns_name": row["owns_name"] == "1"},
        )
        for row in rows
    )


def decode_record(data: Data) -> SiteRecord:
    detection = _fields_of(Detection, data["detection"])
    return SiteRecord.from_data(_fields_of(SiteRecord, data) | {"detection": detection})


def _records(kind: type[Record], data: Data) -> list[Record]:
    if tuple(data["fields"]) == kind._fields:
        return list(map(kind._make, data["rows"]))
    return [_record(kind, dict(zip(data["fields"], row, strict=True))) for row in data["rows"]]


def _record(kind: type[Record], data: Mapping[str, Any]) -> Record:
    """Return a record from those of the stored fields that it still has."""
    return kind(**{name: data[name] for name in kind._fields if name in data})


def _fields_of(kind: type, data: Data) -> Data:
    return {
        field.name: data[field.name] for field in dataclasses.fields(kind) if field.name in data
    }
