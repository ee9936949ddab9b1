"""The cache saves time, and never changes or loses an answer."""

import asyncio
import errno
import json
import os
import subprocess
import time

import pytest

import docpeek
from helpers import (
    COMMAND,
    cache_files,
    cli,
    cli_json,
    codes,
    compare,
    configure,
    definition,
    exists,
    extract,
    failure,
    names,
    page,
    query,
    trust_loopback,
    write,
)
from packages import install_python
from servers import reply


def test_a_warm_query_makes_no_request(web, furo):
    trust_loopback()
    cold = [cli_json("query-content", furo, term) for term in ("connect", "leave the rocks")]
    web.forget()
    assert [
        cli_json("query-content", furo, term) for term in ("connect", "leave the rocks")
    ] == cold
    assert web.requests == []


def test_a_name_needs_only_its_own_page(web, furo):
    query(furo, "tidepool.connect")
    assert web.paths == [f"/sphinx-furo/{path}" for path in ("", "objects.inv", "api.html")]


def test_revalidation_by_date_and_by_etag(tiny):
    configure("cache-fresh-seconds = 0")
    version = ["one"]

    def tagged(handler):
        is_known = handler.headers["If-None-Match"] == version[0]
        reply(
            304 if is_known else 200,
            "" if is_known else page(definition("tiny.ebb", version[0])),
            {"ETag": version[0]},
        )(handler)

    tiny.routes["/api.html"] = tagged
    assert extract(tiny.url, "tiny.ebb").content == "one"
    tiny.forget()
    assert extract(tiny.url, "tiny.ebb").content == "one"
    assert tiny.statuses == [304, 304, 304]
    version[0] = "two"
    assert extract(tiny.url, "tiny.ebb").content == "two"


def test_refresh_and_offline(tiny):
    trust_loopback()
    assert failure(query, tiny.url, "ebb", offline=True).code == "offline"
    assert tiny.requests == []
    extract(tiny.url, "tiny.ebb")
    tiny.routes["/api.html"] = reply(200, page(definition("tiny.ebb", "New.")))
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."
    assert extract(tiny.url, "tiny.ebb", refresh=True).content == "New."
    configure("cache-fresh-seconds = 0")
    tiny.forget()
    assert extract(tiny.url, "tiny.ebb", offline=True).content == "New."
    assert tiny.requests == []


def test_a_folder_is_read_again_when_it_changes(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": "# Crabs\n\nThey walk."})
    assert query(folder, "crabs").documents[0].content == "They walk."
    write(folder, {"a.md": "# Crabs\n\nThey swim.", "b.md": "# Weed\n\nSlippery."})
    assert query(folder, "crabs").documents[0].content == "They swim."
    assert names(query(folder, "slippery")) == ["Weed"]


@pytest.fixture(params=["just made", "old", "old, and kept so"])
def change(request, monkeypatch):
    """A function that adds or removes a file, in a folder of some age."""
    if request.param != "just made":
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 60)

    def change(path, text):
        before = path.parent.stat()
        path.write_text(text) if text else path.unlink()
        if request.param == "old, and kept so":  # as rsync and tar leave it
            os.utime(path.parent, ns=(before.st_atime_ns, before.st_mtime_ns))

    return change


def test_a_process_sees_a_file_come_and_go_in_a_folder_that_it_has_listed(tmp_path, change):
    folder = write(tmp_path / "docs", {"shore/a.md": "# Crabs\n\nSlippery when wet."})
    assert names(query(folder, "slippery")) == ["Crabs"]
    change(folder / "shore/b.md", "# Weed\n\nSlippery.")
    assert sorted(names(query(folder, "slippery"))) == ["Crabs", "Weed"]
    change(folder / "shore/a.md", None)
    assert (names(result := query(folder, "slippery")), codes(result)) == (["Weed"], [])


def test_so_it_does_a_module_of_a_package(change):
    module = install_python("reef", {"reef/__init__.py": "def ebb(): ..."}) / "reef/deep.py"
    assert exists("installed:reef", "reef.deep") == [False]
    change(module, "def dive(): ...")
    assert exists("installed:reef", "reef.deep") == [True]
    change(module, None)
    assert exists("installed:reef", "reef.deep") == [False]


def test_single_files_of_one_remote_folder_stay_apart(serve, tmp_path):
    web = serve(write(tmp_path / "docs", {"a.md": "# Crabs\n\nWalk.", "b.md": "# Weed\n\nSlips."}))
    first, second = f"{web.url}/a.md", f"{web.url}/b.md"
    result = compare(first, second)
    assert [item.name for item in (*result.unlisted, *result.added)] == ["Crabs", "Weed"]
    cli("index", first)
    assert names(query(second, "slips")) == ["Weed"]


def test_a_link_follows_a_folder_that_was_made_since(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": "# Crabs\n\nSee [more](/guide/b)."})
    assert "/docs/guide/b)" in query(folder / "a.md").documents[0].content
    write(folder, {"guide/b.md": "# More"})
    assert "/docs/guide/b.md" in query(folder / "a.md").documents[0].content


def test_a_stale_copy_answers_when_the_site_is_down(tiny):
    query(tiny.url, "tiny.ebb")
    configure("cache-fresh-seconds = 0")
    tiny.stop()
    result = query(tiny.url, "tiny.ebb")
    assert (names(result)[0], codes(result)) == ("tiny.ebb", ["stale-cache"])
    assert "seconds old" in result.warnings[0].message


def test_list_and_clear(tiny, furo):
    query(tiny.url, "tiny.ebb"), query(furo, "connect")
    assert {site["location"] for site in cli_json("cache", "list")["cached"]} == {tiny.url, furo}
    cli("cache", "clear", furo)
    assert tiny.url in cli("cache", "list").stdout and furo not in cli("cache", "list").stdout
    cli("cache", "clear")
    assert cache_files() == []


def test_the_least_recently_used_is_evicted(serve, tmp_path):
    files = {f"{n}.html": page(f"<h1>T</h1><p>{n}</p><!--{'x' * 100_000}-->") for n in range(12)}
    web = serve(write(tmp_path / "site", files))
    trust_loopback("cache-megabytes = 0.6")
    for n in range(1, 12):
        query(f"{web.url}/0.html"), query(f"{web.url}/{n}.html")
    assert sum(path.stat().st_size for path in cache_files()) <= 0.6 * 2**20
    assert web.paths.count("/0.html") == 1
    assert query(f"{web.url}/1.html").documents[0].content == "1"
    assert web.paths.count("/1.html") == 2


def test_an_index_in_use_pushes_nothing_out_of_a_small_cache(tiny, tmp_path):
    trust_loopback("cache-megabytes = 0.2")
    query(tiny.url, "tiny.ebb")
    words = " ".join(f"limpet{n}" for n in range(20_000))
    query(write(tmp_path / "docs", {"a.md": f"# Shore\n\nCrabs walk. {words}"}), "crabs walk")
    assert max(path.stat().st_size for path in cache_files()) > 0.2 * 2**20
    tiny.forget()
    cli("query-content", tiny.url, "tiny.flow")  # a new process first makes room for what it writes
    cli("query-content", tiny.url, "tiny.ebb")
    assert tiny.paths == ["/more.html"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + b"X" + data[-8:],
        lambda data: b"SQLite format 3\0" + data,
    ],
    ids=["empty", "cut", "one byte", "another format"],
)
def test_damaged_files_are_rebuilt(tiny, damage):
    right = query(tiny.url, "tiny.ebb").render_as_json()
    for path in cache_files():
        path.write_bytes(damage(path.read_bytes()))
    assert cli_json("query-content", tiny.url, "tiny.ebb") == right


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_refuses_writes_only_costs_time(tiny, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "replace", refuse)
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."
    assert cache_files() == []


def test_a_cache_folder_that_cannot_exist(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(write(tmp_path, {"file": ""}) / "file"))
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."


def test_eight_processes_at_once_and_one_killed_as_it_writes(furo):
    command = [*COMMAND, "query-content", furo, "leave the rocks", "--format", "json"]
    victim = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while not cache_files() and victim.poll() is None:
        time.sleep(0.001)
    victim.kill()
    victim.wait()
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(8)]
    answers = [json.loads(process.communicate()[0]) for process in processes]
    assert answers == [query(furo, "leave the rocks", refresh=True).render_as_json()] * 8


def test_simultaneous_cold_queries_fetch_each_url_once(web, furo):
    trust_loopback()

    async def together():
        return await asyncio.gather(
            *(docpeek.query_content(furo, term) for term in ["connect", "leave the rocks"] * 10)
        )

    assert all(result.documents for result in asyncio.run(together()))
    assert len(web.paths) == len(set(web.paths))


def test_a_page_that_is_one_querys_location_and_anothers_answer_is_fetched_once(tiny):
    trust_loopback()
    query(tiny.url, "tiny.ebb")
    tiny.routes["/more.html"] = lambda handler: (time.sleep(1), handler.serve_file())

    async def together():
        locations = (tiny.url, f"{tiny.url}/more.html")
        return await asyncio.gather(*(docpeek.query_content(at, "tiny.flow") for at in locations))

    assert all(result.documents for result in asyncio.run(together()))
    assert tiny.paths.count("/more.html") == 1
