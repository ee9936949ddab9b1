"""The libraries of a Maven or a Gradle project, each in the version that its build takes."""

import contextlib
import functools
import re
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path

from docpeek.plugin.packages import SettingsError, lazy, read_text
from docpeek_processors.ecosystems.maven import gradle
from docpeek_processors.ecosystems.maven.installation import Installation
from docpeek_processors.ecosystems.maven.poms import POM, Dependency, Pom
from docpeek_processors.toolkit.project_files import files_in

_PASSED_ON = ("", "compile", "runtime")  # the scopes whose libraries a library's users get too


class Project:
    """The module around the working folder, with the others of its build."""

    def __init__(self, folders: list[Path], maven: Installation) -> None:
        self._folders, self._maven = folders, maven
        self._published = functools.cache(self._read_published)
        self._own = functools.cache(lambda file: Pom(file, self._pom_of, self._given))

    def meanings(self, name: str) -> list[Dependency]:
        """Return the libraries with a name, or with an artifact of that name."""

        def named(libraries: dict[str, Dependency]) -> list[Dependency]:
            return [e for e in libraries.values() if name in (e.name, e.name.partition(":")[2])]

        return named(self.direct) or named(self._all)

    def declared_in(self, folder: Path) -> list[Dependency]:
        """Return the libraries of a folder's module and of the modules that it gathers."""
        found = [each for pom in self._gathered(folder) for each in pom.dependencies]
        for each in (folder, *gradle.subprojects_of(folder)):
            found += gradle.declared_in(each, self._folders)
        return [each for each in found if each.scope != gradle.PLATFORM]

    def needed_by(self, library: Dependency) -> Iterator[Dependency]:
        """Yield a library's dependencies and theirs, in the versions that are on this machine."""
        seen, level = {library.name}, [library]
        for _ in range(2):
            poms = filter(None, (self._pom_of(*each[:2]) for each in level))
            needs = {e.name: e for pom in poms for e in pom.dependencies if e.scope != "test"}
            level = [self._as_used(each) for name, each in needs.items() if name not in seen]
            seen.update(needs)
            yield from level

    @lazy
    def direct(self) -> dict[str, Dependency]:
        """The libraries that it declares, and its own modules. The nearest module's come first."""
        found: dict[str, Dependency] = {}
        for each in (each for folder in self._folders for each in self.declared_in(folder)):
            version = each.version or self._managed_version(each.name)
            found.setdefault(
                each.name, self._locked.get(each.name) or each._replace(version=version)
            )
        for pom in self._modules.values():
            if (used := found.get(pom.name)) is None or used.version in ("", pom.version):
                found[pom.name] = Dependency(
                    pom.name, pom.version, pom.file, folder=pom.file.parent
                )
        return found

    @lazy
    def _all(self) -> dict[str, Dependency]:
        """Those, and what they bring. The nearest version wins, unless the project manages one."""
        found = self._locked | self.direct
        for user in (waiting := list(self.direct.values())):
            pom = self._pom_of(user.name, user.version)
            for each in pom.dependencies if pom else ():
                is_left_out = {
                    each.name,
                    "*:*",
                    each.name.partition(":")[0] + ":*",
                } & user.exclusions
                if each.scope in _PASSED_ON and not (
                    each.is_optional or is_left_out or each.name in found
                ):
                    version = self._managed_version(each.name) or each.version
                    exclusions = each.exclusions | user.exclusions
                    found[each.name] = each._replace(version=version, exclusions=exclusions)
                    waiting.append(found[each.name])
        return found

    @lazy
    def _locked(self) -> dict[str, Dependency]:
        others = (each for folder in self._folders for each in gradle.subprojects_of(folder))
        folders = reversed([*self._folders, *others])
        return {each.name: each for folder in folders for each in gradle.locked_in(folder)}

    @lazy
    def _modules(self) -> dict[str, Pom]:
        return {pom.name: pom for folder in self._folders for pom in self._gathered(folder)}

    @lazy
    def _managers(self) -> list[Pom]:
        """The POMs that say which version the project takes of a library."""
        declared = (e for f in self._folders for e in gradle.declared_in(f, self._folders))
        platforms = (self._pom_of(*e[:2]) for e in declared if e.scope == gradle.PLATFORM)
        return [*list(self._modules.values())[:1], *filter(None, platforms)]

    @lazy
    def _given(self) -> dict[str, str]:
        """The properties that every build of it is given."""
        files = (
            file for folder in self._folders for file in files_in(folder, (".mvn/maven.config",))
        )
        return dict(
            pair for file in files for pair in re.findall(r"-D ?([^=\s]+)=(\S*)", read_text(file))
        )

    def _managed_version(self, name: str) -> str:
        return next((found.version for pom in self._managers if (found := pom.managed(name))), "")

    def _as_used(self, library: Dependency) -> Dependency:
        """Return a library in the project's version. Finding that takes long if it is indirect."""
        version = self._managed_version(library.name) or library.version
        used = self._locked.get(library.name) or self.direct.get(library.name)
        if not used and self._maven.jars_of(library.name, version):
            return library._replace(version=version)
        return used or self._all.get(library.name, library)

    def _gathered(self, folder: Path) -> list[Pom]:
        """Return a folder's POM, and those of its modules at any depth."""
        files = [(folder / POM).resolve()] if isfile(folder / POM) else []
        for file in files:
            files += (each for each in self._own(file).modules if each not in files)
        return list(map(self._own, files))

    def _pom_of(self, name: str, version: str) -> Pom | None:
        own = vars(self).get("_modules", {}).get(name)  # which are not known while they are read
        return own if own and own.version == version else self._published(name, version)

    def _read_published(self, name: str, version: str) -> Pom | None:
        """Return a library's POM. A damaged one is as good as none: versions then stay unknown."""
        with contextlib.suppress(SettingsError):
            file = self._maven.file_of(name, version, ".pom")
            return Pom(file, self._pom_of) if file else None
        return None
