"""Finding a page's mathematics. Each formula ends as an element whose text is its TeX."""

import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import katex, mathml
from docpeek_processors.toolkit.html.steps import not_shown
from docpeek_processors.toolkit.html.tree import (
    ancestors,
    attribute,
    classes,
    is_inside,
    new_element,
    next_element,
    outermost,
    remove,
    words,
)

MARK = "data-formula"  # "inline" or "display"
SELECTOR = (
    "math, mjx-container, .math, .arithmatex, .katex, .katex-display, .math-inline, .math-display, "
    "[class^=MathJax], .mwe-math-element, img.formulaInl, .formulaDsp, img.latex, "
    "img.tex, math-renderer, "
    "[data-math], [data-latex], [data-tex], script[type^=math]"
)
_SOURCES = ("data-math", "data-latex", "data-tex", "alttext")
_DISPLAY = "[display=block], [display=true], [type*=display], [class*=isplay], .formulaDsp"
_DELIMITED = (
    r"(?s)\\\((?P<inline>(?:(?!\\\().){1,2000}?)\\\)|\\\[(?P<display>(?:(?!\\\[\s).){1,9000}?)\\\]"
    r"|\$\$(?P<dollars>[^$]+)\$\$|(?P<whole>\\begin\{(?P<name>[a-z]+\*?)\}.{1,9000}?\\end\{(?P=name)\})"
)
_SINGLE_DOLLARS = r"|(?<![\\\w])\$(?P<single>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)"
_SURELY_TEX = re.compile(r"[_^]\{|\\[a-zA-Z]{3}")
_MAYBE_TEX = re.compile(r"[_^\\]")
_VERBATIM = ("pre", "code", "kbd", "samp", "tt", "script", "style", "textarea")


def mark_elements(nodes: list[LexborNode]) -> None:
    """Of the nodes that `SELECTOR` finds."""
    for node in outermost(n for n in nodes if "MathJax_Preview" not in classes(n)):
        if _is_drawn_from_script(node):
            node.decompose(recursive=False)
            continue
        if node.tag != "script" and (_is_prose(node) or is_inside(node, ["pre"])):
            continue
        is_display = node.tag in ("div", "p") or node.css_matches(_DISPLAY)
        tex = _tex(node)
        is_display = is_display or (tex or "").startswith(("\\[", "$$"))
        if tex is None:
            node.replace_with(not_shown("formula"))
        else:
            formula = _element(node, _bare(tex), is_display)
            for named in node.css("[id]"):
                node.insert_before(new_element(node, "a", id=named.id or ""))
            for name in {"hidden", "style"}.intersection(node.attrs.keys()):
                formula.attrs[name] = node.attrs[name]
            node.replace_with(formula)


def mark_delimited(main: LexborNode, html: str) -> None:
    """TeX that stands in the text, for a script to find."""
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
            node.insert_before(_element(node, match[match.lastgroup or 0], is_display))
            at = match.end()
        node.replace_with(text[at:])


def _is_tex(match: re.Match[str], is_typeset: bool, has_single: bool) -> bool:
    """The less a page's scripts and settings promise, the more it has to look like TeX."""
    if not is_typeset:
        return bool(_SURELY_TEX.search(match[0]))
    return has_single or match.lastgroup != "single" or bool(_MAYBE_TEX.search(match[0]))


def _element(beside: LexborNode, tex: str, is_display: bool) -> LexborNode:
    node = new_element(beside, "span", tex.strip())
    node.attrs[MARK] = "display" if is_display else "inline"
    return node


def _is_prose(node: LexborNode) -> bool:
    """Whether it is only a text about mathematics."""
    if node.css_matches("h1, h2, h3, p + p"):
        return True
    if node.tag != "div" or not node.css_matches("p"):
        return False
    return not (node.css_matches("img, math, svg, script") or re.search(r"[\\$=^]", node.text()))


def _is_drawn_from_script(node: LexborNode) -> bool:
    """MathJax 2 leaves its drawing before the source."""
    source = next_element(node) if attribute(node, "class").startswith("MathJax") else None
    return source is not None and source.tag == "script"


def _tex(node: LexborNode) -> str | None:
    """The formula's source wherever the page has it; None if it has only a picture."""
    for name in _SOURCES:
        if source := attribute(node.css_first(f"[{name}]"), name):
            return source
    if written := node.css_first("annotation[encoding*=tex i], script[type*=tex]"):
        return written.text()
    if structure := node.css_first("math") or node.css_first("[data-mml-node], mjx-math"):
        return mathml.from_mathml(structure) or None
    if image := node.css_first("img"):
        return attribute(image, "alt") or None
    try:
        if drawing := node.css_first(".katex-html"):
            return katex.from_drawing(drawing)
    except katex.Unreadable:
        return None
    is_drawn = node.css_matches("svg") or attribute(node, "class").startswith("MathJax")
    if is_drawn or not words(node):
        return attribute(node.css_first("[aria-label]"), "aria-label") or (None if is_drawn else "")
    remove(node, ".eqno, .headerlink")
    for script in node.css("sup, sub"):  # it is written in plain HTML
        script.insert_before("^{" if script.tag == "sup" else "_{")
        script.insert_after("}")
    return node.text()


def _bare(tex: str) -> str:
    """Without its delimiters."""
    match = re.fullmatch(r"(?s)\\[(\[](.*)\\[)\]]|\$\$?(.*?)\$\$?", tex.strip())
    return match[1] or match[2] or "" if match else tex
