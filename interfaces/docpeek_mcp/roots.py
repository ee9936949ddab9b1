"""The project, as the roots of a server's one client tell it."""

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

from docpeek.model import urls

_PATIENCE_SECONDS, _LATEST_SECONDS = 2, 60
_QUESTION = "roots"


class _Root(BaseModel):
    uri: str


class _Answer(BaseModel):
    """The SDK's own type refuses a whole answer for one root that is not a file."""

    roots: list[_Root]


class Roots:
    """Every call asks anew, since not every client announces a change, and 2026-07-28 cannot."""

    def __init__(self, launch: Path) -> None:
        self._launch = launch
        self._folders: list[Path] = []
        self._answered = asyncio.Event()
        self._was_asked = self._is_silent = False
        self._requests: set[asyncio.Task[None]] = set()

    def project(self) -> Path:
        """A launch folder inside a root says more than the root: it may be one of its packages."""
        is_inside = any(map(self._launch.is_relative_to, self._folders))
        return self._launch if is_inside or not self._folders else self._folders[0]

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
            self._heard()  # `intercept` has taken the answer, if there was one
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
        """Middleware that takes the answer out of a repeated call, before the SDK can refuse it."""
        params = dict(ctx.params or {})
        if isinstance(answers := params.pop("inputResponses", None), dict):
            with contextlib.suppress(ValueError):
                self._take(_Answer.model_validate(answers.get(_QUESTION)))
            ctx = dataclasses.replace(ctx, params=params)
        return await call_next(ctx)

    async def _request(self, context: Context[Any, Any]) -> None:
        with contextlib.suppress(MCPError, ValueError):  # the roots stay as they were
            self._take(
                await context.session.send_request(ListRootsRequest(), _Answer, _LATEST_SECONDS)
            )

    async def _wait(self, answer: Awaitable[object]) -> None:
        """A client that once kept a call waiting holds up no more, until it has answered."""
        try:
            await asyncio.wait_for(answer, 0 if self._is_silent else _PATIENCE_SECONDS)
        except TimeoutError:
            self._is_silent = True

    def _take(self, answer: _Answer) -> None:
        self._folders = [folder for root in answer.roots if (folder := _folder(root.uri))]
        self._heard()

    def _heard(self) -> None:
        self._is_silent = False
        self._answered.set()


def _folder(uri: str) -> Path | None:
    """The folder of this machine that a root names, if any."""
    uri = uri.replace("file://localhost/", "file:///", 1)
    # Only Windows has paths that name another machine, as a share or WSL's files do.
    if not uri.startswith("file://" if os.name == "nt" else "file:///"):
        return None
    path = urls.to_path(uri)
    return path.resolve() if os.path.isdir(path) else None
