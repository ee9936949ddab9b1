"""From an index to the records that carry it. Only what is named here leaves the machine."""

import base64
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from docpeek.analysis.name_table import NameTable
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.scrubbing import REMOVED, replaced, safe_url, with_safe_links
from docpeek.model import markdown, urls
from docpeek.model.entries import SiteEntry
from docpeek.model.problems import CODES
from docpeek.model.text import without_controls
from docpeek.storage import export_records as records
from docpeek.storage.codec import Data
from docpeek.storage.index_file import IndexFile, StoredPage

Wanted = TypeVar("Wanted", bound=records.Record)
Vectors = Mapping[tuple[str, int], list[bytes]]  # by a page's key and a unit's position

_BATCH = 10_000


def carried_root(root: str) -> str:
    return records.FOLDER + (root.rpartition("/")[2] or "top") if urls.is_local(root) else root


class Export:
    """Each record passes the importer's own checks, so that a flaw shows before the journey."""

    def __init__(self, index: IndexFile, locations: Sequence[str], secrets: Sequence[str]) -> None:
        self._index, self._locations = index, locations
        self._secrets = dict.fromkeys(secrets, REMOVED)
        self._own_root = index.record.detection.root
        self._root = carried_root(self._own_root)
        self.had_secret = False

    def records(self, progress: Progress) -> Iterator[records.Record]:
        index, vectors = self._index, _vectors_of(self._index)
        entries, keys = list(index.names), index.page_keys()
        yield self._record(records.Site, self._site(len(entries), len(keys), vectors))
        for start in range(0, len(entries), _BATCH):
            batch = list(map(_entry, entries[start : start + _BATCH]))
            yield self._record(records.Entries, {"entries": batch})
        for done, key in enumerate(keys):
            progress("Exporting pages", done, len(keys))
            yield self._record(records.Page, self._page(key, index.whole_page(key), vectors))

    def _record(self, kind: type[Wanted], data: Data) -> Wanted:
        text = _as_json(data)
        if any(_as_json(secret)[1:-1] in text for secret in self._secrets):
            self.had_secret = True
            text = _as_json(replaced(_without_stems(data), self._secrets))
        return kind.model_validate_json(text.replace(self._own_root, self._root))

    def _site(self, entry_count: int, page_count: int, vectors: Vectors) -> Data:
        record, facts = self._index.record, self._index.facts
        return {
            "root": self._root,
            "locations": self._locations,
            "processor": record.processor,
            "project": record.detection.project,
            "version": record.detection.version,
            "is_named": record.detection.is_named,
            "is_private": record.private or facts.was_private,
            "is_partial": bool(facts.gap),
            # Their messages may quote any URL or path.
            "flaws": sorted({code for code, _ in facts.warnings if code in CODES}),
            "made": facts.made,
            "model": None if os.path.isabs(facts.model or "") else facts.model,
            "vector_bytes": next((len(some[0]) for some in vectors.values()), 0),
            "entry_count": entry_count,
            "page_count": page_count,
            "catalogue": _catalogue(self._index.names),
        }

    def _page(self, key: str, stored: StoredPage, vectors: Vectors) -> Data:
        page, root = stored.page, self._own_root
        text = with_safe_links("\n".join(page.lines), root)
        final, lines = urls.page_key(page.path), len(page.lines) if text else 0
        units = [
            unit._asdict()
            | {name: min(getattr(unit, name), lines) for name in ("start", "body", "end")}
            | {
                "deprecation": with_safe_links(unit.deprecation, root),
                "entry": _entry(entry),
                "vectors": [base64.b64encode(v).decode() for v in vectors.get((final, at), ())],
            }
            for at, (unit, entry) in enumerate(zip(page.units, page.entries, strict=True))
        ]
        ancestries = [
            (anchor, one._asdict() | {"bases": [safe_url(b, root) or REMOVED for b in one.bases]})
            for anchor, one in page.ancestries.items()
        ]
        data = {
            "key": key,
            "path": page.path,
            "fragment": page.fragment,
            "is_kept": bool(stored.provenance.get("kept")),
            "text": text,
            "anchors": [(anchor, min(line, lines)) for anchor, line in page.anchors.items()],
            "units": units,
            "ancestries": ancestries,
            "links": stored.links,
        }
        lines_now = text.replace(root, self._root).split("\n")
        pairs = (pair for pair in zip(page.lines, lines_now, strict=False) if pair[0] != pair[1])
        is_reworded = any(markdown.unlink(old) != markdown.unlink(new) for old, new in pairs)
        return _without_stems(data) if is_reworded else data


def _without_stems(data: Data) -> Data:
    """Those around a page's links may hold what was taken out of its text, in another spelling."""
    return data | {"links": [(path, []) for path, _ in data["links"]]} if "links" in data else data


def _as_json(data: Any) -> str:
    return without_controls(json.dumps(data, ensure_ascii=False))  # or half a surrogate pair


def _entry(entry: SiteEntry) -> Data:
    return {name: value for name, value in entry._asdict().items() if name != "kind"}


def _catalogue(names: NameTable) -> Data:
    language = names.language
    spellings = [one for one in language.spellings if records.is_plain_pattern(one.pattern)]
    return {
        "pages": names.pages,
        "project": names.project,
        "version": names.version,
        "complete": names.complete,
        "members": names.members,
        "lists_all": names.lists_all and len(spellings) == len(language.spellings),
        "language": {
            "separators": language.separators,
            "roles": list(language.roles.items()),
            "aliases": list(language.aliases.items()),
            "spellings": [spelling._asdict() for spelling in spellings],
        },
    }


def _vectors_of(index: IndexFile) -> Vectors:
    found: defaultdict[tuple[str, int], list[bytes]] = defaultdict(list)
    numbers, vectors = index.vectors() if index.facts.model else ([], [])
    for start in range(0, len(numbers), _BATCH):
        units = index.features(some := numbers[start : start + _BATCH])
        for number, vector in zip(some, vectors[start : start + _BATCH], strict=True):
            found[urls.page_key(units[number].path), units[number].position].append(vector)
    return found
