"""Turns an index into the records of an export file.

Only the fields that are named here leave the machine.
"""

import base64
import contextlib
import dataclasses
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar
from urllib.parse import quote, unquote

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.name_table import NameTable
from docpeek.fetching import files
from docpeek.fetching.cache import digest
from docpeek.fetching.download import media_type_of
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.secrets import Scrubber
from docpeek.indexing.url_secrets import REMOVED, safe_url, with_safe_links
from docpeek.model import markdown, urls
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import CODES
from docpeek.model.text import decode, without_controls
from docpeek.storage import export_format as records
from docpeek.storage.codec import Data
from docpeek.storage.index_file import IndexFile, StoredPage

AnyRecord = TypeVar("AnyRecord", bound=records.Record)
Vectors = Mapping[tuple[str, int], list[bytes]]  # by a page's key and a unit's position

_BATCH_SIZE = 10_000


def is_within(path: str, part: str) -> bool:
    """Return whether a page is `part` or lies below it. Every page lies within ""."""
    key = urls.page_key(path)
    return not part or key == urls.page_key(part) or key.startswith(f"{part}/")


def exported_location(site: records.Site) -> tuple[str, list[str]]:
    """Return what an export was made of: its root, and the part of it if it is not the whole."""
    inside = [each for each in site.locations if each.startswith(f"{site.root}/")]
    return site.root, inside if site.is_partial else []


class Export:
    """The records of an index's pages within `part`, without credentials.

    Each record passes the importer's own checks, so that a flaw shows when exporting, and not on
    the other machine. Once `records` has run, `had_secret` says whether a credential was removed,
    and `units` how many units were exported.
    """

    def __init__(
        self, index: IndexFile, part: str, locations: Sequence[str], secrets: Iterable[str]
    ) -> None:
        self._index, self._part, self._locations = index, part, locations
        self._root = self._real_root = index.record.detection.root
        if urls.is_local(self._root):
            # The digest tells folders of one name apart, without revealing their paths.
            path = f"{self._root}/{part}".rstrip("/")
            self._root = (
                f"{records.EXPORTED_FOLDER}{digest(path)[:12]}/{path.rpartition('/')[2] or 'top'}"
            )
        self._keys = [key for key in index.page_keys() if is_within(key, part)]
        self._entries = [_entry(each) for each in index.names if is_within(each.path, part)]
        self._vectors = _vectors_of(index)
        pages = (index.whole_page(key).page.lines for key in self._keys)
        self._scrubber = Scrubber([*secrets, *index.facts.secrets], pages)
        self.had_secret, self.units = False, 0
        self.site = self._record(records.Site, self._site())

    def records(self, progress: Progress) -> Iterator[records.Record]:
        """Yield the records in the file's order: the site, batches of entries, and the pages."""
        yield self.site
        for start in range(0, len(self._entries), _BATCH_SIZE):
            yield self._record(
                records.Entries, {"entries": self._entries[start : start + _BATCH_SIZE]}
            )
        for done, key in enumerate(self._keys):
            progress("Exporting pages", done, len(self._keys))
            stored = self._index.whole_page(key)
            self.units += len(stored.page.units)
            yield self._record(records.Page, self._page(key, stored))

    def _record(self, kind: type[AnyRecord], data: Data) -> AnyRecord:
        """Return plain data as a checked record, with no local path and no credential in it."""
        text = without_controls(json.dumps(data, ensure_ascii=False))  # or half a surrogate pair
        data = json.loads(text.replace(self._real_root, self._root))
        if (scrubbed := self._scrubber.scrubbed(data)) != data:
            self.had_secret, data = True, _without_link_stems(scrubbed)
        return kind.model_validate_json(json.dumps(data))

    def _site(self) -> Data:
        """Return the data of the first record, which describes the site as a whole."""
        record, facts = self._index.record, self._index.facts
        if self._is_part_complete():  # then the gaps and warnings are about other files
            facts = dataclasses.replace(facts, gap="", warnings=())
        return {
            "root": self._real_root,
            "locations": self._locations,
            "processor": record.processor,
            "project": record.detection.project,
            "version": record.detection.version,
            "is_named": record.detection.is_named,
            "is_private": record.private or facts.was_private or facts.used_login,
            "is_partial": bool(facts.gap or (self._part and not urls.is_local(self._root))),
            # Only the warnings' codes, since their messages may quote any URL or path
            "flaws": sorted({code for code, _ in facts.warnings if code in CODES}),
            "made": facts.made,
            "model": None if os.path.isabs(facts.model or "") else facts.model,
            "vector_bytes": next((len(some[0]) for some in self._vectors.values()), 0),
            "entry_count": len(self._entries),
            "page_count": len(self._keys),
            "catalogue": _catalogue(self._index.names, self._part),
        }

    def _is_part_complete(self) -> bool:
        """Return whether this is part of a folder, and each of its files is a page or an image."""
        url, keys = f"{self._real_root}/{self._part}", set(self._keys)
        if not (self._part and urls.is_local(url) and os.path.exists(urls.to_path(url))):
            return False
        listing = files.walk(url)
        paths = [f"{self._part}/{quote(os.fsencode(name))}" for name in listing.files]
        return not listing.unwalked and all(
            urls.page_key(path) in keys or media_type_of(path).startswith("image/")
            for path in paths or [self._part]
        )

    def _own_text(self, page: AnalysedPage) -> str:
        """Return a page's text without the titles and paths that references took from other files.

        A cross-reference gets its label from the file that it points at. When only part of a folder
        is exported, nothing of the files outside that part may go along.
        """
        text, url = "\n".join(page.lines), f"{self._real_root}/{page.path}"
        if not (self._part and urls.is_local(url) and media_type_of(url) == "text/markdown"):
            return text
        source = ""
        with contextlib.suppress(OSError):
            source = _letters(decode(urls.to_path(url).read_bytes(), ""))
        for label, link in (found for line in page.lines for found in markdown.links(line)):
            path, _, anchor = (urls.relative(self._real_root, link) or "").partition("#")
            if not anchor or is_within(path, self._part):
                continue
            if _letters(markdown.unlink(label)) not in source:
                text = text.replace(f"[{label}]({link})", unquote(anchor))
            elif _letters(path.rpartition("/")[2]) not in source:
                text = text.replace(f"[{label}]({link})", label)
        return text

    def _page(self, key: str, stored: StoredPage) -> Data:
        """Return the data of a page's record."""
        page, root, vectors = stored.page, self._real_root, self._vectors
        text = with_safe_links(self._own_text(page), root)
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
            "links": [link for link in stored.links if is_within(link[0], self._part)],
        }
        # If words were taken out of the text, the stems around its links may still have them.
        lines_now = text.replace(root, self._root).split("\n")
        pairs = (pair for pair in zip(page.lines, lines_now, strict=False) if pair[0] != pair[1])
        is_reworded = any(markdown.unlink(old) != markdown.unlink(new) for old, new in pairs)
        return _without_link_stems(data) if is_reworded else data


def _without_link_stems(data: Data) -> Data:
    """Return a record's data without the word stems that are stored around a page's links.

    They may hold what was taken out of the page's text, in another spelling.
    """
    return data | {"links": [(path, []) for path, _ in data["links"]]} if "links" in data else data


def _letters(text: str) -> str:
    """Return only a text's letters and digits, so that it can be found under any markup."""
    return re.sub(r"[\W_]+", "", unquote(text))


def _entry(entry: SiteEntry) -> Data:
    """Return an entry's data, without its kind, which the importer derives from its role."""
    return {name: value for name, value in entry._asdict().items() if name != "kind"}


def _catalogue(names: NameTable, part: str) -> Data:
    """Return the data of a catalogue besides its entries, for the pages within `part`."""
    language = names.language
    spellings = [one for one in language.spellings if records.is_plain_pattern(one.pattern)]
    return {
        "pages": [page.partition("#")[0] for page in names.pages if is_within(page, part)],
        "project": names.project,
        "version": names.version,
        "complete": names.complete,
        "members": names.members,
        "lists_all": names.lists_all and not part and len(spellings) == len(language.spellings),
        "language": {
            "separators": language.separators,
            "roles": list(language.roles.items()),
            "aliases": [] if part else list(language.aliases.items()),
            "spellings": [one._asdict() for one in spellings if is_within(one.url, part)],
        },
    }


def _vectors_of(index: IndexFile) -> Vectors:
    """Return an index's vectors, by the key of their page and the position of their unit."""
    found: defaultdict[tuple[str, int], list[bytes]] = defaultdict(list)
    numbers, vectors = index.vectors() if index.facts.model else ([], [])
    for start in range(0, len(numbers), _BATCH_SIZE):
        units = index.features(some := numbers[start : start + _BATCH_SIZE])
        for number, vector in zip(some, vectors[start : start + _BATCH_SIZE], strict=True):
            found[urls.page_key(units[number].path), units[number].position].append(vector)
    return found
