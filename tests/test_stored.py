"""What users stored with a release opens whole."""

import os
import shutil

import huggingface_hub.constants
import pytest

from helpers import REPOSITORY, cli, codes, configure, extract, first, names, query, write
from models import HUB_NAME, write_hub_cache
from servers import reply
from stored_sites import BASE, FOREIGN, GAPPED, act_as_proxy
from test_golden import PROSE, PYTHON, answers

TERMS = {
    "short": [*PYTHON, "when should I leave the rocks", "Buoy::sample", "station"],
    "mkdocs-material": PROSE,
    "rustdoc": ["Gauge", "is_wet", "read the height"],
    "docbook": ["buoy_wait", "open a gauge at a station"],
    "gapped": ["drain", "zebra crossing"],
}


EACH_FORMAT = pytest.mark.parametrize("stored", [1, 2], indirect=True)


@pytest.fixture(autouse=True)
def stored(request, home, tmp_path, monkeypatch):
    """The indexes of format 1, or of the one that a test names."""
    number = getattr(request, "param", 1)
    shutil.copytree(REPOSITORY / f"tests/stored/format-{number}", os.environ["XDG_DATA_HOME"])
    hub = str(write_hub_cache(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", hub)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", hub)
    return number


def stored_answers(name):
    found = answers(f"{BASE}/{name}/", TERMS[name], BASE, offline=True)
    for result in found.values():  # the files grow older
        result["warnings"] = [w for w in result["warnings"] if w["code"] != "outdated-index"]
    return found


@pytest.mark.parametrize("name", TERMS)
def test_format_1_gives_the_answers_that_its_release_gave(golden, name):
    golden(f"stored-{name}", stored_answers(name))


@EACH_FORMAT
def test_an_earlier_format_keeps_its_vectors_members_and_gap():
    result = query(f"{BASE}/gapped/", "drain", offline=True)
    assert (names(result), result.sites[0].coverage) == (["tiny.ebb"], "partial")
    assert "partial-index" in codes(result)
    members = query(f"{BASE}/rustdoc/", "is_wet", offline=True)
    assert names(members)[0] == "tide_pool::Sensor::is_wet"


def test_format_1_extracts_from_a_site_that_is_out_of_reach():
    assert extract("https://tiny.example/", "tiny.flow").content == "Let the water in."


@EACH_FORMAT
def test_index_migrates_and_loses_neither_a_page_nor_its_meaning(stored, serve, tmp_path):
    write(tmp_path / "sites/gapped", GAPPED)
    failing = {"/gapped/more.html": reply(500), "/gapped/down.html": reply(500)}
    proxy = act_as_proxy(serve(tmp_path / "sites"), failing)
    report = cli("index", f"{BASE}/gapped/", env=os.environ | proxy).stdout
    assert "2 pages (1 new or changed)" in report
    assert ("2 embedded" in report) == (stored == 1)  # format 1 embedded other texts
    cli("cache", "clear")
    found = [query(f"{BASE}/gapped/", term, offline=True) for term in ("drain", "fill")]
    assert [result.documents[0].content for result in found] == [
        "Let the water out.",
        "Let the water in.",
    ]


@pytest.mark.parametrize("stored", [2], indirect=True)
def test_format_2_finds_words_with_marks_and_after_index_their_forms(serve, tmp_path):
    def found(*terms):
        return [names(query(f"{BASE}/foreign/", term, offline=True)) for term in terms]

    assert found("se\u0301curite\u0301", "किताबों") == [["tiny.ebb"], ["tiny.flow"]]
    write(tmp_path / "sites/foreign", FOREIGN)
    cli("index", f"{BASE}/foreign/", env=os.environ | act_as_proxy(serve(tmp_path / "sites"), {}))
    assert found("sécurités", "किताबें") == [["tiny.ebb"], ["tiny.flow"]]


@EACH_FORMAT
@pytest.mark.parametrize("name", TERMS)
def test_an_earlier_format_exports_what_it_answers_with(name, tmp_path, monkeypatch):
    def best():
        return first(f"{BASE}/{name}/", TERMS[name][0], offline=True)

    configure(f'semantic-model = "{HUB_NAME}"')
    before = best()
    report = cli("index", f"{BASE}/{name}/", "--export", "file").stdout
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    assert ("vectors" in cli("index", "--import", "file").stdout) == (name == "gapped")
    assert best() == before and "Indexed" not in report


def test_version_1_of_the_export_format_keeps_opening(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    configure(f'semantic-model = "{HUB_NAME}"')
    cli("index", "--import", REPOSITORY / "tests/stored/export-1/gapped.docpeek")
    result = query(f"{BASE}/gapped/", "drain", offline=True)
    assert (names(result), result.sites[0].coverage) == (["tiny.ebb"], "partial")
    assert extract(f"{BASE}/gapped/", "tiny.flow", offline=True).content == "Let the water in."
