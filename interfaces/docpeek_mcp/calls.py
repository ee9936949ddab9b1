"""Running one tool call for one client."""

import asyncio
import collections
import contextlib
import dataclasses
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult
from mcp.types.version import is_version_at_least

from docpeek.model.errors import DocpeekError, SiteUnavailable
from docpeek.operations.runtime import Scope, within
from docpeek.rendering.results import Result
from docpeek.rendering.style import Style, configured_style
from docpeek.settings.reading import load_settings
from docpeek_mcp.delivery import Recipient, deliver, hints_for
from docpeek_mcp.negotiation import EXTENSION, read_preferences
from docpeek_mcp.process import Tidier
from docpeek_mcp.roots import Roots
from docpeek_mcp.session_ids import HEADER, declaration_in

Answer = CallToolResult | InputRequiredResult

_PROGRESS_SECONDS = 0.5
_TURN_SECONDS = 0.5  # of computing, after which a costly call holds back no other
_TICK_SECONDS = 0.02  # how often the queue looks whether anything is computing
_IDLE_SECONDS = 0.0005  # less computing than this in a tick means that all queries are waiting


class _Queue:
    """Starts costly calls one after another, so that cheap ones stay fast.

    Python runs one thread at a time, and a thread that wakes from any read waits behind all those
    that compute. Fifty questions at once would slow each extraction, and the event loop, fiftyfold.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[None]:
        """Wait up to `seconds` for a turn, then hold back later calls while the block computes."""
        try:
            async with asyncio.timeout(seconds):
                await self._lock.acquire()
        except TimeoutError:
            message = f"The server was too busy to start this within {seconds:g} s. Try again."
            raise SiteUnavailable(message, code="timeout") from None
        holding = asyncio.create_task(_while_computing())
        holding.add_done_callback(lambda _: self._lock.release())
        try:
            yield
        finally:
            holding.cancel()


async def _while_computing() -> None:
    """Return once the queries' threads are all waiting, or have computed for a whole turn."""
    start = _seconds_computed()
    while (before := _seconds_computed()) < start + _TURN_SECONDS:
        await asyncio.sleep(_TICK_SECONDS)
        if _seconds_computed() < before + _IDLE_SECONDS:
            return


def _seconds_computed() -> float:
    """Return the processor time of all threads but the event loop's, from which it is called."""
    return time.process_time() - time.thread_time()


@dataclasses.dataclass(frozen=True)
class Caller:
    """What is fixed for the whole server. Everything about a client is read anew on each call."""

    scope: Scope
    compat: bool
    roots: Roots | None
    _queue: _Queue = dataclasses.field(default_factory=_Queue)
    _tidier: Tidier = dataclasses.field(default_factory=Tidier)

    async def answer(
        self,
        context: Context[Any, Any],
        form: str | None,
        query: Callable[[str], Awaitable[Result]],
        *,
        is_cheap: bool = True,
    ) -> Answer:
        """`query` is given the client's verbosity. One that `is_cheap` goes ahead at first."""
        if self.roots and (question := await self.roots.update(context)):
            return question
        project = self.roots.project() if self.roots else self.scope.project or Path.cwd()
        capabilities = context.client_capabilities
        preferences = read_preferences(
            ((capabilities and capabilities.extensions) or {}).get(EXTENSION)
            or declaration_in((context.headers or {}).get(HEADER, ""))
        )
        form = form or preferences.form
        latest, style = collections.deque(["Reading"], maxlen=1), Style()
        reporting = asyncio.create_task(_report_progress(context, latest))
        outcome: Result | DocpeekError
        try:
            style = configured_style(settings := load_settings(project))
            turn = self._queue.turn(settings.deadline_seconds)
            async with contextlib.nullcontext() if is_cheap else turn:
                scope = dataclasses.replace(
                    self.scope,
                    project=project,
                    settings=settings,
                    progress=latest.append,
                )
                with within(scope):
                    outcome = await query(preferences.verbosity)
        except DocpeekError as error:
            outcome = error
        finally:
            reporting.cancel()
            # A little later, so that this call's answer does not wait for it.
            asyncio.get_running_loop().call_later(0.01, self._tidier.tidy_if_due)
        style = style._replace(
            is_markdown=form != "text",
            verbosity=preferences.verbosity,
            hints=hints_for(preferences),
        )
        has_structure = is_version_at_least(context.protocol_version or "", "2025-06-18")
        return deliver(outcome, Recipient(form, has_structure, self.compat, style))


async def _report_progress(context: Context[Any, Any], messages: Sequence[str]) -> None:
    beats = 0
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        beats += 1
        await context.report_progress(beats, None, messages[-1])
