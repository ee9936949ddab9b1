"""A JavaScript package's type declarations and Markdown, read statically and never run."""

import os
from pathlib import Path
from typing import Any

from docpeek.plugin import (
    Catalogue,
    DamagedData,
    Detection,
    Download,
    Entry,
    Language,
    Passage,
    Processor,
    ProcessorInavailability,
    Reader,
    SearchIndex,
    Start,
    some_of,
    urls,
)
from docpeek_processors.formats.npm import usage
from docpeek_processors.formats.npm.modules import read_layout, twin_of
from docpeek_processors.toolkit import api_pages
from docpeek_processors.toolkit.markdown_folders import (
    Shelf,
    shelves_in,
    shipped_file,
    shipped_sections,
)
from docpeek_processors.toolkit.unread import warn_of_unread


def _probe(start: Start, reader: Reader) -> Detection | None:
    if start.page or not urls.is_local(start.url):
        return None
    folder = urls.to_path(start.url)
    is_installed = "node_modules" in (folder.parent.name, folder.parent.parent.name)
    try:
        layout = read_layout(folder, reader)
    except DamagedData:
        if is_installed:
            raise
        return None  # a folder of documents does not depend on its package.json
    if not (layout and (is_installed or layout.entry(""))):
        return None
    version = str(layout.manifest.get("version", ""))
    evidence = "the folder is a JavaScript package"
    return Detection(start.url, evidence, layout.name, version, {"folder": str(folder)})


def _shelves(site: Detection) -> list[Shelf]:
    return shelves_in(urls.from_path(Path(os.path.realpath(site.details["folder"]))))


def _declared(site: Detection, reader: Reader) -> dict[str, Any]:
    """All that its declarations say, kept until a file changes."""

    def build(inner: Reader) -> dict[str, Any]:
        from docpeek_processors.formats.npm.listing import Listing
        from docpeek_processors.formats.npm.package import Package
        from docpeek_processors.formats.npm.pages import definitions_of

        listing = Listing(package := Package(site, inner))
        if package.garbled:
            inner.warn(
                "unread-declarations",
                f"These declarations of {site.root} do not parse, and were not searched whole: "
                f"{some_of(package.garbled)}. Install the package again, or try its site.",
            )
        if not listing.entries:
            inner.warn(
                "unread-declarations",
                f"{site.root} has no type declarations, so only its Markdown was searched. "
                f"If there is a package {twin_of(package.name)}, install it.",
            )
        elif listing.missing:
            inner.warn(
                "unread-declarations",
                f"{site.root} takes names from modules whose declarations were not found: "
                f"{some_of(listing.missing)}. Install the package with its dependencies.",
            )
        if gap := package.gap(site.version):
            inner.warn("unread-declarations", f"{site.root} {gap}.")
        tops = [listed for listed in listing.places.values() if listed.depth == 1]
        return {
            "entries": list(map(tuple, listing.entries.values())),
            "aliases": dict(listing.aliases),
            "results": listing.results(),
            "pages": {
                top.page: [each.as_data() for each in definitions_of(top, package.namespace)]
                for top in tops
            },
        }

    return reader.remember("declarations", build)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    declared, sections = _declared(site, reader), shipped_sections(_shelves(site), reader)
    if not (sections or declared["entries"]):
        raise ProcessorInavailability(
            f"{site.root} has neither type declarations nor Markdown. Give its site's URL.",
            site.root,
        )
    entries = list(map(Entry._make, declared["entries"]))
    pages = [section.url.partition("#")[0] for section in sections]
    warn_of_unread(reader, pages)
    texts = (passage.text for passage in (*sections, *_passages(declared)))
    aliases = usage.variables(entries, declared["results"], texts)
    for name, meanings in declared["aliases"].items():
        if meanings:
            aliases[name] = list(dict.fromkeys([*meanings, *aliases.get(name, ())]))
    headings = usage.named_sections(sections, entries)
    language = Language((".",), aliases=aliases)
    return Catalogue([*entries, *headings], pages, language=language, lists_all=True)


def _passages(declared: dict[str, Any]) -> list[Passage]:
    return [
        Passage(f"{page}#{each.name}", each.name, " ".join([each.signature, *each.lines]))
        for page, definitions in declared["pages"].items()
        for each in map(api_pages.Definition._make, definitions)
    ]


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    sections = shipped_sections(_shelves(site), reader)
    return SearchIndex([*_passages(_declared(site, reader)), *sections], coverage="full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    if not path:
        names = reader.names_in(_shelves(site)[-1].folder)
        path = next((name for name in names if name.lower() == "readme.md"), "")
    if file := shipped_file(site, _shelves(site), path, reader):
        return file
    pages = _declared(site, reader)["pages"]
    module = f"~/{site.project}/{path}"  # as in `npm:hono/cors`
    path = module if module in pages else path or next(iter(pages), "")
    return api_pages.as_download(f"{site.root}/{path}", pages[path]) if path in pages else None


PROCESSOR = Processor(
    description="a JavaScript package's declarations and Markdown, as npm:NAME or a folder",
    probe=_probe,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=api_pages.split,
    filters=("role", "domain"),
    order=45,
)
