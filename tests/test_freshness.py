"""When a copy is used, and when the site is asked again."""

import os
import time
from urllib.parse import quote

import pytest

from helpers import (
    TINY,
    cache_files,
    codes,
    definition,
    extract,
    failure,
    names,
    packed_inventory,
    page,
    query,
    trust_loopback,
    write,
)
from servers import reply


def ebb_page(text, cache_control=None):
    headers = {"Cache-Control": cache_control} if cache_control else {}
    return reply(200, page(definition("tiny.ebb", text)), headers)


def test_a_development_server_is_asked_once_in_each_query(tiny):
    extract(tiny.url, "tiny.ebb")
    tiny.routes["/api.html"] = ebb_page("Edited.")
    assert extract(tiny.url, "tiny.ebb").content == "Edited."
    tiny.forget()
    query(tiny.url, "water in")
    assert "/objects.inv" in tiny.paths and len(tiny.paths) == len(set(tiny.paths))
    assert codes(query(tiny.url, "water in", offline=True)) == []


@pytest.mark.parametrize(
    ("directives", "seen", "is_stored"),
    [
        ("No-Cache", "Second.", True),
        ("private, no-store", "Second.", False),
        ('no-cache="Set-Cookie"', "First.", True),
    ],
)
def test_cache_control(tiny, directives, seen, is_stored):
    trust_loopback()
    for text in ("First.", "Second."):
        tiny.routes["/api.html"] = ebb_page(text, directives)
        content = extract(tiny.url, "tiny.ebb").content
    assert (content, any(seen.encode() in path.read_bytes() for path in cache_files())) == (
        seen,
        is_stored,
    )


@pytest.mark.parametrize("find", [lambda url: query(url, "tiny.flow").documents[0], None])
def test_a_page_that_has_moved_since_the_catalogue_was_cached(tiny, find):
    trust_loopback()
    query(tiny.url, "tiny.ebb")
    tiny.routes = {
        "/objects.inv": reply(200, packed_inventory("tiny.flow py:function 1 new.html#$ -")),
        "/more.html": reply(404),
        "/new.html": reply(200, page(definition("tiny.flow", "Moved."))),
    }
    assert (find(tiny.url) if find else extract(tiny.url, "tiny.flow")).content == "Moved."


@pytest.mark.parametrize("is_browsed", [False, True])
def test_an_anchor_that_is_newer_than_the_cached_page(tiny, is_browsed):
    trust_loopback()
    query(tiny.url, "tiny.ebb")
    lines = (f"tiny.{name} py:function 1 api.html#$ -" for name in ("ebb", "surge"))
    tiny.routes = {
        "/objects.inv": reply(200, packed_inventory(*lines)),
        "/api.html": reply(
            200, page(definition("tiny.ebb", "A.") + definition("tiny.surge", "B."))
        ),
    }
    if is_browsed:
        failure(extract, tiny.url, "tiny.absent")  # this renews the catalogue alone
        assert names(query(tiny.url, "tiny.surge"))[0] == "tiny.surge"
    else:
        assert extract(tiny.url, "tiny.surge").content == "B."


def test_a_page_that_is_still_missing_is_asked_for_once(tiny):
    trust_loopback()
    tiny.routes["/more.html"] = reply(404)
    for _ in range(2):
        tiny.forget()
        assert failure(extract, tiny.url, "tiny.flow").code == "missing-page"
        assert (tiny.paths.count("/objects.inv"), tiny.paths.count("/more.html")) == (1, 1)


def test_an_unchanged_development_server_is_only_asked_whether_it_has_changed(serve, tmp_path):
    folder = write(tmp_path / "site", TINY)
    web = serve(folder)
    before = query(web.url, "water in")
    web.forget()
    assert query(web.url, "water in") == before
    assert {"/objects.inv", "/more.html"} <= set(web.paths) and 200 not in web.statuses
    assert len(web.paths) == len(set(web.paths))

    write(folder, {"more.html": page(definition("tiny.flow", "Let the water in, slowly."))})
    os.utime(folder / "more.html", (time.time() + 5,) * 2)  # its date counts whole seconds
    assert query(web.url, "water in").documents[0].content == "Let the water in, slowly."
    (folder / "more.html").unlink()
    assert failure(extract, web.url, "tiny.flow").code == "missing-page"


def test_a_development_server_that_has_stopped_leaves_an_old_copy_with_a_warning(tiny):
    query(tiny.url, "tiny.ebb")
    tiny.stop()
    result = query(tiny.url, "tiny.ebb")
    assert (names(result)[0], codes(result)) == ("tiny.ebb", ["stale-cache"])


@pytest.mark.parametrize("name", ["café", "high water", "100%"])
def test_a_development_server_is_asked_about_pages_of_any_name(serve, tmp_path, name):
    link = name if name == "café" else quote(name)
    home = page(f'<h1>Tides</h1><p>See <a href="{link}.html">the ebb</a>.</p>')
    other = page("<h1>The ebb</h1><p>Barnacles cling on.</p>")
    web = serve(write(tmp_path / "site", {"index.html": home, f"{name}.html": other}))
    before = query(web.url, "barnacles")
    assert before.documents[0].content == "Barnacles cling on."
    assert query(web.url, "barnacles") == before


def test_a_development_server_is_asked_about_a_root_of_any_name(serve, tmp_path):
    write(tmp_path / "site/marée haute", TINY)
    root = serve(tmp_path / "site").url.rstrip("/") + "/marée haute/"
    assert [names(query(root, "tiny.ebb"))[0] for _ in range(2)] == ["tiny.ebb"] * 2
