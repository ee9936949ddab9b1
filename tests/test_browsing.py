"""Locations, search and previews."""

import shutil

import pytest

import docpeek
from generators import SPHINX
from helpers import codes, content_id, extract, failure, inventory, names, query, write
from servers import redirect


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "/",
        "/index.html",
        "/guide/index.html",
        "/objects.inv",
        "/api.html?highlight=x#top-level",
    ],
)
def test_any_url_of_a_site_finds_its_root(furo, ending):
    result = query(furo.replace("http", "HTTP") + ending, "connect")
    assert (result.location, names(result)[0]) == (furo, "tidepool.connect")


def test_a_redirecting_root_is_resolved(web, furo):
    web.routes["/"] = redirect("/sphinx-furo/")
    assert query(web.url, "connect").location == furo
    assert extract(web.url, f"{web.url}:tidepool.connect").content_id == content_id(
        f"{furo}:tidepool.connect"
    )


def test_folders_and_file_urls(built, monkeypatch):
    folder = built("sphinx-pydata")
    monkeypatch.chdir(folder)
    for location in (folder, folder.as_uri(), ".", "./guide", folder / "api/index.html"):
        result = query(location, "connect")
        assert (result.location, names(result)[0]) == (
            folder.resolve().as_uri(),
            "tidepool.connect",
        )


def test_a_colon_in_a_path_does_not_end_the_root(serve, tiny_folder, tmp_path):
    web = serve(tmp_path)
    web.routes["*"] = lambda handler: (
        setattr(handler, "path", handler.path.replace("a%3Ab", "tiny")),
        handler.serve_file(),
    )
    (found,) = inventory(f"{web.url}/a:b/", "tiny.ebb").objects
    assert found.content_id == content_id(f"{web.url}/a%3Ab:tiny.ebb")
    assert names(query(content_id=found.content_id)) == ["tiny.ebb"]


@pytest.mark.parametrize("name", SPHINX)
@pytest.mark.parametrize(
    ("term", "first"),
    [
        ("tidepool.Gauge.read", "tidepool.Gauge.read"),
        ("Gauge.read()", "tidepool.Gauge.read"),
        ("tp.connect", "tidepool.connect"),
        ("TIDEERROR", "tidepool.TideError"),
        ("Gauge", "tidepool.Gauge"),
        ("gauge", "tidepool.gauge"),
        ("gauge watch", "tidepool.Gauge.watch"),
        ("max depth", "tidepool.MAX_DEPTH"),
        ("tidepool.conect", "tidepool.connect"),
        ("--dry-run", "tidepool.--dry-run"),
        ("Buoy::sample", "tide::Buoy::sample"),
        ("hohe", "tidepool.units.höhe"),
        ("潮位", "tidepool.units.潮位"),
        ("astuar", "Ästuar"),
        ("how often is a failed reading repeated", "tidepool.Gauge.retries"),
        ("when should I leave the rocks", "The model"),
        ("slipery weed", "first-steps"),
        ("観察", "潮だまり"),
    ],
)
def test_the_answer_comes_first(site, name, term, first):
    found = query(site(name), term).documents[0]
    assert found.name == first or (first, found.title) == (
        "first-steps",
        "Field guide › First steps",
    )


def test_a_question_previews_the_matching_passage(furo):
    found = query(furo, "when should I leave the rocks").documents[0]
    assert found.content.startswith("Leave the rocks an hour")
    assert found.content_id == content_id(f"{furo}:./guide/index.html#the-model")


def test_a_name_previews_its_summary(furo):
    found = query(furo, "connect", lines_max=1).documents[0]
    assert (found.role, found.content, found.truncated) == (
        "function",
        "Open the gauge at a station.",
        True,
    )
    assert found.signature.startswith("tidepool.connect(station: str, *, timeout")
    assert found.url == f"{furo}/api.html#tidepool.connect"
    assert found.lines_total == len(extract(furo, "tidepool.connect").content.split("\n"))


def test_filters(furo):
    assert {d.role for d in query(furo, "datum").documents[:2]} == {"confval", "term"}
    assert [d.role for d in query(furo, "datum", role="term").documents] == ["term"]
    assert names(query(furo, "open", domain="c")) == ["tide_open"]
    assert "py:function" in query(furo, "open", role="funktion").warnings[0].message


def test_no_match_says_so_and_offers_names(furo):
    result = query(furo, "kubernetes ingress controller water")
    assert (result.documents, codes(result)) == ((), ["no-matches"])
    assert "tidepool.TideError" in query(furo, "TydeErrrrs").render_as_markdown()


def test_a_near_name_is_not_passed_off_as_the_name(furo):
    assert codes(query(furo, "tidepool.Phase.watch")) == ["no-exact-match"]


@pytest.mark.parametrize("name", ["sphinx-furo", "sphinx-pydata"])
@pytest.mark.parametrize("missing", ["objects.inv", "searchindex.js"])
def test_either_index_may_be_missing(built, tmp_path, name, missing):
    folder = shutil.copytree(built(name), tmp_path / "copy")
    (folder / missing).unlink()
    assert names(query(folder, "Gauge.read"))[0] == "tidepool.Gauge.read"
    assert names(query(folder, "when should I leave the rocks"))[0] == "The model"


def test_an_old_search_index(tiny_folder):
    (tiny_folder / "objects.inv").unlink()
    old = (
        'Search.setIndex({docnames:["api","more"],titles:["API: a, b","More"],'
        'objects:{tiny:{ebb:[0,0,1,""]}},objnames:{"0":["py","function","Python function"]},'
        "terms:{water:[0,1],out:0},titleterms:{api:0}})"
    )
    write(tiny_folder, {"searchindex.js": old})
    assert extract(tiny_folder, "tiny.ebb").content == "Let the water out."
    assert names(query(tiny_folder, "water out"))[0] == "tiny.ebb"


def test_results_do_not_depend_on_earlier_queries(furo, monkeypatch, tmp_path):
    for term in ("water", "Gauge.read", "datum"):
        query(furo, term)
    after_others = query(furo, "connect").render_as_json()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert query(furo, "connect").render_as_json() == after_others


def test_json_has_the_promised_keys(furo):
    data = query(furo, "connect", results_max=1).render_as_json()
    assert list(data) == ["location", "term", "documents", "sites", "warnings"]
    assert list(data["documents"][0]) == [
        "content_id",
        "name",
        "role",
        "url",
        "content",
        "lines_total",
        "truncated",
        "signature",
    ]
    assert data["sites"] == [
        {"location": furo, "processor": "sphinx", "coverage": "catalogue", "version": "1.4"}
    ]


def test_inventory_modes(furo):
    assert names(inventory(furo, "phase"))[:1] == ["tidepool.units.Phase"]
    assert "tidepool.units.Phase.EBB" in names(inventory(furo, "phase"))
    assert names(inventory(furo, "conect"))[0] == "tidepool.connect"
    assert names(inventory(furo, r"\.[A-Z]{3}$", match_mode="pattern")) == [
        "tidepool.units.Phase.EBB"
    ]
    assert names(inventory(furo, role="envvar")) == ["TIDEPOOL_HOME"]
    summary = inventory(furo, summarize=True).render_as_json()
    assert (summary["objects"], summary["summary"]["py"]["module"]) == ([], 3)


def test_exact_mode_says_which_names_exist(furo):
    result = inventory(
        furo, ["tidepool.connect", "tidepool.Connect", "tidepool.Gauge.reed"], match_mode="exact"
    )
    assert [(check.exists, check.nearest[:1]) for check in result.checks] == [
        (True, ()),
        (None, ("tidepool.connect",)),
        (None, ("tidepool.Gauge.read",)),
    ]
    assert "`tidepool.Connect` **may exist**. The manual does not" in result.render_as_markdown()


@pytest.mark.parametrize(
    ("operation", "arguments", "said"),
    [
        (query, {"term": "x", "lines_max": -1}, "lines_max"),
        (query, {"term": "x", "results_max": 0}, "results_max"),
        (query, {"term": "x", "offset": 3}, "content ID"),
        (query, {"term": "x", "processor": "nope"}, "sphinx"),
        (query, {"content_id": content_id("tidepool.connect"), "offset": 999}, "past the end"),
        (inventory, {"term": "*read", "match_mode": "pattern"}, "not a regular expression"),
        (inventory, {"term": ["a", "b"]}, "exact mode"),
        (inventory, {"match_mode": "fuzzy"}, "similar"),
    ],
)
def test_wrong_arguments(furo, operation, arguments, said):
    error = failure(operation, furo, **arguments)
    assert isinstance(error, docpeek.InvalidRequest)
    assert said in str(error)


@pytest.mark.parametrize(
    ("location", "code"),
    [
        ("", "invalid-request"),
        ("ftp://x/y", "invalid-request"),
        ("http://[", "invalid-request"),
        ("./nowhere", "not-found"),
        (".", "not-documentation"),
    ],
)
def test_wrong_locations(location, code):
    assert failure(query, location, "x").code == code


def test_results_stop_where_they_stop_being_worth_reading(tmp_path):
    pools = "".join(f"## Pool {n}\n\nAnemones live in pool {n}.\n\n" for n in range(12))
    uses = "".join(f"def use_{n}():\n    'Like read_tide, for port {n}.'\n" for n in range(12))
    folder = write(tmp_path / "docs", {"a.md": f"# Shore\n\n{pools}"})
    package = write(tmp_path / "sea", {"__init__.py": f"def read_tide():\n    'Reads.'\n{uses}"})
    assert len(query(folder, "where do anemones live").documents) == 10
    found = names(query(package, "sea.read_tide", results_max=20))
    assert found[0] == "sea.read_tide" and len(found) <= 3


def test_a_preview_starts_at_a_sentence(tmp_path):
    text = (
        "An opening. " * 30
        + "\n\nThe pool is calm for hours, and then\nthe barnacles feed\nat dusk."
    )
    folder = write(tmp_path / "docs", {"a.md": f"# Shore\n\n{text}"})
    (found,) = query(folder, "when do barnacles feed").documents
    assert found.content == "The pool is calm for hours, and then the barnacles feed at dusk."


def test_a_preview_does_not_start_where_a_sentence_goes_on_after_a_break(tmp_path):
    broken = "Wait for the\n\nbarnacles to feed at dusk."
    text = f"# Shore\n\n{'An opening. ' * 30}\n\n{broken}\n\nBarnacles feed in the dark."
    (located,) = query(write(tmp_path / "docs", {"a.md": text}), "barnacles feed").documents
    assert located.content == "Barnacles feed in the dark."


def test_fewer_pages_are_read_where_a_sites_lists_take_many_requests(serve, tmp_path):
    def listing(outer, inner, paths):
        rows = "".join(f"<{inner}><loc>{web.url}/{path}</loc></{inner}>" for path in paths)
        return f'<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{outer}>'

    pages = {f"p{n}.html": f"<html><h1>Tide {n}</h1><p>Water.</p></html>" for n in range(30)}
    links = "".join(f'<a href="{path}">Tide</a> ' for path in pages)
    folder = write(
        tmp_path / "site", pages | {"index.html": f"<html><h1>Manual</h1>{links}</html>"}
    )
    web = serve(folder)
    maps = {f"map{n}.xml": listing("urlset", "url", list(pages)[n::6]) for n in range(6)}
    write(folder, maps | {"sitemap.xml": listing("sitemapindex", "sitemap", maps)})
    assert query(web.url, "water of the tide").documents
    assert len(web.requests) == 24


def test_a_preview_shows_what_decides_a_choice(tmp_path):
    files = {
        "v1/setup.md": "# Setup\n\nDeprecated since 2.0: Use the other.\n\nThe old way to moor.",
        "v2/setup.md": "# Setup\n\n> This is a nightly-only experimental API.\n\nA new way.",
    }
    result = query(write(tmp_path / "docs", files), "Setup")
    old, new = sorted(result.documents, key=lambda document: document.url)
    assert (old.within, old.unstable, new.within) == ("v1/setup.md", None, "v2/setup.md")
    assert (old.deprecated, new.deprecated) == ("Deprecated since 2.0: Use the other.", None)
    assert "(section, in v2/setup.md, 3 lines, nightly-only)" in result.render_as_markdown()


def test_a_version_note_after_a_parameter_is_not_the_objects(tmp_path):
    text = "# moor\n\nChanged in version 1.2: Ropes.\n\nIf *wait* is set.\n\nNew in version 3.0."
    assert query(write(tmp_path / "docs", {"a.md": text}), "moor").documents[0].added_in is None
