"""The anchors of a Markdown page: those of its headings, and the labels that its author set."""

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from html import escape
from typing import NamedTuple

from docpeek.plugin import Page, checkpoint, markdown
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN, reference_pattern
from docpeek_processors.toolkit.outline import slug, unused

_ATTRIBUTES = r"\{:? *#([^\s{}]++)[^{}]*+\}$"
_STATED = re.compile(rf"\\?{_ATTRIBUTES}|\{{/\* *#?([\w.:-]+) *\*/\}}$|\[#([^\s\[\]]+)\]$")
_ATTRIBUTE = r"""(?:[#.][\w:.-]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}"']++))"""
ATTRIBUTES = re.compile(rf"\{{(?:: *+|(?= *+[#.]) *+)(?:{_ATTRIBUTE} *+)++\}}")
# `(name)=`, a directive's option, the end of a formula, or a directive with its options as YAML
LABEL = re.compile(
    r"(?m)^[ \t]*+(?:\(([^\s()][^()\n]{0,200})\)=|:(?:name|label): +(\S+)"
    r"|(?![(:]).*\$\$ *+\(([^\s()]++)\)"
    r"|[`~:]{3,}+ *+\{.*+\n *+--- *\n(?:(?! *+---).++\n){0,50}?"
    r""" *+(?:name|label): ++["']?([^\s"']++)["']?)[ \t]*$"""
)
# Without its colon, such a list counts only right after a span.
_INLINE_ATTRIBUTES = re.compile(
    rf"{CODE_SPAN}|(?P<attributes>(?:\[\]|(?<=[\])*`])|(?<!\\)(?=\{{:)){ATTRIBUTES.pattern})"
)
_LINK_TARGET = r"""<a\s+(?:id|name)=["']([^"']+)["'][^<>]*>(?:</a>)?"""
# Simpler than the one that makes links. It has to stay so, since content IDs hold what it gives.
_REFERENCE = reference_pattern(nested="", not_before="(:")


class Heading(NamedTuple):
    source: str
    is_commonmark: bool  # whether CommonMark sees it too, outside any list or quotation
    earlier: Sequence[str]  # the anchors that tags have set since the heading before


def placeholder(number: int) -> str:
    """What a heading is called until the page is written. No real anchor has a space."""
    return f"heading {number}"


def anchors_in(text: str) -> list[str]:
    return re.findall(_LINK_TARGET, text) if "<a" in text else []


def name_of(label: re.Match[str]) -> str:
    """The anchor that a label sets."""
    return "".join(label.groups("")).replace(" ", "-")


def ids_in(attributes: str) -> list[str]:
    """The IDs in a list of attributes such as `{: .wide #name}`."""
    found = (
        re.match(r"""#(.+)|id=["']?([^\s"']+)""", a) for a in re.findall(_ATTRIBUTE, attributes)
    )
    return [name[1] or name[2] for name in found if name]


def with_span_anchors(text: str) -> str:
    """The text with an HTML anchor in the place of each list of attributes that has an ID."""

    def anchor(found: re.Match[str]) -> str:
        names = ids_in(found["attributes"] or "")
        return "".join(f'<a id="{escape(name)}"></a>' for name in names) or found[0]

    return _INLINE_ATTRIBUTES.sub(anchor, text) if "{" in text else text


def without_anchor(source: str) -> tuple[str, str]:
    """A heading's text, and the anchor that it states."""
    stated = _STATED.search(source, max(0, len(source) - 500))
    if not stated:
        head, brace, rest = source.rpartition("{")
        names = ids_in(rest) if ATTRIBUTES.fullmatch(brace + rest) else []
        return (head.rstrip(), names[0]) if names else (source, "")
    return source[: stated.start()].rstrip(), next(filter(None, stated.groups())).rstrip("\\")


def with_anchors(page: Page, headings: Sequence[Heading], references: Container[str]) -> Page:
    """Content IDs hold anchors, so each heading also keeps the one that the first release gave."""
    names, formers = _Names(), {}
    for number, heading in sorted(enumerate(headings), key=lambda each: not each[1].is_commonmark):
        checkpoint()
        names.taken.update(heading.earlier)
        formers[placeholder(number)] = heading, names.new(_former_base(heading.source, references))
    anchors = {name: line for name, line in page.anchors.items() if name not in formers}
    anchors |= {old: page.anchors[key] for key, (_, old) in formers.items() if key in page.anchors}
    units = []
    for unit in page.units:
        if unit.anchor in formers:
            heading, former = formers[unit.anchor]
            kept = _in_anchor(unit.title)
            wanted = without_anchor(heading.source)[1] or kept.strip().replace(" ", "-")
            is_free = wanted and anchors.setdefault(wanted, unit.start) == unit.start
            anchors.setdefault(kept.replace(" ", "-"), unit.start)
            unit = unit._replace(anchor=wanted if is_free else former)
        units.append(unit)
    return dataclasses.replace(page, units=units, anchors=anchors)


def _in_anchor(title: str) -> str:
    """What GitHub keeps of a title. That includes combining marks, such as vowel signs."""

    def kept(match: re.Match[str]) -> str:
        is_mark = unicodedata.category(match[0])[0] == "M"
        return match[0] if is_mark and match[0] not in "\ufe0e\ufe0f\u20e3" else ""

    return re.sub(r"[^\w\- ]", kept, title.lower())


def _former_base(source: str, references: Container[str]) -> str:
    def label(link: re.Match[str]) -> str:
        name = " ".join((link["name"] or link["label"] or "").upper().split())
        return f"[{link['label']}]()" if name in references else link[0]

    source = " ".join(re.sub(f"{_LINK_TARGET}|<!--.*?-->", "", source).split())
    stated = re.search(_ATTRIBUTES, source[-500:])
    return stated[1] if stated else slug(markdown.plain_line(_REFERENCE.sub(label, source)))


class _Names:
    def __init__(self) -> None:
        self.taken: set[str] = set()
        self._counts = Counter[str]()

    def new(self, base: str) -> str:
        self.taken.add(name := unused(base, self.taken, self._counts))
        return name
