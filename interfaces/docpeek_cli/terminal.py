"""Showing results to a person at a terminal: colours, the pager, and the list of `--pick`.

The colours are the terminal's own, so they read on light and dark backgrounds alike. A site's text
is never read as rich's markup.
"""

import contextlib
import os
import shlex
import subprocess
import sys
from typing import ClassVar, NamedTuple

import click
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.style import Style as RichStyle
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme

from docpeek import ContentDocument, ContentQueryResult, facade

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


class _Preview(NamedTuple):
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
    console = _new_console()
    with console.capture() as capture:
        if not isinstance(result, ContentQueryResult):
            text = facade.render(result, _with_hint(style, _NAME_HINT)._replace(has_links=True))
            console.print(_Markdown(text))
        else:
            if result._is_extract:
                _print_extract(console, result.documents[0], style)
            else:
                _print_previews(console, result)
            for note in _note_lines(result, _with_hint(style, _PICK_HINT)):
                console.print(note)
    text = capture.get()
    if text.count("\n") < console.height or not _page(text):
        sys.stdout.write(text)


def pick(result: ContentQueryResult, style: facade.Style) -> ContentDocument | None:
    """Show numbered previews, and return the one that the user chooses, if any.

    The previews give up lines until all fit the window. A single result needs no question.
    """
    console, notes = _new_console(), _note_lines(result, _with_hint(style, ""))
    if len(result.documents) == 1:
        for note in (note for note in notes if note.plain.startswith("Warning")):
            Console(stderr=True).print(note)
        return result.documents[0]
    # Two rows are for the question.
    room = max(1, console.height - 2 - sum(len(n.wrap(console, console.width)) for n in notes))
    previews = _previews(console, result)[: max(room, 2)]
    most = max((len(preview.lines()) for preview in previews), default=1)
    # A blank line parts the previews only if all of them fit whole.
    gap = int(sum(len(preview.lines()) + 1 for preview in previews) <= room)
    while most > 1 and sum(len(preview.lines(most)) + gap for preview in previews) > room:
        most -= 1
    for preview in previews:
        console.print(*preview.lines(most), sep="\n", end="\n" * (1 + gap))
    for note in notes:
        console.print(note)
    count = len(previews)
    number = count and click.prompt(
        f"Extract which? (1-{count}, or 0 for none)", 1, type=click.IntRange(0, count), err=True
    )
    click.echo(err=True)
    return result.documents[number - 1] if number else None


def _new_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False, theme=Theme(_THEME))
    console.size = min(console.width, _WIDTH_MAX), console.height
    return console


def _with_hint(style: facade.Style, extract: str) -> facade.Style:
    """Return the style with another hint on how to extract a result."""
    return style._replace(hints=style.hints._replace(extract=extract))


def _print_previews(console: Console, result: ContentQueryResult) -> None:
    """Print each preview, with its content ID where its name would not do as well."""
    for document, preview in zip(result.documents, _previews(console, result), strict=True):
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
        blocks = [document.content, *facade.appendices(document, style)]
        console.print(_Markdown("\n\n".join(blocks)))
        console.print()
    place = document.defined_at or document.url
    console.print(f"{place}\nID {document.content_id}", style="dim", soft_wrap=True)


def _previews(console: Console, result: ContentQueryResult) -> list[_Preview]:
    """Lay out each document as lines that fit the window, with the term's words marked."""
    find_term = facade.term_finder(result)

    def marked(text: Text) -> Text:
        for start, end in find_term(text.plain):
            text.stylize("bold yellow", start, end)
        return text

    margin = _MARGIN * (console.width > 50)
    options = console.options.update_width(console.width - len(margin))
    previews = []
    for number, document in enumerate(result.documents, 1):
        # A short preview has no blank lines, and its blocks must not run together.
        rows = console.render_lines(_Markdown(document.content.replace("\n", "  \n")), options)
        texts = (Text.assemble(*((each.text, each.style or "") for each in row)) for row in rows)
        signature = facade.extra_signature(document)
        preview = _Preview(
            _headline(document, f"{number:>2}. "),
            [Text(margin) + _highlighted(signature)] if signature else [],
            [Text(margin) + marked(text) for text in texts if text.plain.strip()],
        )
        for line in preview.lines():
            line.rstrip()
            line.truncate(console.width, overflow="ellipsis")
        previews.append(preview)
    return previews


def _headline(document: ContentDocument, number: str = "") -> Text:
    """Return a document's name, as a link to its page, followed by its role and other facts."""
    link = None if facade.is_package_url(document.url) else document.url
    facts = facade.document_facts(document, facade.Style(is_markdown=False))
    aside = " · ".join(filter(None, [*facts, document.site]))
    title = Text(document._headline, RichStyle(bold=True, color="blue", link=link))
    line = Text.assemble((number, "bold"), title, (f"  {aside}", "dim"))
    line.highlight_regex("(?<=· )(deprecated|nightly-only|experimental)", "not dim red")
    return line


def _note_lines(result: ContentQueryResult, style: facade.Style) -> list[Text]:
    """Return the notes below the documents, with the warnings in yellow."""
    lines = facade.content_notes(result, style._replace(is_markdown=False)).split("\n")
    return [Text(line, "yellow" if line.startswith("Warning") else "dim") for line in lines if line]


def _highlighted(signature: str) -> Text:
    """Colour a signature, in whichever programming language it is."""
    text = Text(signature)
    for pattern, colour in _SIGNATURE_COLOURS.items():
        text.highlight_regex(pattern, colour)
    return text


def pager_command(*, is_windows: bool = os.name == "nt") -> list[str] | None:
    """Return the command that PAGER names; None if it cannot be run without a shell."""
    try:
        words = shlex.split(os.environ.get("PAGER", "less"), posix=not is_windows)
        name, *arguments = (word.strip('"') if is_windows else word for word in words)
    except ValueError:  # it is empty, or a quote is left open
        return None
    program = facade.find_program(name, is_windows=is_windows)
    return [str(program), *arguments] if program and not facade.is_batch_file(program) else None


def _page(text: str) -> bool:
    """Show the text in the user's pager. Return False if there is none."""
    if not (sys.stdin.isatty() and (command := pager_command())):
        return False
    environment = os.environ | {"LESS": f"{os.environ.get('LESS', '-FX')} -R"}
    pager = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        pager.communicate(text.encode())
    while pager.poll() is None:  # Ctrl-C belongs to the pager while it runs
        with contextlib.suppress(KeyboardInterrupt):
            pager.wait()
    return True
