"""JavaScript packages, read from their TypeScript declarations. Nothing is run."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from docpeek.plugin import (
    Catalogue,
    DamagedData,
    Detection,
    Passage,
    ProcessorInavailability,
    Reader,
    Start,
    urls,
)
from docpeek.plugin.apis import Contents, SourceLanguage, SourceTree
from docpeek_processors.languages.typescript import usage
from docpeek_processors.languages.typescript.layout import read_layout
from docpeek_processors.toolkit.shipped_manual import shipped_manual
from docpeek_processors.toolkit.source_files import own_manual_folders

if TYPE_CHECKING:
    from docpeek.plugin.code import CodeSyntax, Environment


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a folder that is a package: it is installed, or has declarations."""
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


def _open(site: Detection, reader: Reader) -> SourceTree:
    from docpeek_processors.languages.typescript.modules import Modules

    return Modules(site, reader)


def _refine(
    site: Detection, catalogue: Catalogue, contents: Contents, sections: Sequence[Passage]
) -> Catalogue:
    """Add the names that the package's own examples and headings use for what it declares."""
    if not (sections or contents.entries):
        raise ProcessorInavailability(
            f"{site.root} has neither type declarations nor Markdown. Give its site's URL.",
            site.root,
        )
    aliases = usage.variables(contents, sections)
    for name, meanings in contents.aliases.items():
        aliases[name] = list(dict.fromkeys([*meanings, *aliases.get(name, ())]))
    return dataclasses.replace(
        catalogue,
        entries=[*contents.entries, *usage.named_sections(sections, contents.entries)],
        language=dataclasses.replace(catalogue.language, aliases=aliases),
    )


def _code() -> "CodeSyntax":
    from docpeek_processors.languages.typescript.references import SYNTAX

    return SYNTAX


def _environment(*arguments: Any) -> "Environment":
    from docpeek_processors.languages.typescript.environment import ProjectModules

    return ProjectModules(*arguments)


LANGUAGE = SourceLanguage(
    description="a JavaScript package's declarations and Markdown, as npm:NAME or a folder",
    domain="js",
    open=_open,
    listed_by="export",
    has_keywords=False,
    probe=_probe,
    order=45,
    manual=shipped_manual(own_manual_folders),
    refine=_refine,
    code=_code,
    environment=_environment,
)
