"""The server's queue, which starts questions one after another."""

import asyncio
import threading

import pytest
from mcp import Client

from docpeek.fetching.locks import Locks
from docpeek.model.query import Query
from docpeek.operations import content
from docpeek.operations.runtime import CallerContext
from docpeek_mcp.server import build_server
from helpers import configure

ENDLESS = "compute without end"


@pytest.fixture
def computing(monkeypatch):
    """Makes the term ENDLESS compute until the test ends. The event is set once it has begun."""
    begun, ended, browse = threading.Event(), threading.Event(), content.browse

    def endlessly(*arguments, **options):
        while ENDLESS in arguments and not ended.is_set():
            begun.set()
        return browse(*arguments, **options)

    monkeypatch.setattr(content, "browse", endlessly)
    monkeypatch.setattr("docpeek_mcp.calls._TURN_SECONDS", 1e9)
    yield begun
    ended.set()


async def answer(client, web, term):
    arguments = {"location": web.url, "term": term, "format": "text"}
    return (await client.call_tool("query_content", arguments)).content[0].text


def test_a_question_that_computes_holds_back_only_questions(tiny, computing):
    async def run():
        async with Client(build_server(CallerContext())) as client:
            first = asyncio.create_task(answer(client, tiny, ENDLESS))
            assert await asyncio.to_thread(computing.wait, 30)
            assert "water out" in await answer(client, tiny, "tiny.ebb")
            configure("deadline-seconds = 0.5")
            assert "The server was too busy" in await answer(client, tiny, "let the water out")
            assert first.cancel()
            configure("deadline-seconds = 30")
            assert "tiny.ebb" in await answer(client, tiny, "let the water out")

    asyncio.run(run())


def test_questions_that_wait_hold_back_none_while_another_call_computes(
    serve, tiny, tiny_folder, computing
):
    slow = serve(tiny_folder)
    slow.routes["/objects.inv"] = slow.stall

    async def run():
        # Another server's call computes in this process, but has no turn in this queue.
        async with (
            Client(build_server(CallerContext())) as other,
            Client(build_server(CallerContext())) as client,
        ):
            calls = [asyncio.create_task(answer(other, tiny, ENDLESS))]
            assert await asyncio.to_thread(computing.wait, 30)
            # One waits for the site, and the other for the first one's download.
            calls += [asyncio.create_task(answer(client, slow, "let it in")) for _ in range(2)]
            while "/objects.inv" not in slow.paths:
                await asyncio.sleep(0.05)
            assert "tiny.ebb" in await answer(client, tiny, "let the water out")
            assert all(call.cancel() for call in calls)

    asyncio.run(run())


def test_those_who_wait_for_a_lock_get_it_in_their_order():
    locks, served, threads = Locks(), [], []

    def work(number, has_waited):
        with locks.hold("model", "a site", Query(60, has_waited=has_waited)):
            served.append(number)

    with locks.hold("model", "a site", Query(60)):
        for number in range(12):
            has_waited = threading.Event()
            threads.append(threading.Thread(target=work, args=(number, has_waited)))
            threads[-1].start()
            assert has_waited.wait(30)
    for thread in threads:
        thread.join()
    assert served == list(range(12))
