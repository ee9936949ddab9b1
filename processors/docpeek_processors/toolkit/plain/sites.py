"""Reading a site through whatever it publishes: an inventory, a search index, or only pages."""

import dataclasses
import functools
from collections.abc import Callable
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit import inventory, search_indexes, titles
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.plain import catalogues, plain_pages, roots, twins
from docpeek_processors.toolkit.plain.editions import edition_of, other_editions
from docpeek_processors.toolkit.plain.repeats import without_repeats
from docpeek_processors.toolkit.search_indexes import BASE, KIND, TOP

MARKDOWN = "markdown"  # a detail: the site's pages are Markdown behind a shell
_MARKDOWN_HUBS = ("README.md", "_sidebar.md")

Recogniser = Callable[[Start, Reader], Detection | None]


def site_at(
    start: Start, way: str, proof: str, evidence: str, reader: Reader, version: str = ""
) -> Detection | None:
    """Going by a page's link to the site's top, and a file that lies there."""
    base = urlsplit(way).path
    if way.startswith(("/", "http:", "https:")):
        top = roots.root_by_file(start, base, proof, reader)
    else:
        top, base = signs.root(start, way), ""
    if not (top and start.url.startswith(top)):
        return None
    return in_edition(start, top, base, evidence, version)


def site_by_links(start: Start, page: LexborHTMLParser, evidence: str, reader: Reader) -> Detection:
    root = roots.root_by_links(start, page, reader)
    details = {TOP: root, **search_indexes.details_of(start)}
    return Detection(root, evidence, details=details if KIND in details else {})


def in_edition(start: Start, top: str, base: str, evidence: str, version: str = "") -> Detection:
    """The version and the language that a page is in are a site by themselves."""
    edition = edition_of(start.url.removeprefix(top), start.language, version)
    details = {TOP: top, BASE: base, **search_indexes.details_of(start)}
    evidence += f"; it has a search index ({details[KIND]})" if KIND in details else ""
    named = signs.project_and_version(start)
    return Detection(top + edition, evidence, *named, details, is_named=True)


def processor(
    description: str,
    order: int,
    *,
    detect: Recogniser | None = None,
    probe: Recogniser | None = None,
) -> Processor:
    return Processor(
        description=description,
        detect=detect,
        probe=probe,
        catalogue=_catalogue,
        search_index=_search_index,
        pages_for=search_indexes.pages_for,
        download=_download,
        split=plain_pages.split,
        filters=("role", "domain"),
        order=order,
    )


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    if passages := _passages(site, reader):
        pages = [passage.url.partition("#")[0] for passage in passages]
        found = Catalogue(titles.entries_of(passages), pages)
    else:
        found = catalogues.catalogue(site, reader, _hubs(site))
    if not (listed := inventory.read_inventory(site, reader)):
        return found
    taken = {entry.url for entry in listed.entries}
    others = [entry for entry in found.entries if not entry.domain and entry.url not in taken]
    return dataclasses.replace(listed, entries=[*listed.entries, *others], pages=found.pages)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    if passages := _passages(site, reader):
        return SearchIndex(passages)
    return SearchIndex(catalogues.passages(site, reader, _hubs(site)), coverage="partial")


def _passages(site: Detection, reader: Reader) -> list[Passage]:
    try:
        passages = search_indexes.passages(site, reader)
    except DocpeekError as error:
        reader.skip(error)  # its links still lead to its pages
        return []
    is_other = functools.cache(other_editions([passage.url for passage in passages], []))
    return [passage for passage in passages if not is_other(passage.url.partition("#")[0])]


def _hubs(site: Detection) -> tuple[str, ...]:
    return _MARKDOWN_HUBS if MARKDOWN in site.details else ()


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    page = twins.best_form(site, path, reader, has_twins=MARKDOWN in site.details)
    return without_repeats(page, reader) if page and urls.page_key(path) else page
