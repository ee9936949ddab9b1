"""TeX for a formula that a page has only as MathML, or as MathJax drew it."""

import re
import unicodedata
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, limits
from docpeek_processors.toolkit.html.tree import attribute, elements, words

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
# MathJax's HTML wraps each operand in an element that names its place.
_PLACES = {"mjx-base": 0, "mjx-under": 2, "mjx-over": 3, "mjx-root": 3}


def from_mathml(node: LexborNode, depth: int = 0) -> str:
    """MathJax's drawings have the same structure, named in attributes or after a prefix."""
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kind = attribute(node, "data-mml-node") or (node.tag or "").removeprefix("mjx-")
    if kind in _UNSEEN:
        return ""
    if kind in ("mi", "mn", "mo", "mtext", "ms"):
        return _token(kind, node)
    children = _operands(node, kind)
    parts = [from_mathml(child, depth + 1) for child in children]
    if kind == "mroot" and node.tag == "g":  # its sign is drawn as a part of its own
        parts = [part for part in parts if part != "√"]
    if kind in _FORMS:
        first, rest = "".join(parts[:1]), [*parts[1:], "", ""]
        if kind == "mfrac" and _has_no_line(node):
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


def _operands(node: LexborNode, kind: str) -> list[LexborNode]:
    """In MathML's order. A drawing has them in the order in which they were drawn."""
    has_both = kind in ("msubsup", "munderover")
    if (node.tag or "").startswith("mjx-"):
        placed = sorted(_unwrapped(node, 1, 0), key=lambda each: each[0])
        children = [child for _, child in placed]
        is_upper_first = has_both and bool(elements(node, "mjx-script"))
    else:
        children = [child for child in elements(node) if child.tag not in ("rect", "defs")]
        is_upper_first = has_both and any(_is_raised(child) for child in children[1:2])
    return children[:1] + children[:0:-1] if is_upper_first else children


def _unwrapped(node: LexborNode, place: int, depth: int) -> Iterator[tuple[int, LexborNode]]:
    limits.NESTING.check(depth, "A formula")
    for child in elements(node):
        tag = child.tag or ""
        is_frame = tag == "mjx-munder" and node.tag == "mjx-box" and not _is_root_sign(node.prev)
        if tag.startswith(("mjx-m", "mjx-texatom")) and tag != "mjx-mark" and not is_frame:
            yield place, child
        elif not _is_root_sign(child):
            yield from _unwrapped(child, _PLACES.get(tag, place), depth + 1)


def _is_root_sign(node: LexborNode | None) -> bool:
    return node is not None and node.tag == "mjx-surd"


def _is_raised(node: LexborNode) -> bool:
    return bool(re.match(r"translate\([^,()]*, *(?!-)", attribute(node, "transform")))


def _has_no_line(fraction: LexborNode) -> bool:
    if fraction.tag == "g":
        return not elements(fraction, "rect")
    is_atop = any("atop" in inner.attrs for inner in elements(fraction))
    return is_atop or bool(re.fullmatch(r"0[a-z]*", attribute(fraction, "linethickness")))


def _token(kind: str, node: LexborNode) -> str:
    codes = (
        attribute(glyph, "data-c") or attribute(glyph, "class")[len("mjx-c") :].partition(" ")[0]
        for glyph in node.css("[data-c], [class^=mjx-c]")
    )
    drawn = "".join(chr(int(code, 16)) for code in codes if re.fullmatch(r"[\dA-F]{2,5}", code))
    # Italic letters are drawn as characters of their own.
    text = re.sub(
        "[\U0001d400-\U0001d7ff\u210e]", lambda c: unicodedata.normalize("NFKC", c[0]), drawn
    ) or words(node)
    text = re.sub(r"[{}%#&$_]", r"\\\g<0>", text.translate(_INVISIBLE_OPERATORS).strip())
    return f"\\text{{{text}}}" if kind in ("mtext", "ms") and text else text
