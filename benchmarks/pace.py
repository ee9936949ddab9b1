"""docpeek's time as a multiple of another tool's on the same work. The two run in turn.

index      `docpeek index` on Python's manual, against Pagefind
question   a cold question on that folder, by words and meaning, against Pagefind's indexing
installed  a cold look-up of pandas.read_csv in `installed:pandas`, against `python -m pydoc`
start      from launch to the tool list, against a server of the MCP SDK that does nothing
"""

import argparse
import functools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kit

OWN = list(kit.COMMAND)
MANUAL = (kit.SITES / "python").resolve()
Pair = tuple[float, float]


def timed(*command: str | Path, says: str = "", cwd: Path | None = None) -> float:
    run = functools.partial(subprocess.run, capture_output=True, text=True, check=True)
    env, start = kit.fresh_home(), time.perf_counter()
    output = run(command, env=env, cwd=cwd).stdout
    assert says in output, output
    return time.perf_counter() - start


def pagefind(python: Path) -> float:
    with tempfile.TemporaryDirectory() as output:
        return timed(python, "-m", "pagefind", "--site", MANUAL, "--output-path", output)


def index(python: Path) -> Pair:
    return timed(*OWN, "index", MANUAL), pagefind(python)


def question(python: Path) -> Pair:
    asked = "start a subprocess in a new session"
    return timed(*OWN, "search", MANUAL, asked, says="subprocess"), pagefind(python)


def installed(python: Path) -> Pair:
    name, says = "pandas.read_csv", "comma-separated"
    with tempfile.TemporaryDirectory() as folder:
        (project := Path(folder)).joinpath(".git").mkdir()
        (project / ".venv").symlink_to(python.parent.parent)
        ours = timed(*OWN, "search", "installed:pandas", name, "--offline", says=says, cwd=project)
    return ours, timed(python, "-m", "pydoc", name, says=says)


def start(_: Path) -> Pair:
    def until_listed(*command: str) -> float:
        kit.COMMAND[:], begun = command, time.perf_counter()
        (client := kit.Client(kit.fresh_home())).request("tools/list")
        seconds = time.perf_counter() - begun
        client.close()
        return seconds

    bare = "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()"
    return until_listed(*OWN), until_listed(sys.executable, "-c", bare)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    python = kit.peer("pace", "pagefind[bin]", "pandas") / "python"
    for work in (index, question, installed, start):
        pairs = [work(python) for _ in range(runs)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(one / other for one, other in pairs)
        print(
            f"{work.__name__:10} {ours:6.2f} s against {theirs:6.2f} s: {ratio:.2f} times as long"
        )


if __name__ == "__main__":
    main()
