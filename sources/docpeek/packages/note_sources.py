"""Where a package's release notes may be: in itself, in its repository, or on its site."""

import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.analysis.categories import is_history
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, ProcessorInavailability, UnresolvedName
from docpeek.packages.commits import commit_at
from docpeek.packages.context import PackageContext, PackageRef, sites_among
from docpeek.packages.ecosystems import Ecosystem, PackageFiles, ecosystem_types, files_of
from docpeek.packages.git import Remote
from docpeek.packages.guides import PATIENCE_SECONDS
from docpeek.packages.releases import find_release, package_at
from docpeek.packages.repositories import open_documents, open_repository
from docpeek.packages.repository_addresses import FORGES
from docpeek.packages.resolver import alias_of
from docpeek.sites.context import Context
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.locations import address_of, open_address
from docpeek.sites.site import Site


class Source(NamedTuple):
    """A site that may have notes, and the page that is known to, if one is."""

    site: Site
    page: str = ""


def note_sources(site: Site, failures: list[str]) -> Iterator[Source]:
    """Yield a site, and for a package then the other places. Each is opened only when it is due.

    `failures` gets the reason for each place that could not be read.
    """
    yield Source(site)
    context = site.context
    if isinstance(site, ImportedSite):  # whose details are another machine's
        return
    kinds = (each for each in ecosystem_types(context) if each.processor == site.record.processor)
    if not (kind := next(kinds, None)):
        return
    ecosystem, files = kind(PackageContext(context, [])), files_of(site.record)
    for places in (_in_repository, _on_site):
        try:
            yield from places(site, ecosystem, files, context)
        except UnresolvedName:
            continue
        except DocpeekError as error:
            failures.append(str(error))


def _in_repository(
    site: Site, ecosystem: Ecosystem, files: PackageFiles, context: Context
) -> Iterator[Source]:
    if urls.is_repository(site.root):
        yield Source(open_repository(site.root.rpartition("/~")[0], context, []).site)
        return
    if not (repository := ecosystem.repository(files)):
        return
    remote = Remote(repository.url, context, PATIENCE_SECONDS)
    package = PackageRef(ecosystem.prefix, files.name, files.version)
    try:
        found = find_release(ecosystem, package, remote, repository, [])
    except UnresolvedName:  # without a tag, the newest changelog has the older entries too
        found = package_at(ecosystem, files.name, commit_at(remote, "")[0], repository.folder)
    has_own = any(is_history(path) for path in found.commit.below(found.folder) if "/" not in path)
    is_shared = any(is_history(path) for path in found.commit.files if "/" not in path)
    others = [""] if is_shared and not has_own else [found.guides] if found.guides else []
    for folder in dict.fromkeys([found.folder, *(others if found.folder else ())]):
        with contextlib.suppress(ProcessorInavailability):  # the next folder may have documents
            yield Source(open_documents(found.commit, folder))


def _on_site(
    site: Site, ecosystem: Ecosystem, files: PackageFiles, context: Context
) -> Iterator[Source]:
    links, alias = ecosystem.links(files), alias_of(ecosystem, files.name, context)
    logs = [url for label, url in links if is_history(label) and urls.is_remote(url)]
    readable = [url for url in logs if not re.match(rf"https?://{FORGES}/", url)]
    places = [alias.location] if alias else readable or [e.location for e in sites_among(links)]
    for place in places[:1]:
        if address := address_of(place, context, alias and alias.folder):
            resolved = open_address(address, context)
            yield Source(resolved.site, resolved.place.partition("#")[0] * (place in logs))
    if elsewhere := [url for url in logs if "/releases" in url and url not in readable]:
        raise DocpeekError(f"More are at {urls.public(elsewhere[0])}, which is not read.")
