"""Telling a page's depth from its text.

The parser's work grows with the square of the depth, and nothing can interrupt it.
"""

import functools
import re
from collections import Counter

from docpeek.plugin import checkpoint

_DEPTH_MAX = 2000  # far above the limit on content, since this is only an estimate
_HARMLESS_TAGS = 30_000  # so few are parsed within a second, however deep
_TAG = re.compile(
    r"(?s)<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)"
    r"|(/?)([a-z][^\s/<>]*+)(?:[^<>]*+(?<=/)(>))?)"
)
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
# The next one of its kind ends each of these.
_SELF_ENDING = frozenset("a colgroup dd dt li option p rp rt tbody td th thead tr".split())


def is_too_deep(html: str) -> bool:
    tags = html.count("<")
    unclosed = tags - 2 * html.count("</")
    return (tags > _HARMLESS_TAGS or unclosed > _DEPTH_MAX) and _passes_depth(html)


@functools.lru_cache(maxsize=1)  # recognising and converting a page parse it several times
def _passes_depth(html: str) -> bool:
    stack: list[str] = []
    open_now = Counter[str]()
    for number, (_, closes, tag, closes_itself) in enumerate(_TAG.findall(html.lower())):
        if not number % 10_000:
            checkpoint()
        if closes:
            while open_now[tag]:
                open_now[last := stack.pop()] -= 1
                if last == tag:
                    break
        elif tag and not (
            tag in _VOID
            or (tag in _SELF_ENDING and open_now[tag])
            or (closes_itself and (open_now["svg"] or open_now["math"]))
        ):
            stack.append(tag)
            open_now[tag] += 1
            if len(stack) > _DEPTH_MAX:
                return True
    return False
