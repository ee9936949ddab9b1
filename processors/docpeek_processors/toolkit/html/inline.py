"""Running text: emphasis, code, links, images, mathematics and footnote marks."""

import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, limits
from docpeek.plugin.markdown import code_span, escape
from docpeek_processors.toolkit.html.steps import LINE_BREAK
from docpeek_processors.toolkit.html.tree import attribute, words
from docpeek_processors.toolkit.links import absolute

_CODE_TAGS = frozenset({"code", "kbd", "samp", "tt"})
_EMPHASIS = {
    "em": "*",
    "i": "*",
    "var": "*",
    "cite": "*",
    "strong": "**",
    "b": "**",
    "del": "~~",
    "s": "~~",
}
INLINE_TAGS = frozenset(
    {*_CODE_TAGS, *_EMPHASIS, "a", "span", "img", "sup", "sub", "math"}
    | {"abbr", "acronym", "bdi", "big", "dfn", "font", "ins", "label", "mark", "nobr", "picture"}
    | {"q", "rt", "ruby", "small", "time", "u", "wbr"}
)
_FOOTNOTE_MARKS = "a.footnote-reference, a.footnote-ref, a[data-footnote-ref], sup > a[href^='#f']"
_TEX = re.compile(r"\\[(\[](.*)\\[)\]]|\$\$?(.*?)\$\$?|(.*)", re.S)


class Inliner:
    """Renders the inline content of one page, and gathers the anchors that it passes."""

    def __init__(self, main: LexborNode, base: str, root: str) -> None:
        self._base, self._root = base, root
        self.passed: list[str] = []
        self.anchors = {
            node.mem_id: [name for key in ("id", "name") if (name := node.attrs.get(key))]
            for node in main.css("[id], a[name]")
        }
        self.formulas = {node.mem_id for node in main.css(".math, .arithmatex, math")}
        self.footnotes: dict[str, str] = {}  # by the anchor of its text: a footnote's label
        self._marks: dict[int, str] = {}
        labels: set[str] = set()
        for mark in main.css(_FOOTNOTE_MARKS):
            target = attribute(mark, "href").partition("#")[2]
            label = re.sub(r"[\s\[\]]", "", mark.text())
            if target and label and target not in self.footnotes:
                self.footnotes[target] = re.sub(r"\W", "-", target) if label in labels else label
                labels.add(label)
            if target in self.footnotes:
                self._marks[mark.mem_id] = f"[^{self.footnotes[target]}]"
        self._depth = 0
        self._within: set[str] = set()

    def descend(self, levels: int) -> None:
        self._depth += levels
        if self._depth > limits.NESTING.most:
            raise limits.NESTING.error(self._base)

    def note_anchors(self, node: LexborNode) -> None:
        """Gather the anchors in an element whose text is taken whole."""
        for inner in node.css("[id], a[name]"):
            # Every line of a highlighted listing may have one, and nothing points at those.
            self.passed += [a for a in self.anchors.get(inner.mem_id, ()) if "__code" not in a]

    def children(self, node: LexborNode, within: str = "") -> str:
        self.descend(1)
        if within:
            self._within.add(within)
        parts = []
        child = node.first_child
        while child is not None:
            parts.append(self.node(child))
            child = child.next
        self._within.discard(within)
        self._depth -= 1
        return "".join(parts)

    def node(self, node: LexborNode) -> str:
        tag = node.tag
        if tag == "-text":
            return escape(node.text_content or "")
        if not tag or tag[0] == "-":
            return ""
        checkpoint()
        identity = node.mem_id
        if identity in self.anchors:
            self.passed += self.anchors[identity]
        if identity in self.formulas:
            return f"${' '.join(tex(node).split())}$"
        if tag in _CODE_TAGS or tag == "pre":
            return self._code(node)
        if tag == "a":
            return self._marks.get(identity) or self._link(node)
        if tag == "img":
            url = absolute(attribute(node, "src"), self._base, self._root)
            alt = attribute(node, "alt")
            text = "" if alt == attribute(node, "src") else _bracketless(escape(alt))
            return f"![{text}]({url})" if url and attribute(node, "src") else text
        if (mark := _EMPHASIS.get(tag)) and mark not in self._within:
            return _around(self.children(node, mark), mark, mark)
        text = self.children(node)
        if tag == "sup" and text.strip() and not text.lstrip().startswith(("[", "\\[")):
            return f"^{text}" if text.isalnum() else f"^({text})"
        if tag == "span" and node.attrs.get("class") == "classifier":
            return f" : {text}"  # docutils leaves the colon to the style sheet
        if tag in INLINE_TAGS:
            return text
        return (
            f" • {text} " if tag == "li" else f" {text}{LINE_BREAK}" if tag == "p" else f" {text} "
        )

    def _code(self, node: LexborNode) -> str:
        raw = node.text()
        if not (text := " ".join(raw.split())):
            return " " * bool(raw)
        code, only = code_span(text), node.first_child
        if (
            only is not None
            and only.tag == "a"
            and only.next is None
            and (url := self._target(only))
        ):
            code = f"[{code}]({url})"
        return " " * raw[0].isspace() + code + " " * raw[-1].isspace()

    def _link(self, node: LexborNode) -> str:
        if not (url := self._target(node)):
            return self.children(node)
        text = self.children(node, "link")
        return _around(
            text if "`" in text or "![" in text else _bracketless(text), "[", f"]({url})"
        )

    def _target(self, link: LexborNode) -> str | None:
        href = None if "link" in self._within else link.attrs.get("href")
        return absolute(href, self._base, self._root) if href else None


def tex(node: LexborNode) -> str:
    """A formula's source, without its delimiters."""
    source = node.css_first("annotation")
    image = node.css_first("img")
    text = words(source) or attribute(image, "alt") or attribute(node, "alttext") or node.text()
    match = _TEX.fullmatch(text.strip())
    return next(filter(None, match.groups()), "").strip() if match else text


def _around(text: str, before: str, after: str) -> str:
    """Markup around the text, with its outer spaces left outside as Markdown requires."""
    core = text.strip()
    if not core:
        return text
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{before}{core}{after}{text[start + len(core) :]}"


def _bracketless(text: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text) if "[" in text or "]" in text else text
