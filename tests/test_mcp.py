"""The MCP server, through real clients of each protocol era and through raw JSON lines."""

import asyncio
import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.shared.exceptions import MCPError
from mcp.types import ErrorData, ListRootsResult, Root

from docpeek.operations.runtime import CallerContext
from docpeek_mcp.negotiation import EXTENSION, Preferences, read_preferences
from docpeek_mcp.server import build_server
from helpers import COMMAND, cli, configure, content_id, definition, inventory, page, query, write
from packages import install_python
from servers import reply

ERAS = ["legacy", "auto"]  # the handshake of 2025-11-25, and 2026-07-28
# A client of ours sends roots that its own types would refuse.
pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")


def client(server, tags=None, mode="auto"):
    extensions = (
        [] if tags is None else [advertise(EXTENSION, {"version": "1.0", "features": tags})]
    )
    return Client(server, mode=mode, extensions=extensions)


def call(arguments, tool="query_content", *, tags=None, mode="auto", server=None, **options):
    async def run():
        async with client(
            server or build_server(CallerContext(), **options), tags, mode
        ) as connected:
            return await connected.call_tool(tool, arguments)

    return asyncio.run(run())


@contextlib.contextmanager
def raw_client(version, *flags, tags=()):
    """Yields a function that calls query_content. Every line on stdout must be protocol."""
    with subprocess.Popen(
        [*COMMAND, "serve", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:

        def send(**message):
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"] if "id" in message else None

        capabilities = {"extensions": {EXTENSION: {"features": list(tags)}}}
        send(
            id=0,
            method="initialize",
            params={
                "protocolVersion": version,
                "capabilities": capabilities,
                "clientInfo": {"name": "t", "version": "1"},
            },
        )
        send(method="notifications/initialized")
        yield lambda **arguments: send(
            id=1, method="tools/call", params={"name": "query_content", "arguments": arguments}
        )


@pytest.mark.parametrize(
    ("tags", "preferences"),
    [
        (["agent"], Preferences("json")),
        (["human", "verbosity=compact", "verbosity=verbose"], Preferences("markdown", "compact")),
        (["agent", "format=text"], Preferences("text")),
        (["agent", "human"], Preferences()),
        (["agent", "!agent", "interactive", "!interactive"], Preferences(interactive=False)),
        (["agent", "format!=json"], Preferences("markdown")),
        (["human", "format!=markdown"], Preferences("text")),
        (["format=yaml", "format=json", "mcp-capable"], Preferences("json", knows_tools=True)),
        (
            ["@#$%", "format==json", 7, None, "x-own", "sampling", "elicitation", "roots", "tasks"],
            Preferences(),
        ),
    ],
)
def test_tags(tags, preferences):
    assert read_preferences({"features": tags}) == preferences


@pytest.mark.parametrize("mode", ERAS)
def test_the_two_steps_over_stdio(furo, mode):
    async def run():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "serve"], env=dict(os.environ)
        )
        async with client(server, mode=mode) as connected:
            assert "content_id" in connected.instructions
            assert mode == "legacy" or EXTENSION in connected.server_capabilities.extensions
            tools = (await connected.list_tools()).tools
            assert [tool.name for tool in tools] == [
                "query_content",
                "query_inventory",
                "check_code",
                "compare",
            ]
            assert all(tool.annotations.read_only_hint and not tool.output_schema for tool in tools)
            browsed = await connected.call_tool(
                "query_content", {"location": furo, "term": "connect"}
            )
            chosen = browsed.structured_content["documents"][0]["content_id"]
            extracted = await connected.call_tool("query_content", {"content_id": chosen})
            listed = await connected.call_tool(
                "query_inventory", {"location": furo, "term": "gauge"}
            )
            return [result.structured_content for result in (browsed, extracted, listed)], chosen

    answers, chosen = asyncio.run(run())
    assert answers == [
        r.render_as_json()
        for r in (query(furo, "connect"), query(content_id=chosen), inventory(furo, "gauge"))
    ]


@pytest.mark.parametrize("mode", ERAS)
@pytest.mark.parametrize("compat", [False, True])
def test_each_row_with_a_current_client(tiny_folder, mode, compat):
    write(
        tiny_folder,
        {
            "index.html": page(
                '<p><img src="a.png"><a href="b.pdf">b</a><a href="c.zip">c</a></p>'
            ),
            "a.png": b"\x89PNG",
            "b.pdf": b"%PDF",
            "c.zip": bytes(2**20 + 1),
        },
    )
    browse, data = (
        {"location": str(tiny_folder), "term": "ebb"},
        query(tiny_folder, "ebb").render_as_json(),
    )

    def sent(arguments, tags=None):
        result = call(arguments, tags=tags, mode=mode, compat=compat)
        return (
            result.is_error,
            result.structured_content,
            [getattr(block, "text", block.type) for block in result.content],
        )

    is_error, structured, (text,) = sent(browse | {"lines_max": -1}, ["agent"])
    assert (is_error, structured) == (True, None) and "lines_max" in text
    for asset, block in zip(
        query(tiny_folder).documents[0].assets, ["image", "resource", "resource_link"], strict=True
    ):
        _, structured, (line, kind) = sent({"content_id": asset.content_id}, ["agent"])
        assert (structured, kind) == (None, block) and asset.media_type in line
    for arguments, tags, start in [
        (browse | {"format": "markdown"}, ["agent"], "## 1. `tiny.ebb`"),
        (browse, ["human"], "## 1."),
        (browse, ["format=text"], "1. tiny.ebb"),
    ]:
        _, structured, (text,) = sent(arguments, tags)
        assert (
            structured is None
            and text.startswith(start)
            and "Content ID: tiny.ebb" in text.replace("**", "")
        )
    _, structured, texts = sent(browse, ["agent", "format=json"])
    assert (structured, [json.loads(text) for text in texts]) == (data, [data] * compat)
    _, structured, (text,) = sent(browse)
    assert structured == data
    assert json.loads(text) == data if compat else 'format="markdown"' in text and "ebb" not in text
    configure('[flags]\ncontent-format-mime = "plain"')
    _, structured, (text,) = sent(browse)
    assert structured is None and text.startswith("--- tiny.ebb ---")
    assert sent(browse, ["agent"])[1] == data


@pytest.mark.parametrize(("version", "flags"), [("2024-11-05", []), ("2025-03-26", ["--compat"])])
def test_old_revisions_get_text(tiny_folder, version, flags):
    write(
        tiny_folder, {"index.html": page('<p><a href="c.zip">c</a></p>'), "c.zip": bytes(2**20 + 1)}
    )
    with raw_client(version, *flags) as ask:
        result = ask(location=str(tiny_folder), term="ebb")
        assert "structuredContent" not in result and result["content"][0]["text"].startswith(
            "## 1."
        )
        assert (
            "No matches"
            in ask(location=str(tiny_folder), term="zebra crossing")["content"][0]["text"]
        )
        assert ask(location="./nowhere", term="x")["isError"]
        large = ask(content_id=query(tiny_folder).documents[0].assets[0].content_id)
        assert [block["type"] for block in large["content"]] == ["text"]


@pytest.mark.parametrize(
    ("version", "is_structured"), [("2025-03-26", False), ("2025-06-18", True)]
)
def test_json_by_tag_on_either_side_of_structured_content(tiny_folder, version, is_structured):
    with raw_client(version, tags=["agent"]) as ask:
        result = ask(location=str(tiny_folder), term="ebb")
    data = (
        result["structuredContent"] if is_structured else json.loads(result["content"][0]["text"])
    )
    assert data == query(tiny_folder, "ebb").render_as_json()
    assert (len(result["content"]), "structuredContent" in result) == (
        not is_structured,
        is_structured,
    )


def test_two_clients_of_one_server_keep_their_own_shapes(furo):
    async def run():
        server, arguments = build_server(CallerContext()), {"location": furo, "term": "gauge"}
        first = client(server, ["human", "verbosity=compact"], "legacy")
        second = client(server, ["human", "verbosity=verbose", "mcp-capable", "interactive"])
        async with first as one, second as other:
            results = await asyncio.gather(
                *(each.call_tool("query_content", arguments) for each in [one, other] * 3)
            )
        return [result.content[0].text for result in results]

    compact, verbose, *others = asyncio.run(run())
    assert others == [compact, verbose] * 2
    assert len(compact) <= len(verbose) / 2
    assert "Call query_content" in verbose and "ask the user" in verbose


def test_a_long_extract_stops_with_an_outline_and_an_offset(tmp_path):
    body = "".join(definition(f"f{n}", "word " * 200) for n in range(45))
    folder = write(tmp_path / "site", {"index.html": page(f"<h1>All</h1>{body}")})
    (first,) = call({"location": str(folder)}).structured_content["documents"]
    assert 25_000 < len(first["content"]) <= 30_000 and first["content"].endswith("word\n")
    assert first["outline"][44]["content_id"] == content_id(f"{folder.as_uri()}:./#f44")
    (rest,) = call(
        {"content_id": first["content_id"], "offset": first["next_offset"]}
    ).structured_content["documents"]
    assert f"{first['content']}\n{rest['content']}" == query(folder).documents[0].content


def test_extra_functions(furo):
    assert call({"location": furo}, "detect").is_error
    assert (
        call({"location": furo}, "detect", extra_functions=True).structured_content["processor"]
        == "sphinx"
    )
    assert (
        "rustdoc"
        in call({"format": "text"}, "survey_processors", extra_functions=True).content[0].text
    )


def test_the_project_comes_from_the_flag(tiny_folder, tmp_path):
    project = write(tmp_path / "other", {".docpeek.toml": '[sources]\nmine = "../tiny"'})
    with raw_client("2025-06-18", "--project", project) as ask:
        assert (
            ask(location="mine", term="ebb")["structuredContent"]["location"]
            == tiny_folder.as_uri()
        )


def test_a_slow_call_reports_progress_blocks_no_other_and_can_be_cancelled(tiny):
    hung_up = []

    def until_hung_up(handler):
        handler.connection.settimeout(20)
        hung_up.append(handler.connection.recv(1) == b"")
        reply(500)(handler)

    async def run():
        reported = asyncio.Event()

        async def on_progress(done, total, message):
            if "more.html" in message:
                reported.set()

        async with client(build_server(CallerContext())) as connected:
            slow = asyncio.create_task(
                connected.call_tool(
                    "query_content",
                    {"location": tiny.url, "term": "tiny.flow"},
                    progress_callback=on_progress,
                )
            )
            await asyncio.wait_for(reported.wait(), 20)
            assert not (
                await connected.call_tool(
                    "query_content", {"location": tiny.url, "term": "tiny.ebb"}
                )
            ).is_error
            slow.cancel()
            give_up = time.monotonic() + 10
            while not hung_up and time.monotonic() < give_up:
                await asyncio.sleep(0.02)

    tiny.routes["/more.html"] = until_hung_up
    asyncio.run(run())
    assert hung_up == [True]


@contextlib.contextmanager
def team_server(*flags, token=""):
    command = [*COMMAND, "serve", "--transport", "http", "--port", "0", *flags]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"DOCPEEK_TOKEN": token}
    ) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.kill()


def test_a_team_server_refuses_what_its_operator_has_not_allowed(tiny, tiny_folder):
    query(tiny.url, "ebb")
    tiny.forget()
    with team_server() as url:
        for arguments, flag in [
            ({"location": str(tiny_folder), "term": "ebb"}, "--allow-paths"),
            ({"content_id": content_id(f"{tiny_folder.as_uri()}:tiny.ebb")}, "--allow-paths"),
            ({"location": "installed:x", "term": "ebb"}, "--allow-installed"),
            ({"location": "@project", "term": "ebb"}, "--allow-installed"),
            ({"location": "pypi:x@1.0", "term": "ebb"}, "--allow-fetch"),
            ({"content_id": content_id("npm:x@1.0.0:ebb")}, "--allow-fetch"),
            ({"location": "nosuchkit", "term": "ebb"}, "--allow-fetch"),
            ({"location": tiny.url, "term": "ebb"}, "--allow-private"),
            ({"location": f"{tiny.url}/api.html", "refresh": True}, "--allow-private"),
        ]:
            result = call(arguments, server=url)
            assert result.is_error and flag in result.content[0].text
    assert tiny.requests == []


def test_a_team_server_reads_no_code_unless_it_may_read_paths(tiny):
    write(Path.cwd(), {"app.py": "import tiny"})
    with team_server("--allow-private") as url:
        arguments = {"old": tiny.url, "new": tiny.url, "used_in": "app.py"}
        result = call(arguments, tool="compare", server=url)
        checks = [call(each, "check_code", server=url) for each in ({}, {"code": "import os"})]
    for each in result, *checks:
        assert each.is_error and "--allow-paths" in each.content[0].text


def test_a_snippet_is_checked():
    install_python("kit", {"kit.py": "def ebb(): ..."})
    result = call({"code": "import kit\nkit.ebb(1)"}, "check_code")
    (finding,) = result.structured_content["findings"]
    assert (finding["severity"], finding["at"]) == ("breaks", "snippet:2") and not result.is_error
    assert call({"content_id": finding["content_id"]}).structured_content["documents"]


def test_a_team_server_that_may_fetch_does_not_show_its_own_packages(index):
    index.add_wheel("kit", {"kit.py": "def ebb(): ..."}, "1.0")
    install_python("kit", {"kit.py": "def ebb(): ..."}, "2.0")
    with team_server("--allow-fetch") as url:
        result = call({"location": "pypi:kit", "term": "ebb"}, server=url)
    assert result.structured_content["location"] == "pypi:kit@1.0"


def test_a_team_server_keeps_tags_in_both_eras(tiny):
    with team_server("--allow-private", "--allow-host", "127.0.0.1") as url:
        for mode in ERAS:
            assert (
                call({"location": tiny.url, "term": "ebb"}, server=url, tags=["human"], mode=mode)
                .content[0]
                .text.startswith("## 1.")
            )
        assert (
            "--allow-host"
            in call(
                {"location": tiny.url.replace("127.0.0.1", "localhost"), "term": "x"}, server=url
            )
            .content[0]
            .text
        )


def test_token_host_origin_and_health():
    assert (
        "DOCPEEK_TOKEN" in cli("serve", "--transport", "http", "--host", "0.0.0.0", status=2).stderr
    )
    hello = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        },
    }
    with team_server("--server-name", "docs.team.example", token="s3cret") as url:

        def status(**headers):
            usual = {
                "Accept": "application/json, text/event-stream",
                "Authorization": "Bearer s3cret",
            }
            return httpx.post(url, json=hello, headers=usual | headers).status_code

        assert httpx.get(url.replace("/mcp", "/health")).json() == {"status": "ok"}
        assert [status(), status(Host="docs.team.example")] == [200, 200]
        assert [
            status(Authorization="Bearer no"),
            status(Host="evil.example"),
            status(Origin="https://evil.example"),
        ] == [401, 421, 403]


def test_an_unknown_argument_is_an_error(tiny_folder):
    result = call({"location": str(tiny_folder), "query": "ebb"})
    assert result.is_error and "term" in result.content[0].text


@pytest.mark.parametrize(
    ("term", "mode", "asked"),
    [
        ("null", "exact", "null"),
        ("[1]", "pattern", "[1]"),
        ("{}", "similar", "{}"),
        ('["a"]', "pattern", '["a"]'),
        ('["a", "b"]', "exact", "a, b"),  # as some hosts send a list
    ],
)
def test_a_term_that_looks_like_json_is_a_string(tiny_folder, term, mode, asked):
    arguments = {"location": str(tiny_folder), "term": term, "match_mode": mode}
    assert call(arguments, "query_inventory").structured_content["term"] == asked


def test_the_first_line_of_the_instructions_stands_alone():
    line = build_server(CallerContext()).instructions.splitlines()[0]
    assert line.endswith(".") and len(line) < 200
    assert all(word in line for word in ("documentation", "query_content", "term", "content_id"))


def listed_tools():
    async def run():
        async with client(build_server(CallerContext(), extra_functions=True)) as connected:
            return (await connected.list_tools()).tools

    return asyncio.run(run())


def test_each_argument_has_one_plain_type():
    for tool in listed_tools():
        assert "anyOf" not in json.dumps(tool.input_schema)
        for argument in tool.input_schema["properties"].values():
            assert argument["type"] in ("string", "integer", "boolean", "array")
            assert None not in [*argument.values(), *argument.get("enum", ())]


def test_null_is_an_argument_left_out(tiny_folder):
    write(Path.cwd(), {"app.py": ""})
    for tool in listed_tools():
        names = tool.input_schema["properties"]
        given = {name: str(tiny_folder) for name in ("location", "old", "new") if name in names}
        usual, with_nulls = (
            call(arguments, tool.name, extra_functions=True)
            for arguments in (given, dict.fromkeys(names) | given)
        )
        assert not with_nulls.is_error
        assert with_nulls.structured_content == usual.structured_content


@pytest.mark.parametrize(
    ("loose", "exact"),
    [
        ({"results_max": "1"}, {"results_max": 1}),
        ({"results_max": 1.0, "offline": 0}, {"results_max": 1}),
        ({"results_max": "null", "also": "[]"}, {}),
        ({"summarize": "true"}, {"summarize": True}),
        (
            {"term": ["tiny.ebb", "tiny.x"], "match_mode": "exact"},
            {"term": ["tiny.ebb", "tiny.x"], "match_mode": "exact"},
        ),
    ],
)
def test_more_is_accepted_than_the_schema_shows(tiny_folder, loose, exact):
    result = call({"location": str(tiny_folder)} | loose, "query_inventory")
    assert result.structured_content == inventory(tiny_folder, **exact).render_as_json()


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("query_content", {"lines_max": "many"}, 'lines_max must be a whole number, not "many".'),
        ("query_content", {"offset": 1.5}, "offset must be a whole number, not 1.5."),
        ("query_content", {"term": ["a\nb"]}, 'term must be a string, not ["a\\nb"].'),
        ("query_content", {"also": [1, 2]}, "also must be a list of strings, not [1, 2]."),
        ("query_content", {"refresh": {}}, "refresh must be true or false, not {}."),
        ("query_content", {"format": "x"}, 'format must be one of "markdown", "text", not "x".'),
        (
            "query_inventory",
            {"location": None, "term": 7},
            "location must be a string, not null. "
            "term must be a string or a list of strings, not 7.",
        ),
        ("compare", {"old": "./a"}, "new must be a string, and it is missing."),
        (
            "look",
            {},
            "There is no tool 'look'. "
            "There are: query_content, query_inventory, check_code, compare.",
        ),
    ],
)
def test_a_wrong_argument_gets_our_own_message(tool, arguments, message):
    result = call(arguments, tool)
    assert result.is_error
    assert [block.text for block in result.content] == [f"Error (invalid-request): {message}"]


@pytest.fixture
def projects(tmp_path):
    """Folders that each call their own manual `mine`. The server is launched in "project"."""
    folders = {name: tmp_path / name for name in ("project", "one", "twö x")}
    for name, folder in folders.items():
        files = {".docpeek.toml": '[sources]\nmine = "./docs"', "docs/a.md": f"# Tide\n\n{name}"}
        write(folder, files)
    return folders


def roots(*uris):
    # Unchecked, as another SDK's client may send them.
    return ListRootsResult.model_construct(roots=[Root.model_construct(uri=str(u)) for u in uris])


def chosen_projects(answers, mode, server=None):
    """The project of one call for each answer to the request for roots. None is no answer."""
    current = []

    async def list_roots(context):
        return current[-1] or await asyncio.Event().wait()

    async def run():
        target = server or build_server(CallerContext(), use_roots=True)
        async with Client(target, mode=mode, list_roots_callback=list_roots) as connected:
            for answer in answers:
                current.append(answer)
                try:
                    result = await connected.call_tool(
                        "query_content", {"location": "mine", "term": "tide"}
                    )
                    yield result.structured_content["documents"][0]["content"].split("\n")[-1]
                except MCPError as error:
                    yield str(error)

    async def collect():
        return [project async for project in run()]

    return asyncio.run(asyncio.wait_for(collect(), 50))


def over_stdio(*flags):
    arguments = [*COMMAND[1:], "serve", *map(str, flags)]
    return StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))


@pytest.mark.parametrize("mode", ERAS)
class TestRoots:
    def test_they_choose_the_project_on_each_call(self, projects, tmp_path, mode):
        one, two = projects["one"].as_uri(), projects["twö x"].as_uri()
        unusable = ["https://example.org/", (tmp_path / "gone").as_uri(), f"{one}/docs/a.md"]
        cases = [
            (roots(one), "one"),
            (roots(two, one), "twö x"),
            (roots(*unusable, one), "one"),
            (roots(*unusable), "project"),
            (roots(one.replace("file://", "file://localhost")), "one"),
            (roots(one.replace("file://", "file://elsewhere.invalid")), "project"),
            (roots(one, tmp_path.as_uri()), "project"),  # launched below a root
            (roots(), "project"),
        ]
        answers, expected = zip(*cases, strict=True)
        assert chosen_projects(answers, mode, over_stdio()) == list(expected)

    def test_the_flag_beats_them(self, projects, mode):
        server = over_stdio("--project", projects["twö x"])
        assert chosen_projects([roots(projects["one"].as_uri())], mode, server) == ["twö x"]

    def test_they_choose_nothing_over_http(self, projects, mode):
        with team_server("--allow-paths", "--allow-installed") as url:
            assert chosen_projects([roots(projects["one"].as_uri())], mode, url) == ["project"]


def test_a_client_that_fails_to_list_its_roots_is_served(projects):
    refusal, one = ErrorData(code=-32603, message="no"), roots(projects["one"].as_uri())
    assert chosen_projects([refusal, None, None], "legacy") == ["project"] * 3
    assert chosen_projects([refusal, one, refusal], "legacy") == ["project", "one", "one"]


def test_a_silent_client_is_waited_for_only_once(projects, monkeypatch):
    async def never(context):
        await asyncio.Event().wait()

    async def run():
        server = build_server(CallerContext(), use_roots=True)
        async with Client(server, mode="legacy", list_roots_callback=never) as connected:
            for seconds in (0.1, 600):
                monkeypatch.setattr("docpeek_mcp.roots._WAIT_SECONDS", seconds)
                result = await connected.call_tool("query_inventory", {"location": "mine"})
                assert result.structured_content["location"].endswith("/project/docs")

    asyncio.run(asyncio.wait_for(run(), 30))


def test_a_client_that_abandons_a_call_over_roots_is_not_asked_again(projects):
    refusal = ErrorData(code=-32603, message="no")
    assert chosen_projects([refusal, refusal, None], "auto") == ["no", "project", "project"]


@pytest.mark.parametrize("mode", ERAS)
def test_first_calls_that_run_together_all_get_the_root(projects, mode):
    async def list_roots(context):
        await asyncio.sleep(0.05)
        return roots(projects["one"].as_uri())

    async def run():
        server, arguments = build_server(CallerContext(), use_roots=True), {"location": "mine"}
        async with Client(server, mode=mode, list_roots_callback=list_roots) as connected:
            calls = (connected.call_tool("query_inventory", arguments) for _ in range(3))
            return {each.structured_content["location"] for each in await asyncio.gather(*calls)}

    assert asyncio.run(run()) == {(projects["one"] / "docs").as_uri()}
