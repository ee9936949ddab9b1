"""What llms.txt lists: pages, further lists, and texts that hold many pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docpeek.plugin import Download, Passage, Reader, checkpoint, markdown, urls
from docpeek_processors.toolkit.links import rebase

LIST, FULL = "llms.txt", "llms-full.txt"
_LISTS_MAX = 200
_FULL_TEXT = re.compile(r"(?i)(^|/)llms[-_](full|ctx-full)\.txt$")
_OWN_FILE = re.compile(r"(?i)(^|/)(llms[^/]*\.txt|_llms[^/]*/.+)$")
_ABRIDGED = re.compile(r"(?i)(^|/)llms[-_](small|medium|ctx)\.txt$")
_ITEM = re.compile(r"\s*([-*+]|\d+\.)? *\**\[")


@dataclass
class Listing:
    pages: list[Passage] = field(default_factory=list)  # each with its note
    texts: list[str] = field(default_factory=list)  # the paths of the full texts
    lists: list[str] = field(default_factory=list)  # and of the lists below the first
    is_whole: bool = True


def is_own_file(path: str) -> bool:
    """Whether it is one of the files that a site makes for language models."""
    return bool(_OWN_FILE.search(path))


def read_lists(root: str, reader: Reader) -> Listing:
    """The root's list, and the lists that it leads to."""
    listing, seen = Listing(), {LIST}
    lists = [first] if (first := reader.index(LIST)) else []
    while links := [link for each in lists for link in links_in(each, root)]:
        listing.pages += [link for link in links if not is_own_file(link.url)]
        others = {link.url: link for link in links if is_own_file(link.url)}
        paths = [path for path in others if path not in seen and not _ABRIDGED.search(path)]
        listing.texts += filter(_FULL_TEXT.search, paths)
        paths = [path for path in paths if not _FULL_TEXT.search(path)]
        if len(paths) > (room := _LISTS_MAX - len(seen)):
            reader.warn(
                "unread-files",
                f"{root}/{LIST} leads to over {_LISTS_MAX} lists, and the rest were not read. "
                "Give the one that you need as the location.",
            )
            listing.is_whole, paths = False, paths[:room]
        seen.update(paths)
        lists = []
        for path, download in zip(paths, reader.index_each(paths), strict=True):
            if download and _is_list(download):
                lists.append(download)
                listing.lists.append(path)
            elif download:
                listing.pages.append(others[path])
    return listing


def links_in(download: Download, root: str) -> Iterator[Passage]:
    """The files of this site that a list names, each with its note."""
    stated = re.search(
        r"(?im)^[ >*_-]{0,8}Base URL:[ *_`<]{0,8}(https?://[^\s`*>]+)", download.text
    )
    base = f"{stated[1].rstrip('/')}/" if stated else download.url
    links = []
    for line in markdown.prose(download.text.splitlines()):
        checkpoint()
        bare = [(url, url) for url in re.findall(r"(?<![(\[])https?://[^\s<>()]+\.txt\b", line)]
        for label, url in [*markdown.links(line), *bare]:
            links.append((markdown.plain_line(label), url, markdown.plain_line(line)))
    # A mirror or a folder still lists the addresses of the published site.
    paths = rebase([url for _, url, _ in links], base, root)
    for (label, _, note), path in zip(links, paths, strict=True):
        if path is not None and urls.join(f"{root}/", path) != download.url:
            yield Passage(path, label, note)


def _is_list(download: Download) -> bool:
    """Some sites give the name llms.txt to a page, or to all of a section's text."""
    lines = [line for line in download.text.splitlines() if line.strip() and line[0] not in "#>"]
    return sum(bool(_ITEM.match(line)) for line in lines) * 2 >= len(lines)
