"""Options that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


class AboutOptions(click.Command):
    """A command whose term may be another program's option, as in `man:rsync --delete-after`.

    With any other location, or where it is nearly one of ours, a word with a dash is likelier a
    slip, and is refused.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = {name: each for each in self.get_params(ctx) for name in each.opts}
        is_manual = any(each.startswith("man:") for each in args)

        def is_term(word: str, is_last: bool) -> bool:
            if (name := word.partition("=")[0]) in own:  # one that lacks its value is not ours
                return is_manual and is_last and word == name and not vars(own[name])["is_flag"]
            from difflib import get_close_matches

            return is_manual or (self.name == "ask" and not get_close_matches(name, own, 1, 0.85))

        # Click takes no word that starts with a space for an option, and terms are trimmed.
        args = [
            f" {word}" if re.match("--?[^-]", word) and is_term(word, n == len(args)) else word
            for n, word in enumerate(args, 1)
        ]
        return super().parse_args(ctx, args)


def example(*commands: str) -> str:
    """Return the end of a command's help: examples, on lines that click does not rewrap."""
    title = "Examples:" if len(commands) > 1 else "Example:"
    return "\n".join(["\b", title, *(f"  docpeek {command}" for command in commands)])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator that adds all of these options, in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def formats(*choices: str) -> Callable[[Command], Command]:
    """Return the option `--format`, whose default is the first choice."""
    return click.option(
        "--format",
        "form",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="The form of the answer.",
    )


verbosity = click.option(
    "--verbosity",
    type=click.Choice(["compact", "standard", "verbose"]),
    default="standard",
    help="How many results, and how much of each, unless other options say.",
)
presentation = together(
    formats("markdown", "json", "text"),
    verbosity,
    click.option(
        "--content-format",
        type=click.Choice(["none", "plain", "mime"]),
        help="How documents are joined; overrides the flag content-format-mime.",
    ),
)
freshness = together(
    click.option(
        "--refresh", is_flag=True, help="Ask the site again, past the cache and any index."
    ),
    click.option("--offline", is_flag=True, help="Make no request; use only what is stored."),
)
processor = click.option(
    "--processor", metavar="NAME", help="Use this processor, not the detected one."
)
selection = together(
    click.option("--results-max", type=int, metavar="N", help="The most results."),
    click.option("--role", metavar="ROLE", help="Only this role, such as function."),
    click.option("--domain", metavar="DOMAIN", help="Only this domain, such as py."),
    processor,
    freshness,
)
also = click.option(
    "--also", multiple=True, metavar="LOCATION", help="Search this site too; may be repeated."
)
