"""What users stored with a release opens whole."""

import os
import shutil

import huggingface_hub.constants
import pytest

from helpers import REPOSITORY, codes, extract, names, query
from models import write_hub_cache
from stored_sites import BASE
from test_golden import PROSE, PYTHON, answers

TERMS = {
    "short": [*PYTHON, "when should I leave the rocks", "Buoy::sample", "station"],
    "mkdocs-material": PROSE,
    "rustdoc": ["Gauge", "is_wet", "read the height"],
    "docbook": ["buoy_wait", "open a gauge at a station"],
    "gapped": ["drain", "zebra crossing"],
}


@pytest.fixture(autouse=True)
def stored(home, tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "tests/stored/format-1", os.environ["XDG_DATA_HOME"])
    hub = str(write_hub_cache(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", hub)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", hub)


def stored_answers(name):
    found = answers(f"{BASE}/{name}/", TERMS[name], BASE, offline=True)
    for result in found.values():  # the files grow older
        result["warnings"] = [w for w in result["warnings"] if w["code"] != "outdated-index"]
    return found


@pytest.mark.parametrize("name", TERMS)
def test_format_1_gives_the_answers_that_its_release_gave(golden, name):
    golden(f"stored-{name}", stored_answers(name))


def test_format_1_keeps_its_vectors_members_and_gap():
    result = query(f"{BASE}/gapped/", "drain", offline=True)
    assert (names(result), result.sites[0].coverage) == (["tiny.ebb"], "partial")
    assert "partial-index" in codes(result)
    members = query(f"{BASE}/rustdoc/", "is_wet", offline=True)
    assert names(members)[0] == "tide_pool::Sensor::is_wet"
    assert extract("https://tiny.example/", "tiny.flow").content == "Let the water in."
