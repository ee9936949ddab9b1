"""Code blocks: their text as it is, and their language."""

import re

from selectolax.lexbor import LexborNode

from docpeek_processors.toolkit.html.steps import LINE_BREAK
from docpeek_processors.toolkit.html.tree import attribute, classes

_NAMED = re.compile(r"(?:highlight|language|lang|src)-([\w+#.-]+)|(rust|py-doctest)")
_SPELLINGS = {
    "default": "python",
    "python3": "python",
    "py-doctest": "python",
    "none": "",
    "text": "",
}


def code_text(pre: LexborNode) -> str:
    for line in pre.css("code > div"):  # some highlighters make each line an element
        if not line.text().endswith(("\n", LINE_BREAK)):
            line.insert_child("\n")
    text = pre.text().replace(LINE_BREAK, "\n")
    return re.sub(r"\A\s*\n", "", text).rstrip()


def language(pre: LexborNode, default: str) -> str:
    """As the block, its `code` element or one of its wrappers names it."""
    nodes, outer = [pre.first_child], pre
    while outer is not None and len(nodes) < 9 and outer.tag not in ("section", "dd", "body"):
        nodes.append(outer)
        outer = outer.parent  # type: ignore[assignment]
    for node in nodes:
        if node is None or not node.is_element_node:
            continue
        named = (
            found[1] or found[2] for name in classes(node) if (found := _NAMED.fullmatch(name))
        )
        name = next(named, "") or attribute(node, "data-language") or attribute(node, "data-lang")
        if re.fullmatch(r"[\w+#.-]+", name):
            return _SPELLINGS.get(name, name.lower())
    return default
