"""Sphinx: the html, dirhtml and singlehtml builders, in any theme."""

import dataclasses
import re
from collections.abc import Callable
from urllib.parse import quote

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Page,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.formats.sphinx import searchindex
from docpeek_processors.formats.sphinx.markup import DIALECT, without_tokens
from docpeek_processors.toolkit import inventory
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.plain import catalogues
from docpeek_processors.toolkit.python_classes import with_ancestries

_FOLDERS_UP = 2


def detect(start: Start, reader: Reader) -> Detection | None:
    link = signs.find(start, signs.value("data-(?:content|url)_root"))
    evidence = "the page names its root in data-content_root or data-url_root"
    if link is None or link == "#":  # older versions write "#" on the front page
        files = r"(?:documentation_options\.js|doctools\.js|pygments\.css|basic\.css)"
        link = signs.find(start, rf"""(?:src|href)=["']?([^"'\s<>:]{{0,500}})_static/{files}""")
        evidence = "the page loads Sphinx's own files from _static/"
    if link is None:
        return None
    return Detection(signs.root(start, link), evidence, *signs.project_and_version(start))


def probe(start: Start, reader: Reader) -> Detection | None:
    """A theme may hide every sign, and a folder may lack its front page."""
    if start.inventory:
        evidence = f"its inventory is said to be at {start.inventory}"
        return Detection(urls.folder(start.url), evidence, *signs.project_and_version(start))
    has_hint = signs.find(start, r"(headerlink|[Dd]ocutils|[Ss]phinx)")
    if not (has_hint or start.url.endswith(("/", "/index.html"))):
        return None
    folders = urls.folders_above(start.url)[: 1 + _FOLDERS_UP * bool(has_hint)]
    for folder in folders:
        download = reader.index(folder + inventory.FILE)
        if not (download and inventory.is_inventory(download)):
            continue
        own = urls.page_key(start.url.removeprefix(folder))
        if own or download.url != folder + inventory.FILE:
            entries = inventory.parse_inventory(download.body, download.url)[0].entries
            pages = list(dict.fromkeys(urls.page_key(entry.url) for entry in entries))
            if start.page and not {own, f"{own}.html"}.intersection(pages):
                continue
            moved = download.url.removesuffix(inventory.FILE)
            if not start.page and moved.endswith("/") and pages and reader.page(moved + pages[0]):
                folder = moved
        return Detection(folder, f"{inventory.FILE} is there", *signs.project_and_version(start))
    if not start.page and reader.index(start.url + searchindex.FILE):
        return Detection(start.url, f"{searchindex.FILE} is there")
    return None


def catalogue(site: Detection, reader: Reader) -> Catalogue:
    if listed := inventory.read_inventory(site, reader):
        return listed
    if download := reader.index(searchindex.FILE):
        return searchindex.catalogue(download, _page_urls(reader), reader)
    reader.warn(
        "missing-inventory", f"{site.root} has neither {inventory.FILE} nor {searchindex.FILE}."
    )
    return dataclasses.replace(catalogues.catalogue(site, reader), complete=False)


def search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    download = reader.index(searchindex.FILE)
    return searchindex.search_index(download, _page_urls(reader), reader) if download else None


def _page_urls(reader: Reader) -> Callable[[str], str]:
    """From a document's name to its URL, which depends on the builder."""
    options = reader.index("_static/documentation_options.js")
    settings = dict(re.findall(r"(\w+): *'([^']*)'", options.text if options else ""))
    if settings.get("BUILDER", "").endswith("dirhtml"):
        return lambda name: quote(re.sub(r"(^|/)index/$", r"\1", f"{name}/"))
    return lambda name: quote(name) + (settings.get("FILE_SUFFIX") or ".html")


def split(site: Detection, download: Download) -> Page | None:
    return with_ancestries(split_html(without_tokens(download), site.root, DIALECT))


PROCESSOR = Processor(
    description="Sphinx sites, through objects.inv and searchindex.js",
    detect=detect,
    probe=probe,
    catalogue=catalogue,
    search_index=search_index,
    split=split,
    filters=("role", "domain"),
    order=50,
)
