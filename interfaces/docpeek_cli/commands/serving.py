"""The commands that connect docpeek to other programs: MCP clients, their hosts, and shells."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from docpeek import InvalidRequest, facade
from docpeek_cli import options
from docpeek_cli.hosts import HOSTS
from docpeek_cli.stdout import raise_unless_closed


@click.command(
    epilog=options.example(
        "serve", "serve --compat", "serve --transport http --workers 4 --allow-host docs.python.org"
    )
)
@click.option(
    "--compat",
    is_flag=True,
    help=(
        "Repeat each result as text. Use it if your agent sees no results: "
        "its client reads only text."
    ),
)
@click.option("--extra-functions", is_flag=True, help="Also offer detect and survey_processors.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help=(
        "The project whose versions and settings apply. "
        "By default, the client's root or the working directory."
    ),
)
@click.option(
    "--transport",
    type=click.Choice(["stdio", "http"]),
    default="stdio",
    show_default=True,
    help="http serves a team, at /mcp.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="http: the address to listen on. Off loopback, DOCPEEK_TOKEN must be set.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8720, show_default=True, help="http: the port."
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="http: the number of processes. One by default; give one for each core.",
)
@click.option(
    "--server-name",
    "names",
    multiple=True,
    metavar="NAME",
    help="http: a host name by which clients reach this server; may be repeated.",
)
@click.option(
    "--allow-host",
    "hosts",
    multiple=True,
    metavar="HOST",
    help="Read only these sites (*.example.org works); may be repeated.",
)
@click.option("--allow-paths", is_flag=True, help="http: let clients read local folders.")
@click.option(
    "--allow-installed", is_flag=True, help="http: let clients read the project and its packages."
)
@click.option(
    "--allow-fetch",
    is_flag=True,
    help="http, or with --allow-host: let clients have packages fetched from their indexes.",
)
@click.option("--allow-private", is_flag=True, help="http: let clients read private addresses.")
def serve(
    project: Path | None,
    transport: str,
    workers: int | None,
    hosts: tuple[str, ...],
    allow_paths: bool,
    allow_installed: bool,
    allow_fetch: bool,
    allow_private: bool,
    **others: Any,
) -> None:
    """Run the MCP server."""
    if transport == "http":
        _restart_with_one_heap()
        from docpeek_mcp import HttpOptions
        from docpeek_mcp.supervisor import serve_http

        policy = facade.Policy(
            paths=allow_paths,
            installed=allow_installed,
            private=allow_private,
            logins=False,
            hosts=hosts,
            fetch=allow_fetch,
        )
        token = os.environ.get("DOCPEEK_TOKEN", "")
        serve_http(HttpOptions(project or Path.cwd(), policy, workers or 1, token, **others))
    elif workers:
        raise InvalidRequest(
            "--workers needs --transport http: over stdio, one process serves its one client."
        )
    else:
        policy = facade.Policy(hosts=hosts, fetch=allow_fetch or not hosts)
        _serve_stdio(project, policy, others["compat"], others["extra_functions"])


def _restart_with_one_heap() -> None:
    """Run this command again in the same process with MALLOC_ARENA_MAX=1, unless that is set.

    glibc would keep a heap for each of many threads, each as large as it has ever been, which
    nearly doubles a busy server's memory. It reads the variable only when a program starts.
    """
    # Another program that calls `main` would be run a second time.
    program, *arguments = sys.argv
    is_command = Path(program).name == "docpeek" or "docpeek_cli" in sys.orig_argv
    is_own = is_command and sys.orig_argv[-len(arguments) :] == arguments
    if is_own and sys.platform == "linux" and "MALLOC_ARENA_MAX" not in os.environ:
        command = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"MALLOC_ARENA_MAX": "1"})


def _serve_stdio(
    project: Path | None, policy: "facade.Policy", compat: bool, extra_functions: bool
) -> None:
    """Serve one client until it leaves, and then end the process."""
    from docpeek_mcp.server import build_server, tune_process

    caller = facade.CallerContext(project or Path.cwd(), policy)
    server = build_server(
        caller, compat=compat, extra_functions=extra_functions, use_roots=not project
    )
    tune_process()
    try:
        server.run()
    except ExceptionGroup as group:  # the server writes through its own copy of stdout
        if not isinstance(error := group.exceptions[0], OSError):
            raise
        raise_unless_closed(error)
    # The client has gone. Python would wait for a thread that is stuck in a library.
    os._exit(0)


@click.command(
    epilog=options.example(
        "setup cursor",
        "setup claude-code --write",
        "setup codex --write --scope project",
        "setup --skill",
        "setup --instructions --write",
    )
)
@click.argument(
    "host", type=click.Choice(list(HOSTS), case_sensitive=False), required=False, metavar="[HOST]"
)
@click.option("--write", is_flag=True, help="Make the change. All else in the file stays.")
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
@click.option(
    "--instructions",
    "wants_block",
    is_flag=True,
    help="Add a block to the project's AGENTS.md that tells agents when to use docpeek.",
)
def setup(host: str | None, write: bool, scope: str | None, skill: bool, wants_block: bool) -> None:
    """Add docpeek to an MCP host, or print how to.

    HOST is claude-code, codex, cursor, vscode, gemini-cli or claude-desktop.
    """
    from docpeek_cli.hosts import entries, guidance

    if not (host or skill or wants_block):
        hosts = ", ".join(HOSTS)
        raise click.UsageError(f"Name a host ({hosts}), or give --skill or --instructions.")
    chosen = HOSTS[host] if host else None
    scope = chosen.checked_scope(scope) if chosen else scope or "user"
    settings = facade.load_settings(Path.cwd())
    if skill:
        readers = [chosen] if chosen else [each for each in HOSTS.values() if each.skills]
        _tell(*guidance.install_skill(readers, scope))
    if wants_block and write:
        _tell(*guidance.write_block(guidance.agents_file()))
    elif wants_block:
        _tell(f"Add this to {guidance.agents_file()}, or run this again with --write:")
        print(guidance.BLOCK, flush=True)
    if chosen and (write or not skill):
        entry = entries.new_entry(chosen, scope, settings)
        if write:
            _tell(entries.write_entry(chosen, scope, entry))
        else:
            heading, text = entries.instructions(chosen, scope, entry)
            _tell(heading)
            print(text, flush=True)
        _tell(*chosen.advice_for(scope))


def _tell(*lines: str) -> None:
    """Print lines to stderr, which leaves stdout to what the user may paste or redirect."""
    for line in lines:
        print(line, file=sys.stderr)


@click.command(
    epilog=options.example(
        "completion bash >> ~/.bashrc", "completion fish > ~/.config/fish/completions/docpeek.fish"
    )
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script for shell completion."""
    from click.shell_completion import shell_complete

    shell_complete(
        context.find_root().command, {}, "docpeek", "_DOCPEEK_COMPLETE", f"{shell}_source"
    )
