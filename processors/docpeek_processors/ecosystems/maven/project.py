"""The libraries of a Maven or a Gradle project, each in the version that its build takes."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from os.path import isfile
from pathlib import Path

from docpeek.plugin.packages import SettingsError, lazy, read_text
from docpeek_processors.ecosystems.maven import gradle
from docpeek_processors.ecosystems.maven.installation import Installation, jdk_version
from docpeek_processors.ecosystems.maven.poms import POM, Build, Dependency, Pom, order
from docpeek_processors.toolkit.project_files import files_in

_PASSED_ON = ("", "compile", "runtime")  # the scopes whose libraries a library's users get too


class Module:
    """One module of a build. Without a POM, it is Gradle's."""

    def __init__(
        self,
        folder: Path,
        pom: Pom | None,
        above: list[Path],
        find: Callable[[str, str], Pom | None],
    ) -> None:
        self.folder, self.pom, self._above, self._find = folder, pom, above, find

    @lazy
    def declared(self) -> dict[str, Dependency]:
        """The libraries that it names. Of several entries, that for its main code counts."""
        stated = [each for each in self._stated if each.scope != gradle.PLATFORM]
        stated.sort(key=lambda each: (each.is_forced, each.scope != "test", order(each.version)))
        found = {e.name: e._replace(version=e.version or self.managed(e.name)) for e in stated}
        return {
            each.name: self._locked.get(each.name, found[each.name])
            for each in self._stated
            if each.name in found
        }

    @lazy
    def resolved(self) -> dict[str, Dependency]:
        """Those, and what they bring. In Maven the nearest version wins, in Gradle the highest."""
        found = self._locked | self.declared
        for user in (waiting := list(self.declared.values())):
            pom = self._find(user.name, user.version)
            for each in pom.dependencies if pom else ():
                patterns = {each.name, "*:*", each.name.partition(":")[0] + ":*"}
                if each.scope not in _PASSED_ON or each.is_optional or patterns & user.exclusions:
                    continue
                version, old = self.managed(each.name) or each.version, found.get(each.name)
                is_fixed = self.pom or each.name in self._locked or (old and old.is_forced)
                is_higher = (
                    old and old.version[:1].isdigit() and order(version) > order(old.version)
                )
                if not old or (is_higher and not is_fixed and user.scope != "test"):
                    exclusions = each.exclusions | user.exclusions
                    found[each.name] = each._replace(version=version, exclusions=exclusions)
                    waiting.append(found[each.name])
        return found

    @property
    def direct(self) -> dict[str, Dependency]:
        """The libraries that it names, in the versions that it gets."""
        return self.declared if self.pom else {name: self.resolved[name] for name in self.declared}

    def managed(self, name: str) -> str:
        """Return the version that its parents or its BOMs give a library, or else ""."""
        boms = (self._find(*e[:2]) for e in self._stated if e.scope == gradle.PLATFORM)
        found = (pom.managed(name) for pom in ([self.pom] if self.pom else boms) if pom)
        return next((each.version for each in found if each), "")

    @lazy
    def _stated(self) -> list[Dependency]:
        return (
            self.pom.dependencies if self.pom else [*gradle.declared_in(self.folder, self._above)]
        )

    @lazy
    def _locked(self) -> dict[str, Dependency]:
        return {} if self.pom else {each.name: each for each in gradle.locked_in(self.folder)}


class Project:
    """The module around the working folder, with the others of its build."""

    def __init__(self, folders: list[Path], maven: Installation) -> None:
        self._folders, self._maven = folders, maven
        self._published = functools.cache(self._read_published)
        self._modules_at = functools.cache(self._find_modules)
        self._own: dict[str, Pom] = {}  # the POMs of its modules, by their names

    def meanings(self, name: str) -> list[Dependency]:
        """Return the libraries with a name or such an artifact, as the nearest module has them."""
        nearest, others = self._modules[:1], self._modules[1:]
        views = (
            view
            for some in (nearest, others)
            for is_direct in (True, False)
            for view in (each.direct if is_direct else each.resolved for each in some)
        )
        named = ([e for e in view.values() if _is_called(e.name, name)] for view in views)
        own = [Dependency(n, "", pom.file) for n, pom in self._own.items() if _is_called(n, name)]
        return list(map(self._as_own, next(filter(None, named), own)))

    def declares(self, name: str) -> bool:
        return any(name in each.declared for each in self._modules) or name in self._own

    def declared_in(self, folder: Path) -> list[Dependency]:
        """Return the libraries of a folder's module and of the modules that it gathers."""
        return [each for module in self._modules_at(folder) for each in module.declared.values()]

    def needed_by(self, library: Dependency) -> Iterator[Dependency]:
        """Yield a library's dependencies and theirs, in the versions that are on this machine."""
        seen, level = {library.name}, [library]
        for _ in range(2):
            poms = filter(None, (self.pom_of(*each[:2]) for each in level))
            needs = {e.name: e for pom in poms for e in pom.dependencies if e.scope != "test"}
            level = [self._as_used(each) for name, each in needs.items() if name not in seen]
            seen.update(needs)
            yield from level

    @lazy
    def _modules(self) -> list[Module]:
        """All its modules, the nearest first."""
        found = (module for folder in self._folders for module in self._modules_at(folder))
        return list({(each.folder, bool(each.pom)): each for each in found}.values())

    @lazy
    def _build(self) -> Build:
        """What every build of it is given."""
        files = (file for each in self._folders for file in files_in(each, (".mvn/maven.config",)))
        texts = "\n".join(map(read_text, files))
        given = {n: v or "true" for n, v in re.findall(r"(?<!\S)-D ?([^=\s]+)=?(\S*)", texts)}
        chosen = ",".join(re.findall(r"(?<!\S)(?:-P|--activate-profiles)[\s=]*(\S+)", texts))
        profiles = [re.sub("^-", "!", each) for each in chosen.split(",") if each]
        return Build(jdk_version(), given, [*profiles, *self._maven.active_profiles])

    def _find_modules(self, folder: Path) -> list[Module]:
        """Return a folder's module, and those that it gathers at any depth."""
        files, poms = [(folder / POM).resolve()] if isfile(folder / POM) else [], list[Pom]()
        for file in files:
            poms.append(Pom(file, self.pom_of, self._build))
            files += (each for each in poms[-1].modules if each not in files)
        self._own |= {pom.name: pom for pom in poms}
        folders = (
            f for f in (folder, *gradle.subprojects_of(folder)) if files_in(f, gradle.SCRIPTS)
        )
        pairs = [*((pom.file.parent, pom) for pom in poms), *((each, None) for each in folders)]
        return [Module(*pair, self._folders, self.pom_of) for pair in pairs]

    def _as_own(self, library: Dependency) -> Dependency:
        """Return a library with its folder, if it is one of the project's own modules."""
        if not (pom := self._own.get(library.name)) or library.version not in ("", pom.version):
            return library
        return Dependency(pom.name, pom.version, pom.file, folder=pom.file.parent)

    def _as_used(self, library: Dependency) -> Dependency:
        """Return a library in the project's version. Finding that takes long if it is indirect."""
        managed = "".join(each.managed(library.name) for each in self._modules[:1])
        version = managed or library.version
        if not self.declares(library.name) and self._maven.jars_of(library.name, version):
            return library._replace(version=version)
        return next(iter(self.meanings(library.name)), library)

    def pom_of(self, name: str, version: str) -> Pom | None:
        own = self._own.get(name)
        return own if own and own.version == version else self._published(name, version)

    def _read_published(self, name: str, version: str) -> Pom | None:
        """Return a library's POM. A damaged one is as good as none: versions then stay unknown."""
        with contextlib.suppress(SettingsError):
            file = self._maven.file_of(name, version, ".pom")
            return Pom(file, self.pom_of, Build(self._build.jdk)) if file else None
        return None


def _is_called(library: str, name: str) -> bool:
    return name in (library, library.partition(":")[2])
