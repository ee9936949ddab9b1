"""Reading a URL through the cache: fresh, revalidated, or stale if the site is down.

The header of a cached copy, which indexes store too, has the requested `url`, the time when it was
last `checked`, and the content's fingerprint as `stamp`. That is "" if the site lacks the file.
`_new_header` sets the other fields.
"""

import math
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from docpeek.fetching import hosts
from docpeek.fetching.cache import Header, digest
from docpeek.fetching.download import UNKNOWN_TYPE, Download
from docpeek.fetching.fetcher import Copy, Fetcher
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

# Appended to a URL, this asks for Markdown. As a part of the cache key, it keeps the forms apart.
AS_MARKDOWN = "#markdown"
_MARKDOWN_FIRST = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}
_REVALIDATION_SECONDS = 5.0  # with an old copy in hand, a slow site is not worth the deadline
_ABSENCE_SECONDS = 3600  # a missing file is looked for again sooner than a present one
_REFUSAL_SECONDS = 60  # and a refused one sooner still


def fresh_fingerprint(url: str, fetcher: Fetcher) -> str | None:
    """Return a fresh copy's fingerprint, "" for a known absence, or else None."""
    header = fetcher.copies.header(url)
    return header["stamp"] if header and _is_fresh(header, fetcher) else None


def read(
    url: str, fetcher: Fetcher, *, private: bool, checked_since: float = 0.0
) -> Download | None:
    """Return the file at a URL, or None if the site lacks it. Only a stale copy takes a request.

    `private` allows a private address. A copy that was last checked before `checked_since` is
    revalidated, however fresh it is.
    """
    asked = time.monotonic()
    with fetcher.locks.hold(url, url, fetcher.query):
        cached = fetcher.copies.read(url)
        if cached and cached[0].get("refused"):  # ask again: there may be credentials by now
            cached = None
        if not (cached and _is_fresh(cached[0], fetcher) and cached[0]["checked"] >= checked_since):
            cached = _renew(url, cached, fetcher, private, waited=time.monotonic() - asked)
    return as_download(*cached)


def revalidate(url: str, fetcher: Fetcher, since: float, *, private: bool) -> bool:
    """Revalidate a copy unless it was checked since that time. Return whether it has changed."""
    old = fetcher.copies.header(url)
    if fetcher.offline or not old or old.get("refused") or old["checked"] >= since:
        return False
    new = read(url, fetcher, private=private, checked_since=since)
    return bool(old["stamp"] != (new.fingerprint if new else ""))


def mark_absent(url: str, fetcher: Fetcher, *, refused: bool) -> None:
    """Cache a file as missing, since the site refused it or sent something else in its place."""
    header = {"url": url, "stamp": "", "checked": time.time(), "refused": refused}
    fetcher.copies.store(url, (fetcher.copies.header(url) or {}) | header, b"")


def discard(sources: Iterable[str], error: DocpeekError, fetcher: Fetcher) -> bool:
    """Remove downloads that proved unusable from the cache, and restore the copies they replaced.

    Return whether any was restored. Its site then counts as down for the rest of the query.
    """
    restored = False
    for url in filter(urls.is_remote, () if fetcher.offline else sources):
        header = fetcher.copies.header(url)
        is_plain_404 = header and not header["stamp"] and "refused" not in header
        if not header or is_plain_404:
            continue
        fetcher.copies.remove(url)
        if old := fetcher.replaced.pop(url, None):
            fetcher.copies.store(url, *old)
            fetcher.outages[urls.origin(url)] = SiteUnavailable(str(error), url, error.code)
            restored = True
    return restored


def request(
    url: str, known: Header | None, fetcher: Fetcher, *, private: bool, patience: float = math.inf
) -> tuple[Header, bytes | None]:
    """Ask the site itself, and return the new header and body. Nothing is cached.

    `known` is the header of an earlier copy. The body is None if that copy is still current.
    `patience` is the most seconds to wait for the answer, within the query's deadline. A crawl has
    no deadline, so each of its requests gets the fetcher's `crawl_patience` instead.
    """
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

    headers = _validators(known)
    fetcher.query.report_progress(f"Fetching {address}")
    interval = fetcher.copies.interval(url)
    sent = headers if address == url else headers | _MARKDOWN_FIRST
    asked = Request(address, sent, fetcher.query, fetcher.policy, fetcher.credentials, interval)
    if fetcher.crawl_patience is not None:  # it may have to wait its turn behind the others
        queueing = hosts.CONNECTIONS_MAX * (interval or hosts.interval(url))
        patience = fetcher.crawl_patience + queueing
    try:
        response = fetcher.network().get(asked, private and fetcher.policy.private, patience)
    except SiteUnavailable as error:
        if has_flag(error.code, ProblemFlag.OUTAGE) and fetcher.crawl_patience is None:
            fetcher.outages[origin] = error
        raise
    if response.status == 304 and headers:
        if response.url != known["final"]:  # a new redirect, so the validators were another file's
            return request(url, None, fetcher, private=private, patience=patience)
        return known | _caching_fields(response), None
    if response.status in (206, 304):
        raise DamagedData(address, f"the server sent no whole file (HTTP {response.status})")
    return _new_header(url, response), response.body if response.status < 300 else b""


def as_download(header: Header, body: bytes) -> Download | None:
    """Return a copy as a `Download`, or None if it records a missing file."""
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
    """Return how long ago a time was, in words such as "3 days"."""
    seconds = max(0.0, time.time() - since)
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} seconds"


def _new_header(url: str, response: "Response") -> Header:
    """Return the header to cache with a response."""
    header: Header = {"url": url, "stamp": "", **_caching_fields(response)}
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
    """Fetch or revalidate a URL and cache the result. If the site is down, return the old copy.

    `waited` is the time already spent behind other queries that wanted the same URL.
    """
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
    is_routine = body is None and not (_lifetime(header, fetcher) or header.get("no-store"))
    body = old_body if body is None else body
    store = fetcher.copies.store_in_memory if is_routine else fetcher.copies.store
    store(url, header, body)
    return header, body


def _warn_stale(url: str, header: Header, error: SiteUnavailable, fetcher: Fetcher) -> None:
    """Warn that an old copy is used, once for each origin."""
    origin = urls.origin(url)
    warned = any(w.code == "stale-cache" and w.location == origin for w in fetcher.query.warnings)
    if header["stamp"] and not warned:
        cause = "Offline mode is on." if fetcher.offline else str(error)
        fact = f"This answer uses a copy of {origin} that is {age(header['checked'])} old."
        fetcher.query.warn(Problem("stale-cache", f"{fact} {cause}", origin))


def _caching_fields(response: "Response") -> Header:
    """Return the header fields that tell how long a copy lasts.

    If a 304 does not repeat Cache-Control, those fields are left out, and the old ones stay.
    """
    fields: Header = {"checked": time.time(), "loopback": response.is_loopback}
    if "cache-control" in response.headers:
        # With a value, as in no-cache="Set-Cookie", a directive concerns only that header.
        directives = re.split(r"\s*,\s*", response.headers["cache-control"].lower())
        fields |= {name: name in directives for name in ("no-store", "no-cache")}
    return fields


def _is_fresh(header: Header, fetcher: Fetcher) -> bool:
    """Return whether a copy may be used without asking its site."""
    checked: float = header["checked"]
    if checked >= fetcher.query.started:
        return True
    return not fetcher.refresh and time.time() - checked < _lifetime(header, fetcher)


def _lifetime(header: Header, fetcher: Fetcher) -> float:
    """Return how many seconds a copy stays fresh after it was checked."""
    if header.get("no-cache"):
        return 0.0
    lifetimes = [fetcher.fresh_seconds]
    if header.get("loopback") and not fetcher.offline:
        lifetimes.append(fetcher.loopback_fresh_seconds)
    if not header["stamp"]:
        lifetimes.append(_REFUSAL_SECONDS if header.get("refused") else _ABSENCE_SECONDS)
    return min(lifetimes)


def _validators(header: Header) -> dict[str, str]:
    """Return the request headers that ask for a file only if it differs from this copy."""
    known = {"If-None-Match": header.get("etag"), "If-Modified-Since": header.get("modified")}
    return {name: value for name, value in known.items() if value and value.isascii()}
