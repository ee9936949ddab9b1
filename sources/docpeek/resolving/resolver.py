"""Opening the documentation of a name, for the version that the project uses."""

import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from packaging.utils import canonicalize_name

from docpeek.errors import DocpeekError, InvalidRequest, Problem, SiteUnavailable, UnresolvedName
from docpeek.fetching import urls
from docpeek.fetching.reader import Reader
from docpeek.indexing.shelf import find_index
from docpeek.resolving import dependencies, environment, versions
from docpeek.resolving.environment import Installed
from docpeek.resolving.leads import Lead, package_leads
from docpeek.session import Session
from docpeek.sites.locations import NAME, Address, address_of
from docpeek.sites.opening import Opened, open_address, open_record
from docpeek.sites.site import Site

_SPECIFIER = rf"(?:(crate|installed):)?({NAME})(?:@([\w.+!-]+))?(?:/([^#]*(?:#.*)?))?"


class Wanted(NamedTuple):
    version: str = ""
    is_series: bool = False


def open_name(location: str, session: Session, processor: str | None, steps: list[str]) -> Opened:
    if not (parts := re.fullmatch(_SPECIFIER, location)):
        raise InvalidRequest(
            f"{location!r} is no URL, path or package name. The location comes first, "
            "then the term."
        )
    kind, name, asked, place = parts.groups("")
    may_look = session.scope.policy.installed  # a shared server does not reveal its own project
    venv = environment.find_environment(session.project) if may_look else None
    installed = environment.find_installed(name, venv) if kind != "crate" else None
    if kind == "installed":
        session.scope.policy.check("installed:")
        if not installed or (asked and asked != installed.version):
            raise _not_installed(location, installed, venv is not None, session)
        steps.append(f"Installed: {installed.name} {installed.version} in {venv}")
        return _open_installed(installed, Wanted(installed.version), session)._replace(place=place)

    pin = None if asked or not may_look else _pin(kind, name, installed, venv, session.project)
    wanted = Wanted(pin.version if pin else asked, is_series=not pin)
    kind = "crate" if pin and pin.source.name == "Cargo.lock" else kind
    origin = f"from {pin.source}" if pin else "as asked"
    steps.append(
        f"Version: {wanted.version}, {origin}"
        if wanted.version
        else "Version: the project pins none"
    )

    failure = None
    for lead in _leads(kind, name, wanted, installed, session, steps):
        try:
            opened = _open_lead(lead, wanted, session, processor, steps)
            return _labelled(opened, wanted, session)
        except DocpeekError as error:
            steps.append(f"Site: {error}")
            failure = failure or error
    if installed:
        return _fall_back(installed, wanted, failure, session, steps)
    raise _unresolved(name, failure, session, steps)


def _pin(
    kind: str, name: str, installed: Installed | None, venv: Path | None, project: Path
) -> dependencies.Pin | None:
    """The version that the project uses."""
    if kind == "crate":
        return dependencies.pinned_crate(name, project)
    if venv and installed:
        return dependencies.Pin(installed.version, venv)
    if venv and name == "python" and (version := environment.python_version(venv)):
        return dependencies.Pin(version, venv)
    pin = dependencies.pinned_package(name, project)
    # Crates and Python packages share names: a bare one is a crate only where there is no Python.
    if pin or venv or dependencies.has_python_dependencies(project):
        return pin
    return dependencies.pinned_crate(name, project)


def _leads(
    kind: str,
    name: str,
    wanted: Wanted,
    installed: Installed | None,
    session: Session,
    steps: list[str],
) -> Iterable[Lead]:
    aliases = {canonicalize_name(key): source for key, source in session.settings.sources.items()}
    if source := aliases.get(canonicalize_name(f"{kind}:{name}")) or aliases.get(
        canonicalize_name(name)
    ):
        steps.append(f"Aliases: {urls.public(source.location)} ({source.origin})")
        return [Lead(source.location, source.inventory, source.folder)]
    steps.append("Aliases: none has that name")
    if kind != "crate":
        return package_leads(name, wanted.version, installed, session, steps)
    # The host redirects to the library's own folder, whose name may differ from the package's.
    url = f"{session.settings.crate_docs.rstrip('/')}/{name}/latest/"
    steps.append(f"Crate documentation: {url}")
    return [Lead(url)]


def _open_lead(
    lead: Lead, wanted: Wanted, session: Session, processor: str | None, steps: list[str]
) -> Opened:
    if not (address := address_of(lead.location, session, lead.folder)):
        raise InvalidRequest(f"{lead.location!r} is no URL or path, so no alias can stand for it.")
    listed = address_of(lead.inventory, session, lead.folder) if lead.inventory else None
    inventory = listed.url if listed else ""
    key = f"{address.url}@{wanted.version}"
    if indexed := find_index(key, session, processor):
        steps.append(f"Site: {indexed[0].record['detection']['root']}, which is indexed")
        return Opened(Site(session, indexed[0].record, indexed[0]), key)

    def open_at(url: str) -> Opened:
        # An inventory beside the site moves with it; one kept elsewhere is of the default version.
        beside = (
            url + inventory.removeprefix(address.url) if inventory.startswith(address.url) else ""
        )
        opened = open_address(
            Address(url), session, processor, inventory if url == address.url else beside
        )
        steps.append(
            f"Site: {opened.site.root} ({opened.site.processor}, "
            f"{opened.site.version or 'no version stated'})"
        )
        return opened._replace(given=key, place="")

    if not (wanted.version and urls.is_remote(address.url)):
        return open_at(address.url)
    default = None
    if not (template := versions.template_of(address.url)):
        default = open_at(address.url)  # the root may redirect to a versioned address
        template = versions.template_of(default.site.root)
    if template and not (default and _match(default, wanted)[1] == "exact"):
        reader = Reader(session, None, private=True)
        for url in (template.format(quote(slug)) for slug in versions.slugs(wanted.version)):
            try:
                if reader.page(url):
                    return open_at(url)
            except DocpeekError as error:
                if isinstance(error, SiteUnavailable) and error.code not in ("refused", "offline"):
                    raise
                steps.append(f"Site: {error}")
                session.warn(Problem("other-version", f"A closer version may exist. {error}", url))
            else:
                steps.append(f"Site: nothing at {url}")
    return default or open_at(address.url)


def _match(opened: Opened, wanted: Wanted) -> tuple[str, str]:
    found = versions.found_version(opened.site.version, opened.site.root)
    is_folder_name = wanted.version.isalpha()  # such as "stable"
    if is_folder_name and wanted.version in opened.site.root.split("/"):
        return found, "exact"
    return found, versions.version_match(wanted.version, found, is_series=wanted.is_series)


def _labelled(opened: Opened, wanted: Wanted, session: Session) -> Opened:
    found, match = _match(opened, wanted)
    if not wanted.version:
        return opened._replace(version_found=found)
    if match != "exact":
        root = opened.site.root
        fact = f"documents version {found}" if found else "does not state its version"
        session.warn(
            Problem(
                "other-version", f"Version {wanted.version} was wanted, but {root} {fact}.", root
            )
        )
    return opened._replace(version_wanted=wanted.version, version_found=found, version_match=match)


def _open_installed(installed: Installed, wanted: Wanted, session: Session) -> Opened:
    root = f"installed:{installed.name}@{installed.version}"
    detection = {
        "root": root,
        "evidence": f"it is installed in {installed.folders[0]}",
        "project": installed.name,
        "version": installed.version,
        "details": {
            "folders": "\n".join(installed.folders),
            "modules": " ".join(installed.modules),
        },
    }
    record = {"processor": "installed", "detection": detection, "private": False, "start": ""}
    return _labelled(Opened(open_record(record, session), root), wanted, session)


def _fall_back(
    installed: Installed,
    wanted: Wanted,
    failure: DocpeekError | None,
    session: Session,
    steps: list[str],
) -> Opened:
    # Waiting for the site may have used up the deadline, and this needs no network.
    session.deadline = max(session.deadline, time.monotonic() + 10)
    opened = _open_installed(installed, wanted, session)
    steps.append(f"Fallback: {opened.site.root}")
    reason = str(failure) if failure else f"No site is known for {installed.name}."
    message = f"{reason} These are the installed package's own docstrings."
    session.warn(Problem("installed-fallback", message, opened.site.root))
    return opened


def _unresolved(
    name: str, failure: DocpeekError | None, session: Session, steps: list[str]
) -> DocpeekError:
    tried = "".join(f"\n- {step}" for step in steps)
    is_folder = session.scope.policy.paths and (session.project / name).exists()
    advice = f"If you meant the folder, write ./{name}. Otherwise name" if is_folder else "Name"
    message = f"No documentation could be opened for {name!r}. What was tried:{tried}"
    if not (failure and failure.code == "offline"):
        message += f"\n{advice} its site with: docpeek source add {name} URL"
    if failure and failure.code not in ("not-found", "not-documentation"):
        failure.args = (message,)  # a known site that is down is not an unknown name
        return failure
    return UnresolvedName(message, name)


def _not_installed(
    location: str, installed: Installed | None, has_environment: bool, session: Session
) -> UnresolvedName:
    if installed:
        reason = f"the project has version {installed.version}. Leave the version out"
    elif has_environment:
        reason = "it is not in the project's virtual environment. Install it there"
    else:
        reason = (
            f"no virtual environment was found at or above {session.project}. "
            "Create or activate one"
        )
    return UnresolvedName(f"{location} cannot be read: {reason}.", location)
