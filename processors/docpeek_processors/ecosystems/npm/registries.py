"""The npm registry that the user's configuration names for a package, and the project's."""

import os
import re
from collections.abc import Iterable, Iterator
from os.path import isfile
from pathlib import Path
from urllib.parse import urlsplit

from docpeek.plugin import urls
from docpeek.plugin.packages import find_program, read_text
from docpeek_processors.ecosystems.npm.manifests import PNPM_WORKSPACE
from docpeek_processors.toolkit.package_sources import (
    PUBLIC,
    Source,
    SourceKind,
    direct_refusal,
    expanded,
    index_refusal,
    plain_address,
)
from docpeek_processors.toolkit.project_files import (
    files_in,
    read_toml,
    read_yaml,
    shape_of,
    table_at,
)

_PROJECT_FILES = (".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", PNPM_WORKSPACE)
_PUBLIC_KEEPERS = ("npmjs", "yarnpkg")  # the two organisations that serve the public registry


def registry_for(name: str, source: Source | None) -> str:
    """Return the registry that npm will ask for a package.

    Raises `UnresolvedName` if the project takes the package from anywhere else.
    """
    if source and source.is_direct:
        raise direct_refusal(name, source)
    settings = user_settings()
    registry = next((_plain(settings[key]) for key in _keys(name) if settings.get(key)), PUBLIC)
    if source and source.addresses != (PUBLIC,) and not _serves(registry, source, name, settings):
        advice = f"set {_keys(name)[0]} in your own .npmrc"
        raise index_refusal(name, source, source.addresses[0], advice)
    return registry


def _serves(registry: str, source: Source, name: str, settings: dict[str, str]) -> bool:
    """Return whether a registry is the project's source for a package, or holds its tarball."""
    address = plain_address(expanded(source.addresses[0]))
    if not registry or source.kind is not SourceKind.FILE:
        return address == registry
    # A registry keeps its tarballs below its own address. One for a scope may use all of its host.
    is_for_scope = name.startswith("@") and _keys(name)[0] in settings
    return address.startswith(f"{urls.origin(registry) if is_for_scope else registry}/")


def registry_source(kind: SourceKind, address: str, path: Path) -> Source:
    """Return the source for a registry's or a tarball's address in one of the project's files."""
    return Source(kind, (_plain(expanded(address)) and plain_address(address),), path)


def project_registry(name: str, folders: Iterable[Path], *, is_used: bool) -> Source | None:
    """Return the registry that the project's own settings name for a package.

    Of a package that the project does not use, they can only tell by its scope.
    """
    files = [path for folder in folders for path in files_in(folder, _PROJECT_FILES)]
    settings = {path: _registries_in(path) for path in files}
    # npm does not read what the user has told the other clients about a scope.
    for path in files_in(Path.home(), (".yarnrc", ".yarnrc.yml", ".bunfig.toml")):
        settings.setdefault(path, _registries_in(path) | {"registry": ""})
    # As in npm, a scope's registry goes before the general one, whichever file has it.
    for key in _keys(name)[: None if is_used else -1]:
        for path, registries in settings.items():
            if address := registries.get(key):
                return registry_source(SourceKind.INDEX, address, path)
    return None


def _plain(address: str) -> str:
    """Return the address as it is compared, which for the public registry is `PUBLIC`."""
    labels = (urlsplit(address).hostname or "").split(".")
    is_public = len(labels) == 3 and labels[0] == "registry" and labels[1] in _PUBLIC_KEEPERS
    return PUBLIC if is_public else plain_address(address)


def _keys(name: str) -> list[str]:
    """Return the settings that name a package's registry: its scope's, then the general one."""
    return [f"{name.partition('/')[0]}:registry"] * name.startswith("@") + ["registry"]


def _registries_in(path: Path) -> dict[str, str]:
    """Return a file's registries under npm's keys: `registry` and `@scope:registry`."""
    with shape_of(path):
        if path.suffix == ".toml":
            table = table_at(read_toml(path), "install")
            general, scopes = table.get("registry"), table_at(table, "scopes")
        elif path.suffix in (".yml", ".yaml"):
            table = read_yaml(path)
            scopes = table_at(table, "npmScopes") | table_at(table, "registries")
            general = scopes.pop("default", None) or table.get(
                "npmRegistryServer", table.get("registry")
            )
        else:
            return _read_npmrc(path)
        keyed = {f"@{scope.lstrip('@')}:registry": said for scope, said in scopes.items()}
        return {
            key: said if isinstance(said, str) else said.get("url", said.get("npmRegistryServer"))
            for key, said in {**keyed, "registry": general}.items()
            if said
        }


def _read_npmrc(path: Path) -> dict[str, str]:
    """Return the settings of an .npmrc, or of a .yarnrc, which has a space for the equals sign."""
    # A key, perhaps quoted, and a value in either quotes or up to a comment
    line = r"""(?m)^[ \t]*"?([^\s"=#;]+)"?[ \t=]+(?:"(.*)"|'(.*)'|([^\n;#]*))"""
    found = re.findall(line, read_text(path) if isfile(path) else "")
    return {key: "".join(values).strip() for key, *values in found}


def user_settings() -> dict[str, str]:
    """Return what npm's variables and its user's and global files set, outside any project."""
    variables = {key: os.environ[variable] for variable, key in setting_variables()}
    own = _read_npmrc(Path(variables.get("userconfig", "~/.npmrc")).expanduser()) | variables
    node = find_program("node")
    if os.name == "nt":
        usual = Path(os.environ.get("APPDATA", "~"), "npm")
    else:
        usual = Path(os.path.realpath(node or "/usr/bin/node")).parent.parent
    prefix = own.get("prefix") or os.environ.get("PREFIX") or usual
    shared = Path(own.get("globalconfig") or Path(prefix, "etc/npmrc")).expanduser()
    return {key: expanded(value) for key, value in (_read_npmrc(shared) | own).items()}


def setting_variables() -> Iterator[tuple[str, str]]:
    """Yield each variable that gives npm a setting, with that setting's key."""
    for variable, value in os.environ.items():
        if variable.lower().startswith("npm_config_") and value:
            key = variable[len("npm_config_") :]
            yield variable, key if key.startswith("//") else re.sub("(?!^)_", "-", key).lower()
