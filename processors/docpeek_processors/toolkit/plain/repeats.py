"""Removing the menus and footers that a site's pages repeat, whatever their markup."""

import dataclasses
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import Download, Reader, checkpoint
from docpeek_processors.toolkit.earlier_anchors import note_of_anchors
from docpeek_processors.toolkit.html import tree

_BLOCKS = ("div", "table", "tbody", "tr", "td", "ul", "ol", "p", "center", "address", "form")
_LANDMARKS = (b"<main", b"<article", b'role="main"')
_SENTENCE = 120  # letters that are no link's: with more, the content has begun


def without_repeats(page: Download, reader: Reader) -> Download:
    """Without the blocks of links at its start and its end that the front page has too."""
    if not page.is_html or any(mark in page.body for mark in _LANDMARKS):
        return page
    repeated = set(reader.remember("repeated", _front_blocks))
    parsed = tree.parse(page)
    if parsed.body is None:
        return page
    found: list[LexborNode] = []
    has_content = _edge(parsed.body, repeated, found, is_end=False)
    if not has_content or not _edge(parsed.body, repeated, found, is_end=True) or not found:
        return page  # it may be the front page itself
    note = note_of_anchors("".join(node.html or "" for node in found))
    for node in found:
        node.decompose(recursive=False)
    html = re.sub("<body[^<>]*>", lambda tag: tag[0] + note, parsed.html or "", count=1)
    return dataclasses.replace(page, body=html.encode(errors="replace"), charset="utf-8")


def _front_blocks(reader: Reader) -> list[str]:
    front = reader.page("")
    blocks = tree.parse(front).css(", ".join(_BLOCKS)) if front and front.is_html else []
    return [text for node in blocks if (text := _as_menu(node))]


def _as_menu(node: LexborNode) -> str:
    """Its text, if it could be one."""
    checkpoint()
    is_menu = node.css_matches("a[href]") and not node.css_matches("h1, h2, pre")
    return tree.words(node) if is_menu else ""


def _edge(node: LexborNode, repeated: set[str], found: list[LexborNode], *, is_end: bool) -> bool:
    """Gather what is repeated, from one side inwards. Returns whether the content was reached."""
    children = tree.elements(node)
    for child in reversed(children) if is_end else children:
        if child.tag in _BLOCKS and _as_menu(child) in repeated:
            if (before := tree.previous_element(child)) and before.tag in tree.HEADINGS[1:]:
                return True  # it is the text of a section, which other pages have too
            found.append(child)
        elif _is_content(child) or _edge(child, repeated, found, is_end=is_end):
            return True
    return False


def _is_content(node: LexborNode) -> bool:
    is_sentence = node.tag == "p" and len(tree.words(node)) > _SENTENCE
    return is_sentence or node.tag in (*tree.HEADINGS, "pre", "dl")
