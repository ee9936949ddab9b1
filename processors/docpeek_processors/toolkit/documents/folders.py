"""Finding the documents in a folder, and telling a built site from a folder of documents."""

import re
from collections.abc import Sequence

from docpeek.plugin import DocpeekError, Download, Reader
from docpeek_processors.toolkit import file_kinds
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
