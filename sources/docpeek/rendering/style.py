"""The choices that shape an answer: its markup, its hints, and the sizes of each verbosity."""

from typing import Any, NamedTuple

from docpeek.model import markdown
from docpeek.settings.reading import CONTENT_FORMAT, STYLING, ContentFormat, Settings, Styling


class _Sizes(NamedTuple):
    """The default sizes of an answer at one verbosity. None leaves the choice to the operation."""

    results: int
    names: int
    preview_lines: int | None
    extract_characters: int | None


_VERBOSITIES = {
    "compact": _Sizes(results=3, names=8, preview_lines=1, extract_characters=3000),
    "standard": _Sizes(results=10, names=20, preview_lines=None, extract_characters=None),
    "verbose": _Sizes(results=15, names=60, preview_lines=12, extract_characters=None),
}


class Hints(NamedTuple):
    """The sentences that say what to do next, in the words of one interface."""

    extract: str = "Ask again with a content ID and its location to get one of these in full."
    resume: str = "Ask again with offset {offset} for the rest."
    part: str = "Give a part's name as `part`, with the content ID, to get it alone."
    unsure: str = "Ask with `unsure` to list those too."


class Style(NamedTuple):
    """How a text answer is written. Its methods mark text up, unless plain text is wanted."""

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
        """Return a labelled value, such as `**URL:** https://example.org`."""
        return f"{self.strong(f'{label}:')} {value}"

    def code(self, text: str) -> str:
        return markdown.code_span(text) if self.is_markdown else text

    def block(self, text: str, language: str = "") -> str:
        """Return the text as a fenced code block."""
        return "\n".join(markdown.code_block(text, language)) if self.is_markdown else text

    def literal(self, text: str) -> str:
        """Escape the text, so that none of it is read as markup."""
        return markdown.escape(text) if self.is_markdown else text


def configured_style(settings: Settings, content_format: str | None = None) -> Style:
    """Return the style that the settings' flags choose. `content_format` overrides its flag."""
    return Style(
        content_format=ContentFormat(content_format or settings.flags[CONTENT_FORMAT].value),
        styling=Styling(settings.flags[STYLING].value),
    )


def with_default_sizes(
    arguments: dict[str, Any], verbosity: str, extract_characters: int | None = None
) -> dict[str, Any]:
    """Return an operation's arguments, with the verbosity's sizes in place of those that are None.

    `extract_characters` bounds an extract if neither the arguments nor the verbosity do.
    """
    sizes = _VERBOSITIES[verbosity]
    lists_names = "characters_max" not in arguments  # only `query_content` returns documents
    defaults: dict[str, int | None] = {"results_max": sizes.names if lists_names else sizes.results}
    if not lists_names and arguments["term"] and not arguments.get("content_id"):
        defaults["lines_max"] = sizes.preview_lines
    elif arguments.get("lines_max") is None:
        defaults["characters_max"] = sizes.extract_characters or extract_characters
    return {
        name: defaults.get(name) if value is None else value for name, value in arguments.items()
    }
