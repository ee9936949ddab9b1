"""Running text: emphasis, code, links, images, mathematics and footnote marks."""

import functools
import re
from collections.abc import Callable, Sequence

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, limits
from docpeek.plugin.markdown import code_span, escape
from docpeek_processors.toolkit.html import formulas
from docpeek_processors.toolkit.html.tree import LINE_BREAK, attribute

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
    {*_CODE_TAGS, *_EMPHASIS, "a", "span", "img", "sup", "sub"}
    | {"abbr", "acronym", "bdi", "big", "dfn", "font", "ins", "label", "mark", "nobr", "picture"}
    | {"q", "rt", "ruby", "small", "time", "u", "wbr"}
)
_FOOTNOTE_MARKS = "a.footnote-reference, a.footnote-ref, a[data-footnote-ref], sup > a[href^='#f']"
_SIMPLE_CODE = re.compile(r"`[^`]+`")


class Inliner:
    """Renders the inline content of one page, and gathers the anchors that it passes."""

    def __init__(
        self,
        main: LexborNode,
        url: str,
        resolve: Callable[[str], str | None],
        as_markdown: Callable[[str], str] = escape,
    ) -> None:
        """`resolve` makes a link absolute, and `as_markdown` writes a node of text."""
        self.url, self._resolve, self._as_markdown = url, functools.cache(resolve), as_markdown
        self.passed: list[str] = []
        self.anchors = {
            node.mem_id: list(filter(None, (node.id, node.attrs.get("name"))))
            for node in main.css("[id], a[name]")
        }
        self.formulas = {node.mem_id for node in main.css(f"[{formulas.MARK}]")}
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
            raise limits.NESTING.error(self.url)

    def note_anchors(self, node: LexborNode) -> None:
        """Gather the anchors in an element whose text is taken whole."""
        for inner in node.css("[id], a[name]"):
            # Every line of a highlighted listing may have one, and nothing points at those.
            self.passed += [a for a in self.anchors.get(inner.mem_id, ()) if "__code" not in a]

    def children(self, node: LexborNode, within: str = "") -> str:
        only = node.first_child
        if only is not None and only.next is None and (text := only.text_content):
            return self._as_markdown(text)  # as most elements have it
        return self.run(list(node.iter(include_text=True)), within)

    def run(self, nodes: Sequence[LexborNode], within: str = "") -> str:
        """Of nodes that follow each other. Like markup that touches is written once."""
        checkpoint()
        self.descend(1)
        outer = self._within
        self._within = outer | {within} if within else outer
        parts: list[str] = []
        at, count = 0, len(nodes)
        while at < count:
            node, end = nodes[at], at + 1
            if (text := node.text_content) is not None:
                part = self._as_markdown(text)
            elif end < count and not nodes[end].is_text_node and (mark := self._mark(node)):
                while end < count and self._mark(nodes[end]) == mark:
                    end += 1
                if end == at + 1:
                    part = self.node(node)
                else:
                    part = _around(self.run(nodes[at:end], mark), mark, mark)
            else:
                part = self.node(node)
            if part:
                if part[0] == "`" and parts and _are_simple_code(parts[-1], part):
                    part = parts.pop()[:-1] + part[1:]
                parts.append(part)
            at = end
        self._within = outer
        self._depth -= 1
        return "".join(parts)

    def _mark(self, node: LexborNode) -> str:
        """The emphasis that all of a node has, even from inside a link."""
        while node.tag in ("a", "span") and (only := node.first_child) and only.next is None:
            node = only
        mark = _EMPHASIS.get(node.tag or "", "")
        return "" if mark in self._within else mark

    def node(self, node: LexborNode) -> str:
        """Of a node that is no text."""
        tag = node.tag
        if not tag or tag[0] == "-":
            return ""
        identity = node.mem_id
        if identity in self.anchors:
            self.passed += self.anchors[identity]
        if identity in self.formulas:
            tex = " ".join(node.text().split())
            return tex and f"${tex}$"
        if tag in _CODE_TAGS or tag == "pre":
            return self._code(node)
        if tag == "a":
            return self._marks.get(identity) or self._link(node)
        if tag == "img":
            url = self._resolve(attribute(node, "src"))
            alt = attribute(node, "alt")
            text = "" if alt == attribute(node, "src") else _bracketless(escape(alt))
            return f"![{text}]({url})" if url and attribute(node, "src") else text
        if (mark := _EMPHASIS.get(tag)) and mark not in self._within:
            return _around(self.children(node, mark), mark, mark)
        text = self.children(node)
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
        return self._resolve(href) if href else None


def _are_simple_code(one: str, other: str) -> bool:
    return bool(one[0] == "`" and _SIMPLE_CODE.fullmatch(one) and _SIMPLE_CODE.fullmatch(other))


def _around(text: str, before: str, after: str) -> str:
    """Markup around the text, with its outer spaces left outside as Markdown requires."""
    if not (core := text.strip()):
        return text
    if core is text:
        return f"{before}{text}{after}"
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{before}{core}{after}{text[start + len(core) :]}"


def _bracketless(text: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text) if "[" in text or "]" in text else text
