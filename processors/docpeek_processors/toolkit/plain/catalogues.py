"""Builds the catalogue of a site that publishes none, from its hubs and its sitemap or files.

A *hub* is a page that lists others: the front page, a table of contents or an index.
"""

import os
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from docpeek.plugin import Catalogue, Detection, DocpeekError, Entry, Passage, Reader, Start, urls
from docpeek_processors.toolkit import names
from docpeek_processors.toolkit.data import entry_for, html_to_text, text_of
from docpeek_processors.toolkit.file_kinds import warn_of_unread
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.plain import hubs
from docpeek_processors.toolkit.plain.hubs import Hub, Link, links_in
from docpeek_processors.toolkit.plain.roots import other_edition_filter
from docpeek_processors.toolkit.plain.sitemaps import sitemap_pages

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
    read to tell, unless its name can mean nothing else.
    """
    labels = {link.url: link.label.lower() for link in links if "#" not in link.url}
    sure, likely = [], []
    for path in filter(None, paths) if len(paths) > _SMALL_SITE_PAGES else ():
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
        reader.skip(error)
        return False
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
