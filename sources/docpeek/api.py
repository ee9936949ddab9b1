"""The public operations, as coroutines. Each runs in a thread, and blocks no event loop."""

import asyncio
import dataclasses
import functools
import threading
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from docpeek.operations import checking, comparison, content, inspection, inventory
from docpeek.operations.runtime import current_caller, on_behalf_of

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def _awaitable(
    operation: Callable[Arguments, Value],
) -> Callable[Arguments, Coroutine[Any, Any, Value]]:
    """Return a coroutine function that runs the operation. Cancelling it stops the query."""

    @functools.wraps(operation)
    async def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        cancelled = threading.Event()
        caller = dataclasses.replace(current_caller(), cancelled=cancelled)

        def work() -> Value:
            with on_behalf_of(caller):
                return operation(*arguments, **options)

        try:
            return await asyncio.wrap_future(caller.runtime.threads.submit(work))
        finally:
            cancelled.set()

    return run


query_content = _awaitable(content.query_content)
query_inventory = _awaitable(inventory.query_inventory)
compare = _awaitable(comparison.compare)
check_code = _awaitable(checking.check_code)
detect = _awaitable(inspection.detect)
survey_processors = _awaitable(inspection.survey_processors)
