"""Where a Markdown page's links lead."""

import functools
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from docpeek.plugin import checkpoint, markdown, urls
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.markdown.tags import reference_pattern

References = Mapping[str, Mapping[str, Any]]  # link definitions, by their labels in upper case

_REFERENCE = reference_pattern(r"|\[[^\[\]]*+\](?:\[[^\[\]]*+\]|\([^()]*+\))?", not_before="(")
_PAGE_SUFFIX = re.compile(r"(?i)\.(mdx?|markdown|html?|rst|ipynb)$")
_ORDER = re.compile(r"^\d+[-_.]")  # as in 02-setup.md, which is published as /setup
_FRONT_PAGES = ("index", "_index", "readme", "page")
_PREFIXES_MAX = 2  # as in /docs/en/setup


class Targets:
    """Authors link to a page by the route that it is published at. Here that leads to its file."""

    def __init__(self, url: str, root: str, folder: str) -> None:
        self._url, self._root = url, root
        self._folder = str(urls.to_path(root)) if urls.is_local(root) else folder
        self._above = unquote(urls.relative(root, url) or "").split("/")[:-1]
        self._names_in = functools.cache(self._list)
        self.resolve = functools.cache(self._resolve)

    def relink(self, text: str, references: References) -> str:
        """Each link inline and absolute, since a section travels without its page."""

        def inline(match: re.Match[str]) -> str:
            if not match["label"]:
                return match[0]
            label = _REFERENCE.sub(inline, match["label"])
            found = references.get(" ".join((match["name"] or match["label"]).upper().split()))
            return f"[{label}](<{found['href']}>)" if found else match[0]

        if "[" not in text:
            return text
        return markdown.relink(_REFERENCE.sub(inline, text) if references else text, self.resolve)

    def _resolve(self, link: str) -> str | None:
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
        parts = [part for part in route.split("/") if part not in ("", ".")]
        if route.startswith("/"):  # the published site starts at one of the page's folders
            tops = [self._above[:end] for end in range(len(self._above) + 1)]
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
            ends = {len(self._above) - up for up in (ups, max(0, ups - 1))}
            starts = [(self._above[:end], parts[ups:]) for end in sorted(ends) if end >= 0]
        return next(filter(None, (self._follow(top, rest) for top, rest in starts)), None)

    def _follow(self, folders: list[str], parts: list[str]) -> list[str] | None:
        files, inner = self._names_in(tuple(folders))
        if not parts:
            return next(([*folders, files[name]] for name in _FRONT_PAGES if name in files), None)
        key = _key(parts[0])
        if len(parts) == 1 and key in files:
            return [*folders, files[key]]
        return self._follow([*folders, inner[key]], parts[1:]) if key in inner else None

    def _list(self, folders: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        """The files and the folders in one, by their keys. Links to folders are not followed."""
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
                listed[_key(name)] = name
                listed.setdefault(_ORDER.sub("", _key(name)), name)
        return files, inner


def _key(name: str) -> str:
    return _PAGE_SUFFIX.sub("", name).lower()
