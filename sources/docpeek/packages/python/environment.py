"""Finding the project's Python environment, without running anything in it."""

import base64
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from docpeek.packages.project_files import project_folders, shape_of, table_at
from docpeek.settings.reading import is_file, read_text, read_toml

_NAMES = (".venv", "venv", "env", ".env")
_MARKER = "pyvenv.cfg"


def find_environment(project: Path) -> Path | None:
    """Return the environment in the project, else the active one, else the one its tool keeps."""
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_NAMES]
    own = (folder / name for folder in project_folders(project) for name in names)
    if found := next((path for path in own if _is_environment(path)), None):
        return found
    # An active environment counts, unless it is merely the one that docpeek runs in.
    said = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    active = Path(said) if said and os.path.realpath(said) != os.path.realpath(sys.prefix) else None
    if active and not is_ambient(active):
        return active
    return next((path for folder in project_folders(project) for path in _managed(folder)), active)


def _is_environment(folder: Path) -> bool:
    return is_file(folder / _MARKER) or os.path.isdir(folder / "conda-meta")


def is_ambient(environment: Path) -> bool:
    """Return whether it is conda's base, which is active in every shell, whatever the project."""
    is_conda = environment == Path(os.environ.get("CONDA_PREFIX", ""))
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base" or (environment / "condabin").exists()
    return is_conda and is_base


def _managed(folder: Path) -> Iterator[Path]:
    """Yield the environments that pixi, PDM, Poetry or Pipenv keeps for a folder, in order."""
    yield from sorted(folder.glob(".pixi/envs/*/"), key=lambda path: (path.name != "default", path))
    if is_file(note := folder / ".pdm-python"):  # the path of its interpreter
        yield from filter(_is_environment, [(folder / read_text(note).strip()).parent.parent])
    if is_file(folder / "pyproject.toml"):
        home, tag = _poetry_home(folder), _tag(os.path.normcase(os.path.realpath(folder)))
        with shape_of(listing := home / "envs.toml"):  # `poetry env use` chooses among several
            chosen = [f"{key}-py{said['minor']}" for key, said in read_toml(listing).items()]
        made = (marker.parent for marker in home.glob(f"*-{tag}-py*/{_MARKER}"))
        yield from sorted(made, key=lambda path: (path.name not in chosen, -path.stat().st_mtime))
    if is_file(pipfile := folder / "Pipfile"):
        shared = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "virtualenvs")
        default = "~/.virtualenvs" if os.name == "nt" else shared
        home = Path(os.environ.get("WORKON_HOME") or default).expanduser()
        yield from (marker.parent for marker in home.glob(f"*-{_tag(str(pipfile))}*/{_MARKER}"))


def _tag(path: str) -> str:
    """Poetry and Pipenv both tell projects of one name apart by this hash of a path."""
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def _poetry_home(folder: Path) -> Path:
    import platformdirs

    usual = platformdirs.user_config_path("pypoetry", appauthor=False, roaming=True)
    cache = os.environ.get("POETRY_CACHE_DIR")
    home = os.environ.get("POETRY_VIRTUALENVS_PATH")
    own = Path(os.environ.get("POETRY_CONFIG_DIR") or usual, "config.toml")
    for path in (folder / "poetry.toml", own):
        with shape_of(path):
            data = read_toml(path)
            cache = cache or data.get("cache-dir")
            home = home or table_at(data, "virtualenvs").get("path")
    cache = cache or platformdirs.user_cache_dir("pypoetry", appauthor=False)
    home = str(home or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))
    return folder / os.path.expanduser(home.replace("{project-dir}", str(folder)))


def python_version(environment: Path) -> str | None:
    said = _setting(environment, "version(?:_info)?")
    records = (path.name for path in environment.glob("conda-meta/python-[0-9]*"))
    found = re.search(r"\d+(?:\.\d+){1,2}", said or next(records, ""))
    return found[0] if found else None


def _setting(environment: Path, key: str) -> str:
    text = read_text(config) if is_file(config := environment / _MARKER) else ""
    found = re.search(rf"(?m)^{key} *= *(.+)", text)
    return found[1].strip() if found else ""


def package_folders(environment: Path) -> list[str]:
    """Return the folders in which the environment's Python looks for distributions, in order."""
    patterns = ("lib*/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")
    folders = [path for pattern in patterns for path in sorted(environment.glob(pattern))]
    if _setting(environment, "include-system-site-packages").lower() == "true":
        folders += _system_folders(environment)
    for listing in filter(is_file, [folder / "easy-install.pth" for folder in folders]):
        lines = filter(None, map(str.strip, read_text(listing).split("\n")))
        folders += [listing.parent / line for line in lines]
    # `lib64` is often a link to `lib`.
    distinct = {os.path.realpath(folder): str(folder) for folder in reversed(folders)}
    return [str(f) for f in folders if os.path.isdir(f) and str(f) in distinct.values()]


def _system_folders(environment: Path) -> Iterator[Path]:
    """Yield the user's own packages, then the base installation's, also as Debian lays them out."""
    series = _series(environment)
    spelt = {"py_version_short": series, "py_version_nodot_plat": series.replace(".", "")}
    yield Path(sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), spelt))
    for library in map(Path, standard_library(environment)):
        prefix = library.parent.parent
        yield prefix / "local/lib" / library.name / "dist-packages"
        yield prefix / "lib/python3/dist-packages"
        yield library / "site-packages"
        yield prefix / "lib" / library.name / "site-packages"


def standard_library(environment: Path) -> list[str]:
    """Return its folder, in the installation that the environment was made from."""
    start = Path(_setting(environment, "home") or environment / "bin")
    name = f"python{_series(environment)}"
    places = (start.parent / "lib" / name, start.parent / "lib64" / name, start / "Lib")
    return [str(place) for place in (*places, environment / "Lib") if is_file(place / "os.py")][:1]


def _series(environment: Path) -> str:
    return ".".join((python_version(environment) or "").split(".")[:2])
