"""Searching by meaning, with and without an index."""

import hashlib
import os
import shutil

import pytest

from helpers import (
    cache_files,
    cli,
    cli_json,
    codes,
    configure,
    definition,
    names,
    page,
    query,
    settings_file,
    write,
)
from models import HUB_NAME, write_model
from servers import reply


@pytest.fixture
def model(tmp_path):
    configure(f"semantic-model = '{write_model(tmp_path / 'model')}'")
    return tmp_path / "model"


@pytest.fixture
def without_extra(tmp_path):
    shadow = write(tmp_path / "shadow", {"onnxruntime.py": "raise ImportError"})
    return os.environ | {"PYTHONPATH": str(shadow)}


def test_meaning_is_on_for_a_site_a_folder_and_an_index(tiny, tiny_folder, model, tmp_path):
    notes = write(tmp_path / "notes", {"a.md": "# Ebb\n\nLet it out.", "b.md": "# Flow\n\nAll in."})
    indexed = shutil.copytree(tiny_folder, tmp_path / "indexed")
    cli("index", indexed)
    places = [tiny.url, tiny_folder, indexed, notes]
    assert [names(query(place, "drain")) for place in places] == [["tiny.ebb"]] * 3 + [["Ebb"]]
    cli("set-feature-flag", "semantic", "off")
    assert [names(query(place, "drain")) for place in places] == [[]] * 4


def test_vectors_are_cached_and_follow_an_edit(tiny_folder, model):
    first = query(tiny_folder, "drain")
    made = {path: path.stat().st_ino for path in cache_files()}
    assert query(tiny_folder, "drain") == first
    assert {path: path.stat().st_ino for path in made} == made  # a write replaces the file
    write(tiny_folder, {"api.html": page("<h1>API</h1>" + definition("tiny.ebb", "Let it in."))})
    assert codes(query(tiny_folder, "drain")) == ["no-matches"]
    cli("cache", "clear", tiny_folder)
    assert not cache_files()


@pytest.fixture
def hub(serve, tmp_path):
    """A stand-in for the model hub, and an environment in which the hub's client asks it."""
    web = serve(write_model(tmp_path / "hub" / HUB_NAME / "resolve/main").parents[3])

    def describe(handler):
        file = tmp_path / "hub" / handler.path.lstrip("/")
        found = {
            "ETag": f'"{hashlib.sha1(file.name.encode()).hexdigest()}"',
            "X-Repo-Commit": "0" * 40,
        }
        found["Content-Length"] = file.stat().st_size if file.exists() else 0
        missing = {"X-Error-Code": "EntryNotFound"}
        reply(*((200, b"", found) if file.exists() else (404, b"", missing)))(handler)

    web.describe = describe
    (tmp_path / "hub" / HUB_NAME / "resolve" / ("0" * 40)).symlink_to("main")
    configure(f"semantic-model = '{HUB_NAME}'")
    variables = {"HF_ENDPOINT": web.url, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path / "hf")}
    return web, os.environ | variables


def ask_for_water(folder, environment, *flags):
    result = cli_json("search", folder, "let the water out", *flags, env=environment)
    assert result["documents"]
    return [warning["code"] for warning in result["warnings"] if warning["code"] != "weak-match"]


def test_the_first_question_fetches_the_model_once_and_says_so(tiny_folder, hub):
    web, environment = hub
    assert not cli_json("search", tiny_folder, "tiny.ebb", env=environment)["warnings"]
    assert ask_for_water(tiny_folder, environment, "--offline") == ["semantic-unavailable"]
    assert not web.requests
    assert ask_for_water(tiny_folder, environment) == ["model-fetched"]
    web.forget()
    assert ask_for_water(tiny_folder, environment) == []
    assert not web.requests


@pytest.mark.parametrize("fault", ["fails", "stalls"])
def test_a_hub_that_is_down_is_asked_once_and_words_answer(tiny_folder, hub, fault):
    web, environment = hub
    working, web.describe = web.describe, reply(503) if fault == "fails" else web.stall
    for _ in range(2):
        assert ask_for_water(tiny_folder, environment) == ["semantic-unavailable"]
    assert len(web.requests) == 1
    web.describe = working
    cli("set-feature-flag", "semantic", "on", env=environment)
    assert ask_for_water(tiny_folder, environment) == []


@pytest.mark.parametrize("name", ["no/such/folder", "x" * 300], ids=["missing", "too long"])
def test_a_model_that_cannot_exist_leads_to_its_setting(tiny_folder, name):
    configure(f"semantic-model = '{name}'")
    result = query(tiny_folder, "let the water out", offline=True)
    assert (names(result)[0], codes(result)) == ("tiny.ebb", ["semantic-unavailable"])
    assert "semantic-model" in result.warnings[0].message


def test_a_name_needs_no_model(tiny_folder, model, without_extra):
    for _ in ("live", "indexed"):
        name, question = (
            cli_json("query-content", tiny_folder, term, env=without_extra)
            for term in ("tiny.ebb", "let water out")
        )
        assert not name.get("warnings") and question["documents"][0]["name"] == "tiny.ebb"
        assert question["warnings"][0]["code"] == "semantic-unavailable"
        cli("index", tiny_folder, "--semantic")


def test_setting_the_flag_fails_if_its_model_cannot_be_had(model, without_extra):
    before = settings_file().read_text()
    turn_on = "set-feature-flag", "semantic", "on"
    assert "docpeek[semantic]" in cli(*turn_on, env=without_extra, status=1).stderr
    (model / "tokenizer.json").unlink()
    assert "semantic-model" in cli(*turn_on, status=1).stderr
    assert settings_file().read_text() == before


def test_a_project_cannot_set_the_flag(tiny_folder, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("set-feature-flag", "semantic", "off")
    assert "set-feature-flag" in cli("set-project-flag", "semantic", "on", status=2).stderr
    write(tmp_path, {".docpeek.toml": '[flags]\nsemantic = "on"'})
    assert codes(query(tiny_folder, "drain")) == ["ignored-setting", "no-matches"]


def test_an_index_finds_what_words_miss_and_nothing_is_embedded_twice(tiny_folder, model):
    cli("set-feature-flag", "semantic", "off")
    assert codes(query(tiny_folder, "drain")) == ["no-matches"]
    assert "2 embedded" in cli("index", tiny_folder, "--semantic").stdout
    assert [names(query(tiny_folder, term)) for term in ("drain", "fill")] == [
        ["tiny.ebb"],
        ["tiny.flow"],
    ]
    write(
        tiny_folder,
        {"more.html": page("<h1>More</h1>" + definition("tiny.flow", "Let it all in."))},
    )
    assert "1 embedded" in cli("index", tiny_folder).stdout
    shutil.rmtree(model)
    result = cli_json("query-content", tiny_folder, "water out")
    assert (result["documents"][0]["name"], result["warnings"][0]["code"]) == (
        "tiny.ebb",
        "semantic-unavailable",
    )


def test_stored_vectors_find_a_unit_among_more_than_a_query_could_embed(tmp_path, model):
    sections = "".join(f"## Rock {number}\n\nIt is dry.\n\n" for number in range(1100))
    text = f"# Shore\n\n{sections}## Ebb\n\nLet it out."
    folder = write(tmp_path / "docs", {"a.md": text})
    cli("index", folder, "--semantic")
    assert names(query(folder, "drain")) == ["Ebb"]


def test_a_much_linked_section_of_a_large_folder_is_found_by_meaning_alone(tmp_path, model):
    sections = "".join(f"## Rock {number}\n\nIt is dry.\n\n" for number in range(1100))
    files = {"a.md": f"# Shore\n\nSee [this](b.md).\n\n{sections}", "b.md": "# Ebb\n\nLet it out."}
    assert names(query(write(tmp_path / "docs", files), "drain")) == ["Ebb"]


def test_without_the_extra_index_says_what_to_install(tiny_folder, without_extra):
    done = cli("index", tiny_folder, "--semantic", env=without_extra, status=1)
    assert "docpeek[semantic]" in done.stderr
    assert "Indexed" in cli("index", tiny_folder, env=without_extra).stdout
