"""Opening a package itself: the project's copy, or one from the index."""

import dataclasses
from typing import Any

from docpeek.fetching.cache import digest
from docpeek.model.errors import DocpeekError, UnresolvedName
from docpeek.model.site_record import SiteRecord
from docpeek.packages.ecosystem import Ecosystem
from docpeek.packages.versioned_sites import labelled
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.live import LiveSite
from docpeek.sites.opening import Opened
from docpeek.sites.site import Site


def open_installed(
    ecosystem: Ecosystem, name: str, version: str, context: Context, steps: list[str]
) -> Opened:
    location = f"{ecosystem.installed_prefix}:{name}" + f"@{version}" * bool(version)
    try:
        record = ecosystem.installed(name)
        if version not in ("", found := record.detection.version):
            raise UnresolvedName(
                f"the project has version {found}. Leave the version out, or write "
                f"{ecosystem.source_prefix}:{name}@{version}"
            )
    except UnresolvedName as reason:
        indexed = find_index(f"{ecosystem.installed_prefix}:{name}@{version}", context, None)
        if indexed and indexed[0].facts.is_imported:  # it was installed on another machine
            return _opened(site_of(indexed[0], context), VersionRequest(version), steps)
        raise UnresolvedName(f"{location} cannot be read: {reason}.", location) from None
    return _opened(_open_copy(record, context), VersionRequest(found), steps)


def open_source(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context, steps: list[str]
) -> Opened:
    """The wanted version, wherever it is to be had."""
    record = _installed(ecosystem, name, wanted, context)
    if not (record and wanted.admits(record.detection.version)):
        return _open_published(ecosystem, name, wanted, context, steps)
    root = f"{ecosystem.source_prefix}:{record.detection.root.partition(':')[2]}"
    return _opened(_open_copy(_changed(record, root=root), context), wanted, steps)


def open_nearest(
    ecosystem: Ecosystem,
    name: str,
    wanted: VersionRequest,
    context: Context,
    steps: list[str],
    *,
    may_fetch: bool,
) -> Opened:
    """The wanted version, or else the one that is installed."""
    record = _installed(ecosystem, name, wanted, context)
    if may_fetch and not (record and wanted.admits(record.detection.version)):
        try:
            return _open_published(ecosystem, name, wanted, context, steps)
        except DocpeekError as error:
            if not record:
                raise
            steps.append(f"Package: {error}")
    if not record:
        raise UnresolvedName(f"{name} is not installed in the project.", name)
    return _opened(_open_copy(record, context), wanted, steps)


def _installed(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context
) -> SiteRecord | None:
    try:
        return ecosystem.installed(name, wanted.version) if context.policy.installed else None
    except UnresolvedName:
        return None


def _open_copy(record: SiteRecord, context: Context) -> Site:
    """Open the project's copy, through a stored index only if that was made from this very copy.

    Another project's package of the same name and version may be a fork, or a stranger's.
    """
    indexed = find_index(record.detection.root, context, record.processor)
    if indexed and _place_of(indexed[0].record) == _place_of(record):
        return site_of(indexed[0], context, record)
    return LiveSite(context, record)


def _place_of(record: SiteRecord) -> str:
    details = record.detection.details
    return details.get("metadata") or details.get("folder") or details.get("folders", "")


def _open_published(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context, steps: list[str]
) -> Opened:
    source = digest(ecosystem.index_for(name, wanted))  # an index's address may hold a token

    def indexed(root: str, record: SiteRecord | None = None) -> Site | None:
        index, _ = find_index(root, context, None) or (None, "")
        # One that watches files was made from some project's copy. Older ones name no source.
        if not index or index.watched:
            return None
        is_same = index.record.detection.details.get("source", source) == source
        return site_of(index, context, record) if is_same else None

    key = f"{ecosystem.source_prefix}:{name}@{wanted.version}"
    # Without a version, a project's own range decides, which is another in each project.
    is_fixed = wanted.version or not (context.policy.installed and ecosystem.pin(name))
    if not (site := indexed(key) if is_fixed else None):
        record = ecosystem.published(name, wanted)
        record = _changed(record, details={**record.detection.details, "source": source})
        site = indexed(record.detection.root, record) or LiveSite(context, record)
    return _opened(site, wanted, steps)._replace(given=key if is_fixed else site.root)


def _changed(record: SiteRecord, **fields: Any) -> SiteRecord:
    return dataclasses.replace(record, detection=dataclasses.replace(record.detection, **fields))


def _opened(site: Site, wanted: VersionRequest, steps: list[str]) -> Opened:
    steps.append(f"Package: {site.root}; {site.record.detection.evidence}")
    is_numbered = wanted.version[:1].isdigit()  # and no range or tag, which its client has judged
    return labelled(
        Opened(site, site.root), wanted if is_numbered else VersionRequest(), site.context
    )
