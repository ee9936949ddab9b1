"""What a project's Cargo.toml and Cargo.lock say of a crate: its version, and where it is from."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from docpeek.plugin.packages import Pin, VersionRange, project_folders, version_order
from docpeek_processors.toolkit.npm_notation import semver_range
from docpeek_processors.toolkit.package_sources import Source, SourceKind, direct_source
from docpeek_processors.toolkit.project_files import (
    files_in,
    locked_packages,
    read_toml,
    shape_of,
    table_at,
    workspace_members,
)

MANIFEST, LOCK = "Cargo.toml", "Cargo.lock"
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_PUBLIC_INDEX = "/crates.io-index"  # the repository by which lock files name the public registry


class Dependency(NamedTuple):
    """A dependency as a Cargo.toml declares it."""

    name: str  # the crate's own, where the project renames it
    range: VersionRange | None = None
    source: Source | None = None  # none if it is the public registry's


class Crate(NamedTuple):
    """A crate that the project uses."""

    pin: Pin
    source: Source | None
    checksum: str = ""  # of its archive


def declared_in(folder: Path, kinds: tuple[str, ...] = _KINDS) -> dict[str, Dependency]:
    """Return a manifest's dependencies, by the name that the project's code uses."""
    data = read_toml(path := folder / MANIFEST)
    with shape_of(path):
        tables = [data, *data.get("target", {}).values()]
        # Before edition 2024, Cargo takes `dev_dependencies` too.
        groups = (t.get(kind, t.get(kind.replace("-", "_"), {})) for t in tables for kind in kinds)
        declared = {name: said for group in groups for name, said in group.items()}
        top = _top_of(folder)
        files = [*((e, ".cargo/config.toml") for e in project_folders(folder)), (top, MANIFEST)]
        patches = [
            _with_whole_paths(patch, home)
            for home, file in files
            for patch in table_at(read_toml(home / file), "patch").values()
        ]
        workspace = table_at(read_toml(top / MANIFEST), "workspace")
        shared = _with_whole_paths(table_at(workspace, "dependencies"), top)
        is_virtual = "dependencies" in kinds and "package" not in data and top == folder
        own = _with_whole_paths(declared, folder) or (shared if is_virtual else {})
        return {
            canonicalize_name(n): _dependency(n, said, shared, patches, path)
            for n, said in own.items()
        }


def _top_of(folder: Path) -> Path:
    """Return the folder of a crate's workspace, or else its own."""
    above = project_folders(folder)
    return next((each for each in above if "workspace" in read_toml(each / MANIFEST)), folder)


def _with_whole_paths(entries: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return a table of dependencies with each `path` joined to the folder that states it."""
    local = {n: said for n, said in entries.items() if isinstance(said, dict) and "path" in said}
    return entries | {
        n: s | {"path": os.path.normpath(folder / s["path"])} for n, s in local.items()
    }


def _dependency(
    name: str, said: Any, shared: dict[str, Any], patches: list[dict[str, Any]], path: Path
) -> Dependency:
    """Read one entry of a manifest, with what the workspace shares and any patch of it."""
    if isinstance(said, dict) and said.get("workspace"):
        said = shared.get(name, {})
    said = {"version": said} if isinstance(said, str) else said
    name = said.get("package", name)
    place = said | next((patch[name] for patch in patches if name in patch), {})
    source = None
    if address := place.get("path") or place.get("git"):
        ref = next(filter(None, map(place.get, ("rev", "tag", "branch"))), "")
        source = direct_source(address, path, "" if "path" in place else f"{address}#{ref}")
    elif registry := place.get("registry"):
        source = Source(SourceKind.INDEX, (registry,), path)
    return Dependency(name, version_range(said.get("version", "*")), source)


def version_range(requirement: str) -> VersionRange:
    """Return the range of a requirement. npm's notation has no commas, and implies no caret."""
    clauses = (clause.replace(" ", "") for clause in requirement.split(","))
    return semver_range(" ".join(re.sub(r"^(?=\d[^*]*$)", "^", clause) for clause in clauses))


def project_crate(name: str, folders: list[Path]) -> Crate | None:
    """Return the version and the source of a crate, by its own name or the project's for it."""
    folder, declared = next(_declarations(name, folders), (None, Dependency(name)))
    address = declared.source.addresses[0] if declared.source else ""
    home = Path(address) if os.path.isabs(address) else None
    version = package_in(home)[1] if home else ""  # which may have changed since it was locked
    for path in (path for above in folders for path in files_in(above, (LOCK,))):
        if crate := _locked(declared, path):
            is_indirect = folder not in folders and not (crate.source and crate.source.is_direct)
            # Only the lock file has a repository's commit, and only a manifest has a folder.
            is_checked_out = crate.source and "#" in crate.source.addresses[0] and not home
            source = crate.source if is_checked_out else declared.source or crate.source
            pin = crate.pin._replace(version=version or crate.pin.version, is_indirect=is_indirect)
            return Crate(pin, source, crate.checksum)
    if not folder:
        return None
    allowed = None if home else declared.range
    return Crate(Pin(version, folder / MANIFEST, declared.name, allowed), declared.source)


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
    """Yield the folders, and then the members of their workspaces."""
    yield from folders
    for folder in folders:
        with shape_of(path := folder / MANIFEST):
            patterns = table_at(read_toml(path), "workspace").get("members", [])
            members = workspace_members(folder, patterns, MANIFEST)
        yield from members


def _locked(crate: Dependency, path: Path) -> Crate | None:
    """Return a crate's entry in a Cargo.lock, which may have several versions of it."""
    packages, key = locked_packages(path), canonicalize_name(crate.name)
    with shape_of(path):
        own = (package for package in packages if "source" not in package)
        used = {
            tuple(line.split()[:2]) for package in own for line in package.get("dependencies", ())
        }

        def rank(each: Crate) -> tuple[Any, ...]:
            """Prefer the one that was declared, then one that the workspace's crates use."""
            version = each.pin.version
            is_allowed = not crate.range or crate.range.contains(version)
            is_as_declared = bool(each.source) == bool(crate.source)
            is_used = (each.pin.name, version) in used
            return is_allowed, is_as_declared, is_used, version_order(version)

        named = (each for each in packages if canonicalize_name(each["name"]) == key)
        return max((_locked_crate(each, path) for each in named), key=rank, default=None)


def _locked_crate(package: dict[str, Any], path: Path) -> Crate:
    pin, source = Pin(package["version"], path, package["name"]), package.get("source", "")
    return Crate(pin, _source(source, path), package.get("checksum", ""))


def _source(said: str, path: Path) -> Source | None:
    """Return the source that a lock file gives as `KIND+ADDRESS`; None for the public registry."""
    kind, _, address = said.partition("+")
    if kind not in ("registry", "sparse"):
        return direct_source(address or "a folder", path, address * (kind == "git"))
    return None if address.endswith(_PUBLIC_INDEX) else Source(SourceKind.INDEX, (address,), path)


def package_in(folder: Path) -> tuple[str, str]:
    """Return the name and the version of the crate in a folder, or empty ones."""
    package = package_table(folder)
    return str(package.get("name", "")), str(package.get("version", ""))


def package_table(folder: Path) -> dict[str, Any]:
    """Return a crate's `[package]`, with the values that it takes from its workspace."""
    with shape_of(path := folder / MANIFEST):
        own = table_at(read_toml(path), "package")
        if not (keys := [key for key, value in own.items() if value == {"workspace": True}]):
            return own
        shared = table_at(read_toml(_top_of(folder) / MANIFEST), "workspace", "package")
        return own | {key: shared.get(key, "") for key in keys}


def crates_below(name: str, version: str, folder: Path, lock: Path | None) -> dict[str, Crate]:
    """Return a crate's dependencies and theirs, by name; a second version as `USER/NAME`.

    Without a lock file, only its own are known.
    """
    if not lock:
        declared = declared_in(folder, ("dependencies",)).values()
        return {e.name: Crate(Pin("", folder, e.name, e.range), e.source) for e in declared}
    with shape_of(lock):
        # A dependency is given by its name, and by its version too if several are in the file.
        packages = {
            key: each
            for each in locked_packages(lock)
            for key in ((each["name"],), (each["name"], each["version"]))
        }
        found, versions = dict[str, Crate](), {name: version}
        users = list(filter(None, [packages.get((name, version)) or packages.get((name,))]))
        for user in users:
            for each in (
                packages[tuple(line.split()[:2])] for line in user.get("dependencies", ())
            ):
                is_first = versions.setdefault(each["name"], each["version"]) == each["version"]
                if (key := f"{user['name']}/" * (not is_first) + each["name"]) not in found:
                    found[key] = _locked_crate(each, lock)
                    users.append(each)
        return found
