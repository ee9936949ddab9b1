"""What a Python project declares in its manifests and requirements files."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path
from typing import Any

from docpeek.plugin.packages import read_text
from docpeek_processors.ecosystems.python.indexes import uv_indexes
from docpeek_processors.ecosystems.python.requirements import (
    Dependency,
    index_source,
    parse_requirement,
    parse_table,
)
from docpeek_processors.toolkit.package_sources import PUBLIC, Source, direct_source
from docpeek_processors.toolkit.project_files import (
    files_in,
    read_toml,
    read_yaml,
    shape_of,
    table_at,
    workspace_members,
)

PYPROJECT = "pyproject.toml"
_REQUIREMENTS = (
    "requirements.txt",
    "requirements*.txt",
    "*-requirements.txt",
    "requirements/*.txt",
    "requirements*.in",
    "requirements/*.in",
    "constraints.txt",
)


@dataclass
class Manifest:
    """The dependencies and indexes that one file declares."""

    path: Path
    required: list[Dependency] = field(default_factory=list)
    optional: list[list[Dependency]] = field(default_factory=list)  # extras and groups
    overrides: list[Dependency] = field(default_factory=list)
    constraints: list[Dependency] = field(default_factory=list)
    indexes: list[str] = field(default_factory=list)  # for entries that name none, in order
    named: dict[str, str] = field(default_factory=dict)  # uv's indexes, which members may use
    members: list[Path] = field(default_factory=list)  # of its workspace

    @property
    def groups(self) -> list[list[Dependency]]:
        """The lists of entries that hold together, the most binding first."""
        return [self.overrides, self.required, *self.optional]

    @property
    def default_source(self) -> Source | None:
        """The source of the entries that name none, unless that is just the public index."""
        return index_source(self.indexes, self.path) if any(self.indexes) else None


def manifests_in(folder: Path) -> list[Manifest]:
    """Read all of a folder's manifests and requirements files, the most binding first."""
    files = files_in(folder, (PYPROJECT, "uv.toml", "Pipfile", "pixi.toml"))
    files += files_in(folder, (*_REQUIREMENTS, "environment.y*ml", "setup.cfg", "setup.py"))
    return list(map(read_manifest, files))


def read_manifest(path: Path) -> Manifest:
    """Read one file, in the format that its name implies."""
    manifest = Manifest(path)
    with shape_of(path):
        if path.stem == "setup":
            _read_setup(manifest)
        elif path.suffix in (".txt", ".in"):
            _read_requirements(manifest, read_text(path))
        elif path.stem == "environment":  # conda's, whose `pip` list is a requirements file
            lists = (d for d in read_yaml(path).get("dependencies") or () if isinstance(d, dict))
            _read_requirements(manifest, "\n".join(e for d in lists for e in d.get("pip") or ()))
        else:
            readers = {"uv.toml": _read_uv, "Pipfile": _read_pipfile, "pixi.toml": _read_pixi}
            readers.get(path.name, _read_pyproject)(manifest, read_toml(path))
    return manifest


def _lines(lines: Iterable[Any], path: Path) -> list[Dependency]:
    """Return the dependencies in a list of requirement strings."""
    texts = (line.removeprefix("-e ") for line in lines if isinstance(line, str))
    return [found for text in texts if (found := parse_requirement(text.strip(), path))]


def _tables(entries: dict[str, Any], path: Path, indexes: dict[str, str]) -> list[Dependency]:
    """Return the dependencies in a table. A package may have several, each under its own marker."""
    return [
        parse_table(name, each, path, indexes)
        for name, said in entries.items()
        for each in (said if isinstance(said, list) else [said])
        if name != "python"
    ]


def _by_name(indexes: Iterable[dict[str, Any]]) -> dict[str, str]:
    """Return each index's URL by its name, in lower case."""
    return {index.get("name", "").lower(): index.get("url", PUBLIC) for index in indexes}


def _read_pyproject(manifest: Manifest, data: dict[str, Any]) -> None:
    """Add the standard tables of a pyproject.toml, and those of each tool."""
    manifest.required += _lines(table_at(data, "project").get("dependencies", []), manifest.path)
    places = ("project", "optional-dependencies"), ("dependency-groups",)
    for keys in (*places, ("tool", "pdm", "dev-dependencies")):
        groups = table_at(data, *keys).values()
        manifest.optional += [_lines(group, manifest.path) for group in groups]
    for said in table_at(data, "tool", "hatch", "envs").values():
        lines = [*said.get("dependencies", []), *said.get("extra-dependencies", [])]
        manifest.optional.append(_lines(lines, manifest.path))
    if files := table_at(data, "tool", "setuptools", "dynamic", "dependencies").get("file"):
        names = [files] if isinstance(files, str) else files
        _read_requirements(manifest, "".join(f"-r {name}\n" for name in names))
    if pdm := table_at(data, "tool", "pdm").get("source"):
        indexes = _by_name(pdm)
        manifest.indexes += [*indexes.values(), indexes.get("pypi", PUBLIC)]
    _read_uv(manifest, table_at(data, "tool", "uv"))
    _read_poetry(manifest, table_at(data, "tool", "poetry"))
    _read_pixi(manifest, table_at(data, "tool", "pixi"))


def _read_uv(manifest: Manifest, data: dict[str, Any]) -> None:
    path = manifest.path
    named = manifest.named = _by_name(data.get("index", []))
    manifest.overrides += _lines(data.get("override-dependencies", []), path)
    manifest.constraints += _lines(data.get("constraint-dependencies", []), path)
    manifest.constraints += _tables(table_at(data, "sources"), path, named)
    manifest.optional.append(_lines(data.get("dev-dependencies", []), path))
    indexes = uv_indexes(data)
    first = [index.url for index in indexes if not (index.is_default or index.is_explicit)]
    default = [index.url for index in indexes if index.is_default][:1]
    manifest.indexes += [*first, *(default or [PUBLIC])] if first or default else []
    workspace = table_at(data, "workspace")
    patterns = [*workspace.get("members", []), *(f"!{p}" for p in workspace.get("exclude", []))]
    manifest.members += workspace_members(path.parent, patterns, PYPROJECT)


def _read_poetry(manifest: Manifest, data: dict[str, Any]) -> None:
    sources, path = data.get("source", []), manifest.path
    named = _by_name(sources)
    manifest.required += _tables(table_at(data, "dependencies"), path, named)
    groups = [table_at(group, "dependencies") for group in table_at(data, "group").values()]
    for group in (*groups, table_at(data, "dev-dependencies")):
        manifest.optional.append(_tables(group, path, named))
    primary = [s for s in sources if s.get("priority", "primary") in ("primary", "default")]
    others = [s for s in sources if s not in primary and s.get("priority") != "explicit"]
    if primary or others:  # a primary source takes the public index's place
        manifest.indexes += [*(_by_name(primary).values() or [PUBLIC]), *_by_name(others).values()]


def _read_pixi(manifest: Manifest, data: dict[str, Any]) -> None:
    path = manifest.path
    manifest.required += _tables(table_at(data, "pypi-dependencies"), path, {})
    manifest.constraints += _tables(table_at(data, "dependencies"), path, {})  # conda's
    for part in (*table_at(data, "feature").values(), *table_at(data, "target").values()):
        manifest.optional.append(_tables(table_at(part, "pypi-dependencies"), path, {}))
    if options := table_at(data, "pypi-options") or table_at(data, "workspace", "pypi-options"):
        manifest.indexes += [*options.get("extra-index-urls", []), options.get("index-url", PUBLIC)]


def _read_pipfile(manifest: Manifest, data: dict[str, Any]) -> None:
    path, named = manifest.path, _by_name(data.get("source", []))
    manifest.required += _tables(table_at(data, "packages"), path, named)
    others = data.keys() - {"source", "packages", "requires", "scripts", "pipenv"}
    manifest.optional += [_tables(table_at(data, key), path, named) for key in sorted(others)]
    manifest.indexes += list(named.values())[:1]


def _read_setup(manifest: Manifest) -> None:
    """Add the requirements of setup.cfg or setup.py.

    setup.py is never run, so only its strings that name a repository or a URL count.
    """
    text = re.sub(r"(?m)(^|\s)#.*", "", read_text(manifest.path))
    if said := re.search(r"(?m)^install_requires *=(.*(?:\n[ \t]+.*)*)", text):
        is_list = manifest.path.suffix == ".cfg"
        manifest.required += _lines(said[1].split("\n") * is_list, manifest.path)
    direct = re.findall(r"""[\w.-]+(?:\[[\w, -]*\])? *@ *[\w+]+://[^\s"']+""", text)
    manifest.optional.append(_lines(direct, manifest.path))


def _read_requirements(manifest: Manifest, text: str) -> None:
    """Add the entries and the indexes of a requirements file."""
    default: list[str] = [PUBLIC]
    is_constraints = manifest.path.name == "constraints.txt"
    for option, value, path, is_constraint in _entries(text, manifest.path, is_constraints, set()):
        if option in ("", "-e", "--editable"):
            entries = manifest.constraints if is_constraint else manifest.required
            entries += _lines([value], path)
        elif option in ("-i", "--index-url", "--no-index"):
            default = [value] * bool(value)
        elif option in ("-f", "--find-links") and os.path.isdir(folder := path.parent / value):
            archives = _lines((f"./{file.name}" for file in folder.glob("*-*.*")), path)
            source = direct_source(folder, path)
            manifest.constraints += [each._replace(source=source) for each in archives]
        elif option in ("-f", "--find-links", "--extra-index-url"):
            manifest.indexes.append(value)
    manifest.indexes += default if manifest.indexes or any(default) else []


def _entries(
    text: str, path: Path, is_constraint: bool, seen: set[str]
) -> Iterator[tuple[str, str, Path, bool]]:
    """Yield each line's option, value and file, and whether it is a constraint.

    The files that this one includes with `-r` or `-c` are read in their place.
    """
    seen.add(os.path.realpath(path))
    for line in text.replace("\\\n", " ").replace("\xa0", " ").split("\n"):
        line = re.split(r"(?:^|\s)#|(?<=\S)\s+--(?:hash|config-settings)", line)[0].strip()
        # Each option with its value, as in `-i URL --extra-index-url="URL"`
        options = re.findall(r"(--[\w-]+|-\w)[ =]*['\"]?(.*?)['\"]?(?= +--|$)", line)
        for option, value in options if line.startswith("-") else [("", line)]:
            if option not in ("-r", "--requirement", "-c", "--constraint"):
                yield option, value, path, is_constraint
            elif isfile(other := path.parent / value) and os.path.realpath(other) not in seen:
                yield from _entries(read_text(other), other, is_constraint or "c" in option, seen)
