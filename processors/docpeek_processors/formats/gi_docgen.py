"""The processor for gi-docgen, which documents GObject libraries with a page for each symbol."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import (
    Catalogue,
    Detection,
    Entry,
    Passage,
    Processor,
    Reader,
    SearchIndex,
    Start,
    checkpoint,
    urls,
)
from docpeek_processors.toolkit import devhelp, reference_pages
from docpeek_processors.toolkit.data import parsing, require_string
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.html.steps import as_object, define
from docpeek_processors.toolkit.plain import catalogues

_INDEX = "index.json"
_BINDINGS = "gi"  # the domain of the names that other languages than C use
# By a symbol's type in the index: how its file's name starts, and its role.
_KINDS = {
    "alias": ("alias", "type"),
    "bitfield": ("flags", "enum"),
    "callback": ("callback", "type"),
    "class": ("class", "class"),
    "class_method": ("class_method", "method"),
    "constant": ("const", "constant"),
    "ctor": ("ctor", "constructor"),
    "domain": ("error", "enum"),
    "enum": ("enum", "enum"),
    "function": ("func", "function"),
    "function_macro": ("func", "macro"),
    "interface": ("iface", "interface"),
    "method": ("method", "method"),
    "property": ("property", "property"),
    "record": ("struct", "struct"),
    "signal": ("signal", "signal"),
    "type_func": ("type_func", "function"),
    "union": ("union", "union"),
    "vfunc": ("vfunc", "method"),
}
# As in `GtkWidget:visible` and `GtkButton::clicked`
_SEPARATORS = {"property": ":", "signal": "::"}
# The front page and the tree of classes
_LISTING = r"/(index\.html|classes_hierarchy\.html)?$"
_FIELDS = ("type", "name", "ctype", "ident", "type_name", "struct_for", "href", "summary")


class _Index(NamedTuple):
    """The parts of index.json that are used."""

    namespace: str
    version: str
    symbols: list[dict[str, str]]


def _prepare(page: LexborHTMLParser) -> None:
    """Mark a page's symbol, declaration, deprecation and summaries, and rewrite its tables."""
    if (header := page.css_first("#main > header")) and header.css_matches("h1 .sep"):
        name = tree.words(page.css_first("title"))
        tree.rewrite(header, "<h1></h1>")
        if heading := page.css_first("#main h1"):
            heading.insert_child(name)
            define(heading, [name])
    for holder in page.css("#declaration + div, .docblock.c-decl"):
        holder.attrs["class"] = "signature"
    for note in page.css("#main .docblock > div:has(> p:first-child)"):
        if tree.words(note).startswith("Deprecated since"):
            note.attrs["class"] = "deprecated"
    for table in page.css("table.enum-members"):
        tree.rewrite(table, "".join(map(_as_member, table.css("tr:has(> td + td)"))))
    for table in page.css("#main .docblock table:not(:has(th, td + td))"):
        facts = "".join(f"<li>{cell.inner_html}" for cell in table.css("td"))
        tree.rewrite(table, f"<ul>{facts}</ul>")
    for part in page.css("#main .toggle-wrapper:has(h6 > a, .links, ul > li > a:only-child, svg)"):
        if not part.css_matches("#description"):
            part.attrs["class"] = "summary"
    for member in page.css(".summary div:has(> h6 > a)"):
        link, summary = member.css_first("h6 > a"), member.css_first(".docblock > p")
        text = f": {summary.inner_html}" if tree.words(summary) and summary else ""
        tree.rewrite(member, f"<ul><li>{link and link.html}{text}</ul>")


def _as_member(row: LexborNode) -> str:
    """Return a row of an enumeration's table as the HTML of an object."""
    head, text, *_ = tree.elements(row)
    name, value = tree.words(head), tree.attribute(head.css_first("[title]"), "title")
    signature = name + value.replace("Value:", " =")
    anchor = tree.attribute(head.css_first("[id]"), "id")
    return as_object(name, "constant", signature, anchor, tree.inner(text))


_DIALECT = Dialect(
    main=("#main",),
    drop="a.srclink, a.anchor, a.md-anchor, h4#declaration, h4#description, .emblem",
    sections=".docblock section",
    boxes=".docblock",
    labels=".toggle-wrapper > h4, .summary :is(h4, h5, h6)",
    declarations=".signature > pre, .toggle-wrapper > pre",
    deprecations="div.deprecated",
    summaries="div.summary",
    language="c",
    steps=(_prepare,),
)


def _detect(start: Start, reader: Reader) -> Detection | None:
    if signs.find(start, r'(?s)(src="fzy\.js").*id="body-wrapper"') is None:
        return None
    project = signs.find(start, r'class="section namespace">\s*<h3><a [^<>]*>([^<]*)') or ""
    version = signs.find(start, r"<p>Library Version: ([^<]*)") or ""
    return Detection(
        urls.folder(start.url), "the page has gi-docgen's layout", project, version, is_named=True
    )


def _index(reader: Reader) -> _Index:
    """Return the site's index, which is empty if the file is missing."""
    download = reader.index(_INDEX) or reader.index(f"{_INDEX}.gz")  # as Debian ships it
    if not download:
        return _Index("", "", [])
    data = json.loads(download.text)
    symbols = [
        {key: require_string(symbol[key]) for key in _FIELDS if symbol.get(key) is not None}
        for symbol in data["symbols"]
    ]
    meta = data["meta"]
    return _Index(require_string(meta["ns"]), require_string(meta["version"]), symbols)


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    """Return the names in index.json and in the Devhelp file, else those that links reveal."""
    with parsing(_INDEX, reader):
        namespace, version, symbols = _index(reader)
        entries = list(_entries(namespace, symbols))
    major = version.partition(".")[0]
    # Only Devhelp's file lists the members of enumerations.
    named = {entry.name for entry in entries}
    entries += [
        entry._replace(priority=2) if named else entry
        for entry in devhelp.entries([site.project.lower() + major, site.project], reader)
        if not named or (entry.role == "constant" and entry.name not in named)
    ]
    if not entries:
        return catalogues.catalogue(site, reader)
    return Catalogue(entries, [""], language=devhelp.LANGUAGE)


def _entries(namespace: str, symbols: list[dict[str, str]]) -> Iterator[Entry]:
    """Yield each symbol under its name in C, and under the one that other languages use."""
    types = {symbol["name"]: symbol["ctype"] for symbol in symbols if "ctype" in symbol}
    for symbol in symbols:
        checkpoint()
        if not (url := _url(symbol)):
            continue
        if symbol["type"] == "content":
            yield Entry(symbol["name"], "page", url, priority=0)
            continue
        role, owner = _KINDS[symbol["type"]][1], symbol.get("type_name", "")
        member = _SEPARATORS.get(role, ".") + symbol["name"]
        if symbol["type"] == "vfunc":
            name = f"{types.get(owner, owner)}Class{member}"
            yield Entry(name, role, url, devhelp.DOMAIN, priority=2)
            continue
        name = symbol.get("ident") or symbol.get("ctype") or types.get(owner, owner) + member
        yield Entry(name, role, url, devhelp.DOMAIN)
        yield Entry(f"{namespace}.{owner}".rstrip(".") + member, role, url, _BINDINGS, priority=2)


def _url(symbol: dict[str, str]) -> str:
    """Return the path of a symbol's page, or "" if it has none."""
    if symbol["type"] not in _KINDS:
        return symbol.get("href", "") if symbol["type"] == "content" else ""
    owner = symbol.get("struct_for") or symbol.get("type_name")
    return ".".join(filter(None, [_KINDS[symbol["type"]][0], owner, symbol["name"], "html"]))


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the symbols' summaries.

    The index cuts each of them short, and the front page has those of the types in full.
    """
    passages = catalogues.front_page_summaries(site, reader)
    with parsing(_INDEX, reader):
        symbols = _index(reader).symbols
        types = {symbol["name"]: _url(symbol) for symbol in symbols if "ctype" in symbol}
        for symbol in symbols:
            checkpoint()
            owner = symbol.get("type_name", "")
            pages = filter(None, (_url(symbol), types.get(owner)))  # a type's lists its members
            title = f"{owner} {symbol['name']}"
            passages += (Passage(page, title, symbol.get("summary", "")) for page in pages)
    return SearchIndex(passages, coverage="partial")


PROCESSOR = Processor(
    description="gi-docgen, through index.json and its Devhelp file",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    split=reference_pages.splitter(_DIALECT, listings=_LISTING),
    order=57,
)
