"""A manual's own lists of its pages: its front page, its contents and its indexes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from docpeek.plugin import Detection, DocpeekError, Reader, urls
from docpeek_processors.toolkit.plain.page_links import Link, links_in

_INDEX = (
    r"(?i)(\w+ ){0,4}index( of (all )?\w+)?|(all |list of )?(directives|symbols|keywords)"
    r"|quick[- ]reference"
)
_MAIN_INDEX = r"(?i)function|concept|keyword|general|option|symbols|directives"
_CONTENTS = r"(?i)(table of )?contents|site ?map|all (\w+ )?(manual )?pages|docs|documentation"
_CONTENTS_FILE = r"(?i)(^|[/_-])(toc|contents|sitemap)\.x?html?$"
_NAVIGATION = r"(?i)next|prev|previous|up|home|top|skip to .*"
_HUBS_MAX = 3


class Hub(NamedTuple):
    path: str
    label: str  # of the link that led to it
    links: list[Link]

    @property
    def is_index(self) -> bool:
        return bool(re.fullmatch(_INDEX, self.label))


def read_hubs(site: Detection, reader: Reader, more: Sequence[str] = ()) -> list[Hub]:
    """The front page, then the best few lists that it or one of those names."""

    def build(own: Reader) -> list[tuple[str, str, list[tuple[Any, ...]]]]:
        return [(*hub[:2], list(map(tuple, hub.links))) for hub in _hubs(site, own, more)]

    found = reader.remember(f"hubs {list(more)}", build)
    return [Hub(path, label, list(map(Link._make, links))) for path, label, links in found]


def _hubs(site: Detection, reader: Reader, more: Sequence[str]) -> list[Hub]:
    hubs = [_read(site, "", "", reader)]
    asked = {""}
    while len(asked) <= _HUBS_MAX:
        offered = [*(Link(path, "", relation="contents") for path in more)]
        offered += [link for hub in hubs for link in hub.links if _promise(link)]
        # An index of concepts or of functions says more than a list of titles.
        fresh = [link for link in offered if urls.page_key(link.url) not in asked]
        if not (best := max(fresh, key=_promise, default=None)):
            break
        asked.add(urls.page_key(best.url))
        try:
            hubs.append(_read(site, best.url.partition("#")[0], best.label, reader))
        except DocpeekError as error:
            reader.skip(error)
    return hubs


def hub_links(site: Detection, reader: Reader, more: Sequence[str] = ()) -> list[Link]:
    return [link for hub in read_hubs(site, reader, more) for link in titled(hub.links)]


def titled(links: list[Link]) -> list[Link]:
    """Those that say what they lead to."""
    return [
        link
        for link in links
        if len(link.label) > 1 and link.relation != "frame"
        if not re.fullmatch(_NAVIGATION, link.label)
    ]


def _promise(link: Link) -> int:
    if link.is_in_sentence:
        return 0
    is_index = bool(re.fullmatch(_INDEX, link.label))
    if link.relation == "index" or (is_index and re.search(_MAIN_INDEX, link.label)):
        return 4
    if link.relation in ("contents", "frame") or re.search(_CONTENTS_FILE, link.url):
        return 3
    return 2 if is_index else int(bool(re.fullmatch(_CONTENTS, link.label)))


def _read(site: Detection, path: str, label: str, reader: Reader) -> Hub:
    download = reader.page(path)
    return Hub(path, label, links_in(download, site.root) if download else [])
