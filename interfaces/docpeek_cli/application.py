"""The command group, and how failures become messages and exit statuses."""

import importlib
import io
import itertools
import sys

import click

from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.model.problems import Problem
from docpeek.model.text import clean
from docpeek.version import __version__
from docpeek_cli.options import example
from docpeek_cli.output import write_json

# Each command's module is imported only when the command is wanted.
_COMMANDS = {
    "search": "content",
    "query-content": "content",
    "query-inventory": "lists",
    "compare": "lists",
    "detect": "lists",
    "resolve": "lists",
    "survey-processors": "lists",
    "index": "storage",
    "cache": "storage",
    "source": "configuration",
    "set-feature-flag": "configuration",
    "set-project-flag": "configuration",
    "list-flags": "configuration",
    "serve": "serving",
    "setup": "setup",
    "completion": "serving",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"docpeek_cli.commands.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=example(
        "search https://docs.python.org/3/ list files in a folder",
        "query-content https://docs.python.org/3/ --content-id pathlib.Path.iterdir",
    ),
)
@click.version_option(__version__, message="docpeek %(version)s")
def docpeek() -> None:
    """Answer questions from documentation sites: browse a few previews, then extract one."""


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes on every system and locale
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    wants_json = "--format=json" in arguments or ("--format", "json") in itertools.pairwise(
        arguments
    )
    try:
        return int(
            docpeek.main(arguments, "docpeek", standalone_mode=False, windows_expand_args=False)
            or 0
        )
    except click.ClickException as error:
        if wants_json:
            write_json({"error": {"code": InvalidRequest.code, "message": error.format_message()}})
        else:
            error.show()
            if isinstance(error, click.NoSuchOption) or "extra argument" in error.message:
                click.echo(
                    "Quote a term with spaces; put -- before one with a leading dash.", err=True
                )
        return error.exit_code
    except DocpeekError as error:
        _report(error.problem, wants_json)
        return 2 if isinstance(error, InvalidRequest) else 1
    except click.Abort as error:
        return 1 if isinstance(error.__context__, EOFError) else 130


def _report(problem: Problem, as_json: bool) -> None:
    if as_json:
        from docpeek.rendering.data import as_data

        write_json({"error": as_data(problem)})
    else:
        print(f"Error: {clean(problem.message)}", file=sys.stderr)
