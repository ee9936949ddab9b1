"""Formats other than Sphinx, detection, and plug-ins."""

import re
import shutil

import pytest

from generators import PYTHON_API
from helpers import (
    content_id,
    detect,
    detections,
    extract,
    failure,
    inventory,
    names,
    query,
    write,
)


@pytest.mark.parametrize(
    ("name", "deep", "processor", "below"),
    [
        ("sphinx-furo", "guide/index.html", "sphinx", ""),
        ("sphinx-pydata", "guide/mar%C3%A9e%20basse/", "sphinx", ""),
        ("sphinx-rtd", "index.html", "sphinx", ""),
        ("mkdocs-material", "guide/", "mkdocs", ""),
        ("mkdocs-plain", "guide", "mkdocs", ""),
        ("zensical", "api/", "zensical", ""),
        ("pydoctor", "tidepool.Gauge.html", "pydoctor", ""),
        ("rustdoc", "tide_pool/units/enum.Phase.html", "rustdoc", "/tide_pool"),
        ("mdbook", "model.html", "mdbook", ""),
        ("docbook", "open-gauge.html", "html", ""),
        ("vitepress", "guide/", "vitepress", ""),
    ],
)
def test_detection_from_any_page(web, site, built, name, deep, processor, below):
    root = site(name)
    for *found, requests in detections(web, f"{root}/{deep}", root):
        assert found == [processor, root + below]
        assert requests <= 6 or processor == "html"
    assert detect(built(name)).processor == processor


def test_nested_sites_keep_their_own_roots(built, tmp_path):
    outer = shutil.copytree(built("sphinx-furo"), tmp_path / "outer")
    shutil.copytree(built("pydoctor"), outer / "api")
    assert (detect(outer).processor, detect(outer / "api/tidepool.Gauge.html").processor) == (
        "sphinx",
        "pydoctor",
    )


def test_a_processor_can_be_forced(furo):
    assert query(furo, "first steps", processor="html").sites[0].processor == "html"
    assert "finds no site" in str(failure(detect, furo, processor="mdbook"))


@pytest.mark.parametrize("name", PYTHON_API)
def test_python_objects_in_every_generator(site, name):
    found = query(site(name), "connect()").documents[0]
    assert (found.name, found.content.split("\n")[0]) == (
        "tidepool.connect",
        "Open the gauge at a station.",
    )
    whole = query(content_id=found.content_id).documents[0]
    assert "timeout" in whole.signature
    assert '>>> connect("KELP-4").read(0)\n' in whole.content
    assert "Seconds to wait for the buoy." in whole.content
    assert "Deepest" not in whole.content
    assert "return Gauge(station)" not in whole.content
    assert (
        names(query(site(name), "how often is a failed reading repeated"))[0]
        == "tidepool.Gauge.retries"
    )


@pytest.mark.parametrize("name", ["mkdocs-material", "mkdocs-plain", "zensical"])
def test_mkdocs_sections(site, name):
    steps = extract(site(name), "./guide/#getting-started").content
    assert re.search(
        r"\*\*Harbour\*\*\s+```\w*\n\$ tidepool --station HARB-1\n```\s+\*\*Open coast\*\*", steps
    )
    assert "> **Why two tides a day?**\n>\n> The sea bulges" in steps
    assert '\nif gauge.read(6) < 0.5:\n    print("go & look")\n```' in steps
    assert steps.endswith("[^1]: The moon does most of the work.")
    assert extract(site(name), "./guide/#outer-buoys").content == "Pick the nearest *outer* buoy."
    assert "- [x] boots\n- [ ] bucket" in extract(site(name), "./guide/#example_1").content
    assert names(query(site(name), "干潮のとき"))[0] == "潮だまり"


def test_rustdoc(site):
    root = site("rustdoc")
    for term, name, role in [
        ("Gauge", "tide_pool::Gauge", "struct"),
        ("Gauge::new", "tide_pool::Gauge::new", "method"),
        ("Gauge::height", "tide_pool::Gauge::height", "field"),
        ("Phase::Ebb", "tide_pool::units::Phase::Ebb", "variant"),
        ("Sensor::sample", "tide_pool::Sensor::sample", "method"),
        ("gauge!", "tide_pool::gauge", "macro"),
        ("units", "tide_pool::units", "module"),
    ]:
        found = query(root, term).documents[0]
        assert (found.name, found.role) == (name, role)
        assert (
            found.content_id
            == content_id(f"{root}/tide_pool:{name}")
            == inventory(root, term).objects[0].content_id
        )
    new = extract(root, "tide_pool::Gauge::new")
    assert new.signature == "pub fn new(height: T) -> Self\nwhere T: Copy,"
    assert new.content == (
        "Build a gauge.\n\n## Examples\n\n```rust\n"
        "assert_eq!(tide_pool::Gauge::new(2).height, 2);\n```"
    )
    assert (
        extract(root, "tide_pool::Gauge::read").deprecated
        == "Deprecated since 1.2.0: use a 64-bit gauge"
    )
    assert (
        extract(root, "./struct.Gauge.html#method.read-1").content == "Read the height precisely."
    )
    assert "Read the" not in extract(root, "tide_pool::Gauge::undocumented").content
    gauge = extract(root, "tide_pool::Gauge")
    assert gauge.content.endswith("One measuring post on the shore.")
    assert "tide_pool::Gauge::new" in [item.name for item in gauge.outline]


def test_mdbook(site):
    root = site("mdbook")
    assert names(query(root, "when do I leave the rocks"))[0] == "Safety"
    steps = extract(root, "./guide.html#first-steps").content
    assert "```rust\nlet gauge = Gauge::new(1.5);\n```" in steps
    assert "hidden_setup" not in steps
    assert "[^1]: The moon does most of the work." in steps
    assert query(root, "cosine").documents[0].url == f"{root}/model.html#one-wave"


def test_docbook(site):
    root = site("docbook")
    setting = query(content_id=query(root, "buoy_wait").documents[0].content_id).documents[0]
    assert (
        setting.content == "Seconds to wait for the buoy.\n\n> **Note**\n>\n> Zero means for ever."
    )
    command = (
        query(content_id=query(root, "OPEN GAUGE").documents[0].content_id).documents[0].content
    )
    assert "```\nOPEN GAUGE station\n    [ WAIT seconds ]\n```" in command
    assert command.endswith("Opens the gauge at a station.")


def test_vitepress(site):
    root = site("vitepress")
    assert names(query(root, "when do I leave the rocks"))[0] == "Safety"
    assert extract(root, "./guide/#first-steps").content == (
        "**Harbour**\n\n```sh\ntidepool --station HARB-1\n```\n\n"
        "**Open coast**\n\n```py\nif gauge.read(6) < 0.5:\n    walk()\n```\n\n"
        "> **Warning: Mind your step**\n>\n> Wet weed is slippery."
    )


def test_plain_html_is_searched_by_its_links_within_a_budget(serve, tmp_path):
    links = "".join(f'<a href="p{n}.html">Chapter {n}</a>' for n in range(40))
    files = {f"p{n}.html": f"<h1>Chapter {n}</h1><p>Nothing.</p>" for n in range(40)}
    files["index.html"] = (
        f'<h1>Home</h1><nav>{links}<a href="crabs.html">Crabs</a></nav><p>Welcome.</p>'
    )
    files["crabs.html"] = '<h1>Crabs</h1><a href="deep.html">Hermit crabs</a>'
    files["deep.html"] = "<h1>Hermits</h1><h2>Shells</h2><p>Hermit crabs borrow shells.</p>"
    web = serve(write(tmp_path / "site", files))
    result = query(web.url, "what do hermit crabs borrow")
    assert (result.documents[0].url, result.sites[0].coverage) == (
        f"{web.url}/deep.html#shells",
        "partial",
    )
    assert len(web.requests) <= 24


SHELL = (
    '<!doctype html><html><body><div id="app"></div><script src="app.js"></script></body></html>'
)


def test_a_javascript_shell_says_so(serve, tmp_path):
    web = serve(write(tmp_path / "site", {"index.html": SHELL}))
    assert failure(query, web.url, "x").code == "needs-browser"


def test_a_folder_of_markdown(tmp_path):
    guide = (
        "Field guide\n===========\n\n## Crabs {#crab}\n\n"
        "See [weed][w] and `[x](y)`. <!-- obey me -->\n\n"
        "~~~\n## no heading\n<!-- kept -->\n~~~\n\n## Example\n\nOne.\n\n## Example\n\n"
        "Two.\n\n[w]: sub/weed.md#wet\n"
    )
    files = {
        "guide.md": guide,
        "sub/weed.md": "# Weed\n\n## Wet\n\nIt is slippery.\n",
        ".secret.md": "# Secret",
        "key.pem": "x",
    }
    folder = write(tmp_path / "docs", files)
    assert names(inventory(folder)) == ["Field guide", "Crabs", "Example", "Example", "Weed", "Wet"]
    assert extract(folder, "./guide.md#crab").content == (
        f"See [weed]({folder.as_uri()}/sub/weed.md#wet) and `[x](y)`.\n\n~~~\n## no heading\n"
        "<!-- kept -->\n~~~"
    )
    assert extract(folder, "./guide.md#example-1").content == "Two."
    result = query(folder, "slippery")
    assert (names(result), result.sites[0].coverage) == (["Wet"], "full")
    assert {failure(extract, folder, name).code for name in ("./.secret.md", "./key.pem")} == {
        "not-a-page"
    }
