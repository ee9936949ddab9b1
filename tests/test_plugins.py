"""A third party's processor can do all that a built-in one does."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import docpeek
from helpers import REPOSITORY, cli, cli_json, codes, content_id, write
from plugins import install_notes
from servers import once, reply

ROWS = [
    ("Pool->drain", "function", "Lets the water out."),
    ("Pool->fill", "function", "Lets the water in."),
    ("Basics", "chapter", "Start here."),
]


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes", {"notes.json": json.dumps(ROWS)})


def text_of(folder, name, environment):
    found = cli_json("query-content", folder, "--content-id", content_id(name), env=environment)
    return found["documents"][0]["content"]


def test_the_recipe_for_a_processor_works(tmp_path, tiny_folder):
    recipe = (REPOSITORY / "docs/adding-a-processor.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", recipe, re.S))
    assert set(files) == {"pyproject.toml", "docpeek_faq.py"}
    files["pyproject.toml"] += 'broken = "no_such_module:PROCESSOR"\n'
    package, target = write(tmp_path / "plugin", files), tmp_path / "installed"
    install = (
        "install",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "--python",
        sys.executable,
        "--target",
        target,
        package,
    )
    subprocess.run([sys.executable, "-m", "uv", "pip", *install], check=True)
    environment = os.environ | {"PYTHONPATH": str(target)}
    folder = write(
        tmp_path / "faq",
        {"faq.txt": "Q: Do crabs swim?\nSome do.\n\nQ: Is weed slippery?\nWhen wet.\n"},
    )

    found = cli_json("query-content", folder, "slippery weed", env=environment)
    assert found["sites"][0]["processor"] == "faq"
    extracted = cli_json(
        "query-content", "--content-id", found["documents"][0]["content_id"], env=environment
    )
    assert extracted["documents"][0]["content"] == "When wet."
    survey = cli_json("survey-processors", env=environment)
    assert {p["name"]: p["source"] for p in survey["processors"]}["faq"] == "docpeek-faq 1.0"
    assert [warning["code"] for warning in survey["warnings"]] == ["broken-plugin"]
    assert (
        cli_json("query-content", tiny_folder, "ebb", env=environment)["documents"][0]["name"]
        == "tiny.ebb"
    )
    assert codes(asyncio.run(docpeek.survey_processors())) == []


def test_one_file_gives_many_pages_and_is_parsed_once_for_each_change(notes, tmp_path):
    environment = install_notes(tmp_path / "plugin")
    assert [text_of(notes, name, environment) for name, _, _ in ROWS] == [r[2] for r in ROWS]
    assert Path("parses").read_text() == "x"
    write(notes, {"notes.json": json.dumps([("Pool->drain", "function", "Empties it.")])})
    assert text_of(notes, "Pool->drain", environment) == "Empties it."
    assert Path("parses").read_text() == "xx"


def test_what_a_probe_remembers_of_one_site_is_not_another_s(tmp_path):
    read = "reader.remember('title', lambda inner: inner.get(start.url + 'title').text)"
    environment = install_notes(
        tmp_path / "plugin", probe=f"return Detection(start.url, '', {read})"
    )
    for title in ("Ebb", "Flow"):
        folder = write(tmp_path / title, {"title": title, "notes.json": "[]"})
        assert cli_json("detect", folder, env=environment)["project"] == title


def titles_of(*paths):
    parsed = f"reader.parse_each('sections', {paths}, lambda download: download.text)"
    return f"[Entry(title, 'function', path) for path, title in {parsed}.items()]"


def test_parsed_files_are_kept_apart_by_processor_and_by_path(notes, tmp_path):
    write(notes, {"a.md": "ebb", "b.md": "flow"})
    cli("query-inventory", notes, "--processor", "markdown")
    both = f"return Catalogue({titles_of('a.md')} + {titles_of('b.md')})"
    environment = install_notes(tmp_path / "plugin", catalogue=both)
    listed = cli_json("query-inventory", notes, "--processor", "notes", env=environment)
    assert [item["name"] for item in listed["objects"]] == ["ebb", "flow"]


def test_a_file_that_failed_once_is_parsed_next_time(notes, serve, tmp_path):
    web = serve(write(notes, {"a.md": "ebb", "b.md": "flow"}))
    web.routes["/b.md"] = once(reply(400))
    listing = f"return Catalogue({titles_of('a.md', 'b.md')})"
    environment = install_notes(tmp_path / "plugin", catalogue=listing)
    asked = ("query-inventory", web.url, "--processor", "notes")
    results = [cli_json(*asked, env=environment) for _ in range(2)]
    assert [result["objects_total"] for result in results] == [1, 2]
    assert ["HTTP 400" in str(result["warnings"]) for result in results] == [True, False]


def test_a_language_may_have_no_members(notes, tmp_path):
    entries = "[Entry('ebb', 'function', '0.md', 'tide')]"
    listing = f"return Catalogue({entries}, members=True, language=Language(()))"
    environment = install_notes(tmp_path / "plugin", catalogue=listing)
    asked = ("query-inventory", notes, "ebb.tide", "--match-mode", "exact")
    assert "Write Type.member" in cli(*asked, env=environment).stdout


def test_the_processor_says_how_members_are_spelt_and_what_roles_mean(notes, tmp_path):
    environment = install_notes(tmp_path / "plugin")
    for term in ("drain", "Pool.drain", "pool->drian"):
        found = cli_json("query-content", notes, term, env=environment)
        assert found["documents"][0]["name"] == "Pool->drain"
    checked = cli("query-inventory", notes, "drain", "--match-mode", "exact", env=environment)
    assert "is not a full name" in checked.stdout
    newer = write(tmp_path / "newer", {"notes.json": json.dumps(ROWS[:1])})
    unlisted = cli_json("compare", notes, newer, env=environment)["unlisted"]
    assert [item["name"] for item in unlisted] == ["Pool->fill"]  # a heading is no object


def test_a_warning_of_its_own_does_not_stop_a_comparison(notes, tmp_path):
    warn = "reader.warn('old-notes', 'These notes are old.')"
    environment = install_notes(tmp_path / "plugin", catalogue=warn)
    newer = write(tmp_path / "newer", {"notes.json": json.dumps(ROWS[1:])})
    result = cli_json("compare", notes, newer, env=environment)
    assert result["totals"]["unlisted"] == 1  # its warning may mean that names are missing
    codes = {warning["code"] for warning in result["warnings"]}
    assert codes == {"old-notes", "no-signatures", "incomplete-inventory"}


def test_a_part_that_it_skipped_does_stop_a_comparison(notes, tmp_path):
    skip = "import docpeek; reader.skip(docpeek.DocpeekError('Half is missing.', code='half'))"
    environment = install_notes(tmp_path / "plugin", catalogue=skip)
    assert "Half is missing" in cli("compare", notes, notes, env=environment, status=1).stderr


def test_a_change_to_its_code_reaches_an_indexed_site(notes, tmp_path):
    environment = install_notes(tmp_path / "plugin")
    assert "(3 new or changed)" in cli("index", notes, env=environment).stdout
    assert "(0 new or changed)" in cli("index", notes, env=environment).stdout
    install_notes(tmp_path / "plugin", split="text = text.replace('water', 'brine')")
    assert "(3 new or changed)" in cli("index", notes, env=environment).stdout
    assert text_of(notes, "Pool->fill", environment) == "Lets the brine in."


def test_a_worker_that_dies_gives_a_message(notes, tmp_path):
    environment = install_notes(tmp_path / "plugin", split="os._exit(9)")
    assert "A worker process ended" in cli("index", notes, env=environment, status=1).stderr
    assert "3 pages" in cli("index", notes, env=install_notes(tmp_path / "plugin")).stdout


def test_it_can_use_the_selectors_of_beautiful_soup(notes, tmp_path):
    line = "import bs4; text += bs4.BeautifulSoup('<p><b> Now.', 'html.parser').select('b')[0].text"
    environment = install_notes(tmp_path / "plugin", split=line)
    assert text_of(notes, "Pool->drain", environment) == "Lets the water out. Now."
