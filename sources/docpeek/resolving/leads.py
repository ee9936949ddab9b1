"""Where a package's documentation may be, in the order of trust. No host is ever guessed."""

import json
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from packaging.utils import canonicalize_name

from docpeek.errors import DocpeekError
from docpeek.fetching import urls
from docpeek.fetching.reader import Reader
from docpeek.resolving.environment import Installed
from docpeek.session import Session
from docpeek.sites.locations import address_of

_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL", "UV_INDEX")
# A repository's page is no documentation site, whatever its label says.
_FORGES = r"https?://(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/"


class Lead(NamedTuple):
    location: str
    inventory: str = ""
    folder: Path | None = None  # what a relative location is relative to


def package_leads(
    name: str, version: str, installed: Installed | None, session: Session, steps: list[str]
) -> Iterator[Lead]:
    """Each source is asked only when those before it gave no site."""

    def noting(source: str, leads: list[Lead], otherwise: str) -> list[Lead]:
        steps.append(
            f"{source}: {', '.join(urls.public(lead.location) for lead in leads) or otherwise}"
        )
        return leads

    yield from noting("intersphinx-registry", _registered(name, installed), "not listed")
    if installed:
        yield from noting(
            "Installed metadata", _documentation(installed.links), "names no documentation"
        )
    else:
        steps.append("Installed metadata: not installed in the project's environment")
    variables = (os.environ.get(variable, "").split() for variable in _INDEX_VARIABLES)
    index = session.settings.package_index or next((words[0] for words in variables if words), "")
    if not index:
        steps.append("Package index: none is configured (the setting package-index)")
        return
    try:
        leads = _from_index(re.sub(r"^[\w-]+=", "", index), name, version, session)
    except DocpeekError as error:
        steps.append(f"Package index: {error}")
    else:
        yield from noting("Package index", leads, "names no documentation")


def _registered(name: str, installed: Installed | None) -> list[Lead]:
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
        return [Lead(url, inventory or "")]
    return []


def _documentation(links: list[tuple[str, str]]) -> list[Lead]:
    labels = ("documentation|docs", r"home[- _]?page$")
    found = (url for label in labels for name, url in links if re.match(label, name.lower()))
    return [
        Lead(url)
        for url in dict.fromkeys(found)
        if urls.is_remote(url) and not re.match(_FORGES, url)
    ]


def _from_index(index: str, name: str, version: str, session: Session) -> list[Lead]:
    address = address_of(index, session)
    if not (address and urls.is_remote(address.url)):
        return []
    base = re.sub(r"/(simple|pypi)$", "", address.url.rstrip("/"))
    reader = Reader(session, None, private=True)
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
    if reader.warnings:
        raise DocpeekError(reader.warnings[0].message)
    return []
