"""Results for a person at a terminal. A site's text is never read as rich's own markup."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import ClassVar

import click
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.padding import Padding
from rich.style import Style as Look
from rich.syntax import Syntax
from rich.text import Text

from docpeek.analysis.words import WORD, analyse
from docpeek.model.text import clean
from docpeek.rendering import documents
from docpeek.rendering.reports import render
from docpeek.rendering.results import ContentDocument, ContentQueryResult, Result
from docpeek.rendering.style import Style
from docpeek.search.question import parse_question

_WIDTH_MAX = 110  # longer lines are hard to read


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme="ansi_dark", word_wrap=True, padding=(0, 0, 0, 2))


class _Markdown(Markdown):
    """In the terminal's own colours, so that it reads on light and dark backgrounds alike."""

    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }


def display(result: Result, style: Style, *, picking: bool = False) -> None:
    from rich.theme import Theme

    theme = Theme(
        {"markdown.code": "cyan", "markdown.block_quote": "none", "markdown.link_url": "underline"}
    )
    console = Console(markup=False, highlight=False, emoji=False, theme=theme)
    console.width = min(console.width, _WIDTH_MAX)
    with console.capture() as capture:
        if isinstance(result, ContentQueryResult):
            _print_documents(console, result, style, picking)
        else:
            console.print(_Markdown(render(result, style)))
    text = capture.get()
    if picking or text.count("\n") < console.height or not _page(text):
        sys.stdout.write(text)


def pick(result: ContentQueryResult, style: Style) -> ContentDocument | None:
    display(result, style, picking=True)
    count = len(result.documents)
    number = count and click.prompt(
        f"Extract which? (1-{count}, or 0 for none)", 1, type=click.IntRange(0, count), err=True
    )
    click.echo(err=True)
    return result.documents[number - 1] if number else None


def _print_documents(
    console: Console, result: ContentQueryResult, style: Style, picking: bool
) -> None:
    stems = {word.stems[0] for word in parse_question(result.term, None).words}
    for number, document in enumerate(result.documents, 1):
        number = 0 if result._is_extract else number
        margin = " " * 4 * bool(number and console.width > 50)
        console.print(_headline(document, number))
        body = Group(*_body(document, style, is_preview=bool(number)))
        for line in console.render_lines(Padding(body, (0, 0, 0, len(margin))), pad=False):
            text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            text.rstrip()
            console.print(_marked(text, stems) if number else text)
        # Left for the terminal to wrap, so that a double click still selects all of each.
        console.print(
            Text.assemble(margin, (document.url, Look(link=document.url, dim=True))), soft_wrap=True
        )
        if not picking:
            console.print(Text(f"{margin}ID {document.content_id}", "dim"), soft_wrap=True)
        console.print()
    hints = style.hints._replace(
        extract="" if picking else "Add --pick to choose one by its number."
    )
    notes = documents.content_report(result, style._replace(is_markdown=False, hints=hints)).notes
    for note in filter(None, clean(notes).split("\n")):
        console.print(Text(note, "yellow" if note.startswith("Warning") else "dim"))


def _headline(document: ContentDocument, number: int) -> Text:
    name = documents.headline(document, Style(is_markdown=False))
    facts = " · ".join(
        filter(None, [*documents.facts(document, Style(is_markdown=False)), document.site])
    )
    return Text.assemble(
        (f"{number:>2}. " if number else "", "bold"), (name, "bold blue"), (f"  {facts}", "dim")
    )


def _body(document: ContentDocument, style: Style, *, is_preview: bool) -> Iterator[RenderableType]:
    if document.encoding:
        yield Text(f"{documents.describe_file(document)}\nAdd --output FILE to save it.")
    elif document.media_type:
        yield Text(document.content)
    else:
        if signature := documents.own_signature(document):
            yield Text(signature + "\n" * (not is_preview), "green")
        # A short preview has no blank lines, and its blocks must not run together.
        content = document.content.replace("\n", "  \n") if is_preview else document.content
        yield _Markdown("\n\n".join([content, *documents.appendices(document, style)]))
        if not is_preview:
            yield Text()


def _marked(text: Text, stems: set[str]) -> Text:
    for word in WORD.finditer(text.plain):
        if stems.intersection(analyse(word[0]).split()):
            text.stylize("bold yellow", *word.span())
    return text


def _page(text: str) -> bool:
    """Show the text in the user's pager; False if there is none."""
    command = shlex.split(os.environ.get("PAGER", "less"), posix=os.name != "nt")
    if not (command and sys.stdin.isatty() and shutil.which(command[0])):
        return False
    environment = os.environ | {"LESS": f"{os.environ.get('LESS', '-FX')} -R"}
    pager = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        pager.communicate(text.encode())
    while pager.poll() is None:  # Ctrl-C belongs to the pager while it runs
        with contextlib.suppress(KeyboardInterrupt):
            pager.wait()
    return True
