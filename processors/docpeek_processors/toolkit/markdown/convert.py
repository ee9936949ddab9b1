"""The Markdown pipeline: parse the blocks, make an HTML tree, clean it, and write it."""

import contextlib
import tomllib
from collections.abc import Sequence
from html import unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from docpeek.plugin import DamagedData, Page, lazy_pattern, markdown
from docpeek_processors.toolkit.html import cleaning, tree
from docpeek_processors.toolkit.html.blocks import BlockWriter
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.inline import InlineWriter
from docpeek_processors.toolkit.markdown.anchors import with_anchors
from docpeek_processors.toolkit.markdown.as_html import LINES, HtmlRenderer
from docpeek_processors.toolkit.markdown.blocks import BlockState, parse_blocks
from docpeek_processors.toolkit.markdown.links import LinkResolver
from docpeek_processors.toolkit.outline import Outline, slug, with_labels
from docpeek_processors.toolkit.yaml_data import load_yaml

_DIALECT = Dialect(sections="")
_NEAR_THE_TOP = 1000  # characters


class _MarkdownWriter(BlockWriter):
    """A block writer for a tree whose text is Markdown already."""

    def __init__(self, inline: InlineWriter, kinds: dict[int, str]) -> None:
        super().__init__(inline, kinds, set(), _DIALECT, Outline())
        self._handlers |= {"lines": self._verbatim, "footnotes": self._named_footnote}

    def _verbatim(self, node: LexborNode) -> None:
        self._output.block(node.text().split("\n"))

    def _named_footnote(self, node: LexborNode) -> None:
        self._footnote(node, tree.attribute(node, "data-footnote"))

    def _title(self, node: LexborNode) -> str:
        return unescape(markdown.plain_line(tree.words(node)))


def convert(parts: Sequence[str], url: str, root: str, folder: str) -> Page:
    """Return one page made of several Markdown texts, such as a notebook's cells.

    Whatever one of the parts leaves open ends with that part.
    """
    links = LinkResolver(url, root, folder)
    html, renderer = _render(parts, url, links)
    main = tree.parse_text(html, url).body
    assert main is not None
    kinds = {}
    if renderer.has_markup:
        _label_audiences(main)
        cleaning.clean(main, _DIALECT)
        kinds = cleaning.block_kinds(main, _DIALECT)
        kinds |= {node.mem_id: "footnotes" for node in main.css("[data-footnote]")}
    kinds |= {node.mem_id: "lines" for node in main.css(f"[{LINES}]")}
    page = _MarkdownWriter(InlineWriter(main, url, links.resolve, str), kinds).write(main)
    page = with_anchors(page, renderer.headings)
    return with_labels(page, {label: label for label in renderer.labels})


def _render(parts: Sequence[str], url: str, links: LinkResolver) -> tuple[str, HtmlRenderer]:
    """Return the parts as one HTML document, with the renderer that collected their headings.

    The tokens are large, and are freed on return, before the HTML becomes a tree.
    """
    front, opening = _split_front_matter(parts[0], url)
    references: dict[str, Any] = {}  # the parser fills in the link definitions
    env = {"references": references}
    parsed = [parse_blocks(text, url, env) for text in (opening, *parts[1:])]
    renderer = HtmlRenderer(url, links, references, front.keywords)
    if front.title and not any(_has_title(blocks, front.title) for blocks in parsed[:2]):
        renderer.add_heading("h1", front.title)
        if front.description:
            renderer.add_text(front.description)
    written = (renderer.html_of(blocks, is_last=blocks is parsed[-1]) for blocks in parsed)
    return "".join(["<!doctype html><body>", *written]), renderer


def _has_title(blocks: BlockState, title: str) -> bool:
    """Return whether a text has its own title, so that the front matter's is not needed."""
    for token in blocks.tokens:
        if token.tag == "h1" and token.map:
            return blocks.bMarks[token.map[0]] < _NEAR_THE_TOP or slug(token.content) == slug(title)
    return False


def _label_audiences(main: LexborNode) -> None:
    """Label each part that is for some readers only, as in `<AppOnly>`.

    A heading inside it still starts a section.
    """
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


# Front matter


# YAML between `---` lines, or TOML between `+++` lines.
_FRONT_MATTER = lazy_pattern(
    r"\s*(---|\+\+\+)[ \t]*\n((?:.*\n){0,2000}?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
# A line such as `title: Setup` or `title = "Setup"`.
_KEY = lazy_pattern(r"""(?m)^["']?([\w-]+)["']? *[:=](?: +(.*))?$""")
_KEYWORDS = ("keywords", "keyword", "tags")


class _FrontMatter(NamedTuple):
    """What a page's front matter says about it."""

    title: str = ""
    description: str = ""
    keywords: str = ""  # separated by commas


def _split_front_matter(text: str, url: str) -> tuple[_FrontMatter, str]:
    """Return a text's front matter and the rest of it.

    Prose between two rules is no front matter.
    """
    if (
        not (block := _FRONT_MATTER.match(text))
        or (data := _load_data(block[1], block[2], url)) is None
    ):
        return _FrontMatter(), text
    data = {str(key).lower(): value for key, value in data.items()}  # as Hugo reads them
    keywords = (_text(word) for key in _KEYWORDS for word in _as_list(data.get(key)))
    front = _FrontMatter(
        _text(data.get("title")),
        _text(data.get("description")),
        ", ".join(dict.fromkeys(filter(None, keywords))),
    )
    return front, text[block.end() :]


def _as_list(value: object) -> list[object]:
    """Return a list as it is, and anything else as its comma-separated items."""
    return value if isinstance(value, list) else [*_text(value).strip("[]").split(",")]


def _text(value: object) -> str:
    """Return a scalar as one line of text, and anything else as ""."""
    return "" if value is None or isinstance(value, list | dict) else " ".join(str(value).split())


def _load_data(mark: str, source: str, url: str) -> dict[str, Any] | None:
    """Return the data of a front matter block, or None if it holds no mapping."""
    with contextlib.suppress(DamagedData, tomllib.TOMLDecodeError, RecursionError):
        data = tomllib.loads(source) if mark == "+++" else load_yaml(source, url, str)
        return data if isinstance(data, dict) else None if source.strip() else {}
    # People write `title: Setup: part one`, which is no YAML, and still mean it as a title.
    if not _KEY.match(source.lstrip()):
        return None
    return {key: value.strip(" \"'") for key, value in _KEY.findall(source)}
