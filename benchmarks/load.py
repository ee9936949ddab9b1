"""Many clients at once against `docpeek serve --transport http`, starting cold. Linux only."""

import argparse
import asyncio
import collections
import itertools
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import kit

SITES = ("python", "flask", "click", "requests", "drf")
HANDSHAKE, CURRENT = "2025-11-25", "2026-07-28"


class Client:
    """A bare MCP client on one connection. The SDK's would take a core from the server."""

    def __init__(self, url: str, version: str) -> None:
        self._address, self._version = urlsplit(url), version
        self._headers = {
            "Host": self._address.netloc,
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": version,
        }
        self._streams, self._numbers = None, itertools.count()

    async def greet(self) -> None:
        if self._version == HANDSHAKE:
            about = {"name": "load", "version": "1"}
            hello = {"protocolVersion": HANDSHAKE, "capabilities": {}, "clientInfo": about}
            await self._post(id=next(self._numbers), method="initialize", params=hello)
            await self._post(method="notifications/initialized")

    async def call(self, tool: str, arguments: dict) -> dict:
        params = {"name": tool, "arguments": arguments}
        if self._version == CURRENT:
            self._headers |= {"Mcp-Method": "tools/call", "Mcp-Name": tool}
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": CURRENT,
                "io.modelcontextprotocol/clientCapabilities": {},
            }
        body = await self._post(id=next(self._numbers), method="tools/call", params=params)
        # A stream's last message is the answer. A comment that keeps it alive may follow.
        answer = json.loads(body.rpartition(b"\ndata:")[2].partition(b"\r\n")[0])
        return answer.get("result") or {"isError": True, "content": [{"text": str(answer)}]}

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _post(self, **message) -> bytes:
        if not self._streams or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection(
                self._address.hostname, self._address.port
            )
        reader, writer = self._streams
        sent = json.dumps({"jsonrpc": "2.0", **message})
        lines = "".join(f"{name}: {value}\r\n" for name, value in self._headers.items())
        writer.write(
            f"POST /mcp HTTP/1.1\r\n{lines}Content-Length: {len(sent)}\r\n\r\n{sent}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        headers = {name.lower(): value for name, value in re.findall(r"\n(.+?): (.*)\r", head)}
        if "content-length" in headers:
            body = await reader.readexactly(int(headers["content-length"]))
        else:
            body, size = b"", None
            while size != 0:
                size = int(await reader.readline(), 16)
                body += (await reader.readexactly(size + 2))[:-2]
        if "mcp-session-id" in headers:
            self._headers["Mcp-Session-Id"] = headers["mcp-session-id"]
        if headers.get("connection") == "close":
            self.close()
        return body


@dataclass
class Run:
    seconds: dict[str, list[float]] = field(default_factory=lambda: collections.defaultdict(list))
    ends: list[float] = field(default_factory=list)
    computed: float = 0.0  # seconds of the server's processes
    memory: list[float] = field(default_factory=list)
    problems: collections.Counter = field(default_factory=collections.Counter)

    def note(self, kind: str, result: dict, start: float) -> None:
        self.ends.append(time.perf_counter())
        self.seconds[kind].append(self.ends[-1] - start)
        warnings = result.get("structuredContent", {}).get("warnings", [])
        self.problems.update(w["code"] for w in warnings if w["code"] == "timeout")
        if result.get("isError"):
            self.problems[result["content"][0]["text"]] += 1


async def one_client(url: str, number: int, calls: int, questions: list, run: Run) -> None:
    choose, seen = random.Random(number), []
    client = Client(url, HANDSHAKE if number % 2 else CURRENT)
    await client.greet()
    for _ in range(calls):
        location, term = choose.choice(questions)
        kind = "question" if " " in term else "name"
        tool, arguments = "query_content", {"location": location, "term": term}
        if (chance := choose.random()) < 0.4 and seen:
            kind, arguments = "extraction", {"content_id": choose.choice(seen)}
        elif chance > 0.85:
            kind, tool, arguments["term"] = "list", "query_inventory", term.split()[-1]
        start = time.perf_counter()
        run.note(kind, result := await client.call(tool, arguments), start)
        documents = result.get("structuredContent", {}).get("documents", [])
        seen += [document["content_id"] for document in documents[:2]]
    client.close()


async def probe(url: str, location: str, run: Run) -> None:
    """Now and then, a name and an extraction that need no fetching, whatever else is going on."""
    client, name = Client(url, CURRENT), {"location": location, "term": "flask.abort"}
    found = await client.call("query_content", name)
    extraction = {"content_id": found["structuredContent"]["documents"][0]["content_id"]}
    for arguments in itertools.cycle([name, extraction]):
        start = time.perf_counter()
        run.note("probe", await client.call("query_content", arguments), start)
        run.ends.pop()  # it is no part of the load
        await asyncio.sleep(0.25)


async def watch_memory(process: int, run: Run) -> None:
    while True:
        run.memory.append(kit.memory_of(process))
        await asyncio.sleep(1)


def computed_by(process: int) -> float:
    """The processor seconds of a process and its children."""
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + sum(computed_by(int(child)) for child in children)


def roomy_home() -> dict[str, str]:
    """What a full cache drops is fetched again, and would count as a repeat."""
    env = kit.fresh_home()
    with Path(env["XDG_CONFIG_HOME"], "docpeek/settings.toml").open("a") as settings:
        settings.write("cache-megabytes = 10000\n")
    return env


def questions_about(web: kit.Web, folder: Path, copies: int) -> list[tuple[str, str]]:
    """Each copy of a site has a path of its own, and so is another site to the server."""
    for site, copy in itertools.product(SITES, range(copies)):
        (folder / f"{site}-{copy}").symlink_to(kit.SITES / site)
    lines = (Path(__file__).parent / "data/questions.jsonl").read_text().splitlines()
    return [
        (f"{web.url}/{question['site']}-{copy}/", question["query"])
        for question in map(json.loads, lines)
        if question["site"] in SITES
        for copy in range(copies)
    ]


async def measure(command: list[str], flags: list[str], options) -> tuple[float, bool]:
    """Calls a second, and whether all went well."""
    print(f"{shlex.join([*command, *flags])}")
    command = [*command, "serve", "--transport", "http", "--port", "0", "--allow-private", *flags]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, env=roomy_home(), stderr=subprocess.PIPE, text=True) as server,
    ):
        web, run = kit.Web(Path(folder)), Run()
        questions = questions_about(web, Path(folder), options.copies)
        watching = [asyncio.create_task(watch_memory(server.pid, run))]
        try:
            url, start = server.stderr.readline().split()[-1], time.perf_counter()
            watching.append(asyncio.create_task(probe(url, f"{web.url}/flask-0/", run)))
            each, before = options.calls // options.clients, computed_by(server.pid)
            await asyncio.gather(
                *(one_client(url, n, each, questions, run) for n in range(options.clients))
            )
            run.computed = computed_by(server.pid) - before
        finally:
            for task in watching:
                task.cancel()
            server.terminate()
            print(server.stderr.read(), end="", file=sys.stderr)
    return report(run, start, web)


def report(run: Run, start: float, web: kit.Web) -> tuple[float, bool]:
    calls, elapsed = len(run.ends), run.ends[-1] - start
    # The last clients finish alone, so the end says little.
    first, last = calls // 2, calls * 9 // 10
    warm = (last - first) / (run.ends[last] - run.ends[first])
    print(
        f"  {calls} calls in {elapsed:.0f} s: {calls / elapsed:.0f} a second, {warm:.0f} when warm"
    )
    print(f"  {1000 * run.computed / calls:.1f} ms of computing a call")
    print(f"  errors and timeouts: {dict(run.problems) or 0}")
    for kind, seconds in [
        ("all", [*itertools.chain(*run.seconds.values())]),
        *sorted(run.seconds.items()),
    ]:
        most = sorted(seconds)[len(seconds) * 95 // 100]
        print(
            f"  {kind:10} median {statistics.median(seconds):6.3f} s, "
            f"95% within {most:6.3f} s, slowest {max(seconds):4.1f} s"
        )
    tenths = [round(run.memory[(len(run.memory) - 1) * n // 10]) for n in range(1, 11)]
    print(f"  memory in MB after each tenth: {tenths}, at most {max(run.memory):.0f}")
    sites = len({path.split("/")[1] for path in web.requests})
    repeats = len(web.downloads) - len(set(web.downloads))
    # A query that meets a missing page or name asks again whether the site's lists have changed.
    checks = len(web.requests) - len(set(web.requests)) - repeats
    print(
        f"  {len(web.requests)} requests to {sites} sites; "
        f"{repeats} repeated downloads, {checks} checks that nothing has changed"
    )
    return calls / elapsed, not (run.problems or repeats)


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--copies", type=int, default=1, help="of each site, to measure memory")
    parser.add_argument("--against", metavar="COMMAND", help="another docpeek, with one worker")
    options = parser.parse_args()
    rate, is_sound = await measure(kit.COMMAND, ["--workers", str(options.workers)], options)
    if options.against:
        other, _ = await measure(shlex.split(options.against), [], options)
        print(f"{rate / other:.2f} times the other's calls a second")
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
