"""From an export's records to an index. Every table is made here, by this docpeek's own code."""

import base64
import dataclasses
import functools
import itertools
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import features_of
from docpeek.analysis.name_table import NameTable
from docpeek.indexing.crawl import PackedPage, packed
from docpeek.indexing.imported_vectors import add_vectors
from docpeek.indexing.refreshing import IMPORTED, Progress, store_page
from docpeek.indexing.scrubbing import with_safe_links
from docpeek.indexing.tables import build_tables
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.entries import SiteEntry
from docpeek.model.layout import Layout
from docpeek.model.pages import Ancestry, Page, Unit
from docpeek.model.problems import CODES
from docpeek.model.roles import Language, Spelling
from docpeek.model.site_record import Detection, SiteRecord
from docpeek.sites.context import Context
from docpeek.storage import codec, schema
from docpeek.storage import export_records as records
from docpeek.storage.export_file import damaged, parse


class Arrival(NamedTuple):
    """A file's site, and what the importer has decided about it."""

    name: str  # the file's
    site: records.Site
    root: str
    is_named: bool  # whether the user gave that root, and not only the file


class _Reading(NamedTuple):
    """All that another process needs to make a page of a record."""

    name: str
    carried_root: str
    root: str
    language: Language
    vector_bytes: int


class _Read(NamedTuple):
    key: str
    page: PackedPage
    is_kept: bool
    vectors: dict[int, list[bytes]]  # by a unit's position


def fill_index(
    database: sqlite3.Connection,
    arrival: Arrival,
    lines: Iterator[bytes],
    workers: Workers,
    context: Context,
    progress: Progress,
) -> schema.Facts:
    """`lines` are the records after the site's."""
    site = arrival.site
    names = _names(arrival, lines)
    vectors: dict[tuple[str, int], list[bytes]] = {}
    for done, read in enumerate(_pages(arrival, names.language, lines, workers)):
        progress("Importing pages", done, site.page_count)
        # With no URL and no stamp, no file is looked at and no site is told what we have.
        provenance = {"url": "", "stamp": ""} | ({"kept": site.made} if read.is_kept else {})
        store_page(database, read.key, read.page, provenance, 0, IMPORTED)
        vectors |= {(urls.page_key(read.page.path), at): v for at, v in read.vectors.items()}
    progress("Building the search tables", 0, 0)
    # The carried names have the members that their pages define already.
    pages, units, _ = build_tables(database, dataclasses.replace(names, members=False), workers)
    workers.close()  # their memory is not needed beside a model's
    facts = schema.Facts(
        pages=pages,
        units=units,
        made=min(site.made, time.time()),
        gap="It lacked pages, or had older copies, when it was exported." * site.is_partial,
        warnings=[(code, _flaw(arrival.root)) for code in site.flaws if code in CODES],
        model=add_vectors(database, vectors, site.model, arrival.name, context),
        is_imported=True,
        was_private=site.is_private,
    )
    record = _record(arrival).as_data()
    schema.write_facts(database, record=record, names=codec.encode_names(names), **vars(facts))
    return facts


def _flaw(root: str) -> str:
    return (
        f"Not all of {root} could be read when its imported index was made. "
        "Run docpeek index to read it here."
    )


def _record(arrival: Arrival) -> SiteRecord:
    """Without details, which would tell a processor what to read."""
    site, evidence = arrival.site, "its index was imported"
    detection = Detection(
        arrival.root, evidence, site.project, site.version, is_named=site.is_named
    )
    return SiteRecord(site.processor, detection, private=site.is_private and arrival.is_named)


def _names(arrival: Arrival, lines: Iterator[bytes]) -> NameTable:
    site, said = arrival.site, arrival.site.catalogue
    language = Language(
        tuple(said.language.separators),
        dict(said.language.roles),
        dict(said.language.aliases),
        [Spelling(**vars(spelling)) for spelling in said.language.spellings],
    )
    entries: list[SiteEntry] = []
    while len(entries) < site.entry_count:
        batch = parse(records.Entries, next(lines, b""), arrival.name).entries
        entries += (_entry(entry, language) for entry in batch)
    if len(entries) > site.entry_count:
        raise damaged(arrival.name, "it has more entries than it says")
    return NameTable(
        b"",
        said.pages,
        said.complete,
        said.members,
        said.project,
        said.version,
        language,
        said.lists_all,
    ).with_entries(entries)


def _entry(entry: records.Entry, language: Language) -> SiteEntry:
    return SiteEntry(**vars(entry), kind=language.kind(entry.role))


def _pages(
    arrival: Arrival, language: Language, lines: Iterator[bytes], workers: Workers
) -> Iterator[_Read]:
    name, site = arrival.name, arrival.site
    language = Language(language.separators, language.roles)  # the rest is long, and not needed
    reading = _Reading(name, site.root, arrival.root, language, site.vector_bytes)
    own = itertools.islice(itertools.chain(lines, itertools.repeat(b"")), site.page_count)
    keys = set()
    for read in workers.run_in_order(functools.partial(_read, line, reading) for line in own):
        keys.add(read.key)
        yield read
    if next(lines, b"") or len(keys) < site.page_count:
        raise damaged(name, "it has a page twice, or more records than it says")


def _read(line: bytes, reading: _Reading) -> _Read:
    # A root is plain ASCII, and so is spelt the same in JSON.
    line = line.replace(reading.carried_root.encode(), reading.root.encode())
    said = parse(records.Page, line, reading.name)
    vectors = {
        position: list(map(base64.b64decode, unit.vectors))
        for position, unit in enumerate(said.units)
        if unit.vectors
    }
    if any(len(vector) != reading.vector_bytes for some in vectors.values() for vector in some):
        raise damaged(reading.name, "a vector has the wrong size")
    page = _analysed(said, reading.root, reading.language)
    return _Read(urls.page_key(said.key), packed(page), said.is_kept, vectors)


def _analysed(said: records.Page, root: str, language: Language) -> AnalysedPage:
    """What ranking knows of a unit comes from the text that a reader will see."""
    text = with_safe_links(said.text, root)
    units = [_unit(unit, root) for unit in said.units]
    page = Page(f"{root}/{said.path}", text.split("\n") if text else [], units, dict(said.anchors))
    entries = [_entry(unit.entry, language) for unit in said.units]
    return AnalysedPage(
        page.url,
        page.lines,
        units,
        page.anchors,
        ancestries={anchor: Ancestry(**vars(one)) for anchor, one in said.ancestries},
        path=said.path,
        fragment=said.fragment,
        entries=entries,
        features=features_of(Layout(page), said.path, entries, language),
        links=dict(said.links),
    )


def _unit(said: records.Unit, root: str) -> Unit:
    unit = Unit(**{name: value for name, value in vars(said).items() if name in Unit._fields})
    return unit._replace(deprecation=with_safe_links(unit.deprecation, root))
