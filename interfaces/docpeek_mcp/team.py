"""Streamable HTTP, for a team."""

import hmac
import ipaddress
import socket
import sys
from collections.abc import Sequence
from typing import Any

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from docpeek.model.errors import DocpeekError, InvalidRequest

_HEALTH = "/health"


def serve_http(
    server: MCPServer[Any], host: str, port: int, names: Sequence[str], token: str
) -> None:
    if not (token or _is_loopback(host)):
        raise InvalidRequest(
            f"Listening on {host} needs a bearer token. Put one in the variable DOCPEEK_TOKEN."
        )
    own = f"[{host}]" if ":" in host else host
    known = [
        pattern
        for name in ("127.0.0.1", "localhost", "[::1]", own, *names)
        for pattern in (name, f"{name}:*")
    ]
    # Given explicitly, since the SDK would turn both checks off for any host but loopback.
    security = TransportSecuritySettings(
        allowed_hosts=known,
        allowed_origins=[f"{scheme}://{name}" for name in known for scheme in ("http", "https")],
    )
    application = _guarded(
        server.streamable_http_app(transport_security=security, host=host), token
    )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise DocpeekError(
            f"Cannot listen on {own}:{port}: {error.strerror}. Choose another port or host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(
        f"Serving MCP at http://{own}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True
    )
    config = uvicorn.Config(
        application, log_level="warning", timeout_graceful_shutdown=5, timeout_keep_alive=75
    )
    uvicorn.Server(config).run([listener])


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
