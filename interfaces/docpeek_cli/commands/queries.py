"""The commands that ask: browsing, extracting, listing, checking, comparing and detecting."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from docpeek import DocpeekError, InvalidRequest, facade
from docpeek_cli import options, output

if TYPE_CHECKING:
    from docpeek import ContentDocument, ContentQueryResult

Answer = TypeVar("Answer")

_FIXED_FORMS = ("form", "content_format", "file")  # with any of these, nothing is interactive
_browsing = options.together(
    click.option(
        "--pick", is_flag=True, help="Number the previews, and extract the one you choose."
    ),
    click.option(
        "--part",
        metavar="NAME",
        help="Extract only this parameter, field, option or row, the examples, or the source.",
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
    cls=options.AboutOptions,
    epilog=options.example("ask how do I retry a failed request", "ask pd.read_csv skip bad lines"),
)
@click.argument("words", nargs=-1, required=True)
@_browsing
def ask(words: tuple[str, ...], **arguments: Any) -> None:
    """Search the project's dependencies for some words.

    WORDS are a question, a name or a pasted error. A package's name or import alias among them
    narrows the search, and a traceback goes to the package that raised. This is query-content with
    no location. At a terminal, the results are a list to choose from.
    """
    _search("", words, arguments)


@click.command(
    cls=options.AboutOptions,
    epilog=options.example(
        "search https://docs.python.org/3/ read a file line by line",
        "search django@4.2 filter with OR --pick",
    ),
)
@click.argument("location")
@click.argument("words", nargs=-1, required=True)
@_browsing
def search(location: str, words: tuple[str, ...], **arguments: Any) -> None:
    """Browse a site for some words, which need no quotes.

    This is query-content with WORDS as its term. Put -- before words with a leading dash. At a
    terminal, the results are a list to choose from.
    """
    _search(location, words, arguments)


@click.command(
    cls=options.AboutOptions,
    epilog=options.example(
        "query-content https://docs.python.org/3/ pathlib --lines-max 3",
        "query-content https://docs.python.org/3/ --content-id cGF0aGxpYi5QYXRo",
        "query-content pandas --content-id read_csv --part on_bad_lines",
    ),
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

    LOCATION is a URL, a folder or a package name; a prefix such as npm: or go: reads the
    package itself. TERM is a name, keywords or a question. With neither a term nor a content ID,
    the page or #anchor that LOCATION points at is extracted.
    """
    _show_content(**arguments)


@click.command(
    cls=options.AboutOptions,
    epilog=options.example(
        "query-inventory python glob --role method",
        "query-inventory httpx httpx.Client.get httpx.Client.fetch --match-mode exact",
        "query-inventory python --summarize",
    ),
)
@click.argument("location")
@click.argument("term", nargs=-1)
@click.option(
    "--match-mode",
    type=click.Choice(["similar", "exact", "pattern"]),
    default="similar",
    show_default=True,
    help="exact says of each name whether it exists; pattern takes a regular expression.",
)
@click.option("--summarize", is_flag=True, help="Count the entries by domain and role.")
@options.also
@options.selection
@options.presentation
def query_inventory(**arguments: Any) -> None:
    """List a site's names, or check that some exist."""
    _show(facade.query_inventory, arguments)


@click.command(epilog=options.example("check src", "check --against pypi:sqlalchemy@2.0"))
@click.argument("path", nargs=-1)
@click.option(
    "--against",
    multiple=True,
    metavar="LOCATION",
    help="Put this version in the place of the project's; may be repeated.",
)
@click.option("--unsure", is_flag=True, help="Also list what is likely to break, but not certain.")
@click.option("--results-max", type=int, metavar="N", help="The most findings.")
@options.freshness
@options.formats("text", "json", "markdown")
@options.verbosity
def check(path: tuple[str, ...], **arguments: Any) -> int:
    """Find the lines that will not work with the project's packages.

    PATH is a file or a folder of Python, TypeScript or JavaScript: by default the working folder,
    and - for a snippet on standard input. Nothing is run. The exit status is 3 if anything breaks.
    """
    presentation = output.pop_presentation(arguments)
    arguments["unsure"] |= presentation.style.verbosity == "verbose"
    code = facade.decode(sys.stdin.buffer.read()) if "-" in path else None
    with output.spinner():
        result = facade.check_code([each for each in path if each != "-"], code=code, **arguments)
    output.show(result, presentation)
    return 3 if result.totals["breaks"] else 0


@click.command(
    cls=options.AboutOptions,
    epilog=options.example(
        "compare installed:click pypi:click@8.2.1 --used-in ./src",
        "compare npm:zod@3 npm:zod@4",
        "compare python@3.11 python@3.12 pathlib.Path.glob",
    ),
)
@click.argument("old")
@click.argument("new")
@click.argument("term", default="")
@click.option(
    "--used-in", metavar="PATH", help="Only what the Python or TypeScript code here uses."
)
@click.option(
    "--lines-max", type=int, metavar="N", help="The most lines of the difference in text."
)
@options.selection
@options.presentation
def compare(**arguments: Any) -> None:
    """Show what changed between two versions.

    OLD and NEW are any two sites, folders or packages. Lists the public objects that were
    removed, changed, moved and added. If TERM names one object, shows the difference in its
    signature and text.
    """
    _show(facade.compare, arguments)


@click.command(epilog=options.example("detect https://docs.rs/serde"))
@click.argument("location")
@options.processor
@options.freshness
@options.presentation
def detect(**arguments: Any) -> None:
    """Say what built a site, and where its root is."""
    _show(facade.detect, arguments)


@click.command(epilog=options.example("resolve django@4.2"))
@click.argument("name")
@options.freshness
@options.presentation
def resolve(**arguments: Any) -> None:
    """Show each step from a name to its site."""
    _show(facade.resolve, arguments)


@click.command(epilog=options.example("survey-processors"))
@options.presentation
def survey_processors(**arguments: Any) -> None:
    """List the formats that docpeek can read."""
    _show(facade.survey_processors, arguments)


def _run(
    query: Callable[..., Answer], arguments: dict[str, Any], presentation: output.Presentation
) -> Answer:
    """Run a query behind a spinner, with the verbosity's sizes where the user gave none."""
    with output.spinner():
        return query(**facade.with_default_sizes(arguments, presentation.style.verbosity))


def _show(query: Callable[..., facade.Result], arguments: dict[str, Any]) -> None:
    """Run a query with a command's arguments, and show its result."""
    presentation = output.pop_presentation(arguments)
    output.show(_run(query, arguments, presentation), presentation)


def _search(location: str, words: tuple[str, ...], arguments: dict[str, Any]) -> None:
    if not (term := " ".join(words)).strip():
        raise InvalidRequest("Give some words to search for.")
    given = click.get_current_context().get_parameter_source
    is_fixed = any(given(name) != ParameterSource.DEFAULT for name in _FIXED_FORMS)
    _show_content(**arguments, location=location, term=term, may_interact=not is_fixed)


def _show_content(
    pick: bool, file: Path | None, may_interact: bool = False, **arguments: Any
) -> None:
    """Browse or extract, and show or save the result. With `pick`, extract the user's choice.

    With `may_interact`, a person at a terminal gets the previews as a list to move in.
    """
    presentation = output.pop_presentation(arguments)

    def extract(chosen: ContentDocument) -> ContentQueryResult:
        extraction = arguments | {"content_id": chosen.content_id, "lines_max": None}
        return _run(facade.query_content, extraction, presentation)

    def find_source(chosen: ContentDocument) -> facade.Source:
        locations = [arguments["location"], *arguments["also"]]
        processor, offline = arguments["processor"], arguments["offline"]
        with output.spinner():
            return facade.find_source(chosen.content_id, locations, processor, offline=offline)

    is_picking = pick and arguments["term"] and not arguments.get("content_id")
    first = arguments | {"part": None} if is_picking else arguments  # the part is of the choice
    result = _run(facade.query_content, first, presentation)
    if is_picking and not result._is_extract:
        from docpeek_cli import picker

        if not (chosen := picker.pick(result, presentation.style, find_source)):
            return
        result = extract(chosen)
    elif may_interact and result.documents and not result._is_extract and sys.stdout.isatty():
        from docpeek_cli import keyboard, picker

        # Lines that were typed ahead are meant for the shell.
        if keyboard.is_attended() and not keyboard.has_input():
            picker.choose(result, presentation.style, find_source, extract)
            return
    if file:
        data = result.documents[0]._file if result.documents else None
        _save(file, output.as_text(result, presentation).encode() if data is None else data)
    else:
        output.show(result, presentation)


def _save(file: Path, data: bytes) -> None:
    """Write the data to the file of `--output`, which may be a device or a pipe."""
    try:
        # `rewrite` makes no empty file. Appending keeps what a shell's >> has there already.
        if facade.is_stream(file) or not (data or os.path.exists(file)):
            with file.open("ab") as stream:
                stream.write(data)
        else:
            facade.rewrite(file, lambda _: data)
    except OSError as error:
        raise DocpeekError(
            f"{file} could not be written: {error.strerror}. Choose another place."
        ) from error
    if sys.stderr.isatty():
        print(f"Saved {len(data):,} bytes to {file}.", file=sys.stderr)
