"""Pages whose generator is not known: HTML in the commonest dialects, or Markdown."""

import dataclasses

from docpeek.plugin import Detection, Download, Page
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.dialects import dialect_of
from docpeek_processors.toolkit.file_kinds import checked_text
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.html.content import PLACEHOLDER
from docpeek_processors.toolkit.markdown.pages import split_markdown
from docpeek_processors.toolkit.plain.page_links import targets_on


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
        return split_markdown(checked_text(download), download.url, site.root)
    if not (page := reference_pages.split(site, download, dialect_of(download))):
        return None
    navigation = list(targets_on(tree.parse(download), page.url, site.root))
    return dataclasses.replace(page, navigation=navigation)
