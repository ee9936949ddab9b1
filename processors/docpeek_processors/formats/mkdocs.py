"""The processors for MkDocs, in any theme, and for Zensical, with mkdocstrings' objects."""

import dataclasses
import functools
import json

from docpeek.plugin import Catalogue, Detection, Processor, Reader, SearchIndex, Start
from docpeek_processors.toolkit import inventory, reference_pages
from docpeek_processors.toolkit.data import entries_of, html_passage, parsing
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.steps import label_tabs
from docpeek_processors.toolkit.plain import catalogues
from docpeek_processors.toolkit.python_classes import with_ancestries

_DIALECT = Dialect(
    main=("article.md-content__inner",),
    drop=(
        "details.mkdocstrings-source, .doc-symbol, .md-content__button, .md-source-file, "
        ".md-feedback"
    ),
    sections=".doc-object",
    boxes=".tabbed-block, .tabbed-content, .doc-contents",
    notes="details",
    labels=".filename, .doc-section-title, .tabbed-set > label",
    object_headings=".doc-heading",
    declarations=".doc-signature pre",
    openers=".doc-object:not(:has(> .doc-heading)) > a[id]",
    language="python",
    steps=(
        lambda page: label_tabs(page, ".tabbed-set", ".tabbed-labels > label", ".tabbed-block"),
    ),
)


def _detect(generator: str, index: str, start: Start, reader: Reader) -> Detection | None:
    """Return the site if the page names this generator, or sets a base URL as MkDocs does."""
    named = signs.generators(start)
    base = signs.find(
        start,
        r"""id=["']?__config[^<]{0,5000}?"base": *"([^"]*)"|\bbase_url *= *["']([^"']*)["'][,;]""",
    )
    if generator in named and (base is not None or generator == "zensical"):
        evidence = f"the page's generator is {named}"
    elif generator == "mkdocs" and base is not None and "zensical" not in named:
        # Any page may quote such a line, so the index has to be where it says.
        if not (
            signs.find(start, r"(search/main\.js|mkdocs\.org)")
            or reader.index(signs.root(start, base) + index)
        ):
            return None
        evidence = "the page sets base_url as MkDocs themes do"
    else:
        return None
    return Detection(
        signs.root(start, base or ""), evidence, *signs.project_and_version(start), {"index": index}
    )


def _probe(index: str, start: Start, reader: Reader) -> Detection | None:
    """Return the site for a folder that holds this search index."""
    is_likely = not start.page or signs.find(start, r"(?i)(mkdocs)")
    found = is_likely and start.url.endswith("/") and reader.index(start.url + index)
    if found and b'"location"' in found.body:
        return Detection(start.url, f"{index} is there", details={"index": index})
    return None


def _search_index(site: Detection, reader: Reader) -> SearchIndex | None:
    """Return the sections in the site's search index, or None if it has no index."""
    file = site.details["index"]
    if not (download := reader.index(file)):
        return None
    with parsing(file, reader):
        data = json.loads(download.text)
        passages = [
            html_passage(item["location"], item["title"], item.get("text", ""))
            for item in data.get("docs", data.get("items"))
        ]
    return SearchIndex(passages)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the objects in the inventory, and the titles in the search index or in links."""
    listed = inventory.read_inventory(site, reader) or Catalogue([])
    if not (index := _search_index(site, reader)):
        linked = catalogues.catalogue(site, reader)
        return dataclasses.replace(linked, entries=[*listed.entries, *linked.entries])
    taken = {entry.url for entry in listed.entries}
    others = entries_of(passage for passage in index.passages if passage.url not in taken)
    return dataclasses.replace(listed, entries=[*listed.entries, *others])


def _processor(generator: str, index: str, description: str, order: int) -> Processor:
    return Processor(
        description=f"{description}, through {index} and mkdocstrings' objects.inv",
        detect=functools.partial(_detect, generator, index),
        probe=functools.partial(_probe, index),
        catalogue=_catalogue,
        search_index=_search_index,
        split=reference_pages.splitter(_DIALECT, with_ancestries, finds_objects=False),
        filters=("role", "domain"),
        order=order,
    )


ZENSICAL = _processor("zensical", "search.json", "Zensical sites", 40)
PROCESSOR = _processor("mkdocs", "search/search_index.json", "MkDocs sites", 41)
