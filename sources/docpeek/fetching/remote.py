"""Reading a URL through the cache: fresh, revalidated, or stale when the site is down."""

import math
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from docpeek.fetching import hosts
from docpeek.fetching.cache import Header, digest
from docpeek.fetching.copies import Copy
from docpeek.fetching.download import UNKNOWN_TYPE, Download
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.freshness import is_fresh, lifetime, terms_of, validators_of
from docpeek.model import urls
from docpeek.model.errors import (
    DamagedData,
    DocpeekError,
    Problem,
    ProblemFlag,
    SiteUnavailable,
    has_flag,
)

if TYPE_CHECKING:
    from docpeek.fetching.network import Response

# After a URL, it asks for Markdown. Being a part of the key, it keeps the two forms apart.
AS_MARKDOWN = "#markdown"
_MARKDOWN_FIRST = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}
_REVALIDATION_SECONDS = 5.0  # with an old copy in hand, a slow site is not worth the deadline


def fresh_stamp(url: str, fetcher: Fetcher) -> str | None:
    """The stamp of the cached copy, "" for a known absence, None if the site must be asked."""
    header = fetcher.copies.header(url)
    return header["stamp"] if header and is_fresh(header, fetcher) else None


def read(
    url: str, fetcher: Fetcher, *, private: bool, checked_since: float = 0.0
) -> Download | None:
    """A copy that was last checked before `checked_since` is revalidated, however fresh."""
    asked = time.monotonic()
    with fetcher.locks.hold(url, url, fetcher.query):
        cached = fetcher.copies.read(url)
        if cached and cached[0].get("refused"):  # ask again: there may be credentials by now
            cached = None
        if not (cached and is_fresh(cached[0], fetcher) and cached[0]["checked"] >= checked_since):
            cached = _renew(url, cached, fetcher, private, waited=time.monotonic() - asked)
    return as_download(*cached)


def revalidate(url: str, fetcher: Fetcher, since: float, *, private: bool) -> bool:
    """Ask about a copy that was not checked since that time. Returns whether it has changed."""
    old = fetcher.copies.header(url)
    if fetcher.offline or not old or old.get("refused") or old["checked"] >= since:
        return False
    new = read(url, fetcher, private=private, checked_since=since)
    return bool(old["stamp"] != (new.stamp if new else ""))


def mark_absent(url: str, fetcher: Fetcher, *, refused: bool) -> None:
    """Remember that the site answered, but not with the file."""
    header = {"url": url, "stamp": "", "checked": time.time(), "refused": refused}
    fetcher.copies.keep(url, (fetcher.copies.header(url) or {}) | header, b"")


def take_back(sources: Iterable[str], error: DocpeekError, fetcher: Fetcher) -> bool:
    """Uncache downloads that proved unusable. Returns whether an older copy is back in use."""
    restored = False
    for url in filter(urls.is_remote, () if fetcher.offline else sources):
        header = fetcher.copies.header(url)
        is_plain_404 = header and not header["stamp"] and "refused" not in header
        if not header or is_plain_404:
            continue
        fetcher.copies.remove(url)
        if old := fetcher.replaced.pop(url, None):
            fetcher.copies.keep(url, *old)
            fetcher.outages[urls.origin(url)] = SiteUnavailable(str(error), url, error.code)
            restored = True
    return restored


def request(
    url: str, known: Header | None, fetcher: Fetcher, *, private: bool, patience: float = math.inf
) -> tuple[Header, bytes | None]:
    """Ask the site itself. The body is None if the known copy is still right."""
    address = url.removesuffix(AS_MARKDOWN)
    origin, known = urls.origin(address), known or {}
    if fetcher.offline:
        raise SiteUnavailable(
            f"{address} is not in the cache. Ask once without offline mode, or index the site.",
            address,
            "offline",
        )
    if outage := fetcher.outages.get(origin):
        raise outage
    from docpeek.fetching.network import Request

    headers = validators_of(known)
    fetcher.query.report(f"Fetching {address}")
    interval = fetcher.copies.interval(url)
    sent = headers if address == url else headers | _MARKDOWN_FIRST
    asked = Request(address, sent, fetcher.query, fetcher.policy, fetcher.credentials, interval)
    if fetcher.crawl_patience is not None:  # it may have to wait its turn behind the others
        patience = fetcher.crawl_patience + hosts.CONNECTIONS_MAX * (
            interval or hosts.interval(url)
        )
    try:
        response = fetcher.network().get(asked, private and fetcher.policy.private, patience)
    except SiteUnavailable as error:
        if has_flag(error.code, ProblemFlag.OUTAGE) and fetcher.crawl_patience is None:
            fetcher.outages[origin] = error
        raise
    if response.status == 304 and headers:
        if response.url != known["final"]:  # it compared the dates of two different files
            return request(url, None, fetcher, private=private, patience=patience)
        return known | terms_of(response), None
    if response.status in (206, 304):
        raise DamagedData(address, f"the server sent no whole file (HTTP {response.status})")
    return _header(url, response), response.body if response.status < 300 else b""


def as_download(header: Header, body: bytes) -> Download | None:
    if not header["stamp"]:
        return None
    media_type, _, parameters = header["type"].lower().partition(";")
    charset = re.search(r"charset=\W?([\w-]+)", parameters)
    return Download(
        header["final"],
        body,
        media_type.strip() if re.fullmatch(r"[\w.+-]+/[\w.+-]+\s*", media_type) else UNKNOWN_TYPE,
        charset[1] if charset else "",
        header["links"],
        header["stamp"],
        header["private"],
    )


def age(since: float) -> str:
    seconds = max(0.0, time.time() - since)
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} seconds"


def _header(url: str, response: "Response") -> Header:
    header: Header = {"url": url, "stamp": "", **terms_of(response)}
    if urls.origin(response.url) == urls.origin(url):
        header["interval"] = hosts.interval_shown_by(response.headers)
    if response.status < 300:
        header |= {
            "stamp": digest(response.url + digest(response.body)),
            "final": response.url,
            "detour": response.is_detour,
            "private": response.private,
            "type": response.headers.get("content-type", ""),
            "links": response.headers.get("link", ""),
            "etag": response.headers.get("etag"),
            "modified": response.headers.get("last-modified"),
        }
    return header


def _renew(url: str, cached: Copy | None, fetcher: Fetcher, private: bool, waited: float) -> Copy:
    """`waited` is the time spent behind other queries that wanted the same URL."""
    known, old_body = cached or (None, b"")
    patience = _REVALIDATION_SECONDS - waited if cached and not fetcher.refresh else math.inf
    try:
        header, body = request(url, known, fetcher, private=private, patience=patience)
    except SiteUnavailable as error:
        if not known or error.code == "refused":  # access that was withdrawn stays withdrawn
            raise
        _warn_stale(url, known, error, fetcher)
        return known, old_body
    if known and known["stamp"] not in ("", header["stamp"]):
        fetcher.replaced[url] = known, old_body
    # The next query will ask again in any case, so writing down this check would gain nothing.
    is_routine = body is None and not (lifetime(header, fetcher) or header.get("no-store"))
    body = old_body if body is None else body
    (fetcher.copies.hold if is_routine else fetcher.copies.keep)(url, header, body)
    return header, body


def _warn_stale(url: str, header: Header, error: SiteUnavailable, fetcher: Fetcher) -> None:
    origin = urls.origin(url)
    warned = any(w.code == "stale-cache" and w.location == origin for w in fetcher.query.warnings)
    if header["stamp"] and not warned:
        cause = "Offline mode is on." if fetcher.offline else str(error)
        message = (
            f"This answer uses a copy of {origin} that is {age(header['checked'])} old. {cause}"
        )
        fetcher.query.warn(Problem("stale-cache", message, origin))
