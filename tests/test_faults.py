"""A site that misbehaves gets the right answer or a true message, never an empty success."""

import asyncio
import gzip
import ssl
import time

import pytest
import trustme

import docpeek
from helpers import (
    INVENTORY_HEADER,
    TINY,
    codes,
    configure,
    content_id,
    extract,
    failure,
    inventory,
    names,
    packed_inventory,
    query,
    write,
)
from servers import cut_short, once, redirect, reply

SEARCH_INDEX = (
    'Search.setIndex({"docnames":["api"],"titles":["API"],"objects":{"tiny":[[0,0,1,"","ebb"]]},'
    '"objnames":{"0":["py","function","f"]},"terms":{"water":0}})'
)


@pytest.mark.parametrize(
    ("route", "code", "said"),
    [
        (reply(404), "not-found", "HTTP 404"),
        (reply(403), "refused", "HTTP 403"),
        (reply(429, headers={"Retry-After": 120}), "rate-limited", "in 120 s"),
        (
            reply(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
            "server-error",
            "HTTP 503",
        ),
        (reply(500), "server-error", "HTTP 500"),
        (reply(403, headers={"cf-mitigated": "challenge"}), "bot-challenge", "Download the site"),
        (reply(429, headers={"cf-mitigated": "challenge"}), "bot-challenge", "only browsers"),
        (
            reply(200, b"%PDF", {"Content-Type": "application/pdf"}),
            "not-documentation",
            "application/pdf",
        ),
        (reply(200, "<html><body>It works!</body></html>"), "not-documentation", "no text"),
        (cut_short, "connection-lost", "broke off"),
        (redirect("/"), "redirect-loop", "loop"),
        (redirect("file:///etc/passwd"), "bad-redirect", "not a web page"),
        (
            reply(200, '<html><meta http-equiv="refresh" content="0;url=file:///etc/passwd">'),
            "bad-redirect",
            "a file",
        ),
    ],
)
def test_each_failure_has_its_own_message(tiny, route, code, said):
    tiny.routes["*"] = route
    error = failure(query, tiny.url, "ebb")
    assert (error.code, tiny.url in str(error), said in str(error)) == (code, True, True)


def test_a_closed_port_and_an_unknown_host(tiny):
    tiny.stop()
    assert failure(query, tiny.url, "ebb").code == "unreachable"
    assert "host name is unknown" in str(failure(query, "https://docs.invalid/", "ebb"))


@pytest.mark.parametrize("fault", ["stall", "drip"])
def test_the_deadline_ends_a_wait_and_keeps_what_came(tiny, fault):
    query(tiny.url, "tiny.ebb")
    configure("deadline-seconds = 0.7")
    tiny.routes["/more.html"] = getattr(tiny, fault)
    result = query(tiny.url, "let the water")
    assert (names(result)[0], codes(result), result.sites[0].coverage) == (
        "tiny.ebb",
        ["timeout"],
        "partial",
    )
    assert failure(extract, tiny.url, "tiny.flow").code == "timeout"


@pytest.mark.parametrize("route", [reply(429, headers={"Retry-After": 1}), reply(503), cut_short])
def test_a_passing_fault_is_retried(tiny, route):
    tiny.routes["/objects.inv"] = once(route)
    assert codes(result := query(tiny.url, "ebb")) == []
    assert names(result)[0] == "tiny.ebb"


def test_a_retry_waits_as_long_as_the_site_asks(tiny):
    times, answer = [], once(reply(429, headers={"Retry-After": 1}))
    tiny.routes["/objects.inv"] = lambda handler: (times.append(time.monotonic()), answer(handler))
    query(tiny.url, "ebb")
    assert times[1] - times[0] >= 1  # a slow machine can only make this more true


def test_a_failed_page_is_no_absence_of_matches_and_is_not_cached(tiny):
    tiny.routes["/more.html"] = reply(500)
    assert codes(query(tiny.url, "zebra crossing")) == ["server-error"]
    assert failure(query, tiny.url, "tiny.flow").code == "server-error"
    tiny.routes.clear()
    assert names(query(tiny.url, "tiny.flow"))[0] == "tiny.flow"


def test_requests_say_who_we_are_and_ask_for_html(tiny):
    query(tiny.url, "ebb")
    assert all(
        h["User-Agent"].startswith("docpeek/") and h["Accept"].startswith("text/html")
        for _, h in tiny.requests
    )


def test_certificates(serve, tiny_folder, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    assert failure(query, serve(tiny_folder, context).url, "ebb").code == "bad-certificate"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    url = serve(tiny_folder, context).url
    assert names(query(url.replace("127.0.0.1", "localhost"), "ebb"))[0] == "tiny.ebb"
    assert failure(query, url, "ebb").code == "bad-certificate"


@pytest.mark.parametrize("body", ["", "<!DOCTYPE html><html><body>Not found</body></html>"])
def test_a_page_in_place_of_an_index_counts_as_absent(tiny, tiny_folder, body):
    write(tiny_folder, {"searchindex.js": SEARCH_INDEX})
    tiny.routes["/objects.inv"] = reply(200, body)
    assert names(inventory(tiny.url, "ebb")) == ["tiny.ebb"]


@pytest.mark.parametrize(
    "data",
    [
        packed_inventory(
            "tiny.ebb py:function 1 api.html#$ -",
            header=b"\xef\xbb\xbf" + INVENTORY_HEADER.replace(b"\n", b"\r\n"),
        ),
        packed_inventory(
            "tiny.ebb py:function 1 api.html#$ -",
            header=INVENTORY_HEADER.replace(b"# The", b"\n# Extra\n# The"),
        ),
        packed_inventory("tiny.ebb py:function 1 api.html#$"),
        b"# Sphinx inventory version 1\n# Project: Tiny\n# Version: 1\n"
        b"tiny.ebb function api.html\n",
        gzip.compress(TINY["objects.inv"]),
    ],
    ids=["BOM and CRLF", "extra lines", "no display", "version 1", "gzipped"],
)
def test_odd_inventories_are_read(tiny_folder, data):
    write(tiny_folder, {"objects.inv": data})
    assert extract(tiny_folder, "tiny.ebb").content == "Let the water out."


def test_a_bad_line_costs_only_itself(tiny_folder):
    lines = [
        "a py:function 1 api.html#a",
        "b py:function 1 api.html#b A title that is",
        "wrapped here",
        " std:label -1 api.html#nameless -",
        "at 10:30 5 things std:term -1 api.html#c -",
        "x = 0 y std:term -1 api.html#d -",
        "up py:function 1 ../outside.html -",
        "far py:function 1 https://other.example/x.html -",
        "rooted py:function 1 /etc/passwd -",
    ]
    write(tiny_folder, {"objects.inv": packed_inventory(*lines)})
    result = inventory(tiny_folder)
    assert names(result) == ["a", "b", "at 10:30 5 things", "x = 0 y"]
    assert [warning.message[:7] for warning in result.warnings] == ["2 lines", "3 entri"]
    assert inventory(tiny_folder).warnings == result.warnings


def test_a_truncated_inventory_fails_and_is_not_cached(tiny):
    tiny.routes["/objects.inv"] = once(
        reply(200, TINY["objects.inv"][:-6], {"Content-Type": "text/plain"})
    )
    assert "truncated" in str(failure(query, tiny.url, "ebb"))
    assert names(query(tiny.url, "ebb"))[0] == "tiny.ebb"


def test_a_damaged_search_index_is_a_warning(tiny, tiny_folder):
    write(tiny_folder, {"searchindex.js": SEARCH_INDEX})
    tiny.routes["/searchindex.js"] = once(reply(200, SEARCH_INDEX[:60]))
    assert codes(result := query(tiny.url, "water out")) == ["damaged-data"]
    assert names(result)[0] == "tiny.ebb"
    assert codes(query(tiny.url, "water out")) == []


def test_gzip_in_transfer_and_on_disk(tiny, tiny_folder):
    packed = gzip.compress(TINY["api.html"].encode())
    tiny.routes["/api.html"] = reply(200, packed, {"Content-Encoding": "gzip"})
    (tiny_folder / "api.html").unlink()
    write(tiny_folder, {"api.html.gz": packed})
    assert {extract(location, "tiny.ebb").content for location in (tiny.url, tiny_folder)} == {
        "Let the water out."
    }


def test_redirect_pages_keep_the_fragment(tiny, tiny_folder):
    refresh = '<html><meta http-equiv="refresh" content="0; url={}"></html>'
    write(
        tiny_folder,
        {
            "api.html": refresh.format("moved.html"),
            "moved.html": TINY["api.html"],
            "more.html": refresh.format("more.html"),
        },
    )
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."
    assert "redirect limit" in str(failure(extract, tiny.url, "tiny.flow"))


def test_a_moved_inventory_moves_the_root_only_with_its_pages(serve, tiny, tmp_path):
    old = serve(tmp_path / "nothing")
    old.routes["/objects.inv"] = redirect(f"{tiny.url}/objects.inv")
    assert query(old.url, "ebb").location == tiny.url
    pages = serve(write(tmp_path / "pages", {"api.html": TINY["api.html"]}))
    tiny.routes["/static/objects.inv"] = reply(200, TINY["objects.inv"])
    pages.routes = {"/": reply(403), "/objects.inv": redirect(f"{tiny.url}/static/objects.inv")}
    assert query(pages.url, "tiny.ebb").location == pages.url


def test_a_deep_page_without_signs_finds_the_inventory_above(tiny, tiny_folder):
    body = (
        '<html><body><h1>Deep<a class="headerlink" href="#x">¶</a></h1><p>Text.</p></body></html>'
    )
    write(
        tiny_folder,
        {
            "a/b/deep.html": body,
            "objects.inv": packed_inventory("a/b/deep std:doc -1 a/b/deep.html Deep"),
        },
    )
    assert query(f"{tiny.url}/a/b/deep.html").location == tiny.url


def test_a_short_file_is_read_though_a_short_remote_page_is_not(serve, tmp_path):
    folder = write(tmp_path / "short", {"index.html": "<html><h1>Tides</h1><p>Twice a day."})
    assert query(folder / "index.html").documents[0].content == "Twice a day."
    assert failure(query, serve(folder).url).code == "not-documentation"


def test_a_missing_page_or_anchor_fails_that_entry_alone(tiny_folder):
    lines = [
        f"{name}.ebb py:function 1 {file}.html#$ -"
        for name, file in [("tiny", "api"), ("gone", "gone"), ("lost", "api")]
    ]
    result = query(write(tiny_folder, {"objects.inv": packed_inventory(*lines)}), "ebb")
    assert (names(result)[0], sorted(codes(result))) == (
        "tiny.ebb",
        ["missing-anchor", "missing-page"],
    )


@pytest.mark.parametrize("path", ["/", "/api.html", "/objects.inv"])
def test_a_bad_answer_with_status_200_never_displaces_a_good_copy(tiny, path):
    bad = reply(
        200, TINY["objects.inv"][:-6] if "inv" in path else "<html><body>Maintenance</body></html>"
    )
    tiny.routes = {path: bad} if path != "/" else {"*": bad}
    failure(extract, tiny.url, "tiny.ebb")
    routes, tiny.routes = tiny.routes, {}
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."
    configure("cache-fresh-seconds = 0")
    tiny.routes = routes
    result = query(tiny.url, content_id=content_id("tiny.ebb"))
    assert (result.documents[0].content, codes(result)) == ("Let the water out.", ["stale-cache"])


def test_a_name_is_not_denied_when_its_source_failed(tiny, tiny_folder):
    tiny.routes["/objects.inv"] = reply(403)
    for location, also in [(tiny.url, []), (tiny_folder, [f"{tiny.url}/gone/"])]:
        assert (
            inventory(location, "other.name", match_mode="exact", also=also).checks[0].exists
            is None
        )
    assert (
        failure(lambda: asyncio.run(docpeek.compare(str(tiny_folder), tiny.url))).code == "refused"
    )
