"""Finding a page's formulas, and replacing each with an element whose text is its TeX."""

import re
import unicodedata
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, lazy_pattern, limits
from docpeek_processors.toolkit.html.tree import (
    ancestors,
    attribute,
    classes,
    elements,
    is_inside,
    new_element,
    next_element,
    omission_note,
    outermost,
    remove,
    words,
)

MARK = "data-formula"  # the attribute of a formula's element: "inline" or "display"
# The elements in which typesetters and generators put a formula.
SELECTOR = (
    "math, mjx-container, .math, .arithmatex, .katex, .katex-display, .math-inline, .math-display, "
    "[class^=MathJax], .mwe-math-element, img.formulaInl, .formulaDsp, img.latex, "
    "img.tex, math-renderer, "
    "[data-math], [data-latex], [data-tex], script[type^=math]"
)
_SOURCE_ATTRIBUTES = ("data-math", "data-latex", "data-tex", "alttext")
_DISPLAY = "[display=block], [display=true], [type*=display], [class*=isplay], .formulaDsp"
# TeX in running text: `\(x\)`, `\[x\]`, `$$x$$` or `\begin{align}...\end{align}`.
_DELIMITED = (
    r"(?s)\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)|\\\[(?P<display>(?:(?!\\\[\s).){1,9000}?)\\\]"
    r"|\$\$(?P<dollars>[^$]+)\$\$|(?P<whole>\\begin\{(?P<name>[a-z]+\*?)\}.{1,9000}?\\end\{(?P=name)\})"
)
# A further alternative, `$x$`. It does not match the prices in "$5 and $6".
_SINGLE_DOLLARS = r"|(?<![\\\w])\$(?P<single>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)"
_SURELY_TEX = lazy_pattern(r"[_^]\{|\\[a-zA-Z]{3}")
_MAYBE_TEX = lazy_pattern(r"[_^\\]")
_VERBATIM = ("pre", "code", "kbd", "samp", "tt", "script", "style", "textarea")


def mark_elements(nodes: list[LexborNode]) -> None:
    """Replace each formula among the nodes that `SELECTOR` found with an element of its TeX.

    One whose TeX cannot be had is replaced with a note.
    """
    for node in outermost(n for n in nodes if "MathJax_Preview" not in classes(n)):
        if _is_drawn_from_script(node):
            node.decompose(recursive=False)
            continue
        if node.tag != "script" and (_is_prose(node) or is_inside(node, ["pre"])):
            continue
        is_display = node.tag in ("div", "p") or node.css_matches(_DISPLAY)
        tex = _tex_of(node)
        is_display = is_display or (tex or "").startswith(("\\[", "$$"))
        if tex is None:
            node.replace_with(omission_note("formula"))
        else:
            formula = _formula_element(node, _strip_delimiters(tex), is_display)
            for named in node.css("[id]"):
                node.insert_before(new_element(node, "a", id=named.id or ""))
            for name in {"hidden", "style"}.intersection(node.attrs.keys()):
                formula.attrs[name] = node.attrs[name]
            node.replace_with(formula)


def mark_delimited(main: LexborNode, html: str) -> None:
    """Give an element to each formula that stands between delimiters in the page's text.

    In a browser, a script would typeset these.
    """
    whole = main.text()
    has_marks = "\\" in whole and any(sign in whole for sign in ("\\(", "\\[", "\\begin"))
    if not (has_marks or "$" in whole):
        return
    is_typeset = any(name in html for name in ("MathJax", "mathjax", "katex"))
    if not (has_marks or is_typeset or "$$" in whole):
        return
    has_single = is_typeset and bool(re.search(r"""["']\$["']""", html))
    pattern = re.compile(_DELIMITED + _SINGLE_DOLLARS * is_typeset)
    for node in list(main.traverse(include_text=True)):
        text = node.text_content or ""
        if "\\" not in text and "$" not in text:
            continue
        checkpoint()
        found = [m for m in pattern.finditer(text) if _is_tex(m, is_typeset, has_single)]
        if not found or any(n.tag in _VERBATIM or MARK in n.attrs for n in ancestors(node)):
            continue
        at = 0
        for match in found:
            node.insert_before(text[at : match.start()])
            is_display = match.lastgroup not in ("inline", "single")
            node.insert_before(_formula_element(node, match[match.lastgroup or 0], is_display))
            at = match.end()
        node.replace_with(text[at:])


def _is_tex(match: re.Match[str], is_typeset: bool, has_single: bool) -> bool:
    """Return whether some delimited text is a formula.

    Unless the page loads a typesetter, and enables `$x$` where that is used, it has to look like
    TeX.
    """
    if not is_typeset:
        return bool(_SURELY_TEX.search(match[0]))
    return has_single or match.lastgroup != "single" or bool(_MAYBE_TEX.search(match[0]))


def _formula_element(beside: LexborNode, tex: str, is_display: bool) -> LexborNode:
    node = new_element(beside, "span", tex.strip())
    node.attrs[MARK] = "display" if is_display else "inline"
    return node


def _is_prose(node: LexborNode) -> bool:
    """Return whether an element with a formula's class only holds a text about mathematics."""
    if node.css_matches("h1, h2, h3, p + p"):
        return True
    if node.tag != "div" or not node.css_matches("p"):
        return False
    return not (node.css_matches("img, math, svg, script") or re.search(r"[\\$=^]", node.text()))


def _is_drawn_from_script(node: LexborNode) -> bool:
    """Return whether a node is MathJax 2's drawing of the source that follows it in a script."""
    source = next_element(node) if attribute(node, "class").startswith("MathJax") else None
    return source is not None and source.tag == "script"


def _tex_of(node: LexborNode) -> str | None:
    """Return a formula's TeX, from wherever the page has it, or None if it has only a picture."""
    for name in _SOURCE_ATTRIBUTES:
        if source := attribute(node.css_first(f"[{name}]"), name):
            return source
    if written := node.css_first("annotation[encoding*=tex i], script[type*=tex]"):
        return written.text()
    if structure := node.css_first("math") or node.css_first("[data-mml-node], mjx-math"):
        return _from_mathml(structure) or None
    if image := node.css_first("img"):
        return attribute(image, "alt") or None
    try:
        if drawing := node.css_first(".katex-html"):
            return _from_katex(drawing)
    except _UnknownLayout:
        return None
    is_drawn = node.css_matches("svg") or attribute(node, "class").startswith("MathJax")
    if is_drawn or not words(node):
        return attribute(node.css_first("[aria-label]"), "aria-label") or (None if is_drawn else "")
    remove(node, ".eqno, .headerlink")
    for script in node.css("sup, sub"):  # it is written in plain HTML
        script.insert_before("^{" if script.tag == "sup" else "_{")
        script.insert_after("}")
    return node.text()


def _strip_delimiters(tex: str) -> str:
    """Return TeX without the brackets or dollar signs around it."""
    match = re.fullmatch(r"(?s)\\[(\[](.*)\\[)\]]|\$\$?(.*?)\$\$?", tex.strip())
    return match[1] or match[2] or "" if match else tex


# TeX from MathML, or from what MathJax drew


# The TeX for each MathML element that lays out its operands.
_TEMPLATES = {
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
_INVISIBLE_ELEMENTS = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")
# MathJax's HTML wraps each operand in an element that names its place.
_PLACES = {"mjx-base": 0, "mjx-under": 2, "mjx-over": 3, "mjx-root": 3}


def _from_mathml(node: LexborNode, depth: int = 0) -> str:
    """Return the TeX for a MathML element.

    MathJax's drawings have the same structure, with each element's name in an attribute or after
    the prefix `mjx-`.
    """
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kind = attribute(node, "data-mml-node") or (node.tag or "").removeprefix("mjx-")
    if kind in _INVISIBLE_ELEMENTS:
        return ""
    if kind in ("mi", "mn", "mo", "mtext", "ms"):
        return _token_text(kind, node)
    children = _operands(node, kind)
    parts = [_from_mathml(child, depth + 1) for child in children]
    if kind == "mroot" and node.tag == "g":  # its sign is drawn as a part of its own
        parts = [part for part in parts if part != "√"]
    if kind in _TEMPLATES:
        first, rest = "".join(parts[:1]), [*parts[1:], "", ""]
        if kind == "mfrac" and _has_no_line(node):
            return f"{{{first} \\atop {rest[0]}}}"
        is_base = _TEMPLATES[kind].startswith("{0}") and not re.fullmatch(r"\w+|.", first)
        return _TEMPLATES[kind].format(f"{{{first}}}" if is_base else first, *rest)
    if kind == "mfenced":
        opening, closing = node.attrs.get("open", "("), node.attrs.get("close", ")")
        return f"{opening or ''}{', '.join(parts)}{closing or ''}"
    if kind == "msqrt":
        return f"\\sqrt{{{' '.join(part for part in parts if part != '√')}}}"
    text = _SEPARATORS.get(kind, " ").join(parts) if children else words(node)
    return f"\\begin{{matrix}} {text} \\end{{matrix}}" if kind == "mtable" else text.strip()


def _operands(node: LexborNode, kind: str) -> list[LexborNode]:
    """Return an element's operands in MathML's order.

    A drawing has them in the order in which they were drawn.
    """
    has_both = kind in ("msubsup", "munderover")
    if (node.tag or "").startswith("mjx-"):
        placed = sorted(_placed_operands(node, 1, 0), key=lambda each: each[0])
        children = [child for _, child in placed]
        is_upper_first = has_both and bool(elements(node, "mjx-script"))
    else:
        children = [child for child in elements(node) if child.tag not in ("rect", "defs")]
        is_upper_first = has_both and any(_is_raised(child) for child in children[1:2])
    return children[:1] + children[:0:-1] if is_upper_first else children


def _placed_operands(node: LexborNode, place: int, depth: int) -> Iterator[tuple[int, LexborNode]]:
    """Yield the operands inside the wrappers of MathJax's HTML, each after its rank in MathML's
    order.
    """
    limits.NESTING.check(depth, "A formula")
    for child in elements(node):
        tag = child.tag or ""
        is_frame = tag == "mjx-munder" and node.tag == "mjx-box" and not _is_root_sign(node.prev)
        if tag.startswith(("mjx-m", "mjx-texatom")) and tag != "mjx-mark" and not is_frame:
            yield place, child
        elif not _is_root_sign(child):
            yield from _placed_operands(child, _PLACES.get(tag, place), depth + 1)


def _is_root_sign(node: LexborNode | None) -> bool:
    return node is not None and node.tag == "mjx-surd"


def _is_raised(node: LexborNode) -> bool:
    """Return whether a part of an SVG drawing is moved above the baseline."""
    return bool(re.match(r"translate\([^,()]*, *(?!-)", attribute(node, "transform")))


def _has_no_line(fraction: LexborNode) -> bool:
    """Return whether a fraction has no bar, as in a binomial coefficient."""
    if fraction.tag == "g":
        return not elements(fraction, "rect")
    is_atop = any("atop" in inner.attrs for inner in elements(fraction))
    return is_atop or bool(re.fullmatch(r"0[a-z]*", attribute(fraction, "linethickness")))


def _token_text(kind: str, node: LexborNode) -> str:
    """Return the TeX for an identifier, a number, an operator or a text.

    A drawing has the code points of its glyphs in attributes or classes.
    """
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


# TeX from what KaTeX drew


class _UnknownLayout(Exception):
    """A drawing has a structure that is not known here, so its bare text would mislead."""


def _from_katex(node: LexborNode, depth: int = 0) -> str:
    """Return the TeX for a part of KaTeX's HTML. Raise `_UnknownLayout` if it cannot be told."""
    checkpoint()
    limits.NESTING.check(depth, "A formula")
    kinds = _katex_classes(node)
    if {"msupsub", "mfrac", "sqrt", "accent", "op-limits"} & kinds:
        return _from_stack(node, kinds, depth)
    if "vlist" in kinds:
        raise _UnknownLayout
    return "".join(
        _from_katex(child, depth + 1) if child.is_element_node else child.text_content or ""
        for child in node.iter(include_text=True)
    ).replace("\u200b", "")


def _katex_classes(node: LexborNode) -> set[str]:
    return {name.removeprefix("katex-") for name in classes(node)}


def _from_stack(node: LexborNode, kinds: set[str], depth: int) -> str:
    """Return the TeX for a script, a fraction, a root, an accent or an operator with limits.

    KaTeX stacks the parts of these from the bottom up.
    """
    *before, holder = elements(node) or [node]
    rows, is_lowered = _stack_texts(holder, depth), "vlist-t2" in classes(holder)
    if "mfrac" in kinds and len(rows) == 2:
        if any(row.css_matches(".frac-line") and not row.text() for row in _stack_rows(holder)):
            return f"\\frac{{{rows[1]}}}{{{rows[0]}}}"
        return f"{{{rows[1]} \\atop {rows[0]}}}"
    if "sqrt" in kinds and len(rows) == 1:
        degree = "".join(f"[{row}]" for root in before for row in _stack_texts(root, depth))
        return f"\\sqrt{degree}{{{rows[0]}}}"
    if "accent" in kinds and len(rows) == 2 and not is_lowered:
        return f"\\overset{{{rows[1]}}}{{{rows[0]}}}"
    if "op-limits" in kinds and len(rows) == 3:
        return f"{rows[1]}_{{{rows[0]}}}^{{{rows[2]}}}"
    if "msupsub" in kinds and len(rows) in (1, 2):
        return "".join(map("{}{{{}}}".format, "_^" if is_lowered else "^", rows))
    raise _UnknownLayout


def _stack_rows(holder: LexborNode) -> list[LexborNode]:
    stack = holder.css_first(".vlist")
    return elements(stack) if stack is not None else []


def _stack_texts(holder: LexborNode, depth: int) -> list[str]:
    return [text for row in _stack_rows(holder) if (text := _from_katex(row, depth + 1))]
