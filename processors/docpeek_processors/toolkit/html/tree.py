"""Parsing HTML, and small questions about its nodes."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Download, limits
from docpeek_processors.toolkit.html.nesting import is_too_deep


def parse(download: Download) -> LexborHTMLParser:
    limits.PAGE.check(len(download.body), download.url)
    if is_too_deep(download.text):
        raise limits.NESTING.error(download.url)
    return LexborHTMLParser(download.text)


def attribute(node: LexborNode | None, name: str) -> str:
    return (node.attrs.get(name) if node is not None else None) or ""


def classes(node: LexborNode | None) -> list[str]:
    return attribute(node, "class").split() if node is not None and node.is_element_node else []


def words(node: LexborNode | None) -> str:
    return " ".join(node.text().split()) if node is not None else ""


def next_element(node: LexborNode) -> LexborNode | None:
    sibling = node.next
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.next
    return sibling


def elements(node: LexborNode, *tags: str) -> list[LexborNode]:
    """The child elements, or those of them that have one of the tags."""
    return [
        child for child in node.iter() if child.is_element_node and (not tags or child.tag in tags)
    ]


def remove(tree: LexborHTMLParser | LexborNode, selector: str) -> None:
    for node in tree.css(selector):
        node.decompose(recursive=False)
