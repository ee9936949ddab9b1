"""Coverage is full only when every document was searched as it is now."""

import os

import pytest

from helpers import (
    cli,
    codes,
    compare,
    definition,
    names,
    packed_inventory,
    page,
    query,
    write,
)

WELCOME = {"README.md": "# Handbook\n\nWelcome."}
HOME = {"index.html": "<h1>Handbook</h1><p>Welcome.</p>"}


@pytest.mark.parametrize("pages", [WELCOME, HOME])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_documents_of_other_kinds_are_named(tmp_path, pages, is_indexed):
    folder = write(tmp_path / "docs", pages | {"a/plan.PDF": "zebra", "policy.adoc": "zebra"})
    if is_indexed:
        cli("index", folder)
    result = query(folder, "zebra")
    assert (codes(result), result.sites[0].coverage) == (["unread-files", "no-matches"], "partial")
    assert "policy.adoc, a/plan.PDF" in result.warnings[0].message
    assert "unread-files" in result.warnings[1].message


def test_a_copy_of_a_page_or_a_programs_file_is_no_gap(tmp_path):
    others = dict.fromkeys(["README.pdf", "requirements.txt", "logo.png", "conf.py"], "")
    result = query(write(tmp_path / "docs", WELCOME | others), "zebra")
    assert (codes(result), result.sites[0].coverage) == (["no-matches"], "full")
    assert result.warnings[0].message.endswith("Try other words.")


def test_only_the_site_that_lacks_something_is_partial(tmp_path):
    whole = write(tmp_path / "docs", WELCOME)
    lacking = write(tmp_path / "docs-2", WELCOME | {"plan.pdf": ""})
    result = query(whole, "zebra", also=[str(lacking)])
    assert [site.coverage for site in result.sites] == ["full", "partial"]
    assert compare(whole, lacking).totals["added"] == 0


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
@pytest.mark.parametrize("link", ["guides", "guide.md"])
def test_a_link_that_leads_outside_the_folder_is_named(tmp_path, link):
    write(tmp_path, {"guides/a.md": "# Zebra", "guide.md": "# Zebra"})
    (write(tmp_path / "docs", WELCOME) / link).symlink_to(tmp_path / link)
    result = query(tmp_path / "docs", "zebra")
    assert result.sites[0].coverage == "partial" and link in result.warnings[0].message


def test_an_old_copy_is_not_the_site_as_it_is_now(tiny):
    assert query(tiny.url, "water out").sites[0].coverage == "full"
    tiny.stop()
    result = query(tiny.url, "water out")
    assert (codes(result), result.sites[0].coverage) == (["stale-cache"], "partial")


def test_no_matches_says_how_much_was_read(furo):
    (warning,) = query(furo, "kubernetes").warnings
    assert "read 0 of 5 pages" in warning.message and "docpeek index" in warning.message


def test_each_page_of_a_large_indexed_folder_is_watched(tmp_path):
    files = {f"p{n}.html": page(definition(f"f{n}", "Plain.")) for n in range(310)}
    files["objects.inv"] = packed_inventory(
        *(f"f{n} py:function 1 p{n}.html#$ -" for n in range(310))
    )
    cli("index", folder := write(tmp_path / "site", files))
    assert query(folder, "barnacle").sites[0].coverage == "full"
    write(folder, {"p7.html": page(definition("f7", "A barnacle."))})
    result = query(folder, "barnacle")
    assert (codes(result), result.documents[0].name) == (["outdated-index"], "f7")


def test_a_sitemap_in_more_parts_than_are_read_is_not_the_whole_site(serve, tmp_path):
    web = serve(tmp_path)
    files = {"index.html": '<h1>Home</h1><a href="p0.html">First</a>'}
    for n in range(30):
        files[f"p{n}.html"] = f'<h1>Page {n}</h1><p>creature{n}</p><a href="p{n + 1}.html">Next</a>'
        files[f"map{n}.xml"] = f"<urlset><loc>{web.url}/p{n}.html</loc></urlset>"
    parts = "".join(f"<loc>{web.url}/map{n}.xml</loc>" for n in range(30))
    files["p29.html"] = "<h1>Page 29</h1><p>creature29</p>"
    write(tmp_path, files | {"sitemap.xml": f"<sitemapindex>{parts}</sitemapindex>"})
    cli("index", web.url)
    result = query(web.url, "creature29")
    assert (names(result)[0], result.sites[0].coverage) == ("Page 29", "full")
