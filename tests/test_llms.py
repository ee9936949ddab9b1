"""Sites that are read through llms.txt, llms-full.txt, or the Markdown twins of their pages."""

import pytest

from helpers import (
    cli,
    cli_json,
    codes,
    content_id,
    extract,
    failure,
    inventory,
    names,
    query,
    trust_loopback,
    write,
)
from servers import redirect, reply

SHELL = (
    '<!DOCTYPE html><html><body><div id="app"></div><script src="app.js"></script></body></html>'
)
MARKDOWN = {"Content-Type": "text/markdown; charset=utf-8"}


def html(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body><main>{body}</main></body></html>"


def first(location, term):
    found = query(location, term).documents[0]
    return query(content_id=found.content_id).documents[0]


def negotiate(forms):
    """A host that has Markdown for these paths, and gives it to whoever asks."""

    def answer(handler):
        if handler.headers["Accept"].startswith("text/markdown") and handler.path in forms:
            return reply(200, forms[handler.path], MARKDOWN)(handler)
        return handler.serve_file()

    return answer


def test_llms_txt_stands_in_for_a_shell(serve, tmp_path):
    listing = (
        "# Tide\n\n> Kit.\n\n## Docs\n- [Setup](docs/setup.md): installing\n"
        "- [Crabs](docs/crabs.html): animals\n- [Else](https://other.example/x)\n"
    )
    files = {
        "index.html": SHELL,
        "llms.txt": listing,
        "docs/setup.md": "# Setup\n\n## Proxies\n\nSet the proxy first. See [crabs](crabs.html).\n",
        "docs/crabs.html": SHELL,
        "docs/crabs.html.md": "---\ntitle: Crabs\n---\nThey walk sideways.\n",
    }
    web = serve(write(tmp_path / "site", files))
    assert cli_json("detect", f"{web.url}/docs/crabs.html")["processor"] == "llms"
    assert len(web.requests) <= 6
    assert names(inventory(web.url)) == ["Crabs", "Setup", "Proxies"]
    assert first(web.url, "proxy").content == (
        f"Set the proxy first. See [crabs]({web.url}/docs/crabs.html)."
    )
    assert extract(web.url, "./docs/crabs.html").content == "They walk sideways."


def test_llms_full_txt_alone(serve, tmp_path):
    text = (
        "# Tide\n\n## Crabs\n\n```\n# no heading\n```\n\nThey walk sideways.\n\n## Weed\n\n"
        "Slippery.\n"
    )
    web = serve(write(tmp_path / "site", {"llms-full.txt": text}))
    found = query(f"{web.url}/llms-full.txt", "walk sideways").documents[0]
    assert query(web.url, "crabs", processor="llms").documents[0].content_id == found.content_id
    assert (
        first(web.url, "walk sideways").content == "```\n# no heading\n```\n\nThey walk sideways."
    )


DIALECTS = {
    "source line": "# Overview\nSource: {url}\n\n{text}\n\n",
    "url line": "# Overview\n\n> A summary.\n\n**URL:** <{url}>\n\n{text}\n\n---\n\n",
    "source first": "<!-- Source: {url} -->\n\n# Overview\n\n{text}\n\n",
    "front matter": "---\nurl: /{path}.md\n---\n# Overview\n\n{text}\n\n---\n\n",
    "in the title": "# Overview (/{path})\n\n{text}\n\n",
    "wrapped": "<page>\n---\ntitle: Overview\nsource_url:\n  html: {url}\n---\n\n{text}\n</page>\n",
    "long rules": "--------\ntitle: Overview\nsource: {url}\n--------\n\n{text}\n\n",
    "another host": "# Overview\nSource: https://published.example/{path}\n\n{text}\n\n",
}


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@pytest.mark.parametrize("listed", [30, 2, 0])
def test_each_page_of_the_full_text_is_found_even_when_it_is_gone(serve, tmp_path, dialect, listed):
    web = serve(folder := write(tmp_path / "site", {"index.html": SHELL}))
    texts = {f"part{n}/overview": f"It explains topic{n}." for n in range(30)}
    texts["part20/overview"] = text = "The barnacle quota is set here.\n\n```\nSource: /x\n# y\n```"
    full = "".join(dialect.format(url=f"{web.url}/{p}", path=p, text=t) for p, t in texts.items())
    listing = "".join(f"- [Overview]({path}.md)\n" for path in list(texts)[:listed])
    write(folder, {"llms.txt": f"# Tide\n\n{listing}", "llms-full.txt": full})
    result = query(web.url, "barnacle quota")
    assert result.documents[0].url.startswith(f"{web.url}/part20/overview")
    assert "full-text-copy" in codes(result)
    assert first(web.url, "barnacle quota").content.endswith(text)


def test_a_page_that_is_there_is_newer_than_its_copy(serve, tmp_path):
    files = {
        "llms.txt": "# Tide\n- [Quota](quota.md)\n",
        "llms-full.txt": "# Quota\nSource: /quota\n\nThe barnacle quota is 3.\n",
        "quota.md": "# Quota\n\nThe barnacle quota is 4.\n",
    }
    web = serve(write(tmp_path / "site", files))
    assert first(web.url, "barnacle").content == "The barnacle quota is 4."
    assert codes(query(web.url, "barnacle")) == []
    web.routes["/intro"] = reply(200, html("<h1>Welcome</h1>"))
    notices = reply(200, html("<h1>Welcome</h1>")), reply(200, "# Page Not Found", MARKDOWN)
    for gone in (reply(410), reply(403), redirect("/"), redirect("/intro"), *notices):
        web.routes["/quota.md"] = gone
        assert query(web.url, "barnacle", refresh=True).documents[0].content.endswith("is 3.")
    web.routes["/quota.md"] = reply(500)
    cli("cache", "clear")
    assert failure(extract, web.url, "./quota.md").code == "server-error"


def test_a_full_text_without_sources_is_searched_whole(serve, tmp_path):
    pages = {f"p{n}.md": f"# Overview\n\nIt explains topic{n}.\n" for n in range(30)}
    full = "\n".join(pages.values()) + "\n# Draining\n\nCall undertow.\n"
    listing = "# Tide\n" + "".join(f"- [Overview]({path})\n" for path in pages)
    web = serve(write(tmp_path / "site", pages | {"llms.txt": listing, "llms-full.txt": full}))
    assert first(web.url, "topic25").url == f"{web.url}/p25.md"
    assert first(web.url, "undertow").content == "Call undertow."


def test_a_full_text_is_used_though_nothing_names_it(serve, tmp_path):
    files = {
        "index.html": html('<h1>Tide</h1><a href="start.html">Start</a>'),
        "far.html": html("<h1>Far</h1><p>The whistle sounds at high water.</p>"),
        "llms-full.txt": "# Far\nSource: /far.html\n\nThe whistle sounds at high water.\n",
    }
    web = serve(write(tmp_path / "site", files))
    assert first(web.url, "whistle").url.startswith(f"{web.url}/far.html")


def test_lists_of_lists_are_followed(serve, tmp_path):
    files = {
        "llms.txt": "# All\n- [Pools](pools/llms.txt)\n- [Gauges](gauges/llms.txt)\n"
        "- [Short](llms-small.txt)\n",
        "pools/llms.txt": "# Pools\n- [All](../llms.txt)\n- [Two](v2/llms.txt)\n",
        "pools/v2/llms.txt": "# Two\n- [Draining](drain.md)\n- [Text](llms-full.txt)\n",
        "pools/v2/drain.md": "# Draining\n\nCall undertow.\n",
        "pools/v2/llms-full.txt": "# Draining\nSource: ./drain.md\n\nCall undertow.\n",
        "gauges/llms.txt": "# Gauges\n\nA gauge floats.\n\nIt whistles.\n",  # a text, not a list
    }
    web = serve(write(tmp_path / "site", files))
    assert first(web.url, "undertow").url == f"{web.url}/pools/v2/drain.md"
    assert first(web.url, "whistles").content == "A gauge floats.\n\nIt whistles."
    assert "/llms-small.txt" not in web.paths
    web.routes["/pools/llms.txt"] = reply(500)
    cli("cache", "clear")
    assert "server-error" in codes(query(web.url, "whistles"))


def test_an_index_follows_the_full_text(serve, tmp_path):
    text = "# Quota\nSource: /quota\n\nThe barnacle quota is {}.\n"
    files = {"llms.txt": "# Tide\n- [Start](start.md)\n", "start.md": "# Start\n\nHello."}
    web = serve(folder := write(tmp_path / "site", files))
    for quota in (3, 40):
        write(folder, {"llms-full.txt": text.format(quota)})
        web.routes["/llms-full.txt"] = reply(200, text.format(quota), MARKDOWN)
        cli("index", web.url)
        assert query(web.url, "barnacle", offline=True).documents[0].content.endswith(f"{quota}.")


@pytest.mark.parametrize("lists", [("", "guide/"), ("",), ()])
def test_a_site_is_not_shrunk_to_where_its_root_leads(serve, tmp_path, lists):
    links = (
        '<a href="a.html">One</a> <a href="b.html">Two</a> <a href="/api/whistle.html">Whistle</a>'
    )
    files = {
        "guide/index.html": html(f"<h1>Guide</h1><p>Welcome.</p>{links}"),
        "guide/a.html": html("<h1>One</h1><p>First.</p>"),
        "guide/b.html": html("<h1>Two</h1><p>Second.</p>"),
        "api/whistle.html": html("<h1>Whistle</h1><p>It sounds at high water.</p>"),
    }
    listed = {"": "- [Whistle](/api/whistle.html)\n", "guide/": "- [One](a.html)\n"}
    web = serve(write(tmp_path / "site", files | {f"{at}llms.txt": listed[at] for at in lists}))
    web.routes["/"] = redirect("/guide/")
    assert first(web.url, "whistle").content == "It sounds at high water."
    of_the_section = content_id(f"{web.url}/guide:./a.html")
    assert query(web.url, content_id=of_the_section).documents[0].content == "First."


@pytest.mark.parametrize("listing", [{}, {"llms.txt": "# Tide\n- [Home](/)\n- [Tabs](tabs.html)"}])
def test_markdown_is_asked_for_where_the_html_is_no_richer(serve, tmp_path, listing):
    trust_loopback()
    files = {
        "index.html": html('<h1>Tide</h1><a href="tabs.html">Tabs</a>'),
        "tabs.html": html('<h1>Tabs</h1><h2 id="install">Install</h2><p>Use npm.</p>'),
        "ids.html": html('<h1>IDs</h1><h2 id="own">Install</h2><p>From the HTML.</p>'),
        "table.html": html("<h1>Table</h1><p>One two three four five six seven eight.</p>"),
        "late.html": html("<h1>Late</h1><p>Loading...</p><script src='a.js'></script>"),
    }
    web = serve(write(tmp_path / "site", files | listing))
    web.routes["*"] = negotiate(
        {
            "/tabs.html": "# Tabs\n\n## Install\n\nUse npm. Or use yarn.",
            "/ids.html": "# IDs\n\n## Install\n\nFrom the Markdown.",
            "/table.html": "# Table\n\n<Props />",
            "/late.html": "# Late\n\nHere at last.",
        }
    )
    wanted = {
        "./tabs.html#install": "Use npm. Or use yarn.",
        "./ids.html#own": "From the HTML.",
        "./table.html": "One two three four five six seven eight.",
        "./late.html": "Here at last.",
    }
    assert {name: extract(web.url, name).content for name in wanted} == wanted
    web.forget()
    assert {name: extract(web.url, name, offline=True).content for name in wanted} == wanted
    assert web.requests == []


def test_a_site_with_an_inventory_is_never_asked_for_markdown(tiny):
    query(tiny.url, "let the water out")
    assert all(headers["Accept"].startswith("text/html") for _, headers in tiny.requests)


@pytest.mark.parametrize("way", ["link", "header", "accept"])
def test_a_shell_gives_way_to_the_markdown_that_its_host_offers(serve, tmp_path, way):
    text = "# Tide\n\nThe whistle sounds at high water."
    link = '<head><link href="/raw/home.md" type="text/markdown" rel="alternate"></head><body>'
    front = SHELL.replace("<body>", link) if way == "link" else SHELL
    web = serve(write(tmp_path / "site", {"index.html": front, "raw/home.md": text}))
    if way == "header":
        header = {"Link": '</raw/home.md>; rel="alternate"; type="text/markdown"'}
        web.routes["/"] = reply(200, SHELL, header)
    if way == "accept":
        web.routes["/"] = negotiate({"/": text})
    assert first(web.url, "whistle").content == "The whistle sounds at high water."


@pytest.mark.parametrize("more", ["", "<p>Loading ...</p>", '<nav><a href="#/">EN</a></nav>'])
def test_served_markdown_behind_a_shell(serve, tmp_path, more):
    files = {
        "index.html": SHELL.replace("<body>", f"<body>{more}"),
        "README.md": "<div align=center>Logo</div>\n\n# Handbook\n\nSee [leave](leave).",
        "_sidebar.md": "- [Home](/)\n- [Expenses](/money/expenses.md)\n",
        "leave.md": "# Leave\n\nAsk two weeks ahead.",
        "money/expenses.md": "# Expenses\n\nKeep the receipts.",
    }
    web = serve(write(tmp_path / "site", {f"docs/{name}": text for name, text in files.items()}))
    assert first(f"{web.url}/docs/", "receipts").content == "Keep the receipts."
    assert first(f"{web.url}/docs/", "weeks ahead").content == "Ask two weeks ahead."


def test_a_fence_left_open_hides_no_later_page(serve, tmp_path):
    full = "# A\nSource: /a\n\n```md\n```js\n```\n```\n\n# B\nSource: /b\n\nThe whistle.\n"
    web = serve(write(tmp_path / "site", {"llms.txt": "- [A](a.md)", "llms-full.txt": full}))
    assert first(web.url, "whistle").url == f"{web.url}/b#b"


def test_the_full_text_has_the_tabs_that_a_page_leaves_to_scripts(serve, tmp_path):
    files = {
        "llms.txt": "- [Setup](setup.html)",
        "llms-full.txt": "# Setup\nSource: /setup.html\n\nUse npm.\n\nOr use yarn.",
        "setup.html": html('<h1>Setup</h1><p>Use npm.</p><div role="tabpanel" hidden></div>'),
    }
    assert "yarn" in first(serve(write(tmp_path / "site", files)).url, "yarn").content


def test_a_full_text_beside_a_further_list(serve, tmp_path):
    files = {
        "llms.txt": "- [Docs](docs/llms.txt)",
        "docs/llms.txt": "- [Start](start.md)",
        "docs/llms-full.txt": "# Far\nSource: /docs/far\n\nThe whistle.",
    }
    assert first(serve(write(tmp_path / "site", files)).url, "whistle").content == "The whistle."


def test_a_folders_list_is_found_when_the_host_drops_its_slash(serve, tmp_path):
    files = {"docs/llms.txt": "- [Whistle](w.md)", "docs/w.md": "# Whistle\n\nIt sounds."}
    web = serve(write(tmp_path / "site", files))
    web.routes["/docs/"] = redirect("/docs")
    web.routes["/docs"] = reply(200, html("<h1>Docs</h1>"))
    assert first(f"{web.url}/docs", "whistle").content == "It sounds."


def test_a_short_list_hides_no_page_that_the_site_links_to(serve, tmp_path):
    files = {
        "llms.txt": "- [Start](start.md)",
        "start.md": "# Start",
        "index.html": html('<a href="start.html">Start</a><a href="hooks.html">Hooks</a>'),
        "hooks.html": html("<h1>Hooks</h1><p>The whistle.</p>"),
    }
    web = serve(write(tmp_path / "site", files))
    assert sorted(names(inventory(web.url))) == ["Hooks", "Start"]
    assert first(web.url, "whistle").content == "The whistle."


@pytest.mark.parametrize("status", [404, 406])
def test_a_page_is_read_though_its_host_has_no_markdown_for_it(serve, tmp_path, status):
    files = {"index.html": html('<a href="a.html">Whistle</a>'), "a.html": html("<p>It sounds.")}
    web = serve(write(tmp_path / "site", files))
    web.routes["/a.html"] = lambda handler: (
        reply(status)(handler) if "markdown" in handler.headers["Accept"] else handler.serve_file()
    )
    assert extract(web.url, "./a.html").content == "It sounds."
