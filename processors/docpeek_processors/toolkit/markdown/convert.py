"""The pipeline: parse the blocks, make a tree of them, clean it, and write Markdown again."""

from collections.abc import Sequence
from html import unescape
from typing import Any

from selectolax.lexbor import LexborNode

from docpeek.plugin import Page, markdown
from docpeek_processors.toolkit.html import cleaning, tree
from docpeek_processors.toolkit.html.blocks import Writer
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.inline import Inliner
from docpeek_processors.toolkit.html.selecting import tags_of
from docpeek_processors.toolkit.markdown.anchors import with_anchors
from docpeek_processors.toolkit.markdown.as_html import LINES, Renderer
from docpeek_processors.toolkit.markdown.blocks import parse_blocks
from docpeek_processors.toolkit.markdown.front_matter import split_front_matter
from docpeek_processors.toolkit.markdown.state import Blocks
from docpeek_processors.toolkit.markdown.targets import Targets
from docpeek_processors.toolkit.outline import Outline, slug, with_labels

_DIALECT = Dialect(sections="")
_NEAR_THE_TOP = 1000  # characters


class _MarkdownWriter(Writer):
    def __init__(self, inliner: Inliner, marks: dict[int, str]) -> None:
        super().__init__(inliner, marks, set(), _DIALECT, Outline())
        self._handlers |= {"lines": self._lines, "footnotes": self._named_footnote}

    def _lines(self, node: LexborNode) -> None:
        self._output.block(node.text().split("\n"))

    def _named_footnote(self, node: LexborNode) -> None:
        self._footnote(node, tree.attribute(node, "data-footnote"))

    def _title(self, node: LexborNode) -> str:
        return unescape(markdown.plain_line(tree.words(node)))


def convert(parts: Sequence[str], url: str, root: str, folder: str) -> Page:
    """A page of its parts, such as a notebook's cells. What one leaves open ends with it."""
    targets, references = Targets(url, root, folder), dict[str, Any]()
    html, renderer = _render(parts, url, targets, references)
    main = tree.parse_text(html, url).body
    assert main is not None
    marks = {}
    if renderer.has_markup:
        _label_audiences(main)
        cleaning.clean(main, tags := tags_of(html), _DIALECT)
        marks = cleaning.marks_of(main, tags, _DIALECT)
    marks |= {node.mem_id: "lines" for node in main.css(f"[{LINES}]")}
    marks |= {node.mem_id: "footnotes" for node in main.css("[data-footnote]")}
    page = _MarkdownWriter(Inliner(main, url, targets.resolve, str), marks).write(main)
    page = with_anchors(page, renderer.headings, references)
    return with_labels(page, {label: label for label in renderer.labels})


def _render(
    parts: Sequence[str], url: str, targets: Targets, references: dict[str, Any]
) -> tuple[str, Renderer]:
    """The page as HTML. The tokens are large, and are freed before that becomes a tree."""
    front, opening = split_front_matter(parts[0], url)
    env = {"references": references}
    parsed = [parse_blocks(text, url, env) for text in (opening, *parts[1:])]
    renderer = Renderer(url, targets, references, front.keywords)
    if front.title and not any(_has_title(blocks, front.title) for blocks in parsed[:2]):
        renderer.add_heading("h1", front.title)
        if front.description:
            renderer.add_text(front.description)
    written = (renderer.html_of(blocks, is_last=blocks is parsed[-1]) for blocks in parsed)
    return "".join(["<!doctype html><body>", *written]), renderer


def _has_title(blocks: Blocks, title: str) -> bool:
    """Whether the text starts with a title, so that the front matter's would be a second one."""
    for position, token in enumerate(blocks.tokens):
        if token.tag == "h1" and token.map:
            own = (blocks.tokens[position + 1] if token.nesting else token).content
            return blocks.bMarks[token.map[0]] < _NEAR_THE_TOP or slug(own) == slug(title)
    return False


def _label_audiences(main: LexborNode) -> None:
    """Say whom a part is for, as `<AppOnly>` does. A heading in it still starts a section."""
    for part in main.css("[data-only]"):
        text = f"{part.attrs['data-only']} only"
        label = tree.new_element(part, "p", text, data_label="yes")
        headings = tree.elements(part, *tree.HEADINGS)
        for heading in headings:
            heading.insert_after(label)
        blocks = [child for child in tree.elements(part) if child.text().strip()]
        if (first := part.first_child) is None or not part.css_matches("div, pre, ul, ol, table"):
            part.insert_before(f"({text}) ")
        elif not (headings and blocks[0].tag in tree.HEADINGS):
            first.insert_before(label)
            part.attrs["class"] = "" if headings else "admonition"
