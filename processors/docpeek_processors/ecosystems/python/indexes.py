"""The Python indexes that the user has configured, and which of them may be asked for a package."""

import functools
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from docpeek.plugin.packages import PackageContext, public_url
from docpeek_processors.toolkit.package_sources import (
    PUBLIC,
    Source,
    SourceKind,
    direct_refusal,
    expanded,
    index_refusal,
    plain_address,
)
from docpeek_processors.toolkit.project_files import read_ini, read_toml, shape_of


class Index(NamedTuple):
    """A place in which pip or uv looks for packages."""

    url: str
    name: str = ""
    is_default: bool = False  # it takes the public index's place
    is_explicit: bool = False  # it is only for packages that name it
    is_flat: bool = False  # it is a plain list of files, as for `--find-links`


# The indexes that one run of pip looks at together
Lookup = tuple[Index, ...]


@functools.cache
def public_index() -> Any:
    """Return pip's description of the public index, since docpeek names no index of its own."""
    import runpy

    import pip

    # Importing it would set up pip's logging in this process.
    return runpy.run_path(str(Path(pip.__file__).parent / "_internal/models/index.py"))["PyPI"]


def lookups_for(name: str, source: Source | None, context: PackageContext) -> list[Lookup]:
    """Return where to look for a package, in order. The first place that has it decides.

    Only the user's own configuration adds an index, since a project could send their logins and
    requests anywhere. Raises `UnresolvedName` if that lacks the project's source.
    """
    if source and source.is_direct:
        raise direct_refusal(name, source)
    own, uv, pip = _own_index(context), _users_uv_indexes(), _pip_indexes()
    if not context.may_use_logins:  # a team's server lends only what its own settings hold
        uv, pip = ([i._replace(url=public_url(i.url)) for i in each] for each in (uv, pip))
    # A variable goes before any file.
    by_variable = [i for i in (*uv, *pip) if i.is_default and i.url in _variable_values()]
    chosen = next(iter([*own, *by_variable, *(i for i in uv if i.is_default)]), pip[0])
    default = tuple(pip) if chosen == pip[0] else (chosen,)
    first = [(i,) for i in uv if not (own or i.is_default or i.is_explicit)]
    if not source:
        return [*first, default]
    lookups: list[Lookup] = []
    for address in source.addresses:
        if address == PUBLIC:
            lookups.append(tuple(index for index in default if index.is_default or index.is_flat))
        elif found := [i for i in (*own, *uv, *pip) if _serves(i, address, source.kind)]:
            lookups.append((found[0],))
        else:
            advice = "name the index in UV_INDEX or PIP_EXTRA_INDEX_URL"
            raise index_refusal(name, source, address, advice)
    return lookups


def identity_of(lookups: list[Lookup]) -> str:
    """Return what tells these places from any others, without their logins."""
    return "; ".join(" ".join(plain_address(index.url) for index in each) for each in lookups)


def _serves(index: Index, address: str, kind: SourceKind) -> bool:
    """Return whether an index is the one at an address, or holds the file there."""
    own, address = plain_address(index.url), plain_address(expanded(address))
    if kind is SourceKind.FILE:  # an index keeps its files beside its pages
        return address.startswith(re.sub(r"/\+?simple$", "", own) + "/")
    return own == address


def _own_index(context: PackageContext) -> list[Index]:
    """Return the index in docpeek's settings, which may give its JSON API or only its host."""
    if not (url := context.settings.package_index.rstrip("/")):
        return []
    url = url if url.endswith("simple") else url.removesuffix("/pypi") + "/simple"
    return [Index(url, is_default=True)]


def _variable_values() -> set[str]:
    """Return the default indexes that environment variables name."""
    names = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
    return {index.url for name in names for index in _in_variable(name)}


def uv_indexes(settings: Mapping[str, Any]) -> list[Index]:
    """Return the indexes of a `uv.toml` or a `[tool.uv]` table, in uv's order."""
    indexes = [
        Index(
            said["url"],
            said.get("name", ""),
            is_default=said.get("default", False),
            is_explicit=said.get("explicit", False),
            is_flat=said.get("format") == "flat",
        )
        for said in settings.get("index", [])
    ]
    for table in (settings, settings.get("pip", {})):
        indexes += [Index(url, is_flat=True) for url in table.get("find-links", [])]
        indexes += map(Index, table.get("extra-index-url", []))
        indexes += [Index(url, is_default=True) for url in [table.get("index-url")] if url]
    return indexes


def _users_uv_indexes() -> list[Index]:
    """Return the indexes that uv has from its variables and from the user's and system's files."""
    indexes = [*_in_variable("UV_INDEX"), *_in_variable("UV_EXTRA_INDEX_URL")]
    for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        indexes += [index._replace(is_default=True) for index in _in_variable(variable)]
    for path in _uv_files():
        with shape_of(path):
            indexes += uv_indexes(read_toml(path))
    return list(map(_with_login, indexes))


def _in_variable(variable: str) -> Iterator[Index]:
    """Yield the indexes in an environment variable, each written as `URL` or `NAME=URL`."""
    for word in os.environ.get(variable, "").split():
        name, url = re.findall(r"^(?:([\w.-]+)=)?(.*)", word)[0]
        yield Index(url, name)


def _with_login(index: Index) -> Index:
    """Return a named index with the login that uv would take from two variables."""
    prefix = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', index.name.upper())}"
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if not (index.name and (user or password)):
        return index
    login = f"{quote(user, safe='')}:{quote(password, safe='')}".removesuffix(":")
    return index._replace(url=public_url(index.url).replace("//", f"//{login}@", 1))


def _uv_files() -> list[Path]:
    """Return the user's file and the system's. uv uses XDG's folders on macOS too."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [Path(chosen)]
    if os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return []
    if os.name == "nt":
        user, system = os.environ.get("APPDATA", "~"), [os.environ.get("PROGRAMDATA", "~")]
    else:
        user = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        system = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
    own, *shared = (Path(folder, "uv/uv.toml").expanduser() for folder in (user, *system))
    return [own, *list(filter(isfile, shared))[:1]]


def _pip_indexes() -> list[Index]:
    """Return pip's own index, then the other places that it looks in."""
    settings = pip_settings()
    return [
        Index(settings.get("index-url", public_index().simple_url), is_default=True),
        *map(Index, settings.get("extra-index-url", "").split()),
        *(Index(url, is_flat=True) for url in settings.get("find-links", "").split()),
    ]


def pip_file_settings(paths: Iterable[Path]) -> dict[str, str]:
    """Return what pip's files set for installing. Each file overrides those before it."""
    files, settings = list(map(read_ini, paths)), dict[str, str]()
    for name in ("global", "download", "install"):
        section = {key: value for file in files for key, value in file.get(name, {}).items()}
        settings |= {key: value for key, value in section.items() if value}
    return settings


def pip_settings() -> dict[str, str]:
    """Return the settings that pip has from the user's files and variables."""
    variables = {
        name[4:].lower().replace("_", "-"): value
        for name, value in os.environ.items()
        if name.startswith("PIP_") and value
    }
    return pip_file_settings(_pip_files()) | variables


def _pip_files() -> list[Path]:
    """Return pip's files, each of which overrides those before it."""
    import platformdirs

    if (chosen := os.environ.get("PIP_CONFIG_FILE", "")) == os.devnull:
        return []
    is_windows = os.name == "nt"
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    usual = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
    if sys.platform == "darwin" and not os.path.isdir(usual):
        usual = "~/.config/pip"
    user = [] if os.path.exists(chosen) else ["~/pip" if is_windows else "~/.pip", usual]
    folders = [*system, *["/etc"] * (not is_windows), *user, sys.prefix]
    name = "pip.ini" if is_windows else "pip.conf"
    return [*(Path(folder, name).expanduser() for folder in folders), Path(chosen)]
