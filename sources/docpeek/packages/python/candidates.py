"""Where a Python package's documentation may be."""

import json
import os
import re
import warnings
from collections.abc import Iterator
from urllib.parse import quote

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.packages.ecosystem import CandidateSite
from docpeek.packages.python.environment import InstalledDistribution
from docpeek.sites.context import Context
from docpeek.sites.locations import address_of

_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL", "UV_INDEX")
# A repository's page is no documentation site, whatever its label says.
_FORGES = r"https?://(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/"


def site_candidates(
    name: str,
    version: str,
    installed: InstalledDistribution | None,
    context: Context,
    steps: list[str],
) -> Iterator[CandidateSite]:
    """Each place is asked only when those before it gave no site."""

    def noting(place: str, candidates: list[CandidateSite], otherwise: str) -> list[CandidateSite]:
        found = ", ".join(urls.public(candidate.location) for candidate in candidates)
        steps.append(f"{place}: {found or otherwise}")
        return candidates

    yield from noting("intersphinx-registry", _registered(name, installed), "not listed")
    if installed:
        yield from noting(
            "Installed metadata", _documentation(installed.links), "names no documentation"
        )
    else:
        steps.append("Installed metadata: not installed in the project's environment")
    variables = (os.environ.get(variable, "").split() for variable in _INDEX_VARIABLES)
    index = context.settings.package_index or next((words[0] for words in variables if words), "")
    if not index:
        steps.append("Package index: none is configured (the setting package-index)")
        return
    try:
        candidates = _from_index(re.sub(r"^[\w-]+=", "", index), name, version, context)
    except DocpeekError as error:
        steps.append(f"Package index: {error}")
    else:
        yield from noting("Package index", candidates, "names no documentation")


def _registered(name: str, installed: InstalledDistribution | None) -> list[CandidateSite]:
    from intersphinx_registry import get_intersphinx_mapping

    # Its keys mix distribution and import names.
    modules = installed.modules if installed and len(installed.modules) == 1 else []
    spellings = [
        name,
        name.replace("-", "_"),
        canonicalize_name(name),
        *([installed.name] if installed else []),
        *modules,
    ]
    for key in dict.fromkeys(map(str.lower, spellings)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                url, inventory = next(iter(get_intersphinx_mapping(packages={key}).values()))
            except (ValueError, KeyError):
                continue
        return [CandidateSite(url, inventory or "")]
    return []


def _documentation(links: list[tuple[str, str]]) -> list[CandidateSite]:
    labels = ("documentation|docs", r"home[- _]?page$")
    found = (url for label in labels for name, url in links if re.match(label, name.lower()))
    return [
        CandidateSite(url)
        for url in dict.fromkeys(found)
        if urls.is_remote(url) and not re.match(_FORGES, url)
    ]


def _from_index(index: str, name: str, version: str, context: Context) -> list[CandidateSite]:
    address = address_of(index, context)
    if not (address and urls.is_remote(address.url)):
        return []
    base = re.sub(r"/(simple|pypi)$", "", address.url.rstrip("/"))
    reader = context.reader()
    for release in dict.fromkeys([f"{quote(version)}/" if version else "", ""]):
        if not (download := reader.index(f"{base}/pypi/{canonicalize_name(name)}/{release}json")):
            continue
        try:
            info = json.loads(download.text)["info"]
            links = [*(info.get("project_urls") or {}).items(), ("docs", info.get("docs_url"))]
            links.append(("homepage", info.get("home_page")))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise DocpeekError(f"{download.url} is not the JSON API's answer.") from error
        return _documentation([(label, url) for label, url in links if isinstance(url, str)])
    if reader.trace.warnings:
        raise DocpeekError(reader.trace.warnings[0].message)
    return []
