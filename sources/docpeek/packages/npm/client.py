"""Asking npm about a release, and for its tarball. None of its scripts is run."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docpeek.model import urls
from docpeek.model.errors import DamagedData, InvalidRequest, UnresolvedName
from docpeek.packages import clients
from docpeek.packages.archives import unpack
from docpeek.packages.npm.manifests import MANIFEST, NAME, RANGE, declared_in
from docpeek.packages.project_files import MISSHAPEN, read_json
from docpeek.packages.releases import release_folder
from docpeek.sites.context import Context

_OPTIONS = (
    "--json --ignore-scripts --workspaces=false --no-update-notifier --fetch-retries=0".split()
)
_READ = r"(?i)(\.[cm]?tsx?|\.mdx?|\.markdown|^package\.json)$"
_IMPORT = re.compile(rf"""(?m)^(?:import|export|\}})[^"'\n]*["']({NAME})|import\(["']({NAME})""")
_COMPANIONS_MAX = 16


def twin_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def release_manifest(name: str, versions: str, context: Context) -> dict[str, Any]:
    """Its name and its links."""
    subject = f"{urls.NPM}:{name}@{versions}".removesuffix("@")

    def ask() -> Any:
        with clients.scratch_folder(subject, context) as folder:
            arguments = [_specifier(name, versions), "name", "version", "homepage", "llms"]
            said = _npm("view", arguments, folder, context)
        return said[-1] if isinstance(said, list) else said

    return dict(clients.remembered(subject, "links", context, ask))


def package_tree(name: str, versions: str, context: Context) -> tuple[Path, str]:
    """A folder whose node_modules has the package and what its declarations need; its version."""

    def fetch(scratch: Path, target: Path) -> str:
        [folder] = _install({name: versions}, scratch, target, context)
        version = str(read_json(folder / MANIFEST).get("version"))
        added = [folder]
        if not (name.startswith("@types/") or next(folder.rglob("*.*ts"), None)):
            # A twin follows the major and minor numbers, though not always at once.
            major, minor, *_ = [*re.findall(r"\d+", version), "0", "0"]
            twin = {twin_of(name): f"<={major}.{minor} >={major}"}
            added += _those_there(twin, scratch, target, context)
        room = _COMPANIONS_MAX
        while needed := dict(list(_needed(added, target).items())[:room]):
            added, room = _those_there(needed, scratch, target, context), room - len(needed)
        return version

    return release_folder(f"{urls.NPM}:{name}", versions, fetch, context)


def _those_there(
    wanted: dict[str, str], scratch: Path, target: Path, context: Context
) -> list[Path]:
    """Of packages that a user did not ask for. Reading will say which declarations are missing."""
    try:
        return _install(wanted, scratch, target, context)
    except UnresolvedName:
        singles = ({name: versions} for name, versions in wanted.items() if len(wanted) > 1)
        return [f for one in singles for f in _those_there(one, scratch, target, context)]


def _needed(folders: Sequence[Path], target: Path) -> dict[str, str]:
    """The dependencies that these packages' declarations import, and that are still missing."""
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


def _install(wanted: dict[str, str], scratch: Path, target: Path, context: Context) -> list[Path]:
    said = _npm("pack", [_specifier(*each) for each in wanted.items()], scratch, context)
    folders = [target / "node_modules" / name for name in wanted]
    try:
        packed = said if isinstance(said, list) else said.values()
        # npm names a file by what the registry says, so only the last part of that is used.
        archives = [
            scratch / Path(each["filename"].lstrip("@").replace("/", "-")).name for each in packed
        ]
        for name, folder, archive in zip(wanted, folders, archives, strict=True):
            unpack(archive, folder, _READ, f"{urls.NPM}:{name}")
    except MISSHAPEN as error:
        raise DamagedData(", ".join(wanted), "npm's report on it cannot be read") from error
    return folders


def _specifier(name: str, versions: str) -> str:
    if not (re.fullmatch(f"(?a){NAME}", name) and re.fullmatch(RANGE, versions or "latest")):
        raise InvalidRequest(
            f"{name}@{versions} is no npm package's name and version. Write one such as zod@4.1."
        )
    return f"{name}@{versions or 'latest'}"


def _npm(command: str, arguments: Sequence[str], folder: Path, context: Context) -> Any:
    subject = arguments[0]
    if not (program := shutil.which("npm", path=clients.trusted_path())):
        raise UnresolvedName(
            f"{subject} is not installed, and there is no npm on the PATH to fetch it with. "
            "Install the package, or Node.js.",
            subject,
        )
    (folder / MANIFEST).write_text("{}")  # so that npm looks no higher for a project
    whole = [program, command, *_OPTIONS, "--cache=cache", "--", *arguments]
    absent = UnresolvedName(f"npm finds no {subject}. Check the name and the version.", subject)
    try:
        printed = clients.run("npm", whole, {}, folder, subject, context)
    except clients.Refusal as refusal:
        raise absent if re.search(r"\b(E404|ETARGET)\b", refusal.said) else refusal from None
    try:
        return json.loads(printed)
    except ValueError:  # older versions print nothing for a version that does not exist
        raise absent from None
