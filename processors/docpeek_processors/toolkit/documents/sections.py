"""The sections of many documents, each parsed again only when it or what it includes changes."""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Container, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from docpeek.plugin import Detection, Download, Page, Passage, Reader, some_of
from docpeek_processors.toolkit import file_kinds
from docpeek_processors.toolkit.documents import pages, skimming
from docpeek_processors.toolkit.markdown.pages import passages_of
from docpeek_processors.toolkit.plain import plain_pages

_SHELL = "it needs a browser"


class Section(NamedTuple):
    fragment: str  # with its `#`; empty for the text before the first heading
    title: str
    text: str
    role: str

    def passage(self, path: str) -> Passage:
        return Passage(path + self.fragment, self.title, self.text)


Documents = dict[str, list[Section]]  # by path
# As it is cached: the digest of its text with includes, its sections, and why it has none.
_Parsed = tuple[str, list[tuple[str, ...]], str]


def sections_of(reader: Reader, paths: Iterable[str], *, skim: bool = False) -> Documents:
    """By path below the reader's root. A file that cannot be read is left out with a warning.

    A skimmed section has a number for an anchor, and is only roughly right.
    """
    name = f"{'skimmed ' * skim}documents in {reader.root}"
    parsed = reader.parse_each(name, paths, functools.partial(_parse, reader=reader, skim=skim))
    found, flaws = {}, []
    for path, (digest, rows, flaw) in parsed.items():
        # `parse_each` watches only the file itself.
        if digest and (file := reader.get(path)) and digest != _filled(file, reader)[1]:
            reparse = functools.partial(_reparse, path, skim)
            _, rows, flaw = reader.remember(f"{name} {path}", reparse)
        if flaw == _SHELL and _stands_for_others(path, parsed):
            continue
        if flaw:
            flaws.append(f"{unquote(path)} ({flaw})")
        elif rows:
            found[path] = list(map(Section._make, rows))
    if flaws:
        reader.warn(
            "unread-files",
            f"These files of {reader.root} cannot be read, and were not searched: "
            f"{some_of(flaws)}. Mend them, or rename them.",
        )
    return found


def _stands_for_others(shell: str, paths: Container[str]) -> bool:
    """A front page is there to show the other documents, and any page its Markdown twin."""
    twins = file_kinds.twins_of(shell)
    return "/index.htm" in f"/{shell}" or any(twin in paths for twin in twins)


def _filled(file: Download, reader: Reader) -> tuple[Download, str]:
    whole = pages.with_includes(file, reader)
    return whole, "" if whole is file else hashlib.sha256(whole.body).hexdigest()


def _reparse(path: str, skim: bool, reader: Reader) -> _Parsed:
    return _parse(file, reader, skim) if (file := reader.get(path)) else ("", [], "")


def _parse(file: Download, reader: Reader, skim: bool) -> _Parsed:
    file, digest = _filled(file, reader)
    if "html" in file.media_type and plain_pages.is_shell(file):
        return "", [], _SHELL
    try:
        if skim and (kind := pages.readable_kind_of(file)) in skimming.KINDS:
            found = enumerate(skimming.skim(file.text, kind))
            return digest, [(f"#{n}", title, text, "rough") for n, (title, text) in found], ""
        page = pages.split(Detection(reader.root or "", ""), file)
    except pages.Unreadable as error:
        return digest, [], error.cause
    # Text and notebooks often have no title but their file's name.
    name = "" if file.is_markdown else unquote(file.url.rpartition("/")[2])
    return digest, _rows(without_contents(page), name) if page else [], ""


def without_contents(page: Page) -> Page:
    """The list of documents in llms.txt would match every search for one of them."""
    if not page.url.lower().endswith("/llms.txt"):
        return page
    lines = ["" if re.match(r"\s*[-*+] +\[", line) else line for line in page.lines]
    return dataclasses.replace(page, lines=lines)


def _rows(page: Page, name: str) -> list[tuple[str, ...]]:
    units = {f"#{unit.anchor}": unit for unit in page.units}
    return [
        (fragment, title, f"{unit.signature} {text}".lstrip(), unit.role)
        if (unit := units.get(fragment))
        else (fragment, "" if units else name, text, "page")
        for fragment, title, text in passages_of("", page)
    ]
