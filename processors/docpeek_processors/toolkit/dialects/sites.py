"""Site generators. A class name that ends in a hash is matched by its start."""

from selectolax.lexbor import LexborHTMLParser

from docpeek_processors.toolkit.dialects.manuals import plain_with
from docpeek_processors.toolkit.html import objects, steps, tree

DOCUSAURUS = plain_with(
    main=(".theme-doc-markdown",),
    notes=".theme-admonition",
    labels="[class^=admonitionHeading], [class^=codeBlockTitle]",
)


def _tidy_starlight(page: LexborHTMLParser) -> None:
    steps.label_tabs(page, "starlight-tabs", "[role=tab]", "[role=tabpanel]")
    for title in page.css(".starlight-aside__title[aria-hidden]"):
        del title.attrs["aria-hidden"]  # it is hidden only from those who hear the note's label


STARLIGHT = plain_with(
    main=("main:has(.sl-markdown-content)",),
    drop=".sl-anchor-link, .tablist-wrapper, .sl-banner, main footer.sl-flex",
    notes=".starlight-aside",
    labels=".starlight-aside__title, figure.has-title > figcaption > .title",
    steps=(_tidy_starlight,),
)


def _tidy_vitepress(page: LexborHTMLParser) -> None:
    steps.label_tabs(page, ".vp-code-group", ".tabs > label", ".blocks > div")


VITEPRESS = plain_with(
    main=("main .vp-doc", ".VPHome", ".vp-doc"),
    drop="[class*=language-] > .lang",
    notes=".custom-block",
    labels=".custom-block-title",
    steps=(_tidy_vitepress,),
)


def _tidy_hugo(page: LexborHTMLParser) -> None:
    steps.label_tabs(
        page, "div:has(> .hextra-scrollbar [role=tab])", "[role=tab]", "[role=tabpanel]"
    )


# Hugo has only its code blocks. The rest is that of the themes Docsy, Hextra and Book.
HUGO = plain_with(
    main=(".td-content", "article.markdown", "article > main > .content"),
    drop=".td-page-meta, .td-page-meta__lastmod, .reading-time, .td-heading-self-link, a.anchor",
    boxes=".book-tabs-content",
    notes=".alert, .book-hint",
    labels=".alert-heading, .book-tabs > label",
    steps=(_tidy_hugo,),
)

JUST_THE_DOCS = plain_with(
    main=("#main-content main", "#main-content"),
    drop=".anchor-heading, #markdown-toc",
    notes="p.note, p.warning, p.important, p.highlight",
)

PKGDOWN = plain_with(main=("main#main", "div.contents"), drop=".dont-index, .d-none, a.anchor")


def _tidy_documenter(page: LexborHTMLParser) -> None:
    for head in page.css(".docstring > :is(header, summary)"):
        if name := tree.words(head.css_first(".docstring-binding")):
            objects.define(head, [name], tree.words(head.css_first(".docstring-category")).lower())


DOCUMENTER = plain_with(
    main=("#documenter-page",),
    drop=".docs-heading-anchor-permalink, .docs-sourcelink, .admonition-anchor",
    sections=".docstring",
    boxes=".docstring > section",
    labels=".admonition-header",
    steps=(_tidy_documenter,),
)
