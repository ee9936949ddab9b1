"""The version that a lock file of npm, pnpm, Yarn or Bun gives a package."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from docpeek.packages.ecosystem import Pin
from docpeek.packages.npm.manifests import GROUPS, NAME, Dependency
from docpeek.packages.project_files import files_in, project_folders, read_json, shape_of
from docpeek.packages.versions import version_order
from docpeek.settings.reading import read_text

# Given the file, the name and its declaration, what the file may say of the version, best first.
_Read = Callable[[Path, str, Dependency | None], Iterator[str]]


def locked_package(name: str, declared: Dependency | None, project: Path) -> Pin | None:
    for folder in project_folders(project):
        for path in files_in(folder, tuple(_READERS)):
            with shape_of(path):
                is_mentioned = name in read_text(path)  # a large file takes a second to parse
                said = next(_READERS[path.name](path, name, declared), "") if is_mentioned else ""
                if said:
                    found = re.match(rf"(?:/?{NAME}[@/])??(\d+\.\d+\.\d+[^(_]*)", said)
                    return Pin(found[1] if found else "", path, is_local=not found)
    return None


def _importers(path: Path, declared: Dependency | None) -> list[str]:
    """The folder that declares the package and those above it, as the lock file writes them."""
    folder = declared.origin.parent if declared else path.parent
    above = (f for f in (folder, *folder.parents) if f.is_relative_to(path.parent))
    return [f.relative_to(path.parent).as_posix() for f in above] or ["."]


def _highest(versions: Iterator[str]) -> list[str]:
    return sorted(versions, key=lambda version: version_order(version.partition("(")[0]))[-1:]


def _npm(path: Path, name: str, declared: Dependency | None) -> Iterator[str]:
    data = read_json(path)
    keys = (f"{at}/node_modules/{name}".removeprefix("./") for at in _importers(path, declared))
    found = [*map(data.get("packages", {}).get, keys), data.get("dependencies", {}).get(name)]
    for package in filter(None, found):
        is_local = package.get("link") or re.match("git|file:", package.get("resolved", ""))
        yield "local" if is_local else package["version"].removeprefix("npm:")


def _pnpm(path: Path, name: str, declared: Dependency | None) -> Iterator[str]:
    import yaml

    try:  # as strings, since `1.10` is no number
        documents = list(
            yaml.load_all(read_text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        )
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    data = documents[-1]
    for importer in map(data.get("importers", {".": data}).get, _importers(path, declared)):
        for package in filter(None, ((importer or {}).get(g, {}).get(name) for g in GROUPS)):
            yield package if isinstance(package, str) else package["version"]
    keys = (re.match(rf"/?{re.escape(name)}[@/](\d.*)", key) for key in data.get("packages", ()))
    yield from _highest(key[1] for key in keys if key)


def _yarn(path: Path, name: str, declared: Dependency | None) -> Iterator[str]:
    """The classic file is no YAML, but the two are alike in all that is needed here."""
    versions = {}
    for header, version in re.findall(
        r'(?m)^(\S.*):\n(?: .*\n)*? +version:? "?([^"\s]+)', read_text(path)
    ):
        for each in (each.strip('" ') for each in header.split(",")):
            if each.startswith(f"{name}@"):
                written = each.removeprefix(f"{name}@").removeprefix("npm:")
                is_local = re.match("workspace:|portal:|link:|file:|git|https?:", written)
                versions[written] = "local" if is_local else version
    if declared and (written := declared.written.removeprefix("npm:")) in versions:
        yield versions[written]
    yield from _highest(iter(versions.values()))


def _bun(path: Path, name: str, declared: Dependency | None) -> Iterator[str]:
    packages = read_json(path).get("packages", {})
    workspace = read_json(declared.origin).get("name") if declared else ""
    yield from (packages[key][0] for key in (f"{workspace}/{name}", name) if key in packages)


_READERS: dict[str, _Read] = {
    "npm-shrinkwrap.json": _npm,
    "package-lock.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
}
