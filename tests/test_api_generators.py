"""Javadoc, Doxygen, TypeDoc, YARD, gtk-doc, gi-docgen and Node.js's own generator."""

import re
import shutil

import pytest

from helpers import cli, codes, detect, detections, extract, first, inventory, names, query, write

# A page deep in each site, and the names of a class, an overloaded method and a deprecated one.
SITES = {
    "javadoc": ("tidepool.core/org/tidepool/Gauge.html", "org.tidepool.Gauge", ".read", ".fathoms"),
    "doxygen": ("classtide_1_1Gauge.html", "tide::Gauge", "::read", "::fathoms"),
    "yard": ("Tide/Gauge.html", "Tide::Gauge", "#read", "#fathoms"),
    "typedoc": ("classes/Pool.html", "Pool", ".acquire", ".destroy"),
}
OF_GAUGES = ["javadoc", "doxygen", "yard"]
DEEP = {name: facts[0] for name, facts in SITES.items()} | {
    "gtk-doc": "tide-Gauges.html",
    "gi-docgen": "method.Gauge.read.html",
}


@pytest.mark.parametrize("name", DEEP)
def test_detection_from_any_page_takes_no_probe(web, site, built, name):
    root = site(name)
    for *found, requests in detections(web, f"{root}/{DEEP[name]}", root):
        assert found == [name, root]
        assert requests <= 6
    assert detect(built(name) / DEEP[name]).root == built(name).as_uri()


@pytest.mark.parametrize("name", DEEP)
def test_every_listed_id_leads_back_to_its_entry(built, name):
    for listed in inventory(built(name), results_max=1000).objects:
        (document,) = query(content_id=listed.content_id).documents
        assert (document.name, document.content_id) == (listed.name, listed.content_id)
        assert document.content


@pytest.mark.parametrize("name", DEEP)
def test_every_anchor_of_a_page_can_be_extracted(built, name):
    """Also those of the summaries that are left out, since links and lists may name them."""
    html = (built(name) / DEEP[name]).read_text(encoding="utf-8").partition("<body")[2]
    for anchor in re.findall(r' id="([^"&]+)"', html):
        assert extract(built(name), f"./{DEEP[name]}#{anchor}").content


@pytest.mark.parametrize(
    ("name", "anchor", "expected"),
    [
        ("javadoc", "method-summary", "org.tidepool.Gauge"),
        ("doxygen", "pub-methods", "tide::Gauge"),
    ],
)
def test_the_id_of_a_heading_that_is_left_out_gives_its_object(built, name, anchor, expected):
    assert extract(built(name), f"./{DEEP[name]}#{anchor}").name == expected


@pytest.mark.parametrize("name", SITES)
def test_each_overload_has_its_own_id_and_text(site, name):
    _, owner, overloaded, _ = SITES[name]
    found = query(site(name), owner + overloaded).documents
    wholes = [query(content_id=each.content_id).documents[0] for each in found]
    texts = {each.signature: each.content for each in wholes if each.name == owner + overloaded}
    (plain,) = [
        text for signature, text in texts.items() if not re.search("hours|count", signature)
    ]
    assert re.match("Reads the present height|Takes one resource", plain)
    assert any(re.match("Forecasts the height|Takes several", text) for text in texts.values())
    assert {each.added_in for each in wholes} & {"1.2", "1.2.0"}


@pytest.mark.parametrize("name", ["javadoc", "doxygen"])
def test_arguments_choose_among_overloads(site, name):
    owner, member = SITES[name][1:3]
    assert "hours" in query(site(name), f"{owner}{member}(3, units)").documents[0].signature
    assert "hours" not in query(site(name), f"{owner}{member}()").documents[0].signature


@pytest.mark.parametrize("name", SITES)
def test_a_deprecation_is_its_own_members_alone(site, name):
    _, owner, _, dead = SITES[name]
    assert re.fullmatch(
        r"Deprecated[.:] Use .+ instead\.", first(site(name), owner + dead).deprecated
    )
    assert first(site(name), owner).deprecated is None


@pytest.mark.parametrize("name", OF_GAUGES)
def test_a_class_is_its_description_and_has_its_members_in_the_outline(site, name):
    gauge = first(site(name), "Gauge")
    assert (gauge.name, gauge.role, gauge.added_in) == (SITES[name][1], "class", "1.0")
    assert "class" in gauge.signature
    assert gauge.content.count("One measuring post on the shore.") == 1
    assert re.search(r"```\w*\n ?if \(?gauge.read(\(\))? < 0.5 && dry.*\n {2,5}walk", gauge.content)
    assert "height" not in gauge.content
    assert any("fathoms" in item.name for item in gauge.outline)


@pytest.mark.parametrize("name", OF_GAUGES)
def test_an_inherited_member_is_found(site, name):
    assert first(site(name), "Gauge.calibrate").content == "Sets the zero mark again."


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("name", OF_GAUGES)
def test_summaries_and_sources_take_no_result_slot(site, name, indexed):
    if indexed:
        cli("index", site(name))
    found = query(site(name), "how often is a failed reading repeated").documents
    assert found[0].name.endswith("retries")
    assert not any("failed reading" in each.content for each in found[1:])
    assert not query(site(name), "secret_source").documents


@pytest.mark.parametrize("name", ["doxygen", "yard", "gtk-doc", "gi-docgen"])
def test_a_guide_answers_a_question(site, name):
    found = query(site(name), "when should I leave the rocks").documents[0]
    assert "an hour before the flood" in found.content


def test_javadoc_has_modules_packages_and_nested_types(site):
    root = site("javadoc")
    roles = {each.name: each.role for each in inventory(root, results_max=100).objects}
    assert roles.items() >= {
        ("tidepool.core", "module"),
        ("org.tidepool", "package"),
        ("org.tidepool.Gauge.Phase", "enum"),
        ("org.tidepool.Gauge.Phase.EBB", "field"),
        ("org.tidepool.Gauge.Gauge", "constructor"),
    }
    assert "Gauges on the shore." in extract(root, "org.tidepool").content
    assert names(query(root, "org.tidepool.Gauge$Phase"))[0] == "org.tidepool.Gauge.Phase"
    asked = ["Gauge.calibrate", "org.tidepool.Gauge.toString", "org.tidepool.Gauge.explode"]
    checks = inventory(root, asked, match_mode="exact").checks
    assert [check.exists for check in checks] == [True, None, False]


JAVA_8 = {
    "index.html": (
        '<html><frameset><frame src="allclasses-frame.html" name="packageFrame"></frameset></html>'
    ),
    "allclasses-noframe.html": '<li><a href="org/Buoy.html" title="class in org">Buoy</a></li>',
    "org/Buoy.html": (
        '<html><!-- Generated by javadoc (1.8.0) --><link href="../stylesheet.css"><body>'
        '<div class="topNav"><a href="../index.html">Overview</a></div>'
        '<div class="header"><h2 class="title">Class Buoy</h2></div><div class="description">'
        '<ul class="blockList"><li class="blockList"><pre>public class Buoy</pre>'
        '<div class="block">It floats.</div></li></ul></div><div class="details">'
        '<ul class="blockList"><li class="blockList"><h3>Method Detail</h3><a name="sink-int-"></a>'
        '<ul class="blockListLast"><li class="blockList"><h4>sink</h4>'
        "<pre>void sink(int depth)</pre>"
        '<div class="block">Goes down.</div><dl><dt>Since:</dt><dd>1.1</dd></dl></li></ul>'
        "</li></ul></div></body></html>"
    ),
}


def test_java_8_has_no_search_index(tmp_path):
    folder = write(tmp_path / "api", JAVA_8)
    sink = first(folder, "Buoy.sink")
    assert (sink.name, sink.signature, sink.added_in) == (
        "org.Buoy.sink",
        "void sink(int depth)",
        "1.1",
    )
    assert extract(folder, "org.Buoy").content == "```java\npublic class Buoy\n```\n\nIt floats."


def test_doxygen_asks_only_for_the_letter_of_a_name(web, site):
    root = site("doxygen")
    opened = query(root, "tide_open").documents[0]
    assert (opened.role, opened.signature) == ("function", "int tide_open(const char * station)")
    assert 0 < len([path for path in web.paths if re.search(r"search/\w+_", path)]) <= 3
    assert first(root, "TIDE_STATIONS_MAX").role == "macro"
    assert first(root, "tide::Ebb").content == "The water leaves."
    assert first(root, "TIDE_NO_CHECKS").content.endswith("turns off the checks of each reading.")
    assert names(inventory(root, role="method", term="read"))[0] == "tide::Gauge::read"


def test_doxygen_without_its_search_and_with_a_header_of_its_own(built, tmp_path):
    folder = shutil.copytree(
        built("doxygen"), tmp_path / "api", ignore=shutil.ignore_patterns("search")
    )
    for file in folder.glob("*.html"):
        html = file.read_text(encoding="utf-8")
        file.write_text(html.replace('<div id="top">', '<div id="content">'), encoding="utf-8")
    assert first(folder, "Gauge::fathoms").content.startswith("Reads the height in fathoms.")
    assert first(folder, "tide_open").content.startswith("Opens the driver of a buoy.")
    in_a_namespace = query(folder, "the water leaves").documents[0]
    assert query(content_id=in_a_namespace.content_id).documents[0].content == "The water leaves."


def test_typedoc_functions_and_members(site):
    assert names(query(site("typedoc"), "pool.acquire"))[0] == "Pool.acquire"
    function = first(site("typedoc"), "createPool")
    assert function.signature == "createPool<T>(options?: PoolOptions): Pool<T>"
    assert "Makes a pool and opens its first resource." in function.content
    pool = first(site("typedoc"), "Pool").content
    assert "```ts\nconst pool = new Pool<Socket>({ max: 8 });\n\nif (" in pool
    assert not re.search("Settings|On This Page|Index", pool)


def test_yard_constants_and_predicates(site):
    assert first(site("yard"), "Gauge::STATIONS_MAX").signature == "STATIONS_MAX = 8"
    assert first(site("yard"), "Gauge#retries=").content.startswith("How often")
    assert first(site("yard"), "Gauge#dry?").content.startswith("Tells whether the rocks are bare.")


@pytest.mark.parametrize("name", ["gtk-doc", "gi-docgen"])
def test_gnome_functions(site, name):
    read = first(site(name), "tide_gauge_read")
    assert "int hours" in read.signature
    assert read.added_in == "1.2"
    assert "Forecasts the height some hours ahead." in read.content
    assert re.search(
        "[Dd]eprecated since.* 1.2", first(site(name), "tide_gauge_fathoms").deprecated
    )
    assert names(query(site(name), "forecast the height"))[0] == "tide_gauge_read"


def test_gi_docgen_knows_the_names_of_other_languages(site, built):
    assert "Forecasts" in first(site("gi-docgen"), "Tide.Gauge.read").content
    assert first(built("gi-docgen"), "TIDE_PHASE_EBB").content == "The water leaves."


def test_gtk_doc_without_its_devhelp_file_has_its_index_of_symbols(built, tmp_path):
    ignore = shutil.ignore_patterns("*.devhelp2")
    folder = shutil.copytree(built("gtk-doc"), tmp_path / "gtk-doc", ignore=ignore)
    assert "Forecasts" in extract(folder, "tide_gauge_read").content


def node_page(prefix=""):
    def heading(rank, title, anchor):
        mark = f'<a class="mark" href="#{prefix}{anchor}" id="{prefix}{anchor}">#</a>'
        return f"<h{rank}>{title}<span>{mark}</span></h{rank}>"

    history = (
        '<div class="api_metadata"><details class="changelog"><summary>History</summary><table>'
        "<tr><td>v9.0.0</td><td><p>It is faster.</p></td></tr>"
        "<tr><td>v2.0.0</td><td><p><span>Added in: v2.0.0</span></p></td></tr>"
        "</table></details></div>"
    )
    return (
        "<!DOCTYPE html><title>Tides | Node.js v18.1.0 Documentation</title>"
        '<a href="tide_pool.html">Tides</a><a href="all.html">View on single page</a>'
        f'<div id="apicontent">{heading(2, "Tides", "tides")}'
        "<p>See <code>node:tide_pool</code>.</p>"
        f"{heading(3, '<code>tide_pool.exists(station)</code>', 'exists')}{history}"
        "<blockquote><p>Stability: 0 - Deprecated: Open it instead.</p></blockquote>"
        "<ul><li><code>station</code> Its code.</li></ul><p>Tests for a station.</p>"
        f"{heading(3, 'Class: <code>tide_pool.Gauge</code>', 'class-gauge')}<p>A post.</p>"
        f"{heading(4, '<code>gauge.read()</code>', 'read')}"
        "<p>Asks the buoy for the height.</p></div>"
    )


def test_node(serve, tmp_path):
    files = {"tide_pool.html": node_page(), "all.html": node_page("all_tide_pool_")}
    web = serve(write(tmp_path / "api", files | {"index.html": node_page().partition("<h2>")[0]}))
    result = query(web.url, "tide_pool.exists")
    assert (result.sites[0].processor, result.sites[0].version) == ("node", "18.1.0")
    exists = result.documents[0]
    assert (exists.signature, exists.added_in) == ("tide_pool.exists(station)", "2.0.0")
    assert exists.deprecated == "Stability: 0 - Deprecated: Open it instead."
    assert exists.content.startswith("Tests for a station.")
    whole = extract(web.url, "tide_pool.exists").content
    assert whole.index("Tests for a station.") < whole.index("It is faster.")
    assert first(web.url, "Gauge.read").content == "Asks the buoy for the height."
    asked = query(web.url, "ask the buoy")
    assert ([each.url for each in asked.documents], codes(asked)) == (
        [f"{web.url}/tide_pool.html#read"],
        [],
    )
