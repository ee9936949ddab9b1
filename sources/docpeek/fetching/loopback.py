"""Asking a server on this machine whether its files are still the same.

Every query asks that, so it must cost next to nothing, which the full client with its imports and
its event loop does not. Any answer but "unchanged" is left to that client.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from docpeek.fetching import hosts
from docpeek.fetching.cache import Header
from docpeek.fetching.fetcher import Fetcher
from docpeek.fetching.freshness import is_fresh, lifetime, validators_of

_PLAIN_URL = re.compile(r"(http://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?)/[^#]*")
_CONNECTIONS = 4  # a small server lets only five wait
_PATIENCE_SECONDS = 0.5
_PROXIES = ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")


def confirm(urls: Iterable[str], fetcher: Fetcher, *, private: bool) -> None:
    """Let the copies that prove unchanged count as checked by this query."""
    if fetcher.offline or fetcher.refresh or not (private and fetcher.policy.private):
        return
    by_origin: defaultdict[str, list[Header]] = defaultdict(list)
    for url in urls:
        if (plain := _PLAIN_URL.fullmatch(url)) and fetcher.doubted.isdisjoint((url, plain[1])):
            header = fetcher.copies.header(url)
            if header and _is_due(header, fetcher) and _is_told_by_status(header):
                by_origin[plain[1]].append(header)
    for origin, headers in by_origin.items():
        if origin not in fetcher.outages and not any(map(os.environ.get, _PROXIES)):
            fetcher.policy.check(origin)
            _ask(origin, headers, fetcher)


def _is_due(header: Header, fetcher: Fetcher) -> bool:
    """A check that later queries may rely on has to be written down, which is not done here."""
    return not (is_fresh(header, fetcher) or lifetime(header, fetcher) or header.get("interval"))


def _is_told_by_status(header: Header) -> bool:
    if header["stamp"]:
        return header["final"] == header["url"] and bool(validators_of(header))
    return "refused" not in header


def _ask(origin: str, headers: Sequence[Header], fetcher: Fetcher) -> None:
    from http.client import HTTPConnection, HTTPException

    sent = hosts.HEADERS | fetcher.credentials.headers_for(f"{origin}/", use_netrc=True)
    host = origin.removeprefix("http://")
    lines = [HTTPConnection(host, timeout=_PATIENCE_SECONDS) for _ in headers[:_CONNECTIONS]]
    with contextlib.ExitStack() as stack:
        for line in lines:
            stack.callback(line.close)
        try:
            for start in range(0, len(headers), len(lines)):
                fetcher.query.check(origin)
                asked = list(zip(lines, headers[start:], strict=False))
                for line, header in asked:
                    path = header["url"].removeprefix(origin)
                    line.request("GET", path, headers=sent | validators_of(header))
                for line, header in asked:
                    with line.getresponse() as response:
                        if response.status == (304 if header["stamp"] else 404):
                            fetcher.copies.confirm(header)
                        else:
                            fetcher.doubted.add(header["url"])
                    if response.status != 304:
                        line.close()  # its body is not read
        except (OSError, HTTPException):
            fetcher.doubted.add(origin)
