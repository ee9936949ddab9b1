"""Noticing that a site was deployed again, so that an index never mixes two deployments."""

import json
import sqlite3
import time

from docpeek.fetching import remote
from docpeek.fetching.cache import digest
from docpeek.fetching.download import is_page_link
from docpeek.indexing.crawl import Crawler
from docpeek.model import urls
from docpeek.sites.live import LiveSite, PageListing
from docpeek.storage import schema
from docpeek.storage.schema import Provenance

_RESUME_SECONDS = 6 * 3600  # after that, what a draft has read is revalidated
_SAMPLE = 8


class Redeployed(Exception):
    """The site changed while it was read. The draft is kept for another pass."""


def begin_run(database: sqlite3.Connection, survey: PageListing, crawler: Crawler) -> int:
    """The run's number. A draft keeps its own, and so its pages, while the site is the same."""
    deployment = digest(repr([survey.pages, sorted(_data_files(survey).items())]))
    run, started, *earlier = schema.read_facts(database).draft or (0, 0)
    is_same = time.time() - started < _RESUME_SECONDS and earlier == [deployment]
    if not (is_same and crawler.are_as_stored(_sample(database, run))):
        run = database.execute("SELECT coalesce(max(run), 0) + 1 FROM pages").fetchone()[0]
        schema.write_facts(database, draft=[run, time.time(), deployment])
    return int(run)


def has_changed(
    site: LiveSite, survey: PageListing, database: sqlite3.Connection, run: int, crawler: Crawler
) -> bool:
    """At the end of a run: by the site's data files, or by some of its pages if it has none."""
    if not urls.is_remote(site.root):  # every query looks at a folder's files
        return False
    fetcher, now, private = site.context.fetcher, time.time(), site.record.private
    if files := _data_files(survey):
        return any(remote.revalidate(url, fetcher, now, private=private) for url in files)
    # A page that has neither a date nor a tag may differ on every request.
    dated = [page for page in _sample(database, run) if page.get("etag") or page.get("modified")]
    return not crawler.are_as_stored(dated)


def _data_files(survey: PageListing) -> dict[str, str]:
    """The stamps of what only a build changes. A page or a sitemap may be made for each request."""
    return {
        url: stamp
        for url, stamp in survey.trace.stamps.items()
        if stamp and urls.is_remote(url)
        if not (is_page_link(url) or url.endswith((".xml", ".xml.gz", "/robots.txt")))
    }


def _sample(database: sqlite3.Connection, run: int) -> list[Provenance]:
    rows = database.execute("SELECT provenance FROM pages WHERE run = ? ORDER BY key", (run,))
    pages = [page for (stored,) in rows if (page := json.loads(stored))["url"]]
    return pages[:: len(pages) // _SAMPLE + 1]
