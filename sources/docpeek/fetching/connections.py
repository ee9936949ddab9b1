"""Connecting to an origin: its rate limit, its addresses, and the user's proxy and certificates."""

import asyncio
import contextlib
import ipaddress
import math
import os
import re
import socket
import ssl
import time
import urllib.request
from collections.abc import AsyncIterator

import httpx

from docpeek.fetching import hosts
from docpeek.model import urls
from docpeek.model.errors import SettingsError

_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class RateLimiter:
    """Limits the rate and concurrency of this process's requests to one origin.

    Where several `processes` serve together, each keeps to its share of the origin's limits, so
    that they need not communicate. Times come from `time.monotonic()`.
    """

    def __init__(self, origin: str, processes: int) -> None:
        self._interval, self._processes = hosts.interval(origin), processes
        self._slots = asyncio.Semaphore(max(1, hosts.CONNECTIONS_MAX // processes))
        self._last_request = self._paused_until = -math.inf

    def slow_to(self, interval: float) -> None:
        """Leave at least this many seconds between requests from now on."""
        self._interval = max(self._interval, interval)

    def pause(self, seconds: float) -> None:
        """Let no request start for this long."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @contextlib.asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Wait until a request may be sent, and count it as under way inside the block."""
        async with self._slots:
            while (wait := self._next_request() - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            self._last_request = time.monotonic()
            yield

    def _next_request(self) -> float:
        return max(self._paused_until, self._last_request + self._interval * self._processes)


async def resolve(host: str) -> list[str]:
    """Return the IP addresses of a host, which may itself be one."""
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        # IPv4 first: a broken IPv6 route would otherwise cost a timeout.
        return sorted(dict.fromkeys(str(info[4][0]) for info in found), key=lambda a: ":" in a)


def is_loopback(address: str) -> bool:
    """Return whether an IP address is this machine's own."""
    ip = ipaddress.ip_address(address)
    return ip.is_loopback or ip.is_unspecified  # development servers announce 0.0.0.0


def new_transport(secure: bool, proxy: str | None) -> httpx.AsyncBaseTransport:
    """Return a pool of connections for one origin, through the proxy if there is one."""
    # Loading the certificates is slow, and plain HTTP needs none.
    context = _ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        proxy_context = _ssl_context() if proxy and proxy.startswith("https:") else None
        through = httpx.Proxy(proxy, ssl_context=proxy_context) if proxy else None
        return httpx.AsyncHTTPTransport(verify=context, proxy=through)
    except (ValueError, httpx.InvalidURL):
        raise SettingsError(
            f"The proxy {urls.public(proxy or '')} cannot be used. "
            "Give an http, https or socks5 one."
        ) from None


def _ssl_context() -> ssl.SSLContext:
    """Return a context that trusts the user's CA bundle, or else the system's and Mozilla's."""
    if bundle := next(filter(None, map(os.environ.get, _BUNDLE_VARIABLES)), None):
        try:
            return ssl.create_default_context(cafile=bundle)
        except OSError as error:
            raise SettingsError(f"The CA bundle {bundle} cannot be loaded: {error}.") from error
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())  # a slim container has no store of its own
    return context


def is_proxied(url: str) -> bool:
    return bool(proxy_for(httpx.URL(url)))


def proxy_for(url: httpx.URL) -> str | None:
    """Return the URL of the proxy that the environment sets for a URL, or None."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    # GNOME writes socks:// without a version.
    return re.sub("^socks:", "socks5:", proxy) if "://" in proxy else f"http://{proxy}"
