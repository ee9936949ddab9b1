"""No query holds up another, and none outlives its deadline or its caller.

Slow work here is endless, or waits for the test, so that no outcome depends on a machine's speed.
"""

import asyncio
import json
import multiprocessing
import pickle
import subprocess
import sys
import time
from pathlib import Path

import pytest

import docpeek
from docpeek.analysis import inverted_index
from docpeek.fetching import remote
from docpeek.model.query import Query
from docpeek.operations.runtime import CallerContext
from docpeek.plugin import DamagedData
from docpeek.sites import live
from docpeek_mcp.server import build_server
from docpeek_processors.toolkit import outline
from docpeek_processors.toolkit.documents import pages, sections
from helpers import COMMAND, cli_json, codes, configure, failure, inventory, names, query, write
from plugins import install_notes
from test_mcp import client

ENDLESS = "open('started', 'w').close()\n    while True: {}"


def wait_for(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes", {"notes.json": json.dumps([("ebb", "function", "Out.")])})


@pytest.mark.parametrize("path", ["/objects.inv", "/api.html"])
def test_slow_sites_hold_up_neither_a_warm_nor_a_cold_call(serve, tiny, tiny_folder, path):
    slow = [serve(tiny_folder) for _ in range(6)]
    for web in slow:
        web.routes[path] = web.stall
    query(tiny.url, "tiny.ebb")

    async def run():
        async with client(build_server(CallerContext())) as connected:

            def ask(web, term):
                return connected.call_tool("query_content", {"location": web.url, "term": term})

            stalled = [asyncio.create_task(ask(web, "tiny.ebb")) for web in slow]
            await asyncio.to_thread(wait_for, lambda: all(path in web.paths for web in slow))
            answers = [await ask(tiny, term) for term in ("tiny.ebb", "tiny.flow")]
            assert [task.cancel() for task in stalled] == [True] * len(slow)
            return [answer.structured_content["documents"][0]["name"] for answer in answers]

    assert asyncio.run(run()) == ["tiny.ebb", "tiny.flow"]
    assert [web.paths.count(path) for web in slow] == [1] * len(slow)  # none had timed out


def test_the_deadline_stops_computing(notes, tmp_path):
    configure("deadline-seconds = 0.5")
    environment = install_notes(tmp_path / "plugin", split=ENDLESS.format("checkpoint()"))
    answer = cli_json("query-content", notes, "ebb", env=environment, status=1)
    assert answer["error"]["code"] == "timeout"


@pytest.mark.parametrize("name", ["a.md", "index.html"])
def test_the_built_in_converters_heed_the_deadline(tmp_path, monkeypatch, name):
    written, add = [], outline.Outline.add

    def add_late(self, lines):
        monkeypatch.setattr(time, "monotonic", lambda now=time.monotonic: now() + 99)
        written.append(lines)
        add(self, lines)

    monkeypatch.setattr(outline.Outline, "add", add_late)
    folder = write(tmp_path / "docs", {name: "<h2>Part</h2>\n\n" * 50})
    assert failure(query, folder / name).code == "timeout"
    assert len(written) < 3


def test_cancelling_stops_computing(notes, tmp_path):
    # Python waits for a query's thread before it exits.
    program = f"""
import asyncio, os, docpeek
async def main():
    task = asyncio.create_task(docpeek.query_content({str(notes)!r}, "ebb"))
    while not (os.path.exists("started") or task.done()):
        await asyncio.sleep(0.02)
    assert task.cancel()
asyncio.run(main())
"""
    configure("deadline-seconds = 600")
    environment = install_notes(tmp_path / "plugin", split=ENDLESS.format("checkpoint()"))
    assert (
        subprocess.run([sys.executable, "-c", program], env=environment, timeout=60).returncode == 0
    )


def test_the_server_leaves_with_its_client_even_from_work_that_never_stops(notes, tmp_path):
    environment = install_notes(tmp_path / "plugin", split=ENDLESS.format("time.sleep(1)"))
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    call = {"name": "query_content", "arguments": {"location": str(notes), "term": "ebb"}}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 1, "method": "tools/call", "params": call},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen([*COMMAND, "serve"], env=environment, **pipes) as server:
        try:
            for message in messages:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            wait_for(Path("started").exists)
            server.stdin.close()
            assert server.wait(60) == 0
        finally:
            server.kill()


def test_a_folder_too_large_to_use_in_one_deadline_still_answers(tmp_path, monkeypatch):
    folder = write(tmp_path / "docs", {f"{n}.md": f"# Crab {n}\n\nIt walks." for n in range(40)})
    passages_of, tabulate, now = sections.passages_of, live.tabulate, [0]

    def parse_slowly(*arguments):
        now[0] += 20
        return passages_of(*arguments)

    def tabulate_slowly(catalogue, root):
        now[0] += 4 * len(catalogue.entries)
        return tabulate(catalogue, root)

    configure("deadline-seconds = 100")
    monkeypatch.setattr(sections, "passages_of", parse_slowly)
    monkeypatch.setattr(live, "tabulate", tabulate_slowly)
    for clock in ("monotonic", "thread_time"):
        monkeypatch.setattr(time, clock, lambda: now[0])
    results = [inventory(folder) for _ in range(21)]
    assert {(r.sites[0].coverage, r.objects_total > 0) for r in results} == {("partial", True)}
    assert "raise `deadline-seconds`" in results[-1].warnings[0].message


def test_queries_that_waited_for_a_large_folder_share_the_part_that_was_read(tmp_path, monkeypatch):
    folder = write(tmp_path / "docs", {f"{n}.md": f"# Crab {n}\n\nIt walks." for n in range(40)})
    passages_of, check, now, begun = sections.passages_of, Query.check, [0], set()

    def noting(self, subject, overtime=0):
        if subject == folder.as_uri():  # it reads the folder, or waits to
            begun.add(self)
        check(self, subject, overtime)

    def slowly(*arguments):
        while len(begun) < 4:
            time.sleep(0.02)
        now[0] += 3.2
        return passages_of(*arguments)

    async def together():
        return await asyncio.gather(*(docpeek.query_inventory(str(folder)) for _ in range(4)))

    configure("deadline-seconds = 100")
    monkeypatch.setattr(Query, "check", noting)
    monkeypatch.setattr(sections, "passages_of", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    assert [result.objects_total for result in asyncio.run(together())] == [15] * 4


def test_queries_wait_together_for_a_stalled_site_whose_copy_is_old(tiny, monkeypatch):
    async def together():
        return await asyncio.gather(
            *(docpeek.query_content(tiny.url, "tiny.ebb") for _ in range(8))
        )

    query(tiny.url, "tiny.ebb")
    configure("cache-fresh-seconds = 0\ndeadline-seconds = 12")
    monkeypatch.setattr(remote, "_REVALIDATION_SECONDS", 2)
    tiny.routes["*"] = tiny.stall
    assert [codes(result) for result in asyncio.run(together())] == [["stale-cache"]] * 8


def test_a_site_that_overruns_costs_the_others_nothing(tmp_path, monkeypatch):
    quick = write(tmp_path / "quick", {"a.md": "# Crab\n\nIt walks."})
    slow = write(tmp_path / "slow", {"a.md": "# Weed\n\nIt slips."})
    split, now = pages.split_markdown, [0]

    def overrun(text, *arguments, **options):
        now[0] += 999 * ("Weed" in text)
        return split(text, *arguments, **options)

    monkeypatch.setattr(pages, "split_markdown", overrun)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    result = query(quick, "crab", also=[str(slow)])
    assert (names(result), codes(result)) == (["Crab"], ["timeout"])


def test_a_large_search_index_is_searched_in_part_and_then_whole(serve, tmp_path, monkeypatch):
    texts = {f"{n:02}.html": (f"Page {n}", f"A crab{n} walks. {'sand ' * 30}") for n in range(40)}
    files = {path: f"<h1>{title}</h1><p>{text}</p>" for path, (title, text) in texts.items()}
    records = [
        {"location": at, "title": title, "text": text} for at, (title, text) in texts.items()
    ]
    files["search/search_index.json"] = json.dumps({"docs": records})
    files["index.html"] = '<meta name="generator" content="mkdocs-1.6"><h1>Shore</h1>'
    folder = serve(write(tmp_path / "docs", files)).url
    index_batch, now = live.index_batch, [0]

    def slowly(batch):
        now[0] += 9
        return index_batch(batch)

    configure("deadline-seconds = 100")
    monkeypatch.setattr(inverted_index, "_BATCH_CHARACTERS", 600)
    monkeypatch.setattr(live, "index_batch", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    first, second = (query(folder, "crab39") for _ in range(2))
    assert (first.sites[0].coverage, codes(first)) == ("partial", ["timeout"])
    assert (codes(second), names(second)[0]) == ([], "Page 39")


def first_name(location, term):
    return names(query(location, term))[0]


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_queries_and_their_errors_work_after_a_fork(tiny):
    assert first_name(tiny.url, "tiny.ebb") == "tiny.ebb"
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(first_name, (tiny.url, "tiny.flow")).get(60) == "tiny.flow"
        with pytest.raises(docpeek.SiteUnavailable, match="HTTP 404"):
            pool.apply_async(first_name, (f"{tiny.url}/gone/", "ebb")).get(60)


def test_errors_pickle():
    kinds = [getattr(docpeek, name) for name in docpeek.__all__ if name != "__version__"]
    errors = [
        kind("Message.", "place", "own-code")
        for kind in kinds
        if isinstance(kind, type) and issubclass(kind, Exception)
    ]
    for error in [*errors, DamagedData("place", "it is cut short")]:
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), copy.problem) == (type(error), error.problem)
