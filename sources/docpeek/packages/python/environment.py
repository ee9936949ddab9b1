"""The project's virtual environment, read without running anything in it."""

import os
import re
import sys
from collections.abc import Container, Iterable, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from docpeek.packages.links import Links
from docpeek.packages.project_files import project_folders
from docpeek.settings.reading import is_file, read_text

_NAMES = (".venv", "venv", "env", ".env")


class InstalledDistribution(NamedTuple):
    name: str
    version: str
    links: Links
    folders: list[str]  # where its modules are looked for
    modules: list[str]
    metadata: str  # the path of that file
    is_local: bool  # whether it came from a folder or a repository


def find_environment(project: Path) -> Path | None:
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_NAMES]
    own = (folder / name for folder in project_folders(project) for name in names)
    if found := next((path for path in own if is_file(path / "pyvenv.cfg")), None):
        return found
    # An active environment counts, unless it is merely the one that docpeek runs in.
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if active and os.path.realpath(active) != os.path.realpath(sys.prefix):
        return Path(active)
    return None


def is_ambient(environment: Path) -> bool:
    """conda activates its base environment in every shell, whatever the project."""
    is_conda = environment == Path(os.environ.get("CONDA_PREFIX", ""))
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base" or (environment / "condabin").exists()
    return is_conda and is_base


def python_version(environment: Path) -> str | None:
    found = re.search(r"(?m)^version(?:_info)? *= *(\d+(?:\.\d+){1,2})", _config(environment))
    records = (
        re.match(r"python-(\d+\.\d+\.\d+)-", p.name)
        for p in environment.glob("conda-meta/python-[0-9]*")
    )
    found = found or next(records, None)
    return found[1] if found else None


def _config(environment: Path) -> str:
    return read_text(config) if is_file(config := environment / "pyvenv.cfg") else ""


def package_folders(environment: Path) -> list[str]:
    patterns = ("lib/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")
    return [str(path) for pattern in patterns for path in sorted(environment.glob(pattern))]


def standard_library(environment: Path) -> list[str]:
    """Its folder, in the installation that the environment was made from."""
    home = re.search(r"(?m)^home *= *(.+)", _config(environment))
    start = Path(home[1].strip()) if home else environment / "bin"
    series = ".".join((python_version(environment) or "").split(".")[:2])
    places = (start.parent / "lib" / f"python{series}", start / "Lib", environment / "Lib")
    return [str(place) for place in places if is_file(place / "os.py")][:1]


def find_installed(name: str, folders: Sequence[str]) -> InstalledDistribution | None:
    """The distribution of that name, else the one that provides a module of that name."""
    named = map(_describe, distributions(name=name, path=list(folders)))
    # Most names that are asked for are not there, and describing every distribution is slow.
    mention = re.compile(rf"(?m)^{re.escape(name.partition('.')[0])}\b|\.pth,")
    others = distributions(path=list(folders))
    likely = (d for d in others if mention.search(d.read_text("RECORD") or name))
    providing = (found for found in map(_describe, likely) if name in found.modules)
    return next(named, None) or next(providing, None)


def links_in(project_urls: Iterable[str], home_page: str | None) -> Links:
    parts = (link.partition(",") for link in project_urls)
    links = [(label.strip(), url.strip()) for label, _, url in parts]
    return [*links, *([("Homepage", home_page)] if home_page else [])]


def _describe(distribution: Distribution) -> InstalledDistribution:
    metadata = distribution.metadata
    name, version, home_page = (
        "".join(metadata.get_all(key, [""])[:1]) for key in ("Name", "Version", "Home-page")
    )
    home = Path(str(distribution.locate_file("")))
    files = dict.fromkeys(
        line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()
    )
    sources, editable = _editable(home, files)
    code = (f for f in files if f.endswith((".py", ".pyi")) and not f.startswith("__editable__"))
    modules = [*(_top_module(file, files) for file in code), *editable]
    modules = modules or (distribution.read_text("top_level.txt") or "").split()
    public = [
        m
        for m in dict.fromkeys(modules)
        if all(map(str.isidentifier, m.split("."))) and not m.startswith("__") and m != "tests"
    ]
    return InstalledDistribution(
        canonicalize_name(name),
        version,
        links_in(metadata.get_all("Project-URL", []), home_page),
        [*map(str, sources), str(home)],
        public,
        next((str(home / file) for file in files if re.fullmatch(r"[^/]+/METADATA", file)), ""),
        bool(distribution.read_text("direct_url.json")),
    )


def _editable(home: Path, files: Iterable[str]) -> tuple[list[Path], list[str]]:
    """The folders and modules of an editable install, which leaves only a file that names them."""
    folders: list[Path] = []
    modules: list[str] = []
    for path in (home / file for file in files if re.search(r"\.pth$|^__editable__.*\.py$", file)):
        text = read_text(path) if is_file(path) else ""
        for line in filter(None, map(str.strip, text.split("\n") if path.suffix == ".pth" else ())):
            if os.path.isdir(folder := home / line):
                folders.append(folder)
                modules += _modules_in(folder)
        mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", text))
        for module, place in re.findall(r"'([\w.]+)': '([^']+)'", mapping):
            folders.append(Path(place).joinpath(*[".."] * len(module.split("."))).resolve())
            modules.append(module)
    return list(dict.fromkeys(folders)), modules


def _modules_in(folder: Path) -> list[str]:
    marked = sorted(init.parent.name for init in folder.glob("*/__init__.py"))
    if marked or folder.name != "src":  # only in that one is everything code
        return marked
    return sorted(path.stem for path in folder.glob("[!._]*") if path.suffix in ("", ".py"))


def _top_module(file: str, files: Container[str]) -> str:
    """The outermost package that is this distribution's own: others may share a namespace."""
    parts = file.rpartition(".")[0].split("/")
    starts = ("/".join(parts[:end]) for end in range(1, len(parts)))
    owned = (s for s in starts if f"{s}/__init__.py" in files or f"{s}/__init__.pyi" in files)
    return next(owned, "/".join(parts)).replace("/", ".")
