"""What a command prints: its result, its errors, and its progress while it works.

A result is plain and stable in a pipe, and rendered on a terminal. Progress shows only on a
terminal's stderr.
"""

from __future__ import annotations

import contextlib
import json
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docpeek import DocpeekError, facade

_SPINNER_DELAY_SECONDS = 0.4  # a shorter wait is not worth a spinner, nor the import of rich


class Presentation(NamedTuple):
    """How the user wants a result shown."""

    form: str  # "markdown", "json" or "text"
    style: facade.Style


def pop_presentation(options: dict[str, Any]) -> Presentation:
    """Remove the options of presentation from a command's, which leaves those of its query."""
    form = options.pop("form")
    style = facade.configured_style(
        facade.load_settings(Path.cwd()), options.pop("content_format", "none")
    )
    hints = facade.Hints(
        extract="Extract one in full with: docpeek query-content LOCATION --content-id ID",
        resume="Add --offset {offset} for the rest.",
        part="Add --part NAME to extract one part alone.",
        unsure="Add --unsure to list those too.",
    )
    return Presentation(
        form,
        style._replace(is_markdown=form != "text", verbosity=options.pop("verbosity"), hints=hints),
    )


def as_text(result: facade.Result, presentation: Presentation) -> str:
    """Return a result as it is written to a pipe or a file."""
    if presentation.form == "json":
        return _json(result.render_as_json())
    text = facade.render(result, presentation.style)
    return text if text.endswith("\n") else f"{text}\n"


def show(result: facade.Result, presentation: Presentation) -> None:
    """Write a result to stdout. On a terminal, Markdown is rendered."""
    form, style = presentation
    if form == "markdown" and style.content_format == "none" and sys.stdout.isatty():
        from docpeek_cli.terminal import display

        display(result, style)
    else:
        sys.stdout.write(as_text(result, presentation))


def write_json(data: object) -> None:
    sys.stdout.write(_json(data))


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def print_error(error: DocpeekError) -> None:
    print(f"Error: {facade.as_shown(str(error))}", file=sys.stderr)


@contextlib.contextmanager
def spinner() -> Iterator[None]:
    """Show what the queries in the block are reading, once the wait is long enough to notice."""
    if not sys.stderr.isatty():
        yield
        return
    done, message = threading.Event(), "Reading"

    def report(latest: str) -> None:
        nonlocal message
        message = latest

    def spin() -> None:
        if done.wait(_SPINNER_DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while not done.wait(0.1):
                status.update(Text(message, no_wrap=True, overflow="ellipsis"))

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        with facade.on_behalf_of(facade.CallerContext(progress=report)):
            yield
    finally:
        done.set()
        thread.join()


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that shows a stage of the work, how much of it is done, and its total."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("", total=None)

    def report(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total or None)
        bar.start()  # no sooner, since workers start faster while there is no other thread

    try:
        yield report
    finally:
        bar.stop()
