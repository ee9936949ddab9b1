"""Opening the documentation of a name, for the version that the project uses."""

import functools
import re
from collections.abc import Callable

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, SiteUnavailable, UnresolvedName
from docpeek.model.problems import Problem, Trait, has_trait
from docpeek.packages.ecosystem import CandidateSite, Ecosystem, Pin
from docpeek.packages.ecosystems import ECOSYSTEMS, ecosystem_of, prefixes_of
from docpeek.packages.own_source import open_installed, open_nearest, open_source
from docpeek.packages.versioned_sites import labelled, open_candidate
from docpeek.packages.versions import VersionRequest
from docpeek.settings.reading import Alias
from docpeek.sites.context import Context
from docpeek.sites.locations import NAME
from docpeek.sites.opening import Opened

_PREFIXES = "|".join(prefix for kind in ECOSYSTEMS for prefix in prefixes_of(kind))
_SPECIFIER = (
    rf"(?:({_PREFIXES}):)?((?:@{NAME}/)?{NAME})(?:@([\^~]?[\w.+!-]+))?(?:/([^#]*(?:#.*)?))?"
)
_FALLBACK_SECONDS = 10


def open_name(location: str, context: Context, processor: str | None, steps: list[str]) -> Opened:
    if not (parts := re.fullmatch(_SPECIFIER, location)):
        raise InvalidRequest(
            f"{location!r} is no URL, path or package name. The location comes first, "
            "then the term."
        )
    prefix, name, asked, place = parts.groups("")
    if is_package := urls.is_package(location):
        context.policy.check(location)
    ecosystem = ecosystem_of(prefix, name, context, steps)
    if is_package and prefix == ecosystem.installed_prefix:
        return open_installed(ecosystem, name, asked, context, steps)._replace(place=place)
    alias = None if is_package else _alias(ecosystem, name, context)
    name = name if is_package or alias else ecosystem.meaning_of(name)
    pin = ecosystem.pin(name) if context.policy.installed else None
    wanted = _wanted(asked, pin, steps)
    name = (pin and pin.name) or name
    if is_package:
        return open_source(ecosystem, name, wanted, context, steps)._replace(place=place)
    said = f"{urls.public(alias.location)} ({alias.origin})" if alias else "none has that name"
    steps.append(f"Aliases: {said}")
    return _open_site(ecosystem, name, wanted, alias, context, processor, steps)


def _alias(ecosystem: Ecosystem, name: str, context: Context) -> Alias | None:
    aliases = {canonicalize_name(key): alias for key, alias in context.settings.aliases.items()}
    spellings = map(canonicalize_name, (f"{ecosystem.site_prefix}:{name}", name))
    return next(filter(None, map(aliases.get, spellings)), None)


def _wanted(asked: str, pin: Pin | None, steps: list[str]) -> VersionRequest:
    if pin and not asked:
        wanted, origin = VersionRequest(pin.version, range=pin.range), f"from {pin.origin}"
    else:
        wanted, origin = VersionRequest(asked, is_asked=bool(asked)), "as asked"
    said = f"{wanted.version or wanted.text}, {origin}" if wanted.text else "the project pins none"
    steps.append(f"Version: {said}")
    return wanted


def _open_site(
    ecosystem: Ecosystem,
    name: str,
    wanted: VersionRequest,
    alias: Alias | None,
    context: Context,
    processor: str | None,
    steps: list[str],
) -> Opened:
    def package(*, is_known: bool) -> Opened:
        # An alias or a registry's key may be what an index calls some other package.
        may_fetch = is_known and not alias
        return open_nearest(ecosystem, name, wanted, context, steps, may_fetch=may_fetch)

    candidates = (
        [CandidateSite(alias.location, alias.inventory, alias.folder)]
        if alias
        else ecosystem.candidates(name, wanted, steps)
    )
    failure, is_known = None, bool(wanted.version or wanted.range)
    for candidate in candidates:
        is_known |= candidate.is_own
        try:
            opened = open_candidate(candidate, wanted, ecosystem, context, processor, steps)
        except DocpeekError as error:
            steps.append(f"Site: {error}")
            failure = failure or error
        else:
            beside = (
                functools.partial(package, is_known=is_known) if ecosystem.source_prefix else None
            )
            return labelled(opened, wanted, context)._replace(open_package=beside)
    fallback = functools.partial(package, is_known=is_known or not failure)
    return _fall_back(name, fallback, failure, context, steps)


def _fall_back(
    name: str,
    open_package: Callable[[], Opened],
    failure: DocpeekError | None,
    context: Context,
    steps: list[str],
) -> Opened:
    context.query.extend(_FALLBACK_SECONDS)  # waiting for the site may have used up the deadline
    try:
        opened = open_package()
    except DocpeekError as error:
        steps.append(f"The package itself: {error}")
        # An index that fails does not make the name unknown.
        is_outage = isinstance(error, SiteUnavailable) and error.code != "offline"
        failure = failure or (error if is_outage else None)
        raise _unresolved(name, failure, context, steps) from failure or error
    reason = str(failure or f"No site is known for {name}.")
    message = f"{reason} These results are from the package itself."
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
