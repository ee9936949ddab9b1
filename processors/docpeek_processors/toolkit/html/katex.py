"""TeX for a formula that a page has only as KaTeX drew it."""

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.html.tree import classes, elements


class Unreadable(Exception):
    """The drawing has a structure that is not known here, and its bare text would mislead."""


def from_drawing(node: LexborNode, depth: int = 0) -> str:
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kinds = _kinds(node)
    if {"msupsub", "mfrac", "sqrt", "accent", "op-limits"} & kinds:
        return _stacked(node, kinds, depth)
    if "vlist" in kinds:
        raise Unreadable
    return "".join(
        from_drawing(child, depth + 1) if child.is_element_node else child.text_content or ""
        for child in node.iter(include_text=True)
    ).replace("\u200b", "")


def _kinds(node: LexborNode) -> set[str]:
    return {name.removeprefix("katex-") for name in classes(node)}


def _stacked(node: LexborNode, kinds: set[str], depth: int) -> str:
    """KaTeX stacks the parts of a script or a fraction from the bottom up."""
    *before, holder = elements(node) or [node]
    rows, is_lowered = _rows(holder, depth), "vlist-t2" in classes(holder)
    if "mfrac" in kinds and len(rows) == 2:
        has_line = any(row.css_matches(".frac-line") and not row.text() for row in _layers(holder))
        return (
            f"\\frac{{{rows[1]}}}{{{rows[0]}}}" if has_line else f"{{{rows[1]} \\atop {rows[0]}}}"
        )
    if "sqrt" in kinds and len(rows) == 1:
        degree = "".join(f"[{row}]" for root in before for row in _rows(root, depth))
        return f"\\sqrt{degree}{{{rows[0]}}}"
    if "accent" in kinds and len(rows) == 2 and not is_lowered:
        return f"\\overset{{{rows[1]}}}{{{rows[0]}}}"
    if "op-limits" in kinds and len(rows) == 3:
        return f"{rows[1]}_{{{rows[0]}}}^{{{rows[2]}}}"
    if "msupsub" in kinds and len(rows) in (1, 2):
        return "".join(map("{}{{{}}}".format, "_^" if is_lowered else "^", rows))
    raise Unreadable


def _layers(holder: LexborNode) -> list[LexborNode]:
    stack = holder.css_first(".vlist")
    return elements(stack) if stack is not None else []


def _rows(holder: LexborNode, depth: int) -> list[str]:
    return [text for row in _layers(holder) if (text := from_drawing(row, depth + 1))]
