"""Asking pip about a release, and for its wheel. No source distribution is ever built."""

import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from docpeek.model import urls
from docpeek.model.errors import DamagedData, InvalidRequest, UnresolvedName
from docpeek.packages import clients
from docpeek.packages.archives import unpack
from docpeek.packages.links import Links
from docpeek.packages.project_files import MISSHAPEN
from docpeek.packages.python.environment import links_in
from docpeek.packages.releases import release_folder
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context

_OPTIONS = """
    --no-deps --only-binary :all: --ignore-requires-python
    --no-cache-dir --no-input --retries 1 --quiet
    """.split()
# These settings are about the user's own environments, and nothing is installed here.
_VARIABLES = {
    "PIP_CONSTRAINT": os.devnull,
    "PIP_REQUIREMENT": os.devnull,
    "PIP_REQUIRE_VIRTUALENV": "0",
    "PIP_REQUIRE_HASHES": "0",
    "PIP_BREAK_SYSTEM_PACKAGES": "1",
    "PIP_USER": "0",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL", "UV_INDEX")
_READ = r"(?i)\.(pyi?|mdx?|markdown)$|\.dist-info/(METADATA|RECORD|top_level\.txt)$"
_COMPILED = r"\.(so|pyd)$"


def configured_index(context: Context) -> str:
    variables = (os.environ.get(variable, "").split() for variable in _INDEX_VARIABLES)
    index = context.settings.package_index or next((words[0] for words in variables if words), "")
    return re.sub(r"^[\w-]+=", "", index)


def release_links(name: str, wanted: VersionRequest, context: Context) -> Links:
    subject = f"{urls.PYPI}:{canonicalize_name(name)}@{wanted.public}".removesuffix("@")

    def ask() -> Any:
        with clients.scratch_folder(subject, context) as folder:
            command = "install --dry-run --ignore-installed --report -".split()
            report = _pip(command, name, wanted, folder, context)
        try:
            said = json.loads(report)["install"][0]["metadata"]
            return links_in(said.get("project_url", []), said.get("home_page"))
        except MISSHAPEN as error:
            raise DamagedData(subject, "pip's report on it cannot be read") from error

    return [(label, url) for label, url in clients.remembered(subject, "links", context, ask)]


def wheel_folder(name: str, wanted: VersionRequest, python: str, context: Context) -> Path:
    """An old release may have wheels only for the project's Python, whose version is `python`."""
    package = f"{urls.PYPI}:{canonicalize_name(name)}"

    def fetch(scratch: Path, target: Path) -> str:
        command = ["download", "--dest", "wheel"]
        try:
            _pip(command, name, wanted, scratch, context)
        except UnresolvedName:
            if not python or sys.version.startswith(".".join(python.split(".")[:2]) + "."):
                raise
            _pip([*command, "--python-version", python], name, wanted, scratch, context)
        wheel = next(scratch.glob("wheel/*.whl"))
        unpack(wheel, target, _READ, package, named=_COMPILED)
        return wheel.name.split("-")[1]

    return release_folder(package, wanted.public, fetch, context)[0]


def _pip(
    command: Sequence[str], name: str, wanted: VersionRequest, folder: Path, context: Context
) -> str:
    subject = f"{name}@{wanted.public}".removesuffix("@")
    variables = _VARIABLES | _index_variables(context)
    for requirement in _requirements(name, wanted):
        whole = [sys.executable, "-P", "-m", "pip", *command, *_OPTIONS, "--", requirement]
        try:
            return clients.run("pip", whole, variables, folder, subject, context)
        except clients.Refusal as refusal:
            # It says the same of an index that it could not reach.
            if "No matching distribution" not in refusal.said or "Retrying" in refusal.said:
                raise
            versions = "".join(re.findall(r"from versions: (\d.*)\)", refusal.said)[:1])
    advice = "Check the name, and that pip can use your package index"
    if versions:
        advice = f"The latest that have one are {', '.join(versions.split(', ')[-5:])}"
    raise UnresolvedName(f"pip finds no wheel of {subject} for this machine. {advice}.", subject)


def _requirements(name: str, wanted: VersionRequest) -> list[str]:
    """In a spelling without dots or slashes, which pip cannot take for a file."""
    name = canonicalize_name(name)
    if wanted.version in ("", "latest"):
        return [name]
    try:
        version = Version(wanted.public)
    except InvalidVersion:
        raise InvalidRequest(
            f"{wanted.version!r} is no version of a Python package. Write one such as 1.4 or 1.4.2."
        ) from None
    is_series = wanted.is_series and re.fullmatch(r"\d+(\.\d+)?", str(version))
    # A release that is called just that goes first, since content IDs name it so.
    return [f"{name}==={version}", f"{name}=={version}.*"] if is_series else [f"{name}=={version}"]


def _index_variables(context: Context) -> dict[str, str]:
    """pip knows neither docpeek's setting nor uv's variables."""
    index = configured_index(context).rstrip("/")
    if not urls.is_remote(index) or index == os.environ.get("PIP_INDEX_URL", "").rstrip("/"):
        return {}
    if context.settings.package_index and not index.endswith("simple"):
        index = re.sub(r"/pypi$", "", index) + "/simple"
    return {"PIP_INDEX_URL": f"{index}/"}
