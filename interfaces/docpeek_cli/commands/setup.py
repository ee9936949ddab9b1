"""The command that adds docpeek to an agent's host."""

import sys
from pathlib import Path

import click

from docpeek.settings import flags
from docpeek.settings.reading import load_settings
from docpeek_cli import options
from docpeek_cli.hosts.catalogue import HOSTS


@click.command(
    epilog=options.example(
        "setup cursor",
        "setup claude-code --write",
        "setup codex --write --scope project",
        "setup --skill",
    )
)
@click.argument(
    "host", type=click.Choice(list(HOSTS), case_sensitive=False), required=False, metavar="[HOST]"
)
@click.option("--write", is_flag=True, help="Make the change. All else in the host's file stays.")
@click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    help="All your projects, or this folder. By default project for cursor and vscode, else user.",
)
@click.option(
    "--skill",
    is_flag=True,
    help="Install the skill that teaches an agent the command line; without HOST, for all hosts.",
)
def setup(host: str | None, write: bool, scope: str | None, skill: bool) -> None:
    """Add docpeek to an MCP host, or print how to.

    HOST is claude-code, codex, cursor, vscode, gemini-cli or claude-desktop.
    """
    from docpeek_cli.hosts import entries, joining, printing, skills

    if not (host or skill):
        raise click.UsageError(f"Name a host ({', '.join(HOSTS)}), or give --skill.")
    chosen = HOSTS[host] if host else None
    scope = chosen.checked_scope(scope) if chosen else scope or "user"
    settings = load_settings(Path.cwd())
    if skill:
        hosts = [chosen] if chosen else [each for each in HOSTS.values() if each.skills]
        _tell(*skills.install(hosts, scope))
    if chosen and (write or not skill):
        entry = entries.wanted(chosen, scope, settings)
        if write:
            _tell(joining.join(chosen, scope, entry))
        else:
            heading, text = printing.instructions(chosen, scope, entry)
            _tell(heading)
            print(text, flush=True)
        _tell(*chosen.advice_for(scope))
    if settings.flags[flags.SEMANTIC].value != flags.Switch.ON:
        _tell("For better answers to questions, also run: docpeek set-feature-flag semantic on")


def _tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
