"""The commands that connect docpeek to other programs."""

import os
from pathlib import Path

import click

from docpeek.model.errors import InvalidRequest
from docpeek_cli import options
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
    help="http, or with --allow-host: let clients have packages fetched by pip and npm.",
)
@click.option("--allow-private", is_flag=True, help="http: let clients read private addresses.")
def serve(
    compat: bool,
    extra_functions: bool,
    project: Path | None,
    transport: str,
    host: str,
    port: int,
    workers: int | None,
    names: tuple[str, ...],
    hosts: tuple[str, ...],
    allow_paths: bool,
    allow_installed: bool,
    allow_fetch: bool,
    allow_private: bool,
) -> None:
    """Run the MCP server."""
    from docpeek.fetching.policy import Policy

    if transport == "http":
        from docpeek_mcp.team import serve_http
        from docpeek_mcp.terms import Terms

        policy = Policy(
            allow_paths,
            allow_installed,
            allow_private,
            logins=False,
            hosts=hosts,
            fetch=allow_fetch,
        )
        terms = Terms(
            project=project or Path.cwd(),
            policy=policy,
            compat=compat,
            extra_functions=extra_functions,
            host=host,
            port=port,
            workers=workers or 1,
            names=names,
            token=os.environ.get("DOCPEEK_TOKEN", ""),
        )
        serve_http(terms)
        return
    if workers:
        raise InvalidRequest(
            "--workers needs --transport http: over stdio, one process serves its one client."
        )
    from docpeek.operations.runtime import Scope
    from docpeek_mcp.process import tune
    from docpeek_mcp.server import build_server

    scope = Scope(project or Path.cwd(), Policy(hosts=hosts, fetch=allow_fetch or not hosts))
    server = build_server(
        scope, compat=compat, extra_functions=extra_functions, use_roots=not project
    )
    tune()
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
