"""Finding a Python package's documentation site."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, urlsplit

from docpeek.plugin import DocpeekError, urls
from docpeek.plugin.packages import CandidateSite, PackageContext, UnresolvedName, sites_among
from docpeek_processors.ecosystems.python.environment import InstalledDistribution, canonical_name
from docpeek_processors.ecosystems.python.indexes import public_index
from docpeek_processors.ecosystems.python.pip import PipRequest, release_links
from docpeek_processors.toolkit.project_files import MISSHAPEN


def package_sites(
    name: str,
    installed: InstalledDistribution | None,
    may_be_public: Callable[[], bool],
    request: Callable[[], PipRequest],
    context: PackageContext,
) -> Iterator[CandidateSite]:
    """Yield the package's sites. Each place is asked only when those before it gave none."""
    own = installed.name if installed else canonical_name(name)
    linked = sites_among(installed.links) if installed else []

    def registered(keys: list[str], links: list[CandidateSite]) -> list[CandidateSite]:
        """Return the listed site of a public package. Any other must link to that host itself."""
        hosts = {urlsplit(link.location).hostname for link in links}
        sites = registered_site(keys)
        return [s for s in sites if urlsplit(s.location).hostname in hosts or may_be_public()]

    keys = [own] if installed else [own, name]
    listed = registered(keys, linked)
    yield from context.consult("intersphinx-registry", lambda: listed)
    if installed:
        yield from context.consult("Installed metadata", lambda: linked)
        # Another distribution may have a module of that name, and be the one that is listed.
        modules = [name, *(installed.modules if len(installed.modules) == 1 else ())]
        if (sites := registered(modules, linked)) != listed:
            yield from context.consult("intersphinx-registry, by module", lambda: sites)
    else:
        context.steps.append("Installed metadata: not installed in the project's environment")
    try:
        asked = request()
    except UnresolvedName as refusal:
        context.steps.append(f"Package index: {refusal}")
        return
    found: list[CandidateSite] = []
    # The JSON API cannot tell which of several indexes has the package.
    pages = [index.url for index in asked.lookups[0] if not index.is_flat]
    if len(pages) == 1 and pages != [public_index().simple_url]:
        version = asked.wanted.public
        found = context.consult(
            "Package index", lambda: _from_index(pages[0], own, version, context)
        )
    if not (installed or found):
        found = context.consult("pip", lambda: sites_among(release_links(asked)))
    yield from [] if listed else registered(keys, found)
    yield from found


def _from_index(
    index: str, name: str, version: str, context: PackageContext
) -> list[CandidateSite]:
    """Return the sites that an index's JSON API gives for a release, else for the latest."""
    url, reader = context.reader_for(index)
    if not urls.is_remote(url):
        return []
    base = re.sub(r"/(simple|pypi)$", "", url.rstrip("/"))
    for release in dict.fromkeys([f"{quote(version)}/" if version else "", ""]):
        if not (download := reader.index(f"{base}/pypi/{name}/{release}json")):
            continue
        try:
            info = json.loads(download.text)["info"]
            links = [*(info.get("project_urls") or {}).items(), ("docs", info.get("docs_url"))]
            links.append(("homepage", info.get("home_page")))
        except MISSHAPEN as error:
            raise DocpeekError(f"{download.url} is not the JSON API's answer.") from error
        return sites_among([(label, link) for label, link in links if isinstance(link, str)])
    if refusals := reader.warnings():
        raise DocpeekError(refusals[0])
    return []


def registered_site(names: Iterable[str]) -> list[CandidateSite]:
    """Return the site that intersphinx-registry lists for the first of these names that it has.

    Its keys mix the names of distributions and of modules.
    """
    from intersphinx_registry import get_intersphinx_mapping

    spellings = (
        each for name in names for each in (name, name.replace("-", "_"), name.replace("_", "-"))
    )
    for key in dict.fromkeys(map(str.lower, spellings)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                url, inventory = next(iter(get_intersphinx_mapping(packages={key}).values()))
            except (ValueError, KeyError):
                continue
        return [CandidateSite(url, inventory or "")]
    return []
