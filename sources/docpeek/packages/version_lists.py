"""The lists of versions that sites publish: mike's versions.json, and a theme's switcher file."""

import contextlib
import json
import re

from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.packages.project_files import MISSHAPEN
from docpeek.packages.versions import VersionRequest, is_of_series, version_order
from docpeek.sites.context import Context

_SWITCHER = r"""switcher_json_url\s*=\s*["']([^"']+)"""


def listed_address(front: str, above: str, wanted: VersionRequest, context: Context) -> str | None:
    """Where a site says that it keeps the version. `above` is the folder of its versions."""
    listed = _rows(f"{above}versions.json", context.reader()) or _switchers(front, context)
    fitting = [
        (wanted.admits(version), version_order(version.removesuffix(".x")), url)
        for version, url in listed
        if is_of_series(version, wanted.public) and urls.origin(url) == urls.origin(above)
    ]
    return max(fitting)[2] if fitting else None


def _switchers(front: str, context: Context) -> list[tuple[str, str]]:
    try:
        page = context.reader().page(front)
        named = page and re.search(_SWITCHER, page.text)
        if not (page and named and urls.is_remote(url := urls.join(page.url, named[1]))):
            return []
    except DocpeekError:
        return []
    # The page chose the address, so it gets no more trust than the page has.
    return _rows(url, Reader(context.fetcher, None, private=page.private))


def _rows(url: str, reader: Reader) -> list[tuple[str, str]]:
    """A list that cannot be read costs nothing, since the usual folders are tried next."""
    rows = []
    with contextlib.suppress(DocpeekError, *MISSHAPEN):
        download = reader.index(url)
        for row in json.loads(download.text) if download else ():
            names = f"{row['version']} {row.get('name') or row.get('title')}"
            if number := re.search(r"\d+(\.\w+)*", names):
                rows.append((number[0], urls.join(url, row.get("url") or f"{row['version']}/")))
    return rows
