"""The commands that browse and extract."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek_cli import options, output

_browsing = options.together(
    click.option(
        "--pick", is_flag=True, help="Number the previews, and extract the one you choose."
    ),
    click.option(
        "--part",
        metavar="NAME",
        help="Extract only this parameter, field, option or table row, or the examples.",
    ),
    click.option("--lines-max", type=int, metavar="N", help="The most lines of each document."),
    click.option(
        "--characters-max", type=int, metavar="N", help="About the most characters of each."
    ),
    click.option(
        "--output",
        "file",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Save the file, or the answer, here.",
    ),
    options.also,
    options.selection,
    options.presentation,
)


@click.command(
    epilog=options.example(
        "search https://docs.python.org/3/ read a file line by line",
        "search django@4.2 filter with OR --pick",
    )
)
@click.argument("location")
@click.argument("words", nargs=-1, required=True)
@_browsing
def search(words: tuple[str, ...], **arguments: Any) -> None:
    """Browse a site for some words, which need no quotes.

    This is query-content with WORDS as its term. Put -- before words with a leading dash.
    """
    if not (term := " ".join(words)).strip():
        raise InvalidRequest("Give some words to search for.")
    _answer(**arguments, term=term)


@click.command(
    epilog=options.example(
        "query-content https://docs.python.org/3/ pathlib --lines-max 3",
        "query-content https://docs.python.org/3/ --content-id cGF0aGxpYi5QYXRo",
        "query-content pandas --content-id read_csv --part on_bad_lines",
    )
)
@click.argument("location", default="")
@click.argument("term", default="")
@click.option(
    "--content-id", metavar="ID", help="Extract this. Beside a location, a plain name will do."
)
@click.option(
    "--offset", type=int, default=0, metavar="N", help="The line at which an extract starts."
)
@_browsing
def query_content(**arguments: Any) -> None:
    """Browse a site for a term, or extract one result.

    LOCATION is a URL, a folder or a package name; installed:NAME, pypi:NAME and npm:NAME read the
    package itself. TERM is a name, keywords or a question. With neither a term nor a content ID,
    the page or #anchor that LOCATION points at is extracted.
    """
    _answer(**arguments)


def _answer(pick: bool, file: Path | None, **arguments: Any) -> None:
    from docpeek.operations.content import query_content
    from docpeek.rendering.style import sized

    presentation = output.presentation_from(arguments)
    is_picking = pick and arguments["term"] and not arguments.get("content_id")
    first = arguments | {"part": None} if is_picking else arguments
    with output.waiting():
        result = query_content(**sized(first, presentation.style.verbosity))
    if is_picking and not result._is_extract:
        from docpeek_cli.terminal import pick as choose

        if not (chosen := choose(result, presentation.style)):
            return
        with output.waiting():
            extraction = arguments | {"content_id": chosen.content_id, "lines_max": None}
            result = query_content(**sized(extraction, presentation.style.verbosity))
    if not file:
        output.show(result, presentation)
        return
    data = result.documents[0]._file if result.documents else None
    data = output.as_text(result, presentation).encode() if data is None else data
    _save(file, data)
    if sys.stderr.isatty():
        print(f"Saved {len(data):,} bytes to {file}.", file=sys.stderr)


def _save(file: Path, data: bytes) -> None:
    from docpeek.settings.rewriting import is_stream, rewrite

    try:
        # `rewrite` makes no empty file. Appending keeps what a shell's >> has there already.
        if is_stream(file) or not (data or os.path.exists(file)):
            with file.open("ab") as stream:
                stream.write(data)
        else:
            rewrite(file, lambda _: data)
    except OSError as error:
        raise DocpeekError(
            f"{file} could not be written: {error.strerror}. Choose another place."
        ) from error
