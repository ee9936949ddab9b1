"""The ecosystem of Java: the libraries of a Maven or a Gradle project, by their coordinates."""

import functools
import os
from os.path import isdir, isfile
from pathlib import Path

from docpeek.plugin import some_of
from docpeek.plugin.packages import (
    Ecosystem,
    PackageContext,
    PackageFiles,
    PackageRef,
    Pin,
    Release,
    UnresolvedName,
    VersionRequest,
)
from docpeek_processors.ecosystems.maven import gradle
from docpeek_processors.ecosystems.maven.installation import CLASSIFIERS, Installation, jdk_files
from docpeek_processors.ecosystems.maven.poms import (
    POM,
    Build,
    Dependency,
    Pom,
    order,
    version_range,
)
from docpeek_processors.ecosystems.maven.project import Project
from docpeek_processors.toolkit.package_sources import direct_refusal, direct_source, first_meaning
from docpeek_processors.toolkit.source_files import write_places

PREFIX = "maven"
_SOURCES = "src/main/java"


class Maven(Ecosystem):
    """Java's libraries, each as `GROUP:ARTIFACT`. One of the project's may go by its artifact."""

    prefix = processor = PREFIX
    has_shortcut = True
    has_sites = False
    manifests = (POM, *gradle.SCRIPTS)
    code_suffixes = (".java",)
    package_manifests = (POM,)
    package_files = rf"(.*/)?{_SOURCES}/.*\.java"
    variables = "JAVA_HOME MAVEN_OPTS MAVEN_ARGS GRADLE_USER_HOME"
    name_pattern = r"\w[\w.-]*(?::\w[\w.-]*)?"
    order = 35

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._maven = Installation(context)
        self._project = Project(context.folders, self._maven)

    def dependencies(self, folder: Path) -> list[str]:
        declared = self._project.declared_in(folder)
        return [f"{PREFIX}:{each.name}" for each in declared if each.scope != "test"]

    def optional_dependencies(self, folder: Path) -> list[str]:
        declared = self._project.declared_in(folder)
        return [f"{PREFIX}:{each.name}" for each in declared if each.scope == "test"]

    def pin(self, name: str) -> Pin | None:
        if not (found := next(iter(self._project.meanings(name)), None)):
            return None
        allowed, is_declared = version_range(found.version), self._project.declares(found.name)
        version = "" if allowed or found.problem else found.version
        return Pin(version, found.origin, found.name, allowed, not is_declared)

    def package_for(self, name: str) -> str:
        meanings = [each.name for each in self._project.meanings(name)]
        return first_meaning(name, PREFIX, meanings, self.context)

    def links(self, files: PackageFiles) -> list[tuple[str, str]]:
        pom = self._project.pom_of(files.name, files.version)
        return pom.links if pom else []

    def package_in(self, folder: Path) -> PackageFiles | None:
        """Return a module's sources. One that Gradle builds has no name that can be read."""
        pom = Pom(folder / POM, lambda *_: None, Build()) if isfile(folder / POM) else None
        details = {"jars": str(folder / _SOURCES)} if isdir(folder / _SOURCES) else {}
        if pom and pom.is_parent:
            return None
        return PackageFiles(pom.name if pom else "", pom.version if pom else "", "", details)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        used = next(iter(self._project.meanings(name)), None)
        name = used.name if used else name
        if used and used.folder and wanted.admits(used.version):
            if not isdir(folder := used.folder / _SOURCES):
                raise UnresolvedName(f"there is no {folder}")
            return self._files(used, [folder], f"it is in {folder}")
        if not wanted.text and used and not used.problem:
            wanted = VersionRequest(used.version, range=version_range(used.version))
        versions = filter(wanted.admits, self._maven.versions_of(name) if wanted.text else ())
        for version in sorted(
            versions, key=lambda v: (v == wanted.version, order(v)), reverse=True
        ):
            if jars := self._maven.jars_of(name, version):
                return self._files(Dependency(name, version, Path()), jars, f"it is {jars[0]}")
        raise UnresolvedName("neither Maven nor Gradle has downloaded it")

    def import_names(self, files: PackageFiles) -> list[str]:
        return [files.name.partition(":")[2]]

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        used = next(iter(self._project.meanings(name)), None)
        if ":" not in name:
            raise UnresolvedName(
                f"The project has no Java library called {name}. Give its group too, as in "
                f"{PREFIX}:org.jsoup:jsoup.",
                name,
            )
        if used and used.folder and not wanted.is_asked:
            raise direct_refusal(name, direct_source(used.folder, used.origin))
        if used and used.problem and not wanted.is_asked:
            at_hand = some_of(sorted(self._maven.versions_of(name), key=order, reverse=True))
            raise UnresolvedName(
                f"The version of {name} in {used.origin} cannot be told: {used.problem}. Write "
                f"{PREFIX}:{name}@VERSION." + f" On this machine: {at_hand}." * bool(at_hand),
                name,
            )
        return self._maven.mirrors

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        release = Release(PackageRef(PREFIX, name, wanted.text), self.index_for(name, wanted))
        asked = wanted.version or wanted.text or "RELEASE"
        download = functools.partial(self._maven.download, name, asked)
        folder, version = self.context.release_folder(release, download)
        jars = [jar for each in CLASSIFIERS if (jar := folder / f"library{each}.jar").exists()]
        return self._files(Dependency(name, version, Path()), jars, "mvn fetched it")

    def _files(self, library: Dependency, jars: list[Path], evidence: str) -> PackageFiles:
        """Return a library's jars, with those of the libraries that its types may extend."""
        places = {}
        if self.context.may_read_project:
            for each in self._project.needed_by(library):
                found = [each.folder / _SOURCES] if each.folder else self._maven.jars_of(*each[:2])
                places[each.name] = os.pathsep.join(map(str, found))
            places["jdk"] = os.pathsep.join(map(str, jdk_files()))
        name, version = library[:2]
        details = {
            "jars": "\n".join(map(str, jars)),
            "dependencies": write_places(places),
            "lack": f"{name} {version} is read from its class files, which have signatures but no "
            "comments. To get those, run: "
            f"mvn dependency:get -Dartifact={name}:{version}:jar:sources",
        }
        return PackageFiles(name, version, evidence, details)
