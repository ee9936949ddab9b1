"""Keeping every anchor of a page usable, also where the text that it marked is left out.

A content ID may name any anchor in the HTML, or the slug of any heading that has none.
"""

import bisect
import dataclasses
import re
from collections import Counter, defaultdict
from html import unescape

from docpeek.plugin import Page, checkpoint
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.outline import slug

_MARK = re.compile(
    r"""(?is)<h[1-6]\b(?=([^<>]*)>(.{0,2000}?)</h[1-6]>)|\s(?:id|name)=(?:"([^"]+)|'([^']+)|([^\s"'>]+))"""
)
_ANCHOR = re.compile(r"(?i)\s(id|name)=")
_ANCHOR_AT_THE_END = re.compile(r"(?is)\s(id|name)=[^<>]*>(\s|<[^<>]*>)*$")


def with_earlier_anchors(page: Page, html: str) -> Page:
    """Such an anchor leads to the unit of the same title, else to the one that it lay in."""
    anchors, seen = dict(page.anchors), Counter[str]()
    starts = sorted({0, *(unit.start for unit in page.units if unit.start < unit.body)})
    titled = defaultdict(list)
    for unit in reversed(page.units):
        titled[slug(unit.title)].append(unit.start)
    line = 0
    for mark in _MARK.finditer(html, max(0, html.find("<body"))):
        checkpoint()
        if mark[2] is None:
            name = unescape(mark[3] or mark[4] or mark[5])
            line = page.anchors.get(name, line)
            anchors.setdefault(name, starts[bisect.bisect(starts, line) - 1])
            continue
        name = slug(text_of(mark[2]).strip("§#🔗 "))
        line = titled[name].pop() if titled[name] else line
        before = html[max(0, mark.start() - 200) : mark.start()]
        if not (_ANCHOR.search(mark[1] + mark[2]) or _ANCHOR_AT_THE_END.search(before)):
            seen[name] += 1
            name += f"-{seen[name] - 1}" * (seen[name] > 1)
        anchors.setdefault(name, starts[bisect.bisect(starts, line) - 1])
    return dataclasses.replace(page, anchors=anchors)
