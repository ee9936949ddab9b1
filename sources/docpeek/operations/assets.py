"""Lists and extracts assets: the images and downloads that a page shows or links to.

An asset's content ID names `./PAGE?asset=FILE`. It has the page in it, so that any process can
check that the page really links to the file before reading it.
"""

import binascii
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from docpeek.fetching.download import UNKNOWN_TYPE, is_page_link, media_type_of
from docpeek.model import ids, markdown, truncation, urls
from docpeek.model.errors import AccessDenied, ContentNotFound
from docpeek.model.text import clean, one_line
from docpeek.operations.documents import Size
from docpeek.rendering.documents import Asset, ContentDocument
from docpeek.sites.site import Site

ASSET_MARK = "?asset="


def _asset_paths(root: str, lines: Sequence[str]) -> list[str]:
    """Return the paths, below the root, of the images and downloads that some Markdown links to."""
    found = []
    for line in (line for line in markdown.prose(lines) if root in line):
        images = set(re.findall(r"!\[[^\[\]]*\]\(([^()]*)\)", line))  # `![text](URL)`
        for _, url in markdown.links(line):
            if url in images or not is_page_link(url) or "/_downloads/" in url:
                found.append(urls.relative(root, url.partition("#")[0]))
    return [path for path in dict.fromkeys(found) if path and not urls.is_hidden(path)]


def assets_of(root: str, page: str, lines: Sequence[str]) -> tuple[Asset, ...]:
    """Return the assets that some lines of a page link to. A package's pages have none."""
    if urls.is_package(root):
        return ()
    return tuple(
        Asset(
            ids.encode(root, f"./{page}{ASSET_MARK}{path}"), f"{root}/{path}", media_type_of(path)
        )
        for path in _asset_paths(root, lines)
    )


def extract_asset(site: Site, page: str, path: str, offset: int, size: Size) -> ContentDocument:
    """Return the file at `path` as a document, provided that `page` links to it.

    Text is cut to the limits. Any other file comes whole, in base64.
    """
    url = site.url(path)
    if path not in _asset_paths(site.root, site.page(page).lines):
        raise ContentNotFound(
            f"{site.url(page)} neither shows nor links to {path}. "
            "Use an ID from a document's assets.",
            site.root,
        )
    if not (download := site.reader().get(path)):
        raise ContentNotFound(
            f"{url} is linked to, but the site does not have it.", url, "missing-page"
        )
    if urls.relative(site.root, download.url) is None:
        message = f"{url} leads outside the site, to {download.url}. Download it from there."
        raise AccessDenied(message, url, "outside-root")
    media_type = media_type_of(path) if download.media_type == UNKNOWN_TYPE else download.media_type
    name = one_line(unquote(path.rpartition("/")[2]))
    # Such as text/csv, application/json and image/svg+xml
    is_text = bool(re.fullmatch(r"text/.*|.*[/+](json|xml)", media_type))
    lines = clean(download.text).split("\n") if is_text else []
    content, end = truncation.cut(lines, offset, *size, is_markdown=False)
    kind = "inline" if media_type.startswith("image/") else "attachment"
    # In a Content-Disposition header, any other name has to be percent-encoded.
    is_simple = re.fullmatch(r"[\w. -]+", name, re.ASCII)
    filename = f'filename="{name}"' if is_simple else f"filename*=UTF-8''{quote(name, safe='')}"
    return ContentDocument(
        ids.encode(site.root, f"./{page}{ASSET_MARK}{path}"),
        name,
        "asset",
        url,
        content if is_text else binascii.b2a_base64(download.body, newline=False).decode(),
        len(lines),
        truncated=is_text and (end < len(lines) or offset > 0),
        next_offset=end if end < len(lines) else None,
        media_type=media_type,
        disposition=f"{kind}; {filename}",
        encoding=None if is_text else "base64",
        _file=download.body,
    )
