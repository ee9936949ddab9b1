"""How a host is asked, and how hard."""

from collections.abc import Container
from urllib.parse import urlsplit

from docpeek.version import __version__

HEADERS = {
    "User-Agent": f"docpeek/{__version__} (documentation reader)",
    # Some hosts offer Markdown in place of a page, but an inventory's anchors belong to the HTML.
    "Accept": "text/html, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
CONNECTIONS_MAX = 8
PAUSE_MAX = 10.0  # seconds; a host that asks for a longer one is not asked again
# Seconds between requests, as these services' own documentation asks.
_READ_THE_DOCS = 0.3
_INTERVALS = {"docs.rs": 1.0, "readthedocs.io": _READ_THE_DOCS, "readthedocs.org": _READ_THE_DOCS}


def interval(url: str) -> float:
    host = f".{urlsplit(url).hostname}"
    return next((gap for domain, gap in _INTERVALS.items() if host.endswith(f".{domain}")), 0.0)


def interval_shown_by(headers: Container[str]) -> float:
    """On a project's own domain, only the response's headers name the service."""
    return _READ_THE_DOCS if "x-rtd-project" in headers else 0.0
