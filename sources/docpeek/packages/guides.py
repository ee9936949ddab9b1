"""Opening what a package's repository has of one version: its guides, or its source."""

from collections.abc import Callable
from typing import NamedTuple

from docpeek.model.errors import DocpeekError, ProcessorInavailability, UnresolvedName
from docpeek.packages.commits import commit_at, is_within
from docpeek.packages.context import PackageRef
from docpeek.packages.ecosystems import Ecosystem, files_of
from docpeek.packages.git import Remote
from docpeek.packages.releases import PackageCommit, find_release, package_at
from docpeek.packages.repositories import (
    open_documents,
    open_repository,
    open_source,
    parse_location,
)
from docpeek.packages.repository_addresses import Repository
from docpeek.packages.versioned_sites import warn_of_version, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.locations import ResolvedLocation
from docpeek.sites.site import Site

PATIENCE_SECONDS = 8  # for a repository that the user did not name to list its tags

OpenFiles = Callable[[], ResolvedLocation]


class Guides(NamedTuple):
    """A package whose repository is to be read."""

    ecosystem: Ecosystem
    name: str
    wanted: VersionRequest
    context: Context
    steps: list[str]

    def of_release(
        self, locked: Repository | None, open_files: OpenFiles, site: ResolvedLocation | None
    ) -> ResolvedLocation:
        """Open the documents at a locked commit, or else of the release that the files are.

        `site` is the package's site of another version. It stays if the repository has no guides.
        """
        if locked:
            found = self._at(locked)
            resolved = self._documents(found, open_files, site)
            return resolved._replace(
                version_wanted=self.wanted.version,
                version_found=found.version or self.wanted.version * locked.is_fixed,
                version_match="exact" if locked.is_fixed else "unknown",
            )
        try:
            package = open_files()
        except DocpeekError as error:  # searching the package will say so too
            raise UnresolvedName("the package's metadata could not be read") from error
        files = files_of(package.site.record)
        is_read = not isinstance(package.site, ImportedSite)  # whose details are another machine's
        if not (repository := is_read and self.ecosystem.repository(files)):
            raise UnresolvedName("the package names none")
        version = self.wanted.version if package.version_match == "nearest" else files.version
        if version != files.version:
            repository = repository._replace(ref="")
        self.steps.append(f"Repository: {repository.url}, from the package's metadata")
        remote = Remote(repository.url, self.context, PATIENCE_SECONDS)
        release = PackageRef(self.ecosystem.prefix, files.name, version)
        found = find_release(self.ecosystem, release, remote, repository, self.steps)
        return self._matched(self._documents(found, open_files, site), version)

    def of_alias(self, location: str, open_files: OpenFiles | None) -> ResolvedLocation:
        """Open the repository that the user gave the name. Without a ref, the version's tag."""
        repository, version = parse_location(location)[0], self.wanted.version
        if not version:
            return open_repository(location, self.context, self.steps)
        release = PackageRef(self.ecosystem.prefix, self.name, version)
        remote = Remote(repository.url, self.context)
        found = find_release(self.ecosystem, release, remote, repository, self.steps, is_sure=True)
        return self._matched(self._documents(found, open_files, None), version)

    def source_at(self, locked: Repository) -> Site:
        """Open the code of a git dependency."""
        found = self._at(locked)
        return open_source(found.commit, found.folder, self.ecosystem)

    def _at(self, locked: Repository) -> PackageCommit:
        """Return the package at the commit that the project has locked, or at its ref."""
        commit = commit_at(remote := Remote(locked.url, self.context), locked.ref)[0]
        said = "which the project has locked"
        if commit.name != locked.ref:
            said = f"where {locked.ref or 'HEAD'} is now, since the project has locked none"
        if (step := f"Commit: {commit.name}, {said}") not in self.steps:
            self.steps.extend([f"Repository: {remote.url}, from which the project takes it", step])
        return package_at(self.ecosystem, self.name, commit, locked.folder, is_sure=True)

    def _documents(
        self, found: PackageCommit, open_files: OpenFiles | None, site: ResolvedLocation | None
    ) -> ResolvedLocation:
        """Open a package's folder, with its guides beside it if they lie elsewhere."""
        shared = found.guides if found.guides and not is_within(found.guides, found.folder) else ""
        try:
            documents = open_documents(found.commit, found.folder, found.version)
            beside = [found.commit.root(shared)] if shared else []
        except ProcessorInavailability:  # it has not even a README
            if not shared:
                raise
            documents, beside = open_documents(found.commit, shared, found.version), []
        self.steps.append(f"Documents: {documents.root}")
        if site and not found.guides:
            beside = [site.site.root]
            warn_of_version(site)
        return ResolvedLocation(
            documents, documents.root, open_package=open_files, related=lambda terms: beside
        )

    def _matched(self, resolved: ResolvedLocation, version: str) -> ResolvedLocation:
        resolved = with_version_match(resolved, VersionRequest(version))
        warn_of_version(resolved)
        return resolved
