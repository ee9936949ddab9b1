"""A page's Markdown twin, which serves wherever the HTML is no richer."""

import dataclasses
import re

from docpeek.plugin import Detection, DocpeekError, Download, Page, Reader, Start, urls
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.steps import NOT_SHOWN
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.plain import plain_pages

_SHARE_OF_THE_TEXT = 0.85  # with less, the twin has left something to the site's components
_PARAGRAPHS_OF_A_PAGE = 10


def best_form(site: Detection, path: str, reader: Reader, *, has_twins: bool) -> Download | None:
    """`has_twins` means that a page may exist as Markdown alone."""
    url = f"{site.root}/{path}"
    is_negotiable = urls.is_remote(site.root) and not re.search(r"(?i)\.(mdx?|txt)$", path)
    page = _negotiated(url, reader) if is_negotiable else reader.page(url)
    twin = None
    if page and is_negotiable and _is_text(page):
        twin, page = page, reader.page(url)
    if page and not page.is_html:
        return page
    twin = twin or (page and _announced(site, page, reader))
    if not twin and (shows_nothing(site, page) if page else has_twins):
        guesses = (_markdown_at(f"{site.root}/{name}", reader) for name in _guesses(path))
        twin = next(filter(None, guesses), None)
    if not twin:
        return page
    twin = dataclasses.replace(twin, media_type="text/markdown")
    if not (page and (shown := _shown(site, page))):
        return twin
    if urls.folder(twin.url) == urls.folder(page.url):  # then its links lead to the same places
        twin = dataclasses.replace(twin, url=page.url)
    return page if _is_richer(shown, _shown(site, twin)) else twin


def _negotiated(url: str, reader: Reader) -> Download | None:
    """A host may fail to find a page's Markdown, and still have the page."""
    try:
        return reader.page(url, as_markdown=True) or reader.page(url)
    except DocpeekError as error:
        if error.code not in ("refused", "server-error"):
            raise
        return reader.page(url)


def is_richer(site: Detection, page: Download, twin: Download) -> bool:
    shown = _shown(site, page)
    return bool(shown and _is_richer(shown, _shown(site, twin)))


def shows_nothing(site: Detection, page: Download) -> bool:
    """Whether an HTML page has no content until its scripts have run."""
    is_slight = b"<pre" not in page.body and page.body.count(b"</p>") < _PARAGRAPHS_OF_A_PAGE
    return page.is_html and b"<script" in page.body and is_slight and not _shown(site, page)


def _is_text(download: Download) -> bool:
    types = ("text/plain", "text/x-markdown")
    return not download.is_html and (download.is_markdown or download.media_type in types)


def _announced(site: Detection, page: Download, reader: Reader) -> Download | None:
    link = signs.linked(Start(page.url, page), "alternate", "markdown")
    url = link and absolute(link, page.url, site.root)
    is_page = url and not url.endswith(("/llms.txt", "/llms-full.txt"))  # those are the whole site
    path = urls.relative(site.root, url) if url and is_page else None
    return _markdown_at(f"{site.root}/{path}", reader) if path else None


def _guesses(path: str) -> list[str]:
    stem = urls.page_key(path).removesuffix(".html")
    if not stem:
        return ["index.md", "README.md"]
    names = [f"{path.rstrip('/')}.md", f"{stem}.md", f"{stem}/index.md"]
    names += [f"{stem}/README.md"] if path.endswith("/") else []
    return [] if stem.endswith((".md", ".mdx", ".txt")) else list(dict.fromkeys(names))


def _markdown_at(url: str, reader: Reader) -> Download | None:
    try:
        return reader.index(url)
    except DocpeekError as error:
        reader.skip(error)
        return None


def _shown(site: Detection, download: Download) -> Page | None:
    try:
        page = plain_pages.split(site, download)
    except DocpeekError as error:
        if error.code != "needs-browser":
            raise
        return None
    return page if page and page.lines else None


def _is_richer(html: Page, twin: Page | None) -> bool:
    """Also if it has other anchors, since content IDs and the site's own links name the HTML's."""
    if not twin:
        return True
    titles = {unit.title for unit in twin.units}
    shared = (unit for unit in html.units if unit.signature or unit.title in titles)
    own, other = " ".join(html.lines), " ".join(twin.lines)
    return (
        len(other.split()) < _SHARE_OF_THE_TEXT * len(own.split())
        or other.count(NOT_SHOWN) > own.count(NOT_SHOWN)
        or any(unit.anchor and unit.anchor not in twin.anchors for unit in shared)
    )
