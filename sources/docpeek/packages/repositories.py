"""Opening `git+URL@REF`: the documents of a commit, and the source of the package in it.

Those are two sites. The documents' root is `git+URL@COMMIT/FOLDER`, and the source's has the
ecosystem's prefix after that, as in `git+URL@COMMIT/FOLDER/~pypi`. `/~` alone stands for
whichever package the folder has.
"""

import contextlib
import dataclasses
import functools
import posixpath
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from docpeek.fetching.reader import Reader
from docpeek.model import limits, urls
from docpeek.model.entries import SiteRecord
from docpeek.model.errors import (
    DocpeekError,
    InvalidRequest,
    Problem,
    ProcessorInavailability,
    SiteUnavailable,
    UnresolvedName,
)
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import some_of
from docpeek.packages import repository_files
from docpeek.packages.commits import Choice, Commit, Snapshot, commit_at
from docpeek.packages.context import PackageContext
from docpeek.packages.ecosystems import Ecosystem, ecosystem_types, ecosystem_with_prefix, record_of
from docpeek.packages.git import Remote
from docpeek.packages.releases import declared_packages, version_in_tag
from docpeek.packages.repository_addresses import Repository, parse_repository, plain_folder
from docpeek.sites.context import Context
from docpeek.sites.detection import detect
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.locations import ResolvedLocation
from docpeek.sites.registry import blame
from docpeek.sites.relocation import relocated
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.storage.index_file import IndexFile

_DOCUMENTS = "documents"
_SOURCE_PATH = lazy_pattern(r"(?P<folder>.*?)/~(?P<prefix>[a-z]*)(?:/(?P<page>.*))?")


def open_repository(
    location: str, context: Context, steps: list[str], *, for_names: bool = False
) -> ResolvedLocation:
    """Open a commit's documents, with its source beside them. `for_names` prefers the source."""
    repository, anchor = parse_location(location)
    remote = Remote(repository.url, context)
    given = f"{remote.location}@{repository.ref}/{repository.folder}".rstrip("/")
    try:
        commit, path = commit_at(remote, repository.ref)
        path = plain_folder(f"{repository.folder}/{path}")
    except SiteUnavailable as error:  # an index outlives the cache, which has the refs
        if not (index := error.code == "offline" and _index_of(given, context)):
            raise
        commit, path = commit_at(remote, parse_location(index.record.detection.root)[0].ref)
    steps += [f"Repository: {remote.url}", f"Commit: {commit.name}"]

    def source(folder: str, prefix: str = "") -> ResolvedLocation:
        link = f"{commit.root(folder)}/~{prefix}"
        if prefix and (kind := ecosystem_with_prefix(prefix)):
            site = open_source(commit, folder, kind(PackageContext(context, [])))
        elif index := _index_of(link, context):
            site = site_of(index, context)
        else:
            site = open_source(commit, *_package_at(commit, folder))
        steps.append(f"Source: {site.root}")
        tagged = version_in_tag(repository.ref)  # a branch may be ahead of its manifest
        return ResolvedLocation(site, link, version_found=tagged and (site.version or tagged))

    if parts := _SOURCE_PATH.fullmatch(f"/{path}"):
        place = quote(parts["page"] or "", "/=@$") + anchor
        return source(parts["folder"][1:], parts["prefix"])._replace(place=place)
    is_known = commit.cached(path, _DOCUMENTS) or _index_of(commit.root(path), context)
    is_page = not is_known and path in commit.files and not commit.files[path].is_submodule
    folder = repository.folder if is_page else path
    if for_names:
        with contextlib.suppress(UnresolvedName):
            return source(folder)
    try:
        site = open_documents(commit, folder)
    except ProcessorInavailability:
        with contextlib.suppress(UnresolvedName):
            return source(folder)._replace(given=given)
        raise
    steps.append(f"Documents: {site.root} ({site.record.processor})")
    place = (is_page and urls.relative(site.root, commit.root(path))) or ""
    return ResolvedLocation(
        site,
        given,
        place + anchor,
        version_found=version_in_tag(repository.ref) * for_names,
        open_package=functools.partial(source, folder),
    )


def parse_location(location: str) -> tuple[Repository, str]:
    """Return the repository that a location names, and its anchor with the `#`, if it has one."""
    limits.LOCATION.check(len(location), "The location")
    written, mark, fragment = location.strip().partition("#")
    repository = parse_repository(written)
    if not repository or re.search(r"[\x00-\x1f\x7f]", location):
        raise InvalidRequest("Write a repository as git+URL@REF: git+https://host/owner/name@v1.2")
    if repository.ref and not re.match("(subdirectory|egg)=", fragment):
        return repository, mark + fragment
    return parse_repository(location) or repository, ""


def open_documents(commit: Commit, folder: str, version: str = "") -> Site:
    """Open the documents below a commit's folder. They describe `version`, if that is known."""
    context, root = commit.context, commit.root(folder)

    def with_version(record: SiteRecord) -> SiteRecord:
        found = dataclasses.replace(record.detection, version=version)
        return dataclasses.replace(record, detection=found)

    if index := _index_of(root, context):
        return site_of(index, context, with_version(index.record))
    choose = functools.partial(repository_files.documents_in, commit, folder)
    snapshot = _snapshot(commit, folder, _DOCUMENTS, choose, root)
    build = functools.partial(_detect, commit, folder, snapshot)
    key = f"site {root} {context.processor}"
    detected = context.reader().derivation(key, root, build, SiteRecord.from_data).get()
    return LiveSite(context, with_version(detected.value))


def open_source(commit: Commit, folder: str, ecosystem: Ecosystem) -> Site:
    """Open the code of the package in a commit's folder."""
    context, root = commit.context, f"{commit.root(folder)}/~{ecosystem.prefix}"
    if index := _index_of(root, context):
        return site_of(index, context)
    choose = functools.partial(repository_files.source_of, ecosystem, commit, folder)
    snapshot = _snapshot(commit, folder, f"{ecosystem.prefix} source", choose, root)
    with blame(ecosystem.prefix, root, kind="ecosystem"):
        files = ecosystem.package_in(snapshot.top / folder)
    if not (files and files.details):
        raise UnresolvedName(f"{commit.root(folder)} holds no package's source.", root)
    files = files._replace(
        name=files.name or _name_of(commit, folder),
        evidence="git fetched it",
        details={**files.details, "checkout": str(snapshot.top)},
    )
    record = dataclasses.replace(record_of(ecosystem, files, root), private=snapshot.is_private)
    return LiveSite(context, record)


def _index_of(location: str, context: Context) -> "IndexFile | None":
    """Return what `docpeek index` stored for a location itself, and not for a folder above it."""
    index, page = find_index(location, context, None) or (None, "")
    return None if page else index


def _snapshot(
    commit: Commit, folder: str, purpose: str, choose: Callable[[], Choice], root: str
) -> Snapshot:
    """Return a snapshot of a folder that exists, and warn of the files that it lacks."""
    if folder and not commit.cached(folder, purpose) and not any(commit.below(folder)):
        from difflib import get_close_matches

        near = get_close_matches(folder, {posixpath.dirname(p) for p in commit.files} - {""}, 5, 0)
        advice = f"The nearest folders are: {some_of(near)}." if near else "Leave the folder out."
        raise SiteUnavailable(f"{commit.root()} has no {folder!r}. {advice}", root, "not-found")
    snapshot = commit.snapshot(folder, purpose, choose)
    if unread := some_of([f"{path} ({cause})" for path, cause in snapshot.unread.items()]):
        message = f"These files of {root} were not searched: {unread}."
        commit.context.query.warn(Problem("unread-files", message, root))
    return snapshot


def _detect(commit: Commit, folder: str, snapshot: Snapshot, reader: Reader) -> dict[str, Any]:
    """Return the plain data of the record of a snapshot's documents."""
    top, path, root = urls.from_path(snapshot.top), snapshot.top / folder, commit.root(folder)
    # Code that the documents name lies beside them, and must not make the folder a package.
    usual = [None] if (path / "index.html").exists() else ["markdown", "html"]
    chosen = [commit.context.processor] if commit.context.processor else usual
    for processor in chosen if path.exists() else ():  # no folder is made for no files
        with contextlib.suppress(ProcessorInavailability):
            record = detect(f"{urls.from_path(path)}/", processor, reader.within(top))
            if urls.relative(top, record.detection.root) is not None:
                record = dataclasses.replace(record, private=snapshot.is_private)
                return relocated(record, snapshot.top, commit.root()).as_data()
    message = f"{root} holds no documents that docpeek can read. Give another folder or ref."
    raise ProcessorInavailability(message, root)


def _package_at(commit: Commit, folder: str) -> tuple[str, Ecosystem]:
    """Return the package that a folder stands for: its own, else the only or the eponymous one."""
    lent = PackageContext(commit.context, [])
    key, name = f"packages in {folder}", _name_of(commit, folder)
    found = commit.remember(key, lambda: _packages_below(commit, folder, name, lent))
    own = [each for each in found if each[0] == folder]
    named = [each for each in found if re.split("[/:]", each[2])[-1].lower() == name.lower()]
    for inner, prefix, _ in own or named or found[: len(found) == 1]:
        if kind := ecosystem_with_prefix(prefix):
            return inner, kind(lent)
    if not found:
        raise UnresolvedName(f"{commit.root(folder)} holds no package's source.")
    raise DocpeekError(
        f"It holds several packages. Choose one with #subdirectory=FOLDER: "
        f"{some_of([each[0] for each in found], 10)}.",
        commit.root(folder),
        "several-sites",
    )


def _packages_below(
    commit: Commit, folder: str, name: str, lent: PackageContext
) -> list[tuple[str, str, str]]:
    """Return the folder, prefix and name of the packages in the language with the most files."""
    paths = list(commit.below(folder))
    kinds = [kind for kind in ecosystem_types(commit.context) if kind.package_files]
    counts = {k: sum(map(bool, map(re.compile(k.package_files).fullmatch, paths))) for k in kinds}
    kinds = sorted(filter(counts.get, kinds), key=lambda kind: -counts[kind])
    kinds.sort(key=lambda kind: not set(kind.package_manifests) & set(paths))
    for kind in kinds:
        declared = declared_packages(kind(lent), commit, folder, name)
        if found := [(inner, kind.prefix, each.name) for inner, each in declared.items()]:
            return found
    return [(folder, kind.prefix, name) for kind in kinds[:1]]  # Python needs no manifest


def _name_of(commit: Commit, folder: str) -> str:
    return posixpath.basename(folder or commit.remote.url).removesuffix(".git")
