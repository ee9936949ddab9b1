"""Where a Python package's documentation may be."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.packages.ecosystem import CandidateSite
from docpeek.packages.links import consulted, sites_among
from docpeek.packages.project_files import MISSHAPEN
from docpeek.packages.python import pip
from docpeek.packages.python.environment import InstalledDistribution
from docpeek.packages.python.registry import registered_site
from docpeek.packages.versions import VersionRequest
from docpeek.sites.context import Context
from docpeek.sites.locations import address_of


def site_candidates(
    name: str,
    wanted: VersionRequest,
    installed: InstalledDistribution | None,
    context: Context,
    steps: list[str],
) -> Iterator[CandidateSite]:
    """Each place is asked only when those before it gave no site."""
    own = installed.name if installed else canonicalize_name(name)
    keys = [own] if installed else [own, name]
    yield from consulted("intersphinx-registry", lambda: registered_site(keys), steps)
    if installed:
        yield from consulted("Installed metadata", lambda: sites_among(installed.links), steps)
        # Another distribution may have a module of that name, and be the one that is listed.
        modules = [name, *(installed.modules if len(installed.modules) == 1 else ())]
        if (sites := registered_site(modules)) != registered_site([own]):
            yield from consulted("intersphinx-registry, by module", lambda: sites, steps)
    else:
        steps.append("Installed metadata: not installed in the project's environment")
    if wanted.is_local:
        return
    found = []
    if index := pip.configured_index(context):
        found = consulted(
            "Package index", lambda: _from_index(index, own, wanted.public, context), steps
        )
        yield from found
    if not (installed or found):
        yield from consulted(
            "pip", lambda: sites_among(pip.release_links(own, wanted, context)), steps
        )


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
