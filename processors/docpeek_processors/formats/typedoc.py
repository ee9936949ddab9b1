"""The processor for TypeDoc's default theme."""

import base64
import dataclasses
import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Entry,
    Language,
    Page,
    Processor,
    Reader,
    Start,
    checkpoint,
    inflate,
)
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.data import first_js_string, json_after, parsing, require_string
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import NAME, Dialect
from docpeek_processors.toolkit.html.steps import define
from docpeek_processors.toolkit.plain import catalogues

_INDEX = "assets/search.js"
# TypeDoc's `ReflectionKind` of a guide, and then those of the objects
_DOCUMENT = 1 << 23
_ROLES = {
    2: "module",
    4: "namespace",
    8: "enum",
    16: "enumerator",
    32: "variable",
    64: "function",
    128: "class",
    256: "interface",
    512: "constructor",
    1024: "property",
    2048: "method",
    1 << 18: "property",
    1 << 21: "type",
    1 << 22: "type",
}
_DOMAIN = "js"
_LANGUAGE = Language((".",), {"namespace": "module", "constructor": "member"})


def _prepare(page: LexborHTMLParser) -> None:
    """Mark a page's objects, with their flags and overloads, and drop its summaries."""
    tree.remove(page, ".tsd-anchor-icon")
    for flag in page.css("code.tsd-tag"):
        flag.insert_after(" ")
    title = page.css_first(".tsd-page-title h1")
    crumbs = [tree.words(link) for link in page.css(".tsd-breadcrumb li")]
    if title is not None and crumbs and page.css_first(".tsd-signature, .tsd-member"):
        define(title, [crumbs[-1]])
    for member in page.css("section.tsd-member"):
        checkpoint()
        heading = member.css_first("h3")
        flags = "".join(f"{tree.words(flag).lower()} " for flag in member.css("h3 > code"))
        if heading is not None and (heads := _signatures(member)):
            tree.remove(heading, "code")
            for head in heads:
                head.inner_html = escape(flags) + tree.inner(head)
                name = ".".join([*crumbs[-1:], tree.words(heading)])
                define(head, [name], "method" if heads[1:] else "")
            heading.replace_with(tree.new_element(member, "a", id=heading.id or ""))
    if page.css_first("section.tsd-member") is not None:
        tree.remove(page, ".tsd-index-group, .tsd-member-group > :is(summary, h2)")
    overloads = page.css(".col-content > section > .tsd-signatures > li > .tsd-signature")
    for head in overloads if overloads[1:] else ():
        define(head, crumbs[-1:], "function")
    for tag in page.css(".tsd-tag-since:has(> h4 + p)"):
        label, version = map(tree.words, tag.css("h4, h4 + p")[:2])
        tag.replace_with(tree.new_element(tag, "p", f"{label} {version}"))


def _signatures(member: LexborNode) -> list[LexborNode]:
    """Return a member's own signatures, without those of its parameters."""
    lists = tree.elements(member, "ul")
    items = [item for each in lists for item in tree.elements(each)]
    nodes = [*tree.elements(member), *items, *(n for item in items for n in tree.elements(item))]
    return [node for node in nodes if "tsd-signature" in tree.classes(node)]


_DIALECT = Dialect(
    main=(".col-content",),
    drop=".tsd-breadcrumb, .tsd-sources, .tsd-kind-icon",
    sections=".tsd-member, .tsd-member-group, .tsd-signatures, .tsd-signatures > li",
    boxes=".tsd-comment, .tsd-typography",
    notes=".tsd-alert",
    labels=(
        ".tsd-alert-title, .tsd-description h4, .tsd-description h5, [class^=tsd-tag-] > h4, "
        ".tsd-panel > h4, .tsd-type-declaration :is(h4, h5), .tsd-parameters :is(h4, h5)"
    ),
    declarations=(
        f".col-content > .tsd-signature, "
        f".col-content > section > .tsd-signatures .tsd-signature:not([{NAME}], .tsd-description *)"
    ),
    deprecations=".tsd-tag-deprecated",
    summaries=".tsd-index-group, .tsd-member-summaries, .tsd-hierarchy",
    language="ts",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    base = signs.find(start, r'src="([./]*)assets/search\.js"[^<>]* id="(?:tsd-)?search-script"')
    if base is None:
        return None
    project, _, version = signs.title(start).rpartition(" | ")[2].partition(" - v")
    return Detection(
        signs.root(start, base), "the page loads TypeDoc's search", project, version, is_named=True
    )


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    if not (download := reader.index(_INDEX)):
        return catalogues.fallback_catalogue(_INDEX, site, reader)
    with parsing(_INDEX, reader):
        entries = list(_entries(_unpacked(download)["rows"]))
    return Catalogue(
        [*entries, Entry(site.project or "index", "page", "", priority=0)], language=_LANGUAGE
    )


def _unpacked(script: Download) -> Any:
    """Return the data in the script of the search index.

    Depending on the version, that is JSON, a string of JSON, or base64 of JSON in gzip or zlib.
    """
    if re.match(r"[^=]*= *\{", script.text):
        return json_after(script.text, "=")
    text = first_js_string(script.text)
    if text.startswith("{"):
        return json.loads(text)
    return json.loads(inflate(base64.b64decode(text.rpartition(",")[2]), script.url))


def _entries(rows: list[dict[str, Any]]) -> Iterator[Entry]:
    for row in rows:
        checkpoint()
        name = ".".join(filter(None, [row.get("parent"), require_string(row["name"])]))
        if row["kind"] == _DOCUMENT:
            yield Entry(row["name"], "page", require_string(row["url"]), priority=0)
        elif (role := _ROLES.get(row["kind"])) and "__type" not in name:
            priority = 2 if "tsd-is-inherited" in row.get("classes", "") else 1
            yield Entry(name, role, require_string(row["url"]), _DOMAIN, priority=priority)


def _refine(page: Page, site: Detection, html: str) -> Page:
    """Give the object that a page is about a signature."""
    owner, *rest = page.units
    overloads = [unit.signature for unit in rest if unit.name == owner.name and unit.name]
    if overloads:  # a function is all of them
        owner = owner._replace(signature="\n".join(overloads))
        return dataclasses.replace(page, units=[owner, *rest])
    if owner.name:
        declared = owner.title[:1].lower() + owner.title[1:]  # as in "class Pool"
        owner = owner._replace(signature=owner.signature or declared)
    return reference_pages.with_owner(page, owner, rest)


PROCESSOR = Processor(
    description="TypeDoc, through its search index",
    detect=_detect,
    catalogue=_catalogue,
    split=reference_pages.splitter(_DIALECT, _refine),
    order=53,
)
