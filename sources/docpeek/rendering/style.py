"""The choices that shape a text answer. They are resolved once and passed down."""

from typing import Any, NamedTuple

from docpeek.model import markdown
from docpeek.settings.flags import CONTENT_FORMAT, STYLING, ContentFormat, Styling
from docpeek.settings.reading import Settings


class Verbosity(NamedTuple):
    """The defaults that a verbosity stands for. An explicit argument always wins."""

    results: int
    names: int
    preview_lines: int | None
    extract_characters: int | None


_VERBOSITIES = {
    "compact": Verbosity(results=3, names=8, preview_lines=1, extract_characters=3000),
    "standard": Verbosity(results=10, names=20, preview_lines=None, extract_characters=None),
    "verbose": Verbosity(results=15, names=60, preview_lines=12, extract_characters=None),
}


class Hints(NamedTuple):
    """What to do next, in the terms of one interface."""

    extract: str = "Ask again with a content ID to get one of these in full."
    resume: str = "Ask again with offset {offset} for the rest."
    part: str = "Give a part's name as `part`, with the content ID, to get it alone."


class Style(NamedTuple):
    is_markdown: bool = True
    content_format: ContentFormat = ContentFormat.NONE
    styling: Styling = Styling.FULL
    verbosity: str = "standard"
    hints: Hints = Hints()
    has_links: bool = False  # whether a name can carry its link, as on a terminal

    def heading(self, text: str, level: int = 1) -> str:
        is_marked = self.is_markdown and self.styling != Styling.PLAIN
        return f"{'#' * level} {text}" if is_marked else text

    def strong(self, text: str) -> str:
        return f"**{text}**" if self.is_markdown and self.styling == Styling.FULL else text

    def field(self, label: str, value: str) -> str:
        return f"{self.strong(f'{label}:')} {value}"

    def code(self, text: str) -> str:
        return markdown.code_span(text) if self.is_markdown else text

    def block(self, text: str, language: str = "") -> str:
        return "\n".join(markdown.code_block(text, language)) if self.is_markdown else text

    def literal(self, text: str) -> str:
        return markdown.escape(text) if self.is_markdown else text


def configured_style(settings: Settings, content_format: str | None = None) -> Style:
    return Style(
        content_format=ContentFormat(content_format or settings.flags[CONTENT_FORMAT].value),
        styling=Styling(settings.flags[STYLING].value),
    )


def sized(
    arguments: dict[str, Any], verbosity: str, extract_max: int | None = None
) -> dict[str, Any]:
    """The arguments of `query_content`, with a verbosity's defaults where they are None."""
    level = _VERBOSITIES[verbosity]
    defaults: dict[str, int | None] = {"results_max": level.results}
    if arguments.get("term") and not arguments.get("content_id"):
        defaults["lines_max"] = level.preview_lines
    elif arguments.get("lines_max") is None:
        defaults["characters_max"] = level.extract_characters or extract_max
    return defaults | {name: value for name, value in arguments.items() if value is not None}


def sized_list(arguments: dict[str, Any], verbosity: str) -> dict[str, Any]:
    """As `sized`, for the operations that list names."""
    is_open = arguments.get("results_max", 0) is None
    return arguments | {"results_max": _VERBOSITIES[verbosity].names} if is_open else arguments
