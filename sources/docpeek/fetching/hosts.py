"""How hard a host may be asked."""

from urllib.parse import urlsplit

CONNECTIONS_MAX = 8
# Seconds between requests, as these services' own documentation asks.
_INTERVALS = {"docs.rs": 1.0, "readthedocs.io": 0.3, "readthedocs.org": 0.3}


def interval(url: str) -> float:
    host = f".{urlsplit(url).hostname}"
    return next((gap for domain, gap in _INTERVALS.items() if host.endswith(f".{domain}")), 0.0)
