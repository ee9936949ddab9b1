"""Reading the files of a project's own code, which is never run."""

import functools
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docpeek.fetching import files
from docpeek.model import urls
from docpeek.model.code import ANY_NAME, Call, Class, CodeSyntax, Expression, File, Module
from docpeek.model.errors import InvalidRequest
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.query import checkpoint
from docpeek.model.text import decode
from docpeek.sites.context import Context

_BYTES_MAX = 2**21  # more is a bundle, or data
_LINE_MAX = 500  # characters on average; more is minified
_BUILDS = ("build", "dist", "coverage", "out")  # beside a manifest, they hold what a tool made
_ENVIRONMENT = lazy_pattern(r"(.+/)(?:pyvenv\.cfg|conda-meta/history)")  # its folder, by its mark
# `owner.name = …`, or a call such as `setattr(owner, "name", …)`, whose name may be computed
_ASSIGNED = lazy_pattern(
    r"\.(?<!\bself\.)(?<!\bthis\.)([\w$]+)(?=(?:, *[\w.]+)* *=[^=])"
    r"""|(?:setattr|\.object)\(\s*(?!self,)[\w.]+,\s*(?:["'](\w+))?"""
)
_DEFINED = lazy_pattern(r"\n[ \t]+(?:[a-z]+ )*([\w$]+) ?[(<:=?!]|\b(?:self|this)\.([\w$]+)")


def whole_path(given: str, context: Context) -> Path:
    """Return a path as a user gives it, from the working folder. It need not exist."""
    return Path(os.path.normpath(context.project / os.path.expanduser(given)))


def code_path(given: str, context: Context) -> Path:
    """Return the file or the folder that a user names."""
    context.policy.check("file:")
    if not os.path.exists(path := whole_path(given, context)):
        raise InvalidRequest(f"{path} does not exist. Give a file or a folder of your code.")
    return path


def top_of(path: Path, syntax: CodeSyntax) -> Path | None:
    """Return the nearest folder at or above a path that is the top of a project."""
    markers = (*syntax.markers, ".git")
    folders = (each for each in (path, *path.parents) if each != Path.home())
    return next((f for f in folders if any(os.path.exists(f / each) for each in markers)), None)


def folder_for(path: Path, syntax: CodeSyntax) -> Path:
    """Return the top of a path's project, or else its own folder."""
    return top_of(path, syntax) or (path if path.is_dir() else path.parent)


class Project:
    """A project's files in one language, each by its path from the top.

    Only the chosen ones are asked about. The others are read when they may bear on those.
    """

    def __init__(self, top: Path, syntax: CodeSyntax, context: Context) -> None:
        self.top, self.syntax, self._working = top, syntax, context.project
        self.chosen: dict[str, None] = {}
        self.unread: list[str] = []  # of those that were to be chosen, as they are shown
        self._texts: dict[str, str | None] = {}
        self._listing = functools.cache(self._list)
        self.file = functools.cache(self._parse)
        self._keys_passed_in = functools.cache(self._passed_keys)

    def choose(self, path: Path) -> None:
        """Choose a file, or all in a folder that are no installed package's and no tool's."""
        self.unread += map(self.shown, self._listing(path)[1] if path.is_dir() else ())
        for each in self.files_at(path):
            suffix = posixpath.splitext(each)[1].lower()
            if suffix in self.syntax.suffixes and self.text(each) is not None:
                self.chosen[each] = None
            elif suffix in (*self.syntax.suffixes, *self.syntax.mixed):
                self.unread.append(self.shown(each))

    def files_at(self, path: Path) -> Sequence[str]:
        """Return a file, or those of any kind in a folder that are no package's and no tool's."""
        return self._listing(path)[0] if path.is_dir() else [self._key(path)]

    def choose_text(self, path: Path, text: str) -> None:
        """Choose some code that stands in for a file, which need not exist."""
        self._texts[key := self._key(path)], self.chosen[key] = text, None

    def shown(self, path: str) -> str:
        """Return a path as results show it: from the working folder, if it lies inside."""
        whole = self.top / path
        is_inside = whole.is_relative_to(self._working)
        return (whole.relative_to(self._working) if is_inside else whole).as_posix()

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            checkpoint()
            try:
                is_fit = (file := self.top / path).is_file() and file.stat().st_size <= _BYTES_MAX
                text = decode(file.read_bytes()) if is_fit else None
                is_minified = text and len(text) > _LINE_MAX * (text.count("\n") + 10)
                self._texts[path] = None if is_minified else text
            except OSError:
                self._texts[path] = None
        return self._texts[path]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Yield the whole path and the text of every file."""
        return ((str(self.top / path), self.text(path) or "") for path in self._paths)

    def is_assigned(self, name: str) -> bool:
        """Return whether code seems to set some object's member of this name from outside."""
        return name in self._assigning

    def assignments(self, name: str, *, in_all: bool) -> Iterator[tuple[Expression, Expression]]:
        """Yield each owner whose member of this name is set from outside, with the value.

        Unless they are wanted `in_all` files, those in a file that is not chosen are unknown.
        """
        for path in self._assigning.get(name, ()):
            is_read = in_all or path in self.chosen
            yield from self.file(path).assignments.get(name, ()) if is_read else [(None, None)]

    def classes_with(self, name: str) -> Iterator[Class]:
        """Yield the classes that define a member, or set it on their instances."""
        classes = (
            each for path in self._defining.get(name, ()) for each in self.file(path).classes
        )
        return (each for each in classes if name in each.scope.bindings or name in each.attributes)

    def passes_key(self, name: str) -> bool:
        """Return whether some call is given a literal with this key, and may make it a member."""
        paths = (path for path in self._paths if name in (self.text(path) or ""))
        return any(name in self._keys_passed_in(path) for path in paths)

    def _passed_keys(self, path: str) -> set[str]:
        calls = (m.expression for m in self.file(path).mentions if isinstance(m.expression, Call))
        return {key for call in calls for record in call.records for key in record.keys}

    def has(self, module: Module) -> bool:
        """Return whether the project has a module, which may be a folder without a file."""
        return bool(self._path_of(module)) or self._ending(module) in self._endings[1]

    def file_of(self, module: Module) -> File | None:
        """Return the file that an import means. No search path is known, so that is the nearest."""
        return self.file(path) if (path := self._path_of(module)) else None

    def shadows(self, module: Module) -> bool:
        """Return whether an import finds the project's own module before any package's."""
        if not (self.syntax.has_submodules and module.importer):
            return False
        top, modules = module.specifier.partition(".")[0], self._modules
        folders = (f for above in _folders_above(module.importer) for f in (above, f"{above}/src"))
        plain = (f.lstrip("/") for f in folders if not f or f.lstrip("/") not in modules)
        return any(posixpath.join(folder, top) in modules for folder in plain)

    @lazy
    def _paths(self) -> list[str]:
        """All the files. Beside a lone file that is in no project, only those in its folder."""
        is_project = top_of(self.top, self.syntax) == self.top
        found = (
            self._listing(self.top)[0]
            if is_project
            else files.folder_at(urls.from_path(self.top)).names
        )
        own = (each for each in found if each.lower().endswith(self.syntax.suffixes))
        return list(dict.fromkeys([*self.chosen, *own]))

    @lazy
    def _modules(self) -> set[str]:
        return set(map(self.syntax.module_path, self._paths))

    @lazy
    def _assigning(self) -> dict[str, list[str]]:
        return self._index(_ASSIGNED)

    @lazy
    def _defining(self) -> dict[str, list[str]]:
        return self._index(_DEFINED)

    def _index(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        """Return by each name that a pattern finds the files that have it, without parsing any."""
        found = defaultdict(list)
        for path in self._paths:
            matches = set(pattern.findall(self.text(path) or ""))
            for name in {"".join(each) or ANY_NAME for each in matches}:
                found[name].append(path)
        return found

    @lazy
    def _endings(self) -> tuple[dict[tuple[str, str], str], set[str]]:
        """By the ending of its path and a folder that holds it, the file that lies least deep.

        With that come the endings of the folders' paths.
        """
        nearest, folders = dict[tuple[str, str], str](), set[str]()
        for path in sorted(self._paths, key=lambda each: (each.count("/"), ".d." in each)):
            checkpoint()
            parts, holders = (self.syntax.module_path(path) or ".").split("/"), _folders_above(path)
            for start in range(len(parts)):
                ending = "/".join(parts[start:])
                for folder in holders:
                    nearest.setdefault((ending, folder), path)
                folders.update("/".join(parts[start:end]) for end in range(start + 1, len(parts)))
        return nearest, folders

    def _path_of(self, module: Module) -> str | None:
        ending, nearest = self._ending(module), self._endings[0]
        found = (nearest.get((ending, folder)) for folder in _folders_above(module.importer))
        return next(filter(None, found), None)

    def _ending(self, module: Module) -> str:
        """Return how the path of an imported file ends."""
        path = self.syntax.import_path(module.specifier)
        if path.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module.importer), path))
        return (self.syntax.module_path(path) or ".").removeprefix("/")

    def _key(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def _list(self, folder: Path) -> tuple[Sequence[str], Sequence[str]]:
        """Return a folder's files, and the folders in it that could not be read."""
        found, unwalked = files.walk(urls.from_path(folder))
        tops = [""] * (top_of(folder, self.syntax) == folder)
        tops += (
            each[: each.rfind("/") + 1] for each in found if each.endswith(self.syntax.markers)
        )
        made = tuple(f"{top}{name}/" for top in tops for name in _BUILDS)
        made += tuple(e[1] for e in map(_ENVIRONMENT.fullmatch, found) if e and e[1] not in tops)
        own = (each for each in found if not each.startswith(made))

        def keys(paths: Iterable[str]) -> list[str]:
            start = self._key(folder)
            return [each if start == "." else f"{start}/{each}" for each in paths]

        return keys(own), keys(unwalked)

    def _parse(self, path: str) -> File:
        return self.syntax.read(path, self.text(path) or "")


def _folders_above(path: str) -> list[str]:
    """Return a file's own folder, then each one above it, and last the empty path."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in reversed(range(len(parts)))]
