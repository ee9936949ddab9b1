"""The names and pages of a site that lists none: by its hubs, and its sitemap or its files."""

import os
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from docpeek.plugin import Catalogue, Detection, Entry, Passage, Reader, Start, urls
from docpeek_processors.toolkit import names, titles
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.plain import hubs
from docpeek_processors.toolkit.plain.editions import other_editions
from docpeek_processors.toolkit.plain.hubs import Hub
from docpeek_processors.toolkit.plain.page_links import Link, links_in
from docpeek_processors.toolkit.plain.sitemaps import mapped_pages
from docpeek_processors.toolkit.unread import warn_of_unread

_DOMAIN = "manual"
_MANUAL_PAGE = r"([\w.+-]+)\(\d\w*\)"
_WHOLE_FILE = r"(?i)(^|/)(all|print|_print/(index)?|[^/]*(single|one)[-_]?page[^/]*)(\.x?html?)?$"
_WHOLE_LABEL = r"(?i).*\b((single|one)[- ](\w+ ){0,2}(page|file)|(entire|whole) manual)\b.{0,12}"
_PAGES_BESIDE_THE_WHOLE = 4


def catalogue(site: Detection, reader: Reader, more: Sequence[str] = ()) -> Catalogue:
    read = hubs.read_hubs(site, reader, more)
    links = [link for hub in read for link in hubs.titled(hub.links)]
    files = reader.files(".html", ".htm")
    listed, is_whole = (files, True) if files else mapped_pages(site, reader)
    pages = [path for path in listed if path != "404.html"]
    linked = list(dict.fromkeys(link.url.partition("#")[0] for link in links))
    warn_of_unread(reader, [*pages, *linked])
    entries = [
        *_listings(read, links, [*pages, *linked]),
        *(entry for hub in read for entry in _names(hub)),
        *(entry for hub in read if not hub.is_index for entry in _titles(hub)),
    ]
    titled = {urls.page_key(entry.url) for entry in entries if "#" not in entry.url}
    entries += [
        Entry(_name_of(path), "page", path) for path in pages if urls.page_key(path) not in titled
    ]
    is_other = other_editions([*pages, *linked], [link.url for link in read[0].links])
    project, version = signs.project_and_version(Start(site.root, reader.page("")))
    return Catalogue(
        [entry for entry in entries if not is_other(entry.url)],
        [path for path in [*(pages or [""]), *linked] if not is_other(path)],
        project,
        version,
        complete=bool(pages) and is_whole,
    )


def in_place_of(file: str, site: Detection, reader: Reader) -> Catalogue:
    """For a site that lacks the list of names which its generator writes."""
    reader.warn("missing-inventory", f"{site.root} has no {file}, so few names are known.")
    return catalogue(site, reader)


def passages(site: Detection, reader: Reader, more: Sequence[str] = ()) -> list[Passage]:
    """What the hubs say of each page."""
    own = set(map(urls.page_key, catalogue(site, reader, more).pages))
    return [
        Passage(link.url, link.term or link.label, link.text)
        for link in hubs.hub_links(site, reader, more)
        if urls.page_key(link.url) in own
    ]


def front_summaries(site: Detection, reader: Reader) -> list[Passage]:
    """What the front page says beside its links."""
    front = reader.page("")
    links = links_in(front, site.root) if front else []
    return [Passage(link.url, link.label, link.text) for link in links if link.text]


def _titles(hub: Hub) -> list[Entry]:
    """Each with the best of the labels that lead to the same place."""

    def is_unlike_its_file(link: Link) -> bool:
        return link.label[:4].lower() not in _name_of(link.url).lower()

    links = hubs.titled(hub.links)
    best: dict[str, Link] = {}
    for link in sorted(links, key=lambda link: (link.is_in_sentence, is_unlike_its_file(link))):
        best.setdefault(link.url, link)
    return [titles.entry_for(best[link.url].label, link.url) for link in links]


def _listings(read: list[Hub], links: list[Link], pages: list[str]) -> Iterator[Entry]:
    """Indexes, and pages that repeat the whole manual."""
    for hub in read:
        is_list = sum(link.is_in_sentence for link in hub.links) < len(hub.links) / 10
        if hub.path and is_list and len(hub.links) > len(set(pages)) / 2:
            yield Entry(hub.label or _name_of(hub.path), "listing", hub.path)
    if len(set(pages)) > _PAGES_BESIDE_THE_WHOLE:
        for link in links:
            if "#" not in link.url and link.url and re.fullmatch(_WHOLE_LABEL, link.label):
                yield Entry(link.label, "listing", link.url)
        wholes = (path for path in pages if re.search(_WHOLE_FILE, path))
        yield from (Entry(_name_of(path), "listing", path) for path in wholes)


def _names(hub: Hub) -> Iterator[Entry]:
    """Manual pages, and what an index lists by name. Each is listed once for a page."""
    links = [link for link in hubs.titled(hub.links) if not (link.term or link.is_in_sentence)]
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
    """A label that is set as code, or whose words could be nothing else: `PRAGMA journal_mode`."""
    if option := re.match(r"(--?\w[\w-]*)(,|$)", link.label):  # its program may follow
        return option[1]
    label = link.label.removesuffix("()").strip()
    words = label.split()
    is_code = (link.is_code and len(words) == 1) or all(map(names.is_code_like, words))
    return label if is_code else ""


def _is_anchored_term(link: Link) -> bool:
    """A term may lead to any section that mentions it, unless the anchor is called after it."""
    if not names.is_code_like(link.term):
        return False
    texts = link.term, link.url.partition("#")[2]
    term, anchor = (re.sub(r"[\W_]", "", text).lower() for text in texts)
    return term in anchor


def _name_of(path: str) -> str:
    return os.path.splitext(unquote(urls.page_key(path)).rpartition("/")[2])[0] or "index"
