"""Finding a package's release in its repository: the commit, the folder, and what confirms them."""

import contextlib
import math
import posixpath
import re
from typing import NamedTuple

from docpeek.model import urls
from docpeek.model.errors import SettingsError, SiteUnavailable, UnresolvedName
from docpeek.model.memo import lazy_pattern
from docpeek.packages import repository_files
from docpeek.packages.commits import Commit, commit_at, is_within, short_names
from docpeek.packages.context import PackageRef
from docpeek.packages.ecosystems import Ecosystem
from docpeek.packages.git import Remote
from docpeek.packages.repository_addresses import Repository
from docpeek.packages.versions import is_same_version
from docpeek.sites.registry import blame

# A tag's words and its version: `v1.2`, `kit@1.2.3-rc.1`, `rel_1_2_3` or `sub/v1.2.3`
_TAG = lazy_pattern(r"(?i)(.*?)(\d+(?:[._]\d+)+(?:[-._+]?[a-z][\w.+-]*)?|(?<=v)\d+)")
_USUAL_WORDS = {"v", "r", "rel", "release", "releases", "version", "tag", "tags", "parent"}
_TAGS_MAX = 3  # that are tried
_NEW_RELEASE_SECONDS = 600  # after which a list that lacks a release's tag is asked for again


class PackageCommit(NamedTuple):
    """Where a repository has one version of a package."""

    commit: Commit
    folder: str
    version: str  # empty if only a tag's name speaks for it
    guides: str | None  # the folder with its guides, which a monorepo may keep at its top


def find_release(
    ecosystem: Ecosystem,
    package: PackageRef,
    remote: Remote,
    repository: Repository,
    steps: list[str],
    *,
    is_sure: bool = False,
) -> PackageCommit:
    """Return the commit that is stated for a release, or else that of its tag.

    Raise `UnresolvedName` if there is neither. `is_sure` is as for `package_at`.
    """

    def at(commit: Commit) -> PackageCommit:
        return package_at(ecosystem, package.name, commit, repository.folder, is_sure=is_sure)

    if repository.ref:
        try:
            found = at(commit_at(remote, repository.ref)[0])
        except SiteUnavailable as error:
            if error.code != "not-found" or is_sure:
                raise
            steps.append(f"Commit: {error}")
        else:
            steps += [f"Commit: {found.commit.name}, as it is stated", _folder_step(found)]
            is_recorded = repository.is_fixed and not is_sure
            return found._replace(version=found.version or package.version * is_recorded)
    failure = UnresolvedName(f"{remote.url} has no tag for {package.name} {package.version}.")
    tags = _tags_of(package, remote, repository.folder, math.inf)
    tried = {}
    for tag, commit in tags or _tags_of(package, remote, repository.folder, _NEW_RELEASE_SECONDS):
        try:
            tried[tag] = at(Commit(remote, commit))
        except UnresolvedName as error:
            failure = error
        if tag in tried and is_same_version(tried[tag].version, package.version):
            break
    if not tried:
        raise failure
    tag, found = min(
        tried.items(), key=lambda each: not is_same_version(each[1].version, package.version)
    )
    steps += [f"Tag: {tag}, guessed from the version; {found.commit.name}", _folder_step(found)]
    return found


def _tags_of(
    package: PackageRef, remote: Remote, folder: str, age_max: float
) -> list[tuple[str, str]]:
    """Return the tags that may be a release's, with their commits. Those with its name go first."""
    own, refs = set(_words(f"{package.name} {folder}")) - _USUAL_WORDS, remote.refs(age_max)
    allowed = {*own, *_USUAL_WORDS, *_words(posixpath.basename(remote.url))}
    tags = [
        (-len(words & own), len(tag), tag)
        for tag in short_names(refs, "tags")
        if (parts := _TAG.fullmatch(tag))
        and is_same_version(version_in_tag(tag), package.version)
        and (words := set(_words(parts[1]))) <= allowed
    ]
    return [(tag, refs[f"refs/tags/{tag}"]) for *_, tag in sorted(tags)[:_TAGS_MAX]]


def version_in_tag(tag: str) -> str:
    """Return the version that a tag's name ends in, or ""."""
    parts = None if re.fullmatch(urls.COMMIT, tag) else _TAG.fullmatch(tag)
    return parts[2].replace("_", ".") if parts else ""


def package_at(
    ecosystem: Ecosystem, name: str, commit: Commit, stated: str, *, is_sure: bool = False
) -> PackageCommit:
    """Return the folder whose manifest has a package's name, looking first in the stated one.

    Raise `UnresolvedName` if the manifests all have other names, since the repository is then
    another package's. With `is_sure` the user has said that it is this one's.
    """

    def find() -> tuple[str, str, str | None] | None:
        for top in dict.fromkeys([stated, ""]):
            declared = declared_packages(ecosystem, commit, top, name)
            for folder, each in declared.items():
                if ecosystem.normalize(each.name) == ecosystem.normalize(name):
                    return folder, each.version, _guides(commit, folder)
        folder = stated if any(commit.below(stated)) else ""
        if (other := declared.get(folder)) and not is_sure:
            return None
        return folder, other.version if other else "", _guides(commit, folder)

    if not (found := commit.remember(f"{ecosystem.prefix}:{name} in {stated} {is_sure}", find)):
        raise UnresolvedName(f"No manifest of {commit.root()} has the name {name}.")
    return PackageCommit(commit, *found)


def declared_packages(
    ecosystem: Ecosystem, commit: Commit, top: str, name: str
) -> dict[str, PackageRef]:
    """Return by their folders the packages at and below a folder, those most like a name first."""
    choice = repository_files.manifests_of(ecosystem, commit, top, name)
    snapshot = commit.snapshot(top, f"{ecosystem.prefix} manifests for {name}", lambda: choice)
    found = {}
    folders = dict.fromkeys(map(posixpath.dirname, choice.paths))
    for folder in (each for each in folders if is_within(each, top)):
        # A template's manifest need not parse.
        with contextlib.suppress(SettingsError), blame(ecosystem.prefix, name, "ecosystem"):
            if (files := ecosystem.package_in(snapshot.top / folder)) and files.name:
                # Where a tool sets the version as it publishes, the manifest holds a placeholder.
                version = "" if re.match(r"0\.0\.0|(?!\d)", files.version) else files.version
                found[folder] = PackageRef(ecosystem.prefix, files.name, version)
    return found


def _guides(commit: Commit, folder: str) -> str | None:
    return repository_files.guides_in(commit, folder) or repository_files.guides_in(commit, "")


def _folder_step(found: PackageCommit) -> str:
    said = f"has version {found.version}" if found.version else "states no version"
    return f"Folder: {found.folder or 'the top'}, where the manifest {said}"


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())
