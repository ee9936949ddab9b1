"""Resolving the links of a Markdown page."""

import functools
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from docpeek.plugin import checkpoint, lazy_pattern, markdown, urls
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.markdown.tags import CODE_SPAN

References = Mapping[str, Mapping[str, Any]]  # link definitions, by their labels in upper case

# A link or an image inside a link's label, such as a badge.
_NESTED_LINK = r"\[[^\[\]]*+\](?:\[[^\[\]]*+\]|\([^()]*+\))?"
# A code span to skip, or a reference link: `[label]` or `[label][name]`.
_REFERENCE = lazy_pattern(
    rf"{CODE_SPAN}|(?<!\\)\[(?P<label>(?:[^\[\]\\]|\\.|{_NESTED_LINK})++)\]"
    r"(?:\[(?P<name>[^\[\]]*)\])?(?!\()"
)
_PAGE_SUFFIX = lazy_pattern(r"(?i)\.(mdx?|markdown|html?|rst|ipynb)$")
_ORDER_PREFIX = lazy_pattern(r"^\d+[-_.]")  # as in 02-setup.md, which is published as /setup
_FRONT_PAGES = ("index", "_index", "readme", "page")
_PREFIXES_MAX = 2  # leading parts of a route that may be no folders, as in /docs/en/setup


class LinkResolver:
    """A resolver of one page's links to absolute URLs.

    Authors link to a page by the route at which it is published, such as `/guide/setup`. In a local
    folder, such a link is pointed at the page's file.
    """

    def __init__(self, url: str, root: str, folder: str) -> None:
        self._url, self._root = url, root
        self._folder = _local_folder(root) or folder
        self._page_folders = unquote(urls.relative(root, url) or "").split("/")[:-1]
        self._names_in = functools.cache(self._list_folder)
        self.resolve = functools.cache(self._resolve)

    def relink(self, text: str, references: References) -> str:
        """Return the text with each link inline and absolute, since a section is read alone."""

        def inline(match: re.Match[str]) -> str:
            if not match["label"]:
                return match[0]
            label = _REFERENCE.sub(inline, match["label"])
            found = references.get(" ".join((match["name"] or match["label"]).upper().split()))
            return f"[{label}](<{found['href']}>)" if found else match[0]

        return markdown.relink(_REFERENCE.sub(inline, text) if references else text, self.resolve)

    def _resolve(self, link: str) -> str | None:
        """Return the absolute URL that a link leads to, or None if it cannot be followed."""
        checkpoint()
        route, mark, fragment = link.strip().partition("#")
        route = route.partition("?")[0]
        if self._folder and route and not re.match(r"[\w+.-]*:|//", route):
            if found := self._file_of(unquote(route)):
                link = f"{self._root}/{quote('/'.join(found))}{mark}{fragment}"
            elif route.startswith("/"):
                link = f"{self._root}{link.strip()}"
        return absolute(link, self._url, self._root)

    def _file_of(self, route: str) -> list[str] | None:
        """Return the path, as its parts, of the file that is published at a route, or None."""
        parts = [part for part in route.split("/") if part not in ("", ".")]
        if route.startswith("/"):  # the published site starts at one of the page's folders
            tops = [self._page_folders[:end] for end in range(len(self._page_folders) + 1)]
            tops += [[*top, name] for top in tops[:3] for name in ("public", "static")]
            starts = [
                (top, parts[skipped:])
                for skipped in range(min(_PREFIXES_MAX, max(0, len(parts) - 1)) + 1)
                for top in tops
            ]
        elif re.search(r"\.(?!html?$)\w+$", route):  # it names its file
            return None
        else:  # published as a folder, the page lies one level deeper than its file
            ups = next((at for at, part in enumerate(parts) if part != ".."), len(parts))
            ends = {len(self._page_folders) - up for up in (ups, max(0, ups - 1))}
            starts = [(self._page_folders[:end], parts[ups:]) for end in sorted(ends) if end >= 0]
        return next(filter(None, (self._follow(top, rest) for top, rest in starts)), None)

    def _follow(self, folders: list[str], parts: list[str]) -> list[str] | None:
        """Return the path of the file that a route's parts lead to from a folder, or None."""
        files, inner = self._names_in(tuple(folders))
        if not parts:
            return next(([*folders, files[name]] for name in _FRONT_PAGES if name in files), None)
        key = _route_key(parts[0])
        if len(parts) == 1 and key in files:
            return [*folders, files[key]]
        return self._follow([*folders, inner[key]], parts[1:]) if key in inner else None

    def _list_folder(self, folders: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        """Return the names of a folder's files and of its folders, each by its key in a route.

        Symbolic links to folders are not followed.
        """
        try:
            with os.scandir(os.path.join(self._folder, *folders)) as found:
                names = sorted((e.name, e.is_dir(follow_symlinks=False)) for e in found)
        except (OSError, ValueError):
            names = []
        files: dict[str, str] = {}
        inner: dict[str, str] = {}
        for name, is_folder in names:
            if not name.startswith("."):
                listed = inner if is_folder else files
                listed[_route_key(name)] = name
                listed.setdefault(_ORDER_PREFIX.sub("", _route_key(name)), name)
        return files, inner


@functools.lru_cache(maxsize=16)
def _local_folder(root: str) -> str:
    return str(urls.to_path(root)) if urls.is_local(root) else ""


def _route_key(name: str) -> str:
    """Return a name as routes are compared: in lower case, and without a page's suffix."""
    return _PAGE_SUFFIX.sub("", name).lower()
