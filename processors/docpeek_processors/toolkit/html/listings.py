"""Leaving each code block as a `pre` that holds what its copy button would give."""

import itertools
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import code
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

_NUMBERING = re.compile(
    r"(?i)(^|[\s_-])(line-?_?(nos?|nums?|nr|numbers?)|lnt?|lnum|gutter|blob-num)($|[\s_-])"
)
_NUMBER_LITERAL = re.compile(
    r"(?i)^(m[ifh]?|go|dv|fl|pl-c1)?$|number|numeric|constant|literal|token"
)
_LAYOUT = re.compile(r"padding|margin|width|text-align|border|float")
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
    for pre in main.css("pre"):
        checkpoint()
        _remove_beside(pre)
        if len(children := elements(pre)) > 1 and pre.css_matches("code"):
            for child in children:
                if _LABEL.search(attribute(child, "class")) and not child.css_matches("code"):
                    child.decompose(recursive=False)
        for node in pre.css(_MAYBE_EXTRA) if children else ():
            if node.mem_id != pre.mem_id and _is_extra(node):
                _remove(node)
        if children and pre.text().lstrip()[:1].isdigit():
            _remove_counting(pre)


def _is_extra(node: LexborNode) -> bool:
    kind = attribute(node, "class")
    if _NUMBERING.search(kind) or "data-nosnippet" in node.attrs:
        is_line = node.tag != "td" and re.search(r"(^|[\s-])line($|\s)", kind)  # a numbered one
        return not is_line and not re.search(r"[^\d\s.:|]", node.text())
    return bool(
        (_POPUP.search(kind) and not _TRIGGER.search(kind))
        or attribute(node, "role") == "tooltip"
        or "popover" in node.attrs
        or _UNSELECTABLE.search(f"{kind} {attribute(node, 'style')}")
    )


def _remove(node: LexborNode) -> None:
    """A line's number may be its anchor, which stays."""
    for named in node.css("[id]") if node.tag in ("a", "span") else ():
        node.insert_before(new_element(node, "a", id=named.id or ""))
    node.decompose(recursive=False)


def _remove_counting(pre: LexborNode) -> None:
    """Whatever they are called, like elements that count every line are the lines' numbers."""
    numbers = outermost(node for node in pre.css("span, a, td, div, i") if words(node).isdecimal())
    if not numbers:
        return
    kind = _kind_of(numbers[0])
    numbers = [node for node in numbers if _kind_of(node) == kind]
    _, name, is_set_apart = kind
    lines = code.code_text(pre).split("\n")
    if (
        (is_set_apart or (len(lines) > 1 and not _NUMBER_LITERAL.search(name)))
        and len(numbers) == len(lines)
        and _counts(list(map(words, numbers)))
        and all(line.lstrip().startswith(words(n)) for line, n in zip(lines, numbers, strict=True))
        and not all(line.strip().isdecimal() for line in lines)
    ):
        for node in numbers:
            _remove(node)


def _kind_of(number: LexborNode) -> tuple[str | None, str, bool]:
    """Its tag, its class, and whether it is set apart. A number in the code only has a colour."""
    is_set_apart = number.tag in ("td", "a") or bool(_LAYOUT.search(attribute(number, "style")))
    return number.tag, attribute(number, "class"), is_set_apart


def _remove_beside(pre: LexborNode) -> None:
    """A column of numbers, a notebook's prompt or the language's name, just before a listing."""
    for holder in itertools.islice(itertools.chain([pre], ancestors(pre)), 4):
        if (before := previous_element(holder)) is not None:
            if _is_gutter(before) or _is_label(before, pre):
                before.decompose(recursive=False)
            return


def _is_gutter(node: LexborNode) -> bool:
    if not node.text().lstrip()[:1].isdecimal() or not _counts(node.text(separator=" ").split()):
        return False
    if any(_NUMBERING.search(attribute(inner, "class")) for inner in node.css("[class]")):
        return True
    count = len(node.text(separator=" ").split())
    if node.tag == "td":  # and not a step's number in a table of steps
        table = next((outer for outer in ancestors(node) if outer.tag == "table"), node)
        return count > 1 or len(table.css("tr")) == 1
    return node.tag in ("div", "span") and not node.css_matches("pre") and count > 1


def _is_label(node: LexborNode, pre: LexborNode) -> bool:
    if node.tag not in ("div", "span") or len(text := words(node)) > 20 or not text:
        return False
    is_prompt = re.fullmatch(r"(In ?|Out ?)?\[[\d ]*\]:", text)
    is_tab = node.css_matches("[role=tab], label")
    return bool(is_prompt) or (text.lower() == code.language(pre) and not is_tab)


def _counts(texts: list[str]) -> bool:
    if not all(text.isdecimal() and len(text) < 8 for text in texts):
        return False
    return all(int(b) == int(a) + 1 for a, b in itertools.pairwise(texts))
