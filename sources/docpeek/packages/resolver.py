"""Opening the documentation of a name, for the version that the project uses."""

import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, UnresolvedName
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.packages.ecosystem import CandidateSite, Ecosystem, InstalledPackage
from docpeek.packages.ecosystems import ECOSYSTEMS, ecosystem_of
from docpeek.packages.versioned_sites import VersionRequest, labelled, open_candidate
from docpeek.sites.context import Context
from docpeek.sites.locations import NAME
from docpeek.sites.opening import Opened, open_record

_PREFIXES = [p for kind in ECOSYSTEMS for p in (kind.site_prefix, kind.installed_prefix) if p]
_SPECIFIER = rf"(?:({'|'.join(_PREFIXES)}):)?({NAME})(?:@([\w.+!-]+))?(?:/([^#]*(?:#.*)?))?"
_FALLBACK_SECONDS = 10


def open_name(location: str, context: Context, processor: str | None, steps: list[str]) -> Opened:
    if not (parts := re.fullmatch(_SPECIFIER, location)):
        raise InvalidRequest(
            f"{location!r} is no URL, path or package name. The location comes first, "
            "then the term."
        )
    prefix, name, asked, place = parts.groups("")
    ask_project = context.policy.installed and not (asked or urls.is_package(location))
    ecosystem, pin = ecosystem_of(prefix, name, context, ask_project=ask_project)
    if urls.is_package(location):
        package = _installed(ecosystem, name, asked, location, context)
        found = package.record.detection
        steps.append(f"Installed: {found.project} {found.version} in {package.environment}")
        return _open_installed(package, VersionRequest(found.version), context)._replace(
            place=place
        )

    wanted = VersionRequest(pin.version if pin else asked, is_series=not pin)
    origin = f"from {pin.origin}" if pin else "as asked"
    steps.append(
        f"Version: {wanted.version}, {origin}"
        if wanted.version
        else "Version: the project pins none"
    )
    failure = None
    for candidate in _candidates(ecosystem, name, wanted, context, steps):
        try:
            opened = open_candidate(
                candidate, wanted, ecosystem.version_templates, context, processor, steps
            )
            return labelled(opened, wanted, context)
        except DocpeekError as error:
            steps.append(f"Site: {error}")
            failure = failure or error
    try:
        package = ecosystem.installed(name)
    except UnresolvedName:
        raise _unresolved(name, failure, context, steps) from failure
    return _fall_back(package, wanted, failure, context, steps)


def _candidates(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context, steps: list[str]
) -> Iterable[CandidateSite]:
    aliases = {canonicalize_name(key): alias for key, alias in context.settings.aliases.items()}
    for spelling in (f"{ecosystem.site_prefix}:{name}", name):
        if alias := aliases.get(canonicalize_name(spelling)):
            steps.append(f"Aliases: {urls.public(alias.location)} ({alias.origin})")
            return [CandidateSite(alias.location, alias.inventory, alias.folder)]
    steps.append("Aliases: none has that name")
    return ecosystem.candidates(name, wanted.version, steps)


def _installed(
    ecosystem: Ecosystem, name: str, version: str, location: str, context: Context
) -> InstalledPackage:
    context.policy.check(location)
    try:
        package = ecosystem.installed(name)
        if version not in ("", found := package.record.detection.version):
            raise UnresolvedName(f"the project has version {found}. Leave the version out")
    except UnresolvedName as reason:
        raise UnresolvedName(f"{location} cannot be read: {reason}.", location) from None
    return package


def _open_installed(package: InstalledPackage, wanted: VersionRequest, context: Context) -> Opened:
    site = open_record(package.record, context)
    return labelled(Opened(site, site.root), wanted, context)


def _fall_back(
    package: InstalledPackage,
    wanted: VersionRequest,
    failure: DocpeekError | None,
    context: Context,
    steps: list[str],
) -> Opened:
    # Waiting for the site may have used up the deadline, and this needs no network.
    context.query.extend(_FALLBACK_SECONDS)
    opened = _open_installed(package, wanted, context)
    steps.append(f"Fallback: {opened.site.root}")
    reason = str(failure or f"No site is known for {package.record.detection.project}.")
    message = f"{reason} These are the installed package's own docstrings."
    context.query.warn(Problem("installed-fallback", message, opened.site.root))
    return opened


def _unresolved(
    name: str, failure: DocpeekError | None, context: Context, steps: list[str]
) -> DocpeekError:
    tried = "".join(f"\n- {step}" for step in steps)
    is_folder = context.policy.paths and (context.project / name).exists()
    advice = f"If you meant the folder, write ./{name}. Otherwise name" if is_folder else "Name"
    message = f"No documentation could be opened for {name!r}. What was tried:{tried}"
    if not (failure and failure.code == "offline"):
        message += f"\n{advice} its site with: docpeek source add {name} URL"
    if failure and not has_trait(failure.code, Trait.NO_SITE):
        return failure.reworded(message)  # a known site that is down is not an unknown name
    return UnresolvedName(message, name)
