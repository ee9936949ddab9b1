"""How long a copy may be used without asking its site."""

import re
import time
from typing import TYPE_CHECKING

from docpeek.fetching.cache import Header
from docpeek.fetching.fetcher import Fetcher

if TYPE_CHECKING:
    from docpeek.fetching.network import Response

_ABSENCE_SECONDS = 3600  # a missing file is looked for again sooner than a present one
_REFUSAL_SECONDS = 60


def terms_of(response: "Response") -> Header:
    """What a response says about keeping it. A 304 need not repeat that."""
    terms: Header = {"checked": time.time(), "loopback": response.is_loopback}
    if "cache-control" in response.headers:
        # With a value, as in no-cache="Set-Cookie", a directive concerns only that header.
        directives = re.split(r"\s*,\s*", response.headers["cache-control"].lower())
        terms |= {name: name in directives for name in ("no-store", "no-cache")}
    return terms


def is_fresh(header: Header, fetcher: Fetcher) -> bool:
    if header["checked"] >= fetcher.query.started:
        return True
    return not fetcher.refresh and bool(time.time() - header["checked"] < lifetime(header, fetcher))


def lifetime(header: Header, fetcher: Fetcher) -> float:
    if header.get("no-cache"):
        return 0.0
    limits = [fetcher.fresh_seconds]
    if header.get("loopback") and not fetcher.offline:
        limits.append(fetcher.loopback_fresh_seconds)
    if not header["stamp"]:
        limits.append(_REFUSAL_SECONDS if header.get("refused") else _ABSENCE_SECONDS)
    return min(limits)


def validators_of(header: Header) -> dict[str, str]:
    """The request headers that ask for a file only if it differs from this copy."""
    known = {"If-None-Match": header.get("etag"), "If-Modified-Since": header.get("modified")}
    return {name: value for name, value in known.items() if value and value.isascii()}
