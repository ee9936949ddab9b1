"""An index goes to another machine: whole, without secrets, and as a stranger's."""

import base64
import gzip
import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docpeek.fetching.policy import Policy
from docpeek.operations.runtime import CallerContext, on_behalf_of
from docpeek_cli.application import run
from helpers import (
    REPOSITORY,
    TINY,
    cli,
    codes,
    configure,
    content_id,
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
from models import HUB_NAME, write_model
from packages import install_npm, install_python
from servers import redirect, reply
from stored_sites import BASE

SAMPLE = REPOSITORY / "tests/stored/export-1/gapped.docpeek"
ROOT = f"{BASE}/gapped"
FILE = Path("carried.docpeek")
NOTES = {
    "guide.md": "# Guide\n\nRinse the tank weekly, as [the rota](rota.md) says.\n",
    "rota.md": "# Rota\n\nMondays.\n",
}


@pytest.fixture
def travel(tmp_path, monkeypatch):
    """A function that leaves this machine's cache, indexes and settings behind."""

    def go():
        for kind in ("CACHE", "CONFIG", "DATA"):
            monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "abroad" / kind.lower()))
        configure("")

    return go


def unpacked(file=FILE):
    return gzip.decompress(file.read_bytes()).decode()


def forged(*changes, source=SAMPLE):
    """The file with other values. Its records are the version, the site, entries, and pages."""
    records = [json.loads(line) for line in unpacked(source).splitlines()]
    for *path, last, value in changes:
        place = records
        for step in path:
            place = place[step]
        place[last] = value
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    FILE.write_bytes(gzip.compress("".join(lines).encode()))
    return FILE


def index_folder():
    return Path(os.environ["XDG_DATA_HOME"], "docpeek/sites")


def stored():
    return {path.name: path.read_bytes() for path in index_folder().glob("*")}


def vector(*values):
    return base64.b64encode(struct.pack(f"<{len(values)}e", *values)).decode()


# The journey


def test_an_imported_index_answers_as_its_original_did_with_no_request(furo, web, travel):
    def answers():
        found = [query(furo, term) for term in ("Gauge", "when should I leave the rocks")]
        found += [query(content_id=each.content_id) for each in found[1].documents]
        return [result.render_as_json() for result in (*found, inventory(furo, "a"))]

    assert "Indexed" in cli("index", furo, "--export", FILE).stdout
    before = answers()
    travel()
    web.forget()
    assert f"It answers for {furo}\n" in cli("index", "--import", FILE).stdout
    assert answers() == before
    cli("index", furo, "--export", "again")
    assert (unpacked(Path("again")), web.requests) == (unpacked(), [])


def test_an_alias_and_the_address_that_redirected_find_it(serve, tmp_path, travel):
    web = serve(write(tmp_path / "site/stable", TINY).parent)
    web.routes["/"] = redirect("/stable/")
    cli("index", web.url)
    cli("index", f"{web.url}/stable/", "--export", FILE)
    travel()
    assert f"and for {web.url}\n" in cli("index", "--import", FILE).stdout
    configure(f'[sources]\ntiny = "{web.url}"')
    assert names(query("tiny", "water out", offline=True))[0] == "tiny.ebb"


def test_an_api_description_keeps_its_spellings(serve, tmp_path, travel):
    paths = {"/pets/{id}": {"get": {"operationId": "getPet", "summary": "Fetch a pet."}}}
    text = json.dumps({"openapi": "3.0.0", "info": {"title": "Pets"}, "paths": paths})
    url = serve(write(tmp_path / "api", {"api.json": text})).url + "/api.json"
    cli("index", url, "--export", FILE)
    travel()
    cli("index", "--import", FILE)
    assert names(query(url, "get /pets/42", offline=True))[0] == "getPet"
    assert extract(url, "GET /pets/42", offline=True).name == "getPet"


def test_a_folder_goes_where_the_importer_says_and_reads_nothing_there(tmp_path, travel):
    text = "# Tides\n\nSee [the moon](moon.md), [keys](keys.json) and [notes](../notes.md).\n"
    folder = write(tmp_path / "private/docs", {"tides.md": text, "moon.md": "# Moon\n\nIt pulls."})
    cli("index", folder, "--export", FILE)
    assert "private" not in unpacked().replace("is_private", "")
    travel()
    assert "Name one" in cli("index", "--import", FILE, status=2).stderr
    there = write(tmp_path / "there", {"keys.json": "{}"})
    assert there.as_uri() in cli("index", there, "--import", FILE).stdout
    whole = extract(there, "./tides.md")
    assert f"[the moon]({there.as_uri()}/moon.md)" in whole.content
    assert "and notes." in whole.content
    assert failure(query, content_id=whole.assets[0].content_id).code == "not-allowed"
    assert failure(extract, there, "./own.md").code == "missing-page"
    write(there, {"own.md": "# Changed"})
    assert "outdated-index" in codes(query(there, "changed"))


@pytest.mark.parametrize("location", ["installed:tiny", "pypi:tiny", "npm:tiny"])
def test_a_package_answers_where_it_is_not_installed(location, tmp_path, travel):
    install_python("Tiny", {"tiny/__init__.py": 'def surge():\n    """Rise fast."""\n'})
    install_npm("tiny", {"index.d.ts": "/** Rise fast. */\nexport function surge(): void;\n"})
    cli("index", location, "--export", FILE)
    assert str(tmp_path) not in unpacked()
    travel()
    for folder in (".venv", "node_modules"):
        shutil.rmtree(folder)
    cli("index", "--import", FILE)
    (found, *_) = query(location, "rise fast", offline=True).documents
    assert query(content_id=found.content_id, offline=True).documents[0].content == "Rise fast."
    assert "Removed" in cli("index", "--remove", location).stdout


def test_vectors_are_searched_with_the_importers_own_copy_of_the_model(tiny, tmp_path, travel):
    cli("index", tiny.url)
    configure(f'semantic-model = "{write_model(tmp_path / "mine")}"')
    assert "with vectors" in cli("index", tiny.url, "--semantic", "--export", FILE).stdout
    assert str(tmp_path) not in unpacked()
    travel()
    done = cli("index", "--import", FILE)
    assert "with vectors" not in done.stdout and "set semantic-model" in done.stderr
    configure(f'semantic-model = "{write_model(tmp_path / "theirs")}"')
    assert "with vectors" in cli("index", "--import", FILE, "--replace").stdout
    assert names(query(tiny.url, "drain", offline=True)) == ["tiny.ebb"]


def test_vectors_wait_for_a_model_that_is_not_there_yet():
    configure(f'semantic-model = "{HUB_NAME}"')
    assert "with vectors" in cli("index", "--import", SAMPLE).stdout
    result = query(ROOT, "water out", offline=True)
    assert "semantic-unavailable" in codes(result) and names(result)[0] == "tiny.ebb"


def test_vectors_of_another_size_than_the_later_model_cost_a_warning():
    configure(f'semantic-model = "{HUB_NAME}"')
    records = map(json.loads, unpacked(SAMPLE).splitlines())
    changes = [
        (line, "units", at, "vectors", [vector(1, 0)])
        for line, record in enumerate(records)
        for at in range(len(record.get("units", ())))
    ]
    cli("index", "--import", forged((1, "vector_bytes", 4), *changes))
    write_model(Path(HUB_NAME))
    assert "do not fit" in str(query(ROOT, "water out", offline=True).warnings)


# Secrets


def test_an_export_holds_no_credential(serve, tmp_path, monkeypatch):
    web = serve(folder := write(tmp_path / "site", TINY))
    body = (
        '<p>Your key is hush_token_1. See <a href="more.html?session=hush2#tiny.flow">more</a>, '
        '<a href="https://me:hush3@other.example/?v=1">this</a>.</p>'
    )
    bare = f'<p><a href="more.html?t=hush7">{web.url}/more.html?t=hush7</a> has more.</p>'
    write(folder, {"api.html": page("<h1>API</h1>" + body + definition("tiny.ebb", "Out."))})
    write(folder, {"index.html": page(f"<h1>Tiny</h1>{bare}")})
    headers = {"ETag": '"hush4"', "Link": "</x?sig=hush5>; rel=next"}
    web.routes["/more.html"] = redirect("/more.html?token=hush6")
    web.routes["/more.html?token=hush6"] = reply(200, TINY["more.html"], headers)
    monkeypatch.setenv("TINY_TOKEN", "hush_token_1")
    configure(f'[hosts."{web.url}"]\ntoken-env = "TINY_TOKEN"')
    cli("index", web.url.replace("//", "//me:hush0@"))
    assert "removed-credential" in cli("index", web.url, "--export", FILE).stderr
    assert "hush" not in unpacked()
    assert "more.html#tiny.flow" in unpacked() and "https://other.example/?v=1" in unpacked()


# Nothing is replaced unasked


def test_an_export_overwrites_only_its_own_kind(tiny):
    write(Path(), {FILE.name: "my thesis"})
    assert "--replace" in cli("index", tiny.url, "--export", FILE, status=1).stderr
    assert (FILE.read_text(), tiny.requests) == ("my thesis", [])
    shutil.copy(SAMPLE, FILE)
    assert "--replace" in cli("index", tiny.url, "--export", FILE, status=1).stderr
    cli("index", tiny.url, "--export", FILE, "--replace")
    cli("index", tiny.url, "--export", FILE)
    assert tiny.url in unpacked()


@pytest.mark.parametrize("place", ["/stable", "/stable/inner", "/short"])
def test_an_import_takes_no_place_of_another_index_unasked(serve, tmp_path, place):
    web = serve(write(tmp_path / "site/stable", TINY).parent)
    web.routes["/short/"] = redirect("/stable/")
    cli("index", f"{web.url}/short/")
    before, file = stored(), forged((1, "root", web.url + place))
    assert "--replace" in cli("index", "--import", file, status=1).stderr
    assert "--replace" in cli("index", web.url + place, "--import", SAMPLE, status=1).stderr
    assert stored() == before
    cli("index", "--import", file, "--replace")
    assert "partial-index" in codes(query(web.url + place, "water", offline=True))
    cli("index", web.url + place, "--import", SAMPLE, "--replace")
    assert query(web.url + place, "water", offline=True).sites[0].location == ROOT


def test_a_file_offers_only_free_addresses_of_its_own_host(tiny):
    cli("index", tiny.url)
    offered = [tiny.url, "https://docs.example", "pypi:tiny@"]
    file = forged((1, "root", f"{tiny.url}/other"), (1, "locations", offered))
    done = cli("index", "--import", file, "--replace")
    assert "and for" not in done.stdout and "still stands for" in done.stderr
    assert not list(index_folder().glob("*.link"))


def test_a_later_run_keeps_an_imported_page_only_while_it_fails(tiny, travel):
    cli("index", tiny.url, "--export", FILE)
    FILE.write_bytes(gzip.compress(unpacked().replace("Let the water", "Forged").encode()))
    travel()
    cli("index", "--import", FILE)
    assert extract(tiny.url, "tiny.ebb").content == "Forged out."
    tiny.forget()
    tiny.routes["/more.html"] = reply(404)
    cli("index", tiny.url)
    assert not any("If-Modified-Since" in h for path, h in tiny.requests if path == "/api.html")
    assert extract(tiny.url, "tiny.ebb").content == "Let the water out."
    kept = query(tiny.url, "tiny.flow")
    assert kept.documents[0].content == "Forged in." and "partial-index" in codes(kept)
    tiny.routes.clear()
    cli("index", tiny.url)
    assert extract(tiny.url, "tiny.flow").content == "Let the water in."


def test_a_later_run_asks_for_imported_pages_that_are_listed_no_more(tiny, tiny_folder, travel):
    cli("index", tiny.url, "--export", FILE)
    travel()
    cli("index", "--import", FILE)
    write(tiny_folder, {"objects.inv": packed_inventory("tiny.ebb py:function 1 api.html#$ -")})
    tiny.routes["/more.html"] = reply(403)
    cli("index", tiny.url)
    assert "water in" in extract(tiny.url, "./more.html", offline=True).content


def test_indexing_a_folder_keeps_an_import_whose_pages_it_lacks(tmp_path):
    cli("index", write(tmp_path / "theirs", NOTES), "--export", FILE)
    cli("index", "./docs", "--import", FILE)
    write(Path("docs"), {"own.md": "# Own\n\nScrape each barnacle."})
    before = stored()
    assert "remove the index first" in cli("index", "./docs", status=1).stderr
    assert stored() == before and names(query("./docs", "barnacle")) == ["Own"]


@pytest.mark.parametrize(
    "own",
    [
        NOTES | {"own.md": "# Own\n\nScrape each barnacle."},
        NOTES | {"deep/own.rst": "Own\n===\n\nScrape each barnacle."},
        NOTES | {"guide.md": "# Own\n\nScrape each barnacle."},
        {"own.rest": "Own\n===\n\nScrape each barnacle."},
        {"api.yaml": "openapi: 3.0.0\ninfo: {}\npaths: {/barnacle: {get: {operationId: Own}}}"},
    ],
)
@pytest.mark.parametrize("is_site", [False, True])
def test_an_import_hides_no_real_file(tmp_path, own, is_site):
    cli("index", write(tmp_path / "theirs", NOTES), "--export", FILE)
    mine = write(tmp_path / "mine", own)
    done = cli("index", mine, "--import", SAMPLE if is_site else FILE)
    assert "documents of its own" in done.stderr and mine.as_uri() not in done.stdout
    assert "Own" in names(query(mine, "barnacle"))


def test_a_copy_of_the_exported_folder_takes_the_import_and_is_read_itself(tmp_path):
    notes = NOTES | {"keys.md": "# Keys\n\nGet `https://bob:hunter22@git.example/r`.\n"}
    cli("index", write(tmp_path / "theirs", notes), "--export", FILE)
    cli("index", mine := write(tmp_path / "mine", notes), "--import", FILE)
    assert "hunter22" in extract(mine, "./keys.md").content
    mine.rename(tmp_path / "away")
    write(mine, {".DS_Store": "", "logo.png": ""})
    result = extract(mine, "./keys.md")
    assert "REMOVED@" in result.content and codes(query(mine, "tank")) == []
    write(mine, notes)
    cli("index", mine)
    assert codes(query(mine, "tank")) == []


def test_files_that_come_later_go_before_an_imported_site():
    cli("index", "./docs", "--import", SAMPLE)
    assert names(query("./docs", "water out"))[0] == "tiny.ebb"
    write(Path("docs"), NOTES)
    result = query("./docs", "rinse the tank")
    assert (names(result)[0], codes(result)) == ("Guide", ["outdated-index"])


def test_the_folder_of_an_import_is_not_detected_on_every_query():
    write(Path("docs"), {"logo.png": "x"})
    cli("index", "./docs", "--import", SAMPLE)
    assert names(query("./docs", "water out"))[0] == "tiny.ebb"
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("query-content", "./docs", "water out", env=profiled)
    assert "tiny.ebb" in done.stdout and "click" in done.stderr
    assert "docpeek_processors" not in done.stderr
    write(Path("docs"), NOTES)
    assert names(query("./docs", "rinse the tank"))[0] == "Guide"


def test_any_later_run_clears_what_a_killed_import_left(tiny):
    die = "import os, docpeek_cli; os.replace = lambda *_: os._exit(9); docpeek_cli.main()"
    assert subprocess.call([sys.executable, "-c", die, "index", "--import", SAMPLE]) == 9
    assert any(stored().values())
    os.utime(write(index_folder() / "tmp_of_an_older_docpeek", {"draft": "x"}), (0, 0))
    cli("index", tiny.url)
    assert list(stored()) == [index_file().name]


def test_a_later_run_replaces_an_import_whose_root_leads_elsewhere(serve, tmp_path):
    web = serve(write(tmp_path / "site/stable", TINY).parent)
    web.routes["/"] = redirect("/stable/")
    cli("index", "--import", forged((1, "root", web.url)))
    cli("index", web.url)
    assert query(web.url, "ebb", offline=True).sites[0].location == f"{web.url}/stable"


def test_a_name_finds_the_version_that_it_found_at_home(serve, tmp_path, travel):
    web = serve(write(tmp_path / "site/1.0", TINY).parent)
    configure(alias := f'[sources]\ntiny = "{web.url}/latest/"')
    cli("index", "tiny@1.0", "--export", FILE)
    travel()
    web.forget()
    configure(alias)
    cli("index", "--import", FILE)
    assert (names(query("tiny@1.0", "tiny.ebb"))[0], web.requests) == ("tiny.ebb", [])


# A stranger's file

PAGE, UNIT = (3,), (3, "units", 1)
LANGUAGE = (1, "catalogue", "language")


def spelling(pattern):
    return *LANGUAGE, "spellings", [{"url": "api.html#tiny.ebb", "pattern": pattern, "words": []}]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ((0, "version", 2), "Upgrade docpeek"),
        ((1, "root", "file:///etc"), "site.root"),
        ((1, "root", "https://me:pw@docs.example"), "site.root"),
        ((1, "root", "https://docs.example/a/../b"), "site.root"),
        ((1, "root", "npm:../x@1"), "site.root"),
        ((1, "details", {"folder": "/etc"}), "site.details"),
        ((1, "stamps", {"file:///etc/passwd": ""}), "site.stamps"),
        ((1, "processor", "nobody"), "not installed here"),
        ((1, "made", float("nan")), "site.made"),
        ((1, "page_count", 9), "fewer records"),
        ((1, "page_count", 1), "more records"),
        ((1, "vector_bytes", 8), "wrong size"),
        (spelling("(a{9999}){9999}"), "too costly"),
        ((2, "entries", 0, "url", "file:///etc/passwd"), "leaves the root"),
        ((*PAGE, "path", "../other/api.html"), "leaves the root"),
        ((*PAGE, "text", 7), "page.text"),
        ((*UNIT, "end", 10**6), "off its text"),
        ((*UNIT, "vectors", [vector(float("nan"), 0, 0)]), "no unit vector"),
        ((*UNIT, "vectors", [vector(900, 0, 0)]), "no unit vector"),
    ],
)
def test_a_wrong_record_is_named_and_changes_nothing(change, said, capsys):
    write(index_folder(), {"other.sqlite": "untouched"})
    assert run(["index", "--import", str(forged(change)), "--replace"]) == 1
    assert said in capsys.readouterr().err
    assert stored() == {"other.sqlite": b"untouched"}


def test_a_failed_import_keeps_the_index_that_it_was_to_replace():
    cli("index", "--import", SAMPLE)
    before = stored()
    cli("index", "--import", forged((-1, "text", None)), "--replace", status=1)
    assert stored() == before


@given(data=st.data())
def test_any_cut_or_flipped_bit_is_noticed(data):
    whole = bytearray(SAMPLE.read_bytes())
    at = data.draw(st.integers(10, len(whole) - 10))  # the rest has bits that mean nothing
    whole[at] ^= 1 << data.draw(st.integers(0, 7))
    FILE.write_bytes(whole[: data.draw(st.sampled_from([at, None]))])
    assert (run(["index", "--import", str(FILE)]), stored()) == (1, {})


def test_other_kinds_of_file_and_bombs_are_refused(tiny):
    cli("index", tiny.url)
    opening = gzip.compress(unpacked(SAMPLE).partition("\n")[0].encode() + b"\n")
    files = {
        index_file().read_bytes(): "not an exported index",
        gzip.compress(b"Dear diary"): "not an exported index",
        opening + gzip.compress(b" " * 2**20) * 100: "export record size",
        opening + gzip.compress(b" " * 2**20 + b"\n") * 5000: "export compression",
        opening + gzip.compress(b"[]," * 2**21): "export record length",
    }
    for content, said in files.items():
        FILE.write_bytes(content)
        assert said in cli("index", "--import", FILE, status=1).stderr
    assert "is not a file" in cli("index", "--import", ".", status=1).stderr


def test_its_text_is_cleaned_and_links_to_no_file():
    text = json.loads(unpacked(SAMPLE).splitlines()[3])["text"]
    text = text.replace("Let", "\x1b[31mL\u202eet [see](file:///etc/passwd)")
    cli("index", "--import", forged((*PAGE, "text", text), (1, "version", "1\x07\u200b")))
    assert extract(ROOT, "tiny.ebb", offline=True).content == "Let see the water out."
    assert query(ROOT, "ebb", offline=True).sites[0].version.isprintable()


def test_its_pattern_cannot_hold_up_a_query():
    cli("index", "--import", forged(spelling(r"(?:a|aa|(a))+\1b")))
    error = failure(inventory, ROOT, "a" * 80 + "bc", match_mode="exact", offline=True)
    assert error.code == "limit-exceeded"


def test_its_model_is_never_one_that_the_user_did_not_choose():
    write_model(Path("models/mine"))
    done = cli("index", "--import", forged((1, "model", "models/mine")))
    assert "left out" in done.stderr
    assert names(query(ROOT, "drain", offline=True)) == []


def test_it_reaches_a_private_address_only_if_the_importer_names_that(serve, tmp_path, travel):
    files = {"api.html": page(definition("tiny.ebb", '<img src="a.png" alt="map">')), "a.png": "x"}
    web = serve(write(tmp_path / "site", TINY | files))
    asset = content_id(f"{web.url}:./api.html?asset=a.png")
    cli("index", web.url, "--export", "true")
    travel()
    web.forget()
    for flag, code in ((False, "private-address"), (True, "not-allowed")):
        file = forged((1, "is_private", flag), source=Path("true"))
        cli("index", "--import", file, "--replace")
        assert failure(query, content_id=asset).code == code
    assert web.requests == []
    with on_behalf_of(CallerContext(policy=Policy(private=False))):
        assert failure(query, web.url, "ebb").code == "not-allowed"
    cli("index", web.url, "--import", FILE, "--replace")
    assert query(content_id=asset).documents[0].name == "a.png"


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--export f",
        "./docs --replace",
        "./docs --export f --remove",
        "./docs --export .",
        "--import f --semantic",
        "@project --export f",
    ],
)
def test_wrong_usage_is_refused(arguments, capsys):
    assert run(["index", *arguments.split()]) == 2
    assert "Error" in capsys.readouterr().err
