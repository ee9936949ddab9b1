"""The HTTP client: pooled connections, redirects, retries, and failures in plain words.

Requests run on one event loop in a background thread. A waiting query can therefore drop its
request at any moment, even in the middle of a stalled read.
"""

import asyncio
import concurrent.futures
import contextlib
import email.utils
import ssl
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

import httpx
import socksio

from docpeek.fetching import connections, hosts
from docpeek.fetching.download import inflate
from docpeek.fetching.policy import Policy, check_address
from docpeek.model import limits, urls
from docpeek.model.errors import AccessDenied, ProblemFlag, SiteUnavailable, has_flag
from docpeek.model.query import POLL_SECONDS, Query

_TIMEOUTS = {"connect": 10.0, "read": 20.0, "write": 20.0, "pool": None}
_PERMANENT_REDIRECTS = (301, 308)
_REDIRECTS = (*_PERMANENT_REDIRECTS, 302, 303, 307)
_ATTEMPTS = 3
_ORIGINS_MAX = 64
_RESOLVER_THREADS = 256

# Takes whether the origin uses TLS, and the URL of its proxy.
TransportMaker = Callable[[bool, str | None], httpx.AsyncBaseTransport]


class Request(NamedTuple):
    """A GET request, with the query that makes it and that query's policy and credentials."""

    url: str
    headers: dict[str, str]
    query: Query
    policy: Policy
    credentials: hosts.Credentials
    interval: float  # the seconds between requests that the origin's cached responses call for


class Response(NamedTuple):
    """A response whose body has been read and unpacked."""

    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    private: bool  # whether it came from a private address
    is_loopback: bool
    is_detour: bool = False  # whether a temporary redirect led here


@dataclass
class _Origin:
    """The connections to one origin, and its rate limiter."""

    transport: httpx.AsyncBaseTransport
    limiter: connections.RateLimiter
    users: int = 0  # the requests under way


class Network:
    """The HTTP client that all the queries of a process share."""

    def __init__(
        self,
        resolve: Callable[[str], Awaitable[list[str]]] = connections.resolve,
        new_transport: TransportMaker = connections.new_transport,
        processes: int = 1,
    ) -> None:
        """`processes` is the number of processes that divide each host's limits among them."""
        self._resolve, self._new_transport, self._processes = resolve, new_transport, processes
        self._origins: OrderedDict[tuple[str, str | None], _Origin] = OrderedDict()
        self._loop = asyncio.new_event_loop()
        # DNS look-ups block, and in asyncio's own few threads slow ones would hold up the rest.
        self._loop.set_default_executor(concurrent.futures.ThreadPoolExecutor(_RESOLVER_THREADS))
        threading.Thread(target=self._loop.run_forever, name="network", daemon=True).start()

    def get(self, request: Request, private: bool, patience: float) -> Response:
        """Return the response after redirects. Raise unless its status is 2xx, 304, 404 or 410.

        `private` allows a private address. The wait ends after `patience` seconds, or at the
        query's deadline.
        """
        request.query.check(request.url)
        work = self._follow_redirects(request, private)
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        give_up = time.monotonic() + patience
        try:
            while not concurrent.futures.wait([future], POLL_SECONDS).done:
                request.query.check_waiting(request.url)
                if time.monotonic() > give_up:
                    raise _connection_error(request.url, TimeoutError())
            return future.result()
        finally:
            future.cancel()

    async def _follow_redirects(self, request: Request, private: bool) -> Response:
        """Return the last response. Each address on the way must pass the caller's policy."""
        first_url = request.url
        url, visited, is_detour = httpx.URL(first_url), set(), False
        while url not in visited:
            visited.add(url)
            limits.REDIRECTS.check(len(visited) - 1, first_url)
            request.policy.check(urls.canonical(str(url)))
            response = await self._send_with_retries(request, url, private)
            if response.status not in _REDIRECTS:
                return response._replace(is_detour=is_detour)
            is_detour |= response.status not in _PERMANENT_REDIRECTS
            private = response.private  # once on a public address, never back to a private one
            url = _redirect_target(url, response)
        raise SiteUnavailable(
            f"{first_url} redirects in a loop. It may need a login; try a local copy.",
            first_url,
            "redirect-loop",
        )

    async def _send_with_retries(self, request: Request, url: httpx.URL, private: bool) -> Response:
        """Return the response for one URL, trying again after a failure that may pass."""
        canonical, proxy = urls.canonical(str(url)), connections.proxy_for(url)
        origin = await self._origin(canonical, proxy)
        origin.users += 1
        if urls.origin(canonical) == urls.origin(request.url):
            origin.limiter.slow_to(request.interval)
        try:
            for attempt in range(1, _ATTEMPTS + 1):
                wait = 0.2 * attempt
                try:
                    async with origin.limiter.slot():
                        response = await self._send(request, url, origin, proxy, private)
                except (httpx.HTTPError, socksio.SOCKSError, OSError) as error:
                    failure = _connection_error(canonical, error)
                    if not has_flag(failure.code, ProblemFlag.RETRIED):
                        raise failure from error
                else:
                    origin.limiter.slow_to(hosts.interval_shown_by(response.headers))
                    if response.status < 300 or response.status in (*_REDIRECTS, 304, 404, 410):
                        return response
                    failure = _status_error(canonical, response.status, response.headers)
                    if not has_flag(failure.code, ProblemFlag.RETRIED):
                        raise failure
                    wait = _retry_after(response.headers) or wait
                if wait > min(hosts.PAUSE_MAX, request.query.time_left):
                    break
                if attempt < _ATTEMPTS:
                    origin.limiter.pause(wait)
            raise failure
        finally:
            origin.users -= 1

    async def _origin(self, url: str, proxy: str | None) -> _Origin:
        """Return the state of a URL's origin. If there are too many, close an idle one."""
        key = urls.origin(url), proxy
        if key not in self._origins:
            idle = [name for name, origin in self._origins.items() if not origin.users]
            if idle and len(self._origins) >= _ORIGINS_MAX:
                await self._origins.pop(idle[0]).transport.aclose()
            transport = self._new_transport(url.startswith("https"), proxy)
            limiter = connections.RateLimiter(key[0], self._processes)
            self._origins.setdefault(key, _Origin(transport, limiter))
        self._origins.move_to_end(key)
        return self._origins[key]

    async def _send(
        self,
        request: Request,
        url: httpx.URL,
        origin: _Origin,
        proxy: str | None,
        private_allowed: bool,
    ) -> Response:
        """Send one request, to the very address that was checked, so that DNS cannot swap it."""
        canonical, host = urls.canonical(str(url)), url.raw_host.decode()
        try:
            found = await self._resolve(host)
        except (OSError, UnicodeError) as error:
            if not proxy:  # behind a proxy, only the proxy may be able to resolve it
                raise httpx.ConnectError("its host name is unknown") from error
            found = []
        checked = [check_address(ip, canonical, private_allowed=private_allowed) for ip in found]
        private = bool(checked) and all(checked)
        is_loopback = any(map(connections.is_loopback, found))
        # A .netrc entry has no scheme or port, so its login must not follow a redirect to another
        # origin, or cross the internet unencrypted.
        is_same_origin = urls.origin(canonical) == urls.origin(request.url)
        use_netrc = is_same_origin and (private or url.scheme == "https")
        secrets = request.credentials.headers_for(canonical, use_netrc=use_netrc)
        sent = hosts.HEADERS | request.headers | secrets | {"Host": url.netloc.decode()}
        extensions = {"timeout": _TIMEOUTS} | ({} if proxy else {"sni_hostname": host})
        *others, last = [url] if proxy else [url.copy_with(host=ip) for ip in found]

        async def ask(target: httpx.URL) -> Response:
            message = httpx.Request("GET", target, headers=sent, extensions=extensions)
            response = await origin.transport.handle_async_request(message)
            body = await _read_body(response, canonical)
            status = response.status_code
            return Response(canonical, status, response.headers, body, private, is_loopback)

        for target in others:
            with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await ask(target)
        return await ask(last)


def _redirect_target(url: httpx.URL, response: Response) -> httpx.URL:
    """Return the URL that a redirect leads to. Raise unless it is http or https."""
    try:
        target = url.join(response.headers["location"]).copy_with(fragment=None, userinfo=b"")
        if urls.is_remote(urls.canonical(str(target))):
            return target
    except (KeyError, ValueError, httpx.InvalidURL):
        pass
    raise AccessDenied(
        f"{response.url} redirects to something that is not a web page, so it is not followed.",
        response.url,
        "bad-redirect",
    )


async def _read_body(response: httpx.Response, url: str) -> bytes:
    """Return a body, limited in size before and after unpacking. httpx's decoders have no limit."""
    assert isinstance(response.stream, httpx.AsyncByteStream)
    body = bytearray()
    try:
        if (length := response.headers.get("content-length", "")).isdecimal():
            limits.DOWNLOAD.check(int(length), url)
        async for chunk in response.stream:
            body += chunk
            limits.DOWNLOAD.check(len(body), url)
    finally:
        await response.stream.aclose()
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    return inflate(bytes(body), url) if packed and body and response.is_success else bytes(body)


def _retry_after(headers: httpx.Headers) -> float | None:
    """Return the seconds that a Retry-After header asks for, or None without a valid one."""
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.isdigit():
        return float(value)
    date = email.utils.parsedate_tz(value)
    try:
        return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _status_error(url: str, status: int, headers: httpx.Headers) -> SiteUnavailable:
    """Return the error for a failing HTTP status, which says what happened and what to try."""
    if headers.get("cf-mitigated") == "challenge":
        code = "bot-challenge"
        reason = "admits only browsers (a bot challenge). Download the site and give its folder"
    elif status == 429:
        wait = f"{seconds:.0f} s" if (seconds := _retry_after(headers)) else "a minute"
        code, reason = "rate-limited", f"is limiting our requests (HTTP 429). Try again in {wait}"
    elif status >= 500:
        code, reason = "server-error", f"has a server fault (HTTP {status}). Try again later"
    elif status not in (401, 403, 407):
        code, reason = "refused", f"rejected the request (HTTP {status}). Check the address"
    else:
        code = "refused"
        reason = (
            f"refused the request (HTTP {status}). If it is private, name its credentials under "
            "[hosts] in the settings; otherwise use a local copy"
        )
    return SiteUnavailable(f"{url} {reason}.", url, code)


def _connection_error(url: str, error: Exception) -> SiteUnavailable:
    """Return the error for a request that got no response, which also says what to try."""
    if certificate := _certificate_error(error):
        code = "bad-certificate"
        detail = getattr(certificate, "verify_message", certificate)  # only OpenSSL's have one
        reason = (
            f"has a certificate that cannot be verified ({detail}). "
            "Add a private authority to the system's store, or set SSL_CERT_FILE to its bundle"
        )
    elif isinstance(error, socksio.SOCKSError):
        code = "unreachable"
        reason = "cannot be reached: the proxy does not speak SOCKS 5. Check it"
    elif isinstance(error, httpx.TimeoutException | TimeoutError):
        code, reason = "timeout", "did not answer in time. Try again later"
    elif isinstance(error, httpx.ReadError | httpx.WriteError | httpx.ProtocolError):
        code, reason = "connection-lost", "broke off before its answer was complete. Try again"
    else:
        code = "unreachable"
        reason = f"cannot be reached ({error}). Check the address, the network and any proxy"
    return SiteUnavailable(f"{url} {reason}.", url, code)


def _certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """Return the certificate error among an error's causes, or None."""
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _certificate_error(error.__cause__ or error.__context__)
