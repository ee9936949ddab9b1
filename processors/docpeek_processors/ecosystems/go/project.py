"""The modules that a project's go.mod files and its go.work require, replace and vendor."""

import os
import re
from os.path import isfile
from pathlib import Path
from typing import NamedTuple

from docpeek.plugin.packages import SettingsError, lazy, read_text
from docpeek_processors.ecosystems.go.installation import Installation, order
from docpeek_processors.toolkit.go_modules import MANIFEST, Directive, directives, module_path

WORKSPACE = "go.work"


class Module(NamedTuple):
    """A module that the project uses, after any replacement."""

    version: str  # empty for a folder
    origin: Path  # the file that says so
    source: str  # the module whose files it has, or else the folder
    is_indirect: bool = False


class Project:
    """The module around the working folder, with the others of its workspace."""

    def __init__(self, folders: list[Path], go: Installation) -> None:
        self._folders, self._go = folders, go

    @lazy
    def modules(self) -> dict[str, Module]:
        """The modules that its code can import, by their paths."""
        required: dict[str, Module] = {}
        for file in self._manifests:
            for _, (path, version, *_), is_indirect in stated_in(file, "require"):
                new = Module(version, file, path, is_indirect)
                old = required.get(path, new)
                highest = max(old, new, key=lambda each: order(each.version))
                required[path] = highest._replace(is_indirect=old.is_indirect and is_indirect)
        modules = dict(required)
        for file in filter(None, [*reversed(self._manifests), self._workspace]):  # the last holds
            modules |= _replaced(
                [each.words for each in stated_in(file, "replace")], required, file
            )
        for file in filter(isfile, self._manifests):
            modules[module_path(read_text(file))] = Module("", file, str(file.parent))
        return {path: module for path, module in modules.items() if path}

    @lazy
    def toolchain(self) -> Path | None:
        """The root of the Go that builds it: the first that is as new as it asks for."""
        files = [self._workspace] if self._workspace else self._manifests
        asked = (each.words[0] for file in files for each in stated_in(file, "go", "toolchain"))
        least, roots = max(map(order, asked), default=order("0")), self._go.toolchains
        return next(
            (root for root in roots if order(roots[root]) >= least), next(iter(roots), None)
        )

    @lazy
    def vendor(self) -> Path | None:
        """Its folder of vendored packages, if it builds with one."""
        top = self._workspace or next(iter(self._manifests), None)
        is_used = top and "-mod=mod" not in self._go.setting("GOFLAGS")
        is_there = top and isfile(top.parent / "vendor/modules.txt")
        return top.parent / "vendor" if top and is_used and is_there else None

    def folder_of(self, path: str, module: Module) -> Path:
        """Return where a build takes a module from. The folder need not exist."""
        if not module.version:
            return Path(module.source)
        ending = f" {module.source} {module.version}"
        if self.vendor and self._vendored.get(path, "").endswith(ending):
            return self.vendor / path
        return self._go.folder_of(module.source, module.version)

    @lazy
    def _vendored(self) -> dict[str, str]:
        """By its path, the line that says which version of a module was copied."""
        listed = read_text(self.vendor / "modules.txt") if self.vendor else ""
        return {path: line for line, path in re.findall(r"(?m)^(# (\S+) v.*\S)", listed)}

    @lazy
    def _nearest(self) -> list[Path]:
        return [f.resolve() / MANIFEST for f in self._folders if isfile(f / MANIFEST)][:1]

    @lazy
    def _workspace(self) -> Path | None:
        """Its go.work. One that leaves the nearest module out is not its own."""
        stated = self._go.setting("GOWORK")
        found = [f / WORKSPACE for f in self._folders if isfile(f / WORKSPACE) and stated != "off"]
        found = [Path(stated)] if os.path.isabs(stated) and self._folders else found
        return found[0] if found and set(self._nearest) <= set(members_of(found[0])) else None

    @lazy
    def _manifests(self) -> list[Path]:
        """The go.mod of each of its own modules, the nearest first."""
        members = members_of(self._workspace) if self._workspace else []
        return list(dict.fromkeys([*self._nearest, *members]))


def members_of(workspace: Path) -> list[Path]:
    """Return the go.mod of each module that a go.work uses."""
    used = (each.words[0] for each in stated_in(workspace, "use"))
    return [(workspace.parent / folder).resolve() / MANIFEST for folder in used]


def stated_in(file: Path, *verbs: str) -> list[Directive]:
    """Return a file's directives with these verbs, or none if it does not exist."""
    found = [e for e in directives(read_text(file)) if e.verb in verbs] if isfile(file) else []
    for verb, words, _ in found:
        lacks_version = verb == "require" and not re.match(r"v\d", "".join(words[1:2]))
        if lacks_version or (verb == "replace" and "=>" not in words[1:-1]):
            message = f"{file} cannot be used: `{verb} {' '.join(words)}` is malformed. Mend it."
            raise SettingsError(message, str(file))
    return found


def _replaced(rules: list[list[str]], required: dict[str, Module], file: Path) -> dict[str, Module]:
    """Return what a file's rules put in the place of modules. One for a single version wins."""
    modules = {}
    for path, *words in sorted(rules, key=lambda words: words[1] != "=>"):
        arrow, old = words.index("=>"), required.get(path)
        if old and words[:arrow] in ([], [old.version]):
            source, *version = words[arrow + 1 :]
            source = source if version else os.path.normpath(file.parent / source)
            modules[path] = Module("".join(version), file, source, old.is_indirect)
    return modules
