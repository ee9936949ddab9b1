"""Rust crates, read from their source. Nothing is built, and no procedural macro is run."""

from docpeek.plugin import Detection, Reader, Start
from docpeek.plugin.apis import SourceLanguage, SourceTree
from docpeek_processors.toolkit.shipped_manual import shipped_manual
from docpeek_processors.toolkit.source_files import code_folder, own_manual_folders


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a library's folder that has more code than documents."""
    if not (folder := code_folder(start, reader, "Cargo.toml", ".rs")):
        return None
    from docpeek_processors.languages.rust.crates import Crate

    crate = Crate(str(folder), "", reader)
    if crate.folder.text(crate.root_file) is None:
        return None
    details = {"folder": str(folder)}
    return Detection(start.url, "the folder is a Rust crate", crate.package, crate.version, details)


def _open(site: Detection, reader: Reader) -> SourceTree:
    from docpeek_processors.languages.rust.tree import CrateTree

    return CrateTree(site, reader)


LANGUAGE = SourceLanguage(
    description="a Rust crate's source and Markdown, as cargo:NAME or a crate's folder",
    domain="rust",
    open=_open,
    has_keywords=False,
    separator="::",
    probe=_probe,
    order=67,
    manual=shipped_manual(own_manual_folders),
)
