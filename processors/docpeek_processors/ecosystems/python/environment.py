"""Finding the project's Python environment and its distributions, without running anything."""

import base64
import email
import functools
import hashlib
import json
import os
import re
import sys
import sysconfig
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import Distribution, distributions
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from docpeek.plugin import urls
from docpeek.plugin.packages import read_text
from docpeek_processors.toolkit.project_files import read_toml, shape_of, table_at

_NAMES = (".venv", "venv", "env", ".env")
_MARKER = "pyvenv.cfg"
_DISTRIBUTIONS_KEPT = 128  # a server reads each dependency's metadata for every question
_BUILD_SCRIPTS = ("setup", "conftest", "noxfile", "build", "hatch_build", "pdm_build")
# What each tool calls a repository's commit, and then the ref that was asked for
_REF_KEYS = "commit_id commit-id resolved_reference revision rev ref tag branch reference".split()


class InstalledDistribution(NamedTuple):
    """A distribution, as its metadata describes it."""

    name: str
    version: str
    links: list[tuple[str, str]]  # each a label and a URL
    folders: list[str]  # where its modules are looked for
    modules: list[str]
    metadata: str  # the path of that file
    url: str  # the folder, repository or archive that it came from; empty if it is an index's
    git: str  # that repository with its commit, if it is git's


def find_environment(folders: list[Path]) -> Path | None:
    """Return the environment in the project, else the active one, else the one its tool keeps."""
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_NAMES]
    own = (folder / name for folder in folders for name in names)
    if found := next((path for path in own if _is_environment(path)), None):
        return found
    # An active environment counts, unless it is merely the one that docpeek runs in.
    said = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    active = Path(said) if said and os.path.realpath(said) != os.path.realpath(sys.prefix) else None
    if active and not is_ambient(active):
        return active
    return next((path for folder in folders for path in _managed(folder)), active)


def _is_environment(folder: Path) -> bool:
    return isfile(folder / _MARKER) or os.path.isdir(folder / "conda-meta")


def is_ambient(environment: Path) -> bool:
    """Return whether it is conda's base, which is active in every shell, whatever the project."""
    is_conda = environment == Path(os.environ.get("CONDA_PREFIX", ""))
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base" or (environment / "condabin").exists()
    return is_conda and is_base


def _managed(folder: Path) -> Iterator[Path]:
    """Yield the environments that pixi, PDM, Poetry or Pipenv keeps for a folder, in order."""
    yield from sorted(folder.glob(".pixi/envs/*/"), key=lambda path: (path.name != "default", path))
    if isfile(note := folder / ".pdm-python"):  # the path of its interpreter
        yield from filter(_is_environment, [(folder / read_text(note).strip()).parent.parent])
    if isfile(folder / "pyproject.toml"):
        home, tag = _poetry_home(folder), _tag(os.path.normcase(os.path.realpath(folder)))
        with shape_of(listing := home / "envs.toml"):  # `poetry env use` chooses among several
            chosen = [f"{key}-py{said['minor']}" for key, said in read_toml(listing).items()]
        made = (marker.parent for marker in home.glob(f"*-{tag}-py*/{_MARKER}"))
        yield from sorted(made, key=lambda path: (path.name not in chosen, -path.stat().st_mtime))
    if isfile(pipfile := folder / "Pipfile"):
        shared = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "virtualenvs")
        default = "~/.virtualenvs" if os.name == "nt" else shared
        home = Path(os.environ.get("WORKON_HOME") or default).expanduser()
        yield from (marker.parent for marker in home.glob(f"*-{_tag(str(pipfile))}*/{_MARKER}"))


def _tag(path: str) -> str:
    """Return the hash of a path by which Poetry and Pipenv tell projects of one name apart."""
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def _poetry_home(folder: Path) -> Path:
    """Return the folder in which Poetry keeps the environments of the project in `folder`."""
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
    """Return the version of an environment's Python, from pyvenv.cfg or conda's records."""
    said = _setting(environment, "version(?:_info)?")
    records = (path.name for path in environment.glob("conda-meta/python-[0-9]*"))
    found = re.search(r"\d+(?:\.\d+){1,2}", said or next(records, ""))
    return found[0] if found else None


def _setting(environment: Path, key: str) -> str:
    """Return the value in pyvenv.cfg whose key matches a pattern."""
    text = read_text(config) if isfile(config := environment / _MARKER) else ""
    found = re.search(rf"(?m)^{key} *= *(.+)", text)
    return found[1].strip() if found else ""


def package_folders(environment: Path) -> list[str]:
    """Return the folders in which the environment's Python looks for distributions, in order."""
    patterns = ("lib*/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")
    folders = [path for pattern in patterns for path in sorted(environment.glob(pattern))]
    if _setting(environment, "include-system-site-packages").lower() == "true":
        folders += _system_folders(environment)
    for listing in filter(isfile, [folder / "easy-install.pth" for folder in folders]):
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
    """Return the standard library's folder in the installation behind an environment, if found."""
    start, name = programs_folder(environment), f"python{_series(environment)}"
    places = (start.parent / "lib" / name, start.parent / "lib64" / name, start / "Lib")
    return [str(place) for place in (*places, environment / "Lib") if isfile(place / "os.py")][:1]


def programs_folder(environment: Path) -> Path:
    """Return the folder with the interpreter of the installation behind an environment."""
    return environment / (_setting(environment, "home") or "bin")


def _series(environment: Path) -> str:
    """Return the major and minor numbers of an environment's Python, such as `3.12`."""
    return ".".join((python_version(environment) or "").split(".")[:2])


def canonical_name(name: str) -> str:
    """Return a name as PEP 503 spells it. `packaging.utils` would add 8 ms to a warm query."""
    return re.sub(r"[-_.]+", "-", name).lower()


def find_installed(name: str, folders: Sequence[str]) -> InstalledDistribution | None:
    """Return the distribution of that name, else the one that provides a module of that name."""
    named = map(_describe, distributions(name=name, path=list(folders)))
    # Most names that are asked for are not there, and describing every distribution is slow.
    # Only one whose RECORD starts a line with the name, or has a .pth file, may provide it.
    mention = re.compile(rf"(?m)^{re.escape(name.partition('.')[0])}\b|\.pth,")
    others = distributions(path=list(folders))
    likely = (d for d in others if mention.search(d.read_text("RECORD") or name))
    providing = (found for found in map(_describe, likely) if name in found.modules)
    return next(named, None) or next(providing, None)


def links_in(project_urls: Iterable[str], home_page: str | None) -> list[tuple[str, str]]:
    """Return a label and a URL for each of the metadata's Project-URL and Home-page fields."""
    parts = (link.partition(",") for link in project_urls)
    links = [(label.strip(), url.strip()) for label, _, url in parts]
    return [*links, *([("Homepage", home_page)] if home_page else [])]


def _describe(distribution: Distribution) -> InstalledDistribution:
    """Read a distribution's metadata, and work out its public modules from its RECORD."""
    read = distribution.read_text
    head = (read("METADATA") or read("PKG-INFO") or read("") or "").partition("\n\n")[0]
    (name, version, links), record = _read_headers(head), _read_record(read("RECORD") or "")
    home = Path(str(distribution.locate_file("")))
    url, is_editable, git = _direct_url(distribution, home / f"{name}-{version}.dist-info")
    sources, editable = _editable(name, home, record.loaders, url if is_editable else "")
    modules = [*editable, *record.modules]
    modules = modules or (distribution.read_text("top_level.txt") or "").split()
    public = [
        m
        for m in dict.fromkeys(modules)
        if all(map(str.isidentifier, m.split("."))) and not m.startswith("__") and m != "tests"
    ]
    return InstalledDistribution(
        canonical_name(name),
        version,
        list(links),
        [*map(str, sources), str(home)],
        public,
        record.metadata and str(home / record.metadata),
        url,
        git,
    )


@functools.lru_cache(maxsize=_DISTRIBUTIONS_KEPT)
def _read_headers(text: str) -> tuple[str, str, Sequence[tuple[str, str]]]:
    """Return the name, the version and the links in a distribution's metadata."""
    metadata = email.message_from_string(text)
    links = links_in(metadata.get_all("Project-URL", []), metadata["Home-page"])
    return metadata.get("Name", ""), metadata.get("Version", ""), links


class _Record(NamedTuple):
    """What a distribution's list of files tells."""

    modules: Sequence[str]
    loaders: Sequence[str]
    metadata: str


@functools.lru_cache(maxsize=_DISTRIBUTIONS_KEPT)
def _read_record(text: str) -> _Record:
    files = dict.fromkeys(line.partition(",")[0] for line in text.splitlines())
    modules: dict[str, None] = {}
    inside = "/"  # the folder of the latest package
    for file in files:
        is_new = file.endswith((".py", ".pyi")) and not file.startswith(inside)
        # What an editable install has of its own, beside the packages, only loads them.
        if is_new and not re.match(r"_[^/]*editable", file):
            modules[module := _top_module(file, files)] = None
            inside = module.replace(".", "/") + "/"
    metadata = (file for file in files if file.partition("/")[2] == "METADATA")
    return _Record(list(modules), list(filter(_is_loader, files)), next(metadata, ""))


def _is_loader(file: str) -> bool:
    """Return whether a file may lead to the folders of an editable install."""
    return file.endswith(".pth") or (file.startswith("__editable__") and file.endswith(".py"))


def _direct_url(distribution: Distribution, folder: Path) -> tuple[str, bool, str]:
    """Return a distribution's place, if no index, whether it is editable, and its git address."""
    if not (home := folder.parent).name.endswith("-packages"):  # as after `setup.py develop`
        return home.as_uri(), False, ""
    # conda's packages name the folder in which they were built.
    if (distribution.read_text("INSTALLER") or "").strip() == "conda":
        return "", False, ""
    with shape_of(folder / "direct_url.json"):
        said = json.loads(distribution.read_text("direct_url.json") or "{}")
        url, vcs = said.get("url", ""), said.get("vcs_info", {})
        git = git_address(url, said | vcs) if vcs.get("vcs") == "git" else ""
        return url, bool(said.get("dir_info", {}).get("editable")), git


def git_address(url: str, entry: Mapping[str, Any]) -> str:
    """Return a repository with the commit and the folder that a tool's entry has beside it."""
    ref = next(filter(None, map(entry.get, _REF_KEYS)), "")
    said = f"commit={quote(str(ref))}&subdirectory={quote(entry.get('subdirectory', ''))}"
    return url if "#" in url else f"{url}#{re.sub(r'[a-z]+=(&|$)', '', said)}"


def _editable(
    name: str, home: Path, loaders: Iterable[str], url: str
) -> tuple[list[Path], list[str]]:
    """Return the folders and modules of an editable install, which only says where they are."""
    folders: list[Path] = []
    modules: list[str] = []
    for path in (home / file for file in loaders):
        text = read_text(path) if isfile(path) else ""
        for line in filter(None, map(str.strip, text.split("\n") if path.suffix == ".pth" else ())):
            if os.path.isdir(folder := home / line):
                folders.append(folder)
                modules += _modules_in(folder, name)
        # setuptools' import hook has a line such as `MAPPING = {'kit': '/work/src/kit'}`.
        mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", text))
        for module, place in re.findall(r"'([\w.]+)': '([^']+)'", mapping):
            folders.append(Path(place).joinpath(*[".."] * len(module.split("."))).resolve())
            modules.append(module)
    if not modules and urls.is_local(url):  # an import hook of another kind finds them
        folder, modules = modules_below(urls.to_path(url), name)
        folders = [folder]
    return list(dict.fromkeys(folders)), modules


def editable_folders(folders: Sequence[str]) -> list[str]:
    """Return the folders that editable installs add to an environment's."""
    files = ((Path(each), sorted(filter(_is_loader, os.listdir(each)))) for each in folders)
    return [str(added) for home, names in files for added in _editable("", home, names, "")[0]]


def modules_below(project: Path, name: str) -> tuple[Path, list[str]]:
    """Return the folder from which a project's own code is imported, and the modules there."""
    if isfile(project / "__init__.py"):  # it is the package's own folder
        return project.parent, [project.name]
    inner = (project / each for each in ("src", "lib", "python"))
    found = ((folder, _modules_in(folder, name)) for folder in (*inner, project))
    return next((each for each in found if any(each[0].rglob("*.py*")) and each[1]), (project, []))


def _modules_in(folder: Path, name: str) -> list[str]:
    """Return the distribution's modules in a folder that may hold the rest of its project too."""
    entries = sorted(path for path in folder.glob("[!.]*") if path.suffix in ("", ".py"))
    code = [path for path in entries if path.suffix or os.path.isdir(path)]
    if folder.name == "src":  # only in that one is everything code
        return [path.stem for path in code]
    namesakes = [p.stem for p in code if canonical_name(p.stem) == canonical_name(name)]
    packages = [p.stem for p in code if isfile(p / "__init__.py") and p.stem != "tests"]
    lone = [p.stem for p in code if p.suffix and p.stem not in _BUILD_SCRIPTS]
    return [*namesakes, *packages] or lone


def _top_module(file: str, files: Container[str]) -> str:
    """Return a file's outermost package that is the distribution's own, and no shared namespace."""
    parts = file.rpartition(".")[0].split("/")
    starts = ("/".join(parts[:end]) for end in range(1, len(parts)))
    owned = (s for s in starts if f"{s}/__init__.py" in files or f"{s}/__init__.pyi" in files)
    return next(owned, "/".join(parts)).replace("/", ".")
