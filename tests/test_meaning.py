"""Searching by meaning, with and without an index."""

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
from models import write_model


@pytest.fixture
def model(tmp_path):
    configure(f"semantic-model = '{write_model(tmp_path / 'model')}'")
    return tmp_path / "model"


@pytest.fixture
def without_extra(tmp_path):
    shadow = write(tmp_path / "shadow", {"onnxruntime.py": "raise ImportError"})
    return os.environ | {"PYTHONPATH": str(shadow)}


def test_the_flag_brings_meaning_to_a_site_a_folder_and_an_index(
    tiny, tiny_folder, model, tmp_path
):
    notes = write(tmp_path / "notes", {"a.md": "# Ebb\n\nLet it out.", "b.md": "# Flow\n\nAll in."})
    indexed = shutil.copytree(tiny_folder, tmp_path / "indexed")
    cli("index", indexed)
    places = [tiny.url, tiny_folder, indexed, notes]
    assert [names(query(place, "drain")) for place in places] == [[]] * 4
    cli("set-feature-flag", "semantic", "on")
    assert [names(query(place, "drain")) for place in places] == [["tiny.ebb"]] * 3 + [["Ebb"]]
    cli("set-feature-flag", "semantic", "off")
    assert names(query(notes, "drain")) == []


def test_vectors_are_cached_and_follow_an_edit(tiny_folder, model):
    query(tiny_folder, "drain")
    before = set(cache_files())
    cli("set-feature-flag", "semantic", "on")
    first = query(tiny_folder, "drain")
    made = {path: path.stat().st_ino for path in set(cache_files()) - before}
    assert made and query(tiny_folder, "drain") == first
    assert {path: path.stat().st_ino for path in made} == made  # a write replaces the file
    write(tiny_folder, {"api.html": page("<h1>API</h1>" + definition("tiny.ebb", "Let it in."))})
    assert codes(query(tiny_folder, "drain")) == ["no-matches"]
    cli("cache", "clear", tiny_folder)
    assert not set(made) & set(cache_files())


def test_a_name_needs_no_model(tiny_folder, model, without_extra):
    cli("set-feature-flag", "semantic", "on")
    for _ in ("live", "indexed"):
        name, question = (
            cli_json("query-content", tiny_folder, term, env=without_extra)
            for term in ("tiny.ebb", "let water out")
        )
        assert not name.get("warnings") and question["documents"][0]["name"] == "tiny.ebb"
        assert question["warnings"][0]["code"] == "semantic-unavailable"
        cli("index", tiny_folder, "--semantic")


def test_the_flag_stays_off_if_its_model_cannot_be_had(model, without_extra):
    before = settings_file().read_text()
    turn_on = "set-feature-flag", "semantic", "on"
    assert ".[semantic]" in cli(*turn_on, env=without_extra, status=1).stderr
    (model / "tokenizer.json").unlink()
    assert "semantic-model" in cli(*turn_on, status=1).stderr
    assert settings_file().read_text() == before


def test_a_project_cannot_set_the_flag(tiny_folder, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "set-feature-flag" in cli("set-project-flag", "semantic", "on", status=2).stderr
    write(tmp_path, {".docpeek.toml": '[flags]\nsemantic = "on"'})
    assert codes(query(tiny_folder, "drain")) == ["ignored-setting", "no-matches"]


def test_setup_recommends_the_flag_until_it_is_on(model):
    assert "semantic on" in cli("setup", "codex").stderr
    cli("set-feature-flag", "semantic", "on")
    assert "semantic" not in cli("setup", "codex").stderr


def test_an_index_finds_what_words_miss_and_nothing_is_embedded_twice(tiny_folder, model):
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
    sections = "".join(f"## Rock {number}\n\nIt is dry.\n\n" for number in range(400))
    text = f"# Shore\n\n{sections}## Ebb\n\nLet it out."
    folder = write(tmp_path / "docs", {"a.md": text})
    cli("index", folder, "--semantic")
    assert names(query(folder, "drain")) == ["Ebb"]


def test_without_the_extra_index_says_what_to_install(tiny_folder, without_extra):
    done = cli("index", tiny_folder, "--semantic", env=without_extra, status=1)
    assert ".[semantic]" in done.stderr
    assert "Indexed" in cli("index", tiny_folder, env=without_extra).stdout
