"""The sections of many documents. Each file is parsed again only when it or an include changes."""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.plugin import Detection, Download, Page, Passage, Reader, unread_message
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents import pages
from docpeek_processors.toolkit.markdown import passages_of


class Section(NamedTuple):
    """One section of a document, as text to search."""

    fragment: str  # with its `#`; empty for the text before the first heading
    title: str
    text: str
    role: str

    def passage(self, path: str) -> Passage:
        return Passage(path + self.fragment, self.title, self.text)


Documents = dict[str, list[Section]]  # by path
# A parsed file as it is cached: the digest of its text with includes, its sections, and why it
# cannot be read, if so.
_Parsed = tuple[str, list[tuple[str, ...]], str]


def sections_of(reader: Reader, paths: Iterable[str], name: str = "documents") -> Documents:
    """Return the sections of each document, by its path below the reader's root.

    A file that cannot be read is left out with a warning. The cache keeps the last set of
    files for each `name`.
    """
    name = f"{name} in {reader.root}"
    parsed = reader.parse_each(name, paths, functools.partial(_parse, reader=reader))
    found, failures = {}, {}
    for path, (digest, rows, failure) in parsed.items():
        # `parse_each` watches only the file itself.
        if digest and (file := reader.get(path)) and digest != _with_digest(file, reader)[1]:
            reparse = functools.partial(_reparse, path)
            _, rows, failure = reader.remember(f"{name} {path}", reparse)
        if failure:
            failures[path] = failure
        elif rows:
            found[path] = list(map(Section._make, rows))
    if failures:
        reader.warn("unread-files", unread_message(str(reader.root), failures))
    return found


def _with_digest(file: Download, reader: Reader) -> tuple[Download, str]:
    """Return a file with its includes filled in, and the digest of that, or "" if it has none."""
    whole = pages.with_includes(file, reader)
    return whole, "" if whole is file else hashlib.sha256(whole.body).hexdigest()


def _reparse(path: str, reader: Reader) -> _Parsed:
    """Parse a file again, since something that it includes has changed."""
    return _parse(file, reader) if (file := reader.get(path)) else ("", [], "")


def _parse(file: Download, reader: Reader) -> _Parsed:
    """Parse one file."""
    file, digest = _with_digest(file, reader)
    if "html" in file.media_type:
        from docpeek_processors.toolkit.plain import plain_pages

        if plain_pages.is_shell(file):
            return "", [], "it needs a browser"
    try:
        page = pages.split(Detection(reader.root or "", ""), file)
    except file_kinds.Unreadable as error:
        return digest, [], error.cause
    # Text and notebooks often have no title but their file's name.
    name = "" if file.is_markdown else unquote(file.url.rpartition("/")[2])
    return digest, _rows(without_contents(page), name) if page else [], ""


def without_contents(page: Page) -> Page:
    """Return the page, without its list of documents if it is llms.txt.

    That list would match every search for one of them.
    """
    if not page.url.lower().endswith("/llms.txt"):
        return page
    lines = ["" if re.match(r"\s*[-*+] +\[", line) else line for line in page.lines]
    return dataclasses.replace(page, lines=lines)


def _rows(page: Page, name: str) -> list[tuple[str, ...]]:
    """Return the fields of a `Section` for each passage.

    A page with no heading is called `name`.
    """
    units = {f"#{unit.anchor}": unit for unit in page.units}
    return [
        (fragment, title, f"{unit.signature} {text}".lstrip(), unit.role)
        if (unit := units.get(fragment))
        else (fragment, "" if units else name, text, "page")
        for fragment, title, text in passages_of("", page)
    ]
