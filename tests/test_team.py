"""A server with several workers, and replicas that share a cache, as real processes."""

import asyncio
import concurrent.futures
import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from mcp import Client
from mcp.client import advertise

from docpeek.settings.folders import cache_folder
from docpeek_mcp.negotiation import EXTENSION, read_preferences, tags_of
from helpers import COMMAND, cli, configure, page, trust_loopback, write
from plugins import install_notes
from servers import once, reply

ACCEPT = {"Accept": "application/json, text/event-stream"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stderr.readline().split()[-1]

    def workers(self):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text()
        return {int(child) for child in children.split() if "spawn_main" in command_line(child)}


@pytest.fixture
def start():
    """Starts servers, which share the test's cache."""
    with contextlib.ExitStack() as stack:

        def started(*flags, token="", env=os.environ):
            command = [*COMMAND, "serve", "--transport", "http", "--port", "0", "--allow-private"]
            env = env | {"DOCPEEK_TOKEN": token}
            process = subprocess.Popen(
                [*command, *flags], stderr=subprocess.PIPE, text=True, env=env
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return Server(process)

        yield started


@pytest.fixture
def pair(start):
    """Two processes that a test can tell apart, as it cannot tell workers."""
    trust_loopback()
    return start(), start()


@pytest.fixture
def pool():
    with concurrent.futures.ThreadPoolExecutor(32) as threads:
        yield threads


def command_line(process):
    """Empty once it has ended."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/cmdline").read_text()
    return ""


def eventually(condition):
    give_up = time.monotonic() + 60
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.02)
    return condition()


def post(server, session=None, **message):
    headers = ACCEPT | ({"Mcp-Session-Id": session} if session else {})
    message = {"jsonrpc": "2.0", **message}
    return httpx.post(server.url, json=message, headers=headers, timeout=90)


def greet(server, version="2025-11-25", tags=()):
    hello = {
        "protocolVersion": version,
        "capabilities": {"extensions": {EXTENSION: {"features": list(tags)}}},
        "clientInfo": {"name": "t", "version": "1"},
    }
    return post(server, id=0, method="initialize", params=hello).headers["Mcp-Session-Id"]


def ask(server, session=None, **arguments):
    """The result of query_content, or the protocol's error."""
    params = {"name": "query_content", "arguments": arguments}
    response = post(server, session, id=1, method="tools/call", params=params)
    answer = json.loads(response.text.rpartition("\ndata:")[2])
    return answer.get("result") or answer["error"]


def text(result):
    return result["content"][0]["text"]


def held(web, path):
    """Makes a path answer only once the event is set."""
    go = threading.Event()
    web.routes[path] = lambda handler: (go.wait(60), handler.serve_file())
    return go


def noting_hang_ups(log):
    def route(handler):
        handler.connection.settimeout(15)  # sooner than docpeek would give up by itself
        log.append(handler.connection.recv(1) == b"")

    return route


def call_about(web):
    """It reads /more.html."""
    params = {"name": "query_content", "arguments": {"location": web.url, "term": "tiny.flow"}}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def test_workers_serve_both_eras_and_fetch_each_url_once(start, tiny):
    trust_loopback()
    server = start("--workers", "3")

    async def one(mode, tag):
        extensions = [advertise(EXTENSION, {"features": [tag]})]
        async with Client(server.url, mode=mode, extensions=extensions) as client:
            for term in ("tiny.ebb", "tiny.flow") * 3:
                result = await client.call_tool(
                    "query_content", {"location": tiny.url, "term": term}
                )
                if tag == "human":
                    assert result.content[0].text.startswith(f"## 1. `{term}`")
                else:
                    assert result.content == []
                    assert result.structured_content["documents"][0]["name"] == term

    async def run():
        kinds = [*itertools.product(["legacy", "auto"], ["human", "agent"])] * 4
        await asyncio.gather(*itertools.starmap(one, kinds))

    asyncio.run(run())
    assert sorted(tiny.paths) == sorted(set(tiny.paths))
    assert list((cache_folder() / "commons").glob("*.lock")) == []


@pytest.mark.parametrize("copy", ["none", "cache", "index", "index by URL", "import"])
def test_clients_get_nothing_that_only_the_operators_login_opens(start, tiny, monkeypatch, copy):
    def guard(handler):
        handler.serve_file() if handler.headers["Authorization"] else reply(401)(handler)

    tiny.routes["*"] = guard
    trust_loopback()
    if copy == "index by URL":
        cli("index", tiny.url.replace("//", "//operator:made-up@"))
    else:
        Path(os.environ["NETRC"]).write_text("machine 127.0.0.1 login operator password made-up")
    if copy == "index":
        cli("index", tiny.url)
    if copy == "import":
        cli("index", tiny.url, "--export", "tiny.docpeek")
        cli("index", "--import", "tiny.docpeek", "--replace")
    if copy == "cache":
        assert "water out" in cli("search", tiny.url, "tiny.ebb").stdout
    tiny.forget()
    monkeypatch.setenv("TEAM_TOKEN", "for-the-team")
    server = start()
    assert "(refused)" in text(ask(server, location=tiny.url, term="tiny.ebb"))
    assert not any(headers["Authorization"] for _, headers in tiny.requests)
    trust_loopback(f'[hosts."{tiny.url}"]\ntoken-env = "TEAM_TOKEN"')
    assert "water out" in text(ask(server, location=tiny.url, term="tiny.ebb", format="text"))
    cli("cache", "clear")
    assert list(cache_folder().rglob("*.item")) == []


def test_a_session_holds_on_a_process_that_never_saw_it_begin(pair, tiny):
    first, second = pair

    def answer(*hello):
        return ask(second, greet(first, *hello), location=tiny.url, term="ebb")

    assert "as structured content" in text(answer("2025-06-18"))
    assert "as structured content" in text(answer("2030-01-01"))
    assert answer("2025-06-18", ["agent"])["content"] == []
    assert json.loads(text(answer("2024-11-05", ["agent"])))["documents"]
    old = answer("2025-03-26", ["mcp-capable", "!interactive"])
    assert "structuredContent" not in old
    assert "Call query_content" in text(old) and "without asking" in text(old)


@pytest.mark.parametrize(
    "tags",
    [
        [],
        ["agent", "verbosity=compact", "interactive"],
        ["format!=json", "verbosity!=standard", "mcp-capable", "!interactive"],
        ["human", "format=text", "x-other"],
    ],
)
def test_preferences_survive_as_tags(tags):
    preferences = read_preferences({"features": tags})
    assert read_preferences({"features": tags_of(preferences)}) == preferences


def test_a_session_is_ended_or_refused_as_the_protocol_says(start):
    server = start()
    session = greet(server)
    assert session != greet(server)
    assert post(server, session, method="notifications/initialized").status_code == 202
    assert post(server, "0123abcd", id=1, method="ping").status_code == 404
    headers = ACCEPT | {"Mcp-Session-Id": session}
    assert httpx.get(server.url, headers=headers).status_code == 405
    assert httpx.delete(server.url, headers=headers).status_code == 200
    assert httpx.delete(server.url, headers=headers | {"Host": "evil.example"}).status_code == 421
    headers["Content-Type"] = "application/json"
    for body in (b"{", b"[]", b'{"method": "initialize", "params": 1}'):
        assert httpx.post(server.url, headers=headers, content=body).status_code == 400
    assert httpx.post(server.url, headers=headers, content=b" " * 5 * 2**20).status_code == 413


def test_a_call_is_cancelled_through_another_process_and_only_by_its_own_client(pair, tiny, pool):
    first, second = pair
    go, mine, theirs = held(tiny, "/more.html"), greet(first), greet(first)
    calls = [
        pool.submit(ask, first, s, location=tiny.url, term="tiny.flow") for s in (mine, theirs)
    ]
    assert eventually(lambda: "/more.html" in tiny.paths)
    cancel = {"method": "notifications/cancelled", "params": {"requestId": 1}}
    assert eventually(lambda: post(second, mine, **cancel) and calls[0].done())  # once it has begun
    assert calls[0].result()["message"] == "Request cancelled"
    configure("deadline-seconds = 1")
    assert "deadline" in text(ask(second, mine, location=tiny.url, term="tiny.flow"))  # same ID
    go.set()
    assert calls[1].result()["structuredContent"]["documents"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_slow_call_reports_progress_and_stops_with_its_client(start, tiny, mode):
    server, hung_up = start(), []

    async def run():
        reported = asyncio.Event()

        async def on_progress(done, total, message):
            if "more.html" in message and "/more.html" in tiny.paths:
                reported.set()

        async with Client(server.url, mode=mode) as client:
            arguments = {"location": tiny.url, "term": "tiny.flow"}
            call = asyncio.create_task(
                client.call_tool("query_content", arguments, progress_callback=on_progress)
            )
            await asyncio.wait_for(reported.wait(), 30)
            call.cancel()
            await asyncio.to_thread(eventually, lambda: hung_up)

    tiny.routes["/more.html"] = noting_hang_ups(hung_up)
    asyncio.run(run())
    assert hung_up == [True]


def test_closing_a_calls_connection_cancels_it_in_a_session_too(start, tiny):
    server, hung_up = start(), []
    tiny.routes["/more.html"] = noting_hang_ups(hung_up)
    headers = ACCEPT | {"Mcp-Session-Id": greet(server)}
    with httpx.stream("POST", server.url, json=call_about(tiny), headers=headers, timeout=90):
        assert eventually(lambda: "/more.html" in tiny.paths)
    assert eventually(lambda: hung_up) == [True]


def test_a_process_waits_for_anothers_download_until_its_deadline_or_its_death(pair, tiny, pool):
    first, second = pair
    tiny.routes["/more.html"] = once(tiny.stall)
    pool.submit(ask, first, location=tiny.url, term="tiny.flow")
    assert eventually(lambda: "/more.html" in tiny.paths)
    trust_loopback("deadline-seconds = 1")
    assert "deadline of 1 s" in text(ask(second, location=tiny.url, term="tiny.flow"))
    assert tiny.paths.count("/more.html") == 1
    trust_loopback()
    waiting = pool.submit(ask, second, location=tiny.url, term="tiny.flow")
    first.process.kill()
    assert text(waiting.result()).startswith("## 1. `tiny.flow`")


def test_each_of_two_workers_has_half_of_a_hosts_eight_connections(start, serve, tmp_path):
    pages = {f"page{n}.html": page(f"<h1>Barnacles {n}</h1><p>They cling.</p>") for n in range(8)}
    links = "".join(f'<p><a href="{name}">Barnacles</a></p>' for name in pages)
    web = serve(write(tmp_path / "pages", {"index.html": page(f"<h1>Tides</h1>{links}"), **pages}))
    waiting, counts = set(), []

    def answer_slowly(handler):
        waiting.add(handler)
        counts.append(len(waiting))
        time.sleep(0.5)
        waiting.remove(handler)
        handler.serve_file()

    web.routes |= {f"/{name}": answer_slowly for name in pages}
    ask(start("--workers", "2"), location=web.url, term="where do barnacles cling")
    assert len(counts) == 8 and max(counts) <= 4


def test_each_of_two_workers_doubles_a_hosts_interval(start, tiny):
    server = start("--workers", "2")
    tiny.routes["*"] = reply(404, headers={"X-RTD-Project": "tiny"})
    began = time.monotonic()
    ask(server, location=f"{tiny.url}/a/b/")
    # The host asks for 0.3 s. A slow machine can only make this more true.
    assert 4 <= len(tiny.paths) <= 1 + (time.monotonic() - began) / 0.6


def test_a_process_obeys_the_pause_that_it_was_asked_for(pair, tiny, pool):
    first, second = pair
    tiny.routes["*"] = once(reply(429, headers={"Retry-After": "10"}))
    pool.submit(ask, first, location=f"{tiny.url}/one/")
    assert eventually(lambda: 429 in tiny.statuses)
    ask(second, location=f"{tiny.url}/two/")
    configure("deadline-seconds = 1")
    assert "deadline of 1 s" in text(ask(first, location=f"{tiny.url}/three/"))
    assert "/two/" in tiny.paths and "/three/" not in tiny.paths
    first.process.kill()


@pytest.mark.parametrize("step", ["checkpoint()", "pass"], ids=["heeding", "heedless"])
def test_calls_that_compute_for_ever_keep_no_other_waiting(start, tiny, tmp_path, pool, step):
    endless = f"open(f'started-{{id(download)}}', 'w').close()\n    while True: {step}"
    configure("deadline-seconds = 600")
    server = start("--allow-paths", env=install_notes(tmp_path / "plugin", split=endless))
    notes = {"notes.json": json.dumps([("ebb", "function", "Out.")])}
    folders = [write(tmp_path / f"notes-{n}", notes) for n in range(6 if "(" in step else 2)]
    heavy = [pool.submit(ask, server, location=str(f), term="ebb tide") for f in folders]
    try:
        assert eventually(lambda: len(list(Path.cwd().glob("started-*"))) == len(heavy))
        for term in ("tiny.ebb", "let the water out"):
            assert "tiny.ebb" in text(ask(server, location=tiny.url, term=term))
        assert not any(call.done() for call in heavy)
    finally:
        server.process.kill()


def test_a_cache_that_cannot_be_written_only_costs_time(start, tiny):
    cache_folder().parent.mkdir(parents=True)
    cache_folder().write_text("a file, where the folder should be")
    assert text(ask(start(), location=tiny.url, term="ebb")).startswith("## 1. `tiny.ebb`")


def test_what_killed_processes_left_is_removed(start, tiny):
    commons = write(cache_folder() / "commons", {"a.lock": "", "b.note": "", "recent.note": ""})
    for name in ("a.lock", "b.note"):
        os.utime(commons / name, (0, 0))
    ask(start(), location=tiny.url, term="ebb")
    assert [path.name for path in commons.iterdir()] == ["recent.note"]


def test_a_crowded_worker_lets_some_connections_go(start, tiny):
    server, go = start("--workers", "2"), held(tiny, "/more.html")
    call = call_about(tiny)
    with httpx.Client(headers=ACCEPT, timeout=90) as client, contextlib.ExitStack() as streams:
        answers = [
            streams.enter_context(client.stream("POST", server.url, json=call)) for _ in range(20)
        ]
        go.set()
        assert all(b"Let the water in" in answer.read() for answer in answers)
    assert {answer.headers["Connection"] for answer in answers} == {"close", "keep-alive"}


def test_workers_need_http():
    assert "--transport http" in cli("serve", "--workers", "2", status=2).stderr


@linux_only
def test_workers_ask_for_the_token_and_do_not_show_it(start):
    server = start("--workers", "2", token="s3cret")
    assert post(server, id=1, method="ping").status_code == 401
    headers, ping = ACCEPT | {"Authorization": "Bearer s3cret"}, {"id": 1, "method": "ping"}
    assert httpx.post(server.url, headers=headers, json={"jsonrpc": "2.0", **ping}).is_success
    assert ["s3cret" in command_line(worker) for worker in server.workers()] == [False, False]


@linux_only
def test_a_server_keeps_one_heap_unless_the_operator_says_otherwise(start):
    usual = {name: value for name, value in os.environ.items() if name != "MALLOC_ARENA_MAX"}
    alone = start(env=usual).process.pid
    worker, _ = start("--workers", "2", env=usual).workers()
    chosen = start(env=usual | {"MALLOC_ARENA_MAX": "3"}).process.pid
    for process, heaps in (alone, 1), (worker, 1), (chosen, 3):
        assert f"MALLOC_ARENA_MAX={heaps}\0" in Path(f"/proc/{process}/environ").read_text()


@linux_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(start, name):
    server = start("--workers", "2")
    assert len(workers := server.workers()) == 2
    server.process.send_signal(getattr(signal, name))
    assert eventually(lambda: not any(map(command_line, workers)))
    assert server.process.stderr.read() == ""


@linux_only
def test_dead_workers_are_replaced_and_sessions_go_on(start, tiny):
    server = start("--workers", "2")
    session, dead = greet(server, tags=["agent"]), server.workers()
    for worker in dead:
        os.kill(worker, signal.SIGKILL)
    assert eventually(lambda: len(server.workers() - dead) == 2)
    assert ask(server, session, location=tiny.url, term="ebb")["content"] == []
