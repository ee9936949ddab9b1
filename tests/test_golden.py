"""Whole answers to a spread of queries. After a change that is meant, `--record` rewrites them."""

import shutil
from pathlib import Path

import pytest

from generators import SAMPLE
from helpers import compare, inventory, portable, query
from packages import install_python

PYTHON = ["Gauge", "tp.connect()", "tidepool.conect", "how often is a failed reading repeated"]
PROSE = ["first steps", "when should I leave the rocks", "kubernetes ingress"]
TERMS = {
    "sphinx-furo": [*PYTHON, *PROSE, "Buoy::sample", "station", "datum", "観察"],
    "sphinx-rtd": ["Gauge.read", "slipery weed"],
    "mkdocs-material": [*PYTHON, "leave the rocks"],
    "pydoctor": PYTHON,
    "rustdoc": ["Gauge", "Gauge::new", "Gauge::nwe", "Phase::Ebb", "roughly or precisely"],
    "mdbook": PROSE,
    "docbook": ["buoy_wait", "open a gauge at a station"],
    "vitepress": PROSE,
}


def answers(location, terms, base, **options):
    """For each term: a browse, the extract of its first result, and the names like it."""
    found = {}
    for term in terms:
        browsed = query(location, term, results_max=3, **options)
        found[f"browse {term}"] = browsed
        for first in browsed.documents[:1]:
            found[f"extract {term}"] = query(content_id=first.content_id, lines_max=8, **options)
        if " " not in term:
            found[f"names {term}"] = inventory(location, term, results_max=3, **options)
    found["exact"] = inventory(location, terms, match_mode="exact", **options)
    found["summary"] = inventory(location, summarize=True, **options)
    return {label: portable(result, base) for label, result in found.items()}


@pytest.mark.parametrize("name", TERMS)
def test_a_generated_site(golden, web, site, name):
    golden(name, answers(site(name), TERMS[name], web.url))


def test_a_folder_of_markdown(golden, tmp_path):
    folder = shutil.copytree(SAMPLE / "book/src", tmp_path / "docs")
    golden("markdown", answers(folder, PROSE, folder.as_uri()))


def test_an_installed_package(golden):
    packages = install_python("tidepool", {"tidepool/__init__.py": ""}, "1.4")
    shutil.copytree(SAMPLE / "src", packages, dirs_exist_ok=True)
    golden("installed", answers("installed:tidepool", PYTHON, Path.cwd().as_uri()))


def test_filters_several_sites_and_comparisons(golden, web, site, furo):
    others = [site("pydoctor"), site("mkdocs-material")]
    results = {
        "role": query(furo, "height", role="py:method"),
        "domain": query(furo, "open the driver", domain="c"),
        "no such role": query(furo, "open", role="funktion"),
        "a name on three sites": query(furo, "Gauge.read", also=others, results_max=5),
        "a question on three sites": query(furo, "convert feet", also=others, results_max=5),
        "pattern": inventory(furo, "Buoy", match_mode="pattern"),
        "versions": compare(furo, site("sphinx-next")),
        "one object": compare(furo, site("sphinx-next"), "connect"),
    }
    golden("across", {label: portable(result, web.url) for label, result in results.items()})
