"""Running one tool call: finding its project, queueing it if it is costly, reporting progress."""

import asyncio
import collections
import contextlib
import dataclasses
import gc
import itertools
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, InputRequiredResult
from mcp.types.version import is_version_at_least

from docpeek import DocpeekError, SiteUnavailable, facade
from docpeek_mcp.delivery import Recipient, deliver, error_result, hints_for
from docpeek_mcp.negotiation import EXTENSION, Preferences, read_preferences
from docpeek_mcp.roots import Roots
from docpeek_mcp.sessions import HEADER, declaration_in

Answer = CallToolResult | InputRequiredResult

_EXTRACT_CHARACTERS = 30_000  # hosts cut or file away results much longer than this
_PROGRESS_SECONDS = 0.5
_COLLECTION_SECONDS = 5.0  # of computing; collecting then takes a few hundredths of the time
_TURN_SECONDS = 0.5  # after this long, a costly call holds back no other
_TICK_SECONDS = 0.02  # how often the queue looks whether the call has been kept waiting


class CallRunner:
    """Runs the tool calls of one server. All that concerns a client is read anew on each call."""

    def __init__(self, caller: facade.CallerContext, compat: bool, roots: Roots | None) -> None:
        self._caller, self._compat, self._roots = caller, compat, roots
        self._queue = _Queue()
        self._collected_at = time.process_time()

    async def run(
        self,
        context: Context[Any, Any],
        query: Callable[..., Awaitable[facade.Result]],
        arguments: dict[str, Any],
        *,
        is_costly: bool = False,
    ) -> Answer:
        """Run a query with a tool's arguments, and return its result or its error.

        The arguments are the query's own, and `format`. A costly call first waits for its turn.
        """
        if self._roots and (question := await self._roots.update(context)):
            return question
        project = self._roots.project() if self._roots else self._caller.project or Path.cwd()
        preferences = _preferences_of(context)
        form = arguments.pop("format") or preferences.form
        arguments = facade.with_default_sizes(arguments, preferences.verbosity, _EXTRACT_CHARACTERS)
        latest = collections.deque(["Reading"], maxlen=1)
        reporting = asyncio.create_task(_report_progress(context, latest))
        try:
            settings, has_waited = facade.load_settings(project), threading.Event()
            caller = dataclasses.replace(
                self._caller,
                project=project,
                settings=settings,
                progress=latest.append,
                has_waited=has_waited,
            )
            turn = self._queue.turn(settings.deadline_seconds, has_waited)
            async with turn if is_costly else contextlib.nullcontext():
                with facade.on_behalf_of(caller):
                    result = await query(**arguments)
        except DocpeekError as error:
            return error_result(error)
        finally:
            reporting.cancel()
            # A little later, so that this call's answer does not wait for it.
            asyncio.get_running_loop().call_later(0.01, self._collect_garbage_if_due)
        style = facade.configured_style(settings)._replace(
            is_markdown=form != "text",
            verbosity=preferences.verbosity,
            hints=hints_for(preferences),
        )
        has_structure = is_version_at_least(context.protocol_version or "", "2025-06-18")
        return deliver(result, Recipient(form, has_structure, self._compat, style))

    def _collect_garbage_if_due(self) -> None:
        """Collect garbage every few seconds of computing.

        Python would wait for a number of new objects, however large. One may hold a whole site.
        """
        if time.process_time() > self._collected_at + _COLLECTION_SECONDS:
            gc.collect()
            self._collected_at = time.process_time()


def _preferences_of(context: Context[Any, Any]) -> Preferences:
    """Return the client's preferences, from its capabilities or else from its session's ID."""
    capabilities = context.client_capabilities
    extensions = (capabilities and capabilities.extensions) or {}
    session = (context.headers or {}).get(HEADER, "")
    return read_preferences(extensions.get(EXTENSION) or declaration_in(session))


async def _report_progress(context: Context[Any, Any], messages: Sequence[str]) -> None:
    """Send the client the latest message at intervals, until cancelled."""
    for count in itertools.count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.report_progress(count, None, messages[-1])


class _Queue:
    """Starts costly calls one after another, so that cheap ones stay fast.

    Python runs one thread at a time, and a thread that wakes from any read waits behind all those
    that compute. Without this, extractions in `benchmarks/load.py` take twenty times as long.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def turn(self, seconds: float, has_waited: threading.Event) -> AsyncIterator[None]:
        """Wait up to `seconds` for a turn, then hold back later calls while the block has it."""
        try:
            async with asyncio.timeout(seconds):
                await self._lock.acquire()
        except TimeoutError:
            message = f"The server was too busy to start this within {seconds:g} s. Try again."
            raise SiteUnavailable(message, code="timeout") from None
        holding = asyncio.create_task(_until_turn_ends(has_waited))
        holding.add_done_callback(lambda _: self._lock.release())
        try:
            yield
        finally:
            holding.cancel()


async def _until_turn_ends(has_waited: threading.Event) -> None:
    """Return once a call has been kept waiting, or has had a whole turn."""
    end = time.monotonic() + _TURN_SECONDS
    while not has_waited.is_set() and time.monotonic() < end:
        await asyncio.sleep(_TICK_SECONDS)
