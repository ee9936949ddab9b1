"""Go packages, read from their source. Nothing is built."""

import dataclasses
import re
from collections.abc import Sequence

from docpeek.plugin import Catalogue, Detection, Passage, Reader, Spelling, Start
from docpeek.plugin.apis import Contents, SourceLanguage, SourceTree
from docpeek_processors.toolkit.go_modules import MANIFEST, module_path
from docpeek_processors.toolkit.shipped_manual import shipped_manual
from docpeek_processors.toolkit.source_files import SourceFolder, code_folder, own_manual_folders


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a module's folder that has more code than documents."""
    folder = code_folder(start, reader, MANIFEST, ".go")
    if not (path := folder and module_path(SourceFolder(str(folder), reader).text(MANIFEST) or "")):
        return None
    return Detection(start.url, "the folder is a Go module", path, details={"folder": str(folder)})


def _open(site: Detection, reader: Reader) -> SourceTree:
    from docpeek_processors.languages.go.packages import Packages

    return Packages(site, reader)


def _refine(
    site: Detection, catalogue: Catalogue, contents: Contents, sections: Sequence[Passage]
) -> Catalogue:
    """Deny no package of a vendored module, since only those that are in use were copied."""
    packages = [entry for entry in contents.entries if entry.role == "module"]
    if not (packages and "vendored" in site.details):
        return catalogue
    root = re.escape(packages[0].name.partition("/")[0])
    known = "|".join(re.escape(entry.name) for entry in packages)
    guess = Spelling(packages[0].url, rf"(?!(?:{known})(?:\.|$))({root}/.+)", ["/"])
    naming = dataclasses.replace(catalogue.language, spellings=[guess])
    return dataclasses.replace(catalogue, language=naming)


LANGUAGE = SourceLanguage(
    description="a Go package's source and Markdown, as go:PATH or a module's folder",
    domain="go",
    open=_open,
    has_keywords=False,
    other_separators=("/",),
    probe=_probe,
    order=66,
    manual=shipped_manual(own_manual_folders),
    refine=_refine,
)
