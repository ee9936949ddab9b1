"""The processor for gtk-doc, which documents C libraries in the manner of GTK 3."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import Catalogue, Detection, Page, Processor, Reader, SearchIndex, Start, urls
from docpeek_processors.toolkit import devhelp, names, reference_pages
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.known_dialects import plain_with
from docpeek_processors.toolkit.html.steps import define
from docpeek_processors.toolkit.plain import catalogues

# The sections that only sum up what follows them, by the ends of their anchors
_SUMMARIES = "functions other properties signals child-properties style-properties synopsis"
# The sections that list related types and headers, which are moved after the description
_RELATIVES = "object-hierarchy implemented-interfaces implementations prerequisites includes"
# The indexes and the glossary
_LISTING = r"(^|/)(api-index[^/]*|index-[^/]+|ix\d+|annotation-glossary)\.html$"


def _sections_of_kinds(kinds: str) -> str:
    """Return a selector for the sections whose anchors end in one of these words."""
    return ", ".join(f".refsect1:has(> a[name$='.{kind}'])" for kind in kinds.split())


def _prepare(page: LexborHTMLParser) -> None:
    """Give a page its heading, put its description first, and mark its symbols and deprecations."""
    if (head := page.css_first(".refnamediv")) and (title := head.css_first(".refentrytitle")):
        summary = head.css_first("p")
        tree.rewrite(head, f"<h1>{title.inner_html}</h1>{summary.html if summary else ''}")
        if names.is_code_like(name := tree.words(title)) and (heading := page.css_first("h1")):
            define(heading, [name], "struct")
    if description := page.css_first(_sections_of_kinds("description")):
        for part in reversed(page.css(_sections_of_kinds(_RELATIVES))):
            description.insert_after(part)
            part.decompose(recursive=False)
    tree.remove(page, _sections_of_kinds(_SUMMARIES))
    for part in page.css(_sections_of_kinds(_RELATIVES)):
        part.attrs["class"] = "summary"
    for heading in page.css(".refsect1:has(> a[name*=details]) > .refsect2 > h3"):
        heading.attrs["class"] = "symbol"
    for note in page.css(".refsect2 > div.warning:has(> p > code.literal:first-child)"):
        if "deprecated" in tree.words(note.css_first("p")):
            note.attrs["class"] = "deprecated"


_DIALECT = plain_with(
    drop="table.navigation, div.footer",
    labels=".refsect3 > h4",
    object_headings="h3.symbol",
    declarations="h3.symbol + pre.programlisting",
    deprecations="div.deprecated",
    summaries="div.toc, div.summary",
    language="c",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    if "GTK-Doc" not in (named := signs.generators(start)):
        return None
    project = signs.title(start).rpartition(": ")[2].removesuffix(" Reference Manual")
    return Detection(
        urls.folder(start.url), f"the page's generator is {named}", project, is_named=True
    )


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the names in the Devhelp file, else those that links reveal."""
    front = reader.page("")
    title = signs.title(Start(site.root, front))
    prefixes = Counter(re.findall(r'href="([a-z][a-z\d]*)-', text_of(front)))
    short = "".join(re.findall(r"^[a-z]+|(?<= )\d(?= )", title.lower()))  # "GTK+ 3 …" is gtk3
    entries = devhelp.entries([short, *(prefix for prefix, _ in prefixes.most_common(1))], reader)
    if not entries:
        return catalogues.catalogue(site, reader)
    # A type is described on its page. At its own anchor there is only its `struct`.
    pages = {entry.name: entry.url for entry in entries if entry.role == "page"}
    entries = [
        entry._replace(url=pages.get(entry.name, entry.url)) if entry.domain else entry
        for entry in entries
        if not re.search(_LISTING, entry.url)
    ]
    return Catalogue(entries, [""], language=devhelp.LANGUAGE)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the summary of each chapter, which the front page has."""
    return SearchIndex(catalogues.front_page_summaries(site, reader), coverage="partial")


def _refine(page: Page, site: Detection, html: str) -> Page:
    return reference_pages.with_owner(page, page.units[0], page.units[1:])


PROCESSOR = Processor(
    description="gtk-doc, through its Devhelp file or its index of symbols",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    split=reference_pages.splitter(_DIALECT, _refine, listings=_LISTING),
    order=56,
)
