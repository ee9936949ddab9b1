"""The manual stays true."""

import asyncio
import inspect
import re
import shlex
import subprocess
import sys

import click
import pytest

import docpeek
import docpeek.plugin.syntax
from docpeek.model import limits
from docpeek.model.errors import CODES
from docpeek.operations.runtime import CallerContext
from docpeek_cli.application import docpeek as top_command
from docpeek_mcp.server import build_server
from helpers import REPOSITORY, cli, codes, configure, query

DOCS = REPOSITORY / "docs"
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [REPOSITORY / "README.md", *DOCS.glob("*.md")]
}


def commands(command=top_command, name="docpeek", parent=None):
    context = click.Context(command, parent, name, **command.context_settings)
    yield context
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, inner), inner, context)


def examples(language):
    return [
        block
        for text in PAGES.values()
        for block in re.findall(rf"(?s)```{language}\n(.*?)```", text)
    ]


def options_in(text):
    return set(re.findall(r"`(--[a-z-]+)`", text))


def test_the_command_reference_has_every_command_and_option():
    page = PAGES[DOCS / "commands.md"]
    queries, shared, others = re.split("### Shared options|## Storage", page)
    rows = dict(re.findall(r"(?m)^\| `([a-z -]*[a-z])(.*)", queries + others))
    offered = {
        context.command_path.removeprefix("docpeek "): {
            name for each in context.command.params for name in each.opts if name.startswith("--")
        }
        for context in commands()
        if not isinstance(context.command, click.Group)
    }
    assert set(rows) == set(offered)
    assert options_in(shared) <= set().union(*offered.values())
    for name, options in offered.items():
        own = options - options_in(shared) if f"| `{name}" in queries else options
        assert options_in(rows[name]) == own, name


def test_every_command_has_an_example():
    for context in commands():
        assert context.command_path in context.command.epilog


def test_every_example_is_a_valid_command():
    text = "\n".join([*examples("sh"), *(context.command.epilog for context in commands())])
    lines = re.findall(r"(?m)(?:^ *|bin/)docpeek ([^>\n]+)", text)
    assert len(lines) > 50
    for line in lines:
        command, arguments = top_command, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        command.make_context(line, arguments)


def test_the_readmes_first_command_finds_its_answer():
    arguments = shlex.split(re.search(r"bin/docpeek (.*)", PAGES[REPOSITORY / "README.md"])[1])
    assert "My agent sees no results" in cli(*arguments, cwd=REPOSITORY).stdout.split("\n")[0]


def test_ci_runs_the_readmes_test_command():
    assert examples("sh")[1].strip() in (REPOSITORY / ".ci/run").read_text()


def test_the_python_example_runs():
    (example,) = [code for code in examples("python") if "asyncio.run" in code]
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", example],
        cwd=REPOSITORY,
        capture_output=True,
        check=True,
    )
    assert b"HTTPS_PROXY" in done.stdout


def test_the_settings_examples_are_valid(tiny_folder):
    configure("\n".join(re.findall(r"(?s)```toml\n(.*?)```", PAGES[DOCS / "settings.md"])))
    assert set(codes(query(tiny_folder, "ebb"))) <= {"semantic-unavailable"}  # none is fetched here


def test_links_between_pages_lead_somewhere():
    for path, text in PAGES.items():
        for link in re.findall(
            r"\]\((?!http)([\w/.-]*(?:#[\w-]+)?)\)", re.sub(r"`[^`\n]+`", "", text)
        ):
            file, _, anchor = link.partition("#")
            assert (target := path.parent / (file or path.name)).exists()
            assert not anchor or query(f"{target.as_uri()}#{anchor}").documents


def test_every_limit_is_stated():
    for limit in (value for value in vars(limits).values() if isinstance(value, limits.Limit)):
        assert (
            f"| {limit.name} | {limit.most:,} {limit.unit} |"
            in PAGES[DOCS / "limits-and-security.md"]
        )


def test_every_code_is_listed():
    source = "".join(
        path.read_text(encoding="utf-8")
        for folder in ("sources", "processors")
        for path in (REPOSITORY / folder).rglob("*.py")
    )
    used = re.findall(
        r"(?:\bcode(?:, story)? ?= ?|Problem\(\s*|warn\(\s*"
        r"|(?<!table_at\()(?:url|root),\s+(?!.py.))"
        r'"([a-z]+(?:-[a-z]+)*)"[,)\n]',
        source,
    )
    assert len(set(used)) > 35
    assert set(used) <= set(CODES)
    assert [code for code in CODES if f"`{code}`" not in PAGES[DOCS / "results.md"]] == []


def test_every_public_name_exists_and_is_documented():
    for name in set(docpeek.__all__) - {"__version__"}:
        assert getattr(docpeek, name).__name__ == name
        assert f"`{name}`" in "".join(PAGES.values())


def test_all_that_a_processor_may_use_is_documented():
    plugin, recipe = docpeek.plugin, PAGES[DOCS / "adding-a-processor.md"]
    modules = [plugin, plugin.limits, plugin.markdown, plugin.urls, plugin.syntax]
    offered = [name for module in modules for name in module.__all__]
    assert [name for name in offered if not re.search(rf"`{name}\b", recipe)] == []


@pytest.mark.parametrize(
    "name", ["query_content", "query_inventory", "compare", "detect", "survey_processors"]
)
def test_python_the_command_line_and_mcp_take_the_same_parameters(name):
    parameters = set(inspect.signature(getattr(docpeek, name)).parameters)
    tools = {
        tool.name: tool
        for tool in asyncio.run(build_server(CallerContext(), extra_functions=True).list_tools())
    }
    command = top_command.get_command(click.Context(top_command), name.replace("_", "-"))
    assert set(tools[name].input_schema["properties"]) == parameters | {"format"}
    assert {option.name for option in command.params} - {
        "form",
        "verbosity",
        "content_format",
        "pick",
        "file",
    } == parameters
