"""Javadoc's lists of types and members. Java 8 has them only as pages."""

import re
from collections.abc import Collection, Iterator
from html import unescape
from urllib.parse import unquote

from docpeek.plugin import Catalogue, Detection, Entry, Language, Passage, Reader, SearchIndex
from docpeek_processors.toolkit.data import json_after, parsing, string, text_of
from docpeek_processors.toolkit.plain import catalogues

_DOMAIN = "java"
_LANGUAGE = Language(
    (".", "#", "$"), {"package": "module", "field": "member", "constructor": "member"}
)
_TYPE = re.compile(
    r'(?:<li>|class="col-?[fF]irst[^"]*"[^<>]*>)<a href="([^"#:]+)\.html" title="([^"]*)"'
)
_FIELDS = ("m", "p", "c", "u", "url")  # beside a row's label: its module, package, class and URL
_ROLES = re.compile("annotation|interface|enum|record")
# In a list of types or in the index: a link, and the first sentence of what it leads to.
_SUMMARY = re.compile(
    r'(?s)(?:<dt>(?:<span[^<>]*>)?|class="col-?[fF]irst[^"]*"[^<>]*>)'
    r'<a href="([^":]+)"[^<>]*>(.*?)</a>'
    r'(?:(?:(?!<dt>|col-?[fF]irst).){0,2000}?<div class="block">(.*?)</div>)?'
)


def catalogue(site: Detection, reader: Reader) -> Catalogue:
    if not (listed := _TYPE.findall(_all_classes(reader))):
        reader.warn("missing-inventory", f"{site.root} has no list of its classes.")
        return catalogues.catalogue(site, reader)
    members = _rows("member", reader)
    packages, terms = (_rows(kind, reader) if members else [] for kind in ("package", "tag"))
    modules = {row["m"] for row in packages if "m" in row}
    types = [
        Entry(name_at(path, modules), _type_role(title), f"{path}.html", _DOMAIN)
        for path, title in listed
    ]
    found = [*_indexed_members(members, types)] if members else [*_listed_members(types, reader)]
    tags = [Entry(row["l"], "term", row.get("u", ""), _DOMAIN, priority=2) for row in terms]
    entries = [*_holders(types, modules), *types, *found, *(tag for tag in tags if "#" in tag.url)]
    return Catalogue(entries, [""], members=not found, language=_LANGUAGE, lists_all=True)


def search_index(site: Detection, reader: Reader) -> SearchIndex:
    """A large site splits its index into too many files, and then only its types have summaries."""
    rows = _SUMMARY.findall(_page("index-all.html", reader) or _all_classes(reader))
    passages = [Passage(url, text_of(label), text_of(text)) for url, label, text in rows if text]
    return SearchIndex(passages, coverage="partial")


def name_at(path: str, modules: Collection[str]) -> str:
    """Of a type or a package. A module's folder is known, or else has a dot."""
    first, *rest = unquote(path).removesuffix(".html").split("/")
    return ".".join(rest if rest and (first in modules or "." in first) else [first, *rest])


def member_role(owner: str, member: str, *, is_called: bool) -> str:
    if not is_called:
        return "field"
    return "constructor" if owner.rpartition(".")[2] == member else "method"


def _type_role(title: str) -> str:
    role = _ROLES.search(title.partition(" in ")[0])
    return role[0] if role else "class"


def _holders(types: list[Entry], modules: set[str]) -> Iterator[Entry]:
    folders = sorted({entry.url.rpartition("/")[0] for entry in types} - {""})
    for folder in folders:
        yield Entry(name_at(folder, modules), "package", f"{folder}/package-summary.html", _DOMAIN)
    tops = {folder.partition("/")[0] for folder in folders if "/" in folder}
    for module in sorted(modules & tops):
        yield Entry(module, "module", f"{module}/module-summary.html", _DOMAIN)


def _indexed_members(rows: list[dict[str, str]], types: list[Entry]) -> Iterator[Entry]:
    owners = {entry.name: entry for entry in types}
    for row in rows:
        name = f"{row.get('p', '')}.{row.get('c')}"
        if owner := owners.get(name) or owners.get(row.get("c", "")):
            yield _member(owner, row["l"], row.get("u") or row.get("url") or row["l"])


def _listed_members(types: list[Entry], reader: Reader) -> Iterator[Entry]:
    owners = {entry.url: entry for entry in types}
    for url, label, _ in _SUMMARY.findall(_page("index-all.html", reader)):
        path, _, anchor = unescape(url).removeprefix("./").partition("#")
        if anchor and path in owners:
            yield _member(owners[path], text_of(label), anchor)


def _member(owner: Entry, label: str, anchor: str) -> Entry:
    """Overloads share a name, and their titles tell them apart."""
    short, bracket, _ = label.partition("(")
    short = short.rpartition(".")[2]
    role = member_role(owner.name, short, is_called=bool(bracket))
    title = label if bracket else ""
    return Entry(f"{owner.name}.{short}", role, f"{owner.url}#{anchor}", _DOMAIN, title)


def _all_classes(reader: Reader) -> str:
    return _page("allclasses-index.html", reader) or _page("allclasses-noframe.html", reader)


def _page(path: str, reader: Reader) -> str:
    download = reader.get(path)
    return download.text if download else ""


def _rows(kind: str, reader: Reader) -> list[dict[str, str]]:
    download = reader.index(file := f"{kind}-search-index.js")
    with parsing(file, reader):
        rows = json_after(download.text, "=") if download else []
        return [
            {key: string(row[key]) for key in _FIELDS if key in row} | {"l": str(row["l"])}
            for row in rows
        ]
