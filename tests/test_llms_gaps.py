"""What llms.txt and llms-full.txt leave to other files and hosts, or do not say."""

import pytest

from helpers import cli, codes, extract, failure, first, query, write
from servers import reply

MARKDOWN = {"Content-Type": "text/markdown"}


def in_parts(serve, tmp_path, link="{url}/llms-full.txt/{number}", footer=""):
    """A site of 60 pages whose full text has three files."""
    pages = {f"t{n}.md": f"# Topic {n}\n\nIt explains word{n}x.\n\n" for n in range(60)}
    listing = "".join(f"- [Topic {n}](t{n}.md)\n" for n in range(60))
    web = serve(write(tmp_path / "site", pages | {"llms.txt": listing}))
    for number, path in enumerate(["", "/1", "/2"]):
        text = "".join(list(pages.values())[20 * number : 20 * number + 20])
        onward = f"\n---\n\n[Next Page]({link.format(url=web.url, number=number + 1)})\n\n{footer}"
        text += "# Unlisted\n\nCall undertow.\n" if number == 2 else onward
        web.routes[f"/llms-full.txt{path}"] = reply(200, text.replace("\n", "\r\n"), MARKDOWN)
    return web


@pytest.mark.parametrize("start", ["{url}/", "/", "https://published.example/docs/"])
def test_a_full_text_is_searched_to_its_last_file(serve, tmp_path, start):
    web = in_parts(serve, tmp_path, start + "llms-full.txt/{number}")
    result = query(web.url, "word57x")
    assert (result.documents[0].name, codes(result)) == ("Topic 57", [])
    assert first(web.url, "undertow").content == "Call undertow."
    web.routes["/t19.md"] = reply(404)
    assert extract(web.url, "./t19.md").content == "It explains word19x."
    cli("index", web.url)
    assert first(web.url, "undertow").content == "Call undertow."


@pytest.mark.parametrize("footer", ["---\n", "---\n\nMade with care.\n"])
def test_text_may_follow_the_link_to_a_later_file(serve, tmp_path, footer):
    assert first(in_parts(serve, tmp_path, footer=footer).url, "undertow").name == "Unlisted"


@pytest.mark.parametrize("status", [404, 500])
def test_a_later_file_that_fails_is_named(serve, tmp_path, status):
    web = in_parts(serve, tmp_path)
    web.routes["/llms-full.txt/2"] = reply(status)
    result = query(web.url, "word37x")
    assert result.documents[0].name == "Topic 37"
    assert "llms-full.txt/2" in result.warnings[codes(result).index("unread-files")].message


def test_files_that_lead_to_each_other_end(serve, tmp_path):
    web = in_parts(serve, tmp_path, "/llms-full.txt/1")
    assert query(web.url, "word37x").documents[0].name == "Topic 37"
    assert web.paths.count("/llms-full.txt/1") == 1


@pytest.mark.parametrize("own", ["- [Start](start.md)\n", ""])
@pytest.mark.parametrize("where", ["host", "folder"])
def test_pages_outside_the_root_are_named_and_never_asked_for(serve, tmp_path, where, own):
    files = {"docs/start.md": "# Start\n\nA pump.", "api/tides.md": "# Tides\n\nA barnacle."}
    web, other = serve(folder := write(tmp_path / "site", files)), serve(tmp_path / "site")
    url = f"{(other if where == 'host' else web).url}/api/tides.md"
    write(folder, {"docs/llms.txt": f"# Sea\n\nA pump.\n\n{own}- [Tides]({url}?key=secret)\n"})
    for is_indexed in (False, True) if own else (False,):
        if is_indexed:
            cli("index", f"{web.url}/docs/llms.txt")
        result = query(f"{web.url}/docs/llms.txt", "barnacle")
        assert f"{url}." in result.warnings[codes(result).index("unread-files")].message
        assert result.sites[0].coverage != "full"
    assert other.paths == [] and "/api/tides.md" not in web.paths


@pytest.mark.parametrize(
    "entry",
    ["- API: [C]({})", "API: [C]({})", "- {}", "1. C: <{}>", "| [C]({}) | x |", "### [C]({})"],
)
def test_a_page_may_be_listed_in_any_form(serve, tmp_path, entry):
    folder = write(tmp_path / "site", {"a.md": "# A\n\nA pump.", "c.md": "# C\n\nA whelk."})
    web, other = serve(folder), serve(folder)
    intro = f"Made by [us]({other.url}/us).\n\n- Base URL: {web.url}\n- `{other.url}/v1`"
    entries = "\n".join(map(entry.format, [f"{other.url}/far", f"{web.url}/c.md"]))
    write(folder, {"llms.txt": f"# Sea\n\n{intro}\n- [A](a.md)\n\n{entries}\n"})
    result = query(f"{web.url}/llms.txt", "whelk")
    assert result.documents[0].content == "A whelk." and other.paths == []
    assert f"not read: {other.url}/far. " in result.warnings[0].message
    assert result.sites[0].coverage != "full"


def test_a_mirror_has_the_pages_that_it_lists_under_the_published_address(serve, tmp_path):
    listing = "".join(f"- [{name}](https://published.example/v2/{name}.md)\n" for name in "ab")
    files = {"llms.txt": listing, "a.md": "# A\n\nA pump.", "b.md": "# B\n\nA barnacle."}
    result = query(serve(write(tmp_path / "site", files)).url, "barnacle")
    assert (result.documents[0].name, codes(result)) == ("b", [])


@pytest.mark.parametrize("media_type", ["text/markdown", "text/plain"])
def test_a_listed_page_that_is_binary_is_named(serve, tmp_path, media_type):
    files = {"llms.txt": "- [A](a.md)\n- [B](b.md)", "a.md": "# A\n\nA pump."}
    web = serve(write(tmp_path / "site", files))
    web.routes["/b.md"] = reply(200, bytes(range(256)), {"Content-Type": media_type})
    result = query(web.url, "pump")
    assert result.documents[0].name == "A" and result.sites[0].coverage != "full"
    assert "b.md" in result.warnings[0].message and "binary" in result.warnings[0].message


def test_a_further_list_that_is_gone_is_named(serve, tmp_path):
    files = {"llms.txt": "- [A](a.md)\n- [More](more/llms.txt)", "a.md": "# A\n\nA pump."}
    result = query(serve(write(tmp_path / "site", files)).url, "pump")
    assert "more/llms.txt" in result.warnings[0].message and result.sites[0].coverage == "partial"


ORDERS = {
    "the same": list(range(30)),
    "reversed": list(reversed(range(30))),
    "two swapped": [*range(5), 25, *range(6, 25), 5, *range(26, 30)],
    "one left out": list(range(1, 30)),
    "one more": [30, *range(30)],
}


@pytest.mark.parametrize("order", ORDERS)
def test_text_is_credited_to_a_page_of_a_shared_title_only_if_that_has_it(serve, tmp_path, order):
    texts = [f"# Overview\n\nThis part explains word{n}x in detail.\n\n" for n in range(31)]
    files = {f"p{n}.md": texts[n] for n in range(30)}
    files["llms.txt"] = "".join(f"- [Overview]({path})\n" for path in files)
    files["llms-full.txt"] = "".join(texts[n] for n in ORDERS[order])
    web = serve(write(tmp_path / "site", files))
    found = first(web.url, "word25x")
    assert found.content == "This part explains word25x in detail."
    assert found.url.startswith(f"{web.url}/{'p25.md' if order == 'the same' else 'llms-full.txt'}")
    web.routes["/p5.md"] = reply(404)
    assert failure(extract, web.url, "./p5.md").code == "missing-page"
    assert first(web.url, "word5x").url.startswith(f"{web.url}/llms-full.txt")
    cli("index", web.url)
    result = query(web.url, "word25x")
    assert f"{web.url}/p25.md" in [each.url for each in result.documents]
    assert {each.content for each in result.documents} == {found.content}


def test_a_page_that_states_no_source_is_no_part_of_the_one_before(serve, tmp_path):
    pages = {f"t{n}.md": f"# Topic {n}\n\nIt explains word{n}x.\n\n" for n in range(30)}
    full = "".join(
        text if path == "t25.md" else text.replace("\n", f"\nSource: /{path}\n", 1)
        for path, text in pages.items()
    )
    listing = "".join(f"- [Topic {n}](t{n}.md)\n" for n in range(30))
    files = pages | {"llms.txt": listing, "llms-full.txt": f"{full}# Unlisted\n\nCall undertow."}
    web = serve(write(tmp_path / "site", files))
    web.routes["/t24.md"] = reply(404)
    assert first(web.url, "word25x").url.startswith(f"{web.url}/t25.md")
    assert first(web.url, "undertow").url.startswith(f"{web.url}/llms-full.txt")
    assert extract(web.url, "./t24.md").content == "It explains word24x."
