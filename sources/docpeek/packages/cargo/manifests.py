"""What Cargo.toml and Cargo.lock say of a crate."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.utils import canonicalize_name

from docpeek.packages.ecosystem import Pin
from docpeek.packages.project_files import files_in, locked_packages, project_folders, shape_of
from docpeek.packages.versions import version_order
from docpeek.settings.reading import read_toml

MANIFEST = "Cargo.toml"
_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")


class Dependency(NamedTuple):
    name: str  # the crate's own, where the project renames it
    is_local: bool


def declared_in(folder: Path, kinds: tuple[str, ...] = _KINDS) -> dict[str, Dependency]:
    """By the name that the project's code uses."""
    data = read_toml(path := folder / MANIFEST)
    with shape_of(path):
        tables = [data, *data.get("target", {}).values()]
        declared = {
            n: d for table in tables for kind in kinds for n, d in table.get(kind, {}).items()
        }
        shared = next(_shared(folder), {})
        own = declared or data.get("workspace", {}).get("dependencies", {})
        return {canonicalize_name(n): _dependency(n, said, shared) for n, said in own.items()}


def _shared(folder: Path) -> Iterator[dict[str, Any]]:
    manifests = (read_toml(above / MANIFEST) for above in project_folders(folder))
    return (data["workspace"].get("dependencies", {}) for data in manifests if "workspace" in data)


def _dependency(name: str, said: object, shared: dict[str, Any]) -> Dependency:
    if isinstance(said, dict) and said.get("workspace"):
        said = shared.get(name)
    details = said if isinstance(said, dict) else {}
    return Dependency(
        details.get("package", name), bool(details.keys() & {"path", "git", "registry"})
    )


def pinned_crate(name: str, project: Path) -> Pin | None:
    folders, key = list(project_folders(project)), canonicalize_name(name)
    declaring = ((f, found[key]) for f in folders if key in (found := declared_in(f)))
    folder, declared = next(declaring, (None, Dependency(name, False)))
    locks = (path for above in folders for path in files_in(above, ("Cargo.lock",)))
    pin = next(filter(None, (_locked(declared, path) for path in locks)), None)
    if folder and not pin:
        return Pin("", folder / MANIFEST, declared.name, declared.is_local)
    return pin and pin._replace(is_indirect=not (folder or pin.is_local))


def _locked(crate: Dependency, path: Path) -> Pin | None:
    packages, key = locked_packages(path), canonicalize_name(crate.name)
    with shape_of(path):
        own = (package for package in packages if "source" not in package)
        used = {
            tuple(line.split()[:2]) for package in own for line in package.get("dependencies", ())
        }
        pins = [
            Pin(
                p["version"],
                path,
                p["name"],
                crate.is_local or not p.get("source", "git").startswith(("registry", "sparse")),
            )
            for p in packages
            if canonicalize_name(p["name"]) == key
        ]
        # Where several versions are locked, the workspace's own crates say which one they use.
        direct = [pin for pin in pins if (pin.name, pin.version) in used]
        return max(direct or pins, key=lambda pin: version_order(pin.version), default=None)
