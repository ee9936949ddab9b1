"""Finding the pages of a site that lists none: by its sitemap, its front page and its indexes."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Entry,
    Reader,
    Start,
    checkpoint,
    markdown,
    urls,
)
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.sitemaps import mapped_pages
from docpeek_processors.toolkit.unread import warn_of_unread

_HUB = (
    r"(?i)(general |full |book )?(index|(table of )?contents|site ?map|all "
    r"pages|docs|documentation)"
)
_NAVIGATION = r"(?i)next|prev|previous|up|home|skip to .*"
_HUBS_MAX = 2


class Link(NamedTuple):
    url: str
    label: str
    term: str  # what stands before it in a back-of-the-book index


def links_on(page: LexborHTMLParser, url: str, root: str) -> Iterator[Link]:
    for link in page.css("a[href]"):
        checkpoint()
        if target := absolute(tree.attribute(link, "href"), url, root):
            holder = link.parent if "indexterm" in tree.classes(link) else None
            yield Link(target, tree.words(link)[:200], tree.words(holder and holder.first_child))


def hub_links(site: Detection, reader: Reader, more: Sequence[str] = ()) -> list[Link]:
    """The links of the front page, and of the index pages that it names."""
    links = _linked(site, "", reader)
    named = [link.url.partition("#")[0] for link in links if re.fullmatch(_HUB, link.label)]
    for hub in list(dict.fromkeys(filter(urls.page_key, [*more, *named])))[:_HUBS_MAX]:
        try:
            links += _linked(site, hub, reader)
        except DocpeekError as error:
            reader.skip(error)
    return links


def catalogue(site: Detection, reader: Reader, more: Sequence[str] = ()) -> Catalogue:
    entries = [
        Entry(title, "section" if "#" in url else "page", url)
        for url, title, _ in hub_links(site, reader, more)
    ]
    files = reader.files(".html", ".htm")
    listed, is_whole = (files, True) if files else mapped_pages(site.root, reader)
    pages = [path for path in listed if path != "404.html"]
    warn_of_unread(reader, [*pages, *(entry.url.partition("#")[0] for entry in entries)])
    titled = {urls.page_key(entry.url) for entry in entries if "#" not in entry.url}
    entries += [
        Entry(_name_of(path), "page", path) for path in pages if urls.page_key(path) not in titled
    ]
    project, version = signs.project_and_version(Start(site.root, reader.page("")))
    return Catalogue(entries, pages or [""], project, version, complete=bool(pages) and is_whole)


def _name_of(path: str) -> str:
    return os.path.splitext(unquote(urls.page_key(path)).rpartition("/")[2])[0] or "index"


def _linked(site: Detection, path: str, reader: Reader) -> list[Link]:
    download = reader.page(path)
    if not (download and (download.is_html or download.is_markdown)):
        return []
    if download.is_html:
        links = links_on(tree.parse(download), download.url, site.root)
    else:
        links = _in_markdown(download, site.root)
    return [
        link._replace(url=target)
        for link in links
        if (target := urls.relative(site.root, link.url)) is not None and urls.is_page_link(target)
        if len(link.label) > 1 and not re.fullmatch(_NAVIGATION, link.label)
    ]


def _in_markdown(download: Download, root: str) -> Iterator[Link]:
    """A link that starts with a slash is written from the site's root."""
    for line in markdown.prose(download.text.splitlines()):
        for label, href in markdown.links(line):
            base = f"{root}/" if href.startswith("/") else download.url
            if target := absolute(re.sub(r"^/(?!/)", "./", href), base, root):
                yield Link(target, markdown.plain_line(label), "")
