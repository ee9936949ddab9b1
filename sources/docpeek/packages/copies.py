"""Opening a package's own files: the project's copy, a release, or a locked commit."""

import functools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from docpeek.fetching.cache import digest
from docpeek.model.entries import SiteRecord
from docpeek.model.errors import DocpeekError, SiteUnavailable, UnresolvedName
from docpeek.model.memo import lazy
from docpeek.packages.context import PackageRef
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, files_of, record_of
from docpeek.packages.repository_addresses import Repository
from docpeek.packages.versioned_sites import warn_of_version, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import ResolvedLocation
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.packages.releases import PackageCommit


@dataclass(frozen=True)
class Package:
    """A package whose ecosystem and wanted version are known, and the ways to open its files."""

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

    @lazy
    def git_dependency(self) -> Repository | None:
        """The repository from which the project takes the package, unless a version is asked."""
        is_meant = self.context.policy.installed and not self.wanted.is_asked
        return self.ecosystem.git_dependency(self.name) if is_meant else None

    def commit_of(self, locked: Repository) -> "PackageCommit":
        """Return the package at the commit that the project has locked, or at its ref."""
        from docpeek.packages.commits import commit_at
        from docpeek.packages.git import Remote
        from docpeek.packages.releases import package_at

        commit = commit_at(remote := Remote(locked.url, self.context), locked.ref)[0]
        said = "which the project has locked"
        if commit.name != locked.ref:
            said = f"where {locked.ref or 'HEAD'} is now, since the project has locked none"
        if (step := f"Commit: {commit.name}, {said}") not in self.steps:
            self.steps.extend([f"Repository: {remote.url}, from which the project takes it", step])
        return package_at(self.ecosystem, self.name, commit, locked.folder, is_sure=True)

    def open_nearest(self, *, may_fetch: bool) -> ResolvedLocation:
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
        if self.git_dependency:
            return self._open_commit(self.git_dependency)
        source = digest(ecosystem.index_for(name, wanted))  # an index's address may hold a token

        def stored(root: str, record: SiteRecord | None = None) -> Site | None:
            """Return the stored index with this root, if it was made from the same source."""
            index, _ = find_index(root, context, None) or (None, "")
            # One that watches files was made from some project's copy. Older ones name no source.
            if not index or index.local_fingerprints:
                return None
            origin, policy = index.record.detection.details.get("source"), context.policy
            if policy.logins or (policy.installed and index.facts.is_imported):
                is_same = origin in (source, None)
            else:  # it may be private, so a team's server must first have fetched the release
                is_same = bool(record) and origin == source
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
        from docpeek.packages.repositories import open_source

        try:
            commit, folder, *_ = self.commit_of(locked)
            return self._resolved(open_source(commit, folder, self.ecosystem), VersionRequest())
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


def _copy_identity(record: SiteRecord) -> object:
    """Return what tells one copy of a package from another: its metadata file or its folder."""
    details = record.detection.details
    return details.get("metadata") or details.get("folder") or dict(details)
