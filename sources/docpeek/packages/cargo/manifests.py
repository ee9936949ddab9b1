"""What Cargo.toml and Cargo.lock say of a crate."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from docpeek.packages.ecosystem import Pin
from docpeek.packages.project_files import (
    files_in,
    locked_packages,
    project_folders,
    shape_of,
    table_at,
    workspace_members,
)
from docpeek.packages.sources import Source, SourceKind, direct_source
from docpeek.packages.versions import VersionRange, npm_range, version_order
from docpeek.settings.reading import read_toml

MANIFEST = "Cargo.toml"
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_PUBLIC_INDEX = "/crates.io-index"  # the repository by which lock files name the public registry


class Dependency(NamedTuple):
    name: str  # the crate's own, where the project renames it
    range: VersionRange | None = None
    source: Source | None = None  # none if it is the public registry's


class Crate(NamedTuple):
    """A crate that the project uses."""

    pin: Pin
    source: Source | None


def declared_in(folder: Path, kinds: tuple[str, ...] = _KINDS) -> dict[str, Dependency]:
    """Return a manifest's dependencies, by the name that the project's code uses."""
    data = read_toml(path := folder / MANIFEST)
    with shape_of(path):
        tables = [data, *data.get("target", {}).values()]
        declared = {
            n: d for table in tables for kind in kinds for n, d in table.get(kind, {}).items()
        }
        manifests = (read_toml(above / MANIFEST) for above in project_folders(folder))
        root = next((each for each in manifests if "workspace" in each), data)
        configs = (read_toml(above / ".cargo/config.toml") for above in project_folders(folder))
        patches = [patch for each in (*configs, root) for patch in table_at(each, "patch").values()]
        shared = table_at(root, "workspace", "dependencies")
        own = declared or table_at(data, "workspace", "dependencies")
        return {
            canonicalize_name(n): _dependency(n, said, shared, patches, path)
            for n, said in own.items()
        }


def _dependency(
    name: str, said: Any, shared: dict[str, Any], patches: list[dict[str, Any]], path: Path
) -> Dependency:
    if isinstance(said, dict) and said.get("workspace"):
        said = shared.get(name, {})
    said = {"version": said} if isinstance(said, str) else said
    name = said.get("package", name)
    place = said | next((patch[name] for patch in patches if name in patch), {})
    source = None
    if address := place.get("path") or place.get("git"):
        source = direct_source(address, path)
    elif registry := place.get("registry"):
        source = Source(SourceKind.INDEX, (registry,), path)
    return Dependency(name, _range(said.get("version", "*")), source)


def _range(requirement: str) -> VersionRange:
    """Return a requirement as npm's range, which has no commas and implies no caret."""
    clauses = (clause.replace(" ", "") for clause in requirement.split(","))
    return npm_range(" ".join(re.sub(r"^(?=\d[^*]*$)", "^", clause) for clause in clauses))


def project_crate(name: str, project: Path) -> Crate | None:
    """Return the version and the source of a crate, by its own name or the project's for it."""
    folders = list(project_folders(project))
    folder, declared = next(_declarations(name, folders), (None, Dependency(name)))
    for path in (path for above in folders for path in files_in(above, ("Cargo.lock",))):
        if crate := _locked(declared, path):
            is_indirect = folder not in folders and not (crate.source and crate.source.is_direct)
            return Crate(
                crate.pin._replace(is_indirect=is_indirect), declared.source or crate.source
            )
    if not folder:
        return None
    return Crate(Pin("", folder / MANIFEST, declared.name, declared.range), declared.source)


def _declarations(name: str, folders: list[Path]) -> Iterator[tuple[Path, Dependency]]:
    """Yield what the nearest manifests say of a crate, and then the workspace's other members."""
    key = canonicalize_name(name)
    for folder in _with_members(folders):
        declared = declared_in(folder)
        renamed = (each for each in declared.values() if canonicalize_name(each.name) == key)
        if found := declared.get(key) or next(renamed, None):
            yield folder, found
    for folder in _with_members(folders):
        with shape_of(path := folder / MANIFEST):
            package = table_at(read_toml(path), "package")
        if canonicalize_name(own := package.get("name", "")) == key:
            is_public = package.get("publish", True) in (True, ["crates-io"])
            kind = SourceKind.OWN if is_public and folder in folders else SourceKind.DIRECT
            yield folder, Dependency(own, source=Source(kind, (str(folder),), path))


def _with_members(folders: list[Path]) -> Iterator[Path]:
    yield from folders
    for folder in folders:
        with shape_of(path := folder / MANIFEST):
            patterns = table_at(read_toml(path), "workspace").get("members", [])
            members = workspace_members(folder, patterns, MANIFEST)
        yield from members


def _locked(crate: Dependency, path: Path) -> Crate | None:
    packages, key = locked_packages(path), canonicalize_name(crate.name)
    with shape_of(path):
        own = (package for package in packages if "source" not in package)
        used = {
            tuple(line.split()[:2]) for package in own for line in package.get("dependencies", ())
        }

        def rank(each: Crate) -> tuple[Any, ...]:
            """Of several, the one that was declared, else one that the workspace's crates use."""
            version = each.pin.version
            is_allowed = not crate.range or crate.range.contains(version)
            is_as_declared = bool(each.source) == bool(crate.source)
            return (
                is_allowed,
                is_as_declared,
                (each.pin.name, version) in used,
                version_order(version),
            )

        named = [
            Crate(Pin(each["version"], path, each["name"]), _source(each.get("source", ""), path))
            for each in packages
            if canonicalize_name(each["name"]) == key
        ]
        return max(named, key=rank, default=None)


def _source(said: str, path: Path) -> Source | None:
    kind, _, address = said.partition("+")
    if kind not in ("registry", "sparse"):
        return direct_source(address or "a folder", path)
    return None if address.endswith(_PUBLIC_INDEX) else Source(SourceKind.INDEX, (address,), path)
