"""Fits the ranking's weights to labelled questions, and writes sources/docpeek/search/weights.py.

Each question is asked in this process of a folder or a package, and every second one of the same
site on loopback. Whatever is put in order on the way is recorded, and each table of weights is
fitted so that answers are likeliest to come first. A step sees only what the step before let
through, so the questions are asked again with the new weights, as often as --rounds says.

The last figures are from weights that were fitted without the question's site or package.

A site's answers are URLs, as in relevance.py. A package's are the ends of names, or anchors.
"""

import argparse
import collections
import hashlib
import json
import multiprocessing
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy
import scipy.optimize

import kit
import relevance
from docpeek.model import urls
from docpeek.model.errors import DocpeekError
from docpeek.operations import content, runtime, targets
from docpeek.search import ranking, weights

DATA = Path(__file__).parent / "data"
# What a question of each set counts for. questions-held-out.jsonl is only for measuring.
WORTH = {
    "titles": 2,
    "questions-tasks": 0.6,
    "questions": 2,
    "questions-second": 2,
    "questions-packages": 2.5,
}
TABLES = {name: table for name, table in vars(weights).items() if name.isupper()}
RANK_LINEARLY = ranking.rank_linearly
KEPT, SAMPLED = 100, 12  # of a long list: the best, and one in so many of the rest
PENALTY = 2  # on the square of each weight, in units of its feature's spread
SPREAD_MIN = 0.4  # or a rare feature could take any weight
HOPELESS = 0.01  # a question whose answers stay less likely than this hardly pulls at the weights
FOLDS = 5


class Choice(NamedTuple):
    """One list that was put in order."""

    table: str
    names: list[str]
    features: numpy.ndarray  # a row for each item, a column for each name
    is_answer: numpy.ndarray
    stands_for: numpy.ndarray  # how many items each row does


class Asked(NamedTuple):
    """One question, as it was asked in one way."""

    question: dict
    way: str  # "local" or "remote", perhaps "by words" alone
    rank: int  # of the first answer among five, or 0
    is_warned: bool
    choices: list[Choice]


def read_questions(titles: Path | None) -> list[dict]:
    """Return all sets' questions. People's titles are labelled by a hash of their words."""
    lines = titles.read_text().splitlines() if titles else []
    by_hash = {hashlib.sha256(line.encode()).hexdigest()[:16]: line for line in lines}
    rows = (
        {"set": name, "query": by_hash.get(row.get("title"))} | row
        for name in WORTH
        for row in map(json.loads, (DATA / f"{name}.jsonl").read_text().splitlines())
    )
    return sorted((q for q in rows if q["kind"] != "name" and q["query"]), key=lambda q: q["site"])


def install_packages(questions: list[dict], project: Path) -> None:
    """Make a project that has the packages which the questions ask about."""
    if (project / ".git").exists():
        return
    sites = sorted({question["site"].partition(":")[::2] for question in questions})
    subprocess.run(["uv", "venv", "-q", "--clear", project / ".venv"], check=True)
    wheels = [name.replace("@", "==") for prefix, name in sites if prefix == "pypi"]
    subprocess.run(["uv", "pip", "install", "-q", "-p", project / ".venv", *wheels], check=True)
    (project / "package.json").write_text("{}")
    modules = ["@types/express@5", *(name for prefix, name in sites if prefix == "npm")]
    subprocess.run(["npm", "install", "--ignore-scripts", "--silent", *modules], cwd=project)
    (project / ".git").mkdir()


def use_home(home: Path, *, by_meaning: bool) -> None:
    for name in ("cache", "config", "data"):
        os.environ[f"XDG_{name.upper()}_HOME"] = str(home / name)
    settings = home / "config/docpeek/settings.toml"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(
        "loopback-fresh-seconds = 1e9\ncache-megabytes = 20000\ndeadline-seconds = 900\n"
        f"[flags]\nsemantic = '{'on' if by_meaning else 'off'}'\n"
    )


def with_places(question: dict) -> dict:
    """Return a site's question with the URL of each unit that answers, by page and position."""
    if urls.is_package(question["site"]):
        return question
    places = {}
    with runtime.new_query() as context:
        site = targets.open_location(question["remote"], context).site
        for answer in question["answers"]:
            try:
                page = site.page(urls.visible_below(site.root, answer.partition("#")[0]))
            except DocpeekError:
                continue
            for position, entry in enumerate(page.entries):
                if is_answer(question["site"], page, position, answer):
                    places[urls.page_key(page.path), position] = entry.url
    return question | {"places": places}


def is_answer(site: str, page, position: int, answer: str) -> bool:
    unit, url = page.units[position], page.entries[position].url
    # A class's members are no answer to learn from, though relevance.py lets them count.
    anchor = answer.partition("#")[2]
    is_listed = page.layout.opened_by(anchor) in (position, None) or (not anchor and position < 2)
    is_member = (unit.signature or unit.name) and not is_listed
    return url == answer or (not is_member and relevance.answers(site, url, [answer]))


def names_an_answer(question: dict, name: str, part: str | None) -> bool:
    """Return whether a package's object, parameter or section has a name that ends as listed."""
    slug, name = "-".join(re.findall(r"\w+", name.lower())), name.removesuffix(".__init__")
    names = f".{name}", f".{name}.{part}"
    return any(
        each.endswith(f".{end}") or slug == end for end in question["answers"] for each in names
    )


def ask(job: tuple[dict, str]) -> Asked:
    (question, way), lists = job, []
    location, places = question[way.partition(" ")[0]], question.get("places")

    def rank_and_record(items, features, by):
        order = RANK_LINEARLY(items, features, by)
        table = next(name for name in TABLES if TABLES[name] is by)
        lists.append((table, items, list(map(dict, features)), order))
        return order

    ranking.rank_linearly = rank_and_record
    is_local = not urls.is_remote(location)
    result = content.query_content(location, question["query"], results_max=5, offline=is_local)
    are_answers = [
        names_an_answer(question, document.name, document.part)
        if places is None
        else document.url.removeprefix(location) in places.values()
        for document in result.documents
    ]
    rank = are_answers.index(True) + 1 if any(are_answers) else 0

    def is_right(item) -> bool:
        if isinstance(item, bool):  # the claim that the results hold an answer, or the opposite
            return item == bool(rank)
        if isinstance(item, str):
            return any(item == page for page, _ in places)
        if places is None:
            # A parameter is no answer to learn from just because its function is one.
            return names_an_answer(question, item.unit.name.replace(".__init__", ""), None)
        return (urls.page_key(item.unit.path), item.unit.position) in places

    choices = []
    for table, items, features, order in lists:
        if way.endswith("by words") and table != "CONFIDENCE":
            continue  # the same lists are recorded with meaning
        right, best = list(map(is_right, items)), {id(item) for _, item in order[:KEPT]}
        stands_for = [
            1 if right[n] or id(item) in best else SAMPLED * (n % SAMPLED == 0)
            for n, item in enumerate(items)
        ]
        kept = numpy.flatnonzero(stands_for)
        names = sorted({name for n in kept for name in features[n]})
        rows = numpy.array([[features[n].get(name, 0) for name in names] for n in kept], "f4")
        right, stands_for = numpy.array(right, bool)[kept], numpy.array(stands_for)[kept]
        choices.append(Choice(table, names, rows, right, stands_for))
    is_warned = any(warning.code == "weak-match" for warning in result.warnings)
    return Asked(question, way, rank, is_warned, choices)


def ask_all(questions: list[dict], home: Path) -> list[Asked]:
    remote = [question for question in questions[::2] if "places" in question]
    ways = {"local": questions, "remote": remote, "local by words": questions[1::3]}
    asked = []
    for way, some in ways.items():
        use_home(home, by_meaning=not way.endswith("by words"))
        jobs = [(question, way) for question in some]
        # Indexing a site takes every core, so its first question is asked alone.
        with multiprocessing.Pool(1) as pool:
            pool.map(ask, {job[0]["site"]: job for job in jobs}.values())
        with multiprocessing.Pool() as pool:
            asked += pool.map(ask, jobs, 16)
    return asked


def fit(asked: list[Asked], table: str) -> dict[str, float]:
    """Return the weights that maximize the chance that each list's softmax gives its answers."""
    choices = []
    for each in asked:
        own = [c for c in each.choices if c.table == table and c.is_answer.any()]
        choices += [(WORTH[each.question["set"]] / len(own), choice) for choice in own]
    names = sorted({name for _, choice in choices for name in choice.names})
    sizes = numpy.array([len(choice.features) for _, choice in choices])
    starts = numpy.cumsum(sizes) - sizes
    features = numpy.zeros((sizes.sum(), len(names)), "f4")
    for start, size, (_, choice) in zip(starts, sizes, choices, strict=True):
        features[start : start + size, list(map(names.index, choice.names))] = choice.features
    # Similarities vary little, and say much.
    least = [0.05 if re.search("similarity|gain", name) else SPREAD_MIN for name in names]
    spread = numpy.maximum(features.std(axis=0), least).astype("f4")
    features = (features - features.mean(axis=0)) / spread
    worth = numpy.array([worth for worth, _ in choices])
    right = numpy.concatenate([choice.is_answer for _, choice in choices])
    stands_for = numpy.concatenate([choice.stands_for for _, choice in choices])

    def loss(values: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        sums = (features @ values.astype("f4")).astype(float)
        odds = numpy.exp(sums - numpy.maximum.reduceat(sums, starts).repeat(sizes)) * stands_for
        chances = odds / numpy.add.reduceat(odds, starts).repeat(sizes)
        won = numpy.add.reduceat(chances * right, starts)
        pull = chances * (won.repeat(sizes) - right) * (worth / (won + HOPELESS)).repeat(sizes)
        total = PENALTY * values @ values - worth @ numpy.log(won + HOPELESS)
        return total, pull.astype("f4") @ features + 2 * PENALTY * values

    best = scipy.optimize.minimize(loss, numpy.zeros(len(names)), jac=True, method="L-BFGS-B").x
    rounded = zip(names, (round(float(value), 2) for value in best / spread), strict=True)
    return {name: value for name, value in rounded if value}


def rank_among(choice: Choice, table: dict[str, float]) -> int:
    """Return the place of a list's first answer among its best five, or 0."""
    sums = choice.features @ numpy.array([table.get(name, 0) for name in choice.names])
    places = numpy.flatnonzero(choice.is_answer[numpy.argsort(-sums, kind="stable")[:5]])
    return int(places[0]) + 1 if len(places) else 0


def with_sites_left_out(asked: list[Asked]) -> list[Asked]:
    """Return the questions with their finalists ranked by weights that never met their site."""
    sites = collections.Counter(each.question["site"] for each in asked)
    folds = {site: place % FOLDS for place, (site, _) in enumerate(sites.most_common())}
    result = []
    for fold in range(FOLDS):
        table = fit([each for each in asked if folds[each.question["site"]] != fold], "MEANING")
        for each in asked:
            last = [choice for choice in each.choices if choice.table == "MEANING"][-1:]
            if last and folds[each.question["site"]] == fold:
                result.append(each._replace(rank=rank_among(last[0], table)))
    return result


def report(title: str, asked: list[Asked], *, with_warnings: bool = True) -> None:
    print(title)
    groups = collections.defaultdict(list)
    for each in asked:
        groups[each.way, each.question["set"]].append(each)
        groups[each.way, "all"].append(each)
    for (way, name), some in sorted(groups.items()):
        first, five = (numpy.mean([0 < each.rank <= most for each in some]) for most in (1, 5))
        line = f"  {way:15} {name:19} n={len(some):<5} first {first:.2f}  first five {five:.2f}"
        misses, warned = sum(not e.rank for e in some), sum(e.is_warned for e in some)
        caught = sum(each.is_warned and not each.rank for each in some)
        note = f"  warned of {caught} of {misses} misses, and {warned - caught} times without cause"
        print(line + note * with_warnings, flush=True)


def write_weights() -> None:
    lines = [f'"""{weights.__doc__}"""\n']
    for name, table in TABLES.items():
        lines += [f"{name} = {{", *(f'    "{k}": {table[k]},' for k in sorted(table)), "}"]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")


def prepare(titles: Path | None, work: Path, port: int) -> list[dict]:
    """Return the questions that have an answer, with their locations."""
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    questions, web = read_questions(titles), kit.Web(port=port)
    install_packages(questions, work / "project")
    os.chdir(work / "project")
    use_home(work, by_meaning=True)
    with runtime.new_query() as context:  # it is fetched here, since local questions are offline
        from docpeek.meaning.embedder import load_embedder

        load_embedder(context.settings.semantic_model, download=True)
    for question in questions:
        site = question["site"]
        folder = site if urls.is_package(site) else f"{(kit.SITES / site).resolve().as_uri()}/"
        question |= {"local": folder, "remote": f"{web.url}/{site}/"}
    with multiprocessing.Pool() as pool:
        return [each for each in pool.map(with_places, questions, 16) if each.get("places", True)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--titles", type=Path, help="APIBench-Q's titles on Python, one a line")
    parser.add_argument("--rounds", type=int, default=2, help="0 only measures")
    parser.add_argument("--port", type=int, default=18800, help="on which the sites are served")
    parser.add_argument(
        "--work", type=Path, default=kit.SITES / ".fitting", help="keeps caches between runs"
    )
    options = parser.parse_args()

    work = options.work.resolve()
    questions = prepare(options.titles, work, options.port)
    for number in range(max(1, options.rounds)):
        asked = ask_all(questions, work)
        report(f"With the weights of round {number}", asked)
        for name, table in TABLES.items() if options.rounds else ():
            fitted = fit(asked, name)
            table.clear()
            table.update(fitted)
    write_weights()
    report("With each site left out of the fit", with_sites_left_out(asked), with_warnings=False)


if __name__ == "__main__":
    main()
