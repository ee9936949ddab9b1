"""query-content."""

import sys
from pathlib import Path
from typing import Any

import click

from docpeek.model.errors import DocpeekError
from docpeek_cli import options, output


@click.command(
    epilog=options.example(
        "query-content https://docs.python.org/3/ pathlib --lines-max 3",
        "query-content https://docs.python.org/3/ --content-id cGF0aGxpYi5QYXRo",
        'query-content django@4.2 "filter with OR" --pick',
    )
)
@click.argument("location", default="")
@click.argument("term", default="")
@click.option(
    "--content-id", metavar="ID", help="Extract this. Beside a location, a plain name will do."
)
@click.option(
    "--part", metavar="NAME", help="Only this parameter, field, option or table row, or examples."
)
@click.option("--pick", is_flag=True, help="Number the previews, and extract the one you choose.")
@click.option("--lines-max", type=int, metavar="N", help="The most lines of each document.")
@click.option("--characters-max", type=int, metavar="N", help="About the most characters of each.")
@click.option(
    "--offset", type=int, default=0, metavar="N", help="The line at which an extract starts."
)
@click.option(
    "--output",
    "file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the file, or the answer, here.",
)
@options.also
@options.selection
@options.presentation
def query_content(pick: bool, file: Path | None, **arguments: Any) -> None:
    """Browse a site for a term, or extract one result.

    LOCATION is a URL, a folder or a package name; installed:NAME, pypi:NAME and npm:NAME read the
    package itself. TERM is a name, keywords or a question. With neither a term nor a content ID,
    the page or #anchor that LOCATION points at is extracted.
    """
    from docpeek.operations.content import query_content
    from docpeek.rendering.style import sized

    presentation = output.presentation_from(arguments)
    with output.waiting():
        result = query_content(**sized(arguments, presentation.style.verbosity))
    if pick and not result._is_extract:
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
    try:
        size = file.write_bytes(
            output.as_text(result, presentation).encode() if data is None else data
        )
    except OSError as error:
        raise DocpeekError(
            f"{file} could not be written: {error.strerror}. Choose another place."
        ) from error
    if sys.stderr.isatty():
        print(f"Saved {size:,} bytes to {file}.", file=sys.stderr)
