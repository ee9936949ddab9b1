"""Builds the catalogue of a site that publishes none, from its hubs and its sitemap or files.

A *hub* is a page that lists others: the front page, a table of contents or an index.
"""

import os
import re
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from docpeek.plugin import (
    Catalogue,
    Detection,
    DocpeekError,
    Download,
    Entry,
    Passage,
    Reader,
    Start,
    lazy_pattern,
    urls,
)
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.data import entry_for, html_to_text, text_of
from docpeek_processors.toolkit.file_kinds import warn_of_unread
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.links import absolute, rebase
from docpeek_processors.toolkit.plain import hubs
from docpeek_processors.toolkit.plain.hubs import Hub, Link, links_in
from docpeek_processors.toolkit.plain.roots import other_edition_filter
from docpeek_processors.toolkit.search_indexes import TOP

_DOMAIN = "manual"
# `git-commit(1)`
_MANUAL_PAGE = r"([\w.+-]+)\(\d\w*\)"
# The path of a page that may repeat the whole manual, such as `print.html`
_SINGLE_PAGE_FILE = r"(?i)(^|/)(all|print|[^/]*(single|one)[-_]?page[^/]*)(\.x?html?)?$"
# The label of a link to such a page, such as "All on one page"
_SINGLE_PAGE_LABEL = (
    r"(?i).*\b((single|one)[- ](\w+ ){0,2}(page|file)|(entire|whole) manual)\b.{0,12}"
)
_SMALL_SITE_PAGES = 4
_SINGLE_PAGES_READ = 3


def catalogue(site: Detection, reader: Reader, extra_hubs: Sequence[str] = ()) -> Catalogue:
    """Return the names and the pages that a site's hubs, and its sitemap or files, reveal.

    `extra_hubs` are the paths of hubs that no page need link to.
    """
    hub_pages = hubs.read_hubs(site, reader, extra_hubs)
    links = [link for hub in hub_pages for link in hubs.with_titles(hub.links)]
    files = reader.files(".html", ".htm")
    listed, complete = (files, True) if files else sitemap_pages(site, reader)
    pages = [path for path in listed if path != "404.html"]
    linked = list(dict.fromkeys(link.url.partition("#")[0] for link in links))
    paths = list(dict.fromkeys([*pages, *linked]))
    warn_of_unread(reader, paths)
    entries = [
        *_index_entries(hub_pages, len(paths)),
        *(Entry(_file_stem(path), "listing", path) for path in _single_pages(paths, links, reader)),
        *(entry for hub in hub_pages for entry in _name_entries(hub)),
        *(entry for hub in hub_pages if not hub.is_index for entry in _title_entries(hub)),
    ]
    titled = {urls.page_key(entry.url) for entry in entries if "#" not in entry.url}
    entries += [
        Entry(_file_stem(path), "page", path) for path in pages if urls.page_key(path) not in titled
    ]
    is_other = other_edition_filter(paths, [link.url for link in hub_pages[0].links])
    project, version = signs.project_and_version(Start(site.root, reader.page("")))
    return Catalogue(
        [entry for entry in entries if not is_other(entry.url)],
        [path for path in [*(pages or [""]), *linked] if not is_other(path)],
        project,
        version,
        complete=bool(pages) and complete,
    )


def fallback_catalogue(file: str, site: Detection, reader: Reader) -> Catalogue:
    """Return `catalogue`, with a warning that the site lacks the `file` that lists its names."""
    reader.warn("missing-inventory", f"{site.root} has no {file}, so few names are known.")
    return catalogue(site, reader)


def passages(site: Detection, reader: Reader, extra_hubs: Sequence[str] = ()) -> list[Passage]:
    """Return what the hubs say of each page."""
    own = set(map(urls.page_key, catalogue(site, reader, extra_hubs).pages))
    return [
        Passage(link.url, link.term or link.label, link.text)
        for link in hubs.hub_links(site, reader, extra_hubs)
        if urls.page_key(link.url) in own
    ]


def front_page_summaries(site: Detection, reader: Reader) -> list[Passage]:
    """Return what the front page says beside its links."""
    front = reader.page("")
    links = links_in(front, site.root) if front else []
    return [Passage(link.url, link.label, link.text) for link in links if link.text]


def _title_entries(hub: Hub) -> list[Entry]:
    """Return an entry for each link of a hub, named by the best label that leads to its target."""

    def is_unlike_its_file(link: Link) -> bool:
        return link.label[:4].lower() not in _file_stem(link.url).lower()

    links = hubs.with_titles(hub.links)
    best: dict[str, Link] = {}
    for link in sorted(links, key=lambda link: (link.is_in_sentence, is_unlike_its_file(link))):
        best.setdefault(link.url, link)
    return [entry_for(best[link.url].label, link.url) for link in links]


def _index_entries(hub_pages: list[Hub], page_count: int) -> Iterator[Entry]:
    """Yield the hubs that only list most of the site's pages, and so are not to be searched."""
    for hub in hub_pages:
        is_list = sum(link.is_in_sentence for link in hub.links) < len(hub.links) / 10
        if hub.path and is_list and len(hub.links) > page_count / 2:
            yield Entry(hub.label or _file_stem(hub.path), "listing", hub.path)


def _single_pages(paths: list[str], links: list[Link], reader: Reader) -> list[str]:
    """Return the pages that repeat the whole manual, and so are not to be searched.

    "Several plots on one page" and the page of a `print` command only sound like one. So a page is
    read to tell, unless its name can mean nothing else or it is a numbered section. That request
    leaves every question one page fewer.
    """
    labels = {link.url: link.label.lower() for link in links if "#" not in link.url}
    numbered = {link.url.partition("#")[0] for link in links if re.match(r"\d[\d.]* ", link.label)}
    sure, likely = [], []
    for path in filter(None, paths) if len(paths) > _SMALL_SITE_PAGES else ():
        if path in numbered:
            continue
        label, name = labels.get(path, ""), path.removesuffix(".html")
        if "/_print/" in f"/{path}" or (name in ("all", "print") and label and name not in label):
            sure.append(path)
        elif re.search(_SINGLE_PAGE_FILE, path) or re.fullmatch(_SINGLE_PAGE_LABEL, label):
            likely.append(path)
    titles = set(labels.values())
    likely = sorted(likely, key=len)[:_SINGLE_PAGES_READ]
    return sure + [path for path in likely if _has_most_titles(path, titles, reader)]


def _has_most_titles(path: str, titles: set[str], reader: Reader) -> bool:
    """Return whether a page's headings have most of these titles, which are in lower case."""
    try:
        html = text_of(reader.page(path))
    except DocpeekError as error:
        if error.code not in ("limit-exceeded", "outside-root", "refused"):  # which last
            reader.skip(error)
        return error.code == "limit-exceeded"  # only a whole manual is that large
    headings = re.findall(r"(?is)<h[1-6]\b[^<>]*>(.{0,500}?)</h", html)
    words = "\n".join(map(html_to_text, headings)).lower()
    return sum(title in words for title in titles) > len(titles) / 2


def _name_entries(hub: Hub) -> Iterator[Entry]:
    """Yield the manual pages, options, functions and the like that a hub lists, once a page."""
    links = [link for link in hubs.with_titles(hub.links) if not (link.term or link.is_in_sentence)]
    starts = [link.label.partition(" ")[0].strip("<>") for link in links]
    has_names = hub.is_index and sum(map(names.is_code_like, starts)) > len(links) * 0.7
    kind = re.findall(r"(?i)function|variable|command|option|directive|operator", hub.label)

    def name_of(link: Link, start: str) -> str:
        if manual := re.fullmatch(_MANUAL_PAGE, link.label):
            return "" if "#" in link.url else manual[1]
        if has_names and "#" in link.url:
            return start.partition("(")[0].rstrip(",")
        return _indexed_name(link) if hub.is_index else ""

    named = [
        *zip(links, map(name_of, links, starts), strict=True),
        *((link, link.term) for link in hub.links if _is_anchored_term(link)),
    ]
    seen = set()
    for link, name in named:
        if name and (key := (name, urls.page_key(link.url))) not in seen:
            seen.add(key)
            role = kind[0].lower() if len(kind) == 1 else names.role_of(name, link.label)
            yield Entry(name, role, link.url, _DOMAIN)


def _indexed_name(link: Link) -> str:
    """Return the name that an index's link stands for, or "" if its label is ordinary words.

    A name is set as code, or has words that could be nothing else, as `PRAGMA journal_mode` has.
    """
    if option := re.match(r"(--?\w[\w-]*)(,|$)", link.label):  # its program may follow
        return option[1]
    label = link.label.removesuffix("()").strip()
    words = label.split()
    is_code = (link.is_code and len(words) == 1) or all(map(names.is_code_like, words))
    return label if is_code else ""


def _is_anchored_term(link: Link) -> bool:
    """Return whether an index's term is a name that the link's anchor is called after.

    Any other term may lead to a section that only mentions it.
    """
    if not names.is_code_like(link.term):
        return False
    texts = link.term, link.url.partition("#")[2]
    term, anchor = (re.sub(r"[\W_]", "", text).lower() for text in texts)
    return term in anchor


def _file_stem(path: str) -> str:
    return os.path.splitext(unquote(urls.page_key(path)).rpartition("/")[2])[0] or "index"


# Finding a sitemap, and reading the pages that it lists

_SITEMAPS_MAX = 24
_SITEMAPS_AT_ONCE = 4
_CONTENTS_LINKS_MIN = 10
# The URL in `<loc>…</loc>`, with any namespace but that of images, and perhaps in CDATA
_LOC = lazy_pattern(r"<(?:\w+:)?(?<!image:)loc>\s*(?:<!\[CDATA\[\s*)?([^<\s\]]+)")


class _Sitemap(NamedTuple):
    """The paths of the pages that a sitemap lists below the root."""

    pages: list[str]
    complete: bool  # whether all of its parts were read


def sitemap_pages(site: Detection, reader: Reader) -> _Sitemap:
    """Return the pages of the first sitemap that lists any below the site's root."""
    root = site.root
    host, requested = reader.on_host() if urls.is_remote(root) else reader, set[str]()
    candidates = _sitemap_places(site, reader, host)
    maps = (_read_sitemaps(files, root, host, requested) for files in candidates)
    return next((each for each in maps if each.pages), _Sitemap([], False))


def _sitemap_places(site: Detection, reader: Reader, host: Reader) -> Iterator[list[str]]:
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
        named = re.findall(r"(?im)^\W*sitemap *: *(\S+)", text_of(robots))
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
    limit, complete = len(requested) + _SITEMAPS_MAX, True
    while files := [file for file in dict.fromkeys(files) if file not in requested]:
        if len(requested) >= limit:
            return _Sitemap(pages, False)
        # A large host maps much else, so the parts that are named as the root is go first.
        files.sort(key=lambda file: -sum(part in file for part in root.split("/")[3:]))
        requested.update(batch := files[:_SITEMAPS_AT_ONCE])
        allowed = [file for file in batch if urls.relative(host.root or root, file) is not None]
        for download in host.index_each(allowed):
            text = text_of(download)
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
