"""Steps that say what a page defines, for markup that does not say so in a way of its own."""

import re
from collections.abc import Sequence
from html import escape
from itertools import chain, repeat, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.html import steps, tables, tree
from docpeek_processors.toolkit.html.dialect import NAME, ROLE
from docpeek_processors.toolkit.html.output import broken_lines
from docpeek_processors.toolkit.outline import slug

_LETTERS_OF_AN_ANSWER = 120  # a shorter definition is only a detail of the text around it
_SET_AS_A_NAME = "strong, b, code, tt, samp, kbd, a[name]"
_BLOCKS = "p, div, pre, ul, ol, dl, table"


def define(node: LexborNode, called: Sequence[str], role: str = "") -> None:
    """Make a heading, a term or a signature the start of an object with these names."""
    node.attrs[NAME], node.attrs[ROLE] = "\n".join(called), role


def as_object(name: str, role: str, signature: str, anchor: str, text: str) -> str:
    """The HTML of an object, for one that its page has only as a row. `text` is HTML too."""
    values = {NAME: name, ROLE: role, "id": anchor}
    attributes = " ".join(f'{key}="{escape(value)}"' for key, value in values.items())
    return f"<section><p {attributes}>{escape(signature)}</p><div>{text}</div></section>"


def lay_out_functions(page: LexborHTMLParser) -> None:
    """Make a definition list of a table whose cells hold signatures, and paragraphs below them."""
    for table in page.css("table:has(> tbody > tr > td:first-child > p + :is(p, pre))"):
        rows = [tree.elements(row, "td") for row in tables.rows_of(table)]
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
    """Its first paragraphs, as far as they start with the name of one function."""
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
        is_long = sum(sizes) >= _LETTERS_OF_AN_ANSWER * len(sizes)
        for (terms, _), size in zip(groups, sizes, strict=True):
            checkpoint()
            found = [name for term in terms for name in _define_term(term, is_long)] if size else []
            if found:
                found.sort(key=lambda name: name.startswith("-") and not name.startswith("--"))
                define(terms[0], found, names.role_of(found[0], tree.words(terms[0])))
            has_anchor = any(term.css_first("[id], a[name]") for term in terms)
            if (found or (is_long and size)) and not has_anchor:
                terms[0].attrs["id"] = f"term-{slug(found[0] if found else tree.words(terms[0]))}"


def _define_term(term: LexborNode, is_long: bool) -> list[str]:
    """A plain word that is set as code is a name, unless it is one of a few brief values."""
    if NAME in term.attrs:
        return tree.attribute(term, NAME).split("\n")
    is_linked = term.css_first("[id], a[name]") is not None
    marks = (tree.words(node) for node in term.css(_SET_AS_A_NAME) if is_long or is_linked)
    marked = next((mark for mark in marks if mark and " " not in mark), "")
    steps.mark_line_breaks(term)
    lines = broken_lines(term.text().replace("¶", ""))
    return [name for line in lines for name in names.names_in(line, marked)]


def _is_link(term: LexborNode) -> bool:
    """As in a table of contents. A link to the term itself does not count."""
    link = term.css_first("a[href]:not([href^='#'], [name], [id])")
    return link is not None and tree.words(term).endswith(tree.words(link) or "\0") and not term.id


def label_fields(page: LexborHTMLParser, selector: str) -> None:
    """Write a list of fields, such as "Returns" and "Since", as labels with their text."""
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
