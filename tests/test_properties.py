"""Seeded properties of our own parsers. The profile `fuzz` in conftest.py runs them for minutes."""

import base64
import json
import zlib
from urllib.parse import quote

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import docpeek
from docpeek.analysis.parts import Parts
from docpeek.analysis.signatures import read_symbol
from docpeek.apis.diff.signatures import KINDS, signature_changes
from docpeek.apis.language import languages
from docpeek.model import ids, markdown, truncation, urls
from docpeek.model.text import clean
from docpeek_mcp.negotiation import read_preferences
from docpeek_processors.toolkit.inventory import parse_inventory
from helpers import (
    INVENTORY_HEADER,
    codes,
    configure,
    content_id,
    extract,
    failure,
    inventory,
    names,
    page,
    query,
    write,
)

printable = st.text(
    st.characters(codec="utf-8", exclude_categories=("C", "Z")), min_size=1, max_size=20
)
roots = st.builds(
    lambda origin, segments: urls.canonical(
        "/".join([origin, *(quote(s, safe=":") for s in segments)])
    ).rstrip("/"),
    st.sampled_from(
        ["http://a.example", "https://a.example:8443", "http://[::1]:81", "file:///C:"]
    ),
    st.lists(printable.filter(lambda s: s.strip(".")), max_size=3),
)
objects = st.lists(printable | st.sampled_from([":", "::", "./", "#", " x"]), max_size=4).map(
    lambda parts: "n" + "".join(parts)
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 3) | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(st.text("01ab", max_size=2), inner, max_size=3)
    ),
    max_leaves=12,
)


def soup(*pieces, most=25):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=most).map("".join)


@given(roots, objects, st.booleans())
def test_an_id_splits_back_with_or_without_its_location(root, name, url_safe):
    content_id = ids.encode(root, name)
    if url_safe:
        content_id = base64.urlsafe_b64encode(base64.b64decode(content_id)).decode().rstrip("=")
    text = ids.decode(content_id)
    assert ids.split(text) == ids.split(text, [root]) == (root, name)


# Objects that name something, and the page that each must come from.
KNOWN = {
    "tiny.ebb": "api.html",
    "./more.html#tiny.flow": "more.html",
    "./x/../api.html": "api.html",
}


@given(
    st.sampled_from(list(KNOWN))
    | soup("./", "../", "%2e", "#", "?asset=", ":", "api.html", "secret.html", "//", "\\", "[")
)
@example("./../secret.html")
@example("./%2e%2e/secret.html")
def test_any_id_gives_one_document_of_the_site_or_a_clear_error(tiny_folder, name):
    write(tiny_folder.parent, {"secret.html": page("<h1>Secret</h1><p>Hidden.</p>")})
    try:
        (document,) = query(tiny_folder, content_id=content_id(name) or "=").documents
    except docpeek.DocpeekError as error:
        assert name not in KNOWN
        assert error.code in (
            "bad-id",
            "unknown-object",
            "missing-page",
            "missing-anchor",
            "not-a-page",
        )
    else:
        assert document.url.startswith(f"{tiny_folder.as_uri()}/{KNOWN.get(name, '')}")
        assert "Hidden" not in document.content


@given(st.text(min_size=1, max_size=30))
def test_text_that_is_no_id_is_refused_as_such(tiny_folder, text):
    assert failure(query, tiny_folder, content_id=text).code in ("bad-id", "unknown-object")


@given(soup("tiny", ".", "ebb", "::", "(", ")", " ", '"', "潮", "_", "*"))
def test_any_term_gives_documents_or_says_why_not(tiny_folder, term):
    result = query(tiny_folder, term)
    assert result.documents or result.warnings
    assert clean(result.render_as_markdown()) == result.render_as_markdown()


blocks = st.one_of(
    st.text("ab `*", min_size=1, max_size=400).map(lambda text: [f"p{text}"]),
    st.lists(st.sampled_from(["x = 1", "", "```", "y" * 400]), min_size=1, max_size=5).map(
        lambda lines: markdown.code_block("\n".join(lines), "py")
    ),
)
documents = st.lists(st.tuples(st.sampled_from(["", "> "]), blocks), min_size=1, max_size=6).map(
    lambda parts: [
        line for margin, block in parts for line in [*((margin + s).rstrip() for s in block), ""]
    ][:-1]
)


def leaves_no_fence_open(text):
    tokens = MarkdownIt().parse(f"{text}\n\nEND")
    return tokens[-2].content == "END" and text.count("```py") <= sum(
        t.type == "fence" for t in tokens
    )


@given(documents, st.integers(1, 12), st.none() | st.integers(1, 500))
def test_cuts_cover_every_line_once_and_close_their_fences(lines, lines_max, characters_max):
    start = 0
    while start < len(lines):
        text, end = truncation.cut(lines, start, lines_max, characters_max)
        assert start < end and "\n".join(lines[start:end]) in text
        assert len(text.split("\n")) <= max(lines_max, 3)
        assert leaves_no_fence_open(text)
        start = end


@given(documents, st.integers(0, 14))
def test_a_preview_keeps_to_its_limits(lines, lines_max):
    text, _ = truncation.preview(lines, lines_max, 80, None)
    assert len(text.splitlines()) <= lines_max
    assert all(len(line) <= 90 for line in text.split("\n"))
    assert leaves_no_fence_open(text)


@given(
    soup(
        "a", " ", "py:x", " 1 ", " -1 ", "$", "-", "\n", "std:doc", "std:label", "#document-", "1:2"
    ),
    st.integers(0, 12),
)
def test_an_inventory_is_read_whole_or_refused(text, missing):
    data = INVENTORY_HEADER + zlib.compress(text.encode())
    try:
        catalogue, skipped = parse_inventory(data[: len(data) - missing], "url")
    except docpeek.DocpeekError:
        assert missing
    else:
        assert not missing
        assert len(catalogue.entries) + skipped <= text.count("\n") + 1


SEARCH_INDEX = {"docnames": ["api"], "titles": ["API"], "terms": {"water": 0}}
_WHOLE = json.dumps(SEARCH_INDEX)
no_table = st.none() | st.integers() | st.text(max_size=3) | st.lists(json_values, max_size=3)
no_page = st.integers().filter(bool) | st.text(max_size=3) | st.none()
malformed_indexes = st.integers(0, len(_WHOLE) - 1).map(lambda end: _WHOLE[:end]) | st.one_of(
    st.dictionaries(
        st.sampled_from(["terms", "titleterms", "alltitles", "indexentries"]), no_table, min_size=1
    ),
    st.dictionaries(st.sampled_from(["docnames", "titles"]), st.none() | st.integers(), min_size=1),
    no_page.map(lambda page: {"terms": {"water": [page]}}),
    no_page.map(lambda page: {"alltitles": {"Water": [[page, "water"]]}}),
).map(lambda fields: json.dumps(SEARCH_INDEX | fields))


def with_search_index(folder, text):
    return query(write(folder, {"searchindex.js": f"Search.setIndex({text})"}), "ebb and water")


@given(malformed_indexes)
def test_a_malformed_search_index_is_reported_as_damaged(tiny_folder, text):
    result = with_search_index(tiny_folder, text)
    assert (bool(result.documents), codes(result)) == (True, ["damaged-data"])


@given(st.dictionaries(st.sampled_from([*SEARCH_INDEX, "titleterms", "alltitles"]), json_values))
def test_no_search_index_crashes_its_processor(tiny_folder, fields):
    result = with_search_index(tiny_folder, json.dumps(SEARCH_INDEX | fields))
    assert result.documents and "processor-failed" not in codes(result)


@given(
    soup(
        *(
            f"<{tag}>"
            for tag in [
                "p",
                "/p",
                "h1",
                "h2",
                "/h2",
                "section",
                "/section",
                "ul",
                "li",
                "/ul",
                "dl",
                "dt",
                "dd",
                "/dl",
                "table",
                "tr",
                "td",
                "th",
                "pre",
                "/pre",
                "code",
                "em",
                "br",
                "sup",
            ]
        ),
        '<dl class="py x">',
        '<dt id="a">',
        '<span id="module-m">',
        '<a href="#f" class="footnote-reference">',
        '<li id="f">',
        '<span class="ln">1',
        '<div class="code">',
        '<div class="line">',
        "<div hidden>",
        "<button>",
        "<math><mfrac>",
        "<mjx-container><mjx-math><mjx-msubsup>",
        '<span class="katex"><span class="katex-html"><span class="sqrt">',
        '<script type="math/tex">x</script>',
        "\\(x^{2}\\)",
        "word ",
        "```",
        "<blockquote>",
        most=40,
    )
)
def test_any_html_converts_without_a_crash(tmp_path, body):
    folder = write(tmp_path / "site", {"index.html": page(f"<p>word</p>{body}")})
    whole = query(folder).documents[0]
    assert whole.content.startswith("word") and leaves_no_fence_open(whole.content)
    for found in query(folder, "word").documents:
        assert query(content_id=found.content_id).documents[0].name == found.name


@given(
    soup(
        "# ",
        "## ",
        "\n",
        "\n\n",
        "```",
        "---",
        "===",
        "[a]",
        "(b)",
        ": c",
        "<!--",
        "-->",
        "> ",
        "word",
        "{#x}",
        "<a id='y'>",
        "<Tabs items={['a']}>",
        "<Tab>",
        "</Tab>",
        "<Note ",
        "rows={[{ name: ",
        "}]}",
        "/>",
        "<div hidden>",
        "</div>",
        "{/*",
        ":::tip",
        "!!! note",
        "    ",
        "| - |",
        "$$",
        most=40,
    )
)
@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_any_markdown_splits_into_sections_that_extract(tmp_path, name, text):
    # With more than a few stray characters, so short a file is rightly called binary.
    assume(sum(not (each.isprintable() or each.isspace()) for each in text) <= 2)
    folder = write(tmp_path / "docs", {name: f"# Tides\n\nword\n\n{text}"})
    browsed, listed = query(folder, "word"), inventory(folder)
    assert (codes(browsed), codes(listed), names(listed)[0]) == ([], [], "Tides")
    assert browsed.documents
    for found in [*browsed.documents, *listed.objects]:
        assert query(content_id=found.content_id).documents[0].url == found.url
    assert extract(folder, f"./{name}#tides").content.startswith("word")


@given(
    json_values
    | st.fixed_dictionaries(
        {"features": st.lists(json_values | soup("format", "=", "!", "json", "agent", most=4))}
    )
)
def test_any_tags_give_valid_preferences(declaration):
    preferences = read_preferences(declaration)
    assert preferences.form in (None, "markdown", "text", "json")
    assert preferences.verbosity in ("compact", "standard", "verbose")


@given(
    soup(
        "[flags]\n",
        "[sources]\n",
        "[hosts.a]\n",
        "format",
        "flags",
        "hosts",
        "deadline-seconds",
        "template-styling",
        "a",
        " = ",
        "1\n",
        "nan\n",
        '"x"\n',
        "[]\n",
        "{}\n",
        most=8,
    )
)
def test_any_settings_are_used_or_named_as_the_fault(tiny_folder, text):
    configure(text)
    try:
        assert query(tiny_folder, "tiny.ebb").documents
    except docpeek.SettingsError as error:
        assert "settings.toml" in str(error)


PIECES = (
    "- |`a`|**a**|*a*|a|b| |:|\n|\n\n|  |## |```|\\||--a|[|]|(|)|=|,|<|>|'|Args:|Examples".split(
        "|"
    )
)


@given(soup(*PIECES, "| a | b |\n|---|---|\n", "|"), soup(*PIECES, "f(", " => ", "*", "/"))
def test_every_part_that_is_offered_can_be_had(text, signature):
    parts = Parts(text.split("\n"), read_symbol(signature, "function"))
    assert all(parts.named(name) for name in parts.names)


@given(*[soup(*PIECES, "f(", " -> ", "*", "/", "Optional[", "|")] * 2)
def test_any_two_signatures_can_be_compared(old, new):
    before, after, again = (read_symbol(text, "function") for text in (old, new, f"{old}\n"))
    assert before.text == old
    assert {each.kind for each in signature_changes(before, after, has_keywords=True)} <= set(KINDS)
    assert not signature_changes(before, again, has_keywords=True)


CODE = """
    import from as class def lambda for in with export default const function extends new this
    require ( ) { } [ ] . , : = => * @ ; sea a 'sea' \\n
    """.split()


@given(st.lists(st.sampled_from([*CODE, "\n", "\n  "]), max_size=30).map(" ".join))
def test_any_code_can_be_read(code):
    for syntax in (each.value.code() for each in languages() if each.value.code):
        file = syntax.read(f"a{syntax.suffixes[0]}", code)
        assert all(1 <= file.line_at(e.place) <= code.count("\n") + 1 for e in file.mentions)
