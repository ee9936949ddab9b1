"""An installed package's own signatures and docstrings, read statically and never imported."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from docpeek.plugin import (
    Ancestry,
    Catalogue,
    Detection,
    Download,
    Entry,
    Language,
    Page,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    markdown,
)
from docpeek_processors.toolkit.docstrings import as_markdown
from docpeek_processors.toolkit.outline import OpenUnit, Outline


def _package(site: Detection, reader: Reader) -> dict[str, Any]:
    """What `python_api.read_package` finds, kept until a source file changes."""
    folders, modules = site.details["folders"].split("\n"), site.details["modules"].split()

    def build(inner: Reader) -> dict[str, Any]:
        from docpeek_processors.toolkit.python_api import read_package

        for path in (Path(folder, *module.split(".")) for folder in folders for module in modules):
            inner.files(".py", ".pyi", folder=path.as_uri())
            inner.outside().get(path.with_suffix(".py").as_uri())
        return read_package(site.root, modules, folders, inner.warn)

    return reader.remember(f"package in {folders}", build)


def _definitions(site: Detection, reader: Reader) -> Iterator[tuple[str, list[Any]]]:
    for module, definitions in _package(site, reader)["modules"].items():
        for definition in definitions:
            yield f"{quote(module)}#{definition[0]}", definition


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    aliases = _package(site, reader)["aliases"]
    entries = []
    for url, (name, role, *_) in _definitions(site, reader):
        # The shortest import path is the one that the package's users know.
        first, *others = sorted([name, *aliases.get(name, ())], key=lambda n: n.count("."))
        entries += [
            Entry(first, role, url, "py"),
            *(Entry(n, role, url, "py", priority=2) for n in others),
        ]
    return Catalogue(entries, language=Language((".",)))


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    found = _definitions(site, reader)
    return SearchIndex(
        [Passage(url, name, text) for url, (name, *_, text, _) in found], coverage="full"
    )


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    modules = _package(site, reader)["modules"]
    module = unquote(path) or next(iter(modules))
    if module not in modules:
        return None
    return Download(f"{site.root}/{quote(module)}", json.dumps(modules[module]).encode())


def _split(site: Detection, download: Download) -> Page:
    outline, ancestries = Outline(), {}
    for name, role, depth, signature, docstring, ancestry in json.loads(download.body):
        if ancestry:
            ancestries[name] = Ancestry(*ancestry)
        outline.close(depth)
        outline.lines += [""] * bool(outline.lines)
        outline.pending.append(name)
        start = len(outline.lines)
        heads = map(markdown.code_span, (signature or name).split("\n"))
        outline.add([f"{'#' * min(6, depth)} {head}" for head in heads])
        outline.open(OpenUnit(depth, name, name, role, signature, start, len(outline.lines)))
        if docstring:
            outline.add(["", *as_markdown(docstring)])
    return dataclasses.replace(outline.page(download.url), ancestries=ancestries)


PROCESSOR = Processor(
    description="the signatures and docstrings of an installed package, as installed:NAME",
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=_split,
    filters=("role", "domain"),
    order=99,
)
