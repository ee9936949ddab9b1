"""What a Python project declares in its manifests and requirements files."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from docpeek.plugin import lazy_pattern
from docpeek.plugin.packages import public_url, read_text
from docpeek_processors.ecosystems.python.environment import canonical_name, git_address
from docpeek_processors.ecosystems.python.indexes import public_index, uv_indexes
from docpeek_processors.toolkit.package_sources import (
    PUBLIC,
    Source,
    SourceKind,
    direct_source,
    expanded,
    plain_address,
)
from docpeek_processors.toolkit.project_files import (
    files_in,
    read_ini,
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
# The keys by which manifests and lock files give a place that is no index
_DIRECT_KEYS = "git hg svn bzr vcs url file archive path directory editable virtual".split()
_INCLUDES = ("-r", "--requirement", "-c", "--constraint")
_NAME = r"([\w.-]++)(?:\[[\w, -]*\])?"  # with any extras
# A name and its versions as conda writes them, as in `forge::kit=1.2=py39_0` or `kit >=1,<2`
_CONDA_ENTRY = lazy_pattern(rf"(?:\S+::)?{_NAME}([<>=!~ ]+\d[\w.*]*(?: ?[,|][<>=!~ ]*\d[\w.*]*)*)")
# In setup.py, a requirement with a URL, or one with a version that is a whole string
_IN_SCRIPT = lazy_pattern(
    rf"""\b{_NAME} *@ *[\w+]+://[^\s"']+|(?<=(["'])){_NAME} *(?:[=!~]=|[<>]).*?(?=\2)"""
)


class Dependency(NamedTuple):
    """One entry of a manifest or a lock file."""

    name: str  # canonical
    stated_in: Path
    specifier: str = ""  # as in PEP 440
    markers: tuple[str, ...] = ()  # under any of which it holds
    source: Source | None = None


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
    unread: list[str] = field(default_factory=list)  # entries that cannot be used, each with why

    @property
    def groups(self) -> list[list[Dependency]]:
        """The lists of entries that hold together, the most binding first."""
        return [self.overrides, self.required, *self.optional]

    @property
    def default_source(self) -> Source | None:
        """The source of the entries that name none, unless that is just the public index."""
        return index_source(self.indexes, self.path) if any(self.indexes) else None


def manifests_in(folder: Path) -> list[Path]:
    """Return all of a folder's manifests and requirements files, the most binding first."""
    files = files_in(folder, (PYPROJECT, "uv.toml", "Pipfile", "pixi.toml"))
    return files + files_in(folder, (*_REQUIREMENTS, "environment.y*ml", "setup.cfg", "setup.py"))


def read_manifest(path: Path) -> Manifest:
    """Read one file, in the format that its name implies."""
    manifest = Manifest(path)
    with shape_of(path):
        if path.name == "setup.cfg":
            _read_setup(manifest, read_ini(path))
        elif path.name == "setup.py":  # it is never run, so which strings hold together is unknown
            found = _IN_SCRIPT.finditer(re.sub(r"(?m)(^|\s)#.*", "", read_text(path)))
            manifest.optional += (_lines([each[0]], path) for each in found)
        elif path.suffix in (".txt", ".in"):
            _read_requirements(manifest, read_text(path))
        elif path.stem == "environment":  # conda's, whose `pip` list is a requirements file
            entries = read_yaml(path).get("dependencies") or ()
            manifest.constraints += _conda_lines(entries, path)
            lists = (each for each in entries if isinstance(each, dict))
            _read_requirements(manifest, "\n".join(e for d in lists for e in d.get("pip") or ()))
        else:
            readers = {"uv.toml": _read_uv, "Pipfile": _read_pipfile, "pixi.toml": _read_pixi}
            readers.get(path.name, _read_pyproject)(manifest, read_toml(path))
    return manifest


def _lines(lines: Iterable[Any], path: Path) -> list[Dependency]:
    """Return the dependencies in a list of requirement strings."""
    texts = (line.removeprefix("-e ") for line in lines if isinstance(line, str))
    return [found for text in texts if (found := _parse_requirement(text.strip(), path))]


def _stated(manifest: Manifest, lines: list[Any], path: Path | None = None) -> list[Dependency]:
    """Return the dependencies in a list of the manifest's, and note the lines that are none.

    `path` is the file that has the list, if the manifest only includes that.
    """
    if isinstance(lines, str):
        raise TypeError("a list is expected")
    found = []
    for line in (each for each in lines if isinstance(each, str) and each.strip()):
        found += (entries := _lines([line], path or manifest.path))
        if not entries:
            manifest.unread.append(f"`{public_url(line)}` (no valid requirement)")
    return found


def _conda_lines(lines: Iterable[Any], path: Path) -> Iterator[Dependency]:
    """Yield the versions in a list of conda's. Many of its packages are not Python's."""
    for found in (_CONDA_ENTRY.match(line) for line in lines if isinstance(line, str)):
        if found and found[1] != "python":
            versions = re.sub(r"^ *=( *\d+(\.\d+)?)$", r"=\1.*", found[2])  # `=1.2` is a series
            yield Dependency(canonical_name(found[1]), path, specifier_of(versions))


def _tables(entries: dict[str, Any], path: Path, indexes: dict[str, str]) -> list[Dependency]:
    """Return the dependencies in a table. A package may have several, each under its own marker."""
    return [
        _parse_table(name, each, path, indexes)
        for name, said in entries.items()
        for each in (said if isinstance(said, list) else [said])
        if name != "python"
    ]


def _by_name(indexes: Iterable[dict[str, Any]]) -> dict[str, str]:
    """Return each index's URL by its name, in lower case."""
    return {index.get("name", "").lower(): index.get("url", PUBLIC) for index in indexes}


def _read_pyproject(manifest: Manifest, data: dict[str, Any]) -> None:
    """Add the standard tables of a pyproject.toml, and those of each tool."""
    manifest.required += _stated(manifest, table_at(data, "project").get("dependencies", []))
    places = ("project", "optional-dependencies"), ("dependency-groups",)
    for keys in (*places, ("tool", "pdm", "dev-dependencies")):
        groups = table_at(data, *keys).values()
        manifest.optional += [_stated(manifest, group) for group in groups]
    for said in table_at(data, "tool", "hatch", "envs").values():
        lines = [*said.get("dependencies", []), *said.get("extra-dependencies", [])]
        manifest.optional.append(_stated(manifest, lines))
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
    """Add the settings of a uv.toml, or of `[tool.uv]`."""
    path = manifest.path
    named = manifest.named = _by_name(data.get("index", []))
    manifest.overrides += _stated(manifest, data.get("override-dependencies", []))
    manifest.constraints += _stated(manifest, data.get("constraint-dependencies", []))
    manifest.constraints += _tables(table_at(data, "sources"), path, named)
    manifest.optional.append(_stated(manifest, data.get("dev-dependencies", [])))
    indexes = uv_indexes(data)
    first = [index.url for index in indexes if not (index.is_default or index.is_explicit)]
    default = [index.url for index in indexes if index.is_default][:1]
    manifest.indexes += [*first, *(default or [PUBLIC])] if first or default else []
    workspace = table_at(data, "workspace")
    patterns = [*workspace.get("members", []), *(f"!{p}" for p in workspace.get("exclude", []))]
    manifest.members += workspace_members(path.parent, patterns, PYPROJECT)


def _read_poetry(manifest: Manifest, data: dict[str, Any]) -> None:
    """Add the dependencies and sources of `[tool.poetry]`."""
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
    """Add the dependencies and indexes of a pixi.toml, or of `[tool.pixi]`."""
    path = manifest.path
    manifest.required += _tables(table_at(data, "pypi-dependencies"), path, {})
    manifest.constraints += _tables(table_at(data, "dependencies"), path, {})  # conda's
    for part in (*table_at(data, "feature").values(), *table_at(data, "target").values()):
        manifest.optional.append(_tables(table_at(part, "pypi-dependencies"), path, {}))
    if options := table_at(data, "pypi-options") or table_at(data, "workspace", "pypi-options"):
        manifest.indexes += [*options.get("extra-index-urls", []), options.get("index-url", PUBLIC)]


def _read_pipfile(manifest: Manifest, data: dict[str, Any]) -> None:
    """Add a Pipfile's packages. Each table that is not one of its own is a group."""
    path, named = manifest.path, _by_name(data.get("source", []))
    manifest.required += _tables(table_at(data, "packages"), path, named)
    others = data.keys() - {"source", "packages", "requires", "scripts", "pipenv"}
    manifest.optional += [_tables(table_at(data, key), path, named) for key in sorted(others)]
    manifest.indexes += list(named.values())[:1]


def _read_setup(manifest: Manifest, data: dict[str, dict[str, str]]) -> None:
    """Add the requirements of a setup.cfg, which may be in other files."""

    def read(said: str) -> list[Dependency]:
        said, group = re.sub(r"\s#.*", "", said), Manifest(manifest.path)
        lines = said.split("\n" if "\n" in said else ";")
        if files := re.match(r"(?s)\s*file:(.*)", said):
            lines = [f"-r {name.strip()}" for name in files[1].split(",")]
        _read_requirements(group, "\n".join(lines))
        manifest.unread += group.unread
        return group.required

    manifest.required += read(data.get("options", {}).get("install-requires", ""))
    manifest.optional += map(read, data.get("options.extras_require", {}).values())


def _read_requirements(manifest: Manifest, text: str) -> None:
    """Add the entries and the indexes of a requirements file."""
    default: list[str] = [PUBLIC]
    is_constraints = manifest.path.name == "constraints.txt"
    for option, value, path, is_constraint in _entries(text, manifest.path, is_constraints, set()):
        if option in ("", "-e", "--editable"):
            entries = manifest.constraints if is_constraint else manifest.required
            conda = _CONDA_ENTRY.match(value)
            if conda and not _lines([value], path):
                manifest.constraints += _conda_lines([value], path)
                if re.fullmatch(r"(=\S+)?", value[conda.end() :]):  # at most a build follows
                    continue
            entries += _stated(manifest, [value], path)
        elif option in _INCLUDES:
            manifest.unread.append(f"`{option} {public_url(value)}` (no such file)")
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

    The files that this one includes with `-r` or `-c` are read in their place. The line
    of one that is missing is yielded itself.
    """
    seen.add(os.path.realpath(path))
    for line in re.sub(r"\\ *\n|[\t\xa0]", " ", text).split("\n"):
        line = re.split(r"(?:^| )#|(?<=\S) +--(?:hash|config-settings|\w+-option)", line)[0].strip()
        # Each option with its value, as in `-i URL --extra-index-url="URL"`
        options = re.findall(r"(--[\w-]+|-\w)[ =]*['\"]?(.*?)['\"]?(?= +--|$)", line)
        for option, value in options if line.startswith("-") else [("", line)]:
            other = path.parent / value.replace("\\", "/")
            if not (option in _INCLUDES and isfile(other)):
                yield option, value, path, is_constraint
            elif os.path.realpath(other) not in seen:
                yield from _entries(read_text(other), other, is_constraint or "c" in option, seen)


def _parse_requirement(line: str, path: Path) -> Dependency | None:
    """Read a PEP 508 requirement, or a folder, repository or archive as pip takes them."""
    with contextlib.suppress(InvalidRequirement):
        said = Requirement(line)
        if not said.name.endswith((".whl", ".zip", ".tar.gz")):
            markers = (str(said.marker),) if said.marker else ()
            source = direct_source(said.url, path) if said.url else None
            return Dependency(canonical_name(said.name), path, str(said.specifier), markers, source)
    # pip also takes `kit @ ./folder`, and a path or an archive without a name.
    if named := re.match(r"([\w.-]+)(?:\[.*?\])? *@ *(\S*/.*)", line):
        name, place = named.groups()
    elif re.search(r"[/\\]|^\.|\.(whl|zip|gz)\b", place := line.partition(";")[0].strip()):
        name = _name_at(place, path.parent)
    else:
        return None
    return Dependency(canonical_name(name), path, source=direct_source(place, path))


def _name_at(place: str, folder: Path) -> str:
    """Return the name of the package at a place, as far as that is known without building it."""
    if egg := re.search(r"[#&]egg=([\w.-]+)", place):
        return egg[1]
    place = re.sub(r"^file:(//)?|\[.*\]$", "", unquote(place)).replace("\\", "/")
    if "://" not in place and (name := project_name(folder / place)):
        return name
    # Otherwise it is the last part of the address, without a version, a ref or a suffix.
    inner = re.search(r"[#&]subdirectory=([^&]+)", place)
    last = (inner[1] if inner else re.sub(r"[#?].*|\.git\b.*|/archive/.*", "", place)).rstrip("/")
    return re.sub(r"(-\d|@|\.(zip|tar)).*", "", last.rpartition("/")[2])


def project_name(folder: Path) -> str:
    """Return the canonical name of a folder's project, if its files spell that out."""
    return canonical_name(project_field(folder, "name"))


def project_field(folder: Path, key: str) -> str:
    """Return the name or the version of a folder's project, if its files spell that out."""
    data = read_toml(path := folder / "pyproject.toml")
    with shape_of(path):
        tables = table_at(data, "project"), table_at(data, "tool", "poetry")
        if value := next((table[key] for table in tables if key in table), ""):
            return str(value)
    said = read_ini(folder / "setup.cfg").get("metadata", {}).get(key, "")
    script = read_text(path) if isfile(path := folder / "setup.py") else ""
    literals = re.findall(rf"""(?m)(?:^|[(,])\s*{key} *= *["']([\w.+-]+)["']""", script)
    return next((each for each in (said, *literals) if re.fullmatch(r"[\w.+-]+", each)), "")


def _parse_table(name: str, said: Any, path: Path, indexes: Mapping[str, str]) -> Dependency:
    """Read an entry as uv, Poetry, Pipenv and pixi write it. `indexes` has URLs by name."""
    said = {"version": said} if isinstance(said, str) else said
    source = direct_source_in(said, path)
    if index := said.get("index") or said.get("source"):
        source = source or index_source([indexes.get(index.lower(), index)], path)
    markers = [f"({text})" for key in ("marker", "markers") if (text := said.get(key))]
    for clause in SpecifierSet(specifier_of(said.get("python", ""))):
        markers.append(f"python_full_version {clause.operator} '{clause.version}'")
    holds = (" and ".join(markers),) if markers else ()
    specifier = specifier_of(said.get("version", ""))
    return Dependency(canonical_name(name), path, specifier, holds, source)


def direct_source_in(table: Mapping[str, Any], path: Path) -> Source | None:
    """Return the folder, repository or URL that an entry names."""
    if table.get("workspace"):
        return direct_source("the workspace", path)
    place = next((p for key in _DIRECT_KEYS if isinstance(p := table.get(key), str | dict)), None)
    is_git = "git" in table or table.get("type") == "git"
    if isinstance(place, dict):  # as in pylock.toml
        is_git, table = place.get("type") == "git", place
        place = place.get("url") or place.get("path")
    if place is None:
        return None
    return direct_source(place, path, git_address(place, table) if is_git else "")


def index_source(addresses: list[str], path: Path) -> Source:
    """Return the source for these indexes, which are tried in this order."""
    public = plain_address(public_index().simple_url)
    # Poetry and Pipenv know the public one by name, and older files give an earlier address.
    is_public = re.compile(rf"(?i)pypi|{re.escape(public)}|https://pypi\.python\.\w+/simple")
    plain = (
        PUBLIC if is_public.fullmatch(plain_address(expanded(each))) else plain_address(each)
        for each in addresses
    )
    return Source(SourceKind.INDEX, tuple(dict.fromkeys(plain)), path)


def specifier_of(constraint: str) -> str:
    """Return a constraint of Poetry or conda as PEP 440 writes it. Of alternatives, the last."""
    clauses = []
    for operator, version in re.findall(
        r"([<>=!~^]*) *v?(\d[\w.*+!-]*)", constraint.split("|")[-1]
    ):
        numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
        if operator in ("^", "~"):
            # `^` keeps the first number that is not 0, and `~` keeps the minor number.
            leading = next((at for at, number in enumerate(numbers) if number), 2)
            *same, raised = numbers[: leading + 1 if operator == "^" else 2]
            clauses += [f">={version}", "<" + ".".join(map(str, [*same, raised + 1]))]
        else:
            operator = "==" if operator in ("", "=") else operator
            version = re.sub(r"\.?\*", ".*" if operator in ("==", "!=") else "", version)
            clauses.append(operator + version)
    return ",".join(clauses)
