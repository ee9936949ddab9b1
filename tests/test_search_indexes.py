"""The indexes that are plain lists, on a site whose generator is not known."""

import json

import pytest

from helpers import codes, detect, extract, names, packed_inventory, query, write

FACT = "The barnacle sweeper reclaims a lease."
# What a page has to show of each, and its files. The site is built for the path /kit/.
INDEXES = {
    "Docsy": (
        '<input data-offline-search-index-json-src="/kit/offline-search-index.1a.json">',
        {
            "offline-search-index.1a.json": [
                {"ref": "/kit/a/p33.html", "title": "Notes", "body": FACT}
            ]
        },
    ),
    "Hextra": (
        '<script src="/kit/en.search.min.1a.js"></script>',
        {
            "en.search.min.1a.js": 'const searchDataURL="/kit/en.search-data.json"',
            "en.search-data.json": {
                "/kit/a/p33.html": {"title": "Notes", "data": {"more#More": FACT}}
            },
        },
    ),
    "Just the Docs": (
        '<script src="/kit/assets/js/just-the-docs.js"></script>',
        {
            "assets/js/just-the-docs.js": "function initSearch() {}",
            "assets/js/search-data.json": {
                "0": {"url": "/kit/a/p33.html#more", "title": "More", "content": FACT}
            },
        },
    ),
    "pkgdown": (
        '<script src="{up}pkgdown.js"></script>',
        {
            "search.json": [
                {"path": [], "id": None},
                {"path": "https://kit.example/r/index.html", "id": None, "title": "Kit"},
                {
                    "path": "https://kit.example/r/a/p33.html",
                    "id": "more",
                    "what": "More",
                    "text": FACT,
                },
            ]
        },
    ),
    "Documenter": (
        '<script src="{up}search_index.js"></script>',
        {
            "search_index.js": "var documenterSearchIndex = "
            + json.dumps({"docs": [{"location": "a/p33.html#more", "title": "More", "text": FACT}]})
        },
    ),
}


def site_with(kind, folder):
    sign, files = INDEXES[kind]
    links = "".join(f'<a href="a/p{n}.html">Part {n}</a>' for n in range(60))
    pages = {
        f"a/p{n}.html": f"{sign.format(up='../')}<h1>Part {n}</h1><h2 id=more>More</h2>"
        f"<p>{FACT if n == 33 else 'Nothing.'}</p>"
        for n in range(60)
    }
    data = {
        name: each if isinstance(each, str) else json.dumps(each) for name, each in files.items()
    }
    return write(folder, pages | data | {"index.html": f"{sign.format(up='')}<h1>Kit</h1>{links}"})


@pytest.mark.parametrize("kind", INDEXES)
def test_a_buried_fact_is_found_from_any_page(serve, tmp_path, kind):
    folder, web = site_with(kind, tmp_path / "host/kit"), serve(tmp_path / "host")
    assert detect(f"{web.url}/kit/a/p1.html").root == f"{web.url}/kit"
    assert len(web.requests) <= 6
    for location in (f"{web.url}/kit/a/p1.html", folder):
        result = query(location, "barnacle sweeper")
        assert (result.documents[0].content, codes(result)) == (FACT, [])


@pytest.mark.parametrize(("content", "expected"), [(None, []), ('{"0": {"url"', ["damaged-data"])])
def test_without_its_index_a_site_is_read_by_its_links(serve, tmp_path, content, expected):
    folder = site_with("Just the Docs", tmp_path / "host/kit")
    index = folder / "assets/js/search-data.json"
    index.write_text(content) if content else index.unlink()
    result = query(f"{serve(folder.parent).url}/kit/", "part 33")
    assert (names(result)[0], codes(result), result.sites[0].coverage) == (
        "Part 33",
        expected,
        "partial",
    )


def test_an_inventory_is_used_whoever_wrote_it(serve, tmp_path):
    folder = site_with("Documenter", tmp_path / "kit")
    write(folder, {"objects.inv": packed_inventory("Kit.sweep jl:function 1 a/p33.html#more -")})
    web = serve(folder)
    assert extract(web.url, "Kit.sweep").content == FACT
    assert names(query(f"{web.url}/a/p2.html", "barnacle sweeper")) == ["Kit.sweep"]
