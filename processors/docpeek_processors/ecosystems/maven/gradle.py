"""Reading a Gradle project's lock files and version catalog, and the plain strings in its scripts.

A script is code, and is never run. So a version that it computes is not known.
"""

import re
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from string import Template
from typing import Any

from docpeek.plugin.packages import read_text
from docpeek_processors.ecosystems.maven.poms import Dependency
from docpeek_processors.toolkit.project_files import files_in, read_toml, shape_of, table_at

SCRIPTS = ("build.gradle.kts", "build.gradle")
PLATFORM = "import"  # the scope of a BOM
_CATALOG = "gradle/libs.versions.toml"
_COMMENT = re.compile(r"(?s)(?<!\S)(/\*.*?\*/|//[^\n]*)")
_USE = re.compile(
    r"""(?x) \b(?P<configuration>api|implementation|\w*(?:Api|Implementation|Only)) [ (]+
    (?P<platform>\w*[pP]latform[ (]+)?
    (?: libs\.(?P<alias>[\w.]+)
    | (?:group\s*[:=]\s*)? ["'](?P<group>[\w.-]+) (?: : | ["'],\s*name\s*[:=]\s*["'] )
      (?P<artifact>[\w.-]+) (?: (?: : | ["'],\s*version\s*[:=]\s*["'] )
      (?P<version>[^"':@]+) )? )"""
)
_VARIABLE = re.compile(r"""(?m)\b(\w+)\s*=\s*["']?(\d[\w.+-]*)["']?\s*$""")


def declared_in(folder: Path, above: list[Path]) -> Iterator[Dependency]:
    """Yield the libraries that a folder's script names. `above` has the project's other folders."""
    for script in files_in(folder, SCRIPTS)[:1]:
        catalog = next(
            (_catalog(f / _CATALOG) for f in (folder, *above) if isfile(f / _CATALOG)), {}
        )
        files = (
            file
            for f in reversed([folder, *above])
            for file in files_in(f, ("gradle.properties", *SCRIPTS))
        )
        variables = dict(pair for file in files for pair in _VARIABLE.findall(read_text(file)))
        for use in _USE.finditer(_COMMENT.sub("", read_text(script))):
            scope = (
                PLATFORM if use["platform"] else "test" * use["configuration"].startswith("test")
            )
            stated = Template(use["version"] or "").safe_substitute(variables)
            written = [Dependency(f"{use['group']}:{use['artifact']}", stated, script)]
            found = catalog.get(use["alias"].removesuffix(".get"), []) if use["alias"] else written
            yield from (each._replace(scope=scope) for each in found)


def locked_in(folder: Path) -> Iterator[Dependency]:
    """Yield the libraries in a folder's lock files, those that its main code compiles with last."""
    for file in files_in(folder, ("gradle.lockfile", "gradle/dependency-locks/*.lockfile")):
        lines = re.findall(r"(?m)^([\w.-]+:[\w.-]+):([^=\s]+)(.*)", read_text(file))
        lines.sort(key=lambda line: bool(re.search(r"\bcompileClasspath", line[2])))
        yield from (Dependency(name, version, file) for name, version, _ in lines)


def subprojects_of(folder: Path) -> list[Path]:
    """Return the folders that a build's settings include."""
    texts = map(read_text, files_in(folder, ("settings.gradle.kts", "settings.gradle")))
    lists = (
        e
        for t in texts
        for e in re.findall(r"""\binclude[ (]+((?:\s*["'][^"']+["'],?)+)""", _COMMENT.sub("", t))
    )
    paths = (path for each in lists for path in re.findall(r"[\w:.-]+", each))
    return [folder.joinpath(*path.split(":")) for path in paths]


def _catalog(file: Path) -> dict[str, list[Dependency]]:
    """Return a catalog's libraries and bundles, by what follows `libs.` in a script."""
    data = read_toml(file)

    def version(said: Any) -> str:
        if isinstance(said, str):
            return said
        if "ref" in said:
            return version(table_at(data, "versions").get(said["ref"], f"${said['ref']}"))
        return str(said.get("prefer") or said.get("strictly") or said.get("require") or "")

    def library(said: Any) -> Dependency:
        if isinstance(said, str):
            group, artifact, *rest = said.split(":")
            return Dependency(f"{group}:{artifact}", "".join(rest[:1]), file)
        name = said.get("module") or f"{said['group']}:{said['name']}"
        return Dependency(name, version(said.get("version", "")), file)

    with shape_of(file):
        found = {_accessor(n): [library(said)] for n, said in table_at(data, "libraries").items()}
        for name, aliases in table_at(data, "bundles").items():
            found[f"bundles.{_accessor(name)}"] = [e for a in aliases for e in found[_accessor(a)]]
        return found


def _accessor(alias: str) -> str:
    return re.sub("[-_]", ".", alias)
