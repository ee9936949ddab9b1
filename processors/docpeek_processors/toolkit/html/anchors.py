"""Giving each anchor to the heading that it stands before, or to the term whose text it opens."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.html.dialect import NAME
from docpeek_processors.toolkit.html.hidden import is_hidden

_HEADS = (*tree.HEADINGS, "dt")
_SHOWN = ("img", "svg", "pre", "table")
_TITLE_MAX = 300


def attach_anchors(page: LexborHTMLParser) -> None:
    """An anchor before a paragraph that is all bold makes a heading of that."""
    leads_to: dict[int, LexborNode | None] = {}
    terms = _terms_by_opening(page)
    for anchor in reversed(page.css("a[name], a[id], span[id]")):
        checkpoint()
        is_bare = anchor.text().strip() in ("", *tree.PERMALINK_SIGNS)
        if not is_bare or anchor.css_matches("img") or tree.is_inside(anchor, (*_HEADS, "pre")):
            continue
        leads_to[anchor.mem_id] = head = _head_after(anchor, leads_to) or terms.get(anchor.mem_id)
        if head is not None and head.first_child is not None:
            for name in dict.fromkeys(filter(None, map(anchor.attrs.get, ("id", "name")))):
                head.first_child.insert_before(tree.new_element(head, "a", id=name))
            anchor.decompose(recursive=False)


def promote_bold_lines(page: LexborHTMLParser) -> None:
    """Authors write a small heading as a paragraph in bold. A label or a sentence is none."""
    for paragraph in page.css("p:has(> :is(b, strong):only-child):has(+ p)"):
        checkpoint()
        text = tree.words(paragraph)
        is_heading = text.count(" ") >= 2 and text[-1] not in ".:!" and _is_title(paragraph)
        if is_heading and not tree.is_inside(paragraph, ("li", "dd", "td", "blockquote")):
            _as_heading(paragraph)


def _head_after(anchor: LexborNode, known: dict[int, LexborNode | None]) -> LexborNode | None:
    node = _following(anchor)
    while node is not None:
        if node.mem_id in known:
            return known[node.mem_id]
        if node.tag in _HEADS:
            return node
        if node.tag in _SHOWN or (node.text_content or "").strip():
            return None
        if node.tag == "p" and _is_title(node):
            return _as_heading(node)
        is_seen = (
            node.is_element_node and node.tag not in ("script", "style") and not is_hidden(node)
        )
        node = (is_seen and node.first_child) or _following(node)
    return None


def _terms_by_opening(page: LexborHTMLParser) -> dict[int, LexborNode | None]:
    """The term of each node that opens a definition, where Texinfo puts an index's targets."""
    terms = {}
    for definition in page.css("dt + dd:has(> a, > span)"):
        term = tree.previous_element(definition)
        for node in definition.iter(include_text=True):
            checkpoint()
            terms[node.mem_id] = term
            if node.text().strip():
                break
    return terms


def _following(node: LexborNode) -> LexborNode | None:
    """What comes after the node and all that is in it."""
    outer: LexborNode | None = node
    while outer is not None and outer.next is None:
        outer = outer.parent
    return outer and outer.next


def _is_title(paragraph: LexborNode) -> bool:
    parts = [part for part in paragraph.iter(include_text=True) if part.text().strip()]
    is_bold = bool(parts) and parts[0].tag in ("b", "strong")
    is_all = all(part.tag in ("b", "strong", "i", "em") for part in parts)
    return is_bold and is_all and len(tree.words(paragraph)) < _TITLE_MAX


def _as_heading(paragraph: LexborNode) -> LexborNode | None:
    heading = tree.new_element(paragraph, "h6")
    heading.inner_html = tree.inner(paragraph)
    if paragraph.css_matches("i, em, var, br"):  # a synopsis, with its placeholders or its forms
        heading.attrs[NAME] = ""
    for bold in heading.css("b, strong"):
        bold.unwrap()
    paragraph.insert_before(heading)
    inserted = paragraph.prev
    paragraph.decompose(recursive=False)
    return inserted
