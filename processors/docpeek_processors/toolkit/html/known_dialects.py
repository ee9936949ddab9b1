"""The dialects of common manuals and site generators, and telling which one a page has.

Any processor may meet such a page, for example below an llms.txt. A class name that ends in a hash
is matched by its start.
"""

import dataclasses
import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import Download
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.html.dialect import Dialect, Step
from docpeek_processors.toolkit.html.steps import (
    attach_anchors,
    define,
    define_terms,
    label_tabs,
    lay_out_functions,
    promote_bold_lines,
)

_DOCBOOK = "book part chapter preface appendix article reference refentry refsynopsisdiv simplesect"
_NOTES = "div.note, div.tip, div.warning, div.caution, div.important"

# The dialect of a page of no known generator. It covers DocBook too.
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
    steps=(lay_out_functions, attach_anchors, promote_bold_lines, define_terms),
)


def plain_with(
    *, main: tuple[str, ...] = (), steps: tuple[Step, ...] = (), **selectors: str
) -> Dialect:
    """Return the plain dialect, extended with a generator's own selectors and steps."""
    both: dict[str, Any] = {
        name: ", ".join(filter(None, (getattr(PLAIN, name), own)))
        for name, own in selectors.items()
    }
    return dataclasses.replace(PLAIN, main=main + PLAIN.main, steps=steps + PLAIN.steps, **both)


# Manuals


def _tidy_texinfo(page: LexborHTMLParser) -> None:
    """Remove Texinfo's permalinks, and mark the objects that its definitions name."""
    tree.remove(page, "a.copiable-anchor, a.copiable-link")
    for term in page.css("dl.def > dt, dl[class*=first-def] > dt, dt[id^=index-]"):
        category = term.css_first(".category, .category-def")
        kind = tree.words(category).lower()
        if (name := tree.words(term.css_first("strong"))) and " " not in name:
            role = re.search("function|variable|command|macro|option|method|type", kind)
            is_call = f"{name} (" in tree.words(term)
            define(term, [name], role[0] if role else "function" * is_call)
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
    """Rewrite each admonition, which is a table of its kind and its text, as a label and text."""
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


# Site generators


DOCUSAURUS = plain_with(
    main=(".theme-doc-markdown",),
    notes=".theme-admonition",
    labels="[class^=admonitionHeading], [class^=codeBlockTitle]",
)


def _tidy_starlight(page: LexborHTMLParser) -> None:
    """Label Starlight's tabs, and keep the titles of its notes."""
    label_tabs(page, "starlight-tabs", "[role=tab]", "[role=tabpanel]")
    for title in page.css(".starlight-aside__title[aria-hidden]"):
        del title.attrs["aria-hidden"]  # it is hidden only from screen readers


STARLIGHT = plain_with(
    main=("main:has(.sl-markdown-content)",),
    drop=".sl-anchor-link, .tablist-wrapper, .sl-banner, main footer.sl-flex",
    notes=".starlight-aside",
    labels=".starlight-aside__title, figure.has-title > figcaption > .title",
    steps=(_tidy_starlight,),
)


VITEPRESS = plain_with(
    main=("main .vp-doc", ".VPHome", ".vp-doc"),
    drop="[class*=language-] > .lang",
    notes=".custom-block",
    labels=".custom-block-title",
    steps=(lambda page: label_tabs(page, ".vp-code-group", ".tabs > label", ".blocks > div"),),
)


_HEXTRA_TABS = "div:has(> .hextra-scrollbar [role=tab])"
# Hugo itself marks up only code blocks. These selectors are for the themes Docsy, Hextra and Book.
HUGO = plain_with(
    main=(".td-content", "article.markdown", "article > main > .content"),
    drop=".td-page-meta, .td-page-meta__lastmod, .reading-time, .td-heading-self-link, a.anchor",
    boxes=".book-tabs-content",
    notes=".alert, .book-hint",
    labels=".alert-heading, .book-tabs > label",
    steps=(lambda page: label_tabs(page, _HEXTRA_TABS, "[role=tab]", "[role=tabpanel]"),),
)

JUST_THE_DOCS = plain_with(
    main=("#main-content main", "#main-content"),
    drop=".anchor-heading, #markdown-toc",
    notes="p.note, p.warning, p.important, p.highlight",
)

PKGDOWN = plain_with(main=("main#main", "div.contents"), drop=".dont-index, .d-none, a.anchor")


def _tidy_documenter(page: LexborHTMLParser) -> None:
    """Mark the object that each of Documenter's docstrings describes."""
    for head in page.css(".docstring > :is(header, summary)"):
        if name := tree.words(head.css_first(".docstring-binding")):
            define(head, [name], tree.words(head.css_first(".docstring-category")).lower())


DOCUMENTER = plain_with(
    main=("#documenter-page",),
    drop=".docs-heading-anchor-permalink, .docs-sourcelink, .admonition-anchor",
    sections=".docstring",
    boxes=".docstring > section",
    labels=".admonition-header",
    steps=(_tidy_documenter,),
)


# Telling the dialect


# A pattern that only a generator's pages have, with that generator's dialect.
_MARKERS = (
    (rb"content=.?Docusaurus|theme-doc-markdown", DOCUSAURUS),
    (rb"content=.?Starlight|sl-markdown-content", STARLIGHT),
    (rb"content=.?VitePress|class=.?vp-doc", VITEPRESS),
    (rb"content=.?Hugo|td-content|hextra-|book-page", HUGO),
    (rb"documenter-page", DOCUMENTER),
    (rb"just-the-docs", JUST_THE_DOCS),
    (rb"pkgdown\.js", PKGDOWN),
    (rb"content=.?(makeinfo|texi2any|texi2html)", TEXINFO),
    (rb"(?i:content)=.?LaTeX2HTML", LATEX2HTML),
    (rb"content=.?(AsciiDoc|Asciidoctor|Antora)", ASCIIDOC),
)
# A marker counts only inside a tag, since a page's text may be about another generator.
_MARKERS_IN_TAGS = [
    (re.compile(rb"(?:%s)[^<>]*>" % marker), dialect) for marker, dialect in _MARKERS
]


def dialect_of(page: Download) -> Dialect:
    """Return the dialect of the generator that made a page, or else the plain one."""
    found = (dialect for marker, dialect in _MARKERS_IN_TAGS if marker.search(page.body))
    return next(found, PLAIN)
