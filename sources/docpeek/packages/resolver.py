"""Opening what a package's name means: its site or its own files, in the project's version."""

import dataclasses
import functools
import re
from collections.abc import Callable

from docpeek.model import urls
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    UnresolvedName,
    has_flag,
)
from docpeek.packages.context import CandidateSite
from docpeek.packages.copies import Package
from docpeek.packages.ecosystems import (
    Ecosystem,
    Pin,
    choose_ecosystem,
    ecosystem_types,
    ecosystem_with_prefix,
)
from docpeek.packages.versioned_sites import VersionedSite, warn_of_version, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.settings.reading import Alias
from docpeek.sites.context import Context
from docpeek.sites.locations import NAME, ResolvedLocation
from docpeek.sites.registry import blame

# A name without a prefix: `httpx` or `@types/node`
_BARE_NAME = rf"(?:@{NAME}/)?{NAME}"
# What may follow a name: `@^3.1`, then a subpath or a page such as `/cors#options`
_AFTER_NAME = r"(?:@(?P<version>[\^~]?[\w.+!-]+)?)?(?:/(?P<place>.*))?"
_FALLBACK_SECONDS = 10


def open_name(
    location: str,
    context: Context,
    steps: list[str],
    *,
    as_package: bool = False,
    for_names: bool = False,
) -> ResolvedLocation:
    """Open a location of the form `[PREFIX:]NAME[@VERSION][/PLACE]`.

    `steps` collects a line for each thing that was consulted. With `as_package`, a bare name
    means the package's own files, and not its site. With `for_names`, it never means the documents
    in its repository.
    """
    prefix, kind, name, asked, place = _parse(location)
    if is_package := urls.is_package(location):
        context.policy.check(location)
    kinds = [kind] if kind else ecosystem_types(context)
    ecosystem = choose_ecosystem(name, asked, kinds, context, steps)
    if as_package and not is_package:
        return open_name(
            f"{ecosystem.prefix}:{location.removeprefix(f'{prefix}:')}", context, steps
        )
    with blame(ecosystem.prefix, location, "ecosystem"):
        if is_package and prefix == ecosystem.installed_prefix:
            package = _DocumentedPackage(ecosystem, name, VersionRequest(asked), context, steps)
            return package.open_installed()._replace(place=place)
        alias = None if is_package else alias_of(ecosystem, name, context)
        is_exact = alias or (is_package and ecosystem.has_sites)
        name = name if is_exact else ecosystem.package_for(name)
        pin = ecosystem.pin(name) if context.policy.installed else None
        wanted = _wanted_version(ecosystem, asked, pin, steps)
        package = _DocumentedPackage(ecosystem, (pin and pin.name) or name, wanted, context, steps)
        if is_package or not (alias or ecosystem.has_sites):
            if not is_package:
                context.policy.check(f"{ecosystem.prefix}:")
            files = package.open_files()._replace(place=place)
            return files if is_package or place or for_names else package.with_repository(files)
        said = f"{urls.public(alias.location)} ({alias.origin})" if alias else "none has that name"
        steps.append(f"Aliases: {said}")
        has_files = bool(ecosystem.processor) and not kind
        return package.open_site(alias, has_files=has_files, for_names=for_names)


def _parse(location: str) -> tuple[str, type[Ecosystem] | None, str, str, str]:
    """Return a location's prefix, that prefix's ecosystem, and its name, version and place."""
    prefix, colon, rest = location.partition(":")
    kind = ecosystem_with_prefix(prefix) if colon and prefix.isalnum() else None
    names = f"{kind.name_pattern}|{_BARE_NAME}" if kind else _BARE_NAME
    if not (parts := re.fullmatch(f"(?P<name>{names}){_AFTER_NAME}", rest if kind else location)):
        raise InvalidRequest(
            f"{location!r} is no URL, path or package name. The location comes first, "
            "then the term."
        )
    return prefix, kind, parts["name"], parts["version"] or "", parts["place"] or ""


def alias_of(ecosystem: Ecosystem, name: str, context: Context) -> Alias | None:
    """Return the user's alias for a name. One such as `crate:serde` goes before plain `serde`."""
    from packaging.utils import canonicalize_name

    aliases = {canonicalize_name(key): alias for key, alias in context.settings.aliases.items()}
    spellings = map(canonicalize_name, (f"{ecosystem.site_prefix}:{name}", name))
    return next(filter(None, map(aliases.get, spellings)), None)


def _wanted_version(
    ecosystem: Ecosystem, asked: str, pin: Pin | None, steps: list[str]
) -> VersionRequest:
    """Return the version that the location asks for, or else the project's."""
    if pin and not asked:
        wanted, origin = VersionRequest(pin.version, range=pin.range), f"from {pin.origin}"
    else:
        allowed = ecosystem.parse_range(asked) if asked.startswith(("^", "~")) else None
        wanted, origin = VersionRequest(asked, bool(asked), allowed), "as asked"
    said = f"{wanted.version or wanted.text}, {origin}" if wanted.text else "the project pins none"
    steps.append(f"Version: {said}")
    return wanted


class _DocumentedPackage(Package):
    """A package with the ways to open its documentation: a site, or else its repository."""

    def open_site(
        self, alias: Alias | None, *, has_files: bool, for_names: bool
    ) -> ResolvedLocation:
        """Open the alias's site, or else the first of the package's that opens.

        With `has_files`, the package's own files stand beside that, or in its place. So does its
        repository, where the site fails or is not of the version that is wanted.
        """
        ecosystem, wanted, steps = self.ecosystem, self.wanted, self.steps
        # A site may be known under a name that the package index gives to a stranger's package.
        # So a package is fetched only if a version of it is wanted, if its own metadata names the
        # site, or if no site is known at all. For a user's alias it never is.
        failure, is_known = None, bool(wanted.version or wanted.range or self.git_dependency)
        beside = _once(lambda: self.open_nearest(may_fetch=is_known and not alias))
        uses_repository, doubts = has_files and not (alias or for_names), list[Problem]()
        if alias and urls.is_repository(alias.location):
            from docpeek.packages.guides import open_alias

            return open_alias(self, alias.location, beside if has_files else None)
        if uses_repository and self.git_dependency:  # a site documents releases, and no commit
            if resolved := self._open_repository(beside, doubts):
                return resolved
            uses_repository = False
        candidates = (
            [CandidateSite(alias.location, alias.inventory, alias.folder)]
            if alias
            else ecosystem.doc_sites(self.name, wanted)
        )
        for candidate in candidates:
            is_known |= candidate.is_own
            try:
                site = VersionedSite(candidate, ecosystem, self.context, steps)
                resolved = with_version_match(site.open(wanted), wanted)
            except DocpeekError as error:
                steps.append(f"Site: {error}")
                failure = failure or error
                continue
            resolved = resolved._replace(open_package=beside if has_files else None)
            is_replaced = uses_repository and resolved.is_other_version
            if is_replaced and (better := self._open_repository(beside, doubts, resolved)):
                return better
            warn_of_version(resolved, [*site.doubts, *doubts])
            return resolved
        if not has_files:
            raise self._unresolved(failure) from failure
        files = self._fall_back(failure, may_fetch=(is_known or not failure) and not alias)
        better = self._open_repository(lambda: files, doubts) if uses_repository else None
        if failure or not better:
            reasons = [str(failure or f"No site is known for {self.name}.")]
            reasons += (each.message for each in doubts)
            origin = "its repository and the package itself" if better else "the package itself"
            message = f"{' '.join(reasons)} These results are from {origin}."
            self.context.query.warn(Problem("installed-fallback", message, files.site.root))
        return better or files

    def with_repository(self, files: ResolvedLocation) -> ResolvedLocation:
        """Return the files of a package that has no site, beside its repository's documents."""
        resolved = self._open_repository(lambda: files, failures := list[Problem]())
        for failure in failures:
            self.context.query.warn(dataclasses.replace(failure, code="installed-fallback"))
        return resolved or files

    def _open_repository(
        self,
        open_files: Callable[[], ResolvedLocation],
        failures: list[Problem],
        site: ResolvedLocation | None = None,
    ) -> ResolvedLocation | None:
        """Open the documents in the package's repository, if that has the version.

        `failures` gets the reason if the repository could not be read. `site` is the package's
        site of another version.
        """
        from docpeek.packages.guides import open_guides

        query = self.context.query
        try:
            query.extend(_FALLBACK_SECONDS)
            return open_guides(self, open_files, site)
        except DocpeekError as error:
            self.steps.append(f"Repository: {error}")
            if not isinstance(error, UnresolvedName):
                message = f"Its repository may have that version's guides. {error}"
                failures.append(Problem("other-version", message, error.location))
            return None
        finally:
            query.extend(_FALLBACK_SECONDS)  # waiting for git may have used up the deadline

    def _fall_back(self, failure: DocpeekError | None, *, may_fetch: bool) -> ResolvedLocation:
        """Open the package's files in place of its site."""
        self.context.query.extend(_FALLBACK_SECONDS)  # the site may have used up the deadline
        try:
            return self.open_nearest(may_fetch=may_fetch)
        except DocpeekError as error:
            self.steps.append(f"The package itself: {error}")
            # An index that fails does not make the name unknown.
            is_outage = isinstance(error, SiteUnavailable) and error.code != "offline"
            failure = failure or (error if is_outage else None)
            raise self._unresolved(failure) from failure or error

    def _unresolved(self, failure: DocpeekError | None) -> DocpeekError:
        """Return the error that lists all that was tried."""
        name, tried = self.name, "".join(f"\n- {step}" for step in self.steps)
        is_folder = self.context.policy.paths and (self.context.project / name).exists()
        advice = f"If you meant the folder, write ./{name}. Otherwise name" if is_folder else "Name"
        message = f"No documentation could be opened for {name!r}. What was tried:{tried}"
        if not (failure and failure.code == "offline"):
            message += f"\n{advice} its site with: docpeek source add {name} URL"
        if failure and not has_flag(failure.code, ProblemFlag.NO_SITE):
            return failure.reworded(message)  # a known site that is down is not an unknown name
        return UnresolvedName(message, name)


def _once(open_files: Callable[[], ResolvedLocation]) -> Callable[[], ResolvedLocation]:
    """Return a function that opens a package once, and then repeats its result or its error."""

    @functools.cache
    def outcome() -> ResolvedLocation | DocpeekError:
        try:
            return open_files()
        except DocpeekError as error:
            return error

    def repeat() -> ResolvedLocation:
        if isinstance(found := outcome(), DocpeekError):
            raise found
        return found

    return repeat
