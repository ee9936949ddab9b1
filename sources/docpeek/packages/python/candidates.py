"""Where a Python package's documentation may be."""

import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, urlsplit

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DocpeekError, UnresolvedName
from docpeek.packages.ecosystem import CandidateSite
from docpeek.packages.links import consulted, sites_among
from docpeek.packages.project_files import MISSHAPEN
from docpeek.packages.python.distributions import InstalledDistribution
from docpeek.packages.python.indexes import public_index
from docpeek.packages.python.pip import PipRequest, release_links
from docpeek.packages.python.registry import registered_site
from docpeek.sites.context import Context
from docpeek.sites.locations import address_of


def site_candidates(
    name: str,
    installed: InstalledDistribution | None,
    may_be_public: Callable[[], bool],
    request: Callable[[], PipRequest],
    steps: list[str],
) -> Iterator[CandidateSite]:
    """Yield the package's sites. Each place is asked only when those before it gave none."""
    own = installed.name if installed else canonicalize_name(name)
    linked = sites_among(installed.links) if installed else []

    def registered(keys: list[str], links: list[CandidateSite]) -> list[CandidateSite]:
        """The registry lists public packages. Any other must link to the same host itself."""
        hosts = {urlsplit(link.location).hostname for link in links}
        sites = registered_site(keys)
        return [s for s in sites if urlsplit(s.location).hostname in hosts or may_be_public()]

    keys = [own] if installed else [own, name]
    listed = registered(keys, linked)
    yield from consulted("intersphinx-registry", lambda: listed, steps)
    if installed:
        yield from consulted("Installed metadata", lambda: linked, steps)
        # Another distribution may have a module of that name, and be the one that is listed.
        modules = [name, *(installed.modules if len(installed.modules) == 1 else ())]
        if (sites := registered(modules, linked)) != listed:
            yield from consulted("intersphinx-registry, by module", lambda: sites, steps)
    else:
        steps.append("Installed metadata: not installed in the project's environment")
    try:
        asked = request()
    except UnresolvedName as refusal:
        steps.append(f"Package index: {refusal}")
        return
    found: list[CandidateSite] = []
    # The JSON API cannot tell which of several indexes has the package.
    pages = [index.url for index in asked.lookups[0] if not index.is_flat]
    if len(pages) == 1 and pages != [public_index().simple_url]:
        version, context = asked.wanted.public, asked.context
        found = consulted(
            "Package index", lambda: _from_index(pages[0], own, version, context), steps
        )
    if not (installed or found):
        found = consulted("pip", lambda: sites_among(release_links(asked)), steps)
    yield from [] if listed else registered(keys, found)
    yield from found


def _from_index(index: str, name: str, version: str, context: Context) -> list[CandidateSite]:
    address = address_of(index, context)
    if not (address and urls.is_remote(address.url)):
        return []
    base = re.sub(r"/(simple|pypi)$", "", address.url.rstrip("/"))
    reader = context.reader()
    for release in dict.fromkeys([f"{quote(version)}/" if version else "", ""]):
        if not (download := reader.index(f"{base}/pypi/{name}/{release}json")):
            continue
        try:
            info = json.loads(download.text)["info"]
            links = [*(info.get("project_urls") or {}).items(), ("docs", info.get("docs_url"))]
            links.append(("homepage", info.get("home_page")))
        except MISSHAPEN as error:
            raise DocpeekError(f"{download.url} is not the JSON API's answer.") from error
        return sites_among([(label, url) for label, url in links if isinstance(url, str)])
    if reader.trace.warnings:
        raise DocpeekError(reader.trace.warnings[0].message)
    return []
