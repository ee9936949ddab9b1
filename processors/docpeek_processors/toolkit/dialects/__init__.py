"""The markup of generators whose pages any processor may meet, as below an llms.txt."""

import re

from docpeek.plugin import Download
from docpeek_processors.toolkit.dialects import manuals, sites
from docpeek_processors.toolkit.html.dialect import Dialect

_BY_SIGN = (
    (rb"content=.?Docusaurus|theme-doc-markdown", sites.DOCUSAURUS),
    (rb"content=.?Starlight|sl-markdown-content", sites.STARLIGHT),
    (rb"content=.?VitePress|class=.?vp-doc", sites.VITEPRESS),
    (rb"content=.?Hugo|td-content|hextra-|book-page", sites.HUGO),
    (rb"documenter-page", sites.DOCUMENTER),
    (rb"just-the-docs", sites.JUST_THE_DOCS),
    (rb"pkgdown\.js", sites.PKGDOWN),
    (rb"content=.?(makeinfo|texi2any|texi2html)", manuals.TEXINFO),
    (rb"(?i:content)=.?LaTeX2HTML", manuals.LATEX2HTML),
    (rb"content=.?(AsciiDoc|Asciidoctor|Antora)", manuals.ASCIIDOC),
)
# Only in a tag, since a page may well be about another generator.
_IN_A_TAG = [(re.compile(rb"(?:%s)[^<>]*>" % sign), dialect) for sign, dialect in _BY_SIGN]


def dialect_of(page: Download) -> Dialect:
    return next((dialect for sign, dialect in _IN_A_TAG if sign.search(page.body)), manuals.PLAIN)
