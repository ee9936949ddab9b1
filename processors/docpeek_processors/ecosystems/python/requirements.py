"""One dependency of a Python project, in each of the notations that tools write it in."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from docpeek.plugin.packages import (
    read_text,
)
from docpeek_processors.ecosystems.python.indexes import public_index
from docpeek_processors.toolkit.package_sources import (
    PUBLIC,
    Source,
    SourceKind,
    direct_source,
    expanded,
    plain_address,
)
from docpeek_processors.toolkit.project_files import files_in, read_toml, shape_of, table_at

# The keys by which manifests and lock files give a place that is no index
_DIRECT_KEYS = "git hg svn bzr vcs url file archive path directory editable virtual".split()


class Dependency(NamedTuple):
    """One entry of a manifest or a lock file."""

    name: str  # canonical
    stated_in: Path
    specifier: str = ""  # as in PEP 440
    markers: tuple[str, ...] = ()  # under any of which it holds
    source: Source | None = None


def parse_requirement(line: str, path: Path) -> Dependency | None:
    """Read a PEP 508 requirement, or a folder, repository or archive as pip takes them."""
    with contextlib.suppress(InvalidRequirement):
        said = Requirement(line)
        if not said.name.endswith((".whl", ".zip", ".tar.gz")):
            markers = (str(said.marker),) if said.marker else ()
            source = direct_source(said.url, path) if said.url else None
            return Dependency(
                canonicalize_name(said.name), path, str(said.specifier), markers, source
            )
    # pip also takes `kit @ ./folder`, and a path or an archive without a name.
    if named := re.match(r"([\w.-]+)(?:\[.*?\])? *@ *(\S*/.*)", line):
        name, place = named.groups()
    elif re.search(r"[/\\]|^\.|\.(whl|zip|gz)\b", place := line.partition(";")[0].strip()):
        name = _name_at(place, path.parent)
    else:
        return None
    return Dependency(canonicalize_name(name), path, source=direct_source(place, path))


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
    data = read_toml(path := folder / "pyproject.toml")
    with shape_of(path):
        tables = table_at(data, "project"), table_at(data, "tool", "poetry")
        if name := next((table["name"] for table in tables if "name" in table), ""):
            return canonicalize_name(name)
    scripts = (read_text(file) for file in files_in(folder, ("setup.cfg", "setup.py")))
    # `name = kit` in setup.cfg, or `setup(name="kit"` in setup.py
    said = re.search(r"""(?m)(?:^|setup\()\s*name *= *["']?([\w.-]+)""", "\n".join(scripts))
    return canonicalize_name(said[1]) if said else ""


def parse_table(name: str, said: Any, path: Path, indexes: Mapping[str, str]) -> Dependency:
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
    return Dependency(canonicalize_name(name), path, specifier, holds, source)


def direct_source_in(table: Mapping[str, Any], path: Path) -> Source | None:
    """Return the folder, repository or URL that an entry names."""
    if table.get("workspace"):
        return direct_source("the workspace", path)
    place = next((p for key in _DIRECT_KEYS if isinstance(p := table.get(key), str | dict)), None)
    if isinstance(place, dict):
        place = place.get("url") or place.get("path")
    return None if place is None else direct_source(place, path)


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
