"""Telling a listing's line numbers from its code, and removing them."""

import itertools
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html import code
from docpeek_processors.toolkit.html.tree import (
    attribute,
    elements,
    new_element,
    next_element,
    outermost,
    previous_element,
    remove_but_anchors,
    words,
)

_NUMBERING = re.compile(
    r"(?i)(^|[\s_-])(line-?_?(nos?|nums?|nr|numbers?)|lnt?|lnum|gutter|blob-num)($|[\s_-])"
)
_LITERAL = re.compile(r"(?i)^(m[ifh]?|go|dv|fl|pl-c1)?$|number|numeric|constant|literal|token")
_LAYOUT = re.compile(r"padding|margin|width|text-align|border|float|text-right|inline-block")
_NUMBER = re.compile(r"\s*\d+[:|]?\s*")


def is_named_so(node: LexborNode) -> bool:
    return bool(_NUMBERING.search(attribute(node, "class"))) or "data-nosnippet" in node.attrs


def is_number(node: LexborNode) -> bool:
    """Of one that is named so. It may also be a whole line, which a style sheet numbers."""
    is_line = node.tag != "td" and re.search(r"(^|[\s-])line($|\s)", attribute(node, "class"))
    return not is_line and not re.search(r"[^\d\s.:|]", node.text())


def remove(number: LexborNode) -> None:
    gap = number.next if number.text().endswith(":") else None
    if gap is not None and (text := gap.text_content or "").startswith(" "):
        gap.replace_with(text[1:])
    remove_but_anchors(number)


def remove_unnamed(pre: LexborNode) -> None:
    """Whatever they are called, like elements that count every line are the lines' numbers."""
    found = (
        node for node in pre.css("span, a, td, div, i, font") if _NUMBER.fullmatch(node.text())
    )
    if not (numbers := outermost(found)):
        return
    _, name, is_set_apart = kind = _kind_of(numbers[0])
    numbers = [node for node in numbers if _kind_of(node) == kind]
    lines = code.code_text(pre).split("\n")
    if (
        (is_set_apart or (len(lines) > 1 and not _LITERAL.search(name)))
        and len(numbers) == len(lines)
        and _counts([words(node).strip(":|") for node in numbers])
        and all(line.lstrip().startswith(words(n)) for line, n in zip(lines, numbers, strict=True))
        and not all(line.strip().isdecimal() for line in lines)
    ):
        for node in numbers:
            remove(node)


def _kind_of(number: LexborNode) -> tuple[str | None, str, bool]:
    """Its tag, its class, and whether it is set apart. A number in the code only has a colour."""
    is_set_apart = (
        number.tag in ("td", "a")
        or number.text().endswith((" ", ":", "|"))
        or bool(_LAYOUT.search(f"{attribute(number, 'style')} {attribute(number, 'class')}"))
    )
    return number.tag, attribute(number, "class"), is_set_apart


def is_named_gutter(node: LexborNode) -> bool:
    return bool(_numbers_in(node)) and _holds_named(node)


def _holds_named(node: LexborNode) -> bool:
    return any(map(is_named_so, node.css("[class]")))


def is_gutter(node: LexborNode, pre: LexborNode) -> bool:
    """Of what stands just before a listing. Plain numbers with no name must match its lines."""
    if not (numbers := _numbers_in(node)):
        return False
    if _holds_named(node):
        return True
    if not node.css_matches("pre") and len(numbers) != len(code.code_text(pre).split("\n")):
        return False
    if node.tag == "td":  # and not a step's number, or a status, in a table of those
        row = node.parent or node
        is_alone = not (previous_element(row) or next_element(row))
        has_head = row.parent is not None and previous_element(row.parent) is not None
        is_first = numbers == ["1"] or node.css_matches("pre, [style*=select]")
        return is_alone and not has_head and (len(numbers) > 1 or is_first)
    return node.tag in ("div", "span") and not node.css_matches("pre") and len(numbers) > 1


def _numbers_in(node: LexborNode) -> list[str]:
    """If they are all that it holds, and they count."""
    numbers = node.text(separator=" ").split() if node.text().lstrip()[:1].isdecimal() else []
    return numbers if _counts(numbers) else []


def join_rows(table: LexborNode) -> None:
    """Make one listing of a table in which each row has a number and a `pre` of its own."""
    lines = []
    for row in table.css("tr"):
        checkpoint()
        if len(cells := elements(row)) != 2 or not is_named_so(cells[0]):
            return
        if not (words(cells[0]).isdecimal() and (pre := cells[1].css_first("pre"))):
            return
        lines.append(pre.text().removesuffix("\n"))
    if lines[1:]:
        table.replace_with(new_element(table, "pre", "\n".join(lines)))


def _counts(texts: list[str]) -> bool:
    if not all(text.isdecimal() and len(text) < 8 for text in texts):
        return False
    return all(int(b) == int(a) + 1 for a, b in itertools.pairwise(texts))
