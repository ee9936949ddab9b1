"""Reads *plain* sites, whose generator writes no list of names that could be relied on.

Such a site is read through whatever it publishes: an inventory, a search index, or only pages. The
modules of this package find its root, its pages and their text, and other processors fall back on
them too.
"""

import dataclasses
import functools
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
from docpeek_processors.toolkit import inventory, search_indexes
from docpeek_processors.toolkit.data import entries_of
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.plain import catalogues, plain_pages, roots
from docpeek_processors.toolkit.search_indexes import BASE, KIND, TOP

# A key of `details`: the site's pages are Markdown files that a script shows.
MARKDOWN = "markdown"
# The files in which such a site lists its pages
_MARKDOWN_HUBS = ("README.md", "_sidebar.md")


def site_from_asset(
    start: Start, top_link: str, asset: str, evidence: str, reader: Reader, version: str = ""
) -> Detection | None:
    """Return the site whose top folder a page links to, or None if that cannot be found.

    `top_link` is the page's link to that folder, and `asset` is the path of a file below it.
    """
    base = urlsplit(top_link).path
    if top_link.startswith(("/", "http:", "https:")):
        top = roots.root_from_file(start, base, asset, reader)
    else:
        top, base = signs.root(start, top_link), ""
    if not (top and start.url.startswith(top)):
        return None
    return site_for_edition(start, top, base, evidence, version)


def site_from_links(
    start: Start, page: LexborHTMLParser, evidence: str, reader: Reader
) -> Detection:
    """Return the site that a page belongs to, going by its links alone."""
    root = roots.root_from_links(start, page, reader)
    details = {TOP: root, **search_indexes.details_of(start)}
    return Detection(root, evidence, details=details if KIND in details else {})


def site_for_edition(
    start: Start, top: str, base: str, evidence: str, version: str = ""
) -> Detection:
    """Return the site for the version and the language that a page is in, below the `top` folder.

    `base` is the path at which the site was built to be served.
    """
    edition = roots.edition_of(start.url.removeprefix(top), start.language, version)
    details = {TOP: top, BASE: base, **search_indexes.details_of(start)}
    evidence += f"; it has a search index ({details[KIND]})" if KIND in details else ""
    named = signs.project_and_version(start)
    return Detection(top + edition, evidence, *named, details, is_named=True)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the titles in the site's search index or its own lists, and its inventory if any."""
    if passages := _passages(site, reader):
        pages = [passage.url.partition("#")[0] for passage in passages]
        found = Catalogue(entries_of(passages), pages)
    else:
        found = catalogues.catalogue(site, reader, _extra_hubs(site))
    if not (listed := inventory.read_inventory(site, reader)):
        return found
    taken = {entry.url for entry in listed.entries}
    others = [entry for entry in found.entries if not entry.domain and entry.url not in taken]
    return dataclasses.replace(listed, entries=[*listed.entries, *others], pages=found.pages)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the site's own search index, else what its lists say of its pages."""
    if passages := _passages(site, reader):
        return SearchIndex(passages)
    return SearchIndex(catalogues.passages(site, reader, _extra_hubs(site)), coverage="partial")


def _passages(site: Detection, reader: Reader) -> list[Passage]:
    """Return the passages of the site's search index, without those of other editions."""
    try:
        passages = search_indexes.passages(site, reader)
    except DocpeekError as error:
        reader.skip(error)  # its links still lead to its pages
        return []
    is_other = functools.cache(
        roots.other_edition_filter([passage.url for passage in passages], [])
    )
    return [passage for passage in passages if not is_other(passage.url.partition("#")[0])]


def _extra_hubs(site: Detection) -> tuple[str, ...]:
    return _MARKDOWN_HUBS if MARKDOWN in site.details else ()


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    """Return a page in its best form, without the menus that it shares with the front page."""
    page = plain_pages.fetch_page(site, path, reader, may_be_markdown=MARKDOWN in site.details)
    return (
        plain_pages.without_repeated_menus(page, reader) if page and urls.page_key(path) else page
    )


# Makes a `Processor` for plain sites, given its description, its order and how it detects them.
processor = functools.partial(
    Processor,
    catalogue=_catalogue,
    search_index=_search_index,
    pages_for=search_indexes.pages_for,
    download=_download,
    split=plain_pages.split,
    filters=("role", "domain"),
)
