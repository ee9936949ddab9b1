"""Results for a person at a terminal."""

import sys

import click
from rich.console import Console

from docpeek.rendering.reports import render
from docpeek.rendering.results import ContentDocument, ContentQueryResult, Result
from docpeek.rendering.style import Style
from docpeek_cli.terminal import documents
from docpeek_cli.terminal.markup import Markdown, new_console
from docpeek_cli.terminal.pager import page

_PICK = "Add --pick to choose one by its number, or give its name or ID as --content-id."
_NAME = "Extract one with: docpeek query-content LOCATION --content-id NAME"


def display(result: Result, style: Style) -> None:
    console = new_console()
    with console.capture() as capture:
        if not isinstance(result, ContentQueryResult):
            console.print(Markdown(render(result, _hinting(style, _NAME)._replace(has_links=True))))
        elif result._is_extract:
            _print_extract(console, result, style)
        else:
            _print_previews(console, result, _hinting(style, _PICK))
    text = capture.get()
    if text.count("\n") < console.height or not page(text):
        sys.stdout.write(text)


def pick(result: ContentQueryResult, style: Style) -> ContentDocument | None:
    """The previews give up lines until all fit the window. One alone needs no question."""
    console, notes = new_console(), documents.note_lines(result, _hinting(style, ""))
    if len(result.documents) == 1:
        for note in (note for note in notes if note.plain.startswith("Warning")):
            Console(stderr=True).print(note)
        return result.documents[0]
    room = max(1, console.height - 2 - sum(len(n.wrap(console, console.width)) for n in notes))
    previews = documents.previews_of(console, result)[: max(room, 2)]
    most = max((len(preview.lines()) for preview in previews), default=1)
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


def _hinting(style: Style, extract: str) -> Style:
    return style._replace(hints=style.hints._replace(extract=extract))


def _print_previews(console: Console, result: ContentQueryResult, style: Style) -> None:
    previews = documents.previews_of(console, result)
    for document, preview in zip(result.documents, previews, strict=True):
        console.print(*preview.lines(), sep="\n")
        if line := documents.id_line(document):
            console.print(line, soft_wrap=True)  # so that a double click still selects all of it
        console.print()
    for note in documents.note_lines(result, style):
        console.print(note)


def _print_extract(console: Console, result: ContentQueryResult, style: Style) -> None:
    (document,) = result.documents
    for block in documents.extract_blocks(document, style):
        console.print(block)
    console.print(f"{document.url}\nID {document.content_id}", style="dim", soft_wrap=True)
    for note in documents.note_lines(result, style):
        console.print(note)
