"""One crate's files, and what their text alone tells about where things are defined."""

import functools
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from docpeek.plugin import Reader, checkpoint, lazy_pattern
from docpeek.plugin.packages import SettingsError, lazy
from docpeek_processors.languages.rust.macros import Macro
from docpeek_processors.languages.rust.parsing import Item, parse_file
from docpeek_processors.toolkit.project_files import table_at
from docpeek_processors.toolkit.source_files import ParsedFiles, SourceFolder

FOREIGN = "//"  # in a span, stands between another crate's name and the path within that
MARKERS = frozenset("Copy Eq Send Sync Sized Unpin UnwindSafe RefUnwindSafe".split())  # traits
_COMMENT = lazy_pattern(r"//.*")
_MACRO = lazy_pattern(r"macro_rules! *(\w+)")
_DECLARATION = lazy_pattern(r"pub (?:unsafe )?(?:struct|enum|trait|type|union|mod) +(\w+)")
_ALIAS = lazy_pattern(r"\n(?:\s*pub\S* )?type (\w+)[^=;]*= *(?:\w+::)*(\w+)")
_RENAMING_USE, _AS = re.compile(r"use [\w:{}, \n]* as [^;]*"), re.compile(r"(\w+) as (\w+)")
# The head of an `impl`, and a call that may make one with the start of its arguments
_IMPL = lazy_pattern(r"impl\b[^{;]*")
_CALL = lazy_pattern(r"\n[ \t]*+(?:\w++::)*+(\w++)! ?(?=[(\[{])")
_ARGUMENTS = lazy_pattern(r"[(\[][^;]*|\{[^{}]*")
_AROUND_TYPE = lazy_pattern(r"(?s)^impl.*?\sfor\s|\swhere\s.*")
_BLANKET = lazy_pattern(
    r"(?s)impl *<.*?\b(\w+)\b *[:,>].*?\b(?P<trait>\w+)(?:<[^{]*>)?"
    r" for (?:&(?:mut )?)?\1\s*(where\b.*)?"
)


class Crate:
    """A library's folder. `key` is its name among another crate's dependencies, if it is one."""

    def __init__(self, path: str, key: str, reader: Reader) -> None:
        self.folder = SourceFolder(path, reader)
        try:
            manifest = tomllib.loads(self.folder.text("Cargo.toml") or "")
        except ValueError as error:
            message = f"{path}/Cargo.toml is not valid TOML: {error}. Mend it, or fetch it again."
            raise SettingsError(message, path) from error
        package, library = table_at(manifest, "package"), table_at(manifest, "lib")
        self.package = str(package.get("name", posixpath.basename(path)))
        self.version = package["version"] if isinstance(package.get("version"), str) else ""
        self.name = re.sub(r"\W", "_", key or library.get("name", self.package))
        self.root_file = posixpath.normpath(library.get("path", "src/lib.rs"))
        self.dependencies = _dependencies(manifest)
        self.prefix = f"{self.name}{FOREIGN}" * bool(key)  # of its files in spans
        self.parsed = ParsedFiles[str, Item](parse_file, self._parser_call, reader)
        self.macros_named = functools.cache(self._read_macros)

    @lazy
    def sources(self) -> list[str]:
        """The files that may belong to the library."""
        top = posixpath.dirname(self.root_file)
        return [file for file in self.folder.files(".rs") if not top or file.startswith(f"{top}/")]

    @lazy
    def macro_files(self) -> Mapping[str, list[str]]:
        """By a macro's name, the files that define one."""
        return self._files_by(_MACRO)

    @lazy
    def declaring_files(self) -> Mapping[str, list[str]]:
        """By the name of a public type or module, the files that declare one."""
        return self._files_by(_DECLARATION)

    def other_names_of(self, name: str) -> list[str]:
        """Return the names that type aliases and imports may give a type."""
        return self._renamings.get(name, [])

    def files_with_impls(self, name: str, *, is_blanket: bool = False) -> list[str]:
        """Return the files that may have an `impl` for a type, or for any type with a trait.

        Without a name, those are the files with an `impl` for all types.
        """
        return list(self._implementing_files.get((name, is_blanket), ()))

    def usual_module(self, file: str) -> list[str]:
        """Return the path of a file's module below the crate, unless `#[path]` has moved it."""
        below = posixpath.relpath(file, posixpath.dirname(self.root_file) or ".")[:-3]
        return [] if file == self.root_file else below.removesuffix("/mod").split("/")

    def _parser_call(self, file: str) -> tuple[str, str] | None:
        return None if (text := self.folder.text(file)) is None else (self.prefix + file, text)

    def _files_by(self, pattern: re.Pattern[str]) -> dict[str, list[str]]:
        files = defaultdict[str, list[str]](list)
        for file in self.sources:
            checkpoint()
            for name in dict.fromkeys(pattern.findall(self.folder.text(file) or "")):
                files[name].append(file)
        return dict(files)

    @lazy
    def _renamings(self) -> dict[str, list[str]]:
        names = defaultdict[str, list[str]](list)
        for file in self.sources:
            for new, old in _ALIAS.findall(text := self.folder.text(file) or ""):
                names[old].append(new)
            for old, new in (p for use in _RENAMING_USE.findall(text) for p in _AS.findall(use)):
                names[old].append(new)
        return names

    @lazy
    def _implementing_files(self) -> dict[tuple[str, bool], dict[str, None]]:
        texts = {file: _COMMENT.sub("", self.folder.text(file) or "") for file in self.sources}
        heads = {file: _IMPL.findall(text) for file, text in texts.items()}
        files = defaultdict[tuple[str, bool], dict[str, None]](dict)
        for file, text in texts.items():
            checkpoint()
            said, end = dict.fromkeys(heads[file]), 0
            for call in _CALL.finditer(text):
                made = [head for each in self.macro_files.get(call[1], ()) for head in heads[each]]
                if made and call.end() > end and (given := _ARGUMENTS.match(text, call.end())):
                    said[call[0] + given[0]], end = None, given.end()
                said |= dict.fromkeys(made)
            for head in said:
                for key in _subjects(head):
                    files[key][file] = None
        return files

    def _read_macros(self, name: str) -> list[tuple[str, int, Macro]]:
        """Return each macro with a name, after its file and its line."""
        macros, meant = [], f"::{self.package.replace('-', '_')}" if self.prefix else "crate"
        for file in self.macro_files.get(name, ()):
            text = self.folder.text(file) or ""
            for found in re.finditer(rf"(?m)^[^/\n]*(macro_rules! *{name})\b", text):
                macro = Macro(self.prefix + file, text, found.start(1), meant)
                macros.append((self.prefix + file, text.count("\n", 0, found.start()), macro))
        return macros


def _subjects(head: str) -> list[tuple[str, bool]]:
    """Return the words in the type of an `impl`, or else the traits that a type needs to get it."""
    if not (blanket := _BLANKET.fullmatch(head)):
        return [(word, False) for word in re.findall(r"\w+", _AROUND_TYPE.sub("", head))]
    others = head[: blanket.start("trait")] + head[blanket.end("trait") :]
    bounds = set(re.findall(r"\b[A-Z]\w+", others)) - MARKERS
    # One such as `impl<T: Read> Read for &T` gives no type a new trait.
    return [] if blanket["trait"] in bounds else [(word, True) for word in bounds or [""]]


def _dependencies(manifest: dict[str, Any]) -> dict[str, str]:
    """Return the packages that a manifest depends on, by the names that its code uses."""
    tables = [manifest, *table_at(manifest, "target").values()]
    declared = {n: said for each in tables for n, said in table_at(each, "dependencies").items()}
    return {
        name.replace("-", "_"): said.get("package", name) if isinstance(said, dict) else name
        for name, said in declared.items()
    }
