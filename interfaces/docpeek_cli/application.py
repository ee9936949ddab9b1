"""The command group, and how failures become messages and exit statuses."""

import importlib
import io
import itertools
import sys

import click

from docpeek import DocpeekError, InvalidRequest, __version__, facade
from docpeek_cli.options import example
from docpeek_cli.output import print_error, write_json

# The module of `docpeek_cli.commands` that holds each command, in the order of the help.
_COMMANDS = {
    "ask": "queries",
    "search": "queries",
    "query-content": "queries",
    "query-inventory": "queries",
    "check": "queries",
    "compare": "queries",
    "detect": "queries",
    "resolve": "queries",
    "survey-processors": "queries",
    "index": "storage",
    "cache": "storage",
    "source": "configuration",
    "set-feature-flag": "configuration",
    "set-project-flag": "configuration",
    "list-flags": "configuration",
    "serve": "serving",
    "setup": "serving",
    "completion": "serving",
}


class _LazyGroup(click.Group):
    """A command group that imports a command's module only when the command is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"docpeek_cli.commands.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=example(
        "ask how do I retry a failed request",
        "search https://docs.python.org/3/ list files in a folder",
        "query-content https://docs.python.org/3/ --content-id pathlib.Path.iterdir",
    ),
)
@click.version_option(__version__, message="docpeek %(version)s")
def docpeek() -> None:
    """Answer questions from documentation sites: browse a few previews, then extract one."""


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status, after reporting any failure.

    The status is 2 for a wrong argument, 130 after Ctrl-C, and 1 for any other failure. A check
    that finds a break gives 3.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # the same bytes on every system and locale
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # This is read here, so that it holds for arguments that click refuses too.
    pairs = itertools.pairwise(arguments)
    wants_json = "--format=json" in arguments or ("--format", "json") in pairs
    try:
        status = docpeek.main(
            arguments, "docpeek", standalone_mode=False, windows_expand_args=False
        )
        return int(status or 0)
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
        if wants_json:
            write_json({"error": facade.as_data(error.problem)})
        else:
            print_error(error)
        return 2 if isinstance(error, InvalidRequest) else 1
    except click.Abort as error:
        return 1 if isinstance(error.__context__, EOFError) else 130
