"""Asking npm about a release, and for its tarball. None of its scripts is run."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from docpeek.plugin import DamagedData, lazy_pattern
from docpeek.plugin.packages import (
    InvalidRequest,
    PackageContext,
    PackageRef,
    Release,
    UnresolvedName,
    client_failure,
    find_program,
    is_batch_file,
    public_url,
    unpack,
)
from docpeek_processors.ecosystems.npm.manifests import MANIFEST, NAME, RANGE, declared_in
from docpeek_processors.ecosystems.npm.registries import setting_variables, user_settings
from docpeek_processors.toolkit.npm_notation import twin_of
from docpeek_processors.toolkit.package_sources import missing_client, status_in
from docpeek_processors.toolkit.project_files import MISSHAPEN, read_json

PREFIX = "npm"
_OPTIONS = (
    "--json --ignore-scripts --workspaces=false --no-update-notifier --fetch-retries=0".split()
)
# The files that are unpacked: TypeScript, Markdown and the manifest
_READ = r"(?i)(\.[cm]?tsx?|\.mdx?|\.markdown|^package\.json)$"
# The package in `import ... from "kit"`, in the last line of a longer one, or in `import("kit")`
_IMPORT = lazy_pattern(rf"""(?m)^(?:import|export|\}})[^"'\n]*["']({NAME})|import\(["']({NAME})""")
_COMPANIONS_MAX = 16  # the most dependencies that are fetched with a package
# The keys of npm's settings that hold a login, such as `//host/:_authToken`
_LOGIN = r"(?i)(^|:)(_auth|_password|username|cert|key)(token|file)?$"


def release_manifest(
    name: str, versions: str, registry: str, context: PackageContext
) -> dict[str, Any]:
    """Return the release's name, version and links."""

    def ask(scratch: Path) -> Any:
        arguments = [_specifier(name, versions), "name", "version", "homepage", "llms"]
        said = _npm("view", arguments, scratch, context)
        return said[-1] if isinstance(said, list) else said

    release = Release(PackageRef(PREFIX, name, versions), registry)
    return dict(context.remember(release, "links", ask))


def package_tree(
    name: str, versions: str, registry_of: Callable[[str], str], context: PackageContext
) -> tuple[Path, str]:
    """Return a folder whose node_modules has the release, and the release's version.

    Beside it lie its `@types` twin, if it needs one, and the packages that its declarations
    import. `registry_of` raises `UnresolvedName` for one that no registry may be asked for.
    """
    registry = registry_of(name)

    def registries(names: Iterable[str]) -> Iterator[tuple[str, str]]:
        for each in names:
            with contextlib.suppress(UnresolvedName):
                yield each, registry_of(each)

    def fetch(scratch: Path, target: Path) -> str:
        [folder] = _install({name: versions}, scratch, target, context)
        version = str(read_json(folder / MANIFEST).get("version"))
        added, twin = [folder], twin_of(name)
        is_typed = name.startswith("@types/") or next(folder.rglob("*.*ts"), None)
        # In another registry, the twin would describe that one's package of this name.
        if not is_typed and (twin, registry) in registries([twin]):
            # A twin follows the major and minor numbers, though not always at once.
            major, minor, *_ = [*re.findall(r"\d+", version), "0", "0"]
            added += _install_available(
                {twin: f"<={major}.{minor} >={major}"}, scratch, target, context
            )
        room = _COMPANIONS_MAX
        while room > 0 and (needed := _missing_imports(added, target)):
            allowed = {each: needed[each] for each, _ in list(registries(needed))[:room]}
            added = _install_available(allowed, scratch, target, context) if allowed else []
            room -= len(allowed)
        return version

    return context.release_folder(Release(PackageRef(PREFIX, name, versions), registry), fetch)


def _install_available(
    wanted: dict[str, str], scratch: Path, target: Path, context: PackageContext
) -> list[Path]:
    """Install those of these packages that the registry has, and return their folders.

    The user did not ask for them, and reading will say which declarations are missing.
    """
    try:
        return _install(wanted, scratch, target, context)
    except UnresolvedName:
        singles = ({name: versions} for name, versions in wanted.items() if len(wanted) > 1)
        return [f for one in singles for f in _install_available(one, scratch, target, context)]


def _missing_imports(folders: Sequence[Path], target: Path) -> dict[str, str]:
    """Return the range of each missing dependency that these packages' declarations import."""
    needed = {}
    for folder in folders:
        texts = (
            path.read_text("utf-8", "replace") for path in folder.rglob("*.d.*ts") if path.is_file()
        )
        names = {"".join(found) for text in texts for found in _IMPORT.findall(text)}
        for name, dependency in declared_in(folder / MANIFEST, ("dependencies",)).items():
            is_used = name in names or name in map(twin_of, names)
            is_plain = dependency.name == name and re.fullmatch(RANGE, dependency.range)
            if is_used and is_plain and not (target / "node_modules" / name).exists():
                needed[name] = dependency.range
    return needed


def _install(
    wanted: dict[str, str], scratch: Path, target: Path, context: PackageContext
) -> list[Path]:
    """Unpack packages, given by name and range, into node_modules. Return their folders."""
    said = _npm("pack", [_specifier(*each) for each in wanted.items()], scratch, context)
    folders = [target / "node_modules" / name for name in wanted]
    try:
        packed = said if isinstance(said, list) else said.values()
        # npm names a file by what the registry says, so only the last part of that is used.
        archives = [
            scratch / Path(each["filename"].lstrip("@").replace("/", "-")).name for each in packed
        ]
        for name, folder, archive in zip(wanted, folders, archives, strict=True):
            unpack(archive, folder, _READ, f"{PREFIX}:{name}")
    except MISSHAPEN as error:
        raise DamagedData(", ".join(wanted), "npm's report on it cannot be read") from error
    return folders


def _specifier(name: str, versions: str) -> str:
    """Return `NAME@VERSIONS`, unless npm could take that for an option, a file or a URL."""
    if not (re.fullmatch(f"(?a){NAME}", name) and re.fullmatch(RANGE, versions or "latest")):
        raise InvalidRequest(
            f"{name}@{versions} is no npm package's name and version. Write one such as zod@4.1."
        )
    return f"{name}@{versions or 'latest'}"


def npm_command(*, is_windows: bool = os.name == "nt") -> list[str] | None:
    """Return the command that starts npm without a shell; None if there is none.

    On Windows npm is a batch file, whose shell would act on the `^`, `<` and `|` of a range.
    """
    npm, node = (find_program(name, is_windows=is_windows) for name in ("npm", "node"))
    if npm and not is_batch_file(npm):
        return [str(npm)]
    if not (npm and node) or is_batch_file(node):
        return None
    scripts = (each.resolve().parent / "node_modules/npm/bin/npm-cli.js" for each in (npm, node))
    return next(([str(node), str(script)] for script in scripts if script.is_file()), None)


def _npm(command: str, arguments: Sequence[str], folder: Path, context: PackageContext) -> Any:
    """Run one of npm's commands in an empty folder, and return the JSON that it printed."""
    subject = arguments[0]
    if not (program := npm_command()):
        raise missing_client("npm", "the package, or Node.js", subject)
    (folder / MANIFEST).write_text("{}")  # so that npm looks no higher for a project
    whole = [*program, command, *_OPTIONS, "--cache=cache", "--", *arguments]
    environment = (
        dict(os.environ) if context.may_use_logins else _environment_without_logins(folder, context)
    )
    output = context.run("npm", whole, environment, folder, subject)
    if output.has_failed and not re.search(r"\b(E404|ETARGET)\b", output.errors):
        status = status_in(r"\bE(\d{3})\b", output.errors)
        raise client_failure("npm", subject, output.errors, status)
    # Older versions print nothing for a version that does not exist.
    if output.has_failed or not output.printed.strip():
        raise UnresolvedName(f"npm finds no {subject}. Check the name and the version.", subject)
    try:
        return json.loads(output.printed)
    except ValueError as error:
        raise DamagedData(subject, "npm's report on it cannot be read") from error


def _environment_without_logins(folder: Path, context: PackageContext) -> dict[str, str]:
    """Return an environment in which npm has no login but the tokens in docpeek's settings."""
    settings = {
        key: public_url(value) if key.endswith("registry") else value
        for key, value in user_settings().items()
        if not re.search(_LOGIN, key) and key not in ("userconfig", "globalconfig")
    }
    for origin, host in context.settings.hosts.items():
        if host.token_variable in os.environ:
            address = origin.split("//")[-1].rstrip("/")
            settings[f"//{address}/:_authToken"] = f"${{{host.token_variable}}}"
    (folder / "npmrc").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    own = dict(setting_variables())
    rest = {variable: value for variable, value in os.environ.items() if variable not in own}
    return rest | {"npm_config_userconfig": "npmrc", "npm_config_globalconfig": "none"}
