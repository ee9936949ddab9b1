"""How often query_content puts an answer to a question first, and among its first five results.

A result answers when it is a listed answer, or when one lies inside the other and the outer one
has at most 6,000 characters. No query may make more than 24 requests, a site's first included.
The questions and their answers are model-labelled.
"""

import argparse
import collections
import json
import statistics
import sys
import time
from pathlib import Path

import kit

REQUESTS_MAX = 24


def answers(site: str, url: str, listed: list[str]) -> bool:
    path, found = kit.locate(site, url)
    for answer in listed:
        answer_path, wanted = kit.locate(site, answer)
        if answer_path != path or not (found and wanted):
            continue
        outer, inner = sorted((found, wanted), key=lambda e: e.start - e.end)
        nested = outer.start <= inner.start and inner.end <= outer.end
        if found.start == wanted.start or (nested and outer.end - outer.start <= 6000):
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--questions", type=Path, default=Path(__file__).parent / "data/questions.jsonl"
    )
    parser.add_argument("--site", action="append", help="only this site; may be repeated")
    parser.add_argument(
        "--index",
        metavar="FLAGS",
        nargs="?",
        const="",
        help="run `index` first: --index, --index=--semantic",
    )
    parser.add_argument(
        "--need", type=float, default=0, help="the share in the first five that passes"
    )
    parser.add_argument(
        "--need-first", type=float, default=0, help="the share in first place that passes"
    )
    parser.add_argument("--need-name", type=float, default=0, help="as --need, for the kind 'name'")
    parser.add_argument("--folder", action="store_true", help="ask each site as a folder on disk")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    parser.add_argument(
        "--flag", nargs=2, metavar=("NAME", "VALUE"), help="run `set-feature-flag` first"
    )
    parser.add_argument(
        "--default-size", action="store_true", help="judge all results of a browse with no limits"
    )
    options = parser.parse_args()

    questions = [json.loads(line) for line in options.questions.read_text().splitlines()]
    questions = [q for q in questions if not options.site or q["site"] in options.site]
    web, env = kit.Web(), kit.fresh_home()
    locations = {
        site: f"{(kit.SITES / site).resolve().as_uri()}/"
        if options.folder
        else f"{web.url}/{site}/"
        for site in dict.fromkeys(q["site"] for q in questions)
    }
    if options.flag:
        kit.run(env, "set-feature-flag", *options.flag, check=True)
    if options.index is not None:
        for location in locations.values():
            kit.run(env, "index", location, *options.index.split(), check=True)
    client = kit.Client(env)
    ranks, requests, seconds, sizes = collections.defaultdict(list), [], [], []
    for q in questions:
        location = locations[q["site"]]
        before, start = len(web.requests), time.perf_counter()
        size = {} if options.default_size else {"results_max": 5, "lines_max": 3}
        answer = client.call("query_content", location=location, term=q["query"], **size)
        result = answer.get("structuredContent", {})
        sizes.append(len(json.dumps(result, separators=(",", ":"), ensure_ascii=False)))
        documents = result.get("documents", [])
        seconds.append(time.perf_counter() - start)
        requests.append(len(web.requests) - before)
        urls = [d["url"].removeprefix(location) for d in documents]
        rank = next(
            (n for n, url in enumerate(urls, 1) if answers(q["site"], url, q["answers"])), 0
        )
        is_weak = any(warning["code"] == "weak-match" for warning in result.get("warnings", []))
        doubt = "warned" if is_weak else "unwarned" if documents else "without results"
        for group in (f"kind {q['kind']}", f"site {q['site']}", doubt, "all"):
            ranks[group].append(rank)
        if options.misses and not rank:
            print(f"miss {q['site']}: {q['query']!r}\n  got {urls}\n  wanted {q['answers']}")
    client.close()
    for group in sorted(ranks, key=lambda g: (g == "all", g)):
        found = ranks[group]
        first, five = found.count(1) / len(found), sum(map(bool, found)) / len(found)
        tail = f"  median {statistics.median(seconds) * 1000:.0f} ms  most requests {max(requests)}"
        tail += f"  median {statistics.median(sizes):.0f} characters"
        among = "any" if options.default_size else "first five"
        print(
            f"{group:18} n={len(found):<4} first {first:.2f}  {among} "
            f"{five:.2f}{tail * (group == 'all')}"
        )
    names = ranks.get("kind name", [1])
    short = five < options.need or first < options.need_first
    return int(
        short
        or sum(map(bool, names)) / len(names) < options.need_name
        or max(requests) > REQUESTS_MAX
    )


if __name__ == "__main__":
    sys.exit(main())
