"""Finds and reads the search indexes that sites publish, such as Docsy's or VitePress's.

Any generator may use any of them, so the kind is told from a page. A site's `details` keep the
index's kind, the file at which reading starts, the site's top folder, the base path that the site
was built for, and its language.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from docpeek.plugin import Detection, Download, Passage, Reader, Start, checkpoint, urls
from docpeek_processors.toolkit import pagefind
from docpeek_processors.toolkit.data import (
    first_js_string,
    html_to_text,
    json_after,
    parsing,
    read_json,
    require_string,
    text_of,
)

KIND, FILE, TOP, BASE, LANGUAGE = "index", "index-file", "top", "base", "language"
_PAGEFIND = "Pagefind"
# An attribute's value up to a file's own path, such as `="../../`
_LINK = r"""=["']?([^"'\s<>]{0,500}?)"""


class _Kind(NamedTuple):
    """One kind of search index: how a page shows it, and how it is read."""

    pattern: str  # for a page. Its groups, if any, are the link to the site's top and a file
    file: str  # below the top, with `{}` for the one that the pattern found
    read: Callable[[str, str, Reader], Iterable[Passage]] | None  # file, edition's folder


class IndexReference(NamedTuple):
    """A search index, as a page refers to it."""

    kind: str
    file: str
    top_link: str | None  # the link to the site's top, if the page has one
    asset: str  # a file below the top that the page names


def find_index(start: Start) -> IndexReference | None:
    """Return the search index that the start page refers to, if any."""
    html = start.page.text if start.page and start.page.is_html else ""
    for name, kind in _KINDS.items():
        if found := re.search(kind.pattern, html):
            top_link, file = found.groups() or (None, None)
            return IndexReference(name, kind.file.format(file), top_link, file or "")
    return None


def details_of(start: Start) -> dict[str, str]:
    """Return the `details` that a site needs to read the start page's search index, if any."""
    if not (index := find_index(start)):
        return {}
    language = start.language if index.kind == _PAGEFIND else ""
    return {KIND: index.kind, FILE: index.file, LANGUAGE: language}


def passages(site: Detection, reader: Reader) -> list[Passage]:
    """Return all passages of the site's search index, if it has one that is a single file."""
    if not (kind := _KINDS.get(site.details.get(KIND, ""))) or not (read := kind.read):
        return []

    def build(own: Reader) -> list[tuple[str, ...]]:
        top = own.within(site.details[TOP])
        edition = f"{site.root}/".removeprefix(site.details[TOP])
        with parsing(site.details[FILE], top):
            listed = list(read(site.details[FILE], edition, top))
            paths = _below_root(site, [passage.url for passage in listed])
        pairs = zip(paths, listed, strict=True)
        return [(path, *passage[1:]) for path, passage in pairs if path is not None]

    return list(map(Passage._make, reader.remember("search index", build)))


def pages_for(site: Detection, words: Sequence[str], reader: Reader) -> list[str] | None:
    """Return the paths of the best pages for some words, if the site has a Pagefind index."""
    if site.details.get(KIND) != _PAGEFIND:
        return None
    top = reader.within(site.details[TOP])
    with parsing(site.details[FILE], top):
        found = pagefind.pages_for(site.details[FILE], site.details[LANGUAGE], words, top)
        return found and [path for path in _below_root(site, found) if path is not None]


def _below_root(site: Detection, links: list[str]) -> list[str | None]:
    """Return each of an index's links as a path below the root, or None if it lies elsewhere.

    An index has whole URLs, or the paths that the site was built for.
    """
    parts = [urlsplit(require_string(link)) for link in links]
    served = urlsplit(site.details[TOP]).path
    is_as_built = all(part.path.startswith(served) for part in parts) and served != "/"
    folders = [urls.folder(part.path) or "/" for part in parts if part.netloc]
    published = posixpath.commonpath(folders or ["/"]).rstrip("/") + "/"
    base = site.details.get(BASE) or (served if is_as_built else published)
    paths = []
    for part in parts:
        path = quote(unquote(part.path.removeprefix(base).lstrip("/")))
        anchor = f"#{part.fragment}" * bool(part.fragment)
        paths.append(urls.relative(site.root, site.details[TOP] + path + anchor))
    return paths


def _read_search_local(file: str, edition: str, reader: Reader) -> Iterator[Passage]:
    """Yield the passages of Docusaurus's search-local plug-in. Each version has its own file.

    The file has five groups: titles, headings, descriptions, keywords and texts.
    """
    titles, headings, *texts = read_json(edition + file, reader) or [{}, {}]
    for each in [*titles.get("documents", ()), *headings.get("documents", ())]:
        yield _passage(each["u"] + each.get("h", ""), each["t"])
    for each in (document for group in texts for document in group["documents"]):
        yield _passage(each["u"] + each.get("h", ""), each.get("s"), each["t"])


def _read_lunr_search(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    data = read_json(file, reader) or []
    for each in data["searchDocs"] if isinstance(data, dict) else data:
        yield _passage(each["url"], each["title"], each.get("content"))


def _read_docsy(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in read_json(file, reader) or ():
        yield _passage(each["ref"], each["title"], each.get("description"), each.get("body"))


def _read_hextra(script: str, _: str, reader: Reader) -> Iterator[Passage]:
    """Yield the passages of Hextra's index, whose file a script names.

    Hugo Book does the same, with one record a page.
    """
    file = re.search(r"[\w-]+\.search-data[\w.]*\.json", text_of(reader.index(script)))
    data = read_json(file[0], reader) if file else None
    for each in data if isinstance(data, list) else ():
        yield _passage(each["href"], each["title"], each.get("content"))
    for path, page in data.items() if isinstance(data, dict) else ():
        yield _passage(path, page["title"])
        for key, text in page["data"].items():
            anchor, _, heading = key.partition("#")
            yield _passage(f"{path}#{anchor}", heading or page["title"], text)


def _read_just_the_docs(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in (read_json(file, reader) or {}).values():
        yield _passage(each["url"], each["title"], each.get("content"))


def _read_pkgdown(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    for each in read_json(file, reader) or ():
        if isinstance(path := each.get("path"), str):  # an empty record has lists for its values
            anchor = each["id"] if isinstance(each.get("id"), str) else ""
            title = each.get("what") if anchor else each.get("title")
            yield _passage(f"{path}#{anchor}", title, each.get("text"), each.get("code"))


def _read_documenter(file: str, _: str, reader: Reader) -> Iterator[Passage]:
    script = reader.index(file)
    for each in json_after(script.text, "=")["docs"] if script else ():
        yield _passage(each["location"], each["title"], each["text"])


def _passage(url: str, title: object, *texts: object) -> Passage:
    words = " ".join(text for text in texts if isinstance(text, str))
    heading = html_to_text(title) if isinstance(title, str) else ""
    return Passage(url.removesuffix("#"), heading, words)


def _read_minisearch(theme: str, edition: str, reader: Reader) -> Iterator[Passage]:
    """Yield the passages of VitePress's local index, in a script that two other scripts lead to.

    The index is MiniSearch's. It keeps no text, but it does tell which words each section has.
    """
    search_box = _script_named_in(reader.index(theme), "VPLocalSearchBox", reader)
    own = _script_named_in(search_box, f"@localSearchIndex{edition.rstrip('/')}", reader)
    if not (script := own or _script_named_in(search_box, "@localSearchIndexroot", reader)):
        return
    with parsing(script.url, reader):
        index = json.loads(first_js_string(script.text))
    field, words = str(index["fieldIds"]["text"]), defaultdict(list)
    for word, fields in index["index"]:
        checkpoint()
        for section in fields.get(field, ()):
            words[section].append(word)
    for section, url in index["documentIds"].items():
        stored = index["storedFields"][section]
        # The first heading is the page's.
        path = url if stored["titles"] else url.partition("#")[0]
        yield Passage(path, html_to_text(stored["title"]), " ".join(words[section]))


def _script_named_in(script: Download | None, name: str, reader: Reader) -> Download | None:
    """Return the script of this name, followed by a hash, that another in its folder mentions."""
    found = script and re.search(rf"{re.escape(name)}\.[\w-]+\.js", script.text)
    return reader.index(urls.folder(script.url) + found[0]) if script and found else None


_KINDS = {
    "VitePress": _Kind(
        rf"""(?s)href{_LINK}(assets/chunks/theme\.[\w-]+\.js)(?=.*provider\W{{2,6}}local)""",
        "{}",
        _read_minisearch,
    ),
    "search-local": _Kind(
        r"class=[^<>]*navbar__search searchBarContainer", "search-index.json", _read_search_local
    ),
    "lunr-search": _Kind(r"id=.?search_input_react", "search-doc.json", _read_lunr_search),
    "Docsy": _Kind(rf"index-json-src{_LINK}(offline-search-index[\w.]*\.json)", "{}", _read_docsy),
    "Hextra": _Kind(rf"src{_LINK}([\w-]+\.search(?:\.min)?(?:\.\w+)?\.js)", "{}", _read_hextra),
    "Just the Docs": _Kind(
        rf"src{_LINK}(assets/js/just-the-docs\.js)",
        "assets/js/search-data.json",
        _read_just_the_docs,
    ),
    "pkgdown": _Kind(rf"src{_LINK}(pkgdown\.js)", "search.json", _read_pkgdown),
    "Documenter": _Kind(rf"src{_LINK}(search_index\.js)", "{}", _read_documenter),
    _PAGEFIND: _Kind(
        rf"(?:src|href){_LINK}(pagefind/pagefind[\w-]*\.(?:js|css))|<[^<>]*\sdata-pagefind-body",
        "pagefind/pagefind-entry.json",
        None,
    ),
}
