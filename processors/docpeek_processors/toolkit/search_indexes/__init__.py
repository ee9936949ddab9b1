"""The search indexes that sites publish. Any generator may use any of them, so a page tells which.

A site's details keep the index's kind, the file at which reading starts, the site's top folder, and
the base path that the site was built for.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from docpeek.plugin import Detection, Passage, Reader, Start, urls
from docpeek_processors.toolkit.data import parsing, string
from docpeek_processors.toolkit.search_indexes import lists, minisearch, pagefind

KIND, FILE, TOP, BASE, LANGUAGE = "index", "index-file", "top", "base", "language"
_PAGEFIND = "Pagefind"
_LINK = r"""=["']?([^"'\s<>]{0,500}?)"""  # an attribute's value, up to the file's own path


class Kind(NamedTuple):
    sign: str  # a pattern for the page. Its groups, if any, are the way to the top and a file
    file: str  # below the top, with `{}` for the one in the sign
    read: Callable[[str, str, Reader], Iterable[Passage]] | None  # file, edition, reader


_KINDS = {
    "VitePress": Kind(
        rf"""(?s)href{_LINK}(assets/chunks/theme\.[\w-]+\.js)(?=.*provider\W{{2,6}}local)""",
        "{}",
        minisearch.read,
    ),
    "search-local": Kind(
        r"class=[^<>]*navbar__search searchBarContainer", "search-index.json", lists.search_local
    ),
    "lunr-search": Kind(r"id=.?search_input_react", "search-doc.json", lists.lunr_search),
    "Docsy": Kind(rf"index-json-src{_LINK}(offline-search-index[\w.]*\.json)", "{}", lists.docsy),
    "Hextra": Kind(rf"src{_LINK}([\w-]+\.search(?:\.min)?(?:\.\w+)?\.js)", "{}", lists.hextra),
    "Just the Docs": Kind(
        rf"src{_LINK}(assets/js/just-the-docs\.js)",
        "assets/js/search-data.json",
        lists.just_the_docs,
    ),
    "pkgdown": Kind(rf"src{_LINK}(pkgdown\.js)", "search.json", lists.pkgdown),
    "Documenter": Kind(rf"src{_LINK}(search_index\.js)", "{}", lists.documenter),
    _PAGEFIND: Kind(
        rf"(?:src|href){_LINK}(pagefind/pagefind[\w-]*\.(?:js|css))|<[^<>]*\sdata-pagefind-body",
        "pagefind/pagefind-entry.json",
        None,
    ),
}


class Announced(NamedTuple):
    """An index, as a page shows it."""

    kind: str
    file: str
    way: str | None  # the link to the site's top, if the page has one
    proof: str  # a file below the top that the page names


def announced(start: Start) -> Announced | None:
    html = start.page.text if start.page and start.page.is_html else ""
    for name, kind in _KINDS.items():
        if sign := re.search(kind.sign, html):
            way, file = sign.groups() or (None, None)
            return Announced(name, kind.file.format(file), way, file or "")
    return None


def details_of(start: Start) -> dict[str, str]:
    if not (index := announced(start)):
        return {}
    language = start.language if index.kind == _PAGEFIND else ""
    return {KIND: index.kind, FILE: index.file, LANGUAGE: language}


def passages(site: Detection, reader: Reader) -> list[Passage]:
    """All of an index that is one file, if the site has such an index."""
    if not (kind := _KINDS.get(site.details.get(KIND, ""))) or not (read := kind.read):
        return []

    def build(own: Reader) -> list[tuple[str, ...]]:
        top, edition = _from_top(site, own), f"{site.root}/".removeprefix(site.details[TOP])
        with parsing(site.details[FILE], top):
            listed = list(read(site.details[FILE], edition, top))
            places = _places(site, [passage.url for passage in listed])
        pairs = zip(places, listed, strict=True)
        return [(place, *passage[1:]) for place, passage in pairs if place is not None]

    return list(map(Passage._make, reader.remember("search index", build)))


def pages_for(site: Detection, words: Sequence[str], reader: Reader) -> list[str] | None:
    """Of an index that is in pieces."""
    if site.details.get(KIND) != _PAGEFIND:
        return None
    top = _from_top(site, reader)
    with parsing(site.details[FILE], top):
        found = pagefind.pages_for(site.details[FILE], site.details[LANGUAGE], words, top)
        return found and [place for place in _places(site, found) if place is not None]


def _from_top(site: Detection, reader: Reader) -> Reader:
    top = reader.within(site.details[TOP])
    top.private = reader.private  # a public site must not lead to a private address
    return top


def _places(site: Detection, links: list[str]) -> list[str | None]:
    """Each below the root. An index has the paths that the site was built for, or whole URLs."""
    parts = [urlsplit(string(link)) for link in links]
    served = urlsplit(site.details[TOP]).path
    is_as_built = all(part.path.startswith(served) for part in parts) and served != "/"
    published = _shared_folder([part.path for part in parts if part.netloc])
    base = site.details.get(BASE) or (served if is_as_built else published)
    places = []
    for part in parts:
        path = quote(unquote(part.path.removeprefix(base).lstrip("/")))
        anchor = f"#{part.fragment}" * bool(part.fragment)
        places.append(urls.relative(site.root, site.details[TOP] + path + anchor))
    return places


def _shared_folder(paths: list[str]) -> str:
    folders = urls.folders_above(f"file://{paths[0] or '/'}") if paths else []
    holders = (folder.removeprefix("file://") for folder in folders)
    return next((f for f in holders if all(path.startswith(f) for path in paths)), "/")
