"""Finding the project from the roots of a stdio client: the folders that it has open."""

import asyncio
import contextlib
import dataclasses
import os
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.shared.exceptions import MCPError
from mcp.types import InputRequiredResult, ListRootsRequest
from mcp.types.version import is_version_at_least
from pydantic import BaseModel

from docpeek import facade

_WAIT_SECONDS = 2  # how long a call waits for the roots
_REQUEST_SECONDS = 60  # how long a late answer is still taken, for later calls
_QUESTION = "roots"  # the key of the question, and of its answer, in revision 2026-07-28


class _Root(BaseModel):
    """One of a client's roots."""

    uri: str


class _Answer(BaseModel):
    """A client's list of roots.

    The SDK's own type would refuse a whole answer for one root that is not a file.
    """

    roots: list[_Root]


class Roots:
    """The latest roots of the server's one client.

    Every call asks anew, since not every client announces a change, and revision 2026-07-28 cannot.
    """

    def __init__(self, start_folder: Path) -> None:
        self._start_folder = start_folder
        self._folders: list[Path] = []
        self._answered = asyncio.Event()
        self._was_asked = self._is_silent = False
        self._requests: set[asyncio.Task[None]] = set()  # asyncio holds its tasks only weakly

    def project(self) -> Path:
        """Return the folder in which the server started if a root holds it, else the first root.

        A folder inside a root says more than the root: it may be one of its packages.
        """
        is_inside = any(map(self._start_folder.is_relative_to, self._folders))
        return self._start_folder if is_inside or not self._folders else self._folders[0]

    async def update(self, context: Context[Any, Any]) -> InputRequiredResult | None:
        """Learn the roots, or return the question that the client must answer first."""
        capabilities = context.client_capabilities
        if not capabilities or capabilities.roots is None:
            return None
        if not is_version_at_least(context.protocol_version or "", "2026-07-28"):
            request = asyncio.create_task(self._request(context))
            self._requests.add(request)
            request.add_done_callback(self._requests.discard)
            await self._wait(asyncio.shield(request))
        elif context.request_state:
            self._mark_answered()  # `intercept` has taken the answer, if there was one
        elif self._was_asked and not self._answered.is_set():
            # A client that fails to answer abandons its call, so it is given no second occasion.
            await self._wait(self._answered.wait())
        else:
            self._was_asked = True
            return InputRequiredResult(
                input_requests={_QUESTION: ListRootsRequest()}, request_state=_QUESTION
            )
        return None

    async def intercept(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        """Take the roots out of a repeated call, as middleware, before the SDK can refuse them."""
        params = dict(ctx.params or {})
        if isinstance(answers := params.pop("inputResponses", None), dict):
            with contextlib.suppress(ValueError):
                self._store(_Answer.model_validate(answers.get(_QUESTION)))
            ctx = dataclasses.replace(ctx, params=params)
        return await call_next(ctx)

    async def _request(self, context: Context[Any, Any]) -> None:
        """Ask a client of a revision before 2026-07-28 for its roots."""
        with contextlib.suppress(MCPError, ValueError):  # the roots stay as they were
            self._store(
                await context.session.send_request(ListRootsRequest(), _Answer, _REQUEST_SECONDS)
            )

    async def _wait(self, answer: Awaitable[object]) -> None:
        """Wait a little for the roots, unless the client has been silent since the last wait."""
        try:
            await asyncio.wait_for(answer, 0 if self._is_silent else _WAIT_SECONDS)
        except TimeoutError:
            self._is_silent = True

    def _store(self, answer: _Answer) -> None:
        self._folders = [folder for root in answer.roots if (folder := _folder(root.uri))]
        self._mark_answered()

    def _mark_answered(self) -> None:
        self._is_silent = False
        self._answered.set()


def _folder(uri: str) -> Path | None:
    """Return the folder of this machine that a root names, if any."""
    uri = uri.replace("file://localhost/", "file:///", 1)
    # Only Windows has paths that name another machine, as a share or WSL's files do.
    if not uri.startswith("file://" if os.name == "nt" else "file:///"):
        return None
    path = facade.path_of_url(uri)
    return path.resolve() if os.path.isdir(path) else None
