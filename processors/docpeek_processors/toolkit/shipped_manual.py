"""Reading what a package ships as its manual: its Markdown, and a changelog of any kind."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    lazy_pattern,
)
from docpeek_processors.toolkit.data import entries_of
from docpeek_processors.toolkit.documents.pages import split, with_includes
from docpeek_processors.toolkit.documents.sections import sections_of
from docpeek_processors.toolkit.file_kinds import MARKDOWN, kind_of, warn_of_unread
from docpeek_processors.toolkit.markdown import passages_of, split_markdown

_README = "README.md"
_NO_MANUAL = lazy_pattern(r"(?i)(^|/)(licen[cs]e|third.party|notice)[^/]*$|(^|/)(__)?tests?(__)?/")
_LOG = lazy_pattern(r"(?i)(change(s|log)|history|news|release.?notes)(\.(rst|txt))?")


class ManualFolder(NamedTuple):
    """A folder in which a package may ship Markdown."""

    folder: str  # its URL
    prefix: str = ""  # what the paths of its pages start with


def manual_folders(folder: str, prefix: str = "") -> list[ManualFolder]:
    """Return a package's folder, and the hidden one that holds its notes for agents."""
    return [ManualFolder(f"{folder}/.agents", f"{prefix}_agents/"), ManualFolder(folder, prefix)]


def shipped_manual(
    folders: Callable[[Detection, Reader], Sequence[ManualFolder]],
    readme: Callable[[Detection, Reader], bytes] = lambda site, reader: b"",
) -> Processor:
    """Return the processor for a package's Markdown. `readme` gives one that is kept elsewhere."""

    def shipped(site: Detection, reader: Reader) -> Sequence[ManualFolder]:
        # A repository's documents are a site of their own.
        return [] if "checkout" in site.details else folders(site, reader)

    def readme_file(site: Detection, reader: Reader) -> Download | None:
        body = readme(site, reader)
        return Download(f"{site.root}/{_README}", body, "text/markdown") if body.strip() else None

    def download(site: Detection, path: str, reader: Reader) -> Download | None:
        if path == _README and (file := readme_file(site, reader)):
            return file
        for folder, prefix in shipped(site, reader) if _is_document(path) else ():
            inside = reader.within(folder)
            if path.startswith(prefix) and (file := inside.get(path.removeprefix(prefix))):
                filled = with_includes(file, inside)
                return Download(f"{site.root}/{path}", filled.body, filled.media_type)
        return None

    def sections(site: Detection, reader: Reader) -> list[Passage]:
        found: list[Passage] = []
        for folder, prefix in shipped(site, reader):
            paths = [p for p in reader.files(*MARKDOWN, folder=folder) if not _NO_MANUAL.search(p)]
            paths += filter(_is_log, reader.names_in(folder))
            for path, rows in sections_of(reader.within(folder), paths).items():
                found += [section.passage(prefix + path) for section in rows]
        if file := readme_file(site, reader):
            found += passages_of(_README, split_markdown(file.text, file.url, site.root))
        return found

    def catalogue(site: Detection, reader: Reader) -> Catalogue:
        found = sections(site, reader)
        pages = [section.url.partition("#")[0] for section in found]
        warn_of_unread(reader, pages)
        return Catalogue(entries_of(found), pages)

    return Processor(
        description="the Markdown in a package",
        catalogue=catalogue,
        search_index=lambda site, reader: SearchIndex(sections(site, reader)),
        download=download,
        split=split,
    )


def _is_document(path: str) -> bool:
    return path.lower().endswith(MARKDOWN) or _is_log(path.rpartition("/")[2])


def _is_log(name: str) -> bool:
    """Return whether a file is a changelog but no Markdown. In lower case it needs a suffix."""
    return bool(_LOG.fullmatch(name) and kind_of(name) and ("." in name or name[0].isupper()))
