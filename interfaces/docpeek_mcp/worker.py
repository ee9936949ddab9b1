"""The application that each process of the HTTP server runs: the tools, behind its checks."""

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

from docpeek import facade
from docpeek_mcp import HttpOptions
from docpeek_mcp.server import build_server, tune_process
from docpeek_mcp.sessions import until_cancelled, with_sessions

_HEALTH = "/health"
_CLOSED_ONE_IN = 8  # of the connections that a busy worker answers on


def build_application(options: HttpOptions) -> ASGIApp:
    """Return the ASGI application of one worker, and tune its process."""
    locks = facade.LockDirectory(facade.cache_folder() / "commons")
    runtime = facade.shared_runtime(locks, options.workers)
    # A remote client's roots are its own folders, and must not choose one of the server's.
    server = build_server(
        facade.CallerContext(options.project, options.policy, runtime=runtime),
        compat=options.compat,
        extra_functions=options.extra_functions,
    )
    server.middleware.append(functools.partial(until_cancelled, locks))
    stateless = server.streamable_http_app(
        stateless_http=True, transport_security=_security(options), host=options.host
    )
    application: ASGIApp = RequestBodyLimitMiddleware(
        with_sessions(stateless, locks), DEFAULT_MAX_REQUEST_BODY_SIZE
    )
    if options.workers > 1:
        application = _with_rebalancing(application)
    tune_process()
    return _with_token(application, options.token)


def _security(options: HttpOptions) -> TransportSecuritySettings:
    """Return the values of `Host` and `Origin` that are allowed.

    They are given explicitly, since the SDK would turn both checks off for any host but loopback.
    """
    known = [
        pattern
        for name in ("127.0.0.1", "localhost", "[::1]", options.host_in_urls, *options.names)
        for pattern in (name, f"{name}:*")
    ]
    return TransportSecuritySettings(
        allowed_hosts=known,
        allowed_origins=[f"{scheme}://{name}" for name in known for scheme in ("http", "https")],
    )


def _with_token(application: ASGIApp, token: str) -> ASGIApp:
    """Wrap an application, so that each request needs the token, if there is one.

    The health route is answered here and needs none, since it tells nothing.
    """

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


def _with_rebalancing(application: ASGIApp) -> ASGIApp:
    """Wrap an application, so that a busy worker closes some connections after their answers.

    One worker may accept a whole burst of them, and would keep them for good. The next connection
    of such a client goes to whichever worker is free first.
    """
    in_flight, crowded = 0, itertools.count(1)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal in_flight

        async def answer(message: Message) -> None:
            is_start = message["type"] == "http.response.start"
            if is_start and in_flight > 1 and next(crowded) % _CLOSED_ONE_IN == 0:
                MutableHeaders(scope=message)["connection"] = "close"
            await send(message)

        is_request = scope["type"] == "http"
        in_flight += is_request
        try:
            await application(scope, receive, answer)
        finally:
            in_flight -= is_request

    return serve
