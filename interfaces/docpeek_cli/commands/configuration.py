"""The commands that read and change settings."""

from pathlib import Path

import click

from docpeek import facade
from docpeek_cli import options, output

_in_project = click.option(
    "--project",
    "in_project",
    is_flag=True,
    help="In the project's .docpeek.toml, not the global settings.",
)


def _complete_flag(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    """Return the shell's completions: the flags' names, or once one is given its values."""
    default = facade.FLAG_DEFAULTS.get(context.params.get("name") or "")
    words = [*map(str, type(default)), "null"] if default else list(facade.FLAG_DEFAULTS)
    return [word for word in words if word.startswith(start)]


_name = click.argument("name", shell_complete=_complete_flag)
_value = click.argument("value", shell_complete=_complete_flag)


def _set_flag(name: str, value: str, *, in_project: bool) -> None:
    path = facade.settings_file(in_project=in_project)
    facade.set_flag(path, name, value)
    print(f"{name} is {'not set' if value == 'null' else value} in {path}.")


@click.command(
    epilog=options.example(
        "set-feature-flag semantic off", "set-feature-flag content-format-mime plain"
    )
)
@_name
@_value
def set_feature_flag(name: str, value: str) -> None:
    """Set a flag for all your projects.

    semantic is on, which searches questions by meaning too, or off; setting it on fetches its
    small model now. content-format-mime is none, plain or mime. template-styling is plain, headings
    or full. The value null removes the setting.
    """
    _set_flag(name, value, in_project=False)


@click.command(epilog=options.example("set-project-flag template-styling headings"))
@_name
@_value
def set_project_flag(name: str, value: str) -> None:
    """Set a flag for this project; null removes the override."""
    _set_flag(name, value, in_project=True)


@click.command(epilog=options.example("list-flags"))
@options.formats("text", "json")
def list_flags(form: str) -> None:
    """Show each flag's value, and where it comes from."""
    chosen = facade.load_settings(Path.cwd()).flags
    if form == "json":
        output.write_json(
            {"flags": [{"name": name, **flag._asdict()} for name, flag in chosen.items()]}
        )
        return
    for name, flag in chosen.items():
        print(f"{name} = {flag.value} ({flag.origin})")


@click.group(
    epilog=options.example("source add flask https://flask.palletsprojects.com/en/stable/")
)
def source() -> None:
    """Give sites names of your own."""


@source.command(epilog=options.example("source add handbook ./docs --project"))
@click.argument("name")
@click.argument("location")
@click.option("--inventory", metavar="URL", help="Where objects.inv is, if not at the site's root.")
@_in_project
def add(name: str, location: str, inventory: str | None, in_project: bool) -> None:
    """Make NAME stand for LOCATION."""
    path = facade.settings_file(in_project=in_project)
    facade.add_alias(path, name, location, inventory)
    print(f"Added {name} to {path}.")


@source.command(epilog=options.example("source remove handbook --project"))
@click.argument("name")
@_in_project
def remove(name: str, in_project: bool) -> None:
    """Forget a name."""
    path = facade.settings_file(in_project=in_project)
    facade.remove_alias(path, name)
    print(f"Removed {name} from {path}.")


@source.command("list", epilog=options.example("source list"))
@options.formats("text", "json")
def list_sources(form: str) -> None:
    """Show the names that apply here."""
    rows = [
        {"name": name, "location": facade.public_url(alias.location), "origin": alias.origin}
        | ({"inventory": facade.public_url(alias.inventory)} if alias.inventory else {})
        for name, alias in sorted(facade.load_settings(Path.cwd()).aliases.items())
    ]
    if form == "json":
        output.write_json({"sources": rows})
        return
    for row in rows:
        inventory = f", inventory at {row['inventory']}" if "inventory" in row else ""
        print(facade.clean(f"{row['name']} = {row['location']} ({row['origin']}{inventory})"))
    if not rows:
        print("No sources. Add one with: docpeek source add NAME LOCATION")
