"""From the address that a user gives to the site, and to all of its pages."""

import gzip

import pytest

from helpers import (
    TINY,
    cli,
    codes,
    extract,
    failure,
    inventory,
    names,
    packed_inventory,
    query,
    write,
)
from servers import redirect, reply

REDIRECTS = {
    "meta": '<meta content="0;URL=\'latest/index.html\'" http-equiv="Refresh">',
    "mike": '<noscript>\n    <meta http-equiv="refresh" content="1; url=latest/" />\n  </noscript>'
    '<script>window.location.replace(\n"latest/" + window.location.search);</script>'
    'Redirecting to <a href="latest/">latest/</a>...',
    "script": '<script>location.href = "latest/";</script>',
}


def html(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body><main>{body}</main></body></html>"


@pytest.mark.parametrize("front", REDIRECTS.values(), ids=REDIRECTS)
@pytest.mark.parametrize("is_served", [True, False])
def test_a_front_page_that_only_redirects_is_followed(serve, tmp_path, front, is_served):
    unmarked = TINY | {"index.html": html('<h1>Tiny</h1><a href="api.html">API</a>')}
    files = {f"latest/{name}": text for name, text in unmarked.items()}
    folder = write(tmp_path / "site", files | {"index.html": f"<!DOCTYPE html>{front}"})
    result = query(serve(folder).url if is_served else folder, "tiny.ebb")
    assert (names(result)[0], result.sites[0].processor) == ("tiny.ebb", "sphinx")


@pytest.mark.parametrize(
    "head",
    [
        '<noscript><meta http-equiv="refresh" content="0; url=basic.html"></noscript>',
        '<script>if (!window.fetch) location.replace("basic.html")</script>',
    ],
)
def test_a_way_out_for_some_browsers_is_no_redirect(serve, tmp_path, head):
    files = {
        "index.html": html("<h1>Tide</h1><h2>Crabs</h2><p>They walk.</p>", head),
        "basic.html": html("<h1>Sorry</h1>"),
    }
    assert query(serve(write(tmp_path / "site", files)).url).documents[0].name == "Tide"


@pytest.mark.parametrize("end", ["", "/"])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_clean_urls_keep_names_and_roles(tiny, end, is_indexed):
    for name in ("api", "more"):
        tiny.routes[f"/{name}.html"] = redirect(f"/{name}{end}")
        text = TINY[f"{name}.html"].replace('root="./"', 'root="/"')
        tiny.routes[f"/{name}{end}"] = reply(200, text)
    if is_indexed:
        cli("index", tiny.url)
    found = query(tiny.url, "let the water out", role="function").documents[0]
    assert (found.name, found.role) == ("tiny.ebb", "function")
    assert query(content_id=found.content_id).documents[0].content == "Let the water out."
    if not end:
        assert query(f"{tiny.url}/api#tiny.ebb").documents[0].role == "function"


def test_a_host_that_lowers_the_case_of_its_paths_keeps_names_and_roles(serve, tmp_path):
    listed = packed_inventory("tiny.ebb py:function 1 API.html#$ -")
    web = serve(write(tmp_path / "site", {"index.html": TINY["index.html"], "objects.inv": listed}))
    web.routes["/API.html"] = redirect("/api")
    web.routes["/api"] = reply(200, TINY["api.html"])
    cli("index", web.url)
    assert names(query(web.url, "let the water out", role="function")) == ["tiny.ebb"]


def urlset(*places):
    return f"<urlset>{''.join(f'<url><loc>{place}</loc></url>' for place in places)}</urlset>"


def sitemap_index(*places):
    parts = "".join(f"<sitemap><loc><![CDATA[{place}]]></loc></sitemap>" for place in places)
    return f"<sitemapindex>{parts}</sitemapindex>"


@pytest.mark.parametrize("way", ["link", "robots", "nested", "beside", "above"])
@pytest.mark.parametrize("is_mirror", [False, True])
def test_a_sitemap_is_found_wherever_the_site_says(serve, tmp_path, way, is_mirror):
    head = '<link rel="sitemap" href="/maps/all.xml">' * (way == "link")
    files = {
        "docs/index.html": html('<h1>Tide</h1><a href="start.html">Start</a>', head),
        "docs/start.html": html("<h1>Start</h1><p>Hello.</p>"),
        "docs/api/whistle.html": html("<h1>Whistle</h1><p>It sounds at high water.</p>"),
    }
    web = serve(folder := write(tmp_path / "site", files))
    host = "https://published.example" if is_mirror else web.url
    docs = [f"{host}/docs/start.html", f"{host}/docs/api/whistle.html"]
    pages, blog = urlset(*docs, f"{host}/blog/whistle.html"), urlset(f"{host}/blog/a.html")
    maps = {
        "link": {"maps/all.xml": pages},
        "robots": {"robots.txt": f"User-agent: *\r\nsitemap: {host}/m.xml.gz\r\n"},
        "nested": {
            "robots.txt": f"Sitemap: {host}/top.xml",
            "top.xml": sitemap_index(
                *(f"{host}/blog{n}.xml" for n in range(40)), f"{host}/docs.xml"
            ),
            "docs.xml": sitemap_index(f"{host}/top.xml", f"{host}/docs-1.xml"),
            "docs-1.xml": pages,
            **{f"blog{n}.xml": blog for n in range(40)},
        },
        "beside": {
            "docs/sitemap-index.xml": sitemap_index(f"{host}/docs/sitemap-0.xml"),
            "docs/sitemap-0.xml": urlset(*docs),
        },
        "above": {"sitemap.xml": pages},
    }
    write(folder, maps[way] | {"m.xml.gz": gzip.compress(pages.encode())})
    result = query(f"{web.url}/docs/", "whistle")
    assert (result.documents[0].content, codes(result)) == ("It sounds at high water.", [])
    assert not any(path.startswith("/blog/") for path in web.paths)


def test_a_manual_without_a_sitemap_keeps_to_24_requests(serve, tmp_path):
    files = {f"manual/p{n}.html": html(f"<h1>Tide {n}</h1><p>Water.</p>") for n in range(30)}
    links = "".join(f'<a href="p{n}.html">Tide {n}</a>' for n in range(30))
    files["manual/index.html"] = html('<h1>Manual</h1><a href="toc.html">Contents</a>' + links)
    web = serve(write(tmp_path / "site", files | {"manual/toc.html": html(links)}))
    assert query(f"{web.url}/manual/", "water of the tide").documents
    assert 16 < len(web.requests) <= 24


def test_a_host_that_refuses_what_it_lacks_causes_no_warning(serve, tmp_path):
    files = {"docs/index.html": html("<h1>Tide</h1><h2>Crabs</h2><p>They walk.</p>")}
    web = serve(write(tmp_path / "site", files))
    web.routes |= dict.fromkeys(["/robots.txt", "/sitemap.xml"], reply(403))
    assert codes(query(f"{web.url}/docs/", "crabs")) == []


def test_a_page_of_only_navigation_is_no_answer_but_leads_on(serve, tmp_path):
    files = {
        "index.html": html('<h1>Tide</h1><a href="menu.html">Animals</a>'),
        "menu.html": html('<ul><li><a href="crabs.html">Crabs</a><li><a href="./">Home</a></ul>'),
        "crabs.html": html("<h1>Crabs</h1><p>They walk sideways.</p>"),
    }
    web = serve(write(tmp_path / "site", files))
    assert failure(extract, web.url, "./menu.html").code == "no-content"
    assert "Animals" not in names(query(web.url, "Animals"))
    cli("index", web.url)
    assert names(query(web.url, "crabs walk"))[0] == "Crabs"


LAYOUTS = {
    "folders": ("settings.md", "{}/settings.md"),
    "folders for all": ("en/settings.md", "{}/settings.md"),
    "suffixes": ("settings.md", "settings.{}.md"),
    "apart": ("docs/settings.md", "i18n/{}/current/settings.md"),
}


@pytest.mark.parametrize(("original", "translated"), LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_page_goes_before_its_translations(tmp_path, original, translated, is_indexed):
    page = "# {}\n\n## `maxDepth`\n\n{}\n\n```js\nopenPool({{ maxDepth: 12 }})\n```"
    others = "ar bg ca cs da el es fi fr he hu it ja ko nl pl pt-BR ru sv zh-CN".split()
    files = {translated.format(c): page.format(c, f"maxDepth openPool {c * 9}") for c in others}
    files[translated.format("de")] = page.format("Optionen", "Die größte Tiefe des Beckens.")
    files[original] = page.format("Settings", "Sets how deep the pool may get.")
    folder = write(tmp_path / "docs", files)
    if is_indexed:
        cli("index", folder)
    assert inventory(folder, "maxDepth").objects[0].url.endswith(f"docs/{original}#maxdepth")
    for term, path in [
        ("maxDepth", original),
        ("openPool", original),
        ("openPool maxDepth", original),
        ("maxDepth Tiefe", translated.format("de")),
    ]:
        assert query(folder, term).documents[0].url == f"{folder.as_uri()}/{path}#maxdepth"


def test_a_folder_is_not_a_language_for_its_name_alone(tmp_path):
    files = {"it/toner.md": "# Toner\n\n" + "Ask the help desk. " * 20, "misc.md": "# Toner\n\nNo."}
    folder = write(tmp_path / "docs", files)
    assert "/it/" in query(folder, "Toner").documents[0].url


@pytest.mark.parametrize("name", ["user_id.md", "user.lt.md", "user-ms.md"])
def test_the_end_of_a_name_is_no_language(tmp_path, name):
    files = {f"p{n}.md": "# Other" for n in range(12)} | {"user.md": "# Toner\n\nNo."}
    folder = write(tmp_path / "docs", files | {name: "# Toner\n\n" + "Ask the help desk. " * 20})
    assert name in query(folder, "Toner").documents[0].url
