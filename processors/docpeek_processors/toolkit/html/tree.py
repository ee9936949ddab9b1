"""Parsing HTML into a tree, and helpers that read and edit its nodes."""

import functools
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import Download, checkpoint, lazy_pattern, limits

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
PERMALINK_SIGNS = ("¶", "§", "#", "🔗")
LINE_BREAK = "\u2028"  # stands for a `<br>` in a node's text
NOT_SHOWN = "(Not shown: "  # how an omission note starts


def parse(download: Download) -> LexborHTMLParser:
    """Return the tree of a downloaded page. Raise if it is too large or too deeply nested."""
    limits.PAGE.check(len(download.body), download.url)
    return parse_text(download.text, download.url)


def parse_text(html: str, url: str) -> LexborHTMLParser:
    """Return the tree of some HTML. Raise if it is too deeply nested."""
    if is_too_deep(html):
        raise limits.NESTING.error(url)
    tree = LexborHTMLParser(html)
    if "$R" in html:
        _place_streamed_content(tree, html)
    if "email-protection" in html or "data-cfemail" in html:
        _unmask_addresses(tree)
    return tree


def balance_tags(html: str, url: str) -> str:
    """Return some HTML with every element closed, so that it cannot swallow what follows."""
    piece = parse_text(f"<!doctype html><body>{html}", url)
    remove(piece, "script")  # or the page may pass for one that needs a browser
    return inner(piece.body)


# Reading nodes


def attribute(node: LexborNode | None, name: str) -> str:
    """Return an attribute's value, or "" if the node or the attribute is missing."""
    # `attrs.get` would raise and catch an exception, which is slower.
    return (node is not None and name in (attrs := node.attrs) and attrs[name]) or ""


def classes(node: LexborNode | None) -> list[str]:
    return attribute(node, "class").split() if node is not None and node.is_element_node else []


def words(node: LexborNode | None) -> str:
    """Return a node's text with its white space collapsed, or "" for no node."""
    return " ".join(node.text().split()) if node is not None else ""


def split_lines(text: str) -> list[str]:
    """Return the non-empty lines that a text's `<br>`s make, with white space collapsed."""
    return [line for part in text.split(LINE_BREAK) if (line := " ".join(part.split()))]


def inner(node: LexborNode | None) -> str:
    """Return a node's inner HTML, or "" for no node."""
    return (node.inner_html if node is not None else None) or ""


def has_text(node: LexborNode) -> bool:
    """Return whether a node has any text besides white space."""
    return not node.is_comment_node and bool(node.text().strip())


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
    """Yield the nodes on one side of a node, nearest first. Text nodes are included."""
    while (node := getattr(node, way)) is not None:
        yield node


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements around a node, nearest first."""
    outer = node.parent
    while outer is not None and outer.is_element_node:
        yield outer
        outer = outer.parent


def is_inside(node: LexborNode, tags: Container[str | None]) -> bool:
    """Return whether any ancestor of the node has one of the tags."""
    return any(outer.tag in tags for outer in ancestors(node))


def outermost(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """Return those of the nodes that lie inside none of the others.

    They must come in document order.
    """
    kept: dict[int, LexborNode] = {}
    for node in nodes:
        checkpoint()
        if not any(outer.mem_id in kept for outer in ancestors(node)):
            kept[node.mem_id] = node
    return list(kept.values())


def elements(node: LexborNode, *tags: str) -> list[LexborNode]:
    """Return a node's child elements, or only those that have one of the tags."""
    return [
        child for child in node.iter() if child.is_element_node and (not tags or child.tag in tags)
    ]


def definitions_in(node: LexborNode) -> Iterator[tuple[list[LexborNode], list[LexborNode]]]:
    """Yield each run of terms in a definition list, with the definitions that follow it."""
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


def rows_of(table: LexborNode) -> list[LexborNode]:
    """Return a table's rows, without those of the tables inside it."""
    return [
        row for part in elements(table, "thead", "tbody", "tfoot") for row in elements(part, "tr")
    ]


# Editing nodes


def new_element(beside: LexborNode, tag: str, text: str = "", **attributes: str) -> LexborNode:
    """Return a new, unattached element for the page that `beside` is on.

    An underscore in an attribute's name stands for a hyphen.
    """
    node: LexborNode = beside.parser.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name.replace("_", "-")] = value
    if text:
        node.insert_child(text)
    return node


def rewrite(node: LexborNode, html: str) -> None:
    """Replace a node with a `div` that holds the given HTML."""
    holder = new_element(node, "div")
    holder.inner_html = html
    node.replace_with(holder)


def remove(tree: LexborHTMLParser | LexborNode, selector: str) -> None:
    """Remove every element that matches the selector."""
    for node in tree.css(selector):
        node.decompose(recursive=False)


def remove_keeping_anchors(node: LexborNode) -> None:
    """Remove a node. If it is a link or a span, such as a line number, keep its anchors."""
    for named in node.css("[id]") if node.tag in ("a", "span") else ():
        node.insert_before(new_element(node, "a", id=named.id or ""))
    node.decompose(recursive=False)


def omission_note(what: str) -> str:
    """Return the note that stands for something that cannot be shown as text."""
    return f"{NOT_SHOWN}{what})"


# Estimating the depth of a page before it is parsed


_DEPTH_MAX = 2000  # far above the limit on content, since this is only an estimate
_HARMLESS_TAG_COUNT = 30_000  # so few are parsed within a second, however deep
# A comment, a whole script, style or text area, or a tag. A tag's groups are the slash of `</a>`,
# its name, and the end of `<a/>`.
_TAG = lazy_pattern(
    r"(?s)<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"|(/?)([a-z][^\s/<>]*+)(?:[^<>]*+(?<=/)(>))?)"
)
_VOID_TAGS = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()
)
# Each of these is ended by the next one of its kind.
_OPTIONAL_END_TAGS = frozenset("a colgroup dd dt li option p rp rt tbody td th thead tr".split())


def is_too_deep(html: str) -> bool:
    """Return whether some HTML nests too deeply to be parsed in reasonable time.

    The parser's work grows with the square of the depth, and nothing can interrupt it.
    """
    tags = html.count("<")
    unclosed = tags - 2 * html.count("</")
    return (tags > _HARMLESS_TAG_COUNT or unclosed > _DEPTH_MAX) and _exceeds_depth_limit(html)


@functools.lru_cache(maxsize=1)  # recognising and converting a page parse it several times
def _exceeds_depth_limit(html: str) -> bool:
    """Return whether more than `_DEPTH_MAX` elements are ever open at once."""
    stack: list[str] = []
    open_counts = Counter[str]()
    for number, (_, closes, tag, closes_itself) in enumerate(_TAG.findall(html.lower())):
        if not number % 10_000:
            checkpoint()
        if closes:
            while open_counts[tag]:
                open_counts[last := stack.pop()] -= 1
                if last == tag:
                    break
        elif tag and not (
            tag in _VOID_TAGS
            or (tag in _OPTIONAL_END_TAGS and open_counts[tag])
            or (closes_itself and (open_counts["svg"] or open_counts["math"]))
        ):
            stack.append(tag)
            open_counts[tag] += 1
            if len(stack) > _DEPTH_MAX:
                return True
    return False


# Doing what two common scripts would do in a browser, without running them


# React sends late content in a hidden element, and then a call that names the content and its
# place: `$RC("place", "content")` or `$RS("content", "place")`.
_SWAP_CALL = lazy_pattern(r'\$R(?:[CR]\("([^"]+)", *"([^"]+)"|S\("([^"]+)", *"([^"]+)")')
_MASKED_LINK = "/cdn-cgi/l/email-protection#"


def _place_streamed_content(tree: LexborHTMLParser, html: str) -> None:
    """Move the content that React streamed late to where it belongs."""
    places = {late or segment: slot or gap for slot, late, segment, gap in _SWAP_CALL.findall(html)}
    nodes = {node.id: node for node in tree.css("[id]")}
    # Content is copied, and may itself hold the place of later content, so the last goes first.
    for name, content in reversed(nodes.items()):
        checkpoint()
        if name in places and (slot := nodes.get(places[name])) and slot.tag == "template":
            _remove_fallback(slot)
            for child in list(content.iter(include_text=True)):
                slot.insert_before(child)
            content.decompose(recursive=False)


def _remove_fallback(slot: LexborNode) -> None:
    """Remove what React shows while it waits for content.

    That lies between comments, which nest.
    """
    depth = int(slot.prev is not None and slot.prev.html == "<!--$?-->")
    while depth and (node := slot.next) is not None:
        mark = (node.html or "") if node.tag == "-comment" else ""
        depth += mark.startswith("<!--$") - (mark == "<!--/$-->")
        node.decompose(recursive=False)


def _unmask_addresses(tree: LexborHTMLParser) -> None:
    """Restore what Cloudflare masked as an e-mail address, which may be `package@1.2.3`."""
    for link in tree.css(f'a[href*="{_MASKED_LINK}"]'):
        if address := _unmask((link.attrs["href"] or "").partition(_MASKED_LINK)[2]):
            link.attrs["href"] = f"mailto:{address}"
    for node in reversed(tree.css("[data-cfemail]")):
        if address := _unmask(node.attrs["data-cfemail"] or ""):
            node.replace_with(address)


def _unmask(digits: str) -> str:
    """Return the text of a masked address, or "". The first byte is the XOR key of the others."""
    if not re.fullmatch("(?:[0-9a-fA-F]{2})+", digits):
        return ""
    key, *masked = bytes.fromhex(digits)
    return bytes(byte ^ key for byte in masked).decode(errors="replace")
