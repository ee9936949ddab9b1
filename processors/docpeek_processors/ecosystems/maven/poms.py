"""Reading a POM as Maven does: with its parents, its properties and the BOMs that it imports."""

import functools
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from os.path import isdir, isfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek.plugin.packages import VersionRange, lazy, read_text, version_order
from docpeek_processors.toolkit.project_files import invalid

POM = "pom.xml"
_DEPTH_MAX = 20  # of parents, of BOMs within BOMs, and of properties within properties
_VALUE_MAX = 1000  # characters
_INTERVAL = lazy_pattern(r"([\[(])([^,\])]*)(?:,([^\])]*))?([\])])")
# What Maven calls this system and its families, and some processors
_SYSTEMS = {"darwin": ("mac os x", "mac", "unix"), "win32": ("windows",)}
_SYSTEM = _SYSTEMS.get(sys.platform, (sys.platform, "unix"))
_PROCESSORS = {"x86_64": "x86_64" if sys.platform == "darwin" else "amd64", "arm64": "aarch64"}


class Dependency(NamedTuple):
    """A library as a project or another library declares it."""

    name: str  # `GROUP:ARTIFACT`
    version: str
    origin: Path
    scope: str = ""
    is_optional: bool = False
    exclusions: frozenset[str] = frozenset()
    folder: Path | None = None  # if it is one of the project's own modules
    is_forced: bool = False  # whether Gradle takes this version even if another library wants more

    @property
    def problem(self) -> str:
        """Why its version is not known, or "" if it is."""
        if unknown := re.search(r"\$\{?[\w.-]+\}?", self.version):
            return f"nothing that can be read sets {unknown[0]}"
        is_known = self.version or self.folder
        return "" if is_known else "none is stated, and no parent or BOM at hand manages it"


class Build(NamedTuple):
    """What a build is given besides its POMs."""

    jdk: str = ""  # its version
    properties: Mapping[str, str] = {}  # which go before a POM's own
    profiles: Sequence[str] = ()  # those that are chosen, and after a `!` those that are left out

    def holds(self, condition: Element, pom: Path) -> bool:
        """Return whether one condition of a profile's activation is met."""
        if condition.tag == "jdk":
            said = (condition.text or "").strip()
            allowed = version_range(said.lstrip("!")) or version_range(f"{said.lstrip('!')}+")
            return bool(self.jdk and allowed and allowed.contains(self.jdk) != (said[:1] == "!"))
        if condition.tag == "property":
            name, said = _text(condition, "name"), _text(condition, "value")
            known = {f"env.{n}": v for n, v in os.environ.items()} | dict(self.properties)
            value = known.get(name.lstrip("!"))
            return _is_among(said, [value]) if said else bool(value) != (name[:1] == "!")
        if condition.tag == "file":
            said = _text(condition, "exists") or _text(condition, "missing")
            path = pom.parent / re.sub(r"^\$\{(project\.)?basedir\}", ".", said)
            return pom.name == POM and os.path.exists(path) == bool(_text(condition, "exists"))
        machine = platform.machine().lower()
        facts = [*_SYSTEM, _PROCESSORS.get(machine, machine)]
        return all(_is_among((each.text or "").strip().lower(), facts) for each in condition)


def _is_among(said: str, facts: Sequence[str | None]) -> bool:
    return (said.lstrip("!") in facts) != said.startswith("!")


def order(version: str) -> tuple[object, str]:
    """Return a key that sorts versions by their numbers, and then by what follows those."""
    return version_order(re.sub(r"[^\d.].*", "", version).strip(".")), version


def version_range(text: str) -> VersionRange | None:
    """Return the versions that Maven's `[1.2,2)` or Gradle's `1.+` allows; None for one version."""
    intervals = _INTERVAL.findall(text.replace(" ", ""))

    def contains(version: str) -> bool:
        def is_before(one: str, other: str, bracket: str) -> bool:
            a, b = order(one)[0], order(other)[0]
            return not (one and other) or (order(one) < order(other) if a != b else bracket in "[]")

        return version.startswith(text[:-1]) or any(
            is_before(low, version, opener)
            and is_before(version, high if "," in text else low, closer)
            for opener, low, high, closer in intervals
        )

    return VersionRange(text, contains) if intervals or text.endswith("+") else None


def read_xml(file: Path) -> Element:
    """Return a file's root, with no namespace in its tags. Maven allows HTML's entities too."""
    try:
        text = re.sub(r"&(?!(lt|gt|amp|quot|apos);)\w+;", "?", read_text(file).lstrip())
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise invalid(file, "XML", error) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


class Pom:
    """One POM. `find` gives that of a name and a version, if a repository here has it."""

    def __init__(
        self, file: Path, find: Callable[[str, str], "Pom | None"], build: Build, depth: int = 0
    ) -> None:
        self.file, self._find, self._build, self._depth = file, find, build, depth
        self._root = read_xml(file)
        self.managed = functools.cache(self._managed)

    @lazy
    def name(self) -> str:
        return self._filled("${project.groupId}:${project.artifactId}")

    @lazy
    def version(self) -> str:
        return self._filled("${project.version}")

    @property
    def is_parent(self) -> bool:
        """Whether it only gathers modules or settings, and makes no library."""
        return self._root.findtext("packaging", "").strip() == "pom"

    @property
    def links(self) -> list[tuple[str, str]]:
        """The addresses of its repository and its site, which are often a parent's."""
        labels = {"scm/connection": "scm", "scm/url": "scm", "url": "homepage"}
        found = (
            (label, _text(pom._root, at)) for at, label in labels.items() for pom in self.lineage
        )
        return [(label, self._filled(text)) for label, text in found if text]

    @lazy
    def modules(self) -> list[Path]:
        """The POMs of the modules that it gathers."""
        paths = (self.file.parent / self._filled(e.text) for e in self._each("modules/module"))
        return [file for path in paths if isfile(file := _pom_at(path))]

    @lazy
    def dependencies(self) -> list[Dependency]:
        """Its libraries, each with the version that it states or that is managed."""
        stated = (
            self._dependency(e)
            for pom in self.lineage
            for e in pom._each("dependencies/dependency")
        )
        found: dict[str, Dependency] = {}
        for each in stated:
            managed = self.managed(each.name) or each
            version, scope = each.version or managed.version, each.scope or managed.scope
            found.setdefault(each.name, each._replace(version=version, scope=scope))
        return list(found.values())

    @lazy
    def lineage(self) -> list["Pom"]:
        """Itself, and then its parents as far as they are at hand."""
        parent = self._root.find("parent")
        if parent is None or self._depth > _DEPTH_MAX:
            return [self]
        group, artifact, version = (_text(parent, e) for e in ("groupId", "artifactId", "version"))
        path = _pom_at(self.file.parent / parent.findtext("relativePath", "..").strip())
        if self.file.name == POM and path != self.file and isfile(path):
            near = Pom(path, self._find, self._build, self._depth + 1)
            is_named = _text(near._root, "artifactId") == artifact
            if is_named and ("$" in version or version in ("", near.version)):
                return [self, *near.lineage]
        vars(self)["lineage"] = [self]  # which ends a circle of parents
        far = self._find(f"{group}:{artifact}", version)
        return [self, *(far.lineage if far else ())]

    def _managed(self, name: str, depth: int = 0) -> Dependency | None:
        """Return what it, a parent or a BOM says of a library for all that use it."""
        checkpoint()
        stated, imports = self._management
        if name in stated:
            return self._dependency(stated[name])
        boms = (self._find(*self._dependency(each)[:2]) for each in imports if depth < _DEPTH_MAX)
        return next(filter(None, (each.managed(name, depth + 1) for each in boms if each)), None)

    @lazy
    def _management(self) -> tuple[dict[str, Element], list[Element]]:
        """The entries for libraries by their names, and those that import BOMs."""
        stated, imports = dict[str, Element](), list[Element]()
        for pom in self.lineage:
            for each in pom._each("dependencyManagement/dependencies/dependency"):
                is_import = _text(each, "scope") == "import"
                imports.append(each) if is_import else stated.setdefault(self._name(each), each)
        return stated, imports

    @lazy
    def _properties(self) -> dict[str, str]:
        elements = (each for pom in reversed(self.lineage) for each in pom._each("properties/*"))
        found = {each.tag: (each.text or "").strip() for each in elements}
        for key in ("groupId", "artifactId", "version"):
            found[f"project.parent.{key}"] = inherited = _text(self._root, f"parent/{key}")
            found[f"project.{key}"] = found[f"pom.{key}"] = _text(self._root, key) or inherited
        return found | dict(self._build.properties)

    def _each(self, path: str) -> Iterator[Element]:
        """Yield the elements at a path, and then those of the active profiles."""
        return (each for part in (self._root, *self._profiles) for each in part.iterfind(path))

    @lazy
    def _profiles(self) -> list[Element]:
        """The profiles that are chosen or whose conditions hold, or else the default ones."""
        build, active, defaults = self._build, list[Element](), list[Element]()
        for profile in self._root.iterfind("profiles/profile"):
            if f"!{_text(profile, 'id')}" in build.profiles:
                continue
            conditions = (e for e in profile.iterfind("activation/*") if e.tag != "activeByDefault")
            met = [build.holds(each, self.file) for each in conditions]
            if _text(profile, "id") in build.profiles or (met and all(met)):
                active.append(profile)
            elif _text(profile, "activation/activeByDefault") == "true":
                defaults.append(profile)
        return active or defaults

    def _filled(self, text: str | None) -> str:
        text = (text or "").strip()
        for _ in range(_DEPTH_MAX):
            if "${" in text and len(text) < _VALUE_MAX:
                text = re.sub(r"\$\{([^}]+)\}", lambda p: self._properties.get(p[1], p[0]), text)
        return text

    def _name(self, element: Element) -> str:
        return self._filled(f"{_text(element, 'groupId')}:{_text(element, 'artifactId')}")

    def _dependency(self, element: Element) -> Dependency:
        version, scope, optional = (
            self._filled(element.findtext(e)) for e in ("version", "scope", "optional")
        )
        exclusions = frozenset(map(self._name, element.iterfind("exclusions/exclusion")))
        return Dependency(
            self._name(element), version, self.file, scope, optional == "true", exclusions
        )


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _pom_at(path: Path) -> Path:
    return (path / POM if isdir(path) else path).resolve()
