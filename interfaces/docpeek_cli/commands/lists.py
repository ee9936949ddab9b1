"""The commands that answer with names and facts."""

from collections.abc import Callable
from typing import Any

import click

from docpeek.rendering.results import Result
from docpeek.rendering.style import sized_list
from docpeek_cli import options, output


def _answer(operation: Callable[..., Result], arguments: dict[str, Any]) -> None:
    presentation = output.presentation_from(arguments)
    with output.waiting():
        result = operation(**sized_list(arguments, presentation.style.verbosity))
    output.show(result, presentation)


@click.command(
    epilog=options.example(
        "query-inventory python glob --role method",
        "query-inventory httpx httpx.Client.get httpx.Client.fetch --match-mode exact",
        "query-inventory python --summarize",
    )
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
    from docpeek.operations import inventory

    _answer(inventory.query_inventory, arguments)


@click.command(
    epilog=options.example(
        "compare installed:click pypi:click@8.2.1 --used-in ./src",
        "compare npm:zod@3 npm:zod@4",
        "compare python@3.11 python@3.12 pathlib.Path.glob",
    )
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
    from docpeek.operations import comparison

    _answer(comparison.compare, arguments)


@click.command(epilog=options.example("detect https://docs.rs/serde"))
@click.argument("location")
@options.processor
@options.freshness
@options.presentation
def detect(**arguments: Any) -> None:
    """Say what built a site, and where its root is."""
    from docpeek.operations import inspection

    _answer(inspection.detect, arguments)


@click.command(epilog=options.example("resolve django@4.2"))
@click.argument("name")
@options.freshness
@options.presentation
def resolve(**arguments: Any) -> None:
    """Show each step from a name to its site."""
    from docpeek.operations import inspection

    _answer(inspection.resolve, arguments)


@click.command(epilog=options.example("survey-processors"))
@options.presentation
def survey_processors(**arguments: Any) -> None:
    """List the formats that docpeek can read."""
    from docpeek.operations import inspection

    _answer(inspection.survey_processors, arguments)
