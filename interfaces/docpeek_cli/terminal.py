"""Showing a result on a terminal: its colours, and the layout of previews and extracts.

The colours are the terminal's own, so they read on light and dark backgrounds alike. A site's text
is never read as rich's markup.
"""

import sys
from typing import ClassVar, NamedTuple

from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style as RichStyle
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme

from docpeek import ContentDocument, ContentQueryResult, facade
from docpeek_cli import keyboard, programs

_PICK_HINT = "Add --pick to choose one by its number, or give its name or ID as --content-id."
_NAME_HINT = "Extract one with: docpeek query-content LOCATION --content-id NAME"
_MARGIN = "    "
_WIDTH_MAX = 110  # longer lines are hard to read
_THEME = {"markdown.code": "cyan", "markdown.block_quote": "none", "markdown.link_url": "underline"}
_KEYWORDS = """
    abstract async class const def enum extends final fn function impl interface let mut private
    protected pub public readonly static struct trait type unsafe var where
    """.split()
_SIGNATURE_COLOURS = {
    # A parameter's name, such as `mode` in `open(file, mode="r")`.
    r"(?:(?<=[(*])|(?<=, ))[a-z_]\w*(?=\??(?:[:=,)]| =))": "cyan",
    rf"\b(?:{'|'.join(_KEYWORDS)})(?= )": "magenta",
    # A string or a number, such as a default value.
    r"""(?<=[=(,| \[])(?:'[^'\n]*'(?!\w)|"[^"\n]*"|-?\d[\w.]*)""": "green",
    r"\b(?:None|True|False|null|undefined|true|false)\b": "green",
    # The function's name, before any type parameters. rich styles a group by the group's name.
    r"(?m)^[^(\n]{0,200}?(?P<bold>[\w$]{1,100}+)(?:<.{0,300}?>)? ?\(": "",
}


class _Heading(markdown.Heading):
    """A heading that is aligned left, where rich would centre it."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(markdown.CodeBlock):
    """A code block that is indented, and has no background of its own."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True, padding=(0, 0, 0, 2))


class _Markdown(markdown.Markdown):
    """rich's Markdown, with plainer headings and code blocks."""

    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = {
        **markdown.Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }


class Preview(NamedTuple):
    """One search result, as lines of the terminal."""

    title: Text
    signature: list[Text]
    text: list[Text]

    def lines(self, most: int | None = None) -> list[Text]:
        """Return at most so many lines. If only one fits below the title, the text gets it."""
        is_crowded = most is not None and most <= 2 and self.text
        return [self.title, *([] if is_crowded else self.signature), *self.text][:most]


def display(result: facade.Result, style: facade.Style) -> None:
    """Show a result, in the pager if it is taller than the window."""
    text = rendered(result, style, _PICK_HINT)
    if text.count("\n") >= new_console().height and keyboard.is_attended():
        programs.page(text)
    else:
        sys.stdout.write(text)


def rendered(result: facade.Result, style: facade.Style, hint: str = _NAME_HINT) -> str:
    """Return a result as a terminal shows it. Below previews, `hint` says how to extract one."""
    console = new_console()
    with console.capture() as capture:
        if not isinstance(result, ContentQueryResult):
            text = facade.render(result, _with_hint(style, _NAME_HINT)._replace(has_links=True))
            console.print(_Markdown(text))
        else:
            if result._is_extract:
                _print_extract(console, result.documents[0], style)
            else:
                _print_previews(console, result)
            for note in note_lines(result, style, hint):
                console.print(note)
    return capture.get()


def new_console() -> Console:
    """Return a console of the window's present size."""
    console = Console(markup=False, highlight=False, emoji=False, theme=Theme(_THEME))
    console.size = min(console.width, _WIDTH_MAX), console.height
    return console


def _with_hint(style: facade.Style, extract: str) -> facade.Style:
    """Return the style with another hint on how to extract a result."""
    return style._replace(hints=style.hints._replace(extract=extract))


def _print_previews(console: Console, result: ContentQueryResult) -> None:
    """Print each preview, with its content ID where its name would not do as well."""
    for document, preview in zip(result.documents, previews(console, result), strict=True):
        console.print(*preview.lines(), sep="\n")
        if not facade.is_extracted_by_name(document):
            # Not wrapped, so that a double click still selects all of it.
            console.print(Text(f"{_MARGIN}ID {document.content_id}", "dim"), soft_wrap=True)
        console.print()


def _print_extract(console: Console, document: ContentDocument, style: facade.Style) -> None:
    """Print an extracted document, or for a binary file how to save it."""
    console.print(_headline(document))
    if document.encoding:
        console.print(Text(f"{facade.describe_file(document)}\nAdd --output FILE to save it."))
    elif document.media_type:
        console.print(Text(document.content))
    else:
        if signature := facade.extra_signature(document):
            console.print(_highlighted(signature))
        console.print()
        blocks = [facade.readable(document, document.content), *facade.appendices(document, style)]
        console.print(_Markdown("\n\n".join(blocks)))
        console.print()
    place = document.defined_at or document.url
    console.print(f"{place}\nID {document.content_id}", style="dim", soft_wrap=True)


def previews(console: Console, result: ContentQueryResult) -> list[Preview]:
    """Lay out each document as lines that fit the window, with the term's words marked."""
    find_term = facade.term_finder(result)

    def marked(text: Text) -> Text:
        for start, end in find_term(text.plain):
            text.stylize("bold yellow", start, end)
        return text

    margin = _MARGIN * (console.width > 50)
    options = console.options.update_width(console.width - len(margin))
    laid_out = []
    for number, document in enumerate(result.documents, 1):
        # A short preview has no blank lines, and its blocks must not run together.
        content = document.content.replace("\n", "\n\n" if document._language else "  \n")
        rows = console.render_lines(_Markdown(facade.readable(document, content)), options)
        texts = (Text.assemble(*((each.text, each.style or "") for each in row)) for row in rows)
        signature = facade.extra_signature(document)
        preview = Preview(
            _headline(document, f"{number:>2}. "),
            [Text(margin) + _highlighted(signature)] if signature else [],
            [Text(margin) + marked(text) for text in texts if text.plain.strip()],
        )
        for line in preview.lines():
            line.rstrip()
            line.truncate(console.width, overflow="ellipsis")
        laid_out.append(preview)
    return laid_out


def _headline(document: ContentDocument, number: str = "") -> Text:
    """Return a document's name, as a link to its page, followed by its role and other facts."""
    link = None if facade.is_package_url(document.url) else document.url
    facts = facade.document_facts(document, facade.Style(is_markdown=False))
    aside = " · ".join(filter(None, [*facts, facade.as_shown(document.site or "")]))
    title = Text(document._headline, RichStyle(bold=True, color="blue", link=link))
    line = Text.assemble((number, "bold"), title, (f"  {aside}", "dim"))
    line.highlight_regex("(?<=· )(deprecated|nightly-only|experimental)", "not dim red")
    return line


def note_lines(result: ContentQueryResult, style: facade.Style, hint: str) -> list[Text]:
    """Return the notes below the documents, with the warnings in yellow."""
    style = _with_hint(style, hint)._replace(is_markdown=False)
    lines = facade.content_notes(result, style).split("\n")
    return [Text(line, "yellow" if line.startswith("Warning") else "dim") for line in lines if line]


def _highlighted(signature: str) -> Text:
    """Colour a signature, in whichever programming language it is."""
    text = Text(signature)
    for pattern, colour in _SIGNATURE_COLOURS.items():
        text.highlight_regex(pattern, colour)
    return text
