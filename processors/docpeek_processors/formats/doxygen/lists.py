"""Doxygen's lists: some pages of them, and a search index in one file for each kind and letter."""

import itertools
import re
from collections.abc import Iterator
from html import unescape

from docpeek.plugin import (
    Catalogue,
    Detection,
    Entry,
    Language,
    Passage,
    Reader,
    SearchIndex,
    checkpoint,
)
from docpeek_processors.toolkit import titles
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.js_strings import unescaped

GROUPS = "groups"  # a detail: the page that lists them
COMPOUNDS = ("class", "struct", "union", "interface", "protocol", "concept", "namespace")
_DOMAIN = "cpp"
_LANGUAGE = Language(
    ("::", "."),
    {"namespace": "module", "field": "member", "constructor": "member", "file": "heading"},
)
# Friends are left out: they are listed even where no page has them.
_ROLES = {
    "functions": "function",
    "variables": "variable",
    "typedefs": "type",
    "enums": "enum",
    "enumvalues": "enumerator",
    "defines": "macro",
    "properties": "property",
    "events": "event",
}
_ROW = re.compile(
    r'(?s)<tr id="row_([\d_]+)"[^<>]*><td class="entry">(.*?)</td><td class="desc">(.*?)</td>'
)
_LINK = re.compile(r'<a class="el(?:Ref)?" href="([^"]*)"[^<>]*>(.*?)</a>|<b>(.*?)</b>')
_QUOTED = r"'((?:[^'\\]|\\.)*+)'"
_ITEM = re.compile(rf"(?m)^\s*\[{_QUOTED},\[{_QUOTED},(.*)")
_TARGET = re.compile(rf"\['\.\./([^']*)',\d,{_QUOTED}\]")
_BRANCH = re.compile(r'\[ "((?:[^"\\]|\\.)*)", "([^"]+\.html)"')
_LEAF = re.compile(r'"([^"#]+)\.html(?:#([^"]*))?"')
_MADE_UP = re.compile(r"^dir_|_8|\d{6}|[a-f\d]{32}")  # in a URL that no author chose
_FILE = r"[\w./+-]+\.(h|c|cc|[ch](pp|xx)|hh|inl|dox|md|py|cs|java|php|f90|mm?)"
_TREE_FILES_MAX = 3


def whole_catalogue(site: Detection, reader: Reader) -> Catalogue:
    return _catalogue(site, None, reader)


def catalogue_for(site: Detection, term: str, reader: Reader) -> Catalogue:
    """A name needs only the files of its own first letter, and a question needs none."""
    name = without_arguments(term.partition("(")[0]).strip().lower()
    parts = re.findall(r"operator.*|[~\w]+", name)
    is_name = " " not in name.partition("operator")[0]
    return _catalogue(site, [part[0] for part in parts if is_name], reader)


def search_index(site: Detection, reader: Reader) -> SearchIndex:
    passages = [Passage(entry.url, entry.name, text) for entry, text in _listed(site, reader)]
    return SearchIndex([*passages, *_sections_in_the_tree(reader)], coverage="partial")


def role_at(url: str) -> str:
    """What a page is about, as its file's name tells."""
    file = url.rpartition("/")[2]
    return next((role for role in COMPOUNDS if file.startswith(role)), "page")


def without_arguments(name: str) -> str:
    """Without a template's."""
    while (shorter := re.sub(r"(?<!operator)(?<!operator<)<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def _member_role(role: str, name: str, url: str) -> str:
    if role_at(url) not in COMPOUNDS[:-1]:
        return role
    *_, owner, short = ["", *name.split("::")]
    if role == "function":
        return "constructor" if short == owner else "method"
    return "field" if role == "variable" else role


def _catalogue(site: Detection, initials: list[str] | None, reader: Reader) -> Catalogue:
    """Of all names, or of those that one with parts of these initials may be."""
    listed, letters = [entry for entry, _ in _listed(site, reader)], _letters(reader)
    has_classes, has_pages = any(e.domain for e in listed), bool(reader.get("pages.html"))
    is_whole = initials is None
    kinds = ["namespaces", "concepts", *_ROLES]
    if not has_classes:
        kinds.insert(0, "classes")
    if is_whole and not has_pages:
        kinds.append("pages")
    files = {
        f"search/{kind}_{number:x}.js": kind
        for kind in kinds
        for number, letter in enumerate(letters.get(kind, ""))
        # Older versions file a nested namespace under its full name.
        if initials is None or letter in (initials if kind == "namespaces" else initials[-1:])
    }
    shards = zip(files.values(), reader.index_each(list(files)), strict=True)
    found = [entry for kind, shard in shards if shard for entry in _entries(kind, shard.text)]
    return Catalogue(
        [*listed, *found],
        [""],
        complete=(has_pages and has_classes) or (is_whole and bool(letters)),
        members=not letters,
        language=_LANGUAGE,
    )


def _letters(reader: Reader) -> dict[str, str]:
    """For each kind of name, the letters that have a file."""
    tables = re.findall(r"(?s)\{(.*?)\n\}", _script("search/searchdata", reader))
    letters, kinds, *_ = [dict(re.findall(r'(\d+): "(.*)"', table)) for table in [*tables, "", ""]]
    return {kind: unescaped(letters.get(number, "")) for number, kind in kinds.items()}


def _listed(site: Detection, reader: Reader) -> list[tuple[Entry, str]]:
    """Each class, group, page and file, with its summary."""
    rows: list[tuple[Entry, str]] = []
    for path in ("annotated.html", site.details[GROUPS], "pages.html", "files.html"):
        if download := reader.get(path):
            rows += _rows(download.text, path)
        elif path == "pages.html":
            rows += ((entry, "") for entry in _in_the_tree(reader))
    return rows


def _rows(html: str, path: str) -> Iterator[tuple[Entry, str]]:
    names: dict[str, str] = {}  # by a row's place in the tree
    for place, cell, summary in _ROW.findall(html):
        checkpoint()
        url, label, bold = (_LINK.findall(cell) or [("", "", "")])[0]
        outer = names.get(re.sub(r"\d+_$", "", place))
        names[place] = "::".join(filter(None, [outer, without_arguments(text_of(label or bold))]))
        if not url or re.search(r"^\w+:|(^|/)(dir_|deprecated\.|todo\.)", url):
            continue
        role = "page" if path == "pages.html" else role_at(url)
        if role == "page":
            priority = 1 if path == "files.html" else 0  # the others are guides
            yield titles.entry_for(text_of(label), url, priority), text_of(summary)
        elif path == "annotated.html":  # the other lists leave out a class's namespace
            yield Entry(names[place], role, url, _DOMAIN), text_of(summary)


def _in_the_tree(reader: Reader) -> Iterator[Entry]:
    """A site with a layout of its own may list its pages only in its tree, which is in scripts."""
    for title, url in _BRANCH.findall(_script("navtreedata", reader)):
        if not re.match(r"(modules|topics|annotated|namespaces|files)\.", url):
            yield Entry(text_of(unescaped(title)), "page", url, priority=0)


def _sections_in_the_tree(reader: Reader) -> Iterator[Passage]:
    """Its index has every page and section, by their URLs alone, which are often telling."""
    index = _script("navtreedata", reader).partition("NAVTREEINDEX")[2].partition("]")[0]
    firsts = re.findall(r'"(.*)"', index)  # the first URL in each of its files
    ranges = enumerate(itertools.pairwise(map(role_at, [*firsts, ""])))
    numbers = [number for number, (first, last) in ranges if first != last or first == "page"]
    for number in numbers[:_TREE_FILES_MAX]:
        for page, anchor in _LEAF.findall(_script(f"navtreeindex{number}", reader)):
            if role_at(page) == "page" and not _MADE_UP.search(page + anchor):
                yield Passage(f"{page}.html", anchor or page)


def _script(name: str, reader: Reader) -> str:
    download = reader.index(f"{name}.js")
    return download.text if download else ""


def _entries(kind: str, script: str) -> Iterator[Entry]:
    for _, label, rest in _ITEM.findall(script):
        checkpoint()
        short, targets = without_arguments(unescape(unescaped(label))), _TARGET.findall(rest)
        for url, scope in sorted(targets, key=lambda target: len(target[1])):
            scope = unescape(unescaped(scope)).partition(":\xa0")[0]  # a file's name may follow
            if kind == "pages":  # listed under each word of its title, in later versions
                title = text_of(scope if targets[1:] else short).replace("%", "")
                yield Entry(title, "page", url, priority=0)
                continue
            name, title = _qualified(short, scope, is_whole=bool(targets[1:]) or "#" not in url)
            role = _member_role(_ROLES[kind], name, url) if kind in _ROLES else role_at(url)
            yield Entry(name, role, url, _DOMAIN, title)


def _qualified(short: str, scope: str, *, is_whole: bool) -> tuple[str, str]:
    """A name and its parameters. A scope is an owner or a file, or all of it if `is_whole`."""
    bare = without_arguments(scope)
    whole = re.fullmatch(rf"((?:[^(]*(?:::|\.))?{re.escape(short)})(\(.*)?", bare)
    if whole and is_whole:
        return whole[1], short + whole[2] if whole[2] else ""
    owner = "" if re.fullmatch(_FILE, bare) else bare
    return ("." if "." in owner else "::").join(filter(None, [owner, short])), ""
