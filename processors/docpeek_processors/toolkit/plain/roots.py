"""Finds the root of a site from one of its pages, and tells the site's editions apart.

An *edition* is one version or one language of a site, in a folder of its own.
"""

import locale
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import DocpeekError, Download, Reader, Start, checkpoint, lazy_pattern, urls
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.plain.hubs import link_targets

_TRANSIENT_ERRORS = ("server-error", "rate-limited", "timeout", "connection-lost", "unreachable")
# A folder in a path that is named for a version or a language: `/stable/`, `/v2.1/`, `/pt-BR/`
_EDITION = r"(?i)/(latest|stable|current|dev|main|master|next|v?\d[\w.-]*|[a-z]{2}([-_]\w{2,4})?)/"
_HOME = "link[rel~=home], a[accesskey=h], a[href^='../'][href$='/sitemap.html']"
_FOLDERS_TRIED = 3

# A folder's name that surely is a version: `next`, `v2`, `1.x`, `version-3.0-beta`
_VERSION = r"next|v\d+|(?:v|version-)?\d+(?:\.(?:\d+|x))+(?:-[\w.]+)?"
_CODES = sorted({name[:2] for name in locale.locale_alias if re.match("[a-z]{2}(_|$)", name)})
# A language, or a country that often stands for one. A few codes mostly mean something else.
_LANGUAGE = rf"(?!ml|os|ps|sh|ts)(?:{'|'.join(_CODES)}|cn|kr|tw|ua)(?:[-_]\w{{2,4}})?"
# A folder's name that may be an edition's, if its pages are elsewhere too. A year is none.
_MAYBE_EDITION = lazy_pattern(rf"(?i){_VERSION}|latest|stable|dev|\d{{1,3}}|{_LANGUAGE}")
_DEPTH = 3  # folders below the site's top


def same_origin_links(start: Start, page: LexborHTMLParser) -> list[str]:
    """Return the URLs of a page's links that stay on its host."""
    folder = urls.folder(start.url)
    targets = (url for _, url in link_targets(page, start.url, folder[:-1]))
    return [url for url in targets if urls.origin(url) == urls.origin(folder)]


def root_from_links(start: Start, page: LexborHTMLParser, reader: Reader) -> str:
    """Return the root of the site that a page is in, going by its links."""
    links = same_origin_links(start, page)
    root = _likely_root(start, page, links, reader)
    return start.redirected_from if _is_section(root, start, links) else root


def root_from_file(start: Start, base: str, file: str, reader: Reader) -> str | None:
    """Return the folder above the start page that holds a file, or None if none does.

    The site was built to be served below `base`, but may be on disk or below another path.
    """
    folders = urls.folders_above(start.url)
    if urls.is_remote(start.url):
        built = urls.origin(start.url) + base
        folders = sorted(folders, key=lambda folder: folder != built)[:_FOLDERS_TRIED]
    return next((folder for folder in folders if reader.index(folder + file)), None)


def _is_section(root: str, start: Start, links: list[str]) -> bool:
    """Return whether the user's folder redirected to one section of its site, and not to an
    edition.
    """
    given = start.redirected_from
    if not given or not root.startswith(given) or re.search(_EDITION, root[len(given) - 1 :]):
        return False
    return any(url.startswith(given) and url != given and not url.startswith(root) for url in links)


def _likely_root(start: Start, page: LexborHTMLParser, links: list[str], reader: Reader) -> str:
    """Return the folder of the page's home or site map, else the deepest with most of its links."""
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
    common = [
        f for f in folders if sum(f"{url}/".startswith(f) for url in others) >= 0.6 * len(others)
    ]
    # A content ID has to find the root again, so there must be a page at it.
    return next(
        (f for f in common[:2] if f == start.url or page_at(f, reader)),
        common[0] if common else folders[0],
    )


def page_at(url: str, reader: Reader) -> Download | None:
    """Return a folder's own page, or None if it has none. A server's list of its files is none."""
    try:
        page = reader.page(url)
    except DocpeekError as error:
        if error.code in _TRANSIENT_ERRORS:
            raise  # the root would come out too deep, and be remembered so
        return None
    is_file_list = re.match("Directory listing for|Index of /", signs.title(Start(url, page)))
    return page if page and page.url.startswith(url) and not is_file_list else None


def edition_of(path: str, language: str, version: str = "") -> str:
    """Return the start of a page's path that names the page's language and version."""
    tag = language.lower().replace("_", "-")
    own = {tag, tag.partition("-")[0], version.lower()} - {""}
    folders, depth = path.split("/")[:-1][:_DEPTH], 0
    for number, folder in enumerate(folders, 1):
        if folder.lower() in own or re.fullmatch(_VERSION, folder):
            depth = number
    return "".join(f"{folder}/" for folder in folders[:depth])


def other_edition_filter(paths: Sequence[str], front_links: Sequence[str]) -> Callable[[str], bool]:
    """Return a test for whether a path lies in another edition than the site's own.

    A folder is an edition if the site has most of its pages elsewhere too. The site's own is the
    one without a folder, else the one that `front_links`, the links of its front page, lead to.
    """
    keys = set(map(urls.page_key, paths))
    pages: defaultdict[tuple[str, str], set[str]] = defaultdict(set)  # by parent and folder
    for key in keys:
        checkpoint()
        parts = key.split("/")
        for depth, folder in enumerate(parts[:-1][:_DEPTH]):
            if _MAYBE_EDITION.fullmatch(folder):
                above = "".join(f"{part}/" for part in parts[:depth])
                pages[above, folder].add("/".join(parts[depth + 1 :]))
    shown = Counter(p for link in front_links for p in pages if link.startswith(f"{p[0]}{p[1]}/"))
    chosen = {above: folder for (above, folder), _ in reversed(shown.most_common())}
    others = []
    for (above, folder), own in pages.items():
        front_folder = chosen.get(above, "")
        rival = pages.get((above, front_folder), ()) if front_folder != folder else ()
        duplicates = sum(above + page in keys or page in rival for page in own)
        if duplicates > len(own) / 2:
            others.append(f"{above}{folder}/")
    return lambda path: f"{urls.page_key(path)}/".startswith(tuple(others))
