"""The operations as coroutines. Each runs in a thread, so that no event loop is ever blocked."""

import asyncio
import dataclasses
import functools
import threading
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from docpeek.operations import comparison, content, inspection, inventory
from docpeek.operations.runtime import current_scope, within

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def _awaitable(
    operation: Callable[Arguments, Value],
) -> Callable[Arguments, Coroutine[Any, Any, Value]]:
    @functools.wraps(operation)
    async def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        cancelled = threading.Event()
        scope = dataclasses.replace(current_scope(), cancelled=cancelled)

        def work() -> Value:
            with within(scope):
                return operation(*arguments, **options)

        try:
            return await asyncio.wrap_future(scope.runtime.threads.submit(work))
        finally:
            cancelled.set()

    return run


query_content = _awaitable(content.query_content)
query_inventory = _awaitable(inventory.query_inventory)
compare = _awaitable(comparison.compare)
detect = _awaitable(inspection.detect)
survey_processors = _awaitable(inspection.survey_processors)
