"""The processor for Sphinx's html, dirhtml and singlehtml builders, in any theme.

Names come from objects.inv, and words from searchindex.js, which is read from Sphinx 2 on.
"""

import dataclasses
import re
from collections.abc import Iterator
from html import unescape
from typing import Any
from urllib.parse import quote

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    lazy_pattern,
    urls,
)
from docpeek_processors.toolkit import inventory, reference_pages
from docpeek_processors.toolkit.data import html_to_text, json_after, parsing
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.plain import catalogues
from docpeek_processors.toolkit.python_classes import with_ancestries

_DIALECT = Dialect(
    # pydata's role=main also wraps its navigation, and Django's theme has no role at all.
    main=("article.bd-article", "[itemprop=articleBody]", "[role=main]", "#yui-main", "div.body"),
    drop=(
        ".viewcode-link, .viewcode-back, div.contents, .eqno, .prev-next-area, "
        ".prev-next-bottom, .sphx-glr-download-link-note, "
        ".footnote .label:not(dt), .footnote .backrefs, .fn-backref"
    ),
    boxes=".sd-tab-content, .tab-content",
    notes="div.topic, aside.topic, div.sidebar, aside.sidebar, details.sd-dropdown",
    labels=".rubric, .topic-title, .sidebar-title, .code-block-caption, .sd-tab-label",
    openers="span[id^=module-], p[id^=module-]",
    object_lists=True,
)

# The span around a word of a literal, or around one of Pygments' tokens. `ln` is a line's number,
# and stays.
_TOKEN = lazy_pattern(
    rb'<span class="(?:pre|sig-paren|(?!ln)[a-z][a-z12]?)">'
    rb'(?:<span class="pre">([^<]*+)</span>|([^<]*+))</span>'
)

_FOLDERS_UP = 2

_SEARCH_INDEX = "searchindex.js"
_OPENING = "Search.setIndex("
# A string, which is passed over, or a word and the colon that makes it a key
_STRING_OR_BARE_KEY = r'"(?:[^"\\]|\\.)*+"?|([\w$]++)(:)?'


def _detect(start: Start, reader: Reader) -> Detection | None:
    link = signs.find(start, signs.value("data-(?:content|url)_root"))
    evidence = "the page names its root in data-content_root or data-url_root"
    if link is None or link == "#":  # older versions write "#" on the front page
        files = r"(?:documentation_options\.js|doctools\.js|pygments\.css|basic\.css)"
        link = signs.find(start, rf"""(?:src|href)=["']?([^"'\s<>:]{{0,500}})_static/{files}""")
        evidence = "the page loads Sphinx's own files from _static/"
    if link is None:
        return None
    return Detection(signs.root(start, link), evidence, *signs.project_and_version(start))


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Return the site of an inventory or a search index near the start page.

    A theme may hide every sign of Sphinx, and a folder may lack its front page.
    """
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
    if not start.page and reader.index(start.url + _SEARCH_INDEX):
        return Detection(start.url, f"{_SEARCH_INDEX} is there")
    return None


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the names in the inventory, else in the search index, else those that links reveal."""
    if listed := inventory.read_inventory(site, reader):
        return listed
    if download := reader.index(_SEARCH_INDEX):
        return _catalogue_from_index(download, reader)
    reader.warn(
        "missing-inventory", f"{site.root} has neither {inventory.FILE} nor {_SEARCH_INDEX}."
    )
    return dataclasses.replace(catalogues.catalogue(site, reader), complete=False)


def _page_urls(documents: list[str], reader: Reader) -> list[str]:
    """Return the URLs of the documents with these names, which depend on the builder."""
    options = reader.index("_static/documentation_options.js")
    settings = dict(re.findall(r"(\w+): *'([^']*)'", options.text if options else ""))
    if settings.get("BUILDER", "").endswith("dirhtml"):
        return [quote(re.sub(r"(^|/)index/$", r"\1", f"{name}/")) for name in documents]
    return [quote(name) + (settings.get("FILE_SUFFIX") or ".html") for name in documents]


def _split(site: Detection, download: Download) -> Page | None:
    """Split a page, without the spans that only colour its code.

    They are half of its elements, and walking them would make converting a quarter slower.
    """
    body = b"".join(filter(None, _TOKEN.split(download.body)))
    split = reference_pages.splitter(_DIALECT, with_ancestries, finds_objects=False)
    return split(site, dataclasses.replace(download, body=body))


def _parse_index(text: str) -> dict[str, Any]:
    """Return the data in searchindex.js."""
    if not re.search(r'setIndex\(\s*\{\s*"', text[:200]):  # before Sphinx 5, most keys are bare
        text = re.sub(_STRING_OR_BARE_KEY, lambda m: f'"{m[1]}":' if m[2] else m[0], text)
    return dict(json_after(text, _OPENING))


def _catalogue_from_index(download: Download, reader: Reader) -> Catalogue:
    """Return the objects and documents in the search index, for a site without an inventory."""
    with parsing(_SEARCH_INDEX, reader):
        index = _parse_index(download.text)
        pages = _page_urls(index["docnames"], reader)
        documents = [
            Entry(str(name), "doc", page, "std", html_to_text(title), -1)
            for name, page, title in zip(index["docnames"], pages, index["titles"], strict=True)
        ]
        return Catalogue([*_index_objects(index, pages), *documents], language=inventory.LANGUAGE)


def _index_objects(index: dict[str, Any], pages: list[str]) -> Iterator[Entry]:
    for prefix, members in index.get("objects", {}).items():
        if isinstance(members, dict):  # before Sphinx 4.3
            members = [[*fields, name] for name, fields in members.items()]
        for page, kind, priority, anchor, short in members:
            domain, role, _ = map(str, index["objnames"][str(kind)])
            name = unescape(f"{prefix}.{short}" if prefix else short)
            anchor = {"": name, "-": f"{role}-{name}"}.get(anchor, anchor)
            yield Entry(name, role, f"{pages[page]}#{anchor}", domain, priority=int(priority))


def _search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    """Return the words on each page, and the titles and index terms, from searchindex.js."""
    if not (download := reader.index(_SEARCH_INDEX)):
        return None
    with parsing(_SEARCH_INDEX, reader):
        index = _parse_index(download.text)
        pages = _page_urls(index["docnames"], reader)
        words: dict[str, list[int]] = {}
        # A word in a page's headings is left out of its terms.
        for table in ("terms", "titleterms"):
            for word, found in index.get(table, {}).items():
                words.setdefault(word.lower(), []).extend(
                    found if isinstance(found, list) else [found]
                )
        if any(
            found and not 0 <= min(found) <= max(found) < len(pages) for found in words.values()
        ):
            raise ValueError("a word is on a page that is not listed")
        passages = [
            Passage(pages[place[0]], title)
            for table in ("alltitles", "indexentries")
            for title, places in index.get(table, {}).items()
            for place in places
        ]
        passages += map(Passage, pages, map(html_to_text, index["titles"]))
        return SearchIndex(passages, pages, words)


PROCESSOR = Processor(
    description="Sphinx sites, through objects.inv and searchindex.js",
    detect=_detect,
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    split=_split,
    filters=("role", "domain"),
    order=50,
)
