"""Reads the links on a site's *hubs*: its front page, its tables of contents and its indexes."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Detection, DocpeekError, Download, Reader, checkpoint, markdown, urls
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.links import absolute

_CONTAINERS = ("li", "dt", "dd", "tr", "p", "div", "body", *tree.HEADINGS)
_TEXT_MAX = 300
_LABEL_MAX = 200

# The label of a link to an index, such as "Function Index" or "All Directives"
_INDEX = (
    r"(?i)(\w+ ){0,4}index( of (all )?\w+)?|(all |list of )?(directives|symbols|keywords)"
    r"|quick[- ]reference"
)
# In the label of an index that is worth more than a table of contents
_MAIN_INDEX = r"(?i)function|concept|keyword|general|option|symbols|directives"
# The label of a link that may lead to a table of contents
_CONTENTS = r"(?i)(table of )?contents|site ?map|all (\w+ )?(manual )?pages|docs|documentation"
_CONTENTS_FILE = r"(?i)(^|[/_-])(toc|contents|sitemap)\.x?html?$"
# A label that says nothing of the link's target
_NAVIGATION = r"(?i)next|prev|previous|up|home|top|skip to .*"
_HUBS_MAX = 3


class Link(NamedTuple):
    """A link, with what the text around it says."""

    url: str
    label: str
    term: str = ""  # what stands before it in a back-of-the-book index
    text: str = ""  # what a list or a table says of it
    is_in_sentence: bool = False  # then its label is no title
    is_code: bool = False
    relation: str = ""  # its `rel`, or "frame"


def link_targets(page: LexborHTMLParser, url: str, root: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the absolute URL of each link on a page."""
    for node, target in _link_nodes(page, url, root):
        yield tree.words(node)[:_LABEL_MAX], target


def links_in(download: Download, root: str) -> list[Link]:
    """Return a page's links to the site's own pages, with their URLs relative to its root."""
    if not (download.is_html or download.is_markdown):
        return []
    relative = functools.cache(functools.partial(urls.relative, root))
    found = []
    for link in (_html_links if download.is_html else _markdown_links)(download, root):
        address, mark, anchor = link.url.partition("#")
        if (path := relative(address)) is not None and urls.is_page_link(path):
            found.append(link._replace(url=path + mark + anchor))
    return found


def _link_nodes(page: LexborHTMLParser, url: str, root: str) -> Iterator[tuple[LexborNode, str]]:
    """Yield each element that links to something, with its absolute URL."""
    for node in page.css("a[href], frame[src], link[rel=index], link[rel=contents]"):
        checkpoint()
        href = tree.attribute(node, "href") or tree.attribute(node, "src")
        if target := absolute(href, url, root):
            yield node, target


def _html_links(download: Download, root: str) -> Iterator[Link]:
    """Yield an HTML page's links, each with the text of the item that holds it."""
    texts: dict[int, str] = {}
    for node, target in _link_nodes(tree.parse(download), download.url.partition("#")[0], root):
        label = tree.words(node)[:_LABEL_MAX] or tree.attribute(node, "title") * (node.tag != "a")
        container = next((each for each in tree.ancestors(node) if each.tag in _CONTAINERS), node)
        if container.mem_id not in texts:
            texts[container.mem_id] = _item_text(container)
        text, before = texts[container.mem_id], node.prev and node.prev.text_content
        is_indexed = "indexterm" in tree.classes(node) and node.parent is not None
        yield Link(
            target,
            label,
            tree.words(node.parent and node.parent.first_child).rstrip(",") if is_indexed else "",
            text.removeprefix(label) if text.startswith(label) else "",
            not is_indexed and bool(re.search(r"[a-z]{2},?\s+$", before or "")),
            node.css_matches("code, tt"),
            "frame" if node.tag == "frame" else tree.attribute(node, "rel"),
        )


def _item_text(container: LexborNode) -> str:
    """Return the text of a list's item, a row or a paragraph; of a term, with its definition."""
    if container.tag not in ("li", "dt", "tr", "p"):
        return ""
    after = tree.next_element(container) if container.tag == "dt" else None
    parts = [container, *([after] if after is not None and after.tag == "dd" else [])]
    plain = (part for part in parts if not part.css_matches("ul, ol, dl, table"))
    return " ".join(" ".join(p.text(separator=" ") for p in plain).split())[:_TEXT_MAX]


def _markdown_links(download: Download, root: str) -> Iterator[Link]:
    """Yield the links of a Markdown page. One that starts with a slash is relative to the root."""
    for line in markdown.prose(download.text.splitlines()):
        for label, href in markdown.links(line):
            base = f"{root}/" if href.startswith("/") else download.url
            if target := absolute(re.sub(r"^/(?!/)", "./", href), base, root):
                yield Link(target, markdown.plain_line(label))


class Hub(NamedTuple):
    """A page that lists other pages."""

    path: str
    label: str  # of the link that led to it
    links: list[Link]

    @property
    def is_index(self) -> bool:
        return bool(re.fullmatch(_INDEX, self.label))


def read_hubs(site: Detection, reader: Reader, extra_hubs: Sequence[str] = ()) -> list[Hub]:
    """Return the front page, and then the best few hubs that it or one of those links to.

    `extra_hubs` are the paths of further candidates.
    """

    def build(own: Reader) -> list[tuple[str, str, list[tuple[Any, ...]]]]:
        hubs = _find_hubs(site, own, extra_hubs)
        return [(path, label, list(map(tuple, links))) for path, label, links in hubs]

    found = reader.remember(f"hubs {list(extra_hubs)}", build)
    return [Hub(path, label, list(map(Link._make, links))) for path, label, links in found]


def _find_hubs(site: Detection, reader: Reader, extra_hubs: Sequence[str]) -> list[Hub]:
    hubs = [_read_hub(site, "", "", reader)]
    requested = {""}
    while len(requested) <= _HUBS_MAX:
        candidates = [*(Link(path, "", relation="contents") for path in extra_hubs)]
        candidates += [link for hub in hubs for link in hub.links if _hub_score(link)]
        # An index of concepts or of functions says more than a list of titles.
        fresh = [link for link in candidates if urls.page_key(link.url) not in requested]
        if not (best := max(fresh, key=_hub_score, default=None)):
            break
        requested.add(urls.page_key(best.url))
        try:
            hubs.append(_read_hub(site, best.url.partition("#")[0], best.label, reader))
        except DocpeekError as error:
            reader.skip(error)
    return hubs


def hub_links(site: Detection, reader: Reader, extra_hubs: Sequence[str] = ()) -> list[Link]:
    """Return the links of all hubs that say what they lead to."""
    return [link for hub in read_hubs(site, reader, extra_hubs) for link in with_titles(hub.links)]


def with_titles(links: list[Link]) -> list[Link]:
    """Return the links whose labels say what they lead to."""
    return [
        link
        for link in links
        if len(link.label) > 1 and link.relation != "frame"
        if not re.fullmatch(_NAVIGATION, link.label)
    ]


def _hub_score(link: Link) -> int:
    """Return how good a hub a link promises to lead to, from 0, for none, to 4."""
    if link.is_in_sentence:
        return 0
    is_index = bool(re.fullmatch(_INDEX, link.label))
    if link.relation == "index" or (is_index and re.search(_MAIN_INDEX, link.label)):
        return 4
    if link.relation in ("contents", "frame") or re.search(_CONTENTS_FILE, link.url):
        return 3
    return 2 if is_index else int(bool(re.fullmatch(_CONTENTS, link.label)))


def _read_hub(site: Detection, path: str, label: str, reader: Reader) -> Hub:
    download = reader.page(path)
    return Hub(path, label, links_in(download, site.root) if download else [])
