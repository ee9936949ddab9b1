"""Whether any work grows faster than its input: each dimension at one and at ten times its size.

A ratio near 10 is in step with the input, and one near 100 is quadratic. A query that is refused
for passing a limit counts too, since refusing has to be cheap.
"""

import argparse
import asyncio
import contextlib
import os
import resource
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

import docpeek
import kit

RATIO_MAX = 20
NOISE_SECONDS = 0.5  # below this at the larger size, a ratio says nothing
Files = dict[str, str | bytes]


def repeated(text: str, count: int) -> str:
    return "".join(text.replace("§", str(number)) for number in range(count))


def markdown(piece: str, before: str = "", after: str = "") -> Callable[[int], Files]:
    return file("a.md", piece, f"# T\n\nneedle\n\n[r]: b.md\n\n{before}", after)


def file(name: str, piece: str, before: str = "", after: str = "") -> Callable[[int], Files]:
    return lambda n: {name: before + repeated(piece, n) + after}


def html(piece: str, before: str = "", after: str = "") -> Callable[[int], Files]:
    return file("index.html", piece, f"<main><h1>T</h1><p>needle</p>{before}", f"{after}</main>")


def sphinx(line: str, piece: str, pages: bool = False) -> Callable[[int], Files]:
    """One page that holds every piece, or a page for each."""

    def files(count: int) -> Files:
        start = '<html data-content_root="./"><div role="main"><h1>T</h1><p>needle</p>'
        header = b"# Sphinx inventory version 2\n# Project: T\n# Version: 1\n# zlib\n"
        return {
            "objects.inv": header + zlib.compress(repeated(f"{line}\n", count).encode()),
            "index.html": start + repeated(piece, count * (not pages)),
            **{f"p{n}.html": start + piece.replace("§", str(n)) for n in range(count * pages)},
        }

    return files


def package(piece: str, before: str = "", after: str = "") -> Callable[[int], Files]:
    folder = ".venv/lib/python3.11/site-packages"
    return lambda n: {
        ".venv/pyvenv.cfg": "",
        f"{folder}/p-1.dist-info/METADATA": "Name: p\nVersion: 1\n",
        f"{folder}/p-1.dist-info/RECORD": "p/__init__.py,,\n",
        f"{folder}/p/__init__.py": f'"""needle"""\n{before}{repeated(piece, n)}{after}',
    }


def browse(folder: str, size: int) -> None:
    location = "installed:p" if Path(".venv").exists() else folder
    asyncio.run(docpeek.query_content(location, "needle"))


def browse_all(folder: str, size: int) -> None:
    asyncio.run(docpeek.query_content(folder, "needle text", results_max=size))


def extract(folder: str, size: int) -> None:
    page = next(Path(folder).glob("[ai]*"))
    asyncio.run(docpeek.query_content(str(page), lines_max=size))


def list_names(folder: str, size: int) -> None:
    asyncio.run(docpeek.query_inventory(folder, "title"))


def compare(folder: str, size: int) -> None:
    asyncio.run(docpeek.compare(folder, folder, "T"))


def extract_part(folder: str, size: int) -> None:
    asyncio.run(docpeek.query_content(f"{folder}/a.md", part="parts"))


def upgrade(folder: str, size: int) -> None:
    Path("app.py").write_text("import p\n" + repeated("x§ = p.C§()\nx§.f()\n", size))
    asyncio.run(docpeek.compare("installed:p", "installed:p", used_in="app.py"))


def check(folder: str, size: int) -> None:
    Path("app.py").write_text("import p\n" + repeated("x§ = p.C§()\nx§.f(1)\nx§.g§\n", size))
    asyncio.run(docpeek.check_code("app.py"))


def index(folder: str, size: int) -> None:
    kit.run(dict(os.environ), "index", folder, check=True)


OBJECT = '<dl class="py function"><dt id="m§.needle">needle()</dt><dd>text §</dd></dl>'
LISTED = "m§.needle py:function 1 index.html#$ -"
CELL = '{"cell_type": "markdown", "source": "## S§\\nneedle"},'
OPERATION = "  /p§/{id}:\n    get: {operationId: get§, summary: needle}\n"
# By name: the files of a size, the smaller size, and the work.
DIMENSIONS = {
    "Markdown sections": (markdown("## S§\n\ntext §\n\n"), 1500, browse),
    "Markdown sections of one title": (markdown("## needle\n\ntext §\n\n"), 1500, browse),
    "results from one page": (markdown("## S§\n\nneedle text §\n\n"), 500, browse_all),
    "lines of a paragraph": (markdown("word §\n"), 5000, browse),
    "lines of an extract": (markdown("## S§\n\n```\ncode\n```\n\n"), 1500, extract),
    "lines of a difference": (markdown("same\n\nline §\n\n"), 2000, compare),
    "words of a line": (markdown("word§ "), 20_000, browse),
    "links of a line": (markdown("[a](p§.md) "), 2000, browse),
    "link definitions": (markdown("[r§]: p§.md\n"), 2000, browse),
    "footnotes": (markdown("x[^§]\n\n[^§]: note\n\n"), 1000, extract),
    "comments": (markdown("<!-- a\nb -->\n\n"), 3000, browse),
    "a run of backticks": (markdown("`", "[r] ", "y" * 50_000), 20_000, browse),
    "unclosed brackets": (markdown("[a \\["), 10_000, browse),
    "unclosed links": (markdown("[a](b "), 10_000, browse),
    "components": (markdown('<Note title="§">\n\ntext\n\n</Note>\n\n'), 500, browse),
    "tags of a line": (markdown("<b>§</b> <T> "), 2000, browse),
    "unclosed props": (markdown("<A b={[ "), 3000, browse),
    "unclosed scripts": (markdown("a <script> <nav> "), 2000, browse),
    "rows of a prop": (markdown("{ name: 'p§' },\n", "<Table rows={[", "]} />"), 1000, browse),
    "route links": (markdown("[a](/docs/p§)\n\n"), 1000, browse),
    "reStructuredText sections": (file("a.rst", "S§\n======\n\nneedle :ref:`a§`\n\n"), 300, browse),
    "paragraphs of plain text": (file("a.txt", "needle §\n\n"), 3000, browse),
    "cells of a notebook": (file("a.ipynb", CELL, '{"cells": [', "{}]}"), 1000, browse),
    "operations": (file("api.yaml", OPERATION, "openapi: 3.1.0\npaths:\n"), 300, browse),
    "HTML sections": (html("<section><h2>S§</h2><p>text §</p></section>"), 1500, browse),
    "hidden elements": (html('<h2>S§<a aria-hidden="true" id="a§"></a></h2>text'), 1500, browse),
    "anchors in a row": (html('<a name="a§"></a>', "<dl><dt>x<dd>", "text</dl>"), 1000, browse),
    "unclosed tags": (html("<article>"), 20_000, browse),
    "unclosed lists": (html("<ul><li>"), 20_000, browse),
    "table rows": (html('<tr id="r§"><td>a</td><td>§</td></tr>', "<table>"), 2000, browse),
    "table columns": (html("<td>§</td>", "<table><tr>"), 3000, browse),
    "terms of one definition": (html('<dt id="t§">t§</dt>', "<dl>", "<dd>x"), 2000, browse),
    "tabs": (
        html('<div><p role="tablist"><b role="tab">§</b><p role="tabpanel">x</div>'),
        1000,
        browse,
    ),
    "lines of code": (html("<div>x = §</div>", "<pre><code>"), 3000, browse),
    "numbered lines": (html("<i>§ </i>x = 1\n", "<pre>"), 2000, browse),
    "listings": (html('<div class="code"><div class="line">x§</div></div>'), 1000, browse),
    "formulas": (html(r"<math><mi>§</mi></math> \(a^{§}\) 2<sup>§</sup> "), 1000, browse),
    "touching emphasis": (html("<em>a§</em>"), 3000, browse),
    "buttons": (html("a <button>b§</button> ", "<p>"), 1000, browse),
    "links of a page": (html('<a href="p§.html">page §</a> '), 2000, browse),
    "objects of one name": (sphinx(LISTED, OBJECT), 1000, browse),
    "entries at passages": (
        sphinx("m§.needle std:label 1 index.html#a§ -", '<p id="a§">§'),
        1000,
        browse,
    ),
    "pages with spaces": (sphinx("a b§ std:doc -1 a b§.html Title", ""), 2000, list_names),
    "files of a folder": (
        lambda n: {f"f{k}.md": f"# F{k}\n\nneedle" for k in range(n)},
        500,
        browse,
    ),
    "pages of an index": (sphinx("m§.needle py:function 1 p§.html#$ -", OBJECT, True), 500, index),
    "objects of an index": (sphinx(LISTED, OBJECT), 1500, index),
    "functions of a module": (package('def f§():\n    """text"""\n'), 1000, browse),
    "exports of a module": (
        package('from os import f§\n__all__ += ["f§"]\n', "__all__ = []\n"),
        1000,
        browse,
    ),
    "parts of a section": (markdown("- `p§`: text\n  - `q`: text\n"), 1000, extract_part),
    "used objects": (
        package("class C§:\n    def __init__(self): ...\n    def f(self): ...\n"),
        200,
        upgrade,
    ),
    "faults of a file": (package("class C§:\n    def f(self): ...\n"), 200, check),
    "lines of a docstring": (package("line §\n", 'def needle():\n    """', '"""'), 5000, browse),
}


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def seconds(files: Files, size: int, work: Callable[[str, int], None]) -> float:
    os.environ.update(kit.fresh_home())
    settings = Path(os.environ["XDG_CONFIG_HOME"], "docpeek/settings.toml")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (files | {settings: "deadline-seconds = 120"}).items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with contextlib.chdir(folder), contextlib.suppress(docpeek.LimitExceeded):
            start = processor_seconds()
            work(folder, size)
        return processor_seconds() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", default="", help="only dimensions with this in their name"
    )
    part, too_steep = parser.parse_args().part, 0
    for name, (files, size, work) in DIMENSIONS.items():
        if part in name:
            # The first run only loads the libraries.
            _, small, large = (seconds(files(n), n, work) for n in (2, size, 10 * size))
            is_steep = large > max(NOISE_SECONDS, RATIO_MAX * small)
            too_steep += is_steep
            print(
                f"{name:32} {size:6}: {small:5.2f} s, ten times: {large:6.2f} s, "
                f"ratio {large / small:4.1f}{'  TOO STEEP' * is_steep}"
            )
    return int(too_steep > 0)


if __name__ == "__main__":
    sys.exit(main())
