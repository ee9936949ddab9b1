"""The processor for the API documentation that pydoctor writes."""

import dataclasses
import re
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import (
    Ancestry,
    Catalogue,
    Detection,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    urls,
)
from docpeek_processors.toolkit import inventory, reference_pages
from docpeek_processors.toolkit.data import html_to_text
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.plain import catalogues

# The URL and the summary of an object in all-documents.html
_SUMMARY = (
    r'(?s)<div class="url">([^<]*)</div>(?:(?!</li>).){0,500}?<div '
    r'class="summary">(.{0,5000}?)</li>'
)
# What follows a class's name in its signature
_CLASS_LINE = (
    r'(?s)"py-keyword">class</span>\s*<span class="py-defname">\w+</span>(.{0,4000}?)</code>'
)


def _prepare(page: LexborHTMLParser) -> None:
    """Remove a class's summary tables, and turn the tables of fields into lists."""
    if page.css_first("h1.module, h1.package") is None:
        tree.remove(page, "#split-tables, #splitTables")  # a class's members follow in full
    for part in page.css(".function-overload"):
        part.insert_after(tree.LINE_BREAK)
    for name in page.css(".fieldArg"):
        name.insert_after(" ")
    tree.remove(page, ".extrasDocstring a[href^='classIndex.html']")
    # The tables of fields are lists in all but markup.
    for table in page.css("table.fieldTable"):
        parts = []
        for row in table.css("tr"):
            cells = [tree.inner(cell).strip() for cell in tree.elements(row, "td")]
            is_title = "fieldStart" in tree.classes(row)
            text = ": ".join(filter(None, cells))
            parts.append(f"<p data-label>{text}</p>" if is_title else f"<ul><li>{text}</li></ul>")
        tree.rewrite(table, "".join(parts))


_DIALECT = Dialect(
    main=("main", "#main"),
    drop=(
        "a.headerLink, a.sourceLink, #show-private, #showPrivate, .categoryHeader, "
        "#search-results-container"
    ),
    sections="#child-list > div, #childList > div, .rst-section",
    boxes=".functionBody, .moduleDocstring",
    notes=".rst-admonition",
    labels=".rst-admonition-title",
    signatures=".functionHeader",
    declarations=".class-signature, .extrasDocstring > p:first-child:has(.py-defname)",
    language="python",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    if "pydoctor" not in (named := signs.generators(start)):
        return None
    return Detection(urls.folder(start.url), f"the page's generator is {named}")


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    return inventory.read_inventory(site, reader) or catalogues.catalogue(site, reader)


def _search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    if not (download := reader.get("all-documents.html")):
        return None
    passages = [
        Passage(url.strip(), unquote(url).replace(".html", ""), html_to_text(summary))
        for url, summary in re.findall(_SUMMARY, download.text)
    ]
    return SearchIndex([passage for passage in passages if passage.text != "Undocumented"])


def _refine(page: Page, site: Detection, html: str) -> Page:
    """End the class that a page is about where its members begin, and note its bases."""
    owner, *rest = page.units
    members = [unit for unit in rest if unit.role == "object"]
    if members and owner.signature:
        owner = owner._replace(end=members[0].start, name=owner.title)
    is_class = owner.signature.startswith("class ")
    ancestries = {owner.anchor: Ancestry(_bases(html))} if is_class else {}
    return dataclasses.replace(page, units=[owner, *rest], ancestries=ancestries)


def _bases(html: str) -> list[str]:
    """Return the full names of a class's bases. Its signature shows short ones, and links them."""
    if not (found := re.search(_CLASS_LINE, html)):
        return []
    line = re.sub(r'<a [^<>]*?title="([^"]+)"[^<>]*>.*?</a>', r"\1", found[1], flags=re.S)
    return re.findall(r"[\w.]+", re.sub(r"\[.*\]", "", html_to_text(line)).partition(":")[0])


PROCESSOR = Processor(
    description="pydoctor's API pages, through objects.inv and all-documents.html",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    split=reference_pages.splitter(_DIALECT, _refine, finds_objects=False),
    filters=("role", "domain"),
    order=20,
)
