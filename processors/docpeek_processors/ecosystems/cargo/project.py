"""The ecosystem of Rust: what Cargo's files say of a crate, and where its documentation is."""

import os
import re
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from docpeek.plugin import urls
from docpeek.plugin.packages import (
    CandidateSite,
    Ecosystem,
    Pin,
    UnresolvedName,
    VersionRange,
    VersionRequest,
    find_program,
    project_folders,
    public_url,
    read_text,
    version_order,
)
from docpeek_processors.toolkit.package_sources import (
    Source,
    SourceKind,
    decisive_source,
    direct_source,
)
from docpeek_processors.toolkit.project_files import (
    files_in,
    locked_packages,
    read_toml,
    shape_of,
    table_at,
    workspace_members,
)
from docpeek_processors.toolkit.semver import semver_range

MANIFEST = "Cargo.toml"
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_PUBLIC_INDEX = "/crates.io-index"  # the repository by which lock files name the public registry
_STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")


class Dependency(NamedTuple):
    """A dependency as a Cargo.toml declares it."""

    name: str  # the crate's own, where the project renames it
    range: VersionRange | None = None
    source: Source | None = None  # none if it is the public registry's


class Crate(NamedTuple):
    """A crate that the project uses."""

    pin: Pin
    source: Source | None


class Cargo(Ecosystem):
    """Rust's crates. Their built documentation is read, and not their source."""

    prefix = "cargo"
    site_prefix = "crate"
    manifests = (MANIFEST,)
    variables = "CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN"
    order = 30

    def dependencies(self, folder: Path) -> list[str]:
        declared = _declared_in(folder, ("dependencies",))
        return [f"{self.site_prefix}:{name}" for name, each in declared.items() if not each.source]

    def pin(self, name: str) -> Pin | None:
        crate = _project_crate(name, self.context.folders)
        return crate.pin if crate else None

    def parse_range(self, text: str) -> VersionRange:
        return _range(text)

    def doc_sites(self, name: str, wanted: VersionRequest) -> Iterator[CandidateSite]:
        """Yield the documentation on this machine, then that on the host for public crates."""
        context, steps = self.context, self.context.steps
        crate = _project_crate(name, context.folders)
        source = decisive_source([crate.source if crate else None], wanted)
        # The version of a crate that is being worked on may have changed since it was built.
        built = VersionRequest() if source and source.is_direct and not wanted.is_asked else wanted
        may_look = context.may_read_project and context.may_read_paths
        if folder := may_look and _built_docs(name, built, context.folders):
            steps.append(f"Built documentation: {folder}")
            yield CandidateSite(str(folder))
        host = context.settings.crate_docs.rstrip("/")
        # The host documents the public registry, or else one of its own.
        if source and (source.is_direct or urls.origin(source.addresses[0]) != urls.origin(host)):
            place = public_url(source.addresses[0])
            steps.append(f"Crate documentation: the project's crate comes from {place}")
            return
        # The host redirects to the library's own folder, whose name may differ from the package's.
        steps.append(f"Crate documentation: {host}/{name}/latest/")
        yield CandidateSite(f"{host}/{name}/latest/", dead_end=f"{host}/crate/")

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """Return the version, then its series as `~1.28`: docs.rs reads `1.28` as `^1.28`."""
        series = re.match(r"\d+(\.\d+)?", wanted.version)
        exact = [] if series and series[0] == wanted.version else [wanted.version]
        return [*exact, *([f"~{series[0]}"] if series else [])]

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        raise UnresolvedName(
            f"A crate's source is not read. Write {self.site_prefix}:{name} for its documentation, "
            "and for a crate of your own, run cargo doc."
        )


def _declared_in(folder: Path, kinds: tuple[str, ...] = _KINDS) -> dict[str, Dependency]:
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
    """Read one entry of a manifest, with what the workspace shares and any patch of it."""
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
    """Return the range of a requirement. npm's notation has no commas, and implies no caret."""
    clauses = (clause.replace(" ", "") for clause in requirement.split(","))
    return semver_range(" ".join(re.sub(r"^(?=\d[^*]*$)", "^", clause) for clause in clauses))


def _project_crate(name: str, folders: list[Path]) -> Crate | None:
    """Return the version and the source of a crate, by its own name or the project's for it."""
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
        declared = _declared_in(folder)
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
    """Return the source that a lock file gives as `KIND+ADDRESS`; None for the public registry."""
    kind, _, address = said.partition("+")
    if kind not in ("registry", "sparse"):
        return direct_source(address or "a folder", path)
    return None if address.endswith(_PUBLIC_INDEX) else Source(SourceKind.INDEX, (address,), path)


def _built_docs(name: str, wanted: VersionRequest, folders: list[Path]) -> Path | None:
    """Return the crate's documentation on this machine, if it has the wanted version."""
    if name in _STANDARD_CRATES:
        homes = [toolchain / "share/doc/rust/html" for toolchain in _toolchains(folders)]
    else:
        target = os.environ.get("CARGO_TARGET_DIR", "target")
        homes = [folder / target / "doc" for folder in folders]
    for folder in (home / name.replace("-", "_") for home in homes):
        if isfile(page := folder / "index.html"):
            stated = re.search(r'class="version">(?:Version )?([^<\s]+)', read_text(page))
            if wanted.admits(stated[1] if stated else ""):
                return folder
    return None


def _toolchains(folders: list[Path]) -> Iterator[Path]:
    """Yield the folder of the project's Rust toolchain, without running any program."""
    home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    default = read_toml(home / "settings.toml").get("default_toolchain")
    chosen = os.environ.get("RUSTUP_TOOLCHAIN") or next(_channels(folders), default)
    installed = sorted(home.glob("toolchains/*"))
    yield from (path for path in installed if f"{path.name}-".startswith(f"{chosen}-"))
    if compiler := find_program("rustc"):  # one that a system's packages installed
        yield compiler.resolve().parent.parent


def _channels(folders: list[Path]) -> Iterator[str]:
    """Yield the toolchains that the project's files ask for, the nearest first."""
    for folder in folders:
        for path in files_in(folder, ("rust-toolchain", "rust-toolchain.toml")):
            with shape_of(path):
                text = read_text(path).strip()
                yield read_toml(path)["toolchain"].get("channel", "") if "[" in text else text
