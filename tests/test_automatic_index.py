"""The index that docpeek keeps of a folder or a package by itself.

A slow machine is a clock that the test moves, so that no outcome depends on this one's speed.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from docpeek.fetching import computing
from docpeek.indexing import updating
from docpeek.operations.runtime import CallerContext, on_behalf_of
from docpeek.sites.conversion import FetchedPage
from helpers import (
    COMMAND,
    TINY,
    cache_files,
    cli,
    cli_json,
    codes,
    configure,
    failure,
    names,
    query,
    write,
)
from packages import install_python

CRABS = {f"{n}.md": f"# Crab {n}\n\nIt walks{' far' * (n % 7)}." for n in range(40)}
# Enough text for the workers to take over
SHORES = {f"{n}.md": f"# Shore {n}\n\n{'Sand and weed. ' * 2000}A limpet{n}." for n in range(24)}


@pytest.fixture
def converted(monkeypatch):
    """The pages that this process converts, each of which takes `seconds` by the clock."""

    class Log(list):
        seconds = 0

    log, convert, now = Log(), FetchedPage.convert, [0]

    def slowly(page):
        log.append(page.place)
        done = convert(page)
        now[0] += log.seconds
        return done

    configure("deadline-seconds = 100")
    monkeypatch.setattr(FetchedPage, "convert", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return log


def indexes():
    return [path for path in cache_files() if path.suffix == ".index"]


def test_a_manual_is_searched_whole_though_no_title_hints_at_the_answer(tmp_path):
    files = {
        f"c{n}.html": f"<h1>Chapter {n}</h1><p>The gauge of station {n}.</p>" for n in range(60)
    }
    files["c47.html"] += "<p>Barnacles are scraped off with a blade.</p>"
    files["index.html"] = "".join(f'<p><a href="{path}">Chapter</a></p>' for path in files)
    result = query(write(tmp_path / "manual", files), "scrape barnacles off")
    assert (result.documents[0].url[-8:], result.sites[0].coverage) == ("c47.html", "full")


def test_only_what_has_changed_is_read_again(tmp_path, converted):
    folder = write(tmp_path / "docs", CRABS)
    query(folder, "crab walks")
    converted.clear()
    assert query(folder, "walks far").documents and not converted
    write(folder, {"3.md": "# Crab 3\n\nIt swims.", "new.md": "# Eel\n\nIt swims too."})
    (folder / "5.md").unlink()
    assert sorted(names(query(folder, "it swims"))) == ["Crab 3", "Eel"]
    assert sorted(converted) == ["3.md", "new.md"]
    assert "Crab 5" not in names(query(folder, "crab 5"))


def test_an_answer_does_not_depend_on_how_the_index_came_about(tmp_path):
    folder = write(tmp_path / "docs", {"0.md": "# Old\n\nA crab walks far, and far."})
    for path in reversed(CRABS):
        query(folder, "crab walks")
        write(folder, {path: CRABS[path]})
    grown = query(folder, "crab walks far")
    cli("cache", "clear")
    assert query(folder, "crab walks far") == grown


def test_an_unfinished_index_answers_and_the_next_call_goes_on(tmp_path, converted):
    folder, converted.seconds = write(tmp_path / "docs", CRABS), 6.1
    results = [query(folder, "crab walks") for _ in range(3)]
    assert all(result.documents for result in results)
    assert [result.sites[0].coverage for result in results] == ["partial", "partial", "full"]
    assert [codes(result) for result in results] == [["timeout"], ["timeout"], []]
    assert [r.warnings[0].message[:12] for r in results[:2]] == ["26 of the 40", "12 of the 40"]
    assert len(converted) == len(CRABS) + 2  # each of two calls gave up on one page


def test_where_time_is_short_the_pages_with_the_words_go_first(tmp_path, converted, monkeypatch):
    folder = write(tmp_path / "docs", CRABS | {"z.md": f"# Limpet\n\n{'It clings. ' * 20}"})
    monkeypatch.setattr(updating, "_SURE_BYTES_PER_SECOND", 1)
    converted.seconds = 20
    result = query(folder, "limpets cling")
    assert (names(result), result.sites[0].coverage) == (["Limpet"], "partial")


def test_a_page_that_is_out_of_date_is_never_shown(tmp_path, converted):
    query(folder := write(tmp_path / "docs", CRABS), "crab walks")
    write(folder, dict.fromkeys(CRABS, "# Eel\n\nIt swims."))
    converted.seconds = 20
    result = query(folder, "crab walks")
    assert (names(result), codes(result)) == ([], ["timeout"])


def test_pages_that_are_only_slow_to_fetch_are_kept_for_the_next_call(tmp_path, monkeypatch):
    query(folder := write(tmp_path / "docs", CRABS), "crab walks")
    write(folder, CRABS)  # so each is fetched again, and none need be converted
    fetch, now = updating.fetch_page, [0]

    def slowly(*arguments):
        done = fetch(*arguments)
        now[0] += 6
        return done

    configure("deadline-seconds = 100")
    monkeypatch.setattr(updating, "fetch_page", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    results = [query(folder, "crab walks") for _ in range(3)]
    assert all(result.documents for result in results)
    assert [result.sites[0].coverage for result in results] == ["partial", "partial", "full"]


def test_a_package_too_large_for_one_call_answers_from_its_outer_modules(monkeypatch):
    files = {f"reef/deep/m{n}.py": f'def dive{n}():\n    """Sink a buoy{n}."""' for n in range(9)}
    files |= {
        "reef/__init__.py": 'def float_():\n    """Sink no buoy."""',
        "reef/deep/__init__.py": "",
    }
    install_python("reef", files)
    call, now = computing._call, [0]

    def slowly(*arguments):
        now[0] += 7
        return call(*arguments)

    configure("deadline-seconds = 100")
    monkeypatch.setattr(computing, "_call", slowly)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    first, *_, last = (query("installed:reef", "sink a buoy 8") for _ in range(3))
    assert (first.sites[0].coverage, codes(first)[0]) == ("partial", "timeout")
    assert "reef.float_" in names(first) and "reef.deep.m8.dive8" not in names(first)
    assert (last.sites[0].coverage, codes(last), names(last)[0]) == (
        "full",
        [],
        "reef.deep.m8.dive8",
    )


def test_a_name_behind_many_wildcards_parses_only_the_modules_that_may_give_it(monkeypatch):
    code = 'from .m0 import Boat0\n__all__ = ["Boat{0}"]\nclass Boat{0}:\n  def row(self): "Pull."'
    files = {f"reef/m{n}.py": code.format(n) for n in range(1, 20)}
    files["reef/m0.py"] = 'class Boat0:\n  def row(self): "Push."'
    files["reef/__init__.py"] = "\n".join(f"from .m{n} import *" for n in range(20))
    install_python("reef", files)
    parsed, compute = set(), computing.computed

    def noting(fetcher, function, arguments):
        parsed.add(arguments[0])
        return compute(fetcher, function, arguments)

    monkeypatch.setattr(computing, "computed", noting)
    assert query("installed:reef", "reef.Boat0.row").documents[0].content == "Push."
    assert {name for name in parsed if "reef." in name} == {"reef.m0"}
    assert names(query("installed:reef", "push"))[0] == "reef.Boat0.row"


def test_a_name_is_read_without_the_neighbours_in_its_module():
    code = 'def moor():\n  "Tie up."\ndef unmoor():\n  "Undo what reef.moor did."\n'
    install_python("reef", {"reef/__init__.py": code})
    assert names(query("installed:reef", "reef.moor")) == ["reef.moor"]


def test_an_exact_name_makes_no_index(tmp_path, converted):
    install_python("reef", {"reef/__init__.py": 'def dive():\n    """Sink."""'})
    notes = write(tmp_path / "notes", CRABS | {"api.md": "# API\n\n## `reef.dive`\n\nSink."})
    site = write(tmp_path / "site", TINY)
    for place, name in [("installed:reef", "reef.dive"), (notes, "reef.dive"), (site, "tiny.ebb")]:
        assert names(query(place, name))[0] == name
    assert converted == ["reef", "api.md", "api.html"] and not indexes()


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"x" + data])
def test_a_damaged_index_only_costs_time(tmp_path, damage):
    whole = query(folder := write(tmp_path / "docs", CRABS), "crab walks")
    (path,) = indexes()
    path.write_bytes(damage(path.read_bytes()))
    assert [query(folder, "crab walks") for _ in range(2)] == [whole] * 2


def test_so_does_damage_that_only_a_later_step_meets(tmp_path):
    whole = query(folder := write(tmp_path / "docs", CRABS), "crab walks")
    (path,) = indexes()
    sound = path.read_bytes()
    for start in range(0, len(sound), 4096):
        path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        assert query(folder, "crab walks") == whole


def test_several_processes_make_one_index_together(tmp_path):
    command = [*COMMAND, "search", write(tmp_path / "docs", SHORES), "a limpet23"]
    askers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    (answer,) = {each.communicate()[0] for each in askers}
    assert answer.startswith("## 1. Shore 23") and "Warning" not in answer


def test_it_is_listed_and_cleared_with_the_cache(tmp_path):
    query(folder := write(tmp_path / "docs", CRABS), "crab walks")
    listing = cli_json("cache", "list")
    assert [site["location"] for site in listing["cached"]] == [folder.as_uri()]
    assert listing["cached"][0]["bytes"] > indexes()[0].stat().st_size and not listing["indexed"]
    cli("cache", "clear", folder)
    assert not cache_files()


def test_a_folder_of_empty_documents_is_an_error(tmp_path):
    assert failure(query, write(tmp_path / "docs", {"a.md": ""}), "crab").code == "no-content"


def test_progress_is_reported(tmp_path):
    folder, said = write(tmp_path / "docs", CRABS), []
    with on_behalf_of(CallerContext(progress=said.append)):
        query(folder, "crab walks")
    assert f"Indexing {folder.as_uri()}: 40 of 40 pages" in said


def test_workers_run_neither_the_callers_script_nor_the_projects_code(tmp_path):
    folder = write(tmp_path / "docs", SHORES)
    trap = "open('ran', 'w').close()"
    write(Path.cwd(), {f"{name}.py": trap for name in ("pickle", "queue", "signal", "docpeek")})
    script = f"""
import asyncio, docpeek
print(asyncio.run(docpeek.query_content({str(folder)!r}, "a limpet23")).documents[0].name)
"""
    command = [sys.executable, write(tmp_path / "tools", {"ask.py": script}) / "ask.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr, os.path.exists("ran")) == ("Shore 23\n", "", False)
