"""An ID gives the object or section, all of it and only it."""

import base64

import pytest
from markdown_it import MarkdownIt

import docpeek
from generators import EVERY_SITE, SPHINX
from helpers import (
    cli_json,
    content_id,
    definition,
    extract,
    failure,
    inventory,
    page,
    query,
    write,
)


@pytest.mark.parametrize("name", EVERY_SITE)
def test_every_listed_id_leads_back_to_its_entry(site, name):
    objects = inventory(site(name), results_max=1000).objects
    assert len({item.content_id for item in objects}) == len(objects) > 1
    for item in objects:
        (found,) = query(content_id=item.content_id).documents
        assert (found.name, found.role, found.url, found.content_id) == (
            item.name,
            item.role,
            item.url,
            item.content_id,
        )
        assert found.content
        assert not any(markup in found.content for markup in ("<span", "<div", "¶", "§"))


def test_an_id_works_in_a_new_process_with_an_empty_cache(furo, monkeypatch, tmp_path):
    term = next(d for d in query(furo, "datum").documents if d.role == "term")
    assert term.content_id == content_id(f"{furo}:./reference.html#term-datum")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    (found,) = cli_json("query-content", "--content-id", term.content_id)["documents"]
    assert (found["name"], found["role"], found["content"]) == (
        "datum",
        "term",
        "The zero of a gauge.",
    )
    assert extract(furo, "datum").role == "confval"


@pytest.mark.parametrize("name", SPHINX)
def test_sphinx_objects(site, name):
    root = site(name)
    read = extract(root, "tidepool.Gauge.read")
    assert read.signature == "read(hour: int) → float\nread(hour: list[int]) → list[float]"
    assert read.content == (
        "Return the height for one hour or for several.\n\n"
        "> **Note**\n>\n> Heights are measured from the lowest barnacle."
    )
    assert extract(root, "stand of the tide").content == "The pause before the current turns."
    assert extract(root, "tidepool.units.SPRING").content == "Two names that share one description."
    assert "second directive" not in extract(root, "tidepool.units.bare").content
    assert "`async watch(" in extract(root, "tidepool.Gauge").content
    assert (
        "- **timeout** – Seconds to wait for the buoy." in extract(root, "tidepool.connect").content
    )
    module = extract(root, "tidepool.units").content
    assert module.startswith("Conversions between units of height.")
    assert "Text between" not in module


@pytest.mark.parametrize("name", SPHINX)
def test_sphinx_prose(site, name):
    root = site(name)
    steps = extract(root, "first-steps")
    assert steps.title == "First steps"
    for part in (
        "**Harbour**\n\n```console\n$ tidepool --station HARB-1\n```\n\n**Open coast**\n\n"
        "Pick the nearest *outer* buoy.",
        "**Metres**\n\nNothing to convert.",
        "> **Warning**\n>\n> Wet weed is slippery.",
        '**walk.py**\n\n````python\ngauge = connect("KELP-4")\nif gauge.read(6) < 0.5:\n'
        '    print("go & look ```now```")\n````',
        "Added in version 1.2: Readings for several hours.",
        f"[slack water]({root}/",
    ):
        assert part in steps.content
    assert steps.content.endswith("[^1]: The moon does most of the work.")
    assert "one wave" not in steps.content
    guide = extract(root, "guide").content
    assert "The height $h_t$ follows one wave:\n\n$$\nh_t = a \\cos(\\omega t) + h_0\n$$" in guide
    assert (
        "| Season | Range Low | Range High |\n| --- | --- | --- |\n| Spring | 0.1 | 4.2 |" in guide
    )
    assert (
        extract(root, "splash-zone").content
        == "| Zone | Rule |\n| --- | --- |\n| Splash | `dry \\| damp` |"
    )
    assert extract(root, "safety-rule").content.startswith("Leave the rocks")


def test_a_link_can_be_passed_back_as_a_location(furo):
    tokens = MarkdownIt().parse(extract(furo, "first-steps").content)
    link = next(t.attrs["href"] for t in tokens[1].children if t.type == "link_open")
    assert query(link).documents[0].name == "tidepool.connect"


def converted(tmp_path, body, anchor=""):
    folder = write(tmp_path / "site", {"index.html": page(body)})
    return query(f"{folder.as_uri()}/index.html#{anchor}").documents[0].content


def bare(name, kind="py class"):
    return f'<dl class="{kind}"><dt id="{name}">{name}</dt><dd></dd></dl>'


@pytest.mark.parametrize(
    ("body", "anchor", "content"),
    [
        # The text follows an empty definition, as in Django.
        (f"<h1>T</h1>{bare('A')}<p>About A.</p>{bare('B')}<p>About B.</p>", "A", "About A."),
        (
            f"<h1>T</h1>{bare('A')}{bare('B')}<p>Both.</p>{bare('C')}<p>C.</p>",
            "A",
            "## `B`\n\nBoth.",
        ),
        # Bold-titled parts follow a one-line definition, as in the Linux kernel.
        (
            '<dl class="c function"><dt id="f">f()</dt><dd><p>Sum.</p></dd></dl>'
            f"<p><strong>Parameters</strong></p><p>None.</p>{definition('g', 'Other.')}",
            "f",
            "Sum.\n\n**Parameters**\n\nNone.",
        ),
        (
            f"<table><tr><th>Flag</th><th>Use</th></tr><tr><td>{bare('A', 'c macro')}</td>"
            "<td>a</td></tr><tr><td>B</td><td>b</td></tr></table>",
            "A",
            "| Flag | Use |\n| --- | --- |\n| A | a |",
        ),
        (
            '<section><h1>T</h1><section><h2>A</h2><p>a</p><span id="x"></span></section>'
            "<section><h2>B</h2><p>b</p></section></section>",
            "x",
            "b",
        ),
        (
            '<h1>T</h1><div id="x"><pre>do(X)</pre></div><p>Does X.</p><div id="y">'
            "<pre>do(Y)</pre></div>",
            "x",
            "```\ndo(X)\n```\n\nDoes X.",
        ),
        (f"<h1>T</h1><blockquote>{definition('f', 'Indented.')}</blockquote>", "f", "Indented."),
    ],
)
def test_the_shapes_of_anchors(tmp_path, body, anchor, content):
    assert converted(tmp_path, body, anchor) == content


@pytest.mark.parametrize(
    ("body", "rendered"),
    [
        (
            "<p>a *b* _c_ [x](y) &lt;div&gt; `d` &amp;amp; \\*</p>",
            "<p>a *b* _c_ [x](y) &lt;div&gt; `d` &amp;amp; \\*</p>",
        ),
        (
            "<p>1. one</p><p># two</p><p>- three</p><p>---</p>",
            "<p>1. one</p><p># two</p><p>- three</p><p>---</p>",
        ),
        (
            "<p><code>a`b</code><em> x </em>2<sup>8</sup></p>",
            "<p><code>a`b</code> <em>x</em> 2^8</p>",
        ),
        (
            "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>",
            "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>",
        ),
        (
            '<ol start="9"><li><p>a</p><pre>x\n  ```</pre></li></ol>',
            '<ol start="9"><li><p>a</p><pre><code>x  ```</code></pre></li></ol>',
        ),
        (
            '<p><a href="javascript:x()">a</a> <a href="https://x.example/a_(b) c">[1]</a></p>',
            '<p>a <a href="https://x.example/a_%28b%29%20c">[1]</a></p>',
        ),
        (
            '<table><tr><td rowspan="2">a</td><td><code>b|c</code></td></tr><tr><td>d</td>'
            "</tr></table>",
            "<table><thead><tr><th></th><th></th></tr></thead><tbody><tr><td>a</td><td>"
            "<code>b|c</code></td></tr><tr><td>a</td><td>d</td></tr></tbody></table>",
        ),
    ],
)
def test_a_markdown_parser_reads_back_what_the_page_said(tmp_path, body, rendered):
    assert (
        MarkdownIt().enable("table").render(converted(tmp_path, body)).replace("\n", "") == rendered
    )


def test_a_cut_extract_continues_at_its_offset(furo):
    whole = extract(furo, "guide")
    first = extract(furo, "guide", characters_max=700)
    assert first.truncated and not whole.truncated
    assert [item.name for item in first.outline] == ["First steps", "The model"]
    assert query(content_id=first.outline[1].content_id).documents[0].title == "The model"
    rest = extract(furo, "guide", offset=first.next_offset)
    assert f"{first.content}\n{rest.content}" == whole.content


def test_lenient_spellings_of_an_id(furo):
    wanted = f"{furo}:tidepool.units.潮位".encode()
    for spelling in (
        base64.urlsafe_b64encode(wanted).decode().rstrip("="),
        content_id(f"{furo}/:tidepool.units.潮位"),
    ):
        assert query(furo, content_id=spelling).documents[0].name == "tidepool.units.潮位"


@pytest.mark.parametrize(
    ("given", "code", "said"),
    [
        ("not base64!", "bad-id", "not base64"),
        (
            content_id("https://other.example/docs:tidepool.connect"),
            "bad-id",
            "belongs to https://other.example/docs",
        ),
        (content_id("tidepool.conect"), "unknown-object", "tidepool.connect"),
        (content_id("./api.html#nothing"), "missing-anchor", "whole page"),
        (content_id("./nothing.html"), "missing-page", "does not exist"),
        (content_id("./objects.inv"), "not-a-page", "not a page"),
    ],
)
def test_an_id_that_names_nothing(furo, given, code, said):
    error = failure(query, furo, content_id=given)
    assert isinstance(error, docpeek.ProcessorInavailability)
    assert error.code == code
    assert said in str(error)


@pytest.mark.parametrize(
    ("name", "place"), [("sphinx-furo", "guide"), ("mkdocs-material", "./guide/#the-model")]
)
def test_assets(site, name, place):
    curve, readings = extract(site(name), place).assets
    assert (curve.media_type, readings.media_type) == ("image/svg+xml", "text/csv")
    (file,) = query(content_id=readings.content_id).documents
    assert file.content == "hour,metres\n0,1.5\n6,0.2\n"
    assert (file.disposition, file.encoding) == ('attachment; filename="readings.csv"', None)
    assert query(content_id=curve.content_id).documents[0].content.startswith("<svg")


def test_version_notes_are_read_only_where_they_concern_the_whole(site, tiny_folder):
    root = site("sphinx-next")
    assert query(root, "Gauge.follow").documents[0].added_in == "2.0"
    assert extract(root, "tidepool.Gauge").added_in is None
    found = query(root, "höhe")
    assert found.documents[0].deprecated == "Deprecated since version 2.0: Use metres throughout."
    assert "deprecated)" in found.render_as_markdown()
    notes = (
        "Out.</p><p>New in version 2: The <em>x</em> option.</p><p>Deprecated since version 3: "
        "The y parameter."
    )
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", notes))})
    ebb = extract(tiny_folder, "tiny.ebb")
    assert (ebb.added_in, ebb.deprecated) == (None, None)


@pytest.mark.parametrize(
    ("reason", "is_whole"),
    [
        ("Use flow() instead, passing the same arguments.", True),
        ("This function is slow if the tide is high.", True),
        ("The function is deprecated.", True),
        ("tiny.ebb() is deprecated in favour of flow().", True),
        ("Will be removed in 4.0.", True),
        ("This parameter has no effect.", False),
        ("depth and width are deprecated in favour of size. Use that.", False),
        ("A warning is given if no gauge is named.", False),
        ("Calling ebb with a float is deprecated.", False),
    ],
)
def test_a_deprecated_option_does_not_condemn_its_function(tiny_folder, reason, is_whole):
    note = f"Deprecated since version 3: {reason}"
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", f"Out.</p><p>{note}"))})
    assert extract(tiny_folder, "tiny.ebb").deprecated == (note if is_whole else None)


def test_a_hidden_page_is_not_asked_for(tiny, tiny_folder):
    write(tiny_folder, {".draft.html": page("<h1>Draft</h1>")})
    assert failure(extract, tiny.url, "./.draft.html").code == "not-a-page"
    assert "/.draft.html" not in tiny.paths
