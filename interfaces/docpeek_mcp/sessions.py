"""HTTP sessions that any worker or replica can serve, for the revisions that have a handshake.

A session's ID spells out what `initialize` settled, so no server need remember it. A client may
change its ID, and gains only what it could have asked for.
"""

import asyncio
import os
import re
import secrets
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

from docpeek import facade
from docpeek_mcp.negotiation import EXTENSION, read_preferences, tags_of

HEADER = "mcp-session-id"
_VERSION_HEADER = "mcp-protocol-version"
# A random part, the revision and the tags: `3f...9c.2025-11-25.format=json.verbosity=compact`.
_ID = re.compile(rf"[\da-f]{{32}}\.({'|'.join(HANDSHAKE_PROTOCOL_VERSIONS)})((?:\.[a-z!=-]+)*)")
_WATCH_SECONDS = 0.25  # how often a call looks whether it has been cancelled


def declaration_in(session: str) -> dict[str, list[str]] | None:
    """Return the feature tags in a session's ID, in the form in which a client declares them."""
    found = _ID.fullmatch(session)
    return {"features": found[2].split(".")} if found else None


def with_sessions(application: ASGIApp, locks: facade.LockDirectory) -> ASGIApp:
    """Wrap the SDK's stateless application, so that it gives out and accepts session IDs.

    A cancellation is left as a note in `locks`, for the worker that has the call. This reads each
    request whole, so it belongs inside the limit on a request's size.
    """

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        version = headers.get(_VERSION_HEADER, LATEST_HANDSHAKE_VERSION)
        if scope["type"] != "http" or version not in HANDSHAKE_PROTOCOL_VERSIONS:
            return await application(scope, receive, send)
        if session := headers.get(HEADER):
            if not (found := _ID.fullmatch(session)):
                return await _unknown_session()(scope, receive, send)
            MutableHeaders(scope=scope)[_VERSION_HEADER] = found[1]  # the oldest send none
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        method, parameters = _parse_request(body)
        if method == "initialize":
            session = _new_session_id(parameters)
        unread, is_ended = [{"type": "http.request", "body": body}], False

        async def replay() -> Message:
            """Give the application the body that was read above."""
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            """Send the application's response, with the session's ID."""
            nonlocal is_ended
            if session and message["type"] == "http.response.start":
                # The SDK answers first, since it is what checks the request's host and origin.
                is_ended = scope["method"] == "DELETE" and message["status"] == 405
                if method == "notifications/cancelled" and message["status"] == 202:
                    key = _cancellation_key(session, parameters.get("requestId"))
                    locks.leave_note(key, os.urandom(8))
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
    locks: facade.LockDirectory, ctx: ServerRequestContext[Any, Any], call_next: CallNext
) -> HandlerResult:
    """Run a call, as middleware, and stop it when any worker has been told to cancel it."""
    if not (ctx.request and (session := ctx.request.headers.get(HEADER))):
        return await call_next(ctx)

    key = _cancellation_key(session, ctx.request_id)
    earlier = locks.note(key)  # some clients use a request's ID again
    timer: asyncio.TimerHandle

    def watch() -> None:
        nonlocal timer
        if locks.note(key) in (None, earlier):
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


def _cancellation_key(session: str, request: object) -> str:
    return f"cancelled {session} {request}"


def _parse_request(body: bytes) -> tuple[object, dict[str, Any]]:
    """Return a request's method and parameters. It is for the SDK to refuse a malformed one."""
    try:
        message = _as_dict(pydantic_core.from_json(body))
    except ValueError:
        message = {}
    return message.get("method"), _as_dict(message.get("params"))


def _as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _new_session_id(hello: dict[str, Any]) -> str:
    """Return the ID for a new session, given the parameters of `initialize`."""
    asked = hello.get("protocolVersion")
    version = asked if asked in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION
    extensions = _as_dict(_as_dict(hello.get("capabilities")).get("extensions"))
    tags = tags_of(read_preferences(extensions.get(EXTENSION)))
    # The random part keeps one client from cancelling another's calls.
    return ".".join([secrets.token_hex(16), str(version), *tags])


def _unknown_session() -> Response:
    """Return the 404 that tells a client to start a new session."""
    error = {"code": INVALID_REQUEST, "message": "Session not found. Send initialize again."}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 404)
