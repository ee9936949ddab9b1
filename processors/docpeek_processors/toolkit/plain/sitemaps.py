"""Finds a site's sitemap, and reads the pages that it lists."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import urlsplit

from docpeek.plugin import Detection, Download, Reader, Start, urls
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.links import absolute, rebase
from docpeek_processors.toolkit.search_indexes import TOP

_FILES_MAX = 24
_FILES_AT_ONCE = 4
_CONTENTS_LINKS_MIN = 10
# The URL in `<loc>…</loc>`, with any namespace but that of images, and perhaps in CDATA
_LOC = re.compile(r"<(?:\w+:)?(?<!image:)loc>\s*(?:<!\[CDATA\[\s*)?([^<\s\]]+)")


class _Sitemap(NamedTuple):
    """The paths of the pages that a sitemap lists below the root."""

    pages: list[str]
    complete: bool  # whether all of its parts were read


def sitemap_pages(site: Detection, reader: Reader) -> _Sitemap:
    """Return the pages of the first sitemap that lists any below the site's root."""
    root = site.root
    host, requested = reader.on_host() if urls.is_remote(root) else reader, set[str]()
    candidates = _candidates(site, reader, host)
    maps = (_read_sitemaps(files, root, host, requested) for files in candidates)
    return next((each for each in maps if each.pages), _Sitemap([], False))


def _candidates(site: Detection, reader: Reader, host: Reader) -> Iterator[list[str]]:
    """Yield groups of URLs at which the sitemap may be, the likeliest first.

    A request is made only when the groups before have come to nothing.
    """
    root, front = site.root, reader.page("")
    if front and (link := signs.linked(Start(root, front), "sitemap")):
        yield [url] if (url := absolute(link, front.url, root)) else []
    yield [site.details.get(TOP, f"{root}/") + "sitemap.xml"]
    if urls.is_remote(root):
        origin = urls.origin(root)
        (robots,) = host.index_each([f"{origin}/robots.txt"])
        named = re.findall(r"(?im)^\W*sitemap *: *(\S+)", robots.text if robots else "")
        yield [_on_host(url, origin) for url in named]
        if not (front and _stands_alone(front)):
            above = urls.folders_above(root) if root != origin else []
            yield from ([f"{folder}sitemap.xml"] for folder in [*above[:1], *above[-1:]])
            yield [f"{root}/sitemap-index.xml"]


def _stands_alone(front: Download) -> bool:
    """Return whether a front page has its own contents, and no link that starts at its host's top.

    Such a manual is no part of a larger site, so no sitemap above it is looked for.
    """
    links = re.findall(r"""(?i)\bhref=["']?([^"'\s>#]+)""", front.text)
    inner = [link for link in links if not re.match(r"[\w+.-]+:|/|\.\./", link)]
    links_from_top = any(re.match(r"/(?!/)", link) for link in links)
    return len(inner) >= _CONTENTS_LINKS_MIN and not links_from_top


def _read_sitemaps(files: list[str], root: str, host: Reader, requested: set[str]) -> _Sitemap:
    """Read some sitemaps and those that they lead to, except the ones already `requested`."""
    pages: list[str] = []
    limit, complete = len(requested) + _FILES_MAX, True
    while files := [file for file in dict.fromkeys(files) if file not in requested]:
        if len(requested) >= limit:
            return _Sitemap(pages, False)
        # A large host maps much else, so the parts that are named as the root is go first.
        files.sort(key=lambda file: -sum(part in file for part in root.split("/")[3:]))
        requested.update(batch := files[:_FILES_AT_ONCE])
        allowed = [file for file in batch if urls.relative(host.root or root, file) is not None]
        for download in host.index_each(allowed):
            text = download.text if download else ""
            complete = complete and bool(re.search(r"</(\w+:)?(urlset|sitemapindex)>", text))
            if download and "sitemapindex" in text[:2000]:
                files += _child_sitemaps(download, root)
            elif download:
                pages += filter(urls.is_page_link, _page_paths(download, root))
    return _Sitemap(pages, complete)


def _child_sitemaps(index: Download, root: str) -> list[str]:
    """Return the URLs of the sitemaps that a sitemap index lists."""
    links = list(map(unescape, _LOC.findall(index.text)))
    folder = urls.folder(index.url)
    paths = rebase(links, index.url, folder[:-1])
    return [
        folder + path if path else _on_host(link, urls.origin(root))
        for link, path in zip(links, paths, strict=True)
    ]


def _page_paths(sitemap: Download, root: str) -> Iterator[str]:
    """Yield the paths below the root that a sitemap lists."""
    links = list(map(unescape, _LOC.findall(sitemap.text)))
    if urls.relative(root, sitemap.url) is None:
        links = [_on_host(link, urls.origin(root)) for link in links]
    return (path for path in rebase(links, sitemap.url, root) if path is not None)


def _on_host(url: str, origin: str) -> str:
    """Return a URL moved to this origin.

    A mirror still names the published site's host, which is never asked.
    """
    try:
        return f"{origin}/{urlsplit(url).path.lstrip('/')}"
    except ValueError:
        return ""
