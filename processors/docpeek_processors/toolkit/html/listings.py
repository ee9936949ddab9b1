"""Leaving each code block as a `pre` that holds what its copy button would give."""

import itertools
import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import code, labels, line_numbers
from docpeek_processors.toolkit.html.inline import INLINE_TAGS
from docpeek_processors.toolkit.html.selecting import select
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    LINE_BREAK,
    ancestors,
    attribute,
    elements,
    is_filled,
    is_inside,
    new_element,
    next_element,
    outermost,
    previous_element,
    remove_but_anchors,
    siblings,
    words,
)

# Elements that may be a listing although they are no `pre`.
SUSPECTS = (
    "div[class*=code], div[class*=Code], div[class*=highlight], div[class*=language-], "
    "div[class*=listing], div.fragment, div.mermaid, div[data-lang], div[data-language], "
    "div[style*=monospace], table[class*=highlight], table[class*=code], "
    "[style*=white-space], [class*=whitespace-pre], xmp, listing, "
    "code[class*=language-], code[class*=block], code[style], code[data-language], "
    ":is(code, samp, tt):has(br), p[class*=code], p[class*=Code], p[class*=listing], "
    f"{', '.join(code.CUSTOM_TAGS)}, "
    ":is(body, main, article, section, div, figure, blockquote, li, dd) > :is(code, samp, tt)"
)
_CODE_TAGS = ("code", "samp", "tt")
_PARAGRAPHS = ("p", "ul", "ol", *HEADINGS)
# Each is looked for in an element's style and classes together.
_IS_BLOCK = re.compile(r"display\s*:\s*block|(^|\s)((d|code)[-_]?)?block($|\s)")
_KEEPS_SPACES = re.compile(r"white-?space(\s*:\s*|-)((?P<wraps>pre-wrap|break-spaces)|pre(?!-))")
_IS_MONOSPACED = re.compile(r"(?i)monospace|font-mono|courier|consolas|menlo")
_HINTS_AT_CODE = re.compile(
    r"(?i)(^|[\s_-])(source|syntax)?(code|highlight|language|listing|fragment|mermaid)"
)
# As `error-codes` and `highlight-box` do not
_SAYS_CODE = re.compile(
    r"(?i)(^|\s)((source|program)?-?(code|listing)|fragment|mermaid)($|\s|_)"
    r"|code[_-]?(block|sample|example|snippet)|(syntax|dp)-?highlight"
)
_PROSE = "pre, p, ul, dl, details, img, " + ", ".join(HEADINGS)
_ONE_LINE_PLACES = ("pre", "code", "th", "dt", "summary", *HEADINGS)

_POPUP = re.compile(r"(?i)pop-?(up|over)|tooltip[-_]?(text|content)|twoslash-\w+-(line|list)")
_TRIGGER = re.compile(r"(?i)trigger|target|has-|hover")
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|select-none|unselectable|no-?select")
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
    kind, text = attribute(node, "class"), node.text().strip()
    looks, has_lines = f"{attribute(node, 'style')} {kind}", "\n" in text or LINE_BREAK in text
    is_code = node.tag in _CODE_TAGS
    if is_code and not (has_lines or _IS_BLOCK.search(looks) or node.css_matches(code.LINES)):
        return False
    if (node.tag != "p" and node.css_matches(_PROSE)) or is_inside(node, _ONE_LINE_PLACES):
        return False
    if cell := node.css_first("td, th"):  # any other table is one of data
        return line_numbers.is_named_so(cell) and line_numbers.is_number(cell)
    is_monospaced = is_code or _IS_MONOSPACED.search(looks) or _holds_only_code(node)
    spaces = _KEEPS_SPACES.search(looks)
    # Prose would wrap, and may have links.
    if has_lines and spaces and (is_monospaced or not (spaces["wraps"] or node.css("a[href]"))):
        return True
    if node.tag in code.CUSTOM_TAGS:
        return has_lines
    if node.tag == "p":  # only a `br` ends one of its lines
        return LINE_BREAK in text and bool(_SAYS_CODE.search(kind))
    if is_inside(node, ["td"]):
        return False
    has_breaks = LINE_BREAK in text or node.css_matches(code.LINES) or _has_a_div_per_line(node)
    if is_code:
        return bool(_IS_BLOCK.search(looks)) or _is_set_apart(node, has_breaks)
    if node.tag not in ("div", "table"):
        return node.tag in ("xmp", "listing")
    if _IS_MONOSPACED.search(looks) and (has_breaks or spaces):
        return True
    has_language = "data-lang" in node.attrs or "data-language" in node.attrs
    is_hinted = _HINTS_AT_CODE.search(kind)
    if (has_language or is_hinted) and node.css_matches(code.NAMED_LINES):
        return True
    is_bare = not any(child.tag != "span" for child in elements(node)) and "\n" in text
    is_known = is_hinted and code.language(node) in code.WELL_KNOWN
    return bool(_SAYS_CODE.search(kind) or is_known) and (has_breaks or is_bare or has_language)


def _has_a_div_per_line(node: LexborNode) -> bool:
    lines = elements(node, "div")
    is_alike = len({attribute(line, "class") for line in lines}) == 1
    return len(lines) > 1 and is_alike and len(node.css("div")) <= len(lines) + 1


def _holds_only_code(node: LexborNode) -> bool:
    return any(words(inner) == words(node) for inner in elements(node, *_CODE_TAGS)[:1])


def _is_set_apart(node: LexborNode, has_breaks: bool) -> bool:
    """Whether a code element of several lines is a block, and no phrase that merely wraps."""
    beside = [next(filter(is_filled, siblings(node, way)), None) for way in ("prev", "next")]
    if any(each and (each.is_text_node or each.tag in INLINE_TAGS) for each in beside):
        return False
    is_among_paragraphs = any(each and each.tag in _PARAGRAPHS for each in beside)
    kinds = f"{attribute(node, 'class')} {attribute(node.parent, 'class')}"
    is_called_so = "block" in attribute(node, "class") or _HINTS_AT_CODE.search(kinds)
    is_meant = is_called_so or "style" in node.attrs or code.language(node)
    return has_breaks or is_among_paragraphs or node.text().startswith("\n") or bool(is_meant)


def strip(main: LexborNode, tags: str) -> None:
    """Remove line numbers, pop-ups and labels, in the listings and beside them."""
    for table in reversed(select(main, tags, "table")):
        line_numbers.join_rows(table)
    _join_lines(select(main, tags, "pre[class$=-line], pre[class*='-line ']"))
    for pre in main.css("pre"):
        checkpoint()
        _remove_beside(pre)
        _remove_between_lines(pre)
        children = elements(pre)
        for node in pre.css(_MAYBE_EXTRA) if children else ():
            if node.mem_id != pre.mem_id:
                _remove_if_extra(node)
        if children:
            labels.move_out(pre)
        if children and pre.text().lstrip()[:1].isdigit():
            line_numbers.remove_unnamed(pre)


def _join_lines(lines: list[LexborNode]) -> None:
    """An editor makes each line a `pre`, perhaps in a wrapper that also holds its number."""
    holders = {n.mem_id: n for line in lines for n in itertools.islice(ancestors(line), 2)}
    for holder in outermost(filter(_holds_only_lines, reversed(holders.values()))):
        text = "\n".join(line.text().rstrip("\n") for line in holder.css("pre"))
        holder.replace_with(new_element(holder, "pre", text))


def _holds_only_lines(node: LexborNode) -> bool:
    checkpoint()
    lines = node.css("pre") if node.tag == "div" else []
    is_all = all("-line" in attribute(line, "class") for line in lines)
    return len(lines) > 1 and is_all and _letters(node) == sum(map(_letters, lines))


def _letters(node: LexborNode) -> int:
    return sum(map(str.isalpha, node.text()))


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


def _remove_between_lines(pre: LexborNode) -> None:
    """Where each line is a block, a compiler's remarks and a playground's link are none of them."""
    if (line := pre.css_first("code > div.line")) and (holder := line.parent) and holder.parent:
        for node in (*elements(holder, "span"), *elements(holder.parent, "a")):
            remove_but_anchors(node)


def _remove_beside(pre: LexborNode) -> None:
    """A column of numbers, a notebook's prompt or the language's name, next to a listing."""
    before = _nearest(pre, previous_element)
    if before and (line_numbers.is_gutter(before, pre) or labels.is_redundant(before, pre)):
        before.decompose(recursive=False)
    after = _nearest(pre, next_element)
    # Unless it comes last, what follows may belong to the next listing.
    is_own = after and after.tag in ("div", "span") and next_element(after) is None
    if (
        after
        and is_own
        and (line_numbers.is_named_gutter(after) or labels.is_redundant(after, pre))
    ):
        after.decompose(recursive=False)


def _nearest(
    pre: LexborNode, beside: Callable[[LexborNode], LexborNode | None]
) -> LexborNode | None:
    """The neighbour on one side, of the listing or else of one of its wrappers."""
    holders = itertools.islice(itertools.chain([pre], ancestors(pre)), 4)
    return next(filter(None, map(beside, holders)), None)
