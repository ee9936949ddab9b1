"""Docusaurus, Starlight, VitePress and Hugo, and the indexes that they are built with."""

import json
import shutil
import subprocess

import pytest

from generators import node_modules
from helpers import codes, detect, detections, extract, failure, first, inventory, names, query
from servers import reply

SHOWCASES = {
    "docusaurus": "docs/showcase/",
    "starlight": "showcase/",
    "vitepress-search": "showcase.html",
    "hugo": "showcase/",
}
WITH_AN_INDEX = ["docusaurus", "starlight", "vitepress-search"]
CODE = """```ts
import { Pool } from 'tidepool';

const pool = new Pool<Socket>({
  max: 8,
  label: `a < b && c`,
});
```"""


@pytest.fixture
def copy(built, serve, tmp_path):
    """A function from a site's name to a copy of its folder, and that copy's URL."""

    def make(name):
        folder = shutil.copytree(built(name), tmp_path / "copies" / name)
        return folder, f"{serve(folder.parent).url}/{name}"

    return make


@pytest.mark.parametrize("name", SHOWCASES)
def test_detection_from_any_page(web, site, built, name):
    root = site(name)
    for *found, requests in detections(web, f"{root}/{SHOWCASES[name]}", root):
        assert found == [name.partition("-")[0], root]
        assert requests <= 6
    page = built(name) / SHOWCASES[name]
    assert detect(page if page.is_file() else page / "index.html").root == built(name).as_uri()


@pytest.mark.parametrize("name", WITH_AN_INDEX)
def test_a_buried_fact_is_found_through_the_index(web, site, built, name):
    for location, coverage in ((site(name), "catalogue"), (built(name), "full")):
        result = query(location, "barnacle sweeper")
        assert (names(result)[0], result.sites[0].coverage) == ("Further remarks", coverage)
        assert ["47 minutes" in each.content for each in result.documents] == [True]
    assert len(web.requests) <= 24


@pytest.mark.parametrize("name", SHOWCASES)
def test_names_in_headings(site, name):
    assert first(site(name), "createPool").content == "Makes a pool and opens its first resource."
    assert first(site(name), "pool.acquire").content.startswith("Takes one resource")


@pytest.mark.parametrize("name", SHOWCASES)
def test_the_showcase(site, name):
    page = extract(site(name), f"./{SHOWCASES[name]}")
    assert page.title == "Showcase"
    assert page.content.startswith(
        "Every kind of markup, on one page.\n\n## Install\n\n**npm**\n\n```sh\n"
    )
    assert "**pnpm**\n\n```sh\npnpm add tidepool\n```" in page.content
    assert CODE in page.content
    assert page.content.endswith("| `mode` | `'fifo' \\| 'lifo'` | `'fifo'` |")
    if name != "hugo":  # those belong to its themes
        assert ": Mind the tide**\n>\n> Draining twice throws an error." in page.content
        assert f"**pool.config.ts**\n\n{CODE}" in page.content


@pytest.mark.parametrize("name", ["starlight", "vitepress-search"])
def test_the_locale_of_the_location_is_searched(site, name):
    french = query(f"{site(name)}/fr/", "balayeur de bernacles")
    assert french.sites[0].location == f"{site(name)}/fr"
    assert "47 minutes" in query(content_id=french.documents[0].content_id).documents[0].content
    assert not query(site(name), "balayeur de bernacles").documents
    assert not any("/fr/" in each.url for each in inventory(site(name), results_max=999).objects)


def test_the_version_of_the_location_is_searched(site):
    root = site("docusaurus")
    old = query(f"{root}/docs/1.0/api/", "barnacle sweeper")
    assert old.sites[0].location == f"{root}/docs/1.0"
    assert [each.content for each in old.documents] == [
        "The barnacle sweeper waits for 90 minutes."
    ]


def test_a_version_needs_no_page_of_its_own(web, site):
    root = site("docusaurus")
    web.routes["/docusaurus/docs/1.0/"] = reply(404)
    assert "90 minutes" in first(f"{root}/docs/1.0/api/", "barnacle sweeper").content
    assert failure(query, f"{root}/docs/7.0/", "sweeper").code == "not-found"


def test_docusaurus_without_an_index_is_listed_by_its_sitemap(copy):
    folder, root = copy("docusaurus")
    (folder / "search-index.json").unlink()
    result = query(f"{root}/docs/", "sharding")
    assert (result.documents[0].content, result.sites[0].coverage) == (
        "This page covers sharding in tidepool.",
        "partial",
    )
    assert not any("/1.0/" in each.url for each in inventory(root, results_max=999).objects)


def test_docusaurus_with_the_lunr_plug_in(copy):
    folder, root = copy("docusaurus")
    (folder / "search-index.json").unlink()
    html = (folder / "index.html").read_text(encoding="utf-8")
    box = html.replace(
        'class="navbar__search searchBarContainer', 'id="search_input_react" class="'
    )
    (folder / "index.html").write_text(box, encoding="utf-8")
    assert [each.url for each in query(root, "barnacle sweeper").documents] == [
        f"{root}/docs/recipes/seasonal-notes#further-remarks"
    ]


def test_pagefind_before_its_postings_were_added_up(copy):
    folder, root = copy("starlight")
    shutil.rmtree(folder / "pagefind")
    program = node_modules("astro") / "pagefind-before-deltas/lib/runner/bin.cjs"
    subprocess.run(["node", program, "--site", folder], check=True, capture_output=True)
    assert json.loads((folder / "pagefind/pagefind-entry.json").read_bytes())["version"] == "1.3.0"
    assert names(query(root, "barnacle sweeper"))[0] == "Further remarks"
    assert "/recipes/sharding/" in query(root, "keep the defaults for sharding").documents[0].url


def test_an_unknown_version_of_pagefind_is_refused(copy):
    folder, root = copy("starlight")
    entry = folder / "pagefind/pagefind-entry.json"
    entry.write_text(json.dumps(json.loads(entry.read_bytes()) | {"version": "1.7.0"}))
    result = query(root, "sharding")
    assert (names(result)[0], result.sites[0].coverage) == ("Sharding", "partial")
    assert codes(result) == ["unread-index"], result.warnings


def test_a_damaged_part_of_pagefind_is_reported(copy):
    folder, root = copy("starlight")
    for chunk in (folder / "pagefind/index").iterdir():
        chunk.write_bytes(b"pagefind_dcd\x9f")
    result = query(root, "sharding")
    assert (names(result)[0], codes(result)) == ("Sharding", ["damaged-data"])


def test_llms_txt_is_used_where_there_is_no_search_index(copy):
    folder, root = copy("hugo")
    (folder / "llms.txt").write_text(
        "# tidepool\n\n- [Seasons](recipes/seasonal-notes/): barnacles\n"
    )
    result = query(root, "barnacle sweeper")
    assert (result.sites[0].processor, names(result)[0]) == ("llms", "Further remarks")
