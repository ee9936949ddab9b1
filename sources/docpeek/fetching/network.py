"""HTTP: pooled connections, redirects, retries and pacing.

Requests run on one event loop in a background thread. A waiting query can therefore drop its
request at any moment, even in the middle of a stalled read.
"""

import asyncio
import concurrent.futures
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

import httpx
import socksio

from docpeek.fetching import addresses, faults, hosts, transports
from docpeek.fetching.credentials import Credentials
from docpeek.fetching.download import inflate
from docpeek.fetching.pacing import Pace
from docpeek.fetching.policy import Policy
from docpeek.model import limits, urls
from docpeek.model.errors import AccessDenied, ProblemFlag, SiteUnavailable, has_flag
from docpeek.model.query import Query

_TIMEOUTS = {"connect": 10.0, "read": 20.0, "write": 20.0, "pool": None}
_PERMANENT_REDIRECTS = (301, 308)
_REDIRECTS = (*_PERMANENT_REDIRECTS, 302, 303, 307)
_ATTEMPTS = 3
_ORIGINS_MAX = 64
_LOOK_UPS_MAX = 256

TransportMaker = Callable[[bool, str | None], httpx.AsyncBaseTransport]


class Request(NamedTuple):
    """What is asked for, and on whose behalf."""

    url: str
    headers: dict[str, str]
    query: Query
    policy: Policy
    credentials: Credentials
    interval: float  # between requests, as the origin's earlier answers showed it


class Response(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    body: bytes
    private: bool
    is_loopback: bool
    is_detour: bool = False  # whether a temporary redirect led here


@dataclass
class _Origin:
    """The connections to one origin, and when it may be asked next."""

    transport: httpx.AsyncBaseTransport
    pace: Pace
    users: int = 0


class Network:
    def __init__(
        self,
        resolve: Callable[[str], Awaitable[list[str]]] = addresses.resolve,
        new_transport: TransportMaker = transports.new_transport,
        new_pace: Callable[[str], Pace] | None = None,
        processes: int = 1,
    ) -> None:
        new_pace = new_pace or (lambda origin: Pace(origin, processes))
        self._resolve, self._new_transport, self._new_pace = resolve, new_transport, new_pace
        self._origins: OrderedDict[tuple[str, str | None], _Origin] = OrderedDict()
        self._loop = asyncio.new_event_loop()
        # Name look-ups block, and in asyncio's own few threads slow ones would hold up the rest.
        self._loop.set_default_executor(concurrent.futures.ThreadPoolExecutor(_LOOK_UPS_MAX))
        threading.Thread(target=self._loop.run_forever, name="network", daemon=True).start()

    def get(self, request: Request, private: bool, patience: float) -> Response:
        """The final response, whose status is 2xx, 304, 404 or 410. Anything else raises."""
        request.query.check(request.url)
        future = asyncio.run_coroutine_threadsafe(self._follow(request, private), self._loop)
        give_up = time.monotonic() + patience
        try:
            while not concurrent.futures.wait([future], 0.2).done:
                request.query.check(request.url)
                if time.monotonic() > give_up:
                    raise faults.from_error(request.url, TimeoutError())
            return future.result()
        finally:
            future.cancel()

    async def _follow(self, request: Request, private: bool) -> Response:
        first_url = request.url
        url, visited, is_detour = httpx.URL(first_url), set(), False
        while url not in visited:
            visited.add(url)
            limits.REDIRECTS.check(len(visited) - 1, first_url)
            shown = urls.canonical(str(url))
            request.policy.check(shown)
            response = await self._retry(request, url, private)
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

    async def _retry(self, request: Request, url: httpx.URL, private: bool) -> Response:
        shown, proxy = urls.canonical(str(url)), transports.proxy_for(url)
        origin = await self._origin(shown, proxy)
        origin.users += 1
        if urls.origin(shown) == urls.origin(request.url):
            origin.pace.slow_to(request.interval)
        try:
            for attempt in range(1, _ATTEMPTS + 1):
                wait = 0.2 * attempt
                try:
                    async with origin.pace.request():
                        response = await self._send(request, url, origin, proxy, private)
                except (httpx.HTTPError, socksio.SOCKSError, OSError) as error:
                    fault = faults.from_error(shown, error)
                    if not has_flag(fault.code, ProblemFlag.RETRIED):
                        raise fault from error
                else:
                    origin.pace.slow_to(hosts.interval_shown_by(response.headers))
                    if response.status < 300 or response.status in (*_REDIRECTS, 304, 404, 410):
                        return response
                    fault = faults.from_status(shown, response.status, response.headers)
                    if not has_flag(fault.code, ProblemFlag.RETRIED):
                        raise fault
                    wait = faults.retry_after(response.headers) or wait
                if wait > min(hosts.PAUSE_MAX, request.query.time_left):
                    break
                if attempt < _ATTEMPTS:
                    await origin.pace.pause(wait)
            raise fault
        finally:
            origin.users -= 1

    async def _origin(self, url: str, proxy: str | None) -> _Origin:
        key = urls.origin(url), proxy
        if key not in self._origins:
            idle = [name for name, origin in self._origins.items() if not origin.users]
            if idle and len(self._origins) >= _ORIGINS_MAX:
                await self._origins.pop(idle[0]).transport.aclose()
            transport = self._new_transport(url.startswith("https"), proxy)
            self._origins.setdefault(key, _Origin(transport, self._new_pace(key[0])))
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
        """Connect to the very address that was checked, so that DNS cannot swap it in between."""
        shown, host = urls.canonical(str(url)), url.raw_host.decode()
        try:
            found = await self._resolve(host)
        except (OSError, UnicodeError) as error:
            if not proxy:  # behind a proxy, only the proxy may be able to resolve it
                raise httpx.ConnectError("its host name is unknown") from error
            found = []
        checked = [
            addresses.check_address(a, shown, private_allowed=private_allowed) for a in found
        ]
        private = bool(checked) and all(checked)
        # .netrc names no scheme or port, so it is kept from other origins and from open networks.
        at_home = urls.origin(shown) == urls.origin(request.url)
        use_netrc = at_home and (private or url.scheme == "https")
        secrets = request.credentials.headers_for(shown, use_netrc=use_netrc)
        sent = hosts.HEADERS | request.headers | secrets | {"Host": url.netloc.decode()}
        extensions = {"timeout": _TIMEOUTS} | ({} if proxy else {"sni_hostname": host})
        *others, last = [url] if proxy else [url.copy_with(host=address) for address in found]

        async def ask(target: httpx.URL) -> Response:
            message = httpx.Request("GET", target, headers=sent, extensions=extensions)
            response = await origin.transport.handle_async_request(message)
            body = await _read_body(response, shown)
            is_loopback = any(map(addresses.is_loopback, found))
            return Response(
                shown, response.status_code, response.headers, body, private, is_loopback
            )

        for target in others:
            try:
                return await ask(target)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await ask(last)


def _redirect_target(url: httpx.URL, response: Response) -> httpx.URL:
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
    """The body, bounded before and after unpacking. httpx's own decoders have no bound."""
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
