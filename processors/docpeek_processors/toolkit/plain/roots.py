"""Where a site begins, going by one of its pages."""

import re

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import DocpeekError, Download, Reader, Start, urls
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.plain.page_links import targets_on

_PASSING = ("server-error", "rate-limited", "timeout", "connection-lost", "unreachable")
_EDITION = r"(?i)/(latest|stable|current|dev|main|master|next|v?\d[\w.-]*|[a-z]{2}([-_]\w{2,4})?)/"
_HOME = "link[rel~=home], a[accesskey=h], a[href^='../'][href$='/sitemap.html']"
_FOLDERS_TRIED = 3


def own_links(start: Start, page: LexborHTMLParser) -> list[str]:
    """Those that stay on the page's host."""
    folder = urls.folder(start.url)
    targets = (url for _, url in targets_on(page, start.url, folder[:-1]))
    return [url for url in targets if urls.origin(url) == urls.origin(folder)]


def root_by_links(start: Start, page: LexborHTMLParser, reader: Reader) -> str:
    links = own_links(start, page)
    root = _root(start, page, links, reader)
    return start.redirected_from if _is_section(root, start, links) else root


def root_by_file(start: Start, base: str, file: str, reader: Reader) -> str | None:
    """The folder that holds a file, for a site that was built to be served below a base path.

    It may be on disk, or be served below another path.
    """
    folders = urls.folders_above(start.url)
    if urls.is_remote(start.url):
        built = urls.origin(start.url) + base
        folders = sorted(folders, key=lambda folder: folder != built)[:_FOLDERS_TRIED]
    return next((folder for folder in folders if reader.index(folder + file)), None)


def _is_section(root: str, start: Start, links: list[str]) -> bool:
    """Whether the given folder led to one part of its site, and not to a version or a language."""
    given = start.redirected_from
    if not given or not root.startswith(given) or re.search(_EDITION, root[len(given) - 1 :]):
        return False
    return any(url.startswith(given) and url != given and not url.startswith(root) for url in links)


def _root(start: Start, page: LexborHTMLParser, links: list[str], reader: Reader) -> str:
    """The folder of the page's home or site map, else the deepest that holds most of its links."""
    folders = urls.folders_above(start.url)
    if urls.is_local(start.url) and start.url.endswith("/"):
        return start.url
    if urls.is_local(start.url):  # a site built for a server names its files from its own root
        paths = re.findall(r'(?:href|src)="/([^"/][^"?#]*)', page.html or "")
        file = min(paths, key=lambda path: not path.endswith((".css", ".js")), default="")
        # It may also have been built to lie below a prefix.
        spellings = [*filter(None, [file, file.partition("/")[2]])]
        if holder := next((f for f in folders if any(reader.get(f + s) for s in spellings)), None):
            return holder
    home = tree.attribute(page.css_first(_HOME), "href")
    if home and (folder := urls.folder(urls.join(start.url, home))) in folders:
        return folder
    others = {url.partition("#")[0] for url in links} - {start.url}
    held = [
        f for f in folders if sum(f"{url}/".startswith(f) for url in others) >= 0.6 * len(others)
    ]
    # A content ID has to find the root again, so there must be a page at it.
    return next(
        (f for f in held[:2] if f == start.url or page_at(f, reader)),
        held[0] if held else folders[0],
    )


def page_at(url: str, reader: Reader) -> Download | None:
    """A folder's own page. A server's list of its files is none."""
    try:
        page = reader.page(url)
    except DocpeekError as error:
        if error.code in _PASSING:  # the root would come out too deep, and be remembered so
            raise
        return None
    is_file_list = re.match("Directory listing for|Index of /", signs.title(Start(url, page)))
    return page if page and page.url.startswith(url) and not is_file_list else None
