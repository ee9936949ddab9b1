"""Fetches one page of a site, and has its processor convert it to an analysed page."""

from collections.abc import Mapping
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage, PageNames, analyse_page, names_for
from docpeek.analysis.name_table import NameTable
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model import limits, urls
from docpeek.model.entries import SiteEntry, SiteRecord
from docpeek.model.errors import AccessDenied, ContentNotFound, DamagedData, DocpeekError, Problem
from docpeek.model.query import Query
from docpeek.model.text import unread_message
from docpeek.sites.registry import blame
from docpeek.sites.relocation import processor_of


class FetchedPage(NamedTuple):
    """A downloaded page with all that converting it takes, so that another process can do that."""

    record: SiteRecord
    url: str  # as it was asked for
    place: str  # where its redirects led, relative to the root
    download: Download
    listed: list[SiteEntry]  # what the catalogue expects at the URL
    names: PageNames

    def convert(self) -> AnalysedPage:
        """Return the page as Markdown units, with the features that ranking needs."""
        processor, site = self.record.processor, self.record.detection
        with blame(processor, self.url):
            page = processor_of(self.record).split(site, self.download)
        if page is None:
            raise ContentNotFound(
                f"{self.url} is not a page. "
                "Other files are read by the IDs under a document's assets.",
                self.url,
                "not-a-page",
            )
        analysed = analyse_page(page, site.root, self.place, self.names)
        _check_is_the_listed_page(analysed, self.url, self.listed)
        return analysed


def fetch_page(record: SiteRecord, path: str, names: NameTable, reader: Reader) -> FetchedPage:
    """Download the page at a path. Raise if it is missing, empty, too large or off the site."""
    site, fetch = record.detection, processor_of(record).download
    url = f"{site.root}/{path}"
    with blame(record.processor, url):
        download = fetch(site, path, reader) if fetch else reader.page(url)
    if not (download or path or names.pages) and urls.is_local(url):
        raise no_content(site.root, reader.fetcher.query)
    if not download:
        raise ContentNotFound(
            f"{url} does not exist on the site. Search for the subject instead.",
            url,
            "missing-page",
        )
    if (place := urls.relative(site.root, download.url)) is None:
        raise AccessDenied(
            f"{url} leads outside the site, to {download.url}. Give that as the location.",
            url,
            "outside-root",
        )
    if not download.body and urls.is_remote(url):
        raise DamagedData(url, "the server sent an empty page")
    limits.PAGE.check(len(download.body), url)
    place = _listed_spelling(place, path, names)
    return FetchedPage(record, url, place, download, names.on_page(path), names_for(place, names))


def no_content(root: str, query: Query) -> ContentNotFound:
    """Return the error for a folder without a page, with the causes that the query has met."""
    causes = " ".join(each.message for each in query.left_out_of(root))
    causes = causes or "Its documents are empty. Give another folder."
    return ContentNotFound(
        f"{root}/ has no page that can be read. {causes}", f"{root}/", "no-content"
    )


def unread_cause(error: DocpeekError, root: str) -> str:
    """Return why one of a local site's files cannot be read, or "" if it is no page anyway."""
    leads_away = error.code == "outside-root" and urls.relative(root, error.location or "") is None
    if leads_away or error.code in ("missing-page", "no-content", "not-a-page"):
        return ""
    return str(getattr(error, "cause", error))


def unread_files(root: str, causes: Mapping[str, str]) -> list[Problem]:
    """Return the one warning about the files that cannot be read, if any. They go by path."""
    return [Problem("unread-files", unread_message(root, causes), root)] if causes else []


def fetch_outline(
    record: SiteRecord, path: str, names: NameTable, reader: Reader
) -> FetchedPage | None:
    """Return the cheaper form of a page that is enough to index it, if its processor has one."""
    url, outline = f"{record.detection.root}/{path}", processor_of(record).outline
    with blame(record.processor, url):
        download = outline(record.detection, path, reader) if outline else None
    if not download:
        return None
    return FetchedPage(record, url, path, download, [], names_for(path, names))


def _listed_spelling(place: str, asked: str, names: NameTable) -> str:
    """Return the path that a redirect led to, spelt as the catalogue spells that page.

    Some hosts serve `x.html` as `x` or `x/`, also in lower case. It is still the listed page.
    """
    path, mark, fragment = place.partition("#")
    listed = f"{urls.page_key(path)}.html"
    if asked != path and urls.page_key(asked).lower() in (listed, urls.page_key(path)):
        listed = asked
    is_alike = asked == listed or path == urls.page_key(path)
    if is_alike and not names.on_page(path) and names.on_page(listed):
        return listed + mark + fragment
    return place


def _check_is_the_listed_page(page: AnalysedPage, url: str, listed: list[SiteEntry]) -> None:
    """Raise if the page is short, and has none of the anchors that the catalogue lists for it.

    That is how a login or maintenance page shows, since it comes with status 200 too.
    """
    is_short = sum(map(len, page.lines)) < 2000 and not any(unit.signature for unit in page.units)
    # One link may be dead by chance, so headings' anchors count only if there are several.
    anchors = [
        entry.anchor for entry in listed if entry.anchor and (entry.domain or len(listed) > 3)
    ]
    lacks_anchors = anchors and all(page.layout.line_of(anchor) is None for anchor in anchors)
    if is_short and lacks_anchors and not page.fragment:
        raise ContentNotFound(
            f"{url} has none of the anchors that the site lists for it. "
            "It may be a login or maintenance page; try again later.",
            url,
            "wrong-page",
        )
