"""The pipeline: find the content, clean it, mark what the dialect names, and write Markdown."""

import functools

from docpeek.plugin import Download, Page
from docpeek_processors.toolkit.html import cleaning, content, formulas, steps
from docpeek_processors.toolkit.html.blocks import Writer
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.inline import Inliner
from docpeek_processors.toolkit.html.selecting import tags_of
from docpeek_processors.toolkit.html.tree import attribute, parse
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.outline import Outline


def split_html(download: Download, root: str, dialect: Dialect) -> Page | None:
    """An HTML page as Markdown with its units; None if the file is not HTML."""
    if not download.is_html:
        return None
    tree, url = parse(download), download.url.partition("#")[0]
    tags = tags_of(html := download.text)
    stated = attribute(tree.css_first("base[href]") if "<base" in tags else None, "href")
    resolve = functools.partial(absolute, base=absolute(stated, url, root) or url, root=root)
    for step in dialect.steps:
        step(tree)
    if dialect.steps:  # they may have added what a selector looks for
        tags = tags_of(html := tree.html or "")
    if "checkbox" in tags and ("task-list" in tags or "disabled" in tags):
        steps.show_checkboxes(tree)
    if "tablist" in tags:
        steps.label_tabs(tree, ":has(> [role=tablist])", "[role=tab]", "[role=tabpanel]")
    if (main := content.find_main(tree, tags, dialect)) is None:
        return Page(url, [], [], {})  # a set of frames
    permalinks = {attribute(a, "href").partition("#")[2] for a in main.css("a.headerlink")}
    cleaning.clean(main, tags, dialect)
    formulas.mark_delimited(main, html)
    marks = cleaning.marks_of(main, tags, dialect)
    outline = Outline(document_prefix="document-")
    page = Writer(Inliner(main, url, resolve), marks, permalinks, dialect, outline).write(main)
    if "<script" in tags and (not page.lines or content.awaits_script(main)):
        raise content.needs_browser(url)
    return Page(url, [], [], {}) if content.is_navigation(main) else page
