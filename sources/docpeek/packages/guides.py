"""Opening the guides that a package's repository has of one version."""

from collections.abc import Callable

from docpeek.model.errors import DocpeekError, ProcessorInavailability, UnresolvedName
from docpeek.packages.commits import is_within
from docpeek.packages.context import PackageRef
from docpeek.packages.copies import Package
from docpeek.packages.ecosystems import files_of
from docpeek.packages.git import PATIENCE_SECONDS, Remote
from docpeek.packages.releases import PackageCommit, find_release
from docpeek.packages.repositories import open_documents, open_repository, parse_location
from docpeek.packages.versioned_sites import warn_of_version, with_version_match
from docpeek.packages.versions import VersionRequest
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.locations import ResolvedLocation

OpenFiles = Callable[[], ResolvedLocation]


def open_guides(
    package: Package, open_files: OpenFiles, site: ResolvedLocation | None
) -> ResolvedLocation:
    """Open the documents at a locked commit, or else of the release that the files are.

    `site` is the package's site of another version. It stays if the repository has no guides.
    """
    ecosystem, wanted, steps = package.ecosystem, package.wanted.version, package.steps
    if locked := package.git_dependency:
        found = package.commit_of(locked)
        return _documents(found, open_files, site, steps)._replace(
            version_wanted=wanted,
            version_found=found.version or wanted * locked.is_fixed,
            version_match="exact" if locked.is_fixed else "unknown",
        )
    try:
        copy = open_files()
    except DocpeekError as error:  # searching the package will say so too
        raise UnresolvedName("the package's metadata could not be read") from error
    files = files_of(copy.site.record)
    is_read = not isinstance(copy.site, ImportedSite)  # whose details are another machine's
    if not (repository := is_read and ecosystem.repository(files)):
        raise UnresolvedName("the package names none")
    version = wanted if copy.version_match == "nearest" else files.version
    if version != files.version:
        repository = repository._replace(ref="")
    steps.append(f"Repository: {repository.url}, from the package's metadata")
    remote = Remote(repository.url, package.context, PATIENCE_SECONDS)
    release = PackageRef(ecosystem.prefix, files.name, version)
    found = find_release(ecosystem, release, remote, repository, steps)
    return _matched(_documents(found, open_files, site, steps), version)


def open_alias(package: Package, location: str, open_files: OpenFiles | None) -> ResolvedLocation:
    """Open the repository that the user gave the name. Without a ref, the version's tag."""
    repository, version, steps = parse_location(location)[0], package.wanted.version, package.steps
    if not version:
        return open_repository(location, package.context, steps)
    release = PackageRef(package.ecosystem.prefix, package.name, version)
    remote = Remote(repository.url, package.context)
    found = find_release(package.ecosystem, release, remote, repository, steps, is_sure=True)
    return _matched(_documents(found, open_files, None, steps), version)


def _documents(
    found: PackageCommit, files: OpenFiles | None, site: ResolvedLocation | None, steps: list[str]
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
    steps.append(f"Documents: {documents.root}")
    if site and not found.guides:
        beside = [site.site.root]
        warn_of_version(site)
    return ResolvedLocation(documents, documents.root, open_package=files, related=lambda _: beside)


def _matched(resolved: ResolvedLocation, version: str) -> ResolvedLocation:
    resolved = with_version_match(resolved, VersionRequest(version))
    warn_of_version(resolved)
    return resolved
