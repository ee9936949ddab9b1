"""The project's virtual environment, read without running anything in it."""

import os
import re
import sys
from collections.abc import Container
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from docpeek.packages.project_files import project_folders
from docpeek.settings.reading import is_file, read_text

_NAMES = (".venv", "venv", "env", ".env")


class InstalledDistribution(NamedTuple):
    name: str
    version: str
    links: list[tuple[str, str]]  # (label, URL)
    folders: list[str]  # where its modules are looked for
    modules: list[str]


def find_environment(project: Path) -> Path | None:
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_NAMES]
    own = (folder / name for folder in project_folders(project) for name in names)
    if found := next((path for path in own if is_file(path / "pyvenv.cfg")), None):
        return found
    # An active environment counts, unless it is merely the one that docpeek runs in.
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    return (
        Path(active)
        if active and os.path.realpath(active) != os.path.realpath(sys.prefix)
        else None
    )


def python_version(environment: Path) -> str | None:
    config = environment / "pyvenv.cfg"
    found = re.search(
        r"(?m)^version(?:_info)? *= *(\d+(?:\.\d+){1,2})",
        read_text(config) if is_file(config) else "",
    )
    return found[1] if found else None


def find_installed(name: str, environment: Path | None) -> InstalledDistribution | None:
    """The distribution of that name, else the one that provides a module of that name."""
    if not environment:
        return None
    patterns = ("lib/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")
    folders = [str(path) for pattern in patterns for path in sorted(environment.glob(pattern))]
    named = (_describe(found) for found in distributions(name=name, path=folders))
    providing = (
        i for found in distributions(path=folders) if name in (i := _describe(found)).modules
    )
    return next(named, None) or next(providing, None)


def _describe(distribution: Distribution) -> InstalledDistribution:
    metadata = distribution.metadata
    name = canonicalize_name("".join(metadata.get_all("Name", [""])))
    parts = (link.partition(",") for link in metadata.get_all("Project-URL", []))
    links = [(label.strip(), url.strip()) for label, _, url in parts]
    links += [("Homepage", url) for url in metadata.get_all("Home-page", [])]
    home = Path(str(distribution.locate_file("")))
    files = dict.fromkeys(
        line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()
    )
    # An editable install leaves only a .pth file, which names the folder of the source.
    pointers = [home / file for file in files if file.endswith(".pth") and is_file(home / file)]
    lines = [line.strip() for pointer in pointers for line in read_text(pointer).split("\n")]
    sources = [home / line for line in lines if line and os.path.isdir(home / line)]
    modules = [
        *(
            _top_module(file, files)
            for file in files
            if file.endswith((".py", ".pyi")) and not file.startswith("__editable__")
        ),
        *(init.parent.name for source in sources for init in sorted(source.glob("*/__init__.py"))),
    ]
    modules = modules or (distribution.read_text("top_level.txt") or "").split()
    public = [
        m
        for m in dict.fromkeys(modules)
        if m.replace(".", "").isidentifier()
        and m[0] != "."
        and not m.startswith("__")
        and m != "tests"
    ]
    version = "".join(metadata.get_all("Version", [""]))
    return InstalledDistribution(name, version, links, [str(home), *map(str, sources)], public)


def _top_module(file: str, files: Container[str]) -> str:
    """The outermost package that is this distribution's own: others may share a namespace."""
    parts = file.rpartition(".")[0].split("/")
    owned = (
        end for end in range(1, len(parts)) if "/".join([*parts[:end], "__init__.py"]) in files
    )
    return ".".join(parts[: next(owned, len(parts))]).removesuffix(".__init__")
