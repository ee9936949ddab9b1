"""Running one tool call for one client."""

import asyncio
import dataclasses
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult
from mcp.types.version import is_version_at_least

from docpeek.model.errors import DocpeekError
from docpeek.operations.runtime import Scope, within
from docpeek.rendering.results import Result
from docpeek.rendering.style import Style, configured_style
from docpeek.settings.reading import load_settings
from docpeek_mcp.delivery import Recipient, deliver, hints_for
from docpeek_mcp.negotiation import EXTENSION, read_preferences
from docpeek_mcp.roots import Roots

Answer = CallToolResult | InputRequiredResult

_PROGRESS_SECONDS = 0.5
_SLICE_SECONDS, _SLICES_MAX = 0.1, 3


@dataclasses.dataclass(frozen=True)
class Caller:
    """What is fixed for the whole server. Everything about a client is read anew on each call."""

    scope: Scope
    compat: bool
    roots: Roots | None
    _slots: asyncio.Semaphore = dataclasses.field(default_factory=lambda: asyncio.Semaphore(4))

    async def answer(
        self,
        context: Context[Any, Any],
        form: str | None,
        query: Callable[[str], Awaitable[Result]],
    ) -> Answer:
        """`query` is given the client's verbosity."""
        if self.roots and (question := await self.roots.update(context)):
            return question
        project = self.roots.project() if self.roots else self.scope.project or Path.cwd()
        capabilities = context.client_capabilities
        preferences = read_preferences(
            ((capabilities and capabilities.extensions) or {}).get(EXTENSION)
        )
        form = form or preferences.form
        latest, style = ["Reading"], Style()
        reporting = asyncio.create_task(_report_progress(context, latest))
        outcome: Result | DocpeekError
        try:
            style = configured_style(load_settings(project))
            with within(dataclasses.replace(self.scope, project=project, progress=latest.append)):
                outcome = await self._staggered(lambda: query(preferences.verbosity))
        except DocpeekError as error:
            outcome = error
        finally:
            reporting.cancel()
        style = style._replace(
            is_markdown=form != "text",
            verbosity=preferences.verbosity,
            hints=hints_for(preferences),
        )
        has_structure = is_version_at_least(context.protocol_version or "", "2025-06-18")
        return deliver(outcome, Recipient(form, has_structure, self.compat, style))

    async def _staggered(self, query: Callable[[], Awaitable[Result]]) -> Result:
        """Start only a few queries at once: many threads starve each other of the interpreter.

        One that waits, or takes long, gives up its slot and runs on, so that it holds up nobody.
        """
        async with self._slots:
            running = asyncio.ensure_future(query())
            try:
                for _ in range(_SLICES_MAX):
                    used = time.process_time()
                    await asyncio.wait([running], timeout=_SLICE_SECONDS)
                    if running.done() or time.process_time() - used < _SLICE_SECONDS / 2:
                        break
            except asyncio.CancelledError:
                running.cancel()
                raise
        return await running


async def _report_progress(context: Context[Any, Any], messages: list[str]) -> None:
    beats = 0
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        beats += 1
        await context.report_progress(beats, None, messages[-1])
