"""Asking pip about a release, and for its wheel. No source distribution is ever built."""

import contextlib
import itertools
import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from docpeek.plugin import DamagedData, DocpeekError
from docpeek.plugin.packages import (
    InvalidRequest,
    PackageContext,
    PackageRef,
    Release,
    UnresolvedName,
    VersionRequest,
    client_failure,
    find_program,
    unpack,
)
from docpeek_processors.ecosystems.python.environment import canonical_name, links_in
from docpeek_processors.ecosystems.python.indexes import Lookup, identity_of, pip_settings
from docpeek_processors.toolkit.package_sources import plain_address, status_in
from docpeek_processors.toolkit.project_files import MISSHAPEN

# Only pip's log tells an index that fails from one that lacks the package.
_OPTIONS = """
    --no-deps --only-binary :all: --no-cache-dir --no-input --retries 1 --log log -vv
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
# The files that are unpacked: source, stubs, Markdown and the metadata
_READ = r"(?i)\.(pyi?|mdx?|markdown)$|\.dist-info/(METADATA|RECORD|top_level\.txt)$"
_STATUS = r"\b([45]\d\d) (?:Client Error|Server Error|error responses)"
_COMPILED = r"\.(so|pyd)$"


@dataclass(frozen=True)
class PipRequest:
    """A release that pip is asked for."""

    package: PackageRef  # with the normalized name, and the version or range
    wanted: VersionRequest
    lookups: list[Lookup]
    python: str  # the project's version, if it has one
    is_required: bool  # whether the project itself needs the wanted version
    context: PackageContext

    @property
    def release(self) -> Release:
        return Release(self.package, identity_of(self.lookups), self.python)


def release_links(request: PipRequest) -> list[tuple[str, str]]:
    """Return the links in the release's metadata."""

    def ask(scratch: Path) -> list[tuple[str, str]]:
        command = "install --dry-run --ignore-installed --target none --report report".split()
        _pip(command, request, scratch)
        try:
            said = json.loads((scratch / "report").read_bytes())["install"][0]["metadata"]
            return links_in(said.get("project_url", []), said.get("home_page"))
        except (*MISSHAPEN, OSError) as error:
            raise DamagedData(request.package.name, "pip's report on it cannot be read") from error

    said = request.context.remember(request.release, "links", ask)
    return [(label, url) for label, url in said]


def wheel_folder(request: PipRequest) -> Path:
    """Return the folder in the cache that holds the release's wheel, unpacked."""

    def fetch(scratch: Path, target: Path) -> str:
        _pip(["download", "--dest", "wheel"], request, scratch)
        wheel = next(scratch.glob("wheel/*.whl"))
        unpack(wheel, target, _READ, str(request.package._replace(version="")), empty=_COMPILED)
        return wheel.name.split("-")[1]

    return request.context.release_folder(request.release, fetch)[0]


def _pip(command: Sequence[str], request: PipRequest, folder: Path) -> None:
    """Run the command on the first index that knows the package, even if it lacks the version.

    Only a version that the project itself needs shows that such an index is not its source.
    """
    subject = str(request.package).partition(":")[2]
    versions = ""
    for lookup in request.lookups:
        environment, is_known = _environment(lookup, request.context), False
        for arguments in _attempts(request):
            whole = [sys.executable, "-P", "-m", "pip", *command, *_OPTIONS, *arguments]
            (log_file := folder / "log").write_text("")
            output = request.context.run("pip", whole, environment, folder, subject)
            log = log_file.read_text("utf-8", "replace")
            _check_indexes(log, request, subject)
            if not output.has_failed:
                return
            if "No matching distribution" not in output.errors:
                status = status_in(_STATUS, output.errors)
                cause = f"the index answers {status} for its file" if status else output.errors
                raise client_failure("pip", subject, cause, status)
            versions = "".join(re.findall(r"from versions: (\d.*)\)", output.errors)[:1])
            if not (is_known := _is_known(log, lookup, request.package.name)):
                break
        if is_known and not request.is_required:
            break
    advice = "Check the name, and that pip can use your package index"
    if versions:
        advice = f"The latest that have one are {', '.join(versions.split(', ')[-5:])}"
    is_bound = request.python and not request.wanted.version
    python = f" and Python {request.python.rpartition('.')[0]}" if is_bound else ""
    raise UnresolvedName(
        f"pip finds no wheel of {subject} for this machine{python}. {advice}.", subject
    )


def _is_known(log: str, lookup: Lookup, name: str) -> bool:
    """Return whether an index has a page for the package, or a list has any file of it."""
    if "Fetched page" in log and not any(index.is_flat for index in lookup):
        return True
    spelt = re.sub("[-_.]+", "[-_.]+", name)
    return bool(re.search(rf"(?i)(Found link|Skipping link|Link requires).*/{spelt}-\d", log))


def _check_indexes(log: str, request: PipRequest, subject: str) -> None:
    """Raise the error of an index that failed. pip goes on, and may take a stranger's package."""
    for page, reason in re.findall(r"Could not fetch URL (\S+): (.*) - skipping", log):
        status = status_in(_STATUS, reason)
        if status not in (404, 410) and not (status == 403 and _is_unlisted(page, request)):
            cause = f"{page} answers {status}" if status else f"{page} gives the error {reason}"
            raise client_failure("pip", subject, cause, status)
    name = request.package.name
    answers = re.findall(r'"GET ([^\s?]+)\S* HTTP/[\d.]+" (\d{3})', log)
    for (asked, first), (reached, second) in itertools.pairwise(answers):
        is_astray = _is_page_of(name, asked) and not _is_page_of(name, reached)
        if is_astray and first.startswith("30") and second != "404":
            cause = f"the index redirects {asked} to {reached}, which may be a sign-in page"
            raise client_failure("pip", subject, cause, 401)


def _is_page_of(name: str, path: str) -> bool:
    """Return whether a URL's path is that of a package's page in an index."""
    last = path.removesuffix("index.html").rstrip("/").rpartition("/")[2]
    return canonical_name(last) == name


def _is_unlisted(page: str, request: PipRequest) -> bool:
    """Return whether the index's front page lists other packages, and not this one.

    An index in an object store answers 403 for what it lacks, but shows what it has.
    """
    index = plain_address(page).rpartition("/")[0] + "/"
    with contextlib.suppress(DocpeekError):
        url, reader = request.context.reader_for(index)
        if front := url and reader.page(url):
            # The last part of each link's path
            listed = re.findall(r"""href=["']?[^"'>]*?([\w.-]+)/?["'>]""", front.text)
            names = set(map(canonical_name, listed))
            return bool(names) and request.package.name not in names
    return False


def _attempts(request: PipRequest) -> list[list[str]]:
    """Return pip's arguments for each way to get the release, the best first."""
    python, anywhere = request.python, ["--ignore-requires-python"]
    for_project = ["--python-version", python]
    if not request.wanted.version:
        options = [for_project if python else anywhere]
    elif not python or sys.version.startswith(python.rpartition(".")[0] + "."):
        options = [anywhere]
    else:  # an old release may have wheels only for the project's Python
        options = [anywhere, [*anywhere, *for_project]]
    requirements = _requirements(request.package.name, request.wanted)
    return [[*option, "--", requirement] for option in options for requirement in requirements]


def _requirements(name: str, wanted: VersionRequest) -> list[str]:
    """Return the requirements to try, in a spelling that pip cannot take for a file's name."""
    if wanted.version in ("", "latest"):
        return [f"{name} ({wanted.range.text})" if wanted.range else name]
    try:
        version = Version(wanted.public)
    except InvalidVersion:
        raise InvalidRequest(
            f"{wanted.version!r} is no version of a Python package. Write one such as 1.4 or 1.4.2."
        ) from None
    is_series = wanted.is_asked and re.fullmatch(r"\d+(\.\d+)?", str(version))
    # A release that is called just that goes first, since content IDs name it so.
    return [f"{name}==={version}", f"{name}=={version}.*"] if is_series else [f"{name}=={version}"]


def _environment(lookup: Lookup, context: PackageContext) -> dict[str, str]:
    """Return the variables that make pip look in these places alone."""
    pages = [index.url for index in lookup if not index.is_flat]
    lists = [index.url for index in lookup if index.is_flat]
    variables = {"PIP_INDEX_URL": pages[0]} if pages else {"PIP_NO_INDEX": "1"}
    # With the space, an empty list overrides pip's files too.
    variables["PIP_EXTRA_INDEX_URL"] = " ".join(pages[1:]) + " "
    variables["PIP_FIND_LINKS"] = " ".join(lists) + " "
    if not context.may_use_logins:  # a team's server lends only what its own settings hold
        variables |= {"NETRC": os.devnull, "PIP_KEYRING_PROVIDER": "disabled"}
    elif pip_settings().get("keyring-provider", "auto") == "auto" and find_program("keyring"):
        variables["PIP_KEYRING_PROVIDER"] = "subprocess"  # or --no-input would turn it off
    return {**os.environ, **_VARIABLES, **variables}
