"""Leaving each code block as a `pre` that holds what its copy button would give."""

import itertools
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import code, line_numbers
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    LINE_BREAK,
    ancestors,
    attribute,
    elements,
    is_inside,
    new_element,
    outermost,
    previous_element,
    remove_but_anchors,
    words,
)

# Elements that may be a listing although they are no `pre`.
SUSPECTS = (
    "div[class*=code], div[class*=Code], div[class*=highlight], div[class*=language-], "
    "div[class*=listing], div.fragment, div.mermaid, div[data-lang], div[data-language], "
    "div[style*=monospace], table[class*=highlight], table[class*=code], "
    "code[class*=language-], code[class*=block], code[style], code[data-language]"
)
_SAYS_CODE = re.compile(
    r"(?i)(^|[\s_-])(source)?(code|highlight|language|listing|fragment|mermaid)"
)
_PROSE = "pre, p, ul, dl, details, img, " + ", ".join(HEADINGS)
_ONE_LINE_PLACES = ("pre", "code", "td", "th", "dt", "summary", *HEADINGS)

_POPUP = re.compile(r"(?i)pop-?(up|over)|tooltip[-_]?(text|content)|twoslash-\w+-(line|list)")
_TRIGGER = re.compile(r"(?i)trigger|target|has-|hover")
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|select-none|unselectable|no-?select")
_LABEL = re.compile(r"(?i)lang|label|title|file-?name|caption|copy|toolbar|header|badge")
_MAYBE_EXTRA = (
    ":is([class*=line i], [class*=ln], [class*=gutter], [class*=num], [class*=pop], [class*=tool], "
    "[class*=twoslash], [class*=select], [style*=select], [role], [popover], [data-nosnippet])"
)


def promote(suspects: list[LexborNode]) -> None:
    """Put a `pre` around code that has none."""
    for node in outermost(filter(_is_listing, suspects)):
        pre = new_element(node, "pre", data_made="yes")
        pre.insert_child(node)
        node.replace_with(pre)


def _is_listing(node: LexborNode) -> bool:
    checkpoint()
    if node.css_matches(_PROSE) or is_inside(node, _ONE_LINE_PLACES):
        return False
    text, style = node.text().strip(), attribute(node, "style")
    has_lines = LINE_BREAK in text or node.css_matches(code.LINES)
    if node.tag == "code":
        return words(node.parent) == words(node) and (has_lines or "\n" in text)
    if "data-lang" in node.attrs or "data-language" in node.attrs:
        return bool(_SAYS_CODE.search(attribute(node, "class"))) or has_lines
    if "monospace" in style:
        return has_lines or bool(re.search(r"white-space\s*:\s*pre", style))
    is_bare = not any(child.tag != "span" for child in elements(node)) and "\n" in text
    return bool(_SAYS_CODE.search(attribute(node, "class"))) and (has_lines or is_bare)


def strip(main: LexborNode) -> None:
    """Remove line numbers, pop-ups and labels, in the listings and beside them."""
    for table in reversed(main.css("table")):
        line_numbers.join_rows(table)
    for pre in main.css("pre"):
        checkpoint()
        _remove_beside(pre)
        if len(children := elements(pre)) > 1 and pre.css_matches("code"):
            for child in children:
                if _LABEL.search(attribute(child, "class")) and not child.css_matches("code"):
                    child.decompose(recursive=False)
        for node in pre.css(_MAYBE_EXTRA) if children else ():
            if node.mem_id != pre.mem_id:
                _remove_if_extra(node)
        if children and pre.text().lstrip()[:1].isdigit():
            line_numbers.remove_unnamed(pre)


def _remove_if_extra(node: LexborNode) -> None:
    kind = attribute(node, "class")
    if line_numbers.is_named_so(node):
        if line_numbers.is_number(node):
            line_numbers.remove(node)
    elif (
        (_POPUP.search(kind) and not _TRIGGER.search(kind))
        or attribute(node, "role") == "tooltip"
        or "popover" in node.attrs
        or _UNSELECTABLE.search(f"{kind} {attribute(node, 'style')}")
    ):
        remove_but_anchors(node)


def _remove_beside(pre: LexborNode) -> None:
    """A column of numbers, a notebook's prompt or the language's name, just before a listing."""
    for holder in itertools.islice(itertools.chain([pre], ancestors(pre)), 4):
        if (before := previous_element(holder)) is not None:
            if line_numbers.is_gutter(before) or _is_label(before, pre):
                before.decompose(recursive=False)
            return


def _is_label(node: LexborNode, pre: LexborNode) -> bool:
    if node.tag not in ("div", "span") or len(text := words(node)) > 20 or not text:
        return False
    is_prompt = re.fullmatch(r"(In ?|Out ?)?\[[\d ]*\]:", text)
    is_tab = node.css_matches("[role=tab], label")
    return bool(is_prompt) or (text.lower() == code.language(pre) and not is_tab)
