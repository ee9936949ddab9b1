"""A team's folder: documents of several kinds, and what they include."""

import asyncio
import json
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docpeek
from docpeek.plugin import limits
from helpers import cli, codes, extract, failure, inventory, names, query, write

SHELL = '<!doctype html><body><div id="app"></div><script src="app.js"></script></body>'


def notebook(*cells, language="python"):
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"nbformat": 4, "metadata": metadata, "cells": list(cells)})


def cell(kind, source, *outputs):
    return {"cell_type": kind, "source": source.splitlines(True), "outputs": list(outputs)}


def processor_of(location):
    return asyncio.run(docpeek.detect(str(location))).processor


def best(location, term):
    return query(content_id=query(location, term).documents[0].content_id).documents[0]


def files_found(location, term):
    urls = (document.url for document in query(location, term).documents)
    return [url.removeprefix(f"{location.as_uri()}/").partition("#")[0] for url in urls]


def shown(folder, name, text, **others):
    return extract(write(folder / "docs", {name: text, **others}), f"./{name}").content


MIXED = {
    "guide.md": "# Guide\n\nThe heron waits.",
    "oncall.rst": "On call\n=======\n\nThe zebra wakes.",
    "churn.ipynb": notebook(cell("markdown", "# Churn\n\nThe quokka leaves.")),
    "network.txt": "The wombat digs.",
    "sub/README": "The badger sleeps.",
    "index.html": "<h1>Home</h1><p>The otter swims.</p>",
}
ANIMALS = dict(zip("heron zebra quokka wombat badger otter".split(), MIXED, strict=True))


@pytest.mark.parametrize("is_indexed", [False, True])
def test_every_kind_is_searched_together(tmp_path, is_indexed):
    programs = dict.fromkeys(["requirements-dev.txt", "CMakeLists.txt", "install"], "heron")
    folder = write(tmp_path / "docs", MIXED | programs)
    if is_indexed:
        cli("index", folder)
    for animal, name in ANIMALS.items():
        assert files_found(folder, animal) == [name]
        assert best(folder, animal).content.startswith(f"The {animal} ")
    result = query(folder, "network")
    assert (names(result), codes(result), result.sites[0].coverage) == (["network.txt"], [], "full")
    assert failure(extract, folder, "./requirements-dev.txt").code == "not-a-page"
    assert extract(folder, "./#home").content == "The otter swims."


@pytest.mark.parametrize("animal", ["zebra", "quokka", "wombat"])
def test_one_file_by_path_or_url(serve, tmp_path, animal):
    name = ANIMALS[animal]
    folder = write(tmp_path / "docs", {name: MIXED[name]})
    assert animal in best(folder, animal).content and animal in best(folder / name, animal).content
    url = f"{serve(folder).url}/{name}"
    found = query(url, animal).documents[0]
    assert animal in query(url, content_id=found.content_id).documents[0].content


def test_a_shell_beside_markdown_is_no_page(tmp_path):
    folder = write(tmp_path / "docs", {"index.html": SHELL, "README.md": "# Leave\n\nAsk early."})
    assert (best(folder, "leave").content, codes(query(folder, "leave"))) == ("Ask early.", [])
    assert extract(folder, "./").content == "Ask early."


FULL = "llms-full.txt"
LISTED = {
    "llms.txt": "# Kit\n\n## Docs\n\n- [Tides](tides): The heron\n- [Crabs](crabs.html): Crabs",
    FULL: "# Tides\n\nThe heron waits.\n\n# Extra\n\nA heron dives.",
    "tides.md": "# Tides\n\nThe heron waits.",
    "crabs.html": SHELL,
    "crabs.html.md": "# Crabs\n\nThey walk.",
    "unlisted.rst": "On call\n=======\n\nWake the heron.",
}


@pytest.mark.parametrize("is_indexed", [False, True])
def test_llms_files_neither_hide_nor_double_a_document(tmp_path, is_indexed):
    folder = write(tmp_path / "docs", LISTED)
    if is_indexed:
        cli("index", folder)
    result = query(folder, "heron")
    assert sorted(names(result)) == ["Extra", "On call", "Tides"]
    assert (codes(result), result.sites[0].coverage) == ([], "full")
    extra = result.documents[names(result).index("Extra")]
    found = query(content_id=extra.content_id).documents[0]
    assert found.content == "A heron dives."
    for anchor, text in {"extra": "A heron dives.", "tides": "The heron waits."}.items():
        assert extract(folder, f"./{FULL}#{anchor}").content == text


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("./tides", "The heron waits."),
        ("./crabs.html", "They walk."),
        ("./llms-full.txt#tides", "The heron waits."),
        ("./#docs", "- [Tides]"),
    ],
)
def test_the_ids_of_the_llms_processor_work_in_a_folder(tmp_path, name, wanted):
    folder = write(tmp_path / "docs", LISTED)
    for processor in ("llms", None):
        assert extract(folder, name, processor=processor).content.startswith(wanted)


def test_llms_files_alone_are_not_a_folder_of_documents(tmp_path):
    folder = write(tmp_path / "docs", {name: LISTED[name] for name in ("llms.txt", FULL)})
    assert processor_of(folder) == "llms"
    assert "finds no site" in str(failure(query, folder, "heron", processor="markdown"))


def test_a_built_site_stays_one(tmp_path):
    pages = {f"{name}.html": f"<h1>{name}</h1><p>Text.</p>" for name in ("index", "a", "b")}
    strays = dict.fromkeys(["README.md", "LICENSE.txt", "_sources/c.rst.txt", "a.txt"], "Text.")
    assert processor_of(write(tmp_path / "site", pages | strays)) == "html"


def test_a_built_copy_is_left_out_but_keeps_its_id(tmp_path):
    html = "<h1>On call</h1><p>The zebra wakes.</p>"
    files = MIXED | {
        "_build/html/oncall.html": html,
        "_build/dirhtml/oncall/index.html": html,
        "_build/html/_sources/oncall.rst.txt": MIXED["oncall.rst"],
        "churn.html": "<h1>Churn</h1><p>The quokka leaves.</p>",
        "guide.html": "<h1>Another guide</h1><p>Only here does a puffin dive.</p>",
    }
    folder = write(tmp_path / "docs", files)
    listed = names(inventory(folder))
    assert listed.count("On call") == listed.count("Churn") == 1
    assert files_found(folder, "zebra") == ["oncall.rst"]
    assert files_found(folder, "puffin") == ["guide.html"]
    assert extract(folder, "./_build/html/oncall.html#on-call").content == "The zebra wakes."


@pytest.mark.parametrize(
    "data",
    [b"\0\1\2\xff zebra", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\xff\xfe" + b"\0\xd8a\0" * 50],
)
def test_a_small_binary_file_is_named(tmp_path, data):
    texts = {"a.md": "# A\n\nA zebra.".encode("utf-16"), "b.md": "# B\n\nA z\ufffdbra.\0"}
    result = query(write(tmp_path / "docs", texts | {"dump.md": data}), "zebra")
    assert (names(result)[0], result.sites[0].coverage) == ("A", "partial")
    assert "searched: dump.md (it is binary). " in result.warnings[0].message


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_broken_file_is_named_with_its_cause(tmp_path, is_indexed):
    broken = {"cut.ipynb": '{"cells": [', "dump.txt": random.Random(1).randbytes(4000), "a.pdf": ""}
    folder = write(tmp_path / "docs", MIXED | broken)
    if is_indexed:
        cli("index", folder)
    result = query(folder, "zebra")
    assert (names(result), result.sites[0].coverage) == (["On call"], "partial")
    said = " ".join(warning.message for warning in result.warnings)
    assert "cut.ipynb (it is not valid JSON" in said and "dump.txt (it is binary)" in said
    assert "(1 .pdf): a.pdf." in said
    assert "not valid JSON" in str(failure(extract, folder, "./cut.ipynb"))


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (":func:`~a.b`, :ref:`the text <far>`, :pep:`8`, :odd:`x`", "`b()`, the text, PEP 8, `x`"),
        (".. code-block:: sh\n   :linenos:\n\n   a *b*", "```sh\na *b*\n```"),
        (".. highlight:: c\n\nSo::\n\n  f();", "So:\n\n```c\nf();\n```"),
        ("So.\n\n.. seealso:: One\n   two.", "So.\n\n> **See also**\n>\n> One two."),
        (".. versionchanged:: 2.0\n   Faster.", "Changed in version 2.0: Faster."),
        (".. tabs::\n\n   .. tab:: Mac\n\n      Brew.", "**Mac**\n\nBrew."),
        (".. only:: html\n\n   Seen.\n\n.. unseen\n\n.. index:: unseen", "Seen."),
        (".. math:: \\frac{a}{b}\n\n:math:`\\pi`", "$$\n\\frac{a}{b}\n$$\n\n$\\pi$"),
        (".. gadget:: first\n   :mode: x\n\n   *Second*.", "gadget: first\n\n*Second*."),
        (".. demo::\n\n   def f():\n       pass", "```\ndef f():\n    pass\n```"),
        (".. autoclass:: a.B", "[Sphinx puts the documentation of `a.B` here, from its source.]"),
        (".. |a| replace:: *x* |a|\n\n|a| |b|", "*x* |a| |b|"),
        (
            "`Site`_ and lost_\n\n.. _site: https://a.example/",
            "[Site](https://a.example/) and lost",
        ),
        ("One *open\n\n+---+\n| torn\n+---+", "One \\*open\n\n```\n+---+\n| torn\n+---+\n```"),
        (
            ".. csv-table::\n   :header: a, b\n\n   1, ``2``",
            "| a | b |\n| --- | --- |\n| 1 | `2` |",
        ),
        (".. raw:: html\n\n   <p hidden>no</p><!--\n\nYes.", "Yes."),
        (":ref:`Far<far>`, :any:`a\\<b>`", "Far, `a<b>`"),
        ("So:\n\n  >>> f()\n\n.. sectionauthor:: Me", "So:\n\n```python\n>>> f()\n```"),
        (".. demo:run::\n   run('\\n')", "```\nrun('\\n')\n```"),
        (".. pulled:: a.c\n   :doc: Pools", "pulled: a.c\n\n- doc: Pools"),
        ("Loading\n\n.. raw:: html\n\n   <script>f()</script>", "Loading"),
        ("A [#]_\n\n.. [#] Note.", "A [^1]\n\n[^1]: Note."),
    ],
)
def test_restructuredtext_keeps_its_text(tmp_path, source, wanted):
    assert shown(tmp_path, "a.rst", source) == wanted


API = """\
API
===

.. module:: tide

.. class:: Gauge(station)

   A post.

   .. py:method:: read(hour=0)

      Look at it.

      :param hour: When.
      :type hour: int

      .. versionadded:: 1.2

      .. deprecated:: 2.0
         Use :meth:`peek`.

.. _words:

Terms
-----

.. glossary::

   ebb
      Water leaves. See :ref:`words`.

.. toctree::

   More <sub/more>
"""


def test_objects_labels_and_terms_are_units(tmp_path):
    folder = write(tmp_path / "docs", {"api.rst": API})
    read = best(folder, "Gauge.read")
    assert (read.name, read.role, read.signature) == ("tide.Gauge.read", "method", "read(hour=0)")
    assert read.content.startswith("Look at it.\n\n**Parameters**\n\n- **hour** (int): When.")
    assert read.deprecated == "Deprecated since version 2.0: Use peek()."
    assert "\nAdded in version 1.2.\n" in read.content
    base = folder.as_uri()
    assert extract(folder, "./api.rst#words").content.endswith(f"- [More]({base}/sub/more.rst)")
    assert best(folder, "ebb").content == f"Water leaves. See [Terms]({base}/api.rst#words)."
    # Autodoc's members are not in the sources, so they prove no name absent.
    assert inventory(folder, "tide.Gauge.peek", match_mode="exact").checks[0].exists is None


def test_an_object_that_is_only_repeated_leaves_its_anchor_to_the_definition(tmp_path):
    source = (
        ".. function:: ebb()\n   :noindex:\n\n   See below.\n\n.. function:: ebb()\n\n   Let out.\n"
    )
    folder = write(tmp_path / "docs", {"api.rst": source})
    assert best(folder, "ebb").content == extract(folder, "./api.rst#ebb").content == "Let out."


def test_docutils_reads_nothing_and_remembers_nothing(serve, tmp_path):
    web, secret = serve(tmp_path), write(tmp_path, {"secret.csv": "password"}) / "secret.csv"
    hostile = (
        f".. raw:: html\n   :file: {secret}\n\n.. csv-table::\n   :url: {web.url}/secret.csv\n\n"
        f".. include:: {secret}\n\n- .. include:: ../secret.csv\n\n.. default-role:: strong\n"
    )
    text = shown(tmp_path, "a.rst", hostile, **{"b.rst": "`plain`"})
    assert "password" not in text and text.count("secret.csv") == 4 and not web.requests
    assert extract(tmp_path / "docs", "./b.rst").content == "*plain*"


def test_what_docutils_cannot_parse_is_plain_text_with_a_note(tmp_path):
    folder = write(tmp_path / "docs", {"a.rst": f"Heron\n=====\n\n{'long ' * 3000}"})
    assert "is shown as plain text.]" in extract(folder, "./a.rst").content
    assert best(folder, "heron").content.startswith("long long")


def test_a_warm_query_does_not_import_docutils(tmp_path):
    folder, env = write(tmp_path / "docs", MIXED), os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    cold, warm = (cli("query-content", folder, "zebra", env=env) for _ in range(2))
    assert "docutils" in cold.stderr and "docutils" not in warm.stderr
    assert "The zebra wakes." in warm.stdout


def test_a_notebook(tmp_path):
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "\x1b[31mdone\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": "QUJD" * 99, "text/plain": "<F>"}},
        {"output_type": "error", "ename": "Oops", "evalue": "bad", "traceback": ["long"]},
        {"output_type": "execute_result", "data": {"text/plain": "row\n" * 500}},
    ]
    prose = cell("markdown", '# Fit\n\n<img src="data:image/png;base64,QUJD">\n\n```\nopen')
    text = shown(tmp_path, "a.ipynb", notebook(prose, cell("code", "# no", *outputs), language="R"))
    assert "```\nopen\n```\n\n```r\n# no\n```\n\nOutput:\n\n```text\n100%\ndone\n```" in text
    assert "*[Output: an image]*" in text and "Oops: bad" in text and "QUJD" not in text
    assert text.count("row") == 30 and text.endswith("It has 500 lines.]*")


def test_a_notebook_of_format_3(tmp_path):
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Old"]},
        {"cell_type": "code", "language": "python", "input": ["f()"], "outputs": [{"png": "QQ=="}]},
    ]
    text = shown(tmp_path, "a.ipynb", json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}))
    assert text == "```python\nf()\n```\n\n*[Output: an image]*"


def test_plain_text_stays_literal(tmp_path):
    text = "Notes\n=====\n\n# one <div> *two*\nthree\n\nRacks\n-----\nhost    port\n----    ----\n"
    assert shown(tmp_path, "a.txt", text) == (
        "\\# one \\<div> \\*two\\*\nthree\n\n## Racks\n\n```\nhost    port\n----    ----\n```"
    )


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_long_text_comes_in_parts(tmp_path, gap):
    lines = [f"Entry {number} is plain." for number in range(1000)]
    lines[700] = "A narwhal came by."
    found = best(write(tmp_path / "docs", {"log.txt": gap.join(lines)}), "narwhal")
    assert "narwhal" in found.content and found.content.count("Entry") < 100


PARTS = {
    "parts/p.md": "---\ntitle: Hidden\n---\nOne.\n\nTwo.\n",
    "snippets/s.mdx": "Snipped.",
    "_includes/foot.md": "Foot.",
    "code.py": "import a\n# ANCHOR: x\nb = 1\n# ANCHOR_END: x\n\n@d\ndef f():\n    pass\nc = 2\n",
}


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("<!--@include: ./parts/p.md-->", "One.\n\nTwo."),
        ("<!-- @include: @/parts/p.md{6,} -->", "Two."),
        ("<<< @/code.py#x{1}", "```py\nb = 1\n```"),
        ('- Item\n\n    --8<-- "docs/parts/p.md"', "- Item\n\n  One.\n\n  Two."),
        ('```py\n--8<-- "code.py:1:1"\n```', "```py\nimport a\n```"),
        ("--8<--\nsnippets/s.mdx\n; skipped.md\n--8<--", "Snipped."),
        ("```\n{{#include code.py:x}}\n{{#include code.py:1}}\n```", "```\nb = 1\nimport a\n```"),
        ("```{include} parts/p.md\n:start-after: One.\n```", "Two."),
        (":::{literalinclude} code.py\n:pyobject: f\n:::", "```py\n@d\ndef f():\n    pass\n```"),
        ("{% include_relative parts/p.md %}", "One.\n\nTwo."),
        ("{% include foot.md %}", "Foot."),
        ("{!parts/p.md!}", "One.\n\nTwo."),
        ("import S from '/snippets/s.mdx';\n\n<S a=\"b\" />", "Snipped."),
        ('<Snippet file="s.mdx" />', "Snipped."),
        ("[p](parts/p.md ':include')", "One.\n\nTwo."),
        ("{!gone.md!}", "[Not included: `gone.md`, as it was not found.]"),
        ("{!a.md!}", "[Not included: `a.md`, as it includes itself.]"),
        ("<<< @/code.py#y", "[Not included: `@/code.py`, as it has no such part.]"),
    ],
)
def test_includes_in_markdown(tmp_path, source, wanted):
    assert shown(tmp_path, "a.md", f"# A\n\n{source}\n", **PARTS) == wanted


@pytest.mark.parametrize(
    "source",
    [
        "Write `{!parts/p.md!}`.",
        "```md\n<!--@include: ./parts/p.md-->\n```",
        "````\n```{include} parts/p.md\n```\n````",
        "So:\n\n    {% include_relative parts/p.md %}",
        '```\n--8<-- "your-file.md"\n\\{{#include code.py}}\n```',
    ],
)
def test_a_quoted_include_stays(tmp_path, source):
    assert shown(tmp_path, "a.md", f"# A\n\n{source}\n", **PARTS) == source


def test_includes_in_restructuredtext(tmp_path):
    source = (
        ".. include:: /sub/b.inc\n\n.. note::\n\n   .. literalinclude:: code.py\n      :lines: 1\n"
        "\nWrite::\n\n   .. include:: code.py\n"
    )
    others = PARTS | {"sub/b.inc": ".. include:: c.inc\n", "sub/c.inc": "*Deep*."}
    assert shown(tmp_path, "a.rst", source, **others) == (
        "*Deep*.\n\n> **Note**\n>\n> ```py\n> import a\n> ```\n\n"
        "Write:\n\n```\n.. include:: code.py\n```"
    )


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
@pytest.mark.parametrize("path", ["../secret.md", ".env", "link.inc", "sub/../../secret.md"])
def test_an_include_stays_inside_the_root(tmp_path, path):
    write(tmp_path, {"secret.md": "password", "docs/.env": "password"})
    (tmp_path / "docs/link.inc").symlink_to(tmp_path / "secret.md")
    assert shown(tmp_path, "a.md", f"<!--@include: {path}-->") == (
        f"[Not included: `{path}`, as it is hidden, or outside the folder.]"
    )


def test_includes_are_bounded(tmp_path):
    parts = {f"{n}.inc": f"{{!{n + 1}.inc!}}\n" * 9 for n in range(9)} | {"9.inc": "ha ha ha"}
    folder = write(tmp_path / "docs", parts | {"a.md": "{!0.inc!}"})
    text = extract(folder, "./a.md", lines_max=5000).content
    assert text.count("ha ha ha") > 1 and "as the page includes too much" in text


def test_includes_nest_only_so_deep(tmp_path):
    parts = {f"{n}.inc": f"Level {n}.\n\n{{!{n + 1}.inc!}}" for n in range(20)}
    text = extract(write(tmp_path / "docs", parts | {"a.md": "{!0.inc!}"}), "./a.md").content
    assert text.endswith("Level 9.\n\n[Not included: `10.inc`, as the page includes too much.]")


def test_a_binary_file_is_not_included(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": "{!b.inc!}", "b.inc": "\0\0\1\2" * 99})
    assert extract(folder, "./a.md").content.endswith("as it is too large, or binary.]")


def test_substitutions_that_nest_are_bounded(tmp_path):
    levels = "".join(f".. |s{n}| replace:: {f'|s{n + 1}| ' * 9}\n" for n in range(4))
    source = f"|s0|\n\n{levels}.. |s4| replace:: {'ha ' * 100}\n"
    whole = extract(
        write(tmp_path / "docs", {"a.rst": source}), "./a.rst", lines_max=None, characters_max=None
    )
    assert whole.content.startswith("ha ha") and whole.content.endswith("|s1|")


def test_markdown_nests_only_so_deep(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": ">" * 5000})
    assert f"the {limits.NESTING.name} limit" in str(failure(extract, folder, "./a.md"))


def test_a_document_that_is_too_large_is_named_and_not_searched(tmp_path):
    files = {"a.txt": "x " * (limits.PAGE.most // 2 + 1), "b.md": "# Heron"}
    result = query(write(tmp_path / "docs", files), "heron")
    assert names(result) == ["Heron"]
    assert f"the {limits.PAGE.name} limit" in result.warnings[0].message


@pytest.mark.parametrize("is_indexed", [False, True])
def test_included_text_is_searched_as_it_is_now(tmp_path, is_indexed):
    folder = write(tmp_path / "docs", {"a.md": "# A\n\n{!one.inc!}\n\n{!two.inc!}", "two.inc": "."})
    for animal in ("", "heron", "narwhal"):
        write(folder, {"one.inc": f"A {animal}."} if animal else {})
        if is_indexed and animal:
            assert "outdated-index" in codes(query(folder, animal))
        if is_indexed:
            cli("index", folder)
        result = query(folder, animal or "found")
        assert (names(result), codes(result)) == (["A"], [])
        assert animal in extract(folder, "./a.md").content


def test_a_missing_include_in_code_is_noticed_when_it_appears(tmp_path):
    folder = write(tmp_path / "docs", {"a.md": "# A\n\n```\n{{#include b.py}}\n```"})
    assert not names(query(folder, "narwhal"))
    assert names(query(write(folder, {"b.py": "narwhal = 1"}), "narwhal")) == ["A"]


def test_a_packages_markdown_has_its_includes(tmp_path):
    files = {"__init__.py": "", "guide.md": "# Guide\n\n{!p.inc!}", "p.inc": "A narwhal."}
    folder = write(tmp_path / "nets", files | {"notes.rst": "A narwhal too."})
    assert files_found(folder, "narwhal") == ["guide.md"]
    assert best(folder, "narwhal").content == "A narwhal."


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=30).map("".join)


odd_text = soup(
    *("\n", "\n\n", "   ", "\t", "====\n", "--\n", "word", "`", "``", "*", "|a|", "_", "__", "::"),
    *("\n.. ", "note:: ", "class:: ", "c:type::", "list-table::", "csv-table::", "glossary::"),
    *("|a| replace:: ", "|a| unicode:: ", "raw:: html", "include:: ", "a.rst", ":lines: ", "-1"),
    *(":ref:", ":param x: ", "<", ">", "[#]_", "[#] ", "_a: ", "* - ", "+--+\n", "{!", "!}", "\\"),
)
odd_json = st.recursive(
    st.none() | st.integers(-1, 9) | odd_text | st.sampled_from(["code", "markdown", "heading"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from("cell_type source outputs data text ename level language".split()),
            inner,
        )
    ),
    max_leaves=10,
)


@settings(max_examples=settings().max_examples // 4)
@given(odd_text, odd_json)
def test_odd_documents_never_fail_a_folder(tmp_path_factory, text, cells):
    files = dict.fromkeys(["a.rst", "b.txt", "c.md"], text.encode(errors="replace"))
    files |= {"d.ipynb": json.dumps({"cells": cells}), "guide.md": MIXED["guide.md"]}
    folder = write(tmp_path_factory.mktemp("odd"), files)
    result = query(folder, "heron")
    assert "Guide" in names(result) and set(codes(result)) <= {"unread-files"}


@pytest.mark.parametrize(
    "name", ["site/backup.md", "v1/backup.html", "product-requirements.txt", "license-howto.txt"]
)
def test_a_document_is_not_left_out_for_its_name(tmp_path, name):
    text = "Backup\n======\n\nCopy the files to the server every night, on port {}."
    files = {"v2/backup.md": text.format(8080), name: text.format(9090)}
    (found,) = query(write(tmp_path / "docs", files), "9090").documents
    assert name in found.url
