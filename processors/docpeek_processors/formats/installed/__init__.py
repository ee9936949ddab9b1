"""A Python package's own source and Markdown, read statically and never imported."""

import email
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Language,
    Passage,
    Processor,
    ProcessorInavailability,
    Reader,
    SearchIndex,
    Spelling,
    Start,
    some_of,
    urls,
)
from docpeek_processors.toolkit import api_pages
from docpeek_processors.toolkit.file_kinds import MARKDOWN
from docpeek_processors.toolkit.markdown.pages import passages_of
from docpeek_processors.toolkit.markdown_folders import (
    Shelf,
    shelves_in,
    shipped_file,
    shipped_sections,
)
from docpeek_processors.toolkit.titles import entries_of
from docpeek_processors.toolkit.unread import warn_of_unread

if TYPE_CHECKING:
    from docpeek_processors.formats.installed.package import Package
    from docpeek_processors.formats.installed.symbols import Symbol

_SCOPE_ROLES = ("module", "class", "exception")
_LANGUAGE = Language((".",))
_README = "README.md"
_PROJECT_FILES = {"pyproject.toml", "setup.py", "setup.cfg", "conf.py", "package.json"}


def _probe(start: Start, reader: Reader) -> Detection | None:
    if start.page or not (urls.is_local(start.url) and urls.to_path(start.url).name.isidentifier()):
        return None
    folder, names = urls.to_path(start.url), set(reader.names_in(start.url))
    if not (is_marked := bool(names & {"__init__.py", "__init__.pyi"})):
        code = [] if names & _PROJECT_FILES else reader.files(".py", ".pyi", folder=start.url)
        if not code or len(code) <= len(reader.files(*MARKDOWN, ".html", ".rst", folder=start.url)):
            return None
    parts = [folder.name]
    for above in folder.parents:
        if not os.path.exists(above / "__init__.py"):
            break
        parts.insert(0, above.name)
    name = ".".join(parts)
    details = {"modules": name, "folders": str(above) if above.name == "site-packages" else ""}
    evidence = "the folder holds " + ("__init__.py" if is_marked else "Python modules")
    return Detection(start.url, evidence, name, details=details)


def _package(site: Detection, reader: Reader) -> "Package":
    from docpeek_processors.formats.installed.package import Package

    return Package(site, reader)


def _shelves(site: Detection, package: "Package") -> list[Shelf]:
    return [
        shelf
        for top in package.tops
        for folder in package.namespace.folders_of(top)
        for shelf in shelves_in(folder, "" if urls.is_local(site.root) else f"{top}/")
    ]


def _readme(site: Detection, reader: Reader) -> Download | None:
    """A distribution's metadata ends with it."""
    path = site.details.get("metadata")
    if not (file := path and reader.outside().get(urls.from_path(Path(path)))):
        return None
    head, _, body = file.body.replace(b"\r\n", b"\n").partition(b"\n\n")
    kind = str(email.message_from_bytes(head).get("Description-Content-Type"))
    is_markdown = kind.startswith("text/markdown") and body.strip()
    return Download(f"{site.root}/{_README}", body, "text/markdown") if is_markdown else None


def _whole(site: Detection, reader: Reader) -> dict[str, Any]:
    """The entries and passages of all its source, kept until a file changes."""

    def build(inner: Reader) -> dict[str, Any]:
        from docpeek_processors.formats.installed.listing import Listing
        from docpeek_processors.formats.installed.pages import texts_of

        listing = Listing(package := _package(site, inner))
        unread = [module.path for module in listing.modules if module.is_unread]
        if all(module.is_unread and not module.bindings for module in listing.modules):
            cause = f" These modules are compiled, or do not parse: {some_of(unread)}."
            raise ProcessorInavailability(
                f"{site.root} has no Python source or stubs to read.{cause * bool(unread)} "
                "Give its documentation's URL.",
                site.root,
            )
        if unread:
            inner.warn(
                "unread-files",
                f"These modules of {site.root} are compiled, or have parts that do not parse, and "
                f"were not searched whole: {some_of(unread)}. Try the package's site.",
            )
        passages = [
            (package.url_of(symbol), min(names).text if not place else "", text)
            for symbol, names in listing.names.items()
            if names
            for place, text in enumerate(texts_of(symbol))
        ]
        entries = list(listing.entries())
        return {
            "entries": list(map(tuple, entries)),
            "passages": passages,
            "spellings": list(map(tuple, _attached(listing.modules, entries))),
        }

    return reader.remember("source", build)


def _attached(modules: "Iterable[Symbol]", entries: list[Entry]) -> Iterator[Spelling]:
    """Yield a guess at each name that one module sets on a class or a module of another."""
    scopes = {e.name.rpartition(".")[2]: e.url for e in entries if e.role in _SCOPE_ROLES}
    for module in modules:
        for owner in sorted(module.patches.keys() & scopes.keys()):
            if module.definition(owner):  # its page knows of those
                continue
            for name in sorted(module.patches[owner]):
                # Whatever inherits from the owner has the name too.
                pattern = (
                    rf"(?:.*\.)?{owner}\.(\w+)" if name == "*" else rf".*\.({re.escape(name)})"
                )
                yield Spelling(scopes[owner], pattern, [owner if name == "*" else name])


def _sections(site: Detection, reader: Reader) -> list[Passage]:
    sections = shipped_sections(_shelves(site, _package(site, reader)), reader)
    readme = _readme(site, reader)
    return [*sections, *(passages_of(_README, api_pages.split(site, readme)) if readme else ())]


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    whole = _whole(site, reader)
    entries = list(map(Entry._make, whole["entries"]))
    language = Language(
        _LANGUAGE.separators, spellings=list(map(Spelling._make, whole["spellings"]))
    )
    sections = _sections(site, reader)
    pages = [section.url.partition("#")[0] for section in sections]
    warn_of_unread(reader, pages)
    return Catalogue([*entries, *entries_of(sections)], pages, language=language, lists_all=True)


def _shortcut(site: Detection, name: str, reader: Reader) -> Catalogue | None:
    from docpeek_processors.formats.installed.listing import entries_near

    package = _package(site, reader)
    for guess, aliases in _full_names(package, name):
        if entries := entries_near(package, guess):
            language = Language(_LANGUAGE.separators, aliases=aliases)
            return Catalogue(entries, language=language, lists_all=True)
    return None


def _full_names(package: "Package", name: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """What a name may be in full, each with the aliases that this takes."""
    if package.owns(name):
        yield name, {}
        return
    (head, _, rest), tops = name.partition("."), package.tops[:4]
    for top in tops:  # as after `from pandas import Series`
        yield package.without_detours(f"{top}.{name}"), {}
    for kind in (f"{top}.{head.capitalize()}" for top in tops if rest):  # `client` is a `Client`
        yield f"{kind}.{rest}", {f"{head}.": [kind]}
    for top in tops if rest else ():  # as after `import pandas as pd`
        yield f"{top}.{rest}", {}


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    passages = map(Passage._make, _whole(site, reader)["passages"])
    return SearchIndex([*passages, *_sections(site, reader)], coverage="full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    from docpeek_processors.formats.installed.pages import definition_of

    # Through a reader of its own: a page rests on several files, so none of them stands for it.
    package = _package(site, reader.within(site.root))
    path = path or next(iter(package.tops), "")
    if symbols := package.page(path):
        definitions = (definition_of(package, symbol, depth) for symbol, depth in symbols)
        return api_pages.as_download(f"{site.root}/{path}", definitions)
    readme = _readme(site, reader) if path == _README else None
    return readme or shipped_file(site, _shelves(site, package), path, reader)


PROCESSOR = Processor(
    description="a Python package's source and Markdown, as installed:NAME, pypi:NAME or a folder",
    probe=_probe,
    catalogue=_catalogue,
    shortcut=_shortcut,
    search_index=_search_index,
    download=_download,
    split=api_pages.split,
    filters=("role", "domain"),
    order=65,
)
