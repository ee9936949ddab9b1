"""docpeek beside librovore on the Python documentation, served on loopback with a 20 ms round trip.

A warm run asks for another object on a cached page, so remembered answers don't count.
Each figure is the median of runs taken in turn; only the ratios mean anything on a shared machine.
"""

import argparse
import statistics
import sys
import time

import kit

# Newer mcp stops it from starting, and newer markdownify makes it print HTML.
PEER_PACKAGES = ["librovore==1.0a7", "mcp<2", "markdownify<1"]
TERMS = [  # cold, warm on the command line, warm over MCP
    ("pathlib.Path.glob", "pathlib.Path.mkdir", "pathlib.Path.rename"),
    ("asyncio.gather", "asyncio.shield", "asyncio.wait_for"),
    ("json.dumps", "json.loads", "json.JSONDecoder"),
    ("re.findall", "re.fullmatch", "re.escape"),
    ("subprocess.run", "subprocess.check_output", "subprocess.Popen.wait"),
]


def timed(action) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(command: list[str], web: kit.Web, terms: tuple[str, str, str]) -> dict[str, float]:
    kit.COMMAND[:] = command
    env, location = kit.fresh_home(), f"{web.url}/python/"

    def on_the_command_line(term):
        done = kit.run(env, "query-content", location, term, "--lines-max", "3", check=True)
        assert term in done.stdout and "library/" in done.stdout, done.stdout

    def over_mcp(term, **arguments):
        documents = client.documents(location=location, term=term, **arguments)
        assert documents
        return documents

    cold, warm, last = terms
    figures = {"cli cold": timed(lambda: on_the_command_line(cold))}
    figures["cli warm"] = timed(lambda: on_the_command_line(warm))
    client = kit.Client(env)
    over_mcp(cold, content_id=over_mcp(cold, lines_max=3)[0]["content_id"], lines_max=100)
    figures["mcp warm search"] = timed(lambda: over_mcp(last, lines_max=3))
    wanted = kit.content_id(location, last)
    figures["mcp warm extract"] = timed(lambda: over_mcp(last, content_id=wanted, lines_max=100))
    client.close()
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=len(TERMS))
    parser.add_argument(
        "--need", type=float, nargs=4, default=[0] * 4, help="the four ratios that pass"
    )
    options = parser.parse_args()
    peer = [str(kit.peer("librovore", *PEER_PACKAGES) / "librovore")]
    own, web = list(kit.COMMAND), kit.Web(delay=0.02)
    kit.run(kit.fresh_home(), "query-content", f"{web.url}/click/", "echo")  # writes the bytecode
    pairs = [
        (measure(own, web, terms), measure(peer, web, terms)) for terms in TERMS[: options.terms]
    ]
    ratios = {}
    for name in pairs[0][0]:
        ours, theirs = (statistics.median(pair[side][name] for pair in pairs) for side in (0, 1))
        ratios[name] = statistics.median(b[name] / a[name] for a, b in pairs)
        print(f"{name:17} ours {ours * 1000:7.0f} ms   librovore {theirs * 1000:7.0f} ms")
    print("times faster: " + ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items()))
    return int(any(ratio < need for ratio, need in zip(ratios.values(), options.need, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
