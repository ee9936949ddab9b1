"""Makes an index from the records of an export file.

The file is untrusted, so every table is built here, by this docpeek's own code.
"""

import base64
import dataclasses
import functools
import itertools
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.features import features_of, summary_of
from docpeek.analysis.name_lines import NameLines
from docpeek.analysis.name_table import NameTable
from docpeek.fetching.cache import digest
from docpeek.indexing.crawl import PackedPage, pack_page
from docpeek.indexing.refreshing import IMPORTED, Progress, store_page
from docpeek.indexing.tables import build_tables, stored_units
from docpeek.indexing.url_secrets import with_safe_links
from docpeek.model import urls
from docpeek.model.entries import Detection, SiteEntry, SiteRecord
from docpeek.model.errors import CODES, DocpeekError, Problem
from docpeek.model.layout import Layout
from docpeek.model.pages import Ancestry, Page, Unit
from docpeek.model.roles import Language, Spelling
from docpeek.model.workers import Workers
from docpeek.sites.context import Context
from docpeek.storage import codec, schema
from docpeek.storage import export_format as records
from docpeek.storage.export_format import damaged, parse

_SAMPLE_SIZE = 16  # the vectors that are made again, to tell which model made an export's
_SAME_VECTOR = 0.97  # cosine similarity; one model's vectors differ a little between machines


class ImportPlan(NamedTuple):
    """An export's first record, and what the importer has decided about where it goes."""

    name: str  # the file's, for messages
    site: records.Site
    root: str  # the root that the index will have here
    is_named: bool  # whether the user gave that root, and not only the file


class _PageOptions(NamedTuple):
    """All that a worker process needs to turn a page's record into a stored page."""

    name: str
    exported_root: str
    root: str
    language: Language
    vector_bytes: int


class _ImportedPage(NamedTuple):
    """A page of an export, ready to be stored."""

    key: str
    packed: PackedPage
    is_kept: bool  # whether it is an older copy, of a page that failed in the last run
    vectors: dict[int, list[bytes]]  # by a unit's position


def fill_index(
    database: sqlite3.Connection,
    plan: ImportPlan,
    lines: Iterator[bytes],
    workers: Workers,
    context: Context,
    progress: Progress,
) -> schema.Facts:
    """Fill an empty index from an export, and return its facts.

    `lines` are the records after the first.
    """
    site = plan.site
    names = _read_names(plan, lines)
    vectors: dict[tuple[str, int], list[bytes]] = {}
    for done, page in enumerate(_read_pages(plan, names.language, lines, workers)):
        progress("Importing pages", done, site.page_count)
        # With no URL and no fingerprint, no file is looked at and no site is told what we have.
        source = {"url": "", "stamp": ""} | ({"kept": site.made} if page.is_kept else {})
        store_page(database, page.key, page.packed, source, 0, IMPORTED)
        vectors |= {(urls.page_key(page.packed.path), at): v for at, v in page.vectors.items()}
    progress("Building the search tables", 0, 0)
    # The exported names have the members that their pages define already.
    pages, units, _ = build_tables(database, dataclasses.replace(names, members=False), workers)
    workers.close()  # their memory is not needed beside a model's
    flaw = (
        f"Not all of {plan.root} could be read when its imported index was made. "
        "Run docpeek index to read it here."
    )
    facts = schema.Facts(
        pages=pages,
        units=units,
        made=min(site.made, time.time()),
        gap="It lacked pages, or had older copies, when it was exported." * site.is_partial,
        warnings=[(code, flaw) for code in site.flaws if code in CODES],
        model=_add_vectors(database, vectors, site.model, plan.name, context),
        is_imported=True,
        was_private=site.is_private,
    )
    record = _site_record(plan).as_data()
    schema.write_facts(database, record=record, names=codec.encode_names(names), **vars(facts))
    return facts


def _site_record(plan: ImportPlan) -> SiteRecord:
    """Return the record of an imported site.

    It has no details, since those would tell a processor what to read.
    """
    site, evidence = plan.site, "its index was imported"
    detection = Detection(plan.root, evidence, site.project, site.version, is_named=site.is_named)
    return SiteRecord(site.processor, detection, private=site.is_private and plan.is_named)


def _read_names(plan: ImportPlan, lines: Iterator[bytes]) -> NameTable:
    """Read the records of entries from the lines, and return the site's catalogue."""
    site, record = plan.site, plan.site.catalogue
    language = Language(
        tuple(record.language.separators),
        dict(record.language.roles),
        dict(record.language.aliases),
        [Spelling(**vars(spelling)) for spelling in record.language.spellings],
    )
    entries: list[SiteEntry] = []
    while len(entries) < site.entry_count:
        batch = parse(records.Entries, next(lines, b""), plan.name).entries
        entries += (_entry(entry, language) for entry in batch)
    if len(entries) > site.entry_count:
        raise damaged(plan.name, "it has more entries than it says")
    return NameTable(
        NameLines(),
        record.pages,
        record.complete,
        record.members,
        record.project,
        record.version,
        language,
        record.lists_all,
    ).with_entries(entries)


def _entry(entry: records.Entry, language: Language) -> SiteEntry:
    """Return an entry's record as an entry."""
    return SiteEntry(**vars(entry), kind=language.kind(entry.role))


def _read_pages(
    plan: ImportPlan, language: Language, lines: Iterator[bytes], workers: Workers
) -> Iterator[_ImportedPage]:
    """Yield the pages in the remaining lines, and raise unless they are as many as was declared."""
    name, site = plan.name, plan.site
    language = Language(language.separators, language.roles)  # the rest is long, and not needed
    options = _PageOptions(name, site.root, plan.root, language, site.vector_bytes)
    # A page that is missing comes as an empty line, which fails to parse.
    own = itertools.islice(itertools.chain(lines, itertools.repeat(b"")), site.page_count)
    keys = set()
    tasks = ((functools.partial(_read_page, line, options), len(line)) for line in own)
    for page in workers.run_in_order(tasks):
        keys.add(page.key)
        yield page
    if next(lines, b"") or len(keys) < site.page_count:
        raise damaged(name, "it has a page twice, or more records than it says")


def _read_page(line: bytes, options: _PageOptions) -> _ImportedPage:
    """Parse and analyse the record of one page. This runs in a worker."""
    # A root is plain ASCII, and so is spelt the same in JSON.
    line = line.replace(options.exported_root.encode(), options.root.encode())
    record = parse(records.Page, line, options.name)
    vectors = {
        position: list(map(base64.b64decode, unit.vectors))
        for position, unit in enumerate(record.units)
        if unit.vectors
    }
    if any(len(vector) != options.vector_bytes for some in vectors.values() for vector in some):
        raise damaged(options.name, "a vector has the wrong size")
    page = _analysed(record, options.root, options.language)
    return _ImportedPage(urls.page_key(record.key), pack_page(page), record.is_kept, vectors)


def _analysed(record: records.Page, root: str, language: Language) -> AnalysedPage:
    """Return a page's record as an analysed page.

    The features for ranking are made again, from the text that a reader will see.
    """
    text = with_safe_links(record.text, root)
    units = [_unit(unit, root) for unit in record.units]
    lines = text.split("\n") if text else []
    page = Page(f"{root}/{record.path}", lines, units, dict(record.anchors))
    entries = [_entry(unit.entry, language) for unit in record.units]
    return AnalysedPage(
        page.url,
        page.lines,
        units,
        page.anchors,
        ancestries={anchor: Ancestry(**vars(one)) for anchor, one in record.ancestries},
        path=record.path,
        fragment=record.fragment,
        entries=entries,
        features=features_of(Layout(page), record.path, entries, language, page.symbols),
        links=dict(record.links),
    )


def _unit(record: records.Unit, root: str) -> Unit:
    """Return a unit's record as a unit."""
    unit = Unit(**{name: value for name, value in vars(record).items() if name in Unit._fields})
    return unit._replace(deprecation=with_safe_links(unit.deprecation, root))


def _add_vectors(
    database: sqlite3.Connection,
    vectors: Mapping[tuple[str, int], list[bytes]],
    made_by: str | None,
    name: str,
    context: Context,
) -> str | None:
    """Store an export's vectors, and return the name of the model to search them with.

    `vectors` are by a page's key and a unit's position. The user's settings choose the model, and
    never the file, so another model's vectors are left out with a warning.
    """
    if not vectors:
        return None
    placed: list[tuple[str, bytes]] = []
    for number, unit in stored_units(database):
        for vector in vectors.get((urls.page_key(unit.path), unit.position), ()):
            database.execute("INSERT INTO chunks VALUES (?, ?)", (number, key := digest(vector)))
            database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, vector))
            placed.append((summary_of(unit), vector))
    if model := _matching_model(placed[:: len(placed) // _SAMPLE_SIZE + 1], made_by, context):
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


def _matching_model(
    sample: Sequence[tuple[str, bytes]], made_by: str | None, context: Context
) -> str | None:
    """Return the name of the user's model if it made an export's vectors, and otherwise None.

    `sample` has some summaries, each with the vector that came for it. It identifies a model that
    goes by another name here, as one in a folder does.
    """
    own = context.settings.semantic_model
    try:
        from docpeek.meaning.embedder import load_embedder, matrix_of

        model = load_embedder(own, download=False)
    except DocpeekError as error:
        if own != made_by:
            return None
        context.query.warn(error.problem)
        return own  # it may yet be downloaded
    ours = matrix_of(model.embed([summary for summary, _ in sample]))
    theirs = matrix_of([vector for _, vector in sample])
    if not sample or ours.shape != theirs.shape:
        return None
    is_same = own == made_by or ((ours * theirs).sum(axis=1) > _SAME_VECTOR).mean() > 0.5
    return model.name if is_same else None
