"""What the project's package.json files say, and where its packages are installed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docpeek.packages.project_files import project_folders, read_json, shape_of
from docpeek.settings.reading import is_file

MANIFEST = "package.json"
GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
NAME = r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*"
# A version, a range or a tag. npm would take anything else for a file, a repository or a URL.
RANGE = r"(?ai)(?!.*\.(tgz|tar|gz)$)[\w^~<>=*][\w^~<>=*|. +-]*"


class Dependency(NamedTuple):
    name: str  # the package's own, where the project has an alias for it
    range: str
    written: str
    origin: Path

    @property
    def is_local(self) -> bool:
        return not (re.fullmatch(RANGE, self.range or "*") or self.range.startswith("catalog:"))


def declared_in(path: Path, groups: tuple[str, ...] = GROUPS) -> dict[str, Dependency]:
    """By the name under which it is imported."""
    data, found = read_json(path), dict[str, Dependency]()
    with shape_of(path):
        for name, written in (pair for group in groups for pair in data.get(group, {}).items()):
            alias = re.fullmatch(rf"npm:({NAME})(?:@(.*))?", written)
            own, versions = (alias[1], alias[2] or "") if alias else (name, written)
            found.setdefault(name, Dependency(own, versions, written, path))
    return found


def dependencies_of(project: Path) -> dict[str, Dependency]:
    """The nearest manifest decides."""
    folders = reversed(list(project_folders(project)))
    return {n: d for folder in folders for n, d in declared_in(folder / MANIFEST).items()}


def installed_at(name: str, project: Path) -> Path | None:
    """The package's folder as Node would find it, or else a workspace's of that name."""
    homes = ("node_modules", "node_modules/.pnpm/node_modules")
    places = (folder / home / name for home in homes for folder in project_folders(project))
    found = next((place for place in places if is_file(place / MANIFEST)), None)
    return found or next(
        (p.parent for p in _workspaces(project) if read_json(p).get("name") == name), None
    )


def _workspaces(project: Path) -> Iterator[Path]:
    for folder in project_folders(project):
        with shape_of(path := folder / MANIFEST):
            said = read_json(path).get("workspaces", [])
            patterns = said.get("packages", []) if isinstance(said, dict) else said
            near = (p.replace("**", "*") for p in patterns if re.match(r"(\./)?[\w*@]", p))
            yield from [found for p in near for found in sorted(folder.glob(f"{p}/{MANIFEST}"))]
