"""How `ask` does over MCP in a project with 40 dependencies, from an empty cache. Linux only.

The first calls index the packages, each for as long as its deadline allows. Once all are indexed,
twelve new questions follow, and then the same with "how do I", for which the results' pages and
vectors are cached. The script fails if a limit that `--help` shows is passed.
"""

import argparse
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import kit

DEPENDENCIES = """
    aiohttp alembic anyio attrs beautifulsoup4 boto3 celery click cryptography django fastapi flask
    httpx jinja2 jsonschema loguru lxml markdown matplotlib networkx numpy openai packaging pandas
    pillow polars psutil pydantic pyjwt pytest python-dateutil pyyaml redis requests rich scipy
    sqlalchemy tenacity tqdm transformers
    """.split()
# Each question, and a part of the name of some result that answers it
FIRST = "retry a function with exponential backoff", "tenacity"
QUESTIONS = (
    ("remove duplicate rows from a table", "drop_duplicates"),
    ("load a pretrained tokenizer", "from_pretrained"),
    ("resize an image and keep its proportions", "thumbnail"),
    ("shortest path between two nodes", "shortest_path"),
    ("ask the user for confirmation in the terminal", "onfirm"),
    ("decode and verify a signed token", "jwt"),
    ("how much memory is a process using", "memory"),
    ("parse a date from a string in any format", "parse"),
    ("set a cookie on a response", "set_cookie"),
    ("add a column in a migration", "add_column"),
    ("fit a curve to data points", "curve_fit"),
    ("show a progress bar", "rogress"),
)


class Server:
    """An MCP server in a project, and the most memory that its processes have held."""

    def __init__(self, project: Path) -> None:
        self.client, self.memory = kit.Client(kit.fresh_home(), cwd=project), 0.0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while now := kit.memory_of(self.client.pid):
            self.memory = max(self.memory, now)
            time.sleep(0.2)

    def ask(self, question: str, answer: str) -> tuple[float, bool, bool]:
        """The seconds that a call takes, whether it has the answer, and whether it is whole."""
        start = time.perf_counter()
        result = self.client.call("query_content", term=question)
        seconds = time.perf_counter() - start
        assert not result.get("isError"), result
        data = result["structuredContent"]
        is_whole = all(warning["code"] != "timeout" for warning in data.get("warnings", ()))
        return seconds, any(answer in each["name"] for each in data["documents"]), is_whole


def make_project(folder: Path, without: list[str]) -> None:
    (folder / ".git").mkdir()
    (folder / ".venv").symlink_to(kit.peer("project", *DEPENDENCIES).parent)
    (folder / "requirements.txt").write_text("\n".join(d for d in DEPENDENCIES if d not in without))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--first", type=float, default=33, help="seconds, for any call")
    parser.add_argument(
        "--warm", type=float, default=0.3, help="seconds, for a question asked again"
    )
    parser.add_argument("--memory", type=float, default=600, help="megabytes, of all processes")
    parser.add_argument("--without", nargs="*", default=[], help="dependencies to leave out")
    most = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        make_project(Path(folder), most.without)
        server, cold = Server(Path(folder)), []
        while not (cold and cold[-1][2]):
            assert len(cold) < 20, "indexing makes no progress"
            cold.append(server.ask(*FIRST))
            seconds, is_answered, is_whole = cold[-1]
            print(
                f"call {len(cold)}: {seconds:4.1f} s, {'whole' if is_whole else 'partial'}, "
                f"{'answered' if is_answered else 'not answered'}, {server.memory:.0f} MB so far",
                flush=True,
            )
        times, answered, _ = zip(*(server.ask(*each) for each in QUESTIONS), strict=True)
        again = [server.ask(f"how do I {question}", answer)[0] for question, answer in QUESTIONS]
        server.client.close()
    median = statistics.median(again)
    print(f"new questions: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
    print(f"asked again: median {median:.2f} s, slowest {max(again):.2f} s")
    print(f"{sum(answered)} of {len(answered)} answered; at most {server.memory:.0f} MB")
    is_quick = max(seconds for seconds, _, _ in cold) <= most.first and median < most.warm
    return int(not (is_quick and cold[0][1] and server.memory < most.memory))


if __name__ == "__main__":
    sys.exit(main())
