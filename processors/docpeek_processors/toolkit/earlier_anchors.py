"""Keeping every anchor of a page usable, also where the text that it marked is left out.

A content ID may name any anchor in the HTML, or the slug of any heading that has none.
"""

import dataclasses
import re
from collections import Counter, defaultdict
from html import escape, unescape

from docpeek.plugin import Page, checkpoint
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.outline import slug

_NAME = r"""\s(?:id|name)=(?:"([^"]+)|'([^']+)|([^\s"'>]+))"""
_MARK = re.compile(rf"(?is){_NAME}|<h([1-6])\b(?=([^<>]*)>(.{{0,2000}}?)</h[1-6]>)")
_ANCHOR = re.compile(f"(?i){_NAME}")
_ANCHOR_AT_THE_END = re.compile(r"(?is)\s(id|name)=[^<>]*>(\s|<[^<>]*>)*$")


def with_earlier_anchors(page: Page, html: str) -> Page:
    """Such an anchor leads to the unit of the same title, else to the one that it lay in."""
    anchors, seen, holder = dict(page.anchors), Counter[str](), _holders(page)
    titled = defaultdict(list)
    for unit in reversed(page.units):
        titled[slug(unit.title)].append(unit.start)
    line, above = 0, {0: 0}  # by rank, the lines of the headings that stand over this place
    for mark in _MARK.finditer(html, max(0, html.find("<body"))):
        checkpoint()
        if mark[4] is None:
            line = page.anchors.get(name := _name_in(mark), line)
        else:
            name, own = slug(text_of(mark[6]).strip("§#🔗 ")), _anchors_of(mark, html)
            above = {rank: at for rank, at in above.items() if rank < int(mark[4])}
            kept = (page.anchors[anchor] for anchor in own if anchor in page.anchors)
            line = titled[name].pop() if titled[name] else next(kept, above[max(above)])
            above[int(mark[4])] = line
            if not own:
                seen[name] += 1
                name += f"-{seen[name] - 1}" * (seen[name] > 1)
        anchors.setdefault(name, holder.get(line, 0))
    return dataclasses.replace(page, anchors=anchors)


def note_of_anchors(html: str) -> str:
    """A comment to leave where HTML is taken out, in which its anchors are still found."""
    names = (escape(_name_in(anchor)) for anchor in _ANCHOR.finditer(html))
    return "<!--" + "".join(f' id="{name}"' for name in names) + " -->"


def _holders(page: Page) -> dict[int, int]:
    """By line, the start of the innermost unit with a head that holds it."""
    headed = sorted((u for u in page.units if u.start < u.body), key=lambda unit: unit.start)
    return {line: unit.start for unit in headed for line in range(unit.start, unit.end)}


def _anchors_of(heading: re.Match[str], html: str) -> list[str]:
    before = _ANCHOR_AT_THE_END.search(html[max(0, heading.start() - 200) : heading.start()])
    near = heading[5] + heading[6] + (before[0] if before else "")
    return [_name_in(anchor) for anchor in _ANCHOR.finditer(near)]


def _name_in(anchor: re.Match[str]) -> str:
    return unescape(anchor[1] or anchor[2] or anchor[3])
