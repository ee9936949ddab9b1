"""Writing running text as Markdown: emphasis, code, links, images, formulas and footnote marks."""

import functools
import re
from collections.abc import Callable, Sequence

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, lazy_pattern, limits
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
# A code span with single backticks. Two that touch can be joined.
_SIMPLE_CODE = lazy_pattern(r"`[^`]+`")


class InlineWriter:
    """A writer of one page's inline content, which also collects the anchors that it passes."""

    def __init__(
        self,
        main: LexborNode,
        url: str,
        resolve: Callable[[str], str | None],
        as_markdown: Callable[[str], str] = escape,
    ) -> None:
        """Index the anchors, formulas and footnotes of the content.

        `resolve` makes a link absolute, and `as_markdown` writes a text node.
        """
        self.url, self._resolve, self._as_markdown = url, functools.cache(resolve), as_markdown
        self.pending_anchors: list[str] = []  # passed since the last line was written
        self.anchors = {  # by `mem_id`
            node.mem_id: list(filter(None, (node.id, node.attrs.get("name"))))
            for node in main.css("[id], a[name]")
        }
        self.formulas = {node.mem_id for node in main.css(f"[{formulas.MARK}]")}
        self.footnotes: dict[str, str] = {}  # each footnote's label, by the anchor of its text
        self._footnote_marks: dict[int, str] = {}  # the Markdown of each, by its `mem_id`
        labels: set[str] = set()
        for mark in main.css(_FOOTNOTE_MARKS):
            target = attribute(mark, "href").partition("#")[2]
            label = re.sub(r"[\s\[\]]", "", mark.text())
            if target and label and target not in self.footnotes:
                self.footnotes[target] = re.sub(r"\W", "-", target) if label in labels else label
                labels.add(label)
            if target in self.footnotes:
                self._footnote_marks[mark.mem_id] = f"[^{self.footnotes[target]}]"
        self._depth = 0
        self._within: set[str] = set()  # the open markup: "link", or an emphasis mark

    def descend(self, levels: int) -> None:
        """Add to the depth of the walk, and raise if it passes the limit."""
        self._depth += levels
        if self._depth > limits.NESTING.most:
            raise limits.NESTING.error(self.url)

    def collect_anchors(self, node: LexborNode) -> None:
        """Collect the anchors inside an element whose text is taken whole, and so is not walked."""
        for inner in node.css("[id], a[name]"):
            # Every line of a highlighted listing may have one, and nothing points at those.
            names = self.anchors.get(inner.mem_id, ())
            self.pending_anchors += [name for name in names if "__code" not in name]

    def children(self, node: LexborNode, within: str = "") -> str:
        """Return the Markdown of an element's content.

        `within` names markup that is open around it and must not be nested.
        """
        only = node.first_child
        if only is not None and only.next is None and (text := only.text_content):
            return self._as_markdown(text)  # a shortcut for the commonest case
        return self.run(list(node.iter(include_text=True)), within)

    def run(self, nodes: Sequence[LexborNode], within: str = "") -> str:
        """Return the Markdown of consecutive nodes.

        Emphasis or code that touches more of its kind is joined with it.
        """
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
            elif end < count and not nodes[end].is_text_node and (mark := self._emphasis_of(node)):
                while end < count and self._emphasis_of(nodes[end]) == mark:
                    end += 1
                if end == at + 1:
                    part = self.element(node)
                else:
                    part = _wrap(self.run(nodes[at:end], mark), mark, mark)
            else:
                part = self.element(node)
            if part:
                if part[0] == "`" and parts and _are_simple_code(parts[-1], part):
                    part = parts.pop()[:-1] + part[1:]
                parts.append(part)
            at = end
        self._within = outer
        self._depth -= 1
        return "".join(parts)

    def _emphasis_of(self, node: LexborNode) -> str:
        """Return the emphasis mark that applies to all of a node, even from inside a link."""
        while node.tag in ("a", "span") and (only := node.first_child) and only.next is None:
            node = only
        mark = _EMPHASIS.get(node.tag or "", "")
        return "" if mark in self._within else mark

    def element(self, node: LexborNode) -> str:
        """Return the Markdown of a node that is no text. A comment has none."""
        tag = node.tag
        if not tag or tag[0] == "-":
            return ""
        identity = node.mem_id
        if identity in self.anchors:
            self.pending_anchors += self.anchors[identity]
        if identity in self.formulas:
            tex = " ".join(node.text().split())
            return tex and f"${tex}$"
        if tag in _CODE_TAGS or tag == "pre":
            return self._code(node)
        if tag == "a":
            return self._footnote_marks.get(identity) or self._link(node)
        if tag == "img":
            url = self._resolve(attribute(node, "src"))
            alt = attribute(node, "alt")
            text = "" if alt == attribute(node, "src") else _escape_brackets(escape(alt))
            return f"![{text}]({url})" if url and attribute(node, "src") else text
        if (mark := _EMPHASIS.get(tag)) and mark not in self._within:
            return _wrap(self.children(node, mark), mark, mark)
        text = self.children(node)
        if tag == "span" and node.attrs.get("class") == "classifier":
            return f" : {text}"  # docutils leaves the colon to the style sheet
        if tag in INLINE_TAGS:
            return text
        if tag == "li":  # a block, where there is room for only one line
            return f" • {text} "
        return f" {text}{LINE_BREAK}" if tag == "p" else f" {text} "

    def _code(self, node: LexborNode) -> str:
        """Return an element as a code span, which is a link if that is all it holds."""
        raw = node.text()
        if not (text := " ".join(raw.split())):
            return " " * bool(raw)
        code, only = code_span(text), node.first_child
        if only and only.tag == "a" and only.next is None and (url := self._target(only)):
            code = f"[{code}]({url})"
        return " " * raw[0].isspace() + code + " " * raw[-1].isspace()

    def _link(self, node: LexborNode) -> str:
        if not (url := self._target(node)):
            return self.children(node)
        text = self.children(node, "link")
        label = text if "`" in text or "![" in text else _escape_brackets(text)
        return _wrap(label, "[", f"]({url})")

    def _target(self, link: LexborNode) -> str | None:
        """Return a link's absolute URL, or None if it has none or lies inside another link."""
        href = None if "link" in self._within else link.attrs.get("href")
        return self._resolve(href) if href else None


def _are_simple_code(one: str, other: str) -> bool:
    return bool(one[0] == "`" and _SIMPLE_CODE.fullmatch(one) and _SIMPLE_CODE.fullmatch(other))


def _wrap(text: str, before: str, after: str) -> str:
    """Return the text between two marks. Its outer spaces stay outside, as Markdown requires."""
    if not (core := text.strip()):
        return text
    start = len(text) - len(text.lstrip())
    return f"{text[:start]}{before}{core}{after}{text[start + len(core) :]}"


def _escape_brackets(text: str) -> str:
    return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text) if "[" in text or "]" in text else text
