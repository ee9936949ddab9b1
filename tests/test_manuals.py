"""Manuals of no known kind: their own lists, what they define, and what their pages repeat."""

import pytest

from helpers import cli, extract, first, inventory, names, query, write


def test_texinfo(site):
    root = site("texinfo")
    assert names(inventory(root, role="function")) == ["calibrate", "readtide"]
    function = extract(root, "readtide")
    assert function.signature == "Function: h = readtide ()\nFunction: h = readtide (hours)"
    assert function.content == (
        "Return the height of the water.\n\n```\nif (readtide () < 0.5)\n  walk ();\nendif\n```"
    )
    for option in ("-s", "--station"):
        assert first(root, option).content == "Use the gauge of this station."
    boots = extract(root, "--boots")
    assert (boots.role, boots.content) == ("option", "Put on boots of this size.")
    assert extract(root, "./Walking.html").content.startswith("Leave the rocks")
    assert names(query(root, "leaving the rocks")) == ["Walking out"]


@pytest.mark.parametrize("indexed", [False, True])
def test_asciidoc(site, indexed):
    root = site("asciidoc")
    if indexed:
        cli("index", root)
    for spelling in ("--wait-for-buoy", "--no-wait-for-buoy", "-w"):
        option = first(root, spelling)
        assert (option.name, option.role) == ("--wait-for-buoy", "option")
        assert option.signature == "-w\n--[no-]wait-for-buoy\n--wait-for-buoy=<seconds>"
        assert option.content == "Keep asking until the buoy answers."
    assert first(root, "tide config --quiet").content == "Say nothing of unknown keys."
    assert first(root, "tide read --quiet").content == "Print only the number."
    assert first(root, "gauge.autoZero").content == "Set the zero mark again before each reading."
    assert first(root, "to_feet").content == (
        "| Function | Does |\n| --- | --- |\n| `to_feet(metres)` | Converts a height for sailors. |"
    )
    page = first(root, "tide read")
    assert (page.name, page.role) == ("tide-read", "command")
    assert "> **Warning**\n>\n> Wet weed is slippery." in page.content


def test_a_name_that_an_index_lacks_is_not_denied(site):
    checks = inventory(site("texinfo"), ["readtide", "walk"], match_mode="exact").checks
    assert [check.exists for check in checks] == [True, None]


def one_page(tmp_path, body):
    return write(tmp_path / "manual", {"index.html": f"<title>Manual</title><h1>Manual</h1>{body}"})


def test_functions_in_a_table_keep_every_signature(tmp_path):
    row = (
        "<tr><td><p><code>{0}</code> ( text ) → text</p><p><code>{0}</code> ( bytea ) → bytea</p>"
        "<p>{1}</p><pre>SELECT {0}(x);</pre></td><td>No</td></tr>"
    )
    rows = row.format("tide_agg", "Joins the readings.") + row.format("ebb", "Lowers them.")
    folder = one_page(tmp_path, f"<table><tr><th>Function</th><th>Partial</th></tr>{rows}</table>")
    found = first(folder, "tide_agg")
    assert found.signature == "tide_agg ( text ) → text\ntide_agg ( bytea ) → bytea"
    assert found.content == "Joins the readings.\n\n```\nSELECT tide_agg(x);\n```\n\nPartial: No"


def test_a_table_of_one_row_heads_the_text_that_follows(tmp_path):
    entry = "<table><tr><td>{}<td>Type: integer<td>Default: 3</table><p>{}</p>"
    entries = entry.format("buoys_max", "How many.") + entry.format("wait_max", "How long.")
    folder = one_page(tmp_path, f"{entries}<h2>Next</h2><p>Something else.</p>")
    for name, text in (("buoys_max", "How many."), ("wait_max", "How long.")):
        assert first(folder, name).content.endswith(f"| Type: integer | Default: 3 |\n\n{text}")


@pytest.mark.parametrize(
    ("generator", "bar"),
    [
        ("LaTeX2HTML v2022", '<div class="navigation">Next: <a href="b.html">Ebb</a></div>'),
        ("texi2html 1.78", '<table><td>[<a href="b.html" title="Table of contents">C</a>]</table>'),
    ],
)
def test_the_navigation_of_older_generators_is_dropped(tmp_path, generator, bar):
    html = f'<meta name="Generator" content="{generator}"><h1>Flood</h1><p>It rises.</p>{bar}'
    assert extract(write(tmp_path / "manual", {"index.html": html}), "./").content == "It rises."


def test_a_placeholder_in_angle_brackets_does_not_become_a_tag(tmp_path):
    folder = one_page(
        tmp_path, "<p>Wait for &lt;<em>a while</em>&gt; or &lt;<span>a tide</span>&gt;."
    )
    assert extract(folder, "./").content == r"Wait for \<*a while*> or \<a tide>."


def test_sentences_and_values_are_no_names(tmp_path):
    terms = ["Undo a reading (gently)", "NOTE this one well", "red", "e.g. a buoy"]
    folder = one_page(
        tmp_path, "<dl>" + "".join(f"<dt>{t}</dt><dd>Brief.</dd>" for t in terms) + "</dl>"
    )
    assert names(inventory(folder)) == ["index"]


@pytest.mark.parametrize(
    "before",
    [
        '<p>Old text. <a name="new"></a></p><h2>New</h2>',
        '<p>Old text.</p><a name="new">§</a><h2>New</h2>',
        '<div><p>Old text.</p><span id="new"></span></div><hr><div><h2>New</h2></div>',
        '<p>Old text.</p><a name="new"></a><hr><p><b>New</b></p>',
    ],
)
def test_an_anchor_belongs_to_the_heading_that_it_precedes(tmp_path, before):
    folder = one_page(tmp_path, f"<h2>Old</h2>{before}<p>New text.</p>")
    found = extract(folder, "./index.html#new")
    assert (found.name, found.content) == ("New", "New text.")


def test_an_anchor_that_opens_a_definition_belongs_to_its_term(tmp_path):
    folder = one_page(tmp_path, '<dl><dt>--dry<dd><a name="IDX1"></a><p>Stay on land.</dl>')
    found = extract(folder, "./index.html#IDX1")
    assert (found.name, found.content) == ("--dry", "Stay on land.")


def test_the_number_of_a_section_is_no_part_of_its_name(tmp_path):
    text = f"<p>{'Makes a curve of the readings less rough. ' * 3}</p>"
    page = (
        "<h1>Filters</h1><h2>{0}.4 smooth</h2>{1}<h3>{0}.4.1 Examples</h3><p>smooth=3 smooth=5</p>"
    )
    files = {"index.html": page.format(3, text), "more.html": page.format(17, text)}
    found = names(query(write(tmp_path / "manual", files), "smooth"))
    assert found[0].endswith(".4 smooth")
    assert sum(name.endswith("smooth") for name in found) == 1


def test_a_term_of_an_index_is_a_name_if_its_anchor_is_called_after_it(tmp_path):
    term = '<dt>{0}, <a class="indexterm" href="a.html#{1}">Memory</a></dt>'
    terms = term.format("tide_mem", "GUC-TIDE-MEM") + term.format("ebb_mem", "memory")
    files = {
        "index.html": '<h1>Manual</h1><ul><li><a href="ix.html">Index</a></ul>',
        "ix.html": f"<h1>Index</h1><dl>{terms}</dl>",
        "a.html": '<h1 id="memory">Memory</h1><dl><dt id="GUC-TIDE-MEM">tide_mem<dd>How much.</dl>',
    }
    listed = inventory(write(tmp_path / "manual", files), domain="manual")
    assert names(listed) == ["tide_mem"]


def test_an_id_that_names_a_subject_is_not_the_content(tmp_path):
    folder = one_page(
        tmp_path, '<span id="content"></span><h2>content</h2><p>The common divisor.</p>'
    )
    assert names(query(folder, "common divisor")) == ["content"]


def test_a_header_whose_content_is_closed_early(tmp_path):
    html = (
        '<div id="content"><a href="a.html">Gauges</a> <a href="b.html">Buoys</a></div></div>'
        f"<h1>Manual</h1><p>{'The tide comes in twice a day. ' * 5}</p>"
    )
    assert "twice a day" in extract(write(tmp_path / "m", {"index.html": html}), "./").content


def manual(folder, pages, front=""):
    top = '<div id="menu">Fast. <a href="index.html">Home</a> <a href="p0.html">Start</a></div>'
    end = '<p>Written by the harbour office. <a href="p1.html">Licence</a></p>'
    bodies = {f"p{n}.html": f"<h1>Chapter {n}</h1><p>Nothing.</p>" for n in range(40)} | pages
    contents = "".join(f'<li><a href="p{n}.html">Chapter {n}</a>' for n in range(40))
    bodies["index.html"] = f"<h1>Manual</h1><ul>{contents}{front}</ul>"
    return write(folder, {name: f"<body>{top}{body}{end}" for name, body in bodies.items()})


def test_what_pages_repeat_is_dropped(serve, tmp_path):
    own = '<h1>Crabs</h1><p>See <a href="p1.html">Licence</a> too.</p>'
    web = serve(manual(tmp_path / "manual", {"p5.html": own}))
    assert extract(web.url, "./p5.html").content == f"See [Licence]({web.url}/p1.html) too."
    assert extract(web.url, "./p5.html#menu").title == "Crabs"


def test_a_section_that_pages_repeat_keeps_its_text(tmp_path):
    suite = '<h2>Suite</h2><p>Part of <a href="index.html">Tides</a></p>'
    folder = manual(tmp_path / "manual", {"p5.html": f"<h1>Crabs</h1>{suite}"}, suite)
    assert extract(folder, "./p5.html").content.startswith("## Suite\n\nPart of [Tides]")


def test_an_index_behind_another_page_is_found_and_is_no_answer(serve, tmp_path):
    entries = '<li><a href="p33.html#x">TIDE_SWEEP</a><li><a href="p27.html">hermit crabs</a>' * 20
    pages = {
        "docs.html": '<h1>Docs</h1><ul><li><a href="words.html">Keyword Index</a></ul>',
        "words.html": f"<h1>Index</h1><ul>{entries}</ul>",
        "p33.html": '<h1>Chapter 33</h1><a name="x"></a><h2>Sweeping</h2><p>Sets the delay.</p>',
        "p27.html": "<h1>Chapter 27</h1><p>Hermit crabs borrow shells.</p>",
    }
    web = serve(manual(tmp_path / "manual", pages, '<li><a href="docs.html">Documentation</a>'))
    assert names(query(web.url, "what do hermit crabs borrow")) == ["Chapter 27"]
    assert len(web.requests) == 24
    assert extract(web.url, "TIDE_SWEEP").content == "Sets the delay."


def test_links_are_followed_for_several_rounds(serve, tmp_path):
    def leading_to(page):
        return f'<h1>Shore</h1><p>More on <a href="{page}.html">hermit crabs</a> is there.</p>'

    pages = {"a.html": leading_to("b"), "b.html": leading_to("c")}
    pages["c.html"] = "<h1>Shells</h1><p>Hermit crabs borrow shells.</p>"
    web = serve(manual(tmp_path / "manual", pages, '<li><a href="a.html">Crabs</a>'))
    assert names(query(web.url, "what do hermit crabs borrow"))[0] == "Shells"


@pytest.mark.parametrize(
    ("file", "label", "requests"), [("all.html", "Crabs", 0), ("x.html", "On a single page", 1)]
)
def test_a_page_that_repeats_the_whole_manual_is_skipped(serve, tmp_path, file, label, requests):
    text = "<h1>Crabs</h1><p>Crabs borrow shells.</p>"
    whole = text + "".join(f"<h1>Chapter {n}</h1><p>Nothing.</p>" for n in range(40))
    front = f'<li><a href="{file}">{label}</a><li><a href="crabs.html">Crabs</a>'
    web = serve(manual(tmp_path / "manual", {file: whole, "crabs.html": text}, front))
    assert [each.url for each in query(web.url, "crabs borrow").documents] == [
        f"{web.url}/crabs.html"
    ]
    assert web.paths.count(f"/{file}") == requests
    assert "Crabs borrow shells." in extract(web.url, f"./{file}").content


def test_a_synopsis_in_bold_is_a_signature(tmp_path):
    forms = "<p><b>SET </b><i>scope.</i><b>depth;<br>SET depth = <i>N</i></b></p>"
    found = extract(one_page(tmp_path, f'<a name="d"></a>{forms}<p>Sets it.</p>'), "./#d")
    assert (found.signature, found.content) == ("SET scope.depth;\nSET depth = N", "Sets it.")
