"""Input past a limit is refused by that limit's name, and input below it is read."""

import zlib

import pytest

from docpeek.model import limits
from helpers import (
    INVENTORY_HEADER,
    content_id,
    definition,
    extract,
    failure,
    inventory,
    packed_inventory,
    page,
    query,
    write,
)
from servers import redirect, reply


def bomb():
    packer = zlib.compressobj(1)
    return b"".join([*(packer.compress(bytes(2**20)) for _ in range(129)), packer.flush()])


@pytest.mark.parametrize(
    ("path", "route", "limit"),
    [
        ("/objects.inv", lambda: reply(200, INVENTORY_HEADER + bomb()), limits.UNPACKED),
        ("/api.html", lambda: reply(200, bomb(), {"Content-Encoding": "gzip"}), limits.UNPACKED),
        ("/objects.inv", lambda: reply(200, headers={"Content-Length": 2**40}), limits.DOWNLOAD),
        (
            "/objects.inv",
            lambda: reply(200, INVENTORY_HEADER + zlib.compress(b"x\n" * 1_000_001)),
            limits.ENTRIES,
        ),
        ("/api.html", lambda: reply(200, page("x" * 25 * 2**20)), limits.PAGE),
        ("/api.html", lambda: reply(200, page("<div>" * 300 + "x")), limits.NESTING),
        ("/api.html", lambda: reply(200, page("<div>" * 200_000 + "x")), limits.NESTING),
        ("/api.html", lambda: reply(200, page("<nav>" + "<ul><li>" * 9000)), limits.NESTING),
        (
            "/api.html",
            lambda: reply(200, page("<table>" + '<tr><td colspan="999">x</td></tr>' * 1100)),
            limits.TABLE,
        ),
        ("*", lambda: lambda handler: redirect(f"{handler.path}x/")(handler), limits.REDIRECTS),
    ],
)
def test_a_limit_is_named_when_a_site_passes_it(tiny, path, route, limit):
    tiny.routes[path] = route()
    assert f"the {limit.name} limit" in str(failure(extract, tiny.url, "tiny.ebb"))


def test_a_limit_is_named_when_a_caller_passes_it(tiny_folder):
    write(tiny_folder, {"objects.inv": packed_inventory(f"{'a' * 60}! py:function 1 api.html -")})
    for limit, error in [
        (limits.TERM, failure(query, tiny_folder, "x" * 2001)),
        (limits.CONTENT_ID, failure(query, tiny_folder, content_id=content_id("x" * 8000))),
        (
            limits.PATTERN_REPEATS,
            failure(inventory, tiny_folder, "(a{999}){999}", match_mode="pattern"),
        ),
        (
            limits.PATTERN_TIME,
            failure(inventory, tiny_folder, r"^(a|aa)+\1$", match_mode="pattern"),
        ),
    ]:
        assert f"the {limit.name} limit" in str(error)


@pytest.mark.parametrize(
    "piece",
    ["<p>a", "<li><a name=x>a", "<svg><path/></svg><br>", "<p><span>a</p><script>'<i>'</script>"],
)
def test_tags_that_need_no_closing_are_no_nesting(tiny_folder, piece):
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", "Out.") + piece * 4100)})
    assert extract(tiny_folder, "tiny.ebb").content == "Out."
