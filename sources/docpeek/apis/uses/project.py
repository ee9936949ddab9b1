"""Reading the files of a project's own code, which is never run."""

import os
import posixpath
from pathlib import Path

from docpeek.fetching import files
from docpeek.model import urls
from docpeek.model.code import CodeSyntax, File, Module
from docpeek.model.errors import InvalidRequest
from docpeek.model.query import checkpoint
from docpeek.model.text import decode
from docpeek.sites.context import Context

_BYTES_MAX = 2**21  # more is a bundle, or data


class Project:
    """The files at or below a path, without hidden folders and installed packages."""

    def __init__(self, given: str, syntax: CodeSyntax, context: Context) -> None:
        context.policy.check("file:")
        self.syntax = syntax
        top = context.project / os.path.expanduser(given)
        if not os.path.exists(top):
            raise InvalidRequest(f"{top} does not exist. Give a file or a folder of your code.")
        listing = files.walk(urls.from_path(top)) if top.is_dir() else files.Listing([""], [])
        self.files: list[File] = []
        self.unread = [_shown(top / folder, context) for folder in listing.unwalked]
        for path in (top / name for name in listing.files):
            if path.suffix.lower() in syntax.suffixes:
                self._read(path, _shown(path, context))
            elif path.suffix.lower() in syntax.mixed:
                self.unread.append(_shown(path, context))
        if not self.files:
            closed = f" These could not be read: {', '.join(self.unread[:5])}." * bool(self.unread)
            raise InvalidRequest(
                f"{top} holds no {syntax.name} file, so nothing there can use this library."
                f"{closed} Give a file or a folder of your code."
            )
        # By the ending of its path and a folder that holds it, the file that lies least deep
        self._nearest: dict[tuple[str, str], File] = {}
        self._folders: set[str] = set()
        for file in sorted(self.files, key=lambda file: file.path.count("/")):
            checkpoint()
            parts = (syntax.module_path(file.path) or ".").split("/")
            holders = _folders_above(file.path)
            for start in range(len(parts)):
                ending = "/".join(parts[start:])
                for folder in holders:
                    self._nearest.setdefault((ending, folder), file)
                self._folders.update(
                    "/".join(parts[start:end]) for end in range(start + 1, len(parts))
                )

    def has(self, module: Module) -> bool:
        """Return whether the project has a module, which may be a folder without a file."""
        return bool(self.file_of(module)) or self._ending(module) in self._folders

    def file_of(self, module: Module) -> File | None:
        """Return the file that an import means. No search path is known, so that is the nearest."""
        ending = self._ending(module)
        found = (self._nearest.get((ending, folder)) for folder in _folders_above(module.importer))
        return next(filter(None, found), None)

    def _ending(self, module: Module) -> str:
        """Return how the path of an imported file ends."""
        path = self.syntax.import_path(module.specifier)
        if path.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(module.importer), path))
        return (self.syntax.module_path(path) or ".").removeprefix("/")

    def _read(self, path: Path, shown: str) -> None:
        try:
            is_fit = path.is_file() and path.stat().st_size <= _BYTES_MAX
            data = path.read_bytes() if is_fit else None
        except OSError:
            data = None
        if data is None:
            self.unread.append(shown)
        else:
            self.files.append(self.syntax.read(shown, decode(data)))


def _shown(path: Path, context: Context) -> str:
    """Return a path as results show it: from the project's folder, if it lies inside."""
    path = Path(os.path.normpath(path))
    is_inside = path.is_relative_to(context.project)
    return (path.relative_to(context.project) if is_inside else path).as_posix()


def _folders_above(path: str) -> list[str]:
    """Return a file's own folder, then each one above it, and last the empty path."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in reversed(range(len(parts)))]
