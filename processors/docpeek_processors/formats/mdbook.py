"""The processor for books that mdBook built."""

import json
import re

from docpeek.plugin import Catalogue, Detection, Entry, Processor, Reader, SearchIndex, Start
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.data import html_passage, json_after, parsing
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.plain import catalogues

_DIALECT = Dialect(
    main=("main",),
    drop="span.boring, .footnote-definition-label",
    notes=".warning, section.note",
    labels=".blockquote-tag-title",
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    link = signs.find(start, r'\bpath_to_root *= *"([^"]*)"')
    if link is None or not signs.find(start, r'(<!-- Book generated using mdBook|id="mdbook-)'):
        return None
    index = signs.find(start, r'["/](searchindex(?:-\w+)?\.js)"') or "searchindex.js"
    project, version = signs.project_and_version(start)
    evidence = "the page says that mdBook generated it"
    return Detection(signs.root(start, link), evidence, project, version, {"index": index})


def _search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    """Return the sections in the book's search index, or None if it has no index."""
    file = site.details["index"]
    if not (download := reader.index(file)):
        return None
    with parsing(file, reader):
        _, quoted, rest = download.text.partition("JSON.parse('")
        if quoted:
            data = json.loads(re.sub(r"\\([\\'])", r"\1", rest[: rest.rindex("')")]))
        else:
            data = json_after(download.text, "window.search,")
        sections = data["index"]["documentStore"]["docs"]
        passages = [
            html_passage(url, section["title"], section["body"])
            for number, url in enumerate(data["doc_urls"])
            if (section := sections.get(str(number)))
        ]
    return SearchIndex(passages)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    if not (index := _search_index(site, reader)):
        return catalogues.catalogue(site, reader, extra_hubs=["toc.html"])
    return Catalogue([Entry(title, "section", url) for url, title, _ in index.passages if title])


PROCESSOR = Processor(
    description="mdBook books, through their search index",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    split=reference_pages.splitter(_DIALECT, finds_objects=False),
    order=30,
)
