"""A page's links, each with what the text around it says."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Download, checkpoint, markdown, urls
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.links import absolute

_HOLDERS = ("li", "dt", "dd", "tr", "p", "div", "body", *tree.HEADINGS)
_TEXT_MAX = 300
_LABEL_MAX = 200


class Link(NamedTuple):
    url: str
    label: str
    term: str = ""  # what stands before it in a back-of-the-book index
    text: str = ""  # what a list or a table says of it
    is_in_sentence: bool = False  # then its label is no title
    is_code: bool = False
    relation: str = ""


def targets_on(page: LexborHTMLParser, url: str, root: str) -> Iterator[tuple[str, str]]:
    """The label and the URL of each link."""
    return ((tree.words(node)[:_LABEL_MAX], target) for node, target in _linking(page, url, root))


def links_in(download: Download, root: str) -> list[Link]:
    """Those to the site's own pages, written from its root."""
    if not (download.is_html or download.is_markdown):
        return []
    relative = functools.cache(functools.partial(urls.relative, root))
    found = []
    for link in (_in_html if download.is_html else _in_markdown)(download, root):
        address, mark, anchor = link.url.partition("#")
        if (path := relative(address)) is not None and urls.is_page_link(path):
            found.append(link._replace(url=path + mark + anchor))
    return found


def _linking(page: LexborHTMLParser, url: str, root: str) -> Iterator[tuple[LexborNode, str]]:
    for node in page.css("a[href], frame[src], link[rel=index], link[rel=contents]"):
        checkpoint()
        href = tree.attribute(node, "href") or tree.attribute(node, "src")
        if target := absolute(href, url, root):
            yield node, target


def _in_html(download: Download, root: str) -> Iterator[Link]:
    texts: dict[int, str] = {}
    for node, target in _linking(tree.parse(download), download.url.partition("#")[0], root):
        label = tree.words(node)[:_LABEL_MAX] or tree.attribute(node, "title") * (node.tag != "a")
        holder = next((outer for outer in tree.ancestors(node) if outer.tag in _HOLDERS), node)
        if holder.mem_id not in texts:
            texts[holder.mem_id] = _text_of(holder)
        text, before = texts[holder.mem_id], node.prev and node.prev.text_content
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


def _text_of(holder: LexborNode) -> str:
    """Of an item that starts with a link, with the definition that follows a term."""
    if holder.tag not in ("li", "dt", "tr", "p"):
        return ""
    after = tree.next_element(holder) if holder.tag == "dt" else None
    parts = [holder, *([after] if after is not None and after.tag == "dd" else [])]
    plain = (part for part in parts if not part.css_matches("ul, ol, dl, table"))
    return " ".join(" ".join(p.text(separator=" ") for p in plain).split())[:_TEXT_MAX]


def _in_markdown(download: Download, root: str) -> Iterator[Link]:
    """A link that starts with a slash is written from the site's root."""
    for line in markdown.prose(download.text.splitlines()):
        for label, href in markdown.links(line):
            base = f"{root}/" if href.startswith("/") else download.url
            if target := absolute(re.sub(r"^/(?!/)", "./", href), base, root):
                yield Link(target, markdown.plain_line(label))
