"""The list in which a person chooses a result, to read it or to open it elsewhere."""

from __future__ import annotations

import math
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable

import click
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from docpeek import ContentDocument, ContentQueryResult, DocpeekError, facade
from docpeek_cli import keyboard, programs, terminal

# A program that runs docpeek on a terminal may never press a key, and must still get its answer.
FIRST_KEY_SECONDS = 30.0
_COMMANDS = ("enter", "e", "o", "q", "suspend")
_KEYS = "↑↓ or number · Enter read · e editor · o browser · q quit"
_KEYS_BELOW_TEXT = "Enter back to the list · e editor · o browser · q quit"


def choose(
    result: ContentQueryResult,
    style: facade.Style,
    find_source: Callable[[ContentDocument], facade.Source],
    extract: Callable[[ContentDocument], ContentQueryResult] | None = None,
) -> ContentDocument | None:
    """Show the list until the user quits, and then print it for the scrollback.

    Enter reads a result through `extract`. Without that, it ends the list and returns the result.
    """
    selected, key, message = 0, "", Text()
    patience = FIRST_KEY_SECONDS if extract else math.inf
    # An editor with a window of its own returns at once, so its copies last as long as the list.
    with tempfile.TemporaryDirectory(prefix="docpeek-", ignore_cleanup_errors=True) as copies:
        try:
            while True:
                command, selected = _next_command(result, style, selected, message, key, patience)
                document, key, message, patience = result.documents[selected], "", Text(), math.inf
                try:
                    if command == "e":
                        message = Text(facade.clean(programs.edit(find_source(document), copies)))
                    elif command == "o":
                        message = Text(facade.clean(programs.browse(document.url)))
                    elif command == "suspend" and sys.platform != "win32":
                        os.killpg(0, signal.SIGTSTP)
                    elif command == "enter" and extract:
                        key = _read(terminal.rendered(extract(document), style))
                    else:
                        return document if command == "enter" else None
                except (DocpeekError, OSError) as error:
                    message = Text(f"Error: {facade.as_shown(str(error))}", "red")
        finally:
            sys.stdout.write(terminal.rendered(result, style))


def pick(
    result: ContentQueryResult,
    style: facade.Style,
    find_source: Callable[[ContentDocument], facade.Source],
) -> ContentDocument | None:
    """Return the result that the user chooses, if any. A single result needs no question.

    Where keys cannot be read, as from a pipe, the list is printed and a line is read.
    """
    console, notes = terminal.new_console(), terminal.note_lines(result, style, "")
    if (count := len(result.documents)) == 1:
        for note in (note for note in notes if note.plain.startswith("Warning")):
            Console(stderr=True).print(note)
        return result.documents[0]
    if count and keyboard.is_attended():
        return choose(result, style, find_source)
    previews = terminal.previews(console, result)
    console.print(_fitted(console, previews, [*notes, Text()], None))
    number = count and click.prompt(
        f"Extract which? (1-{count}, or 0 for none)", 1, type=click.IntRange(0, count), err=True
    )
    click.echo(err=True)
    return result.documents[number - 1] if number else None


def _next_command(
    result: ContentQueryResult,
    style: facade.Style,
    selected: int,
    message: Text,
    key: str,
    patience: float,
) -> tuple[str, int]:
    """Show the list while keys move in it, and return the first other key with the selection.

    `key` is one that was pressed already. If none comes within `patience` seconds, that is "q".
    """
    count, digits, size = len(result.documents), "", None
    deadline = time.monotonic() + patience
    with keyboard.keys() as next_key, Live(screen=True, auto_refresh=False) as live:
        while key not in _COMMANDS:
            if key.isdecimal():
                digits = digits + key if digits and int(digits + key) <= count else key
                if digits == "0":
                    return "q", selected
                selected = int(digits) - 1 if int(digits) <= count else selected
            elif key:
                selected, digits = (selected + {"up": -1, "down": 1}.get(key, 0)) % count, ""
            if key:
                deadline, message = math.inf, Text()
            if is_resized := size != (size := live.console.size):
                console = terminal.new_console()
                console.width -= 1  # for the mark of the selection
                previews = terminal.previews(console, result)
                notes = terminal.note_lines(result, style, "")[: console.height // 6]
                for note in notes:  # they are whole once the list is left
                    note.truncate(console.width, overflow="ellipsis")
            if key or is_resized:
                footer = [*notes, message, Text(_KEYS, "cyan")]
                live.update(_fitted(console, previews, footer, selected), refresh=True)
            key = next_key() or ("q" if time.monotonic() > deadline else "")
    return key, selected


def _fitted(
    console: Console, previews: list[terminal.Preview], footer: list[Text], selected: int | None
) -> Group:
    """Return the previews above a footer. All but the selected one give up lines until they fit."""
    room = max(1, console.height - sum(len(line.wrap(console, console.width)) for line in footer))
    # A blank line parts the previews only if all of them fit whole.
    gap = [Text()] * (sum(len(preview.lines()) + 1 for preview in previews) <= room)
    blocks: list[list[Text]] = []
    for most in range(max((len(preview.lines()) for preview in previews), default=0), 0, -1):
        blocks = [p.lines(room if n == selected else most) + gap for n, p in enumerate(previews)]
        if sum(map(len, blocks)) <= room:
            break
    if selected is None:
        return Group(*(line for block in blocks for line in block), *footer)
    start = sum(map(len, blocks[:selected]))
    lines = [Text(" ") + line for block in blocks for line in block]
    lines[start] = Text(">", "bold") + blocks[selected][0]
    lines[start].stylize("reverse")
    top = max(0, start + len(blocks[selected]) - room)
    return Group(*lines[top : top + room], *footer)


def _read(text: str) -> str:
    """Show a text until the user has read it, and return any key that is meant for the list."""
    if programs.page(text, must_wait=True):
        return ""
    with keyboard.keys() as next_key:
        terminal.new_console().print(_KEYS_BELOW_TEXT, style="cyan")
        key = next(filter(None, iter(next_key, None)))
    return "" if key == "enter" else key
