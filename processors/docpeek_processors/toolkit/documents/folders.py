"""Finding the documents in a folder: a user's own, or the Markdown that a package ships."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.plugin import Detection, DocpeekError, Download, Passage, Reader
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents.pages import with_includes
from docpeek_processors.toolkit.documents.sections import sections_of
from docpeek_processors.toolkit.plain import plain_pages

# The files that any project has, and that so do not make a folder one of documents.
_PROJECT_FILES = (
    r"(?i)(^|/)(readme|licen[cs]e|copying|notice|authors|change(s|log)|contributing|code.of.conduct"
    r"|humans|security)[^/]*$"
)


def documents_in(reader: Reader, folder: str | None = None) -> list[str]:
    """Return the paths of a local folder's documents, without its llms files.

    A folder on a server cannot be listed, so it has none.
    """
    return [
        path
        for path in reader.files(*file_kinds.READ, folder=folder)
        if path.lower().endswith(file_kinds.MARKDOWN)
        or (file_kinds.kind_of(path) and file_kinds.is_for_readers(path))
        or (file_kinds.may_list_packages(path) and _is_prose((folder or "") + path, reader))
    ]


def _is_prose(url: str, reader: Reader) -> bool:
    """Return whether a file with a name such as `requirements.txt` is written in sentences."""
    try:
        file = reader.get(url)
    except DocpeekError:
        return True  # it will be named among those that cannot be read
    return bool(file and file_kinds.kind_of(url) and not file_kinds.lists_packages(file))


def is_html_site(paths: Sequence[str], front_page: Download | None) -> bool:
    """Return whether a folder with these documents is a built site.

    A built site may also hold a README, some downloads, and the sources of its pages.
    """
    html = {path for path in paths if path.lower().endswith(file_kinds.HTML)}
    if not (others := set(paths) - html):
        return True
    own = [path for path in others if not re.search(_PROJECT_FILES, path)]
    if not front_page:
        return not own and len(others) < len(html) / 4
    if len(html) == 1 or plain_pages.is_shell(front_page):
        return False
    built = set(map(file_kinds.stem, html))
    return sum(file_kinds.stem(path) not in built for path in own) < len(html) / 4


# The Markdown that a package ships as its manual


# Licences, notices and the files of tests.
_NO_MANUAL = re.compile(r"(?i)(^|/)(licen[cs]e|third.party|notice)[^/]*$|(^|/)(__)?tests?(__)?/")


class ManualFolder(NamedTuple):
    """A folder in which a package may ship Markdown."""

    folder: str  # its URL
    prefix: str = ""  # what the paths of its pages start with


def manual_folders(folder: str, prefix: str = "") -> list[ManualFolder]:
    """Return a package's folder, after the hidden one that holds its notes for agents."""
    return [ManualFolder(f"{folder}/.agents", f"{prefix}_agents/"), ManualFolder(folder, prefix)]


def shipped_sections(folders: Sequence[ManualFolder], reader: Reader) -> list[Passage]:
    """Return the sections of all the Markdown files in a package's folders."""
    sections = []
    for folder, prefix in folders:
        files = reader.files(*file_kinds.MARKDOWN, folder=folder)
        paths = [path for path in files if not _NO_MANUAL.search(path)]
        for path, found in sections_of(reader.within(folder), paths).items():
            sections += [section.passage(prefix + path) for section in found]
    return sections


def shipped_file(
    site: Detection, folders: Sequence[ManualFolder], path: str, reader: Reader
) -> Download | None:
    """Return the shipped Markdown file at a page's path, with its includes, or None."""
    for folder, prefix in folders if path.lower().endswith(file_kinds.MARKDOWN) else ():
        inside = reader.within(folder)
        if path.startswith(prefix) and (file := inside.get(path[len(prefix) :])):
            body = with_includes(file, inside).body
            return Download(f"{site.root}/{path}", body, "text/markdown")
    return None
