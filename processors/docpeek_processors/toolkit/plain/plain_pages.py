"""Fetches and splits the pages of a site whose generator is not known.

A page is HTML or Markdown. An HTML page may have a *twin*, which is the same page as Markdown and
is used wherever the HTML is no richer.
"""

import dataclasses
import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import Detection, DocpeekError, Download, Page, Reader, Start, checkpoint, urls
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.file_kinds import checked_text, twins_of
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.html.convert import PLACEHOLDER, anchors_comment
from docpeek_processors.toolkit.html.known_dialects import dialect_of
from docpeek_processors.toolkit.html.tree import NOT_SHOWN
from docpeek_processors.toolkit.links import absolute
from docpeek_processors.toolkit.markdown import split_markdown
from docpeek_processors.toolkit.plain.hubs import link_targets

_TWIN_SHARE_MIN = 0.85  # with less, the twin has left something to the site's components
# A page with so many surely has content, and need not be converted to tell.
_PARAGRAPHS_OF_CONTENT = 10

_BLOCKS = ("div", "table", "tbody", "tr", "td", "ul", "ol", "p", "center", "address", "form")
# A page with one of these marks its own content, and so its menus do no harm.
_LANDMARKS = (b"<main", b"<article", b'role="main"')
# The characters of a paragraph that shows that the content has begun
_CONTENT_PARAGRAPH_MIN = 120


def is_shell(download: Download) -> bool:
    """Return whether a page's HTML has next to no text, and only loads scripts."""
    if b"<script" not in download.body:
        return False
    page = tree.parse(download)
    tree.remove(page, "script, style, noscript, template, a[href^='#/']")  # a script's own routes
    text = tree.words(page.body)
    has_content = page.css_first("a[href], h1, p") is not None and not PLACEHOLDER.fullmatch(text)
    return len(text) < 40 and not has_content


def split(site: Detection, download: Download) -> Page | None:
    """Split a Markdown page, or an HTML page in the dialect that its markup shows."""
    if download.is_markdown:
        return split_markdown(checked_text(download), download.url, site.root)
    if not (page := reference_pages.split(site, download, dialect_of(download))):
        return None
    navigation = list(link_targets(tree.parse(download), page.url, site.root))
    return dataclasses.replace(page, navigation=navigation)


def fetch_page(
    site: Detection, path: str, reader: Reader, *, may_be_markdown: bool
) -> Download | None:
    """Return the page at a path, as HTML or as its twin, whichever is better; None if it is
    missing.

    `may_be_markdown` means that a page may exist as Markdown alone.
    """
    url = f"{site.root}/{path}"
    is_negotiable = urls.is_remote(site.root) and not re.search(r"(?i)\.(mdx?|txt)$", path)
    page = _negotiated(url, reader) if is_negotiable else reader.page(url)
    twin = None
    if page and is_negotiable and _is_text(page):
        twin, page = page, reader.page(url)
    if page and not page.is_html:
        return page
    twin = twin or (page and _linked_twin(site, page, reader))
    if not twin and (is_empty_without_scripts(site, page) if page else may_be_markdown):
        guesses = (reader.index_each([f"{site.root}/{name}"])[0] for name in twins_of(path))
        twin = next(filter(None, guesses), None)
    if not twin:
        return page
    twin = dataclasses.replace(twin, media_type="text/markdown")
    if not (page and (converted := _converted(site, page))):
        return twin
    if urls.folder(twin.url) == urls.folder(page.url):  # then its links lead to the same places
        twin = dataclasses.replace(twin, url=page.url)
    return page if _is_richer(converted, _converted(site, twin)) else twin


def _negotiated(url: str, reader: Reader) -> Download | None:
    """Return a page, asking the host for Markdown first.

    A host may fail to find a page's Markdown, and still have the page.
    """
    try:
        return reader.page(url, as_markdown=True) or reader.page(url)
    except DocpeekError as error:
        if error.code not in ("refused", "server-error"):
            raise
        return reader.page(url)


def is_richer(site: Detection, page: Download, twin: Download) -> bool:
    """Return whether an HTML page is to be preferred to its twin."""
    converted = _converted(site, page)
    return bool(converted and _is_richer(converted, _converted(site, twin)))


def is_empty_without_scripts(site: Detection, page: Download) -> bool:
    """Return whether an HTML page has no content, menus aside, until its scripts have run."""
    is_slight = b"<pre" not in page.body and page.body.count(b"</p>") < _PARAGRAPHS_OF_CONTENT
    return page.is_html and b"<script" in page.body and is_slight and not _converted(site, page)


def _is_text(download: Download) -> bool:
    types = ("text/plain", "text/x-markdown")
    return not download.is_html and (download.is_markdown or download.media_type in types)


def _linked_twin(site: Detection, page: Download, reader: Reader) -> Download | None:
    """Return the twin that a page names as its alternate form, if any."""
    link = signs.linked(Start(page.url, page), "alternate", "markdown")
    url = link and absolute(link, page.url, site.root)
    is_page = url and not url.endswith(("/llms.txt", "/llms-full.txt"))  # those are the whole site
    path = urls.relative(site.root, url) if url and is_page else None
    return reader.index_each([f"{site.root}/{path}"])[0] if path else None


def _converted(site: Detection, download: Download) -> Page | None:
    """Return a file as a page, or None if it has no text without a browser."""
    try:
        page = split(site, download)
    except DocpeekError as error:
        if error.code != "needs-browser":
            raise
        return None
    return page if page and page.lines else None


def _is_richer(html: Page, twin: Page | None) -> bool:
    """Return whether a page has text or anchors that its twin lacks.

    Anchors count because content IDs and the site's own links name those of the HTML.
    """
    if not twin:
        return True
    titles = {unit.title for unit in twin.units}
    shared = (unit for unit in html.units if unit.signature or unit.title in titles)
    own, other = " ".join(html.lines), " ".join(twin.lines)
    return (
        len(other.split()) < _TWIN_SHARE_MIN * len(own.split())
        or other.count(NOT_SHOWN) > own.count(NOT_SHOWN)
        or any(unit.anchor and unit.anchor not in twin.anchors for unit in shared)
    )


def without_repeated_menus(page: Download, reader: Reader) -> Download:
    """Return a page without the menus at its start and end that the front page has too."""
    if not page.is_html or any(mark in page.body for mark in _LANDMARKS):
        return page
    repeated = set(reader.remember("repeated", _front_page_menus))
    parsed = tree.parse(page)
    if parsed.body is None:
        return page
    found: list[LexborNode] = []
    ends = (_collect_repeats(parsed.body, repeated, found, is_end=end) for end in (False, True))
    if not (all(ends) and found):
        return page  # it may be the front page itself
    note = anchors_comment("".join(node.html or "" for node in found))
    for node in found:
        node.decompose(recursive=False)
    html = re.sub("<body[^<>]*>", lambda tag: tag[0] + note, parsed.html or "", count=1)
    return dataclasses.replace(page, body=html.encode(errors="replace"), charset="utf-8")


def _front_page_menus(reader: Reader) -> list[str]:
    """Return the text of each block of the front page that could be a menu."""
    front = reader.page("")
    blocks = tree.parse(front).css(", ".join(_BLOCKS)) if front and front.is_html else []
    return [text for node in blocks if (text := _menu_text(node))]


def _menu_text(node: LexborNode) -> str:
    """Return a block's text if it could be a menu, else ""."""
    checkpoint()
    is_menu = node.css_matches("a[href]") and not node.css_matches("h1, h2, pre")
    return tree.words(node) if is_menu else ""


def _collect_repeats(
    node: LexborNode, repeated: set[str], found: list[LexborNode], *, is_end: bool
) -> bool:
    """Add repeated blocks to `found`, from one end inwards. Return whether content follows."""
    children = tree.elements(node)
    for child in reversed(children) if is_end else children:
        if child.tag in _BLOCKS and _menu_text(child) in repeated:
            if (before := tree.previous_element(child)) and before.tag in tree.HEADINGS[1:]:
                return True  # it is the text of a section, which other pages have too
            found.append(child)
        elif _is_content(child) or _collect_repeats(child, repeated, found, is_end=is_end):
            return True
    return False


def _is_content(node: LexborNode) -> bool:
    is_sentence = node.tag == "p" and len(tree.words(node)) > _CONTENT_PARAGRAPH_MIN
    return is_sentence or node.tag in (*tree.HEADINGS, "pre", "dl")
