"""An index never loses or mixes content unseen."""

import contextlib
import json
import os
import random
import shutil
import sqlite3
import subprocess
import time

import pytest

from docpeek.storage.integrity import seal
from helpers import (
    COMMAND,
    REPOSITORY,
    cli,
    codes,
    configure,
    definition,
    extract,
    failure,
    index_file,
    inventory,
    names,
    packed_inventory,
    page,
    query,
    write,
)
from servers import redirect, reply
from stored_sites import BASE

COUNT = 12
NOTICES = {
    "maintenance": reply(200, "<h1>Down for maintenance</h1><p>Back soon.</p>"),
    "in another language": reply(200, "<h1>Wartungsarbeiten</h1><p>Bitte warten.</p>"),
    "as plain text": reply(200, "Please wait.", {"Content-Type": "text/plain"}),
    "elsewhere": redirect("/../status/"),
    "404": reply(404),
    "a detour": redirect("/docs/"),
    "under the page's heading": lambda handler: reply(
        200, f"<h1>Topic {handler.path[6:8]}</h1><p>Anmeldung erforderlich.</p>"
    )(handler),
}


def deployment(kind, word="creature", count=COUNT):
    texts = {f"p{n}": f"Holds {word}{n} and friend{n}." for n in range(count)}
    if kind == "sphinx":
        files = {f"{p}.html": page(definition(p, text)) for p, text in texts.items()}
        listed = packed_inventory(*(f"{p} py:function 1 {p}.html#$ -" for p in texts))
        return files | {"objects.inv": listed, "index.html": page("<h1>Home</h1>")}
    files = {f"{p}.html": f"<h1>Topic {p}</h1><p>{text}</p>" for p, text in texts.items()}
    if kind == "llms":
        return files | {"llms.txt": "# Home\n" + "".join(f"- [{p}]({p}.html)\n" for p in texts)}
    if kind == "mkdocs":
        docs = [{"location": f"{p}.html", "title": p, "text": ""} for p in texts]
        home = '<meta name="generator" content="mkdocs-1.6"><script>var base_url = ".";</script>'
        return files | {"search/search_index.json": json.dumps({"docs": docs}), "index.html": home}
    links = "".join(f'<a href="{p}.html">Topic {p}</a> ' for p in texts)
    return files | {"index.html": f"<h1>Home</h1>{links}"}


@pytest.fixture
def host(serve, tmp_path):
    """A server whose site can be deployed again. Each deployment is dated later than the last."""
    web, dates = serve(tmp_path / "www"), iter(range(10**9, 2 * 10**9, 1000))

    def deploy(files):
        shutil.rmtree(tmp_path / "www", ignore_errors=True)
        date = next(dates)
        for path in write(tmp_path / "www/docs", files).rglob("*"):
            os.utime(path, (date, date))

    web.deploy, web.root = deploy, f"{web.url}/docs/"
    web.routes["/status/"] = reply(200, "<h1>Status</h1>")
    return web


def finds(host, word):
    return any(word in found.content for found in query(host.root, word, offline=True).documents)


@pytest.mark.parametrize(
    ("kind", "notice"),
    [
        *(("html", notice) for notice in NOTICES),
        ("sphinx", "404"),
        ("mkdocs", "maintenance"),
        ("llms", "in another language"),
    ],
)
def test_pages_that_fail_in_a_second_run_are_kept_and_named(host, kind, notice):
    host.deploy(deployment(kind))
    cli("index", host.root)
    host.routes |= {f"/docs/p{n}.html": NOTICES[notice] for n in (3, 4, 5)}
    assert "older copies of 3 pages" in cli("index", host.root).stderr
    result = query(host.root, "creature4")
    assert ("creature4" in result.documents[0].content, result.sites[0].coverage) == (
        True,
        "partial",
    )
    assert {"partial-index", "stale-cache"} == set(codes(result))
    host.routes.clear()
    cli("index", host.root)
    result = query(host.root, "creature4")
    assert (codes(result), result.sites[0].coverage) == ([], "full")


def test_short_pages_that_define_objects_are_no_notices(host):
    host.deploy(deployment("html"))
    cli("index", host.root)
    short = "<h1>Errors</h1><dl><dt><code>tide_fail()</code><dd>Says that a walrus was not found."
    host.deploy(deployment("html") | {"p1.html": short, "p2.html": short})
    assert "older copies" not in cli("index", host.root).stderr
    assert finds(host, "walrus")


def test_one_notice_is_told_from_a_page_that_was_rewritten_or_removed(host):
    host.deploy(deployment("html"))
    cli("index", host.root)
    changes = {
        "p1.html": "<h1>Service unavailable</h1>",
        "p2.html": "<h1>Seals</h1><p>A walrus.</p>",
    }
    host.deploy(deployment("html", count=COUNT - 1) | changes)
    cli("index", host.root)
    wanted = {"creature1 ": True, "walrus": True, "creature2": False, "creature11": False}
    assert {word: finds(host, word) for word in wanted} == wanted


@pytest.mark.parametrize(
    ("kind", "path", "answer"),
    [
        ("sphinx", "objects.inv", "404"),
        ("mkdocs", "search/search_index.json", "maintenance"),
        ("mkdocs", "", "in another language"),
        ("llms", "llms.txt", "404"),
        ("html", "", "maintenance"),
    ],
)
def test_a_list_of_pages_that_fails_loses_no_page(host, kind, path, answer):
    host.deploy(deployment(kind) | {"contents.html": "<h1>Contents</h1>"})
    cli("index", host.root)
    host.routes[f"/docs/{path}"] = NOTICES[answer]
    for _ in range(2):  # a run that was refused leaves nothing for the next to build on
        subprocess.run([*COMMAND, "index", host.root], capture_output=True, check=False)
    assert finds(host, "creature7")


def test_a_site_that_has_lost_its_inventory_keeps_its_names(host):
    host.deploy(deployment("sphinx"))
    cli("index", host.root)
    host.routes["/docs/objects.inv"] = reply(404)
    assert "objects.inv is missing now" in cli("index", host.root, status=1).stderr
    assert inventory(host.root, role="function").objects_total == COUNT


def test_a_site_that_has_lost_most_of_its_pages_keeps_its_index(host):
    host.deploy(deployment("html"))
    cli("index", host.root)
    host.deploy(deployment("html", count=2))
    assert "gave 3 pages, where the index has 13" in cli("index", host.root, status=1).stderr
    assert finds(host, "creature7")


def test_a_page_without_its_listed_anchors_is_taken_for_a_notice(host):
    host.deploy(deployment("sphinx"))
    host.routes["/docs/p3.html"] = NOTICES["in another language"]
    assert failure(extract, host.root, "./p3.html").code == "wrong-page"


def test_a_page_that_leads_out_of_the_site_is_not_read(host):
    host.deploy(deployment("sphinx"))
    host.routes["/docs/p3.html"] = NOTICES["elsewhere"]
    assert failure(extract, host.root, "./p3.html").code == "outside-root"


def test_ordinary_edits_and_merges_are_followed(host):
    host.deploy(files := deployment("html"))
    cli("index", host.root)
    more = {"p1.html": files["p1.html"] + "<h2>Sign in</h2><p>As a walrus.</p>"}
    host.deploy(files | more | {"p5.html": "<h1>All</h1><p>One seal for all.</p>"})
    moved = reply(301, headers={"Location": "/docs/p5.html"})
    host.routes |= {f"/docs/p{n}.html": moved for n in (2, 3, 4)}
    assert cli("index", host.root).stderr == ""
    assert [finds(host, word) for word in ("walrus", "seal", "creature3")] == [True, True, False]


def test_a_page_that_stays_gone_is_given_up(host):
    host.deploy(deployment("sphinx"))
    cli("index", host.root)
    host.routes["/docs/p3.html"] = reply(404)
    cli("index", host.root)
    with contextlib.closing(sqlite3.connect(index_file())) as database, database:
        earlier = "json_replace(provenance, '$.kept', ?)"
        database.execute(f"UPDATE pages SET provenance = {earlier}", (time.time() - 8 * 86_400,))
    seal(index_file())
    assert "11 pages" in cli("index", host.root).stdout


def test_pages_that_nothing_links_to_any_more_stay_while_they_are_served(host):
    host.deploy(files := deployment("html"))
    cli("index", host.root)
    host.deploy(files | {"index.html": deployment("html", count=8)["index.html"]})
    host.routes["/docs/p11.html"] = reply(404)
    assert "12 pages" in cli("index", host.root).stdout  # with the front page
    assert (finds(host, "creature9"), finds(host, "creature11")) == (True, False)


def test_a_location_that_leads_to_a_login_keeps_its_index(host):
    host.deploy(deployment("html") | {"../auth/index.html": "<h1>Sign in</h1><h2>Help</h2>"})
    host.routes["/short/"] = redirect(host.root)
    cli("index", f"{host.url}/short/")
    host.routes["/short/"] = redirect("/auth/")
    assert "may be a login" in cli("index", f"{host.url}/short/").stderr
    assert names(query(f"{host.url}/short/", "creature3", offline=True))[0] == "Topic p3"


def test_a_sitemap_that_differs_on_every_request_is_no_deployment(host):
    host.deploy(deployment("html"))
    places = "".join(f"<loc>{host.root}p{n}.html</loc>" for n in range(COUNT))
    host.routes["/docs/sitemap.xml"] = lambda handler: reply(
        200, f"<urlset>{places}</urlset><!-- {time.time()} -->"
    )(handler)
    assert cli("index", host.root).stderr == ""


def interrupt_near_the_end(host):
    host.routes["/docs/p9.html"] = host.stall
    with subprocess.Popen([*COMMAND, "index", host.root], stdout=subprocess.PIPE) as process:
        while sum(path.startswith("/docs/p") for path in host.paths) < COUNT:
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(1.5)
        process.kill()
    host.routes.clear()


@pytest.mark.parametrize("kind", ["sphinx", "html"])
def test_resuming_after_a_deployment_reads_every_page_again(host, kind):
    host.deploy(deployment(kind, "stale"))
    interrupt_near_the_end(host)
    host.deploy(deployment(kind, "fresh"))  # it lists the very same pages
    cli("index", host.root)
    assert all(finds(host, f"fresh{n}") for n in range(COUNT))


@pytest.mark.parametrize("kind", ["sphinx", "html"])
def test_a_deployment_in_the_middle_of_a_run(host, kind):
    host.deploy(deployment(kind, "stale"))

    def redeploy(handler):
        del host.routes["/docs/p9.html"]
        time.sleep(0.5)
        host.deploy(deployment(kind, "fresh", COUNT + 1))
        handler.serve_file()

    host.routes["/docs/p9.html"] = redeploy
    cli("index", host.root)
    assert all(finds(host, f"fresh{n}") for n in range(COUNT + 1))


def test_pages_that_stall_drip_or_always_limit_fail_alone(host):
    configure("deadline-seconds = 1.5")
    host.deploy(deployment("sphinx"))
    limiting = reply(429, headers={"Retry-After": "3600"})
    host.routes |= {
        "/docs/p1.html": host.stall,
        "/docs/p2.html": host.drip,
        "/docs/p3.html": limiting,
    }
    assert "9 pages" in cli("index", host.root).stdout
    configure("")
    result = query(host.root, "creature7")
    assert names(result)[0] == "p7"
    assert "lacks 3 pages: p1.html, p2.html, p3.html" in result.warnings[0].message


def test_a_site_that_limits_every_request_stops_the_run(host):
    host.deploy(deployment("sphinx"))

    def start_limiting(handler):
        host.routes = {"*": reply(429, headers={"Retry-After": "3600"})}
        host.routes["*"](handler)

    host.routes["/docs/p0.html"] = start_limiting
    assert "run the same command to resume" in cli("index", host.root, status=1).stderr


def damaged(data, count):
    chance = random.Random(0)
    for at in [*range(16, 100, 4), *chance.sample(range(len(data)), count)]:
        yield data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]


def test_damage_anywhere_is_noticed(tiny_folder):
    cli("index", tiny_folder)
    good = index_file().read_bytes()
    for data in [b"", good + b"\0", good[:-4096], *damaged(good, 60)]:
        index_file().write_bytes(data)
        result = query(tiny_folder, "water out")
        assert (names(result)[0], codes(result)) == ("tiny.ebb", ["unusable-index"])
    index_file().write_bytes(good.replace(b"tiny.ebb", b"tiny.ebc"))
    cli("index", tiny_folder)
    assert codes(query(tiny_folder, "water out")) == []


@pytest.mark.parametrize("name", [rb"\ttiny.ebc\t", rb"\ttinx.ebb\t", rb"\ttiny.ebb\n"])
def test_a_damaged_name_in_format_1_is_noticed(name):
    shutil.copytree(REPOSITORY / "tests/stored/format-1", data := os.environ["XDG_DATA_HOME"])
    for path in (REPOSITORY / data).rglob("*.sqlite"):
        path.write_bytes(path.read_bytes().replace(rb"\ttiny.ebb\t", name))
    assert failure(inventory, f"{BASE}/gapped/", offline=True).code == "unusable-index"


LONG = "".join(f"<p>Der Krebs{n} wartet unter dem Stein{n} auf die Flut.</p>" for n in range(20))


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ("<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder da.</p>", True),
        ("<h1>Topic p1</h1><p>请先登录，然后再访问此页面。</p>", True),
        ("<h1>Topic p1</h1>" + LONG.partition("</p>")[0], False),
        ("<h1>Robben</h1>" + "<p>Ein Walross liegt am Strand.</p>" * 20, False),
    ],
    ids=["outage", "login", "shortened", "rewritten"],
)
def test_a_lone_notice_in_any_language_replaces_no_page(host, new, is_kept):
    host.deploy(deployment("html") | {"p1.html": f"<h1>Topic p1</h1>{LONG}"})
    cli("index", host.root)
    host.deploy(deployment("html") | {"p1.html": new})
    assert ("older copies of 1 page" in cli("index", host.root).stderr) == is_kept
    assert finds(host, "Krebs19") == is_kept
