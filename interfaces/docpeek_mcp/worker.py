"""What each process of a team's server runs."""

import functools
import hmac
import itertools

from mcp.server.transport_security import (
    DEFAULT_MAX_REQUEST_BODY_SIZE,
    RequestBodyLimitMiddleware,
    TransportSecuritySettings,
)
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docpeek.fetching.commons import Commons
from docpeek.operations import runtime
from docpeek.settings.folders import cache_folder
from docpeek_mcp.process import tune, use_one_heap
from docpeek_mcp.server import build_server
from docpeek_mcp.sessions import until_cancelled, with_sessions
from docpeek_mcp.terms import Terms

_HEALTH = "/health"
_MOVED_ONE_IN = 8


def build_application(terms: Terms) -> ASGIApp:
    use_one_heap()
    commons = Commons(cache_folder() / "commons")
    shared = runtime.shared_runtime(commons, terms.workers)
    # A remote client's roots are its own folders, and must not choose one of the server's.
    server = build_server(
        runtime.Scope(terms.project, terms.policy, runtime=shared),
        compat=terms.compat,
        extra_functions=terms.extra_functions,
    )
    server.middleware.append(functools.partial(until_cancelled, commons))
    stateless = server.streamable_http_app(
        stateless_http=True, transport_security=_security(terms), host=terms.host
    )
    application: ASGIApp = RequestBodyLimitMiddleware(
        with_sessions(stateless, commons), DEFAULT_MAX_REQUEST_BODY_SIZE
    )
    tune()
    return _guarded(_spreading(application) if terms.workers > 1 else application, terms.token)


def _security(terms: Terms) -> TransportSecuritySettings:
    """Given explicitly, since the SDK would turn both checks off for any host but loopback."""
    known = [
        pattern
        for name in ("127.0.0.1", "localhost", "[::1]", terms.host_in_urls, *terms.names)
        for pattern in (name, f"{name}:*")
    ]
    return TransportSecuritySettings(
        allowed_hosts=known,
        allowed_origins=[f"{scheme}://{name}" for name in known for scheme in ("http", "https")],
    )


def _guarded(application: ASGIApp, token: str) -> ASGIApp:
    """Answer the health route, which tells nothing, and ask everything else for the token."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        respond = application
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            is_known = scheme.lower() == "bearer" and hmac.compare_digest(
                given.encode(), token.encode()
            )
            if scope["path"] == _HEALTH:
                respond = JSONResponse({"status": "ok"})
            elif token and not is_known:
                message = {"error": "Send the header Authorization: Bearer TOKEN."}
                respond = JSONResponse(message, 401, {"WWW-Authenticate": "Bearer"})
        await respond(scope, receive, send)

    return guard


def _spreading(application: ASGIApp) -> ASGIApp:
    """A worker with several requests closes some connections after their answers.

    One worker may accept a whole burst of them, and would keep them for good. The next connection
    of such a client goes to whichever worker is free first.
    """
    in_flight, crowded = 0, itertools.count(1)

    async def spread(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal in_flight

        async def answer(message: Message) -> None:
            is_start = message["type"] == "http.response.start"
            if is_start and in_flight > 1 and next(crowded) % _MOVED_ONE_IN == 0:
                MutableHeaders(scope=message)["connection"] = "close"
            await send(message)

        is_request = scope["type"] == "http"
        in_flight += is_request
        try:
            await application(scope, receive, answer)
        finally:
            in_flight -= is_request

    return spread
