"""Questions that come with no location, and what their answers look like."""

import json
import re
import shlex
import time
from pathlib import Path

import pytest

from docpeek.sites.conversion import FetchedPage
from helpers import cli, cli_json, codes, configure, failure, names, query, write
from packages import declare, install_npm, install_python
from test_mcp import call


def function(name, text):
    return f'def {name}():\n    """{text}"""\n'


def depend_on(*packages):
    manifest = f'[project]\nname = "app"\nversion = "1"\ndependencies = {json.dumps(packages)}\n'
    write(Path(), {"pyproject.toml": manifest})


@pytest.fixture
def shore():
    """A project with three dependencies, one of which uses a fourth."""
    depend_on("tide-pool", "sandbar", "nets")
    drain, dredge = function("drain", "Let the water out."), function("dredge", "Dig a channel.")
    install_python("tide-pool", {"rockpool/__init__.py": drain + function("mend", "Patch a leak.")})
    install_python("sandbar", {"sandbar/__init__.py": dredge + function("flush", "Let water out.")})
    install_python("nets", {"nets/__init__.py": function("cast", "Throw it over the side.")})
    read = function("read", "Give the level.") + '    raise ValueError("the sensor has drifted")'
    return install_python("gauge", {"gauge/__init__.py": read})


def test_all_dependencies_are_one_ranking_from_every_interface(shore):
    result = query(term="let the water out")
    assert sorted(names(result)) == ["rockpool.drain", "sandbar.flush"] and not codes(result)
    assert {site.location for site in result.sites} == {each.site for each in result.documents}
    assert cli_json("ask", "let", "the", "water", "out") == result.render_as_json()
    assert call({"term": "let the water out"}).structured_content == result.render_as_json()


@pytest.mark.parametrize(
    "term",
    [
        "let the water out in tide-pool",
        "Tide_Pool: let the water out",
        "rockpool let the water out",
        "let the water out with basin",
        "let the water out, rp",
        "rp.drain",
        "drain",
    ],
)
def test_a_package_s_name_or_alias_narrows_it(shore, term):
    write(Path("app"), {"main.py": "import os\nimport rockpool as basin\n"})
    result = query(term=term)
    assert (names(result)[0], result.term) == ("rockpool.drain", term)
    assert [site.location for site in result.sites] == ["installed:tide-pool@1.0"]


def test_a_plain_word_that_is_a_package_s_name_hides_no_answer(shore):
    assert names(result := query(term="dig a channel for the nets"))[0] == "sandbar.dredge"
    assert "no-matches" not in codes(result)
    assert codes(query(term="dig a channel with nets")) == ["no-matches"]


def test_a_standard_module_is_asked_by_its_name(shore):
    Path(".venv/pyvenv.cfg").write_text(f"home = {Path(json.__file__).parents[3] / 'bin'}\n")
    assert names(query(term="json.dumps"))[0] == "json.dumps"


def test_a_file_that_is_called_like_a_standard_module_is_no_mention(shore):
    Path(".venv/pyvenv.cfg").write_text(f"home = {Path(json.__file__).parents[3] / 'bin'}\n")
    assert names(query(term="dig a channel to site.com"))[0] == "sandbar.dredge"
    assert names(query(term="indent with json.dumps"))[0] == "json.dumps"


@pytest.mark.parametrize(
    "table",
    ["[project.optional-dependencies]\nweb = ['gauge']", "[dependency-groups]\nd = ['gauge']"],
)
def test_an_optional_dependency_is_searched_when_it_is_named_or_alone(shore, table):
    manifest = Path("pyproject.toml")
    manifest.write_text(manifest.read_text() + table)
    assert "gauge.read" not in names(query(term="give the level"))
    assert names(query(term="give the level with gauge")) == ["gauge.read"]
    manifest.write_text(f'[project]\nname = "app"\n{table}')
    assert names(query(term="give the level")) == ["gauge.read"]


def test_a_package_that_another_brings_is_reached_by_a_full_name(shore):
    assert names(query(term="gauge.read"))[0] == "gauge.read"
    assert query(content_id="gauge.read").documents[0].content.startswith("Give the level.")
    assert names(query(term="dig a channel for gauge.txt"))[0] == "sandbar.dredge"


def test_a_member_of_the_project_s_alias_is_its_package_s(shore):
    write(Path(), {"main.py": "import rockpool as basin\n"})
    for term in ("basin.drain", "basin.drain water"):
        assert (names(result := query(term=term))[0], codes(result)) == ("rockpool.drain", [])


def test_the_last_of_chained_errors_counts_though_it_says_little(shore):
    frame = f'Traceback (most recent call last):\n  File "{shore}/gauge/__init__.py", line 3\n'
    trace = f"{frame}ValueError: that is not a number\n\n{frame}gauge.BadLevel: dry"
    assert query(term=trace).term == "gauge.BadLevel: dry"


@pytest.mark.parametrize("folder", ["{}", "/opt/venv/lib/python3.12/site-packages"])
def test_a_traceback_goes_to_the_package_that_raised(shore, folder):
    folder = folder.format(shore)
    trace = f"""Traceback (most recent call last):
  File "/srv/app/lib/main.py", line 1, in <module>
  File "{folder}/sandbar/__init__.py", line 2, in dredge
  File "{folder}/gauge/__init__.py", line 3, in read
ValueError: the sensor has drifted"""
    result = query(term=trace)
    assert (names(result)[0], result.term) == ("gauge.read", "ValueError: the sensor has drifted")


def test_a_stack_trace_of_node_does_too():
    declare(dependencies={"kelp": "1"})
    install_npm("kelp", {"index.d.ts": "/** The weed is too deep. */ export function grow(): void"})
    install_npm(
        "@sea/weed", {"index.d.ts": "/** Fails if too deep. */ export function cut(): void"}
    )
    trace = """RangeError: the weed is too deep
    at cut (/app/node_modules/kelp/node_modules/@sea/weed/index.js:3:9)
    at grow (/app/node_modules/kelp/index.js:8:1)"""
    assert [site.location for site in query(term=trace).sites] == ["npm:@sea/weed@1.0.0"]


def test_outside_a_project_it_says_what_to_give():
    assert "give a location" in str(failure(query, term="let the water out"))
    assert "give a location" in cli("ask", "water", status=2).stderr


def test_missing_packages_make_one_short_warning(shore):
    depend_on("tide-pool", *(f"absent{n}" for n in range(40)))
    for location in ("", "@project"):
        result = query(location, "let the water out", offline=True)
        assert names(result) == ["rockpool.drain"] and len(set(codes(result))) == len(codes(result))
        said = " ".join(warning.message for warning in result.warnings)
        assert "absent0" in said and "absent3" in said and len(said) < 1200


def test_a_project_too_large_for_one_call_is_finished_by_the_next(shore, monkeypatch):
    convert, now = FetchedPage.convert, [0]

    def slowly(page):
        now[0] += 43 * (not page.url.count("#"))
        return convert(page)

    configure("deadline-seconds = 100")
    monkeypatch.setattr(FetchedPage, "convert", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    first, second = (query(term="water over the side") for _ in range(2))
    assert "installed:nets@1.0 is not indexed yet" in first.warnings[0].message
    assert ("installed:nets@1.0", "partial") in [(s.location, s.coverage) for s in first.sites]
    assert names(second)[0] == "nets.cast" and "timeout" not in codes(second)


def test_copies_of_one_method_take_one_place():
    shapes = "".join(
        f'class Boat{n}:\n    def moor(self):\n        """Tie up at the quay. Of {n}."""\n'
        for n in range(6)
    )
    install_python("fleet", {"fleet/__init__.py": shapes + function("dock", "Lie at the quay.")})
    found = names(query("installed:fleet", "tie up at the quay"))
    assert [name.rpartition(".")[2] for name in found] == ["moor", "dock"]


def test_a_stock_heading_is_ranked_and_shown_with_its_subject(tmp_path):
    text = "# Commands\n\n## {0} a boat\n\nSee below.\n\n### Example\n\n    boat --go\n"
    files = {f"{verb}.md": text.format(verb) for verb in ("Moor", "Launch")}
    found = query(write(tmp_path / "docs", files), "launch example").documents[0]
    assert (found.name, found.title) == ("Example", "Launch a boat › Example")


def test_a_browse_prints_its_root_once_and_ids_that_work_beside_it(furo):
    text = cli("search", furo, "read the height of the tide").stdout
    found = cli_json("search", furo, "read the height of the tide")["documents"]
    shown = re.findall(r"Content ID:\*\* (.*)", text)
    assert text.count(furo) == 1 and len(shown) == len(found) > 2
    assert {each.startswith("./") for each in shown} == {True, False}
    for each, document in zip(shown, found, strict=True):
        assert query(furo, content_id=each).documents[0].url == document["url"]


def test_the_hint_after_an_answer_is_a_command_that_works(shore):
    text = cli("ask", "dig a channel").stdout
    site, name = (re.search(rf"{label}:\*\* (\S+)", text)[1] for label in ("Site", "Content ID"))
    hint = re.search("docpeek (query-content .*)", text)[1]
    assert "Dig a" in cli(*shlex.split(hint.replace("LOCATION", site).replace("ID", name))).stdout
    assert query(content_id=name).documents[0].content == "Dig a channel."
