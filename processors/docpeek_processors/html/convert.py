"""The pipeline: find the content, clean it, mark what the dialect names, and write Markdown."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.errors import ProcessorInavailability
from docpeek.plugin import Download, Page
from docpeek_processors.html import steps
from docpeek_processors.html.blocks import Writer
from docpeek_processors.html.dialect import COMMON, Dialect
from docpeek_processors.html.inline import INLINE_TAGS, Inliner
from docpeek_processors.html.tree import attribute, parse, remove
from docpeek_processors.links import absolute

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
    has_scripts = b"<script" in download.body
    base = absolute(attribute(tree.css_first("base[href]"), "href"), url, root) or url
    for step in (*dialect.steps, steps.label_aria_tabs):
        step(tree)
    main = find_main(tree, dialect)
    if main is None:
        return None
    permalinks = {attribute(a, "href").partition("#")[2] for a in main.css("a.headerlink")}
    remove(main, _either(COMMON.drop, dialect.drop))
    steps.drop_hidden(main)
    steps.mark_line_breaks(main)
    writer = Writer(Inliner(main, base, root), _marks(main, dialect), permalinks, dialect)
    page = writer.write(main, url)
    if has_scripts and not page.lines:
        raise needs_browser(url)
    return page


def find_main(tree: LexborHTMLParser, dialect: Dialect) -> LexborNode | None:
    found = (tree.css_first(selector) for selector in (*dialect.main, *COMMON.main))
    return next((node for node in found if node is not None), None)


def needs_browser(url: str) -> ProcessorInavailability:
    return ProcessorInavailability(
        f"{url} is an empty shell that JavaScript fills, so it needs a browser. "
        "Try the site's llms.txt, its Markdown sources, or a local build.",
        url,
        "needs-browser",
    )


def _either(*selectors: str) -> str:
    return ", ".join(filter(None, selectors))


def _marks(main: LexborNode, dialect: Dialect) -> dict[int, str]:
    marks: dict[int, str] = {}
    # An inline element around a block has to be walked as a block, or the block would be flattened.
    for block in main.css(_BLOCKS):
        outer = block.parent
        while outer is not None and outer.tag in INLINE_TAGS and outer.mem_id not in marks:
            marks[outer.mem_id] = "plain"
            outer = outer.parent
    for mark in _MARKS:
        common = "" if mark == "sections" else getattr(COMMON, mark)
        if selector := _either(common, getattr(dialect, mark)):
            marks.update((node.mem_id, mark) for node in main.css(selector))
    return marks
