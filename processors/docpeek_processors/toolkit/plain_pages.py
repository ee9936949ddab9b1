"""Pages whose generator is not known: HTML in the commonest dialects, or Markdown."""

import dataclasses

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import Detection, Download, Page
from docpeek_processors.toolkit.html import steps, tree
from docpeek_processors.toolkit.html.content import PLACEHOLDER
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.hubs import links_on
from docpeek_processors.toolkit.markdown.pages import split_markdown

_DOCBOOK = "book part chapter preface appendix article reference refentry refsynopsisdiv simplesect"


def _label_tabs(page: LexborHTMLParser) -> None:
    steps.label_tabs(page, ".vp-code-group", ".tabs > label", ".blocks > div")


_DIALECT = Dialect(
    main=(
        ".theme-doc-markdown",
        ".vp-doc",
        ".markdown-body",
        ".sl-markdown-content",
        "main article:only-of-type",
    ),
    drop=(
        "body > header, body > footer, main > footer, article > footer, body > aside, "
        "[role=navigation], [role=banner], [role=contentinfo], [role=search], #sidebar, "
        ".navheader, .navfooter, .breadcrumb, .breadcrumbs, "
        ".hash-link, .header-anchor, .anchor-link, .id_link, [class*=language-] > .lang"
    ),
    sections="section, div.section, div[class^=sect], div[class^=refsect], "
    + ", ".join(f"div.{name}" for name in _DOCBOOK.split()),
    notes=(
        ".theme-admonition, .custom-block, .callout, div.note, div.tip, div.warning, div.caution, "
        "div.important"
    ),
    labels=(
        "[class^=admonitionHeading], .custom-block-title, "
        ":is(div.note, div.tip, div.warning, div.caution, div.important) > .title"
    ),
    steps=(_label_tabs,),
)


def is_shell(download: Download) -> bool:
    """Whether the page shows next to nothing until its scripts have run."""
    if b"<script" not in download.body:
        return False
    page = tree.parse(download)
    tree.remove(page, "script, style, noscript, template, a[href^='#/']")  # a script's own routes
    text = tree.words(page.body)
    has_content = page.css_first("a[href], h1, p") is not None and not PLACEHOLDER.fullmatch(text)
    return len(text) < 40 and not has_content


def split(site: Detection, download: Download) -> Page | None:
    if download.is_markdown:
        return split_markdown(download.text, download.url, site.root)
    if not (page := split_html(download, site.root, _DIALECT)):
        return None
    links = links_on(tree.parse(download), page.url, site.root)
    return dataclasses.replace(page, navigation=[(link.label, link.url) for link in links])
