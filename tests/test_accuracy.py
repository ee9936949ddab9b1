"""The ranking still answers the labelled questions about packages that the tests have installed.

The same packages give the same shares. The floors leave room for their releases to differ a little.
"""

import importlib
import json
from pathlib import Path

import pytest

from docpeek.meaning.model_files import local_files
from docpeek.settings.reading import Settings
from helpers import REPOSITORY, configure, query

PACKAGES = ("click", "jinja2", "pydantic", "requests", "rich")
LABELS = (REPOSITORY / "benchmarks/data/questions-packages.jsonl").read_text().splitlines()
MODEL = local_files(Settings.semantic_model)  # from the user's own cache, before a test hides that


def answers(document, question):
    name, ends = document.name.removesuffix(".__init__"), (f".{e}" for e in question["answers"])
    return any(name.endswith(end) or f"{name}.{document.part}".endswith(end) for end in ends)


def shares_answered():
    """The share of questions with an answer first, and in the first five."""
    ranks = []
    for question in map(json.loads, LABELS):
        if (package := question["site"].partition(":")[2].partition("@")[0]) in PACKAGES:
            folder = importlib.import_module(package).__path__[0]
            found = query(folder, question["query"], results_max=5).documents
            ranks.append(next((n for n, d in enumerate(found, 1) if answers(d, question)), 0))
    assert len(ranks) > 40
    return ranks.count(1) / len(ranks), 1 - ranks.count(0) / len(ranks)


def test_by_words():
    first, five = shares_answered()
    assert first >= 0.34 and five >= 0.57, (first, five)


@pytest.mark.skipif(not MODEL, reason="run docpeek set-feature-flag semantic on")
def test_by_meaning():
    configure(f"semantic-model = '{Path(MODEL.tokenizer).parent}'")
    first, five = shares_answered()
    assert first >= 0.48 and five >= 0.74, (first, five)
