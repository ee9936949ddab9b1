"""Many clients at once against `docpeek serve --transport http`, starting cold. Linux only."""

import argparse
import asyncio
import collections
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from mcp import Client

import kit

SITES = ("python", "flask", "click", "requests", "drf")


async def one_client(url, number, calls, questions, on_answer):
    choose = random.Random(number)
    async with Client(url, mode="legacy" if number % 2 else "auto") as client:
        seen = []
        for _ in range(calls):
            location, term = choose.choice(questions)
            tool, arguments = "query_content", {"location": location, "term": term}
            if (kind := choose.random()) < 0.4 and seen:
                arguments = {"content_id": choose.choice(seen)}
            elif kind > 0.85:
                tool, arguments = "query_inventory", arguments | {"term": term.split()[-1]}
            start = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            on_answer(result, time.perf_counter() - start)
            documents = (result.structured_content or {}).get("documents", [])
            seen += [document["content_id"] for document in documents[:2]]


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--calls", type=int, default=5000)
    options = parser.parse_args()
    web = kit.Web()
    lines = (Path(__file__).parent / "data/questions.jsonl").read_text().splitlines()
    questions = [
        (f"{web.url}/{q['site']}/", q["query"])
        for q in map(json.loads, lines)
        if q["site"] in SITES
    ]
    command = [*kit.COMMAND, "serve", "--transport", "http", "--port", "0", "--allow-private"]
    server = subprocess.Popen(command, env=kit.fresh_home(), stderr=subprocess.PIPE, text=True)
    seconds, memory, problems = [], [], collections.Counter()

    def on_answer(result, elapsed):
        seconds.append(elapsed)
        warnings = (result.structured_content or {}).get("warnings", [])
        problems.update(w["code"] for w in warnings if w["code"] == "timeout")
        if result.is_error:
            problems[result.content[0].text] += 1
        if len(seconds) % (options.calls // 10) == 0:
            memory.append(round(kit.memory_of(server.pid)))

    try:
        url, start = server.stderr.readline().split()[-1], time.perf_counter()
        each = options.calls // options.clients
        await asyncio.gather(
            *(one_client(url, n, each, questions, on_answer) for n in range(options.clients))
        )
    finally:
        server.kill()
    repeats = len(web.requests) - len(set(web.requests))
    print(
        f"{len(seconds)} calls in {time.perf_counter() - start:.0f} s; errors and timeouts: "
        f"{dict(problems) or 0}"
    )
    print(f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.1f} s")
    print(f"memory in MB after each tenth: {memory}")
    print(f"{len(web.requests)} requests to the sites, {repeats} of them repeats")
    return int(bool(problems or repeats))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
