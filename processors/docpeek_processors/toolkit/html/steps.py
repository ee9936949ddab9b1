"""Steps for dialects to share: edits to a page's tree that make its structure explicit."""

import re
from collections.abc import Sequence
from html import escape
from itertools import chain, repeat, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.html.cleaning import is_hidden, mark_line_breaks
from docpeek_processors.toolkit.html.dialect import NAME, ROLE
from docpeek_processors.toolkit.outline import slug


def label_tabs(page: LexborHTMLParser, group: str, labels: str, panels: str) -> None:
    """Put each tab's label before its panel, where the generator lists all the labels first.

    The arguments are selectors for a group of tabs, and for the labels and the panels inside it.
    """
    for holder in reversed(page.css(group)):  # inner groups first, so that their labels are gone
        checkpoint()
        unlabelled = [panel for panel in holder.css(panels) if "data-labelled" not in panel.attrs]
        for label, panel in zip(holder.css(labels), unlabelled, strict=False):
            panel.insert_before(tree.new_element(panel, "p", tree.words(label), data_label="yes"))
            panel.attrs["data-labelled"] = "yes"
            label.decompose(recursive=False)


# Headings and their anchors


_HEADINGS_AND_TERMS = (*tree.HEADINGS, "dt")
_VISIBLE_WITHOUT_TEXT = ("img", "svg", "pre", "table")
_TITLE_MAX = 300


def attach_anchors(page: LexborHTMLParser) -> None:
    """Move each empty anchor into the heading that it precedes, or the term whose text it opens.

    An anchor before a paragraph that is all bold makes a heading of that paragraph.
    """
    leads_to: dict[int, LexborNode | None] = {}
    terms = _terms_by_opening(page)
    for anchor in reversed(page.css("a[name], a[id], span[id]")):
        checkpoint()
        is_bare = anchor.text().strip() in ("", *tree.PERMALINK_SIGNS)
        if (
            not is_bare
            or anchor.css_matches("img")
            or tree.is_inside(anchor, (*_HEADINGS_AND_TERMS, "pre"))
        ):
            continue
        head = _heading_after(anchor, leads_to) or terms.get(anchor.mem_id)
        leads_to[anchor.mem_id] = head
        if head is not None and head.first_child is not None:
            for name in dict.fromkeys(filter(None, map(anchor.attrs.get, ("id", "name")))):
                head.first_child.insert_before(tree.new_element(head, "a", id=name))
            anchor.decompose(recursive=False)


def promote_bold_lines(page: LexborHTMLParser) -> None:
    """Turn each bold paragraph that reads as a title into a heading.

    A label or a sentence is no title.
    """
    for paragraph in page.css("p:has(> :is(b, strong):only-child):has(+ p)"):
        checkpoint()
        text = tree.words(paragraph)
        is_heading = text.count(" ") >= 2 and text[-1] not in ".:!" and _is_bold_title(paragraph)
        if is_heading and not tree.is_inside(paragraph, ("li", "dd", "td", "blockquote")):
            _make_heading(paragraph)


def _heading_after(anchor: LexborNode, known: dict[int, LexborNode | None]) -> LexborNode | None:
    """Return the heading or term that follows an anchor with nothing visible between, or None.

    `known` has the answers for later anchors.
    """
    node = _next_node(anchor)
    while node is not None:
        if node.mem_id in known:
            return known[node.mem_id]
        if node.tag in _HEADINGS_AND_TERMS:
            return node
        if node.tag in _VISIBLE_WITHOUT_TEXT or (node.text_content or "").strip():
            return None
        if node.tag == "p" and _is_bold_title(node):
            return _make_heading(node)
        is_visible = (
            node.is_element_node and node.tag not in ("script", "style") and not is_hidden(node)
        )
        node = (is_visible and node.first_child) or _next_node(node)
    return None


def _terms_by_opening(page: LexborHTMLParser) -> dict[int, LexborNode | None]:
    """Return the term for each node that opens a definition, by the node's `mem_id`.

    That is where Texinfo puts the targets of its index.
    """
    terms = {}
    for definition in page.css("dt + dd:has(> a, > span)"):
        term = tree.previous_element(definition)
        for node in definition.iter(include_text=True):
            checkpoint()
            terms[node.mem_id] = term
            if node.text().strip():
                break
    return terms


def _next_node(node: LexborNode) -> LexborNode | None:
    """Return the node that comes after this one and all of its descendants."""
    outer: LexborNode | None = node
    while outer is not None and outer.next is None:
        outer = outer.parent
    return outer and outer.next


def _is_bold_title(paragraph: LexborNode) -> bool:
    """Return whether a short paragraph starts in bold, and is all in bold or italics."""
    parts = [part for part in paragraph.iter(include_text=True) if part.text().strip()]
    is_bold = bool(parts) and parts[0].tag in ("b", "strong")
    is_all = all(part.tag in ("b", "strong", "i", "em") for part in parts)
    return is_bold and is_all and len(tree.words(paragraph)) < _TITLE_MAX


def _make_heading(paragraph: LexborNode) -> LexborNode | None:
    """Replace a paragraph with a heading of the lowest rank, and return that."""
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


# The objects that a page defines


# In characters. A shorter definition is only a detail of the text around it.
_LONG_DEFINITION = 120
_NAME_MARKUP = "strong, b, code, tt, samp, kbd, a[name]"
_BLOCKS = "p, div, pre, ul, ol, dl, table"


def define(node: LexborNode, called: Sequence[str], role: str = "") -> None:
    """Mark a heading, a term or a signature as the start of an object with these names."""
    node.attrs[NAME], node.attrs[ROLE] = "\n".join(called), role


def as_object(name: str, role: str, signature: str, anchor: str, text: str) -> str:
    """Return the HTML of an object that its page has only as a row. `text` is HTML too."""
    values = {NAME: name, ROLE: role, "id": anchor}
    attributes = " ".join(f'{key}="{escape(value)}"' for key, value in values.items())
    return f"<section><p {attributes}>{escape(signature)}</p><div>{text}</div></section>"


def lay_out_functions(page: LexborHTMLParser) -> None:
    """Turn each table whose cells hold signatures and descriptions into a definition list."""
    for table in page.css("table:has(> tbody > tr > td:first-child > p + :is(p, pre))"):
        rows = [tree.elements(row, "td") for row in tree.rows_of(table)]
        heads = [_signatures_in(cells[0]) for cells in rows if cells]
        if sum(map(bool, heads)) <= len(heads) / 2 or table.css_matches("td table, [rowspan]"):
            continue
        labels = [f"{escape(tree.words(cell))}: " for cell in table.css("tr:first-child > th")][1:]
        parts = []
        for (first, *others), signatures in zip(filter(None, rows), heads, strict=True):
            terms = signatures or tree.elements(first)[:1]
            parts += [f"<dt>{term.inner_html}</dt>" for term in terms]
            for term in terms:
                term.decompose(recursive=False)
            facts = zip(chain(labels, repeat("")), others, strict=False)
            rest = (f"<p>{label}{cell.inner_html}</p>" for label, cell in facts)
            parts.append(f"<dd>{first.inner_html}{''.join(rest)}</dd>")
        caption = "".join(f"<p data-label>{each.inner_html}</p>" for each in table.css("caption"))
        tree.rewrite(table, f"{caption}<dl>{''.join(parts)}</dl>")


def _signatures_in(cell: LexborNode) -> list[LexborNode]:
    """Return a cell's first paragraphs, as far as they are signatures of one function."""
    checkpoint()
    paragraphs = tree.elements(cell)
    name = tree.words(paragraphs[0].css_first("code, tt")) if paragraphs[1:] else ""
    is_call = re.compile(rf"{re.escape(name)} ?\(").match
    return [*takewhile(lambda p: name and is_call(tree.words(p)), paragraphs[:-1])]


def define_terms(page: LexborHTMLParser) -> None:
    """Give each name in a definition list a unit of its own, and each long definition too."""
    for listing in page.css("dl:not(.toc, .footnote, .citation, .field-list)"):
        groups = [g for g in tree.definitions_in(listing) if g[0] and not _is_link(g[0][0])]
        sizes = [sum(len(body.text().strip()) for body in bodies) for _, bodies in groups]
        is_long = sum(sizes) >= _LONG_DEFINITION * len(sizes)
        for (terms, _), size in zip(groups, sizes, strict=True):
            checkpoint()
            found = (
                [name for term in terms for name in _names_in_term(term, is_long)] if size else []
            )
            if found:
                found.sort(key=lambda name: name.startswith("-") and not name.startswith("--"))
                define(terms[0], found, names.role_of(found[0], tree.words(terms[0])))
            has_anchor = any(term.css_first("[id], a[name]") for term in terms)
            if (found or (is_long and size)) and not has_anchor:
                terms[0].attrs["id"] = f"term-{slug(found[0] if found else tree.words(terms[0]))}"


def _names_in_term(term: LexborNode, is_long: bool) -> list[str]:
    """Return the names that a term defines.

    A plain word that is set as code is a name, unless it is one of a list of briefly described
    values.
    """
    if NAME in term.attrs:
        return tree.attribute(term, NAME).split("\n")
    is_linked = term.css_first("[id], a[name]") is not None
    marks = (tree.words(node) for node in term.css(_NAME_MARKUP) if is_long or is_linked)
    marked = next((mark for mark in marks if mark and " " not in mark), "")
    mark_line_breaks(term)
    lines = tree.split_lines(term.text().replace("¶", ""))
    return [name for line in lines for name in names.names_in(line, marked)]


def _is_link(term: LexborNode) -> bool:
    """Return whether a term is a link to another page, as in a table of contents."""
    link = term.css_first("a[href]:not([href^='#'], [name], [id])")
    return link is not None and tree.words(term).endswith(tree.words(link) or "\0") and not term.id


def label_fields(page: LexborHTMLParser, selector: str) -> None:
    """Rewrite each matching list of fields, such as "Returns" and "Since", as labels with text."""
    for listing in reversed(page.css(selector)):
        checkpoint()
        parts = []
        for terms, bodies in tree.definitions_in(listing):
            label = " ".join(tree.inner(term).strip() for term in terms)
            texts = [tree.inner(body) for body in bodies]
            if len(texts) == 1 and not bodies[0].css_matches(_BLOCKS):
                parts.append(f"<p><strong>{label}</strong> {texts[0]}</p>")
            elif len(texts) == 1:
                parts.append(f"<p data-label>{label}</p> <div>{texts[0]}</div>")
            else:
                parts.append(f"<p data-label>{label}</p> <ul><li>{'<li>'.join(texts)}</ul>")
        tree.rewrite(listing, "".join(parts))
