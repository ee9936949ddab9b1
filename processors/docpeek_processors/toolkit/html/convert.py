"""The pipeline: find the content, clean it, mark what the dialect names, and write Markdown."""

import functools
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import Download, Page, ProcessorInavailability
from docpeek_processors.toolkit.html import steps
from docpeek_processors.toolkit.html.blocks import Writer
from docpeek_processors.toolkit.html.dialect import COMMON, Dialect
from docpeek_processors.toolkit.html.inline import INLINE_TAGS, Inliner
from docpeek_processors.toolkit.html.tree import attribute, parse
from docpeek_processors.toolkit.links import absolute

# In rising precedence.
_MARKS = (
    "sections",
    "boxes",
    "notes",
    "openers",
    "labels",
    "object_headings",
    "declarations",
    "signatures",
)
_BLOCKS = "div, p, pre, table, ul, ol, dl, h1, h2, h3, h4, h5, h6"


def split_html(download: Download, root: str, dialect: Dialect) -> Page | None:
    """An HTML page as Markdown with its units; None if the file is not HTML."""
    if not download.is_html:
        return None
    tree, url = parse(download), download.url.partition("#")[0]
    html = download.text.encode(errors="replace")  # bytes are searched much faster
    base = (
        absolute(
            attribute(tree.css_first("base[href]") if b"<base" in html else None, "href"), url, root
        )
        or url
    )
    for step in dialect.steps:
        step(tree)
    if dialect.steps:  # they may have added what a selector looks for
        html = (tree.html or "").encode(errors="replace")
    if b"checkbox" in html and (b"task-list" in html or b"disabled" in html):
        steps.show_checkboxes(tree)
    if b"tablist" in html:
        steps.label_tabs(tree, ":has(> [role=tablist])", "[role=tab]", "[role=tabpanel]")
    found = (tree.css_first(one) for one in (*dialect.main, *COMMON.main) if _present(one, html))
    if (main := next((node for node in found if node is not None), None)) is None:
        return None
    permalinks = {attribute(a, "href").partition("#")[2] for a in main.css("a.headerlink")}
    for node in _select(main, html, COMMON.drop, dialect.drop):
        node.decompose(recursive=False)
    steps.drop_hidden(main)
    steps.mark_line_breaks(main)
    writer = Writer(Inliner(main, base, root), _marks(main, html, dialect), permalinks, dialect)
    page = writer.write(main, url)
    if b"<script" in html and not page.lines:
        raise needs_browser(url)
    return page


def needs_browser(url: str) -> ProcessorInavailability:
    return ProcessorInavailability(
        f"{url} is an empty shell that JavaScript fills, so it needs a browser. "
        "Try the site's llms.txt, its Markdown sources, or a local build.",
        url,
        "needs-browser",
    )


def _select(main: LexborNode, html: bytes, *selectors: str) -> list[LexborNode]:
    wanted = _present(", ".join(selectors), html)
    return main.css(wanted) if wanted else []


def _present(selector: str, html: bytes) -> str:
    """Each selector costs a walk of the tree, so those whose class the page lacks are left out."""
    return ", ".join(one for one, word in _alternatives(selector) if word in html)


@functools.cache
def _alternatives(selector: str) -> list[tuple[str, bytes]]:
    """The parts of a selector list, each with a word that a matching page must have."""
    parts = [part.strip() for part in re.findall(r"(?:[^,(\[]|\([^)]*\)+|\[[^\]]*\])+", selector)]
    words = (re.match(r"\w*(?:[.#]|\[[\w-]+\^?=)([\w-]+)", part) for part in parts)
    return [
        (part, word[1].encode() if word else b"")
        for part, word in zip(parts, words, strict=True)
        if part
    ]


def _marks(main: LexborNode, html: bytes, dialect: Dialect) -> dict[int, str]:
    marks: dict[int, str] = {}
    # An inline element around a block has to be walked as a block, or the block would be flattened.
    for block in main.css(_BLOCKS):
        outer = block.parent
        while outer is not None and outer.tag in INLINE_TAGS and outer.mem_id not in marks:
            marks[outer.mem_id] = "plain"
            outer = outer.parent
    for mark in _MARKS:
        common = "" if mark == "sections" else getattr(COMMON, mark)
        marks.update(
            (node.mem_id, mark) for node in _select(main, html, common, getattr(dialect, mark))
        )
    return marks
