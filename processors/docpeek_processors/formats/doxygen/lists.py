"""Reads the names of a Doxygen site from its list pages, its search index and its tree.

The search index is in *shards*: one script for each kind of name and first letter.
"""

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
    lazy_pattern,
)
from docpeek_processors.toolkit.data import entry_for, html_to_text, text_of, unescape_js

# A key of `details`: the page that lists the groups, whose name depends on the version
GROUPS = "groups"
COMPOUNDS = ("class", "struct", "union", "interface", "protocol", "concept", "namespace")
_DOMAIN = "cpp"
_LANGUAGE = Language(
    ("::", "."),
    {"namespace": "module", "field": "member", "constructor": "member", "file": "heading"},
)
# The role for each kind of shard. Friends are left out, since they are listed even where no page
# has them.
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
# A row of a list page: its position in the tree, as in `0_3_`, its first cell, and its summary
_ROW = lazy_pattern(
    r'(?s)<tr id="row_([\d_]+)"[^<>]*><td class="entry">(.*?)</td><td class="desc">(.*?)</td>'
)
# In that cell, a link's URL and label, or a name without a page
_LINK = lazy_pattern(r'<a class="el(?:Ref)?" href="([^"]*)"[^<>]*>(.*?)</a>|<b>(.*?)</b>')
_QUOTED = r"'((?:[^'\\]|\\.)*+)'"
# A line of a shard: `['size_0',['size',['../classA.html#a1',1,'A']]],`
_ITEM = lazy_pattern(rf"(?m)^\s*\[{_QUOTED},\[{_QUOTED},(.*)")
# The URL and the scope of each target in that line
_TARGET = lazy_pattern(rf"\['\.\./([^']*)',\d,{_QUOTED}\]")
# In navtreedata.js: `[ "Title", "page.html"`
_BRANCH = lazy_pattern(r'\[ "((?:[^"\\]|\\.)*)", "([^"]+\.html)"')
# In navtreeindex0.js and its siblings: `"page.html#anchor"`
_LEAF = lazy_pattern(r'"([^"#]+)\.html(?:#([^"]*))?"')
# A part of a URL that Doxygen made up, and that says nothing of the page
_GENERATED_URL = lazy_pattern(r"^dir_|_8|\d{6}|[a-f\d]{32}")
# A scope that is a source file's name
_FILE = r"[\w./+-]+\.(h|c|cc|[ch](pp|xx)|hh|inl|dox|md|py|cs|java|php|f90|mm?)"
_TREE_FILES_MAX = 3


def catalogue_for(site: Detection, term: str, reader: Reader) -> Catalogue:
    """Return the catalogue with the shards that a term needs.

    A name needs only those of its own first letter, and a question needs none.
    """
    name = strip_templates(term.partition("(")[0]).strip().lower()
    parts = re.findall(r"operator.*|[~\w]+", name)
    is_name = " " not in name.partition("operator")[0]
    return catalogue(site, reader, [part[0] for part in parts if is_name])


def search_index(site: Detection, reader: Reader) -> SearchIndex:
    """Return the summaries on the list pages, and the sections in the tree."""
    passages = [Passage(entry.url, entry.name, text) for entry, text in _listed(site, reader)]
    return SearchIndex([*passages, *_tree_sections(reader)], coverage="partial")


def role_at(url: str) -> str:
    """Return the role of what a page is about, which starts its file's name: `classWidget.html`."""
    file = url.rpartition("/")[2]
    return next((role for role in COMPOUNDS if file.startswith(role)), "page")


def strip_templates(name: str) -> str:
    """Return a name without its `<…>`. Those of `operator<` and `operator<<` stay."""
    while (shorter := re.sub(r"(?<!operator)(?<!operator<)<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def _member_role(role: str, name: str, url: str) -> str:
    """Return a role as it is called within a class, if the page is a class's."""
    if role_at(url) not in COMPOUNDS[:-1]:
        return role
    *_, owner, short = ["", *name.split("::")]
    if role == "function":
        return "constructor" if short == owner else "method"
    return "field" if role == "variable" else role


def catalogue(site: Detection, reader: Reader, initials: list[str] | None = None) -> Catalogue:
    """Return the catalogue of all names, or of those that a term with these initials may mean.

    `initials` has the first letter of each part of a qualified name.
    """
    listed, letters = [entry for entry, _ in _listed(site, reader)], _shard_letters(reader)
    has_classes, has_pages = any(e.domain for e in listed), bool(reader.get("pages.html"))
    wants_all = initials is None
    kinds = ["namespaces", "concepts", *_ROLES]
    if not has_classes:
        kinds.insert(0, "classes")
    if wants_all and not has_pages:
        kinds.append("pages")
    files = {
        f"search/{kind}_{number:x}.js": kind
        for kind in kinds
        for number, letter in enumerate(letters.get(kind, ""))
        # Older versions file a nested namespace under its full name.
        if initials is None or letter in (initials if kind == "namespaces" else initials[-1:])
    }
    shards = zip(files.values(), reader.index_each(list(files)), strict=True)
    found = [entry for kind, shard in shards if shard for entry in _shard_entries(kind, shard.text)]
    return Catalogue(
        [*listed, *found],
        [""],
        complete=(has_pages and has_classes) or (wants_all and bool(letters)),
        members=not letters,
        language=_LANGUAGE,
    )


def _shard_letters(reader: Reader) -> dict[str, str]:
    """Return the letters that have a shard for each kind of name, in the shards' order."""
    tables = re.findall(r"(?s)\{(.*?)\n\}", text_of(reader.index("search/searchdata.js")))
    letters, kinds, *_ = [dict(re.findall(r'(\d+): "(.*)"', table)) for table in [*tables, "", ""]]
    return {kind: unescape_js(letters.get(number, "")) for number, kind in kinds.items()}


def _listed(site: Detection, reader: Reader) -> list[tuple[Entry, str]]:
    """Return each class, group, page and file on the list pages, with its summary."""
    rows: list[tuple[Entry, str]] = []
    for path in ("annotated.html", site.details[GROUPS], "pages.html", "files.html"):
        if download := reader.get(path):
            rows += _rows(download.text, path)
        elif path == "pages.html":
            rows += ((entry, "") for entry in _tree_pages(reader))
    return rows


def _rows(html: str, path: str) -> Iterator[tuple[Entry, str]]:
    """Yield the entry and the summary of each row of one list page."""
    names: dict[str, str] = {}  # by a row's position in the tree
    for place, cell, summary in _ROW.findall(html):
        checkpoint()
        url, label, bold = (_LINK.findall(cell) or [("", "", "")])[0]
        outer = names.get(re.sub(r"\d+_$", "", place))
        names[place] = "::".join(
            filter(None, [outer, strip_templates(html_to_text(label or bold))])
        )
        if not url or re.search(r"^\w+:|(^|/)(dir_|deprecated\.|todo\.)", url):
            continue
        role = "page" if path == "pages.html" else role_at(url)
        if role == "page":
            priority = 1 if path == "files.html" else 0  # the others are guides
            yield entry_for(html_to_text(label), url, priority), html_to_text(summary)
        elif path == "annotated.html":  # the other lists leave out a class's namespace
            yield Entry(names[place], role, url, _DOMAIN), html_to_text(summary)


def _tree_pages(reader: Reader) -> Iterator[Entry]:
    """Yield the pages in the navigation tree. With a custom layout, only it may list them."""
    for title, url in _BRANCH.findall(text_of(reader.index("navtreedata.js"))):
        if not re.match(r"(modules|topics|annotated|namespaces|files)\.", url):
            yield Entry(html_to_text(unescape_js(title)), "page", url, priority=0)


def _tree_sections(reader: Reader) -> Iterator[Passage]:
    """Yield the pages and sections in the tree's index, which has only their URLs.

    Their authors chose those, so the words in them are often telling.
    """
    index = text_of(reader.index("navtreedata.js")).partition("NAVTREEINDEX")[2].partition("]")[0]
    firsts = re.findall(r'"(.*)"', index)  # the first URL in each of its files
    ranges = enumerate(itertools.pairwise(map(role_at, [*firsts, ""])))
    numbers = [number for number, (first, last) in ranges if first != last or first == "page"]
    for number in numbers[:_TREE_FILES_MAX]:
        for page, anchor in _LEAF.findall(text_of(reader.index(f"navtreeindex{number}.js"))):
            if role_at(page) == "page" and not _GENERATED_URL.search(page + anchor):
                yield Passage(f"{page}.html", anchor or page)


def _shard_entries(kind: str, script: str) -> Iterator[Entry]:
    """Yield the entries of one shard."""
    for _, label, rest in _ITEM.findall(script):
        checkpoint()
        short, targets = strip_templates(unescape(unescape_js(label))), _TARGET.findall(rest)
        for url, scope in sorted(targets, key=lambda target: len(target[1])):
            scope = unescape(unescape_js(scope)).partition(":\xa0")[0]  # a file's name may follow
            if kind == "pages":  # listed under each word of its title, in later versions
                title = html_to_text(scope if targets[1:] else short).replace("%", "")
                yield Entry(title, "page", url, priority=0)
                continue
            name, title = _qualified(short, scope, is_full_name=bool(targets[1:]) or "#" not in url)
            role = _member_role(_ROLES[kind], name, url) if kind in _ROLES else role_at(url)
            yield Entry(name, role, url, _DOMAIN, title)


def _qualified(short: str, scope: str, *, is_full_name: bool) -> tuple[str, str]:
    """Return a qualified name, and a title with its parameters if they are known.

    A shard's `scope` is an owner or a file. If `is_full_name`, it may be the whole signature.
    """
    bare = strip_templates(scope)
    whole = re.fullmatch(rf"((?:[^(]*(?:::|\.))?{re.escape(short)})(\(.*)?", bare)
    if whole and is_full_name:
        return whole[1], short + whole[2] if whole[2] else ""
    owner = "" if re.fullmatch(_FILE, bare) else bare
    return ("." if "." in owner else "::").join(filter(None, [owner, short])), ""
