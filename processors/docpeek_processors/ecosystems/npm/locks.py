"""The version and the source that a lock file of npm, pnpm, Yarn or Bun gives a package."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from docpeek.plugin import lazy_pattern, urls
from docpeek.plugin.packages import read_text, version_order
from docpeek_processors.ecosystems.npm.manifests import GROUPS, NAME, Dependency
from docpeek_processors.ecosystems.npm.registries import registry_source
from docpeek_processors.toolkit.npm_notation import with_forge
from docpeek_processors.toolkit.package_sources import Source, SourceKind, direct_source
from docpeek_processors.toolkit.project_files import (
    files_in,
    read_json,
    read_yaml,
    shape_of,
    table_at,
)


class Locked(NamedTuple):
    """A package's version and source, and the lock file that gives them."""

    version: str  # empty if the lock file gives a place instead
    source: Source | None
    path: Path


class _Entry(NamedTuple):
    """A package's entry in a lock file of any format."""

    said: str  # a version, perhaps after its name; or else a folder, a repository or a URL
    tarball: str = ""


# Given the file, a name and its declaration, it yields the entries that may be meant, best first.
_Read = Callable[[Path, str, Dependency | None], Iterator[_Entry]]
# The version in `1.2.3`, `kit@1.2.3(peer@2.0.0)` or `/kit/1.2.3_peer@2.0.0`
_VERSION = lazy_pattern(rf"(?:/?{NAME}[@/])??(\d+\.\d+\.\d+[^(_]*)")


def locked_package(name: str, declared: Dependency | None, folders: list[Path]) -> Locked | None:
    """Return what the nearest lock file that has a package says of it."""
    for path in (path for folder in folders for path in files_in(folder, tuple(_READERS))):
        if name not in read_text(path, allows_conflict=True):  # a large file is slow to parse
            continue
        with shape_of(path):
            if not (entry := next(_READERS[path.name](path, name, declared), None)):
                continue
            if not (found := _VERSION.match(entry.said)):
                return Locked("", npm_source(entry.said, path, entry.tarball), path)
            if not entry.tarball:
                return Locked(found[1], None, path)
            source = npm_source(entry.tarball, path)
            if source.repository or not urls.is_remote(entry.tarball):
                return Locked(found[1], source, path)
            return Locked(found[1], registry_source(SourceKind.FILE, entry.tarball, path), path)
    return None


def npm_source(written: str, path: Path, resolved: str = "") -> Source:
    """Return the source of what is no version. `resolved` may add a repository's commit."""
    plain = (re.sub(rf"^{NAME}@(?=[\w+]+:)", "", each) for each in (resolved, written))
    found = (direct_source(with_forge(each), path).repository for each in plain)
    return direct_source(written, path)._replace(repository=next(filter(None, found), None))


def _importers(path: Path, declared: Dependency | None) -> list[str]:
    """Return the folder that declares a package and those above, as the lock file writes them."""
    folder = declared.origin.parent if declared else path.parent
    above = (f for f in (folder, *folder.parents) if f.is_relative_to(path.parent))
    return [f.relative_to(path.parent).as_posix() for f in above] or ["."]


def _highest_first(entries: Iterable[_Entry]) -> list[_Entry]:
    return sorted(entries, key=lambda e: version_order(e.said.partition("(")[0]), reverse=True)


def _npm(path: Path, name: str, declared: Dependency | None) -> Iterator[_Entry]:
    """Yield a package's entries in package-lock.json, the one that Node would find first."""
    data = read_json(path)
    packages = table_at(data, "packages")
    keys = [f"{at}/node_modules/{name}".removeprefix("./") for at in _importers(path, declared)]
    nested = (key for key in packages if key.endswith(f"/node_modules/{name}"))
    found = [*map(packages.get, [*keys, *nested]), table_at(data, "dependencies").get(name)]
    for package in filter(None, found):
        resolved = package.get("resolved") or ""
        version = resolved if package.get("link") else package.get("version", resolved)
        yield _Entry(version.removeprefix("npm:"), resolved)


def _pnpm(path: Path, name: str, declared: Dependency | None) -> Iterator[_Entry]:
    """Yield a package's entries in pnpm-lock.yaml: the project's own, then the highest."""
    data = read_yaml(path)
    keys = (re.match(rf"/?{re.escape(name)}[@/](.*)", key) for key in data.get("packages", ()))
    locked = [
        _Entry(key[1], table_at(data, "packages", key[0], "resolution").get("tarball", ""))
        for key in keys
        if key
    ]
    tarballs = {entry.said.partition("(")[0]: entry.tarball for entry in locked}
    for importer in map(data.get("importers", {".": data}).get, _importers(path, declared)):
        for package in filter(None, ((importer or {}).get(g, {}).get(name) for g in GROUPS)):
            said = package if isinstance(package, str) else package["version"]
            yield _Entry(said, tarballs.get(said.partition("(")[0], ""))
    yield from _highest_first(locked)


def _yarn(path: Path, name: str, declared: Dependency | None) -> Iterator[_Entry]:
    """Yield a package's entries in yarn.lock: that for the declared range, then the highest.

    The classic file is no YAML, but it is like the modern one in all that is needed here.
    """
    entries = {}
    # An entry is a line such as `"kit@^1.0", "kit@^1.4":`, and the indented lines below it.
    for header, body in re.findall(r"(?m)^(\S.*): *\n((?: .*\n?)*)", read_text(path)):
        for each in (each.strip('" ') for each in header.split(",")):
            if not each.startswith(f"{name}@") or "@patch:" in each:
                continue
            written = each.removeprefix(f"{name}@").removeprefix("npm:")
            fields = dict(re.findall(r'(?m)^  (version|resolved|resolution):? "?([^"\s]+)', body))
            is_direct = re.search("[:/]", re.sub(rf"^{NAME}@", "", written))
            said = written if is_direct else fields["version"]
            resolved = fields.get("resolved", "")  # an archive has its checksum after `#`
            place = fields.get("resolution", resolved) if is_direct else resolved.partition("#")[0]
            entries[written] = _Entry(said, place)
    if declared and (written := declared.written.removeprefix("npm:")) in entries:
        yield entries[written]
    yield from _highest_first(entries.values())


def _bun(path: Path, name: str, declared: Dependency | None) -> Iterator[_Entry]:
    """Yield a package's entries in bun.lock: the workspace member's, then the shared one."""
    packages = table_at(read_json(path), "packages")
    workspace = read_json(declared.origin).get("name") if declared else ""
    for said, *rest in (packages[key] for key in (f"{workspace}/{name}", name) if key in packages):
        yield _Entry(said, rest[0] if rest and isinstance(rest[0], str) else "")


_READERS: dict[str, _Read] = {
    "npm-shrinkwrap.json": _npm,
    "package-lock.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
}
