"""Writing a result: plain and stable into a pipe, rendered on a terminal."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from docpeek.rendering.results import Result
    from docpeek.rendering.style import Style


class Presentation(NamedTuple):
    form: str
    style: "Style"

    @property
    def is_rich(self) -> bool:
        return (
            self.form == "markdown" and self.style.content_format == "none" and sys.stdout.isatty()
        )


def presentation_from(options: dict[str, Any]) -> Presentation:
    """Take the options of presentation out, which leaves those of the query."""
    from docpeek.rendering.style import Hints, configured_style
    from docpeek.settings.reading import load_settings

    form = options.pop("form")
    style = configured_style(load_settings(Path.cwd()), options.pop("content_format"))
    hints = Hints(
        extract="Extract one in full with: docpeek query-content --content-id ID",
        resume="Add --offset {offset} for the rest.",
        part="Add --part NAME to extract one part alone.",
    )
    return Presentation(
        form,
        style._replace(is_markdown=form != "text", verbosity=options.pop("verbosity"), hints=hints),
    )


def as_text(result: "Result", presentation: Presentation) -> str:
    if presentation.form == "json":
        return _json(result.render_as_json())
    from docpeek.rendering.reports import render

    text = render(result, presentation.style)
    return text if text.endswith("\n") else f"{text}\n"


def show(result: "Result", presentation: Presentation) -> None:
    if presentation.is_rich:
        from docpeek_cli.terminal import display

        display(result, presentation.style)
    else:
        sys.stdout.write(as_text(result, presentation))


def write_json(data: object) -> None:
    sys.stdout.write(_json(data))


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


@contextlib.contextmanager
def waiting() -> Iterator[None]:
    """Show a spinner on a terminal's stderr while the query fetches."""
    if not sys.stderr.isatty():
        yield
        return
    from docpeek.operations.runtime import Scope, within
    from docpeek_cli.spinner import spinner

    with spinner() as report, within(Scope(progress=report)):
        yield
