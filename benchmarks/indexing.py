"""Time and memory of `docpeek index` from a folder, then warm MCP queries. Linux only."""

import argparse
import statistics
import time

import kit

TERMS = [
    "allocate memory",
    "how do I read a file line by line",
    "default timeout",
    "convert a string to a number",
    "lock held while sleeping",
    "error handling",
    "set the buffer size",
    "remove duplicate values",
    "kmalloc",
    "open()",
    "map a page of memory for a device",
    "what happens when the queue is full",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=["python", "pandas", "linux"])
    for site in parser.parse_args().sites:
        folder, env = kit.SITES / site, kit.fresh_home()
        size = sum(page.stat().st_size for page in folder.rglob("*.html") if page.exists()) / 1e6
        seconds, memory = kit.measured([*kit.COMMAND, "index", str(folder)], env)
        client, times = kit.Client(env), []
        client.documents(location=str(folder), term="first query")
        for term in TERMS:  # each is new to the server, so that nothing is merely remembered
            start = time.perf_counter()
            client.documents(location=str(folder), term=term)
            times.append(time.perf_counter() - start)
        client.close()
        print(
            f"{site:8} {size:4.0f} MB of HTML in {seconds:.1f} s ({size / seconds:.1f} MB/s), "
            f"{memory:.0f} MB of memory; warm MCP median {statistics.median(times) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    main()
