"""Opening what a package's name means: its site or its own files, in the project's version."""

import functools
import re
from dataclasses import dataclass

from docpeek.fetching.cache import digest
from docpeek.model import urls
from docpeek.model.entries import Detection, SiteRecord
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    UnresolvedName,
    has_flag,
)
from docpeek.packages.context import CandidateSite, PackageRef
from docpeek.packages.ecosystems import (
    Ecosystem,
    PackageFiles,
    Pin,
    choose_ecosystem,
    ecosystem_types,
    ecosystem_with_prefix,
)
from docpeek.packages.versioned_sites import VersionedSite, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.settings.reading import Alias
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import NAME, ResolvedLocation
from docpeek.sites.registry import blame
from docpeek.sites.site import Site

# A name without a prefix: `httpx` or `@types/node`
_BARE_NAME = rf"(?:@{NAME}/)?{NAME}"
# What may follow a name: `@^3.1`, then a subpath or a page such as `/cors#options`
_AFTER_NAME = r"(?:@(?P<version>[\^~]?[\w.+!-]+)?)?(?:/(?P<place>.*))?"
_FALLBACK_SECONDS = 10


def open_name(
    location: str, context: Context, steps: list[str], *, as_package: bool = False
) -> ResolvedLocation:
    """Open a location of the form `[PREFIX:]NAME[@VERSION][/PLACE]`.

    `steps` collects a line for each thing that was consulted. With `as_package`, a bare name
    means the package's own files, and not its site.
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
        alias = None if is_package else _alias(ecosystem, name, context)
        is_exact = alias or (is_package and ecosystem.has_sites)
        name = name if is_exact else ecosystem.package_for(name)
        pin = ecosystem.pin(name) if context.policy.installed else None
        wanted = _wanted_version(ecosystem, asked, pin, steps)
        package = _Package(ecosystem, (pin and pin.name) or name, wanted, context, steps)
        if is_package or not (alias or ecosystem.has_sites):
            if not is_package:
                context.policy.check(f"{ecosystem.prefix}:")
            return package.open_files()._replace(place=place)
        said = f"{urls.public(alias.location)} ({alias.origin})" if alias else "none has that name"
        steps.append(f"Aliases: {said}")
        return package.open_site(alias, has_files=bool(ecosystem.processor) and not kind)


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


def _alias(ecosystem: Ecosystem, name: str, context: Context) -> Alias | None:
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

    def open_site(self, alias: Alias | None, *, has_files: bool) -> ResolvedLocation:
        """Open the alias's site, or else the first of the package's that opens.

        With `has_files`, the package's own files stand beside that, or in its place.
        """
        ecosystem, wanted = self.ecosystem, self.wanted
        candidates = (
            [CandidateSite(alias.location, alias.inventory, alias.folder)]
            if alias
            else ecosystem.doc_sites(self.name, wanted)
        )
        # A site may be known under a name that the package index gives to a stranger's package.
        # So a package is fetched only if a version of it is wanted, if its own metadata names the
        # site, or if no site is known at all. For a user's alias it never is.
        failure, is_known = None, bool(wanted.version or wanted.range)
        for candidate in candidates:
            is_known |= candidate.is_own
            try:
                site = VersionedSite(candidate, ecosystem, self.context, self.steps)
                resolved = with_version_match(site.open(wanted), wanted, self.context)
            except DocpeekError as error:
                self.steps.append(f"Site: {error}")
                failure = failure or error
            else:
                beside = functools.partial(self._open_nearest, may_fetch=is_known and not alias)
                return resolved._replace(open_package=beside if has_files else None)
        if not has_files:
            raise self._unresolved(failure) from failure
        return self._fall_back(failure, may_fetch=(is_known or not failure) and not alias)

    def _fall_back(self, failure: DocpeekError | None, *, may_fetch: bool) -> ResolvedLocation:
        """Open the package's files in place of its site, with a warning."""
        query = self.context.query
        query.extend(_FALLBACK_SECONDS)  # waiting for the site may have used up the deadline
        try:
            resolved = self._open_nearest(may_fetch=may_fetch)
        except DocpeekError as error:
            self.steps.append(f"The package itself: {error}")
            # An index that fails does not make the name unknown.
            is_outage = isinstance(error, SiteUnavailable) and error.code != "offline"
            failure = failure or (error if is_outage else None)
            raise self._unresolved(failure) from failure or error
        reason = str(failure or f"No site is known for {self.name}.")
        message = f"{reason} These results are from the package itself."
        query.warn(Problem("installed-fallback", message, resolved.site.root))
        return resolved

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

    def _record(self, files: PackageFiles, prefix: str) -> SiteRecord:
        """Return the record with which the ecosystem's processor reads a package's files."""
        root = f"{prefix}:{files.name}@{files.version}"
        detection = Detection(root, files.evidence, files.name, files.version, files.details)
        ecosystem = self.ecosystem
        return SiteRecord(
            ecosystem.processor,
            detection,
            has_shortcut=ecosystem.has_shortcut,
            has_page_list=ecosystem.has_page_list,
        )

    def _resolved(self, site: Site, wanted: VersionRequest) -> ResolvedLocation:
        """Return a package's files as a resolved location, which says how near its version is."""
        self.steps.append(f"Package: {site.root}; {site.record.detection.evidence}")
        if not re.match(r"v?\d", wanted.version):  # a range or a tag, which its client has judged
            wanted = VersionRequest()
        found = site.record.detection
        files = PackageFiles(found.project, found.version, found.evidence, found.details)
        related = functools.partial(self.ecosystem.related, files)
        resolved = ResolvedLocation(site, site.root, related=related)
        return with_version_match(resolved, wanted, site.context)


def _copy_identity(record: SiteRecord) -> object:
    """Return what tells one copy of a package from another: its metadata file or its folder."""
    details = record.detection.details
    return details.get("metadata") or details.get("folder") or dict(details)
