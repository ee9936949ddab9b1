"""Parsing HTML, and small questions about its nodes."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Download, checkpoint, limits
from docpeek_processors.toolkit.html import scripted
from docpeek_processors.toolkit.html.nesting import is_too_deep

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PERMALINK_SIGNS = ("¶", "§", "#", "🔗")
LINE_BREAK = "\u2028"  # what stands for a `<br>` in a node's text


def parse(download: Download) -> LexborHTMLParser:
    limits.PAGE.check(len(download.body), download.url)
    return parse_text(download.text, download.url)


def parse_text(html: str, url: str) -> LexborHTMLParser:
    if is_too_deep(html):
        raise limits.NESTING.error(url)
    tree = LexborHTMLParser(html)
    scripted.finish(tree, html)
    return tree


def balanced(html: str, url: str) -> str:
    """A piece of HTML with all that it opens closed, so that it cannot take in what follows."""
    piece = parse_text(f"<!doctype html><body>{html}", url)
    remove(piece, "script")  # or the page may pass for one that needs a browser
    return inner(piece.body)


def attribute(node: LexborNode | None, name: str) -> str:
    return (node.attrs.get(name) if node is not None else None) or ""


def classes(node: LexborNode | None) -> list[str]:
    return attribute(node, "class").split() if node is not None and node.is_element_node else []


def words(node: LexborNode | None) -> str:
    return " ".join(node.text().split()) if node is not None else ""


def inner(node: LexborNode | None) -> str:
    """The HTML of what it holds."""
    return (node.inner_html if node is not None else None) or ""


def next_element(node: LexborNode) -> LexborNode | None:
    sibling = node.next
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.next
    return sibling


def previous_element(node: LexborNode) -> LexborNode | None:
    sibling = node.prev
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.prev
    return sibling


def siblings(node: LexborNode, way: Literal["prev", "next"]) -> Iterator[LexborNode]:
    """The nodes on one side of a node, text included, nearest first."""
    while (node := getattr(node, way)) is not None:
        yield node


def is_filled(node: LexborNode) -> bool:
    """Whether a node has any text besides white space."""
    return not node.is_comment_node and bool(node.text().strip())


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The elements around a node, nearest first."""
    outer = node.parent
    while outer is not None and outer.is_element_node:
        yield outer
        outer = outer.parent


def is_inside(node: LexborNode, tags: Container[str | None]) -> bool:
    return any(outer.tag in tags for outer in ancestors(node))


def outermost(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """Of nodes in the order of the page, those that lie in none of the others."""
    kept: dict[int, LexborNode] = {}
    for node in nodes:
        checkpoint()
        if not any(outer.mem_id in kept for outer in ancestors(node)):
            kept[node.mem_id] = node
    return list(kept.values())


def new_element(beside: LexborNode, tag: str, text: str = "", **attributes: str) -> LexborNode:
    """An element for the same page. An underscore in an attribute's name is a hyphen."""
    node: LexborNode = beside.parser.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name.replace("_", "-")] = value
    if text:
        node.insert_child(text)
    return node


def elements(node: LexborNode, *tags: str) -> list[LexborNode]:
    """The child elements, or those of them that have one of the tags."""
    return [
        child for child in node.iter() if child.is_element_node and (not tags or child.tag in tags)
    ]


def definitions_in(node: LexborNode) -> Iterator[tuple[list[LexborNode], list[LexborNode]]]:
    """Each run of terms in a definition list, with the definitions that follow it."""
    terms: list[LexborNode] = []
    bodies: list[LexborNode] = []
    for child in elements(node):
        for part in (elements(child, "dt", "dd") if child.tag == "div" else None) or [child]:
            if part.tag == "dt" and bodies:
                yield terms, bodies
                terms, bodies = [], []
            (terms if part.tag == "dt" else bodies).append(part)
    if terms or bodies:
        yield terms, bodies


def rewrite(node: LexborNode, html: str) -> None:
    """Put a `div` with this content in a node's place."""
    holder = new_element(node, "div")
    holder.inner_html = html
    node.replace_with(holder)


def remove(tree: LexborHTMLParser | LexborNode, selector: str) -> None:
    for node in tree.css(selector):
        node.decompose(recursive=False)


def remove_but_anchors(node: LexborNode) -> None:
    """A line's number may be its anchor, which stays."""
    for named in node.css("[id]") if node.tag in ("a", "span") else ():
        node.insert_before(new_element(node, "a", id=named.id or ""))
    node.decompose(recursive=False)
