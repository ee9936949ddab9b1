"""The pages that an API generator writes: one object, and then its members."""

import dataclasses
import re

from docpeek.plugin import Ancestry, Detection, Download, Page, Start, Unit
from docpeek_processors.toolkit.earlier_anchors import with_earlier_anchors
from docpeek_processors.toolkit.html import signs
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.listed_objects import with_listed_objects


def split(site: Detection, download: Download, dialect: Dialect) -> Page | None:
    """As `split_html`, with the objects in tables and lists, and with every anchor kept."""
    if not (page := split_html(download, site.root, dialect)):
        return None
    return with_earlier_anchors(with_listed_objects(_with_title(page, download)), download.text)


def with_members_apart(page: Page, ancestry: Ancestry | None = None) -> Page:
    """If the page is about an object, that ends where its members begin."""
    if not (page.units and page.units[0].name and page.units[0].start == 0):
        return page
    owner, *rest = page.units
    first = next((u.start for u in rest if u.signature and u.start < u.body), len(page.lines))
    end = next((unit.start for unit in rest if unit.start <= first < unit.end), first)
    return dataclasses.replace(
        page,
        units=[owner._replace(end=end), *rest],
        ancestries={owner.anchor: ancestry} if ancestry else {},
    )


def as_listing(page: Page) -> Page:
    """A page that only lists or repeats what others say."""
    title = page.units[0].title if page.units else ""
    whole = Unit("", title, 0, 0, len(page.lines), "listing")
    return dataclasses.replace(page, units=[whole, *page.units])


def _with_title(page: Page, download: Download) -> Page:
    """If no heading stands over all of the text, the page goes by its `<title>`."""
    is_titled = any(unit.end >= len(page.lines) for unit in page.units[:1])
    if is_titled or not page.lines or not (title := signs.title(Start(page.url, download))):
        return page
    title = re.split(r" [|·] ", title)[0]
    whole = Unit("", title, 0, int(page.lines[0] == title), len(page.lines), "page")
    return dataclasses.replace(page, units=[whole, *page.units])
