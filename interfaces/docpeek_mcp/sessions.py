"""Sessions of the handshake revisions, which any worker or replica can serve."""

import asyncio
import os
from typing import Any

import anyio
import pydantic_core
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.streamable_http import REQUEST_CANCELLED
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_REQUEST
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docpeek.fetching.commons import Commons
from docpeek_mcp.negotiation import EXTENSION, read_preferences
from docpeek_mcp.session_ids import HEADER, new_id, version_in

_VERSION = "mcp-protocol-version"
_WATCH_SECONDS = 0.25


def with_sessions(application: ASGIApp, commons: Commons) -> ASGIApp:
    """Around the SDK's stateless application, and inside its limit on the size of a request."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        is_handshake = (
            headers.get(_VERSION, LATEST_HANDSHAKE_VERSION) in HANDSHAKE_PROTOCOL_VERSIONS
        )
        if scope["type"] != "http" or not is_handshake:
            return await application(scope, receive, send)
        if session := headers.get(HEADER):
            if not (version := version_in(session)):
                return await _unknown_session()(scope, receive, send)
            MutableHeaders(scope=scope)[_VERSION] = version  # the oldest revisions send none
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        method, parameters = _method_of(body)
        if method == "initialize":
            session = _session_for(parameters)
        unread, is_ended = [{"type": "http.request", "body": body}], False

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            nonlocal is_ended
            if session and message["type"] == "http.response.start":
                # The SDK answers first, since it is what checks the request's host and origin.
                is_ended = scope["method"] == "DELETE" and message["status"] == 405
                if method == "notifications/cancelled" and message["status"] == 202:
                    key = _cancellation(session, parameters.get("requestId"))
                    commons.leave_note(key, os.urandom(8))
                if message["status"] < 400:
                    MutableHeaders(scope=message)[HEADER] = session
            if not is_ended:
                await send(message)

        await application(scope, replay, answer)
        if is_ended:  # there is nothing to forget
            await Response()(scope, receive, send)
        return None

    return serve


async def until_cancelled(
    commons: Commons, ctx: ServerRequestContext[Any, Any], call_next: CallNext
) -> HandlerResult:
    """Middleware that stops a call when any worker has been told to cancel it."""
    if not (ctx.request and (session := ctx.request.headers.get(HEADER))):
        return await call_next(ctx)

    key = _cancellation(session, ctx.request_id)
    earlier = commons.note(key)  # some clients use a request's ID again
    timer: asyncio.TimerHandle

    def watch() -> None:
        nonlocal timer
        if commons.note(key) in (None, earlier):
            timer = loop.call_later(_WATCH_SECONDS, watch)
        else:
            running.cancel()

    loop = asyncio.get_running_loop()
    timer = loop.call_later(_WATCH_SECONDS, watch)
    with anyio.CancelScope() as running:
        try:
            return await call_next(ctx)
        finally:
            timer.cancel()
    raise MCPError(code=REQUEST_CANCELLED, message="Request cancelled")


def _cancellation(session: str, request: object) -> str:
    return f"cancelled {session} {request}"


def _method_of(body: bytes) -> tuple[object, dict[str, Any]]:
    """With its parameters. It is for the SDK to refuse what is malformed."""
    try:
        message = _table(pydantic_core.from_json(body))
    except ValueError:
        message = {}
    return message.get("method"), _table(message.get("params"))


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _session_for(hello: dict[str, Any]) -> str:
    asked = hello.get("protocolVersion")
    version = asked if asked in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION
    extensions = _table(_table(hello.get("capabilities")).get("extensions"))
    return new_id(str(version), read_preferences(extensions.get(EXTENSION)))


def _unknown_session() -> Response:
    """The status tells a client to start a new one."""
    error = {"code": INVALID_REQUEST, "message": "Session not found. Send initialize again."}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 404)
