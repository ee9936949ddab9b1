"""Whole sites kept on disk."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import time
import zlib

import pytest

from docpeek.storage.integrity import seal
from helpers import (
    COMMAND,
    cli,
    cli_json,
    codes,
    configure,
    definition,
    index_file,
    names,
    packed_inventory,
    page,
    query,
    write,
)
from servers import redirect, reply


@pytest.mark.parametrize("name", ["sphinx-pydata", "mkdocs-material", "rustdoc"])
def test_an_indexed_site_answers_with_its_server_and_the_cache_gone(web, site, name):
    root = site(name)
    web.routes["/short/"] = redirect(f"{root}/")
    live = query(content_id=query(root, "one measuring post").documents[0].content_id).documents[0]
    cli("index", f"{web.url}/short")
    cli("cache", "clear")
    web.stop()
    result = query(f"{web.url}/short", "one measuring post")
    assert (result.documents[0].content_id, result.sites[0].coverage, codes(result)) == (
        live.content_id,
        "full",
        [],
    )
    assert query(content_id=live.content_id).documents[0] == live
    assert query(live.url).documents[0].content == live.content


def test_an_index_widens_the_search(site):
    cli("index", site("rustdoc"))
    assert names(query(site("rustdoc"), "is_wet"))[0] == "tide_pool::Sensor::is_wet"


@pytest.fixture
def large(serve, tmp_path):
    files = {
        f"p{n}.html": page(f"<h1>P{n}</h1>" + definition(f"f{n}", f"Holds creature{n}."))
        for n in range(60)
    }
    files["objects.inv"] = packed_inventory(
        *(f"f{n} py:function 1 p{n}.html#$ -" for n in range(60))
    )
    return serve(write(tmp_path / "large", files | {"index.html": page("<h1>Large</h1>")}))


def test_a_second_run_fetches_only_what_changed(large):
    assert "60 pages (60 new or changed)" in cli("index", large.url).stdout
    large.routes = {
        "/p1.html": reply(200, page(definition("f1", "Holds a walrus."))),
        "/p3.html": reply(500),
    }
    large.forget()
    assert "60 pages (1 new or changed)" in cli("index", large.url).stdout
    assert large.statuses.count(200) == 1
    assert [names(query(large.url, term))[:1] for term in ("walrus", "creature3")] == [
        ["f1"],
        ["f3"],
    ]


def test_an_interrupted_run_resumes_and_queries_work_meanwhile(large):
    large.routes["/p9.html"] = large.stall
    process = subprocess.Popen([*COMMAND, "index", large.url])
    while len(set(large.paths)) < 63 and process.poll() is None:
        time.sleep(0.05)
    assert "Another process" in cli("index", large.url, status=1).stderr
    assert names(query(large.url, "f7"))[0] == "f7"
    process.kill()
    process.wait()
    large.routes.clear()
    large.forget()
    assert "60 pages" in cli("index", large.url).stdout
    assert sum(path.startswith("/p") for path in large.paths) < 20


def test_robots_txt_is_obeyed(tiny, tiny_folder):
    write(tiny_folder, {"robots.txt": "User-agent: docpeek\nDisallow: /more"})
    assert "robots" in cli("index", tiny.url).stderr
    assert "/more.html" not in tiny.paths
    assert query(tiny.url, "water").sites[0].coverage == "partial"


def test_a_changed_folder_is_not_answered_from_its_old_index(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": "# Crabs\n\nThey walk."})
    cli("index", folder)
    write(folder, {"a.md": "# Crabs\n\nThey swim."})
    result = query(folder, "crabs")
    assert (result.documents[0].content, codes(result)) == ("They swim.", ["outdated-index"])


def test_an_index_outlasts_the_caches_limit_and_can_be_removed(tiny):
    configure("cache-megabytes = 0")
    cli("index", tiny.url)
    assert [site["location"] for site in cli_json("cache", "list")["indexed"]] == [tiny.url]
    cli("index", "--remove", tiny.url)
    assert cli_json("cache", "list")["indexed"] == []


def test_a_damaged_index_is_passed_over_and_rebuilt(tiny):
    cli("index", tiny.url)
    index_file().write_bytes(index_file().read_bytes()[:5000])
    assert (names(result := query(tiny.url, "ebb"))[0], codes(result)) == (
        "tiny.ebb",
        ["unusable-index"],
    )
    cli("index", tiny.url)
    assert codes(query(tiny.url, "ebb")) == []


def test_a_newer_index_is_never_overwritten(tiny):
    cli("index", tiny.url)
    database = sqlite3.connect(index_file())
    database.execute("PRAGMA user_version = 99")
    database.close()
    before = index_file().read_bytes()
    assert "Upgrade" in cli("index", tiny.url, status=1).stderr
    assert index_file().read_bytes() == before


def test_a_page_that_the_index_lacks_is_no_absence_of_matches(large):
    large.routes["/p3.html"] = reply(500)
    cli("index", large.url)
    assert codes(query(large.url, "zebra crossing")) == ["partial-index"]


def test_an_edited_page_outdates_its_folders_index(tiny_folder):
    cli("index", tiny_folder)
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", "Holds a giraffe."))})
    result = query(tiny_folder, "giraffe")
    assert (names(result), codes(result)) == (["tiny.ebb"], ["outdated-index"])
    shutil.rmtree(tiny_folder)
    cli("index", "--remove", tiny_folder)


def test_another_processor_converts_every_page_again(tiny_folder):
    cli("index", tiny_folder, "--processor", "html")
    assert "2 pages (2 new or changed)" in cli("index", tiny_folder, "--processor", "sphinx").stdout
    assert query(tiny_folder, "tiny.ebb").documents[0].signature == "tiny.ebb()"


def test_a_record_may_gain_and_lose_fields(tiny_folder):
    """As if another version had stored no `citations`, and a field that this one lacks."""
    cli("index", tiny_folder)
    before = query(tiny_folder, "water out")
    with contextlib.closing(sqlite3.connect(index_file())) as database, database:
        change = "json_set(json_remove(features, '$.citations'), '$.colour', 'blue')"
        database.execute(f"UPDATE units SET features = {change}")
        for key, packed in database.execute("SELECT key, content FROM pages").fetchall():
            content = json.loads(zlib.decompress(packed))
            for table in (content["units"], content["entries"]):
                table["fields"] = ["colour", *table["fields"][:-1]]
                table["rows"] = [["blue", *row[:-1]] for row in table["rows"]]
            packed = zlib.compress(json.dumps(content).encode())
            database.execute("UPDATE pages SET content = ? WHERE key = ?", (packed, key))
    seal(index_file())
    assert (query(tiny_folder, "water out"), names(before)[0]) == (before, "tiny.ebb")
