"""Finding a site's sitemap, and the pages that it lists."""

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
_LINKS_OF_CONTENTS = 10
_PLACE = re.compile(r"<(?:\w+:)?(?<!image:)loc>\s*(?:<!\[CDATA\[\s*)?([^<\s\]]+)")


class Mapped(NamedTuple):
    pages: list[str]
    is_whole: bool  # whether all of its parts were read


def mapped_pages(site: Detection, reader: Reader) -> Mapped:
    """By the first sitemap that lists a page below the root."""
    root = site.root
    host, asked = reader.on_host() if urls.is_remote(root) else reader, set[str]()
    maps = (_read(files, root, host, asked) for files in _places(site, reader, host))
    found = next((each for each in maps if each.pages), Mapped([], False))
    if host is not reader:
        # A host may refuse what it lacks. That these guesses were refused says nothing of the site.
        host.trace.warnings.clear()
        reader.trace.include(host.trace)
    return found


def _places(site: Detection, reader: Reader, host: Reader) -> Iterator[list[str]]:
    """The likeliest first. A request is made only when those before have come to nothing."""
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
    """A manual with its own contents, and no link from its host's top, needs no more guesses."""
    links = re.findall(r"""(?i)\bhref=["']?([^"'\s>#]+)""", front.text)
    inner = [link for link in links if not re.match(r"[\w+.-]+:|/|\.\./", link)]
    return len(inner) >= _LINKS_OF_CONTENTS and not any(re.match(r"/(?!/)", link) for link in links)


def _read(files: list[str], root: str, host: Reader, asked: set[str]) -> Mapped:
    pages: list[str] = []
    most, is_whole = len(asked) + _FILES_MAX, True
    while files := [file for file in dict.fromkeys(files) if file not in asked]:
        if len(asked) >= most:
            return Mapped(pages, False)
        # A large host maps much else, so the parts that are named as the root is go first.
        files.sort(key=lambda file: -sum(part in file for part in root.split("/")[3:]))
        asked.update(some := files[:_FILES_AT_ONCE])
        near = [file for file in some if urls.relative(host.root or root, file) is not None]
        for download in host.index_each(near):
            text = download.text if download else ""
            is_whole = is_whole and bool(re.search(r"</(\w+:)?(urlset|sitemapindex)>", text))
            if download and "sitemapindex" in text[:2000]:
                files += _parts_of(download, root)
            elif download:
                pages += filter(urls.is_page_link, _below(download, root))
    return Mapped(pages, is_whole)


def _parts_of(index: Download, root: str) -> list[str]:
    places = list(map(unescape, _PLACE.findall(index.text)))
    folder = urls.folder(index.url)
    paths = rebase(places, index.url, folder[:-1])
    return [
        folder + path if path else _on_host(place, urls.origin(root))
        for place, path in zip(places, paths, strict=True)
    ]


def _below(sitemap: Download, root: str) -> Iterator[str]:
    places = list(map(unescape, _PLACE.findall(sitemap.text)))
    if urls.relative(root, sitemap.url) is None:
        places = [_on_host(place, urls.origin(root)) for place in places]
    return (path for path in rebase(places, sitemap.url, root) if path is not None)


def _on_host(url: str, origin: str) -> str:
    """A mirror still names the published site's host, which is never asked."""
    try:
        return f"{origin}/{urlsplit(url).path.lstrip('/')}"
    except ValueError:
        return ""
