"""Reading a Gradle project's lock files and version catalog, and the plain strings in its scripts.

A script is code, and is never run. So a version that it computes is not known.
"""

import re
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from string import Template
from typing import Any

from docpeek.plugin import lazy_pattern
from docpeek.plugin.packages import read_text
from docpeek_processors.ecosystems.maven.poms import Dependency
from docpeek_processors.toolkit.project_files import (
    files_in,
    read_toml,
    shape_of,
    table_at,
    without_comments,
)

SCRIPTS = ("build.gradle.kts", "build.gradle")
PLATFORM = "import"  # the scope of a BOM
_CATALOG = "gradle/libs.versions.toml"
# A library after its configuration, or after a comma in the list of the one before it. Its group,
# name and version are one string, or are given apart, with or without their keywords.
_USE = lazy_pattern(
    r"""(?x)
    (?: \b(?P<configuration>api|implementation|compile|force
      |\w*(?:Api|Implementation|Compile|Only|Processor)) [\s(]+ | (?<=["'\w]),\s* )
    (?P<platform>\w*[pP]latform[\s(]+)?
    (?: libs\.(?P<alias>[\w.]+)
    | (?:group\s*[:=]\s*)? ["'](?P<group>[\w.-]+)
      (?: : | (?P<apart>["']),\s*(?:name\s*[:=]\s*)?["'] ) (?P<artifact>[\w.-]+)
      (?: (?(apart) ["'],\s*(?:version\s*[:=]\s*)? | (?!) ) (?P<variable>[\w.]++) (?!\s*[:=(])
      | (?: (?(apart) ["'],\s*(?:version\s*[:=]\s*)?["'] | : ) (?P<version>[^"':@]+) )?
        [^"'\n]*["'] ) )"""
)
# `v = "1.2"`, `ext.v = '1.2'` or `val v: String = "1.2"`, where nothing is added to it
_VARIABLE = lazy_pattern(
    r"""(?mx) (?<![\w.-]) (?:(?:ext|project|rootProject)\.)* (\w+) (?::\ ?String)? \s*=\s*
    ["']?(\d[\w.+-]*)["']? [\ \t]* (?:[;}]|$)"""
)
_PROPERTY = lazy_pattern(r"""(?m)^[ \t]*(\w+)[ \t=:]+["']?(\d[\w.+-]*)["']?[ \t]*(?:#|$)""")


def declared_in(folder: Path, above: list[Path]) -> Iterator[Dependency]:
    """Yield the libraries that a folder's script names. `above` has the project's other folders."""
    for script in files_in(folder, SCRIPTS)[:1]:
        catalogs = (f / _CATALOG for f in (folder, *above) if isfile(f / _CATALOG))
        catalog, kinds = next(map(_catalog, catalogs), {}), ("gradle.properties", *SCRIPTS)
        files = (file for each in reversed([folder, *above]) for file in files_in(each, kinds))
        variables = {name: value for file in files for name, value in _variables_in(file).items()}
        configuration, end = "", 0
        for use in _USE.finditer(_code_of(script)):
            configuration = use["configuration"] or configuration * (use.start() == end)
            end = use.end()
            version = f"${use['variable']}" if use["variable"] else use["version"] or ""
            stated = Template(version).safe_substitute(variables)
            written = [Dependency(f"{use['group']}:{use['artifact']}", stated, script)]
            found = catalog.get(use["alias"].removesuffix(".get"), []) if use["alias"] else written
            scope = PLATFORM if use["platform"] else "test" * configuration.startswith("test")
            for each in found if configuration else ():
                is_forced = configuration == "force" or each.version.endswith("!!")
                yield each._replace(
                    version=each.version.rstrip("!"), scope=scope, is_forced=is_forced
                )


def _code_of(file: Path) -> str:
    """Return a script without comments, and with `"a" + b` as `"a${b}"`."""
    return re.sub(r"""(["']) *\+ *([\w.]+)""", r"${\2}\1", without_comments(read_text(file)))


def _variables_in(file: Path) -> dict[str, str]:
    """Return the versions that a file names. Which of a script's several holds is not known."""
    if file.suffix == ".properties":
        return dict(_PROPERTY.findall(read_text(file)))
    found: dict[str, str] = {}
    for name, value in _VARIABLE.findall(_code_of(file)):
        found[name] = value if found.get(name, value) == value else f"${name}"
    return found


def locked_in(folder: Path) -> Iterator[Dependency]:
    """Yield the libraries in a folder's lock files, those that its main code compiles with last."""
    for file in files_in(folder, ("gradle.lockfile", "gradle/dependency-locks/*.lockfile")):
        lines = re.findall(r"(?m)^([\w.-]+:[\w.-]+):([^=\s]+)(.*)", read_text(file))
        lines.sort(key=lambda line: bool(re.search(r"\bcompileClasspath", line[2])))
        yield from (Dependency(name, version, file) for name, version, _ in lines)


def subprojects_of(folder: Path) -> list[Path]:
    """Return the folders that a build's settings include."""
    texts = map(_code_of, files_in(folder, ("settings.gradle.kts", "settings.gradle")))
    lists = (
        e for t in texts for e in re.findall(r"""\binclude[ (]+((?:\s*["'][^"']+["'],?)+)""", t)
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
        stated = str(said.get("strictly") or said.get("require") or "")
        chosen = stated if stated[:1].isdigit() else str(said.get("prefer") or stated)
        return chosen + "!!" * ("strictly" in said)  # as a script writes that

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
