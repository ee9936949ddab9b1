"""Running one tool call for one client."""

import asyncio
import collections
import dataclasses
from collections.abc import Awaitable, Callable, Sequence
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
from docpeek_mcp.process import Tidier
from docpeek_mcp.roots import Roots
from docpeek_mcp.session_ids import HEADER, declaration_in
from docpeek_mcp.turns import Turns

Answer = CallToolResult | InputRequiredResult

_PROGRESS_SECONDS = 0.5


@dataclasses.dataclass(frozen=True)
class Caller:
    """What is fixed for the whole server. Everything about a client is read anew on each call."""

    scope: Scope
    compat: bool
    roots: Roots | None
    _turns: Turns = dataclasses.field(default_factory=Turns)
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
            with self._turns.join(is_cheap=is_cheap) as await_turn:
                scope = dataclasses.replace(
                    self.scope,
                    project=project,
                    settings=settings,
                    progress=latest.append,
                    await_turn=await_turn,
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
