"""The anchors of a Markdown page: those of its headings, and the labels that its author set."""

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from html import escape
from typing import NamedTuple

from docpeek.plugin import Page, checkpoint, lazy_pattern, markdown
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN
from docpeek_processors.toolkit.outline import NOT_IN_SLUG, slug, unique_anchor

# `{#name}` or `{: #name .wide}` at the end of a heading
_ID_IN_BRACES = r"\{:? *#([^\s{}]++)[^{}]*+\}$"
# The anchor at the end of a heading: in braces, or as `{/* #name */}` or `[#name]`.
_STATED_ANCHOR = lazy_pattern(
    rf"\\?{_ID_IN_BRACES}|\{{/\* *#?([\w.:-]+) *\*/\}}$|\[#([^\s\[\]]+)\]$"
)
# One item of an attribute list: `#name`, `.class` or `key="value"`.
_ATTRIBUTE = r"""(?:[#.][\w:.-]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}"']++))"""
# An attribute list, as in `{: .wide #name}` or `{#name}`.
ATTRIBUTES = lazy_pattern(rf"\{{(?:: *+|(?= *+[#.]) *+)(?:{_ATTRIBUTE} *+)++\}}")
# A MyST label: `(name)=`, a directive's `:name: x`, a formula's `$$ (name)`, or `name: x` in a
# directive's YAML options.
LABEL = lazy_pattern(
    r"(?m)^[ \t]*+(?:\(([^\s()][^()\n]{0,200})\)=|:(?:name|label): +(\S+)"
    r"|(?![(:]).*\$\$ *+\(([^\s()]++)\)"
    r"|[`~:]{3,}+ *+\{.*+\n *+--- *\n(?:(?! *+---).++\n){0,50}?"
    r""" *+(?:name|label): ++["']?([^\s"']++)["']?)[ \t]*$"""
)
# A code span to skip, or an attribute list. Without its colon, a list counts only right after a
# span.
_INLINE_ATTRIBUTES = lazy_pattern(
    rf"{CODE_SPAN}|(?P<attributes>(?:\[\]|(?<=[\])*`])|(?<!\\)(?=\{{:)){ATTRIBUTES.pattern})"
)
_ANCHOR_TAG = r"""<a\s+(?:id|name)=["']([^"']+)["'][^<>]*>(?:</a>)?"""
# A code span to skip, or a reference link. Unlike the pattern that makes links, it takes no link
# within another, since content IDs hold the slugs that it gives.
_REFERENCE = lazy_pattern(
    rf"{CODE_SPAN}|(?<!\\)\[(?P<label>(?:[^\[\]\\]|\\.)++)\](?:\[(?P<name>[^\[\]]*)\])?(?![(:])"
)


class Heading(NamedTuple):
    """What is needed to choose a heading's anchor once the page is written."""

    stated: str  # the anchor that it states, if any
    slug: str  # as `source_slug` gives it
    is_commonmark: bool  # whether CommonMark sees it too, outside any list or quotation
    earlier: Sequence[str]  # the anchors that tags and labels have set since the last heading


def placeholder(number: int) -> str:
    """Return the anchor that a heading has until the page is written.

    No real anchor has a space.
    """
    return f"heading {number}"


def anchors_in(text: str) -> list[str]:
    """Return the names of the `<a id=...>` and `<a name=...>` tags in a text."""
    return re.findall(_ANCHOR_TAG, text) if "<a" in text else []


def label_anchor(label: re.Match[str]) -> str:
    """Return the anchor that a matched label sets."""
    return "".join(label.groups("")).replace(" ", "-")


def ids_in(attributes: str) -> list[str]:
    """Return the IDs in an attribute list such as `{: .wide #name}`."""
    found = (
        re.match(r"""#(.+)|id=["']?([^\s"']+)""", a) for a in re.findall(_ATTRIBUTE, attributes)
    )
    return [name[1] or name[2] for name in found if name]


def replace_attribute_ids(text: str) -> str:
    """Return the text with an HTML anchor in place of each attribute list that has an ID."""

    def anchor(found: re.Match[str]) -> str:
        names = ids_in(found["attributes"] or "")
        return "".join(f'<a id="{escape(name)}"></a>' for name in names) or found[0]

    return _INLINE_ATTRIBUTES.sub(anchor, text) if "{" in text else text


def split_anchor(source: str) -> tuple[str, str]:
    """Return a heading's text, and the anchor that it states at its end or ""."""
    if not source.endswith(("}", "]")):
        return source, ""
    stated = _STATED_ANCHOR.search(source, max(0, len(source) - 500))
    if not stated:
        head, brace, rest = source.rpartition("{")
        names = ids_in(rest) if ATTRIBUTES.fullmatch(brace + rest) else []
        return (head.rstrip(), names[0]) if names else (source, "")
    return source[: stated.start()].rstrip(), next(filter(None, stated.groups())).rstrip("\\")


def source_slug(source: str, references: Container[str]) -> str:
    """Return a heading's `{#name}`, or else the slug of its source without tags and comments.

    Content IDs hold these slugs, so they must not change: an anchor that is stated in any other
    form stays part of one. `references` has the labels of the page's link definitions.
    """

    def inline(link: re.Match[str]) -> str:
        name = " ".join((link["name"] or link["label"] or "").upper().split())
        return f"[{link['label']}]()" if name in references else link[0]

    if "<" in source:
        source = " ".join(re.sub(f"{_ANCHOR_TAG}|<!--.*?-->", "", source).split())
    if source.endswith("}") and (stated := re.search(_ID_IN_BRACES, source[-500:])):
        return stated[1]
    return slug(markdown.plain_line(_REFERENCE.sub(inline, source) if "[" in source else source))


def with_anchors(page: Page, headings: Sequence[Heading]) -> Page:
    """Return the page with a real anchor in place of each heading's placeholder.

    A heading gets the anchor that it states, or else GitHub's. If another line has that, it gets
    its numbered slug. Content IDs hold these numbers, so the order of numbering must not change.
    """
    taken, counts, numbered = set[str](), Counter[str](), {}
    for number, heading in sorted(enumerate(headings), key=lambda each: not each[1].is_commonmark):
        checkpoint()
        taken.update(heading.earlier)
        taken.add(name := unique_anchor(heading.slug, taken, counts))
        numbered[placeholder(number)] = heading, name
    anchors = {name: line for name, line in page.anchors.items() if name not in numbered}
    anchors |= {n: page.anchors[key] for key, (_, n) in numbered.items() if key in page.anchors}
    units = []
    for unit in page.units:
        if unit.anchor in numbered:
            heading, fallback = numbered[unit.anchor]
            kept = _anchor_characters(unit.title)
            wanted = heading.stated or kept.strip().replace(" ", "-")
            is_free = wanted and anchors.setdefault(wanted, unit.start) == unit.start
            anchors.setdefault(kept.replace(" ", "-"), unit.start)
            unit = unit._replace(anchor=wanted if is_free else fallback)
        units.append(unit)
    return dataclasses.replace(page, units=units, anchors=anchors)


def _anchor_characters(title: str) -> str:
    """Return the characters of a title that GitHub keeps in its anchor, in lower case.

    That includes combining marks, such as vowel signs.
    """

    def kept(match: re.Match[str]) -> str:
        is_mark = unicodedata.category(match[0])[0] == "M"
        return match[0] if is_mark and match[0] not in "\ufe0e\ufe0f\u20e3" else ""

    return NOT_IN_SLUG.sub(kept, title.lower())
