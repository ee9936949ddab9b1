"""Manuals: of no known kind, which includes DocBook's, and those of Texinfo, LaTeX and AsciiDoc."""

import dataclasses
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from docpeek_processors.toolkit.html import objects, tree
from docpeek_processors.toolkit.html.anchors import attach_anchors, promote_bold_lines
from docpeek_processors.toolkit.html.dialect import Dialect, Step

_DOCBOOK = "book part chapter preface appendix article reference refentry refsynopsisdiv simplesect"
_NOTES = "div.note, div.tip, div.warning, div.caution, div.important"

PLAIN = Dialect(
    main=(".markdown-body", "main article:only-of-type"),
    drop=(
        "body > header, body > footer, main > footer, article > footer, body > aside, "
        "[role=navigation], [role=banner], [role=contentinfo], [role=search], #sidebar, #footer, "
        ".navheader, .navfooter, .breadcrumb, .breadcrumbs, a[href^='#']:has(> img:only-child), "
        "a[href]:has(> :is(h1, h2):only-child):has(+ :is(h1, h2)), "  # a banner above the title
        "p:has(> a[hreflang][rel=alternate]), .hash-link, .header-anchor, .anchor-link, .id_link"
    ),
    sections="section, div.section, div[class^=sect], div[class^=refsect], "
    + ", ".join(f"div.{name}" for name in _DOCBOOK.split()),
    notes=f".callout, {_NOTES}",
    labels=f":is({_NOTES}) > .title",
    steps=(objects.lay_out_functions, attach_anchors, promote_bold_lines, objects.define_terms),
)


def plain_with(
    *, main: tuple[str, ...] = (), steps: tuple[Step, ...] = (), **selectors: str
) -> Dialect:
    """The plain dialect, and what a generator has besides."""
    both: dict[str, Any] = {
        name: ", ".join(filter(None, (getattr(PLAIN, name), own)))
        for name, own in selectors.items()
    }
    return dataclasses.replace(PLAIN, main=main + PLAIN.main, steps=steps + PLAIN.steps, **both)


def _tidy_texinfo(page: LexborHTMLParser) -> None:
    tree.remove(page, "a.copiable-anchor, a.copiable-link")
    for term in page.css("dl.def > dt, dl[class*=first-def] > dt, dt[id^=index-]"):
        category = term.css_first(".category, .category-def")
        kind = tree.words(category).lower()
        if (name := tree.words(term.css_first("strong"))) and " " not in name:
            role = re.search("function|variable|command|macro|option|method|type", kind)
            is_call = f"{name} (" in tree.words(term)
            objects.define(term, [name], role[0] if role else "function" * is_call)
        if category is not None and not kind.strip(": "):
            category.decompose(recursive=False)


TEXINFO = plain_with(
    drop="div.header, div.nav-panel, table.header, table.nav-panel, "
    "table:has(> tbody > tr > td > a[title])",  # texi2html's, as no other link has a title
    summaries="table.menu, ul.section-toc, ul.mini-toc, div.contents, div.shortcontents",
    steps=(_tidy_texinfo,),
)
LATEX2HTML = plain_with(drop="div.navigation", summaries="ul.ChildLinks")


def _tidy_asciidoc(page: LexborHTMLParser) -> None:
    """An admonition is a table of its kind and its text. A listing names its language apart."""
    for note in reversed(page.css(".admonitionblock > table")):
        icon, text = note.css_first("td.icon"), note.css_first("td.content")
        if icon is not None and text is not None:
            sign = icon.css_first("[title], [alt]")
            kind = tree.words(icon) or tree.attribute(sign, "title") or tree.attribute(sign, "alt")
            text.insert_before(tree.new_element(text, "p", kind, data_label="yes"))
            tree.rewrite(note, f"{text.prev and text.prev.html}{text.inner_html}")


ASCIIDOC = plain_with(
    main=("article.doc", "body:has(> #header):has(> #content)"),
    drop="#toc, #header > .details, a.anchor, b.conum, i.conum + b",
    notes=".admonitionblock, .sidebarblock",
    labels="div[class$=block] > .title",
    steps=(_tidy_asciidoc,),
)
