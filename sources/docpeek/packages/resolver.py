"""Opening what a package's name means: its site or its own files, in the project's version."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from docpeek.fetching.cache import digest
from docpeek.model import urls
from docpeek.model.entries import SiteRecord
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    UnresolvedName,
    has_flag,
)
from docpeek.model.memo import lazy
from docpeek.packages.context import CandidateSite, PackageRef
from docpeek.packages.ecosystems import (
    Ecosystem,
    PackageFiles,
    Pin,
    choose_ecosystem,
    ecosystem_types,
    ecosystem_with_prefix,
    files_of,
    record_of,
)
from docpeek.packages.repository_addresses import Repository
from docpeek.packages.versioned_sites import VersionedSite, warn_of_version, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.settings.reading import Alias
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import NAME, ResolvedLocation
from docpeek.sites.registry import blame
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.packages.guides import Guides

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
            package = _Package(ecosystem, name, VersionRequest(asked), context, steps)
            return package.open_installed()._replace(place=place)
        alias = None if is_package else alias_of(ecosystem, name, context)
        is_exact = alias or (is_package and ecosystem.has_sites)
        name = name if is_exact else ecosystem.package_for(name)
        pin = ecosystem.pin(name) if context.policy.installed else None
        wanted = _wanted_version(ecosystem, asked, pin, steps)
        package = _Package(ecosystem, (pin and pin.name) or name, wanted, context, steps)
        if is_package or not (alias or ecosystem.has_sites):
            if not is_package:
                context.policy.check(f"{ecosystem.prefix}:")
            files = package.open_files()._replace(place=place)
            is_plain = is_package or place or for_names
            return files if is_plain else package.open_repository(lambda: files, []) or files
        said = f"{urls.public(alias.location)} ({alias.origin})" if alias else "none has that name"
        steps.append(f"Aliases: {said}")
        has_files = bool(ecosystem.processor) and not kind
        return package.open_site(alias, has_files=has_files, for_names=for_names)


def open_release(ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context) -> Site:
    """Open the files of a package's version, or of the latest in a range."""
    return _Package(ecosystem, name, wanted, context, []).open_files().site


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


@dataclass(frozen=True)
class _Package:
    """A package whose ecosystem and wanted version are known, and the ways to open it."""

    ecosystem: Ecosystem
    name: str
    wanted: VersionRequest
    context: Context
    steps: list[str]

    def open_installed(self) -> ResolvedLocation:
        """Open the project's copy, and fetch nothing. This is what `installed:NAME` means."""
        ecosystem, name, version = self.ecosystem, self.name, self.wanted.version
        prefix = ecosystem.installed_prefix
        try:
            files = ecosystem.standard(name) or ecosystem.installed(name, VersionRequest())
            if version not in ("", files.version):
                raise UnresolvedName(
                    f"the project has version {files.version}. Leave the version out, or write "
                    f"{ecosystem.prefix}:{name}@{version}"
                )
        except UnresolvedName as reason:
            indexed = find_index(f"{prefix}:{name}@{version}", self.context, None)
            if indexed and indexed[0].facts.is_imported:  # it was installed on another machine
                return self._resolved(site_of(indexed[0], self.context), self.wanted)
            location = str(PackageRef(prefix, name, version))
            raise UnresolvedName(f"{location} cannot be read: {reason}.", location) from None
        return self._resolved(self._site_of_copy(files, prefix), VersionRequest(files.version))

    def open_files(self) -> ResolvedLocation:
        """Open the wanted version: the project's copy if it is that one, else a release."""
        files = self._installed_copy()
        if files and self.wanted.admits(files.version):
            return self._resolved(self._site_of_copy(files, self.ecosystem.prefix), self.wanted)
        return self._open_release()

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
        failure, is_known = None, bool(wanted.version or wanted.range or self._git_dependency)
        beside = _once(lambda: self._open_nearest(may_fetch=is_known and not alias))
        uses_repository, doubts = has_files and not (alias or for_names), list[Problem]()
        if alias and urls.is_repository(alias.location):
            return self._guides.of_alias(alias.location, beside if has_files else None)
        if uses_repository and self._git_dependency:  # a site documents releases, and no commit
            if resolved := self.open_repository(beside, doubts):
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
            if is_replaced and (better := self.open_repository(beside, doubts, resolved)):
                return better
            warn_of_version(resolved, [*site.doubts, *doubts])
            return resolved
        if not has_files:
            raise self._unresolved(failure) from failure
        files = self._fall_back(failure, may_fetch=(is_known or not failure) and not alias)
        better = self.open_repository(lambda: files, doubts) if uses_repository else None
        if failure or not better:
            reasons = [str(failure or f"No site is known for {self.name}.")]
            reasons += (each.message for each in doubts)
            origin = "its repository and the package itself" if better else "the package itself"
            message = f"{' '.join(reasons)} These results are from {origin}."
            self.context.query.warn(Problem("installed-fallback", message, files.site.root))
        return better or files

    def open_repository(
        self,
        open_files: Callable[[], ResolvedLocation],
        failures: list[Problem],
        site: ResolvedLocation | None = None,
    ) -> ResolvedLocation | None:
        """Open the documents in the package's repository, if that has the version.

        `failures` gets the reason if the repository could not be read. `site` is the package's
        site of another version.
        """
        query = self.context.query
        try:
            query.extend(_FALLBACK_SECONDS)
            return self._guides.of_release(self._git_dependency, open_files, site)
        except DocpeekError as error:
            self.steps.append(f"Repository: {error}")
            if not isinstance(error, UnresolvedName):
                message = f"Its repository may have that version's guides. {error}"
                failures.append(Problem("other-version", message, error.location))
            return None
        finally:
            query.extend(_FALLBACK_SECONDS)  # waiting for git may have used up the deadline

    @property
    def _guides(self) -> "Guides":
        from docpeek.packages.guides import Guides

        return Guides(self.ecosystem, self.name, self.wanted, self.context, self.steps)

    @lazy
    def _git_dependency(self) -> Repository | None:
        """The repository from which the project takes the package, unless a version is asked."""
        is_meant = self.context.policy.installed and not self.wanted.is_asked
        return self.ecosystem.git_dependency(self.name) if is_meant else None

    def _fall_back(self, failure: DocpeekError | None, *, may_fetch: bool) -> ResolvedLocation:
        """Open the package's files in place of its site."""
        self.context.query.extend(_FALLBACK_SECONDS)  # the site may have used up the deadline
        try:
            return self._open_nearest(may_fetch=may_fetch)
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

    def _open_nearest(self, *, may_fetch: bool) -> ResolvedLocation:
        """Open the wanted version, or else whichever is installed."""
        standard = self.context.policy.installed and self.ecosystem.standard(self.name)
        files = standard or self._installed_copy()
        if may_fetch and not standard and not (files and self.wanted.admits(files.version)):
            try:
                return self._open_release()
            except DocpeekError as error:
                if not files:
                    raise
                self.steps.append(f"Package: {error}")
        if not files:
            raise UnresolvedName(f"{self.name} is not installed in the project.", self.name)
        prefix = self.ecosystem.installed_prefix or self.ecosystem.prefix
        return self._resolved(self._site_of_copy(files, prefix), self.wanted)

    def _installed_copy(self) -> PackageFiles | None:
        if not self.context.policy.installed:
            return None
        try:
            return self.ecosystem.installed(self.name, self.wanted)
        except UnresolvedName:
            return None

    def _site_of_copy(self, files: PackageFiles, prefix: str) -> Site:
        """Open the project's copy, through a stored index only if that was made from this copy.

        Another project's package of the same name and version may be a fork, or a stranger's.
        """
        record = self._record(files, prefix)
        indexed = find_index(record.detection.root, self.context, record.processor)
        if indexed and _copy_identity(indexed[0].record) == _copy_identity(record):
            return site_of(indexed[0], self.context, record)
        return LiveSite(self.context, record)

    def _open_release(self) -> ResolvedLocation:
        """Open a release from the project's package index: a stored index of it, or its files."""
        ecosystem, name, wanted, context = self.ecosystem, self.name, self.wanted, self.context
        if self._git_dependency:
            return self._open_commit(self._git_dependency)
        source = digest(ecosystem.index_for(name, wanted))  # an index's address may hold a token

        def stored(root: str, record: SiteRecord | None = None) -> Site | None:
            """Return the stored index with this root, if it was made from the same source."""
            index, _ = find_index(root, context, None) or (None, "")
            # One that watches files was made from some project's copy. Older ones name no source.
            if not index or index.local_fingerprints:
                return None
            is_same = index.record.detection.details.get("source", source) == source
            return site_of(index, context, record) if is_same else None

        key = f"{ecosystem.prefix}:{name}@{wanted.version}"
        # Without a version, a project's own range decides, which is another in each project.
        is_fixed = wanted.version or not (context.policy.installed and ecosystem.pin(name))
        if not (site := stored(key) if is_fixed else None):
            files = ecosystem.fetch(name, wanted)
            files = files._replace(details={**files.details, "source": source})
            record = self._record(files, ecosystem.prefix)
            site = stored(record.detection.root, record) or LiveSite(context, record)
        return self._resolved(site, wanted)._replace(given=key if is_fixed else site.root)

    def _open_commit(self, locked: Repository) -> ResolvedLocation:
        """Open the source of a git dependency that is not installed."""
        try:
            return self._resolved(self._guides.source_at(locked), VersionRequest())
        except (SiteUnavailable, UnresolvedName) as error:
            raise UnresolvedName(
                f"The project takes {self.name} from a repository, so an index's package of that "
                f"name would be a stranger's. {error} Or install the project's dependencies.",
                self.name,
            ) from error

    def _record(self, files: PackageFiles, prefix: str) -> SiteRecord:
        return record_of(self.ecosystem, files, f"{prefix}:{files.name}@{files.version}")

    def _resolved(self, site: Site, wanted: VersionRequest) -> ResolvedLocation:
        """Return a package's files as a resolved location, which says how near its version is."""
        self.steps.append(f"Package: {site.root}; {site.record.detection.evidence}")
        if not re.match(r"v?\d", wanted.version):  # a range or a tag, which its client has judged
            wanted = VersionRequest()
        related = functools.partial(self.ecosystem.related, files_of(site.record))
        resolved = with_version_match(ResolvedLocation(site, site.root, related=related), wanted)
        warn_of_version(resolved)
        return resolved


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


def _copy_identity(record: SiteRecord) -> object:
    """Return what tells one copy of a package from another: its metadata file or its folder."""
    details = record.detection.details
    return details.get("metadata") or details.get("folder") or dict(details)
