"""Fits the ranking's weights to labelled questions, and writes sources/docpeek/search/weights.py.

Each question is asked in this process: by words, with the flag `semantic`, and, on the sites named
by --index, from an index with and without its vectors. Whatever is put in order on the way is
recorded, and each table of weights is fitted so that answers are likeliest to come first. A step
sees only what the step before let through, so run it again until the figures settle.

A question's answers are URLs, as in relevance.py, or {"page": PATH, "says": WORDS}.
"""

import argparse
import collections
import json
import multiprocessing
import os
import re
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy
import scipy.optimize

import kit
import relevance
from docpeek.model import markdown, urls
from docpeek.model.errors import DocpeekError
from docpeek.model.layout import unit_text
from docpeek.operations import configuring, content, runtime, targets
from docpeek.operations.maintenance import index_site, indexed_sites
from docpeek.search import ranking, weights

TABLES = {name: table for name, table in vars(weights).items() if name.isupper()}
INDEX_TABLES = ("BASE_WITH_SUMMARIES", "FINAL_IN_INDEX", "CONFIDENCE_IN_INDEX")
RANK_LINEARLY = ranking.rank_linearly
KEPT, SAMPLED = 100, 12  # of a long list: the best, and one in so many of the rest
PENALTY = 1.5  # on the square of each weight, in units of its feature's spread
SPREAD_MIN = 0.4  # or a rare feature could take any weight
HOPELESS = 0.01  # a question whose answers stay less likely than this hardly pulls at the weights


class Choice(NamedTuple):
    """One list that was put in order."""

    table: str
    names: list[str]
    features: numpy.ndarray  # a row for each item, a column for each name
    is_answer: numpy.ndarray
    stands_for: numpy.ndarray  # how many items each row does


def answers_to(question: dict) -> dict[tuple[str, int], str]:
    """Return the URLs of the units that answer, by their page and their position on it."""
    found = {}
    with runtime.new_query() as context:
        site = targets.open_location(question["location"], context).site
        for answer in question["answers"]:
            path = answer.partition("#")[0] if isinstance(answer, str) else answer.get("page")
            try:
                page = site.page(urls.visible_below(site.root, path or ""))
            except DocpeekError:
                continue
            for position, entry in enumerate(page.entries if path else ()):
                if is_answer(question["site"], page, position, answer):
                    found[urls.page_key(page.path), position] = entry.url
    return found


def is_answer(site: str, page, position: int, answer: str | dict) -> bool:
    unit, url = page.units[position], page.entries[position].url
    if isinstance(answer, dict):
        lines = map(markdown.unlink, [unit.signature, *unit_text(page.layout, unit)])
        return letters(answer["says"]) in letters("".join(lines))[:6000]
    # A class's members are no answer to learn from, though relevance.py lets them count.
    anchor = answer.partition("#")[2]
    is_listed = page.layout.opened_by(anchor) in (position, None) or (not anchor and position < 2)
    is_member = (unit.signature or unit.name) and not is_listed
    return url == answer or (not is_member and relevance.answers(site, url, [answer]))


def letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())


def ask(question: dict) -> tuple[int, list[Choice]]:
    """Return the place of the first answer among five, or 0, and the choices that led there."""
    wanted, lists = question["units"], []

    def rank_and_record(items, features, by):
        order = RANK_LINEARLY(items, features, by)
        table = next(name for name in TABLES if TABLES[name] is by)
        lists.append((table, items, list(map(dict, features)), order))
        return order

    ranking.rank_linearly = rank_and_record
    result = content.query_content(question["location"], question["query"], results_max=5)
    shown = [document.url.removeprefix(question["location"]) for document in result.documents]
    rank = next((n for n, url in enumerate(shown, 1) if url in wanted.values()), 0)

    def is_right(item) -> bool:
        if isinstance(item, bool):  # the claim that the results hold an answer, or the opposite
            return item == bool(rank)
        if isinstance(item, str):
            return any(item == page for page, _ in wanted)
        return (urls.page_key(item[0].path), item[0].position) in wanted

    choices = []
    for table, items, features, order in lists:
        right, best = list(map(is_right, items)), {id(item) for _, item in order[:KEPT]}
        stands_for = [
            1 if right[n] or id(item) in best else SAMPLED * (n % SAMPLED == 0)
            for n, item in enumerate(items)
        ]
        kept = numpy.flatnonzero(stands_for)
        names = sorted({name for n in kept for name in features[n]})
        rows = numpy.array([[features[n].get(name, 0) for name in names] for n in kept], "f4")
        if any(right):
            choices.append(
                Choice(table, names, rows, numpy.array(right)[kept], numpy.array(stands_for)[kept])
            )
    return rank, choices


def fit(choices: list[tuple[float, Choice]]) -> dict[str, float]:
    """Return the weights that maximize the chance that each list's softmax gives its answers."""
    names = sorted({name for _, choice in choices for name in choice.names})
    sizes = numpy.array([len(choice.features) for _, choice in choices])
    starts = numpy.cumsum(sizes) - sizes
    features = numpy.zeros((sizes.sum(), len(names)), "f4")
    for start, size, (_, choice) in zip(starts, sizes, choices, strict=True):
        features[start : start + size, list(map(names.index, choice.names))] = choice.features
    spread = numpy.maximum(features.std(axis=0), SPREAD_MIN)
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
    rounded = {
        name: round(float(value), 2) for name, value in zip(names, best / spread, strict=True)
    }
    return {name: value for name, value in rounded.items() if value}


def use_home(home: Path) -> None:
    for name in ("cache", "config", "data"):
        os.environ[f"XDG_{name.upper()}_HOME"] = str(home / name)
    settings = home / "config/docpeek/settings.toml"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(
        "loopback-fresh-seconds = 1e9\ncache-megabytes = 20000\ndeadline-seconds = 300\n"
    )


def read_questions(sets: list[str], url: str) -> list[dict]:
    questions = []
    for file, _, worth in (given.partition("=") for given in sets):
        for row in map(json.loads, Path(file).read_text().splitlines()):
            extra = {"set": Path(file).stem, "worth": float(worth or 1)}
            questions.append(row | extra | {"location": f"{url}/{row['site']}/"})
    questions = sorted((q for q in questions if q["kind"] != "name"), key=lambda q: q["site"])
    with multiprocessing.Pool() as pool:
        found = pool.map(answers_to, questions, 16)
    return [q | {"units": units} for q, units in zip(questions, found, strict=True) if units]


def ask_all(questions: list[dict], mode: str) -> list[tuple[float, Choice]]:
    with multiprocessing.Pool() as pool:
        outcomes = pool.map(ask, questions, 16)
    ranks, choices = collections.defaultdict(list), []
    for question, (rank, made) in zip(questions, outcomes, strict=True):
        ranks[question["set"]].append(rank)
        rounds = collections.Counter(choice.table for choice in made)
        choices += [(question["worth"] / rounds[each.table], each) for each in made]
    for name, found in ranks.items():
        first, five = found.count(1) / len(found), sum(map(bool, found)) / len(found)
        print(f"{mode:9} {name:22} n={len(found):<4} first {first:.2f}  first five {five:.3f}")
    return [(worth, choice) for worth, choice in choices if worth]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sets", nargs="+", metavar="FILE[=WORTH]", help="a worth of 0 only measures the questions"
    )
    parser.add_argument("--index", action="append", default=[], metavar="SITE")
    parser.add_argument(
        "--only", choices=["words", "index"], help="ask only so, and leave the other tables alone"
    )
    parser.add_argument("--port", type=int, default=18800, help="on which the sites are served")
    parser.add_argument(
        "--work", type=Path, default=kit.SITES / ".fitting", help="keeps caches between runs"
    )
    options = parser.parse_args()

    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    use_home(options.work / "live")
    questions = read_questions(options.sets, kit.Web(port=options.port).url)
    choices = [] if options.only == "index" else ask_all(questions, "words")
    if not options.only:
        configuring.set_flag(configuring.settings_file(in_project=False), "semantic", "on")
        # The steps that come before meaning are those that were just recorded.
        by_words = {choice.table for _, choice in choices}
        choices += [each for each in ask_all(questions, "flag") if each[1].table not in by_words]
    if options.only != "words":
        use_home(options.work / "indexed")
        indexed = [question for question in questions if question["site"] in options.index]
        for location in dict.fromkeys(question["location"] for question in indexed):
            if location.rstrip("/") not in {site["location"] for site in indexed_sites()}:
                index_site(location, lambda *_: None, semantic=True)
        choices += ask_all(indexed, "semantic")
        if options.only:
            choices = [each for each in choices if each[1].table in INDEX_TABLES]
        else:
            with mock.patch("docpeek.search.retrievers._semantic_scorer", return_value=None):
                choices += ask_all(indexed, "index")

    lines = [f'"""{weights.__doc__}"""\n']
    for name, old in TABLES.items():
        own = [each for each in choices if each[1].table == name]
        # A feature that these questions never met keeps its weight.
        met = {feature for _, choice in own for feature in choice.names}
        table = {k: v for k, v in old.items() if k not in met and options.only}
        table |= fit(own) if own else old
        lines += [f"{name} = {{", *(f'    "{k}": {table[k]},' for k in sorted(table)), "}"]
    Path(weights.__file__).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
