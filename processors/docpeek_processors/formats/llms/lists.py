"""Reads what llms.txt lists: pages, further lists, and full texts, which hold many pages."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docpeek.plugin import (
    Detection,
    DocpeekError,
    Download,
    Passage,
    Reader,
    checkpoint,
    lazy_pattern,
    markdown,
    some_of,
    urls,
)
from docpeek_processors.toolkit.links import absolute, rebase
from docpeek_processors.toolkit.plain import plain_pages

LIST, FULL = "llms.txt", "llms-full.txt"
REFUSALS = ("refused", "outside-root")  # the errors of a page that is not to be had here
_LISTS_MAX = 200
_PAGES_TRIED = 3  # to tell whether a site is a mirror
# The path of a full text, or of a numbered file that continues one
_FULL_TEXT = lazy_pattern(r"(?i)(^|/)llms[-_](full|ctx-full)\.txt(/\d+)?$")
# The path of any file that a site makes for language models, or of a piece of one
_LLMS_FILE = lazy_pattern(r"(?i)(^|/)(llms[^/]*\.txt(/\d+)?(/~part/\w+)?|_llms[^/]*/.+)$")
# The path of a shortened full text, which adds nothing
_ABRIDGED = lazy_pattern(r"(?i)(^|/)llms[-_](small|medium|ctx)\.txt$")
# A line that starts with a link
_ITEM = lazy_pattern(r"\s*([-*+]|\d+\.)? *\**\[")
# An item, a row, a heading or `Label: link`, as opposed to a sentence that has a link
_ENTRY = lazy_pattern(r"\s*+(?:[-*+] |\d+[.)] |\||##|\**\[|<?https?:|[\w *]{1,60}: *+\**\[)")
_BARE_URL = lazy_pattern(r"(?<![(\[])https?://[^\s<>()|`*]*[^\s<>()|`*.,:;]")


@dataclass
class Listing:
    """What a site's llms.txt and the lists below it name."""

    pages: list[Passage] = field(default_factory=list)  # each with its note
    texts: list[str] = field(default_factory=list)  # the paths of the full texts
    lists: list[str] = field(default_factory=list)  # and of the lists below the first
    elsewhere: list[str] = field(default_factory=list)  # the URLs of pages outside the root
    unread: list[str] = field(default_factory=list)  # the paths of the lists that are missing
    complete: bool = True


def is_llms_file(path: str) -> bool:
    """Return whether a path is that of a file that a site makes for language models."""
    return bool(_LLMS_FILE.search(path))


def page_key(path: str) -> str:
    """Return a key that is the same for a page and for its Markdown form."""
    return re.sub(r"(^|/)index$", "", re.sub(r"(\.html?|\.mdx?){1,3}$", "", urls.page_key(path)))


def is_gone(site: Detection, path: str, page: Download) -> bool:
    """Return whether what a host gave for a path is not that page.

    Hosts also answer for a missing page with their front page, an empty shell or a redirect.
    """
    actual = urls.relative(site.root, page.url)
    is_redirected = actual is None or (bool(page_key(path)) and not page_key(actual))
    is_fallback_page = page.is_html and path.endswith((".md", ".mdx")) and actual == path
    return is_redirected or is_fallback_page or plain_pages.is_empty_without_scripts(site, page)


def read_lists(root: str, reader: Reader) -> Listing:
    """Read the root's llms.txt, and the lists that it leads to."""
    listing, seen = Listing(), {LIST}
    lists = [first] if (first := reader.index(LIST)) else []
    while lists:
        links = [link for each in lists for link in _links_here(each, root, listing, reader)]
        listing.pages += [link for link in links if not is_llms_file(link.url)]
        others = {link.url: link for link in links if is_llms_file(link.url)}
        paths = [path for path in others if path not in seen and not _ABRIDGED.search(path)]
        listing.texts += filter(_FULL_TEXT.search, paths)
        paths = [path for path in paths if not _FULL_TEXT.search(path)]
        if len(paths) > (room := _LISTS_MAX - len(seen)):
            reader.warn(
                "unread-files",
                f"{root}/{LIST} leads to over {_LISTS_MAX} lists, and the rest were not read. "
                "Give the one that you need as the location.",
            )
            listing.complete, paths = False, paths[:room]
        seen.update(paths)
        lists = []
        for path, download in zip(paths, reader.index_each(paths), strict=True):
            if download and _is_list(download):
                lists.append(download)
                listing.lists.append(path)
            elif download:
                listing.pages.append(others[path])
            else:
                listing.unread.append(path)
    return listing


def warn_of_unread(listing: Listing, root: str, reader: Reader) -> None:
    """Warn of the lists that could not be read, and of listed pages outside the root."""
    if elsewhere := list(dict.fromkeys(listing.elsewhere)):
        reader.warn(
            "unread-files",
            f"{root}/{LIST} lists pages outside {root}, which were not read: "
            f"{some_of(elsewhere, 3)}. Give them, or their site, as a further location.",
        )
    if listing.unread:
        reader.warn(
            "unread-files",
            f"{root}/{LIST} leads to lists that could not be read: {some_of(listing.unread, 3)}. "
            "Give the front page of their section as a further location.",
        )


def links_in(download: Download, root: str) -> list[Passage]:
    """Return the links of a list, each with its URL, its label and its whole line."""
    stated = re.search(
        r"(?im)^[ >*_-]{0,8}Base URL:[ *_`<]{0,8}(https?://[^\s`*>]+)", download.text
    )
    base = f"{stated[1].rstrip('/')}/" if stated else download.url
    links = []
    for line in markdown.prose(download.text.splitlines()):
        checkpoint()
        written = list(markdown.links(line))
        # Beside a link, or in a sentence, a bare address is more often a service than a page.
        is_entry = not written and _ENTRY.match(line) and not re.search(r"(?i)`|base url", line)
        bare = [u for u in _BARE_URL.findall(line) if is_entry or re.search(r"\.(txt|md)\b", u)]
        for label, url in [*written, *(("", url) for url in bare)]:
            if target := absolute(url, base, root):
                links.append(Passage(target, markdown.plain_line(label), line))
    return links


def paths_of(links: list[Passage], root: str) -> list[str | None]:
    """Return each link's path below the root, or None. A mirror still lists the published URLs."""
    return rebase([link.url for link in links], root, root)


def _links_here(
    download: Download, root: str, listing: Listing, reader: Reader
) -> Iterator[Passage]:
    """Yield the files of this site that a list names, each with its note.

    Pages of other sites are added to `listing.elsewhere`.
    """
    links = links_in(download, root)
    paths = paths_of(links, root)
    is_rebased = all(urls.relative(root, link.url) is None for link in links)
    if is_rebased and any(paths) and not _is_mirror(root, list(filter(None, paths)), reader):
        paths = [None] * len(links)
    for (url, label, line), path in zip(links, paths, strict=True):
        if path is None and (_ENTRY.match(line) or url.endswith((".md", ".mdx"))):
            with contextlib.suppress(DocpeekError):  # a mail address is no page
                listing.elsewhere.append(urls.join(root, url))
        elif path is not None and urls.join(f"{root}/", path) != download.url:
            yield Passage(path, label, markdown.plain_line(line))


def _is_mirror(root: str, paths: list[str], reader: Reader) -> bool:
    """Return whether pages that are listed under another address, or their text, are here too."""
    site = Detection(root, "")
    for path in paths[:: len(paths) // _PAGES_TRIED + 1]:
        try:
            page = plain_pages.fetch_page(site, path, reader, may_be_markdown=True)
        except DocpeekError as error:
            if error.code in REFUSALS:
                continue
            return True  # a fault tells nothing, and shows when the page is read
        if page and not is_gone(site, path, page):
            return True
    return bool(reader.index(FULL))


def _is_list(download: Download) -> bool:
    """Return whether a file is mostly links.

    Some sites give the name llms.txt to a page, or to all of a section's text.
    """
    lines = [line for line in download.text.splitlines() if line.strip() and line[0] not in "#>"]
    return sum(bool(_ITEM.match(line)) for line in lines) * 2 >= len(lines)
