"""TeX for a formula that a page has only as MathML, or as MathJax or KaTeX drew it."""

import re
import unicodedata

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.html.tree import attribute, classes, elements, words

_FORMS = {
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "munder": "\\underset{{{1}}}{{{0}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}
_SEPARATORS = {"mtable": " \\\\ ", "mtr": " & ", "mlabeledtr": " & ", "mmultiscripts": " \\, "}
_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")


class Unreadable(Exception):
    """The drawing has a structure that is not known here, and its bare text would mislead."""


def from_mathml(node: LexborNode, depth: int = 0) -> str:
    """MathJax's SVG has the same structure, with each element's name in an attribute."""
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kind = attribute(node, "data-mml-node") or node.tag or ""
    if kind in _UNSEEN:
        return ""
    if kind in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(kind, node)
    children = [child for child in elements(node) if child.tag not in ("rect", "defs")]
    parts = [from_mathml(child, depth + 1) for child in children]
    if kind == "mroot" and node.tag == "g":  # its sign is drawn as a part of its own
        parts = [part for part in parts if part != "√"]
    if kind in _FORMS:
        first, rest = "".join(parts[:1]), [*parts[1:], "", ""]
        if kind == "mfrac" and re.fullmatch(r"0[a-z]*", attribute(node, "linethickness")):
            return f"{{{first} \\atop {rest[0]}}}"
        is_base = _FORMS[kind].startswith("{0}") and not re.fullmatch(r"\w+|.", first)
        return _FORMS[kind].format(f"{{{first}}}" if is_base else first, *rest)
    if kind == "mfenced":
        opening, closing = node.attrs.get("open", "("), node.attrs.get("close", ")")
        return f"{opening or ''}{', '.join(parts)}{closing or ''}"
    if kind == "msqrt":
        return f"\\sqrt{{{' '.join(part for part in parts if part != '√')}}}"
    text = _SEPARATORS.get(kind, " ").join(parts) if children else words(node)
    return f"\\begin{{matrix}} {text} \\end{{matrix}}" if kind == "mtable" else text.strip()


def _token(kind: str, node: LexborNode) -> str:
    codes = (attribute(glyph, "data-c") for glyph in node.css("[data-c]"))
    drawn = "".join(chr(int(code, 16)) for code in codes if re.fullmatch(r"[\dA-F]{2,5}", code))
    # Italic letters are drawn as characters of their own.
    text = re.sub(
        "[\U0001d400-\U0001d7ff\u210e]", lambda c: unicodedata.normalize("NFKC", c[0]), drawn
    ) or words(node)
    text = re.sub(r"[{}%#&$_]", r"\\\g<0>", text.translate(_INVISIBLE_OPERATORS).strip())
    return f"\\text{{{text}}}" if kind in ("mtext", "ms") and text else text


def from_katex(node: LexborNode, depth: int = 0) -> str:
    """KaTeX stacks the parts of a script or a fraction from the bottom up."""
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kinds = classes(node)
    if {"msupsub", "mfrac", "sqrt"}.intersection(kinds) and (stack := node.css_first(".vlist")):
        rows = [(row, text) for row in elements(stack) if (text := from_katex(row, depth + 1))]
        texts = [text for _, text in rows]
        if "mfrac" in kinds and len(rows) == 2:
            return f"\\frac{{{texts[1]}}}{{{texts[0]}}}"
        if "sqrt" in kinds and len(rows) == 1 and not node.css_matches(".root"):
            return f"\\sqrt{{{texts[0]}}}"
        if "msupsub" in kinds and len(rows) in (1, 2):
            is_lowered = stack.parent and "vlist-t2" in classes(stack.parent.parent)
            return "".join(map("{}{{{}}}".format, "_^" if is_lowered else "^", texts))
        raise Unreadable
    if "vlist" in kinds:
        raise Unreadable
    return "".join(
        from_katex(child, depth + 1) if child.is_element_node else child.text_content or ""
        for child in node.iter(include_text=True)
    ).replace("\u200b", "")
