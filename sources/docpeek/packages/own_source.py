"""Opening a package itself: the project's copy, or one from the index."""

import dataclasses

from docpeek.model.errors import DocpeekError, UnresolvedName
from docpeek.model.site_record import SiteRecord
from docpeek.packages.ecosystem import Ecosystem
from docpeek.packages.versioned_sites import labelled
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.indexed import find_index, site_of
from docpeek.sites.opening import Opened, open_record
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
    return _opened(open_record(record, context), VersionRequest(found), steps)


def open_source(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context, steps: list[str]
) -> Opened:
    """The wanted version, wherever it is to be had."""
    record = _installed(ecosystem, name, wanted, context)
    if not (record and wanted.admits(record.detection.version)):
        return _open_published(ecosystem, name, wanted, context, steps)
    root = f"{ecosystem.source_prefix}:{record.detection.root.partition(':')[2]}"
    record = dataclasses.replace(record, detection=dataclasses.replace(record.detection, root=root))
    return _opened(open_record(record, context), wanted, steps)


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
    return _opened(open_record(record, context), wanted, steps)


def _installed(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context
) -> SiteRecord | None:
    try:
        return ecosystem.installed(name, wanted.version) if context.policy.installed else None
    except UnresolvedName:
        return None


def _open_published(
    ecosystem: Ecosystem, name: str, wanted: VersionRequest, context: Context, steps: list[str]
) -> Opened:
    if wanted.is_local:
        raise UnresolvedName(
            f"The project takes {name} from a folder or a repository, and has not installed it. "
            "Install the project's dependencies, or give the package's folder.",
            name,
        )
    key = f"{ecosystem.source_prefix}:{name}@{wanted.version}"
    # Without a version, a project's own range decides, which is another in each project.
    is_fixed = wanted.version or not (context.policy.installed and ecosystem.pin(name))
    if is_fixed and (indexed := find_index(key, context, None)):
        site: Site = site_of(indexed[0], context)
    else:
        site = open_record(ecosystem.published(name, wanted), context)
    return _opened(site, wanted, steps)._replace(given=key if is_fixed else site.root)


def _opened(site: Site, wanted: VersionRequest, steps: list[str]) -> Opened:
    steps.append(f"Package: {site.root}; {site.record.detection.evidence}")
    is_numbered = wanted.version[:1].isdigit()  # and no range or tag, which its client has judged
    return labelled(
        Opened(site, site.root), wanted if is_numbered else VersionRequest(), site.context
    )
