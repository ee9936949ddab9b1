"""Recognising includes: how each tool spells one, and where a document only quotes one."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from docpeek.plugin import checkpoint, markdown


class Include(NamedTuple):
    """A request to put a file, or a part of one, in a document."""

    path: str
    # These select a part of the file. They have Sphinx's names, and `region` names a marked part.
    options: Mapping[str, str] = {}
    is_code: bool = False  # whether it is shown as a code block


class Syntax(NamedTuple):
    """One tool's way to write an include, with the function that reads a match."""

    hint: str  # a text without this string need not be searched
    pattern: str
    read: Callable[[re.Match[str]], list[Include]]
    works_in_code: bool = False  # whether its tool expands it inside a code block too


def _read_path(match: re.Match[str]) -> list[Include]:
    return [Include(match["path"])]


def _read_vitepress(match: re.Match[str]) -> list[Include]:
    """Read `<!-- @include: file.md#region{3,5} -->`."""
    lines = (match["lines"] or "").replace(",", "-")
    return [Include(match["path"], {"region": match["region"] or "", "lines": lines})]


def _read_vitepress_snippet(match: re.Match[str]) -> list[Include]:
    """Read `<<< file.js#region{1,2 ts}`.

    The braces hold lines to highlight, and perhaps a language.
    """
    language = re.search(r"\{(?:[\d,-]+ )?([a-z][\w#+]*)", match["rest"])
    options = {"region": match["region"] or "", "language": language[1] if language else ""}
    return [Include(match["path"].strip(), options, is_code=True)]


def _read_colon_paths(match: re.Match[str], *, one_line: bool = False) -> list[Include]:
    """Read paths such as `file:2:5` and `file:region`, one a line.

    `file:2` means that line if `one_line` is set, and otherwise all lines from that one on.
    """
    includes = []
    for target in filter(None, map(str.strip, match["path"].split("\n"))):
        path, _, part = (target, "", "") if "://" in target else target.partition(":")
        if re.fullmatch(r"[\d:,]*", part):
            part += ":" * (part.isdigit() and not one_line)
            includes.append(Include(path, {"lines": part.replace(":", "-")}))
        else:
            includes.append(Include(path, {"region": part}))
    return [include for include in includes if not include.path.startswith(";")]


def _read_markdown_include(match: re.Match[str]) -> list[Include]:
    """Read `{!file.md!lines=1 3-5}` or `{!file.md [ln:3-5] !}`."""
    lines = (match["lines"] or match["ln"] or "").replace(":", "-").replace(" ", ",")
    return [Include(match["path"], {"lines": lines})]


def _read_directive(match: re.Match[str]) -> list[Include]:
    """Read an `include` or `literalinclude` directive, of MyST or reStructuredText."""
    pairs = re.findall(r"(?m)^[ \t]*:?([\w-]+):[ \t]*(.*)", match["options"])
    options = {name: re.sub(r"""^(["'])(.+)\1$""", r"\2", value.strip()) for name, value in pairs}
    path = match["path"].strip()
    if path.startswith("<"):  # one of docutils' own lists of symbols
        return []
    is_code = match["name"] == "literalinclude" or bool({"literal", "code"} & options.keys())
    return [Include(path, {"language": options.get("code", "")} | options, is_code)]


_LINE = r"(?m)^[ \t]*+"
_SCISSORS = r"-++8<-++"
MARKDOWN = (
    # VitePress
    Syntax(
        "@include:",
        r"<!--\s*@include:\s*+(?P<path>[^#{}<>\n]{1,500}?)(?:#(?P<region>[\w-]+?))?"
        r"(?:\{(?P<lines>\d*,\d*)\})?\s*-->",
        _read_vitepress,
    ),
    Syntax(
        "<<< ",
        _LINE + r"<<< +(?P<path>(?=\S*[./])[^#{\[\n]+)(?:#(?P<region>[\w-]+))?(?P<rest>.*)",
        _read_vitepress_snippet,
    ),
    # PyMdown's snippets
    Syntax(
        "8<-",
        _LINE + _SCISSORS + r""" +["'](?P<path>[^"'\n]+)["'] *$""",
        _read_colon_paths,
        works_in_code=True,
    ),
    Syntax(
        "8<-",
        _LINE + rf"{_SCISSORS} *\n(?P<path>(?:[ \t]*+;?+ ?\S*+\n){{1,100}}?)[ \t]*{_SCISSORS} *$",
        _read_colon_paths,
        works_in_code=True,
    ),
    # mdBook
    Syntax(
        "{{#",
        r"(?<!\\)\{\{#(?:rustdoc_)?include +(?P<path>[^{}\n]+)\}\}",
        lambda match: _read_colon_paths(match, one_line=True),
        works_in_code=True,
    ),
    # MyST
    Syntax(
        "include}",
        _LINE + r"(?P<fence>`{3,}+|~{3,}+|:{3,}+)\{(?P<name>(?:literal)?include)\} +(?P<path>.+)\n"
        r"(?P<options>(?:.*\n){0,30}?)[ \t]*(?P=fence) *$",
        _read_directive,
    ),
    # Jekyll. An `include` with parameters is a template, whose words are in those parameters.
    Syntax("include ", r"\{%-? *include +(?P<path>[\w./-]+\.\w+) *-?%\}", _read_path),
    Syntax(
        "include_relative", r"\{%-? *include_relative +(?P<path>[^\s{%]++)[^{%\n]*%\}", _read_path
    ),
    # markdown-include and mdx_include
    Syntax(
        "{!",
        r"(?<!\\)\{!>? *(?P<path>[\w./-]*\.\w+) *(?:\[ln:(?P<ln>[\d:,-]+)\] *)?"
        r"!(?:lines=(?P<lines>[\d -]+))?\}",
        _read_markdown_include,
        works_in_code=True,
    ),
    # Mintlify
    Syntax("<Snippet", r"""<Snippet\s+file=["'](?P<path>[^"'\n]+)["']\s*/>""", _read_path),
    # docsify
    Syntax(
        ":include", r"""\[[^\[\]\n]*\]\((?P<path>[^\s()]+) +["']:include[^()\n]*\)""", _read_path
    ),
)
RST = (
    Syntax(
        "include::",
        r"(?m)^(?P<margin>[ \t]*+)\.\. +(?P<name>(?:literal)?include):: +(?P<path>.+)"
        r"(?P<options>(?:\n(?P=margin)[ \t]+:.*)*)",
        _read_directive,
    ),
)
# `import Setup from "./_setup.mdx"`
_IMPORT = r"""(?m)^import +([A-Z]\w*) +from +["']([^"'\n]+\.mdx?)["'];? *$"""
_PARTIALS_MAX = 200


def partials(text: str) -> list[Syntax]:
    """Return the syntaxes for a text's MDX partials, each imported and then used as an element."""
    paths = dict(re.findall(_IMPORT, text)[:_PARTIALS_MAX]) if "import " in text else {}
    element = rf"<(?P<name>{'|'.join(paths)})(?:\s[^<>]*)?(?:/>|>\s*</(?P=name)>)"
    uses = Syntax("<", element, lambda match: [Include(paths[match["name"]])])
    return [uses, Syntax("import ", _IMPORT, lambda _: [])] if paths else []


# Code and comments, where markup is only quoted


# What is indented below one of these is no code: a list item, a note, a tab or an element.
_CONTAINER = r"\s*([-*+:] |\d+[.)] |!!!|\?\?\?|===|:::|<\w|\[\^)"
# A line below which indented text is literal: a code directive, a comment, or one that ends in
# `::`.
_RST_LITERAL = (
    r"\s*\.\. +(code|code-block|sourcecode|parsed-literal|raw)::|\s*\.\.( (?!.*::)|$)"
    r"|(?!\s*\.\. ).*::$"
)


def markdown_code_lines(lines: Sequence[str]) -> list[bool]:
    """Return for each line of Markdown whether it lies inside a code block."""
    result, outer = [], list[str]()
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        checkpoint()
        if (fence and number > fence.start) or not line.strip():
            result.append(bool(fence))
            continue
        line = line.expandtabs(4)
        while outer and indent_of(outer[-1]) >= indent_of(line):
            outer.pop()
        above = outer[-1] if outer else ""
        is_code = indent_of(line) >= indent_of(above) + 4 and not re.match(_CONTAINER, above)
        result.append(is_code)
        outer += [] if is_code else [line]
    return result


def rst_code_lines(lines: Sequence[str]) -> list[bool]:
    """Return for each line of reStructuredText whether it lies in a literal block or a comment."""
    result, margin = [], None
    for line in (line.expandtabs().rstrip() for line in lines):
        checkpoint()
        if line and margin is not None and indent_of(line) <= margin:
            margin = None
        result.append(margin is not None)
        if margin is None and re.match(_RST_LITERAL, line):
            margin = len(line) - len(re.sub(r"^\s*([-*+] +|(\d+|#)\. +)?", "", line))
    return result


def is_quoted(text: str, position: int) -> bool:
    """Return whether a position in Markdown is inside a code span or a comment."""
    start = text.rfind("\n", 0, position) + 1
    before = re.sub(
        r"(?<!`)(`++).*?(?<!`)\1(?!`)", "", text[max(start, position - 2000) : position]
    )
    comment = max(text.rfind("\n<!--", 0, position), 0 if text.startswith("<!--") else -1)
    is_commented = 0 <= comment < position and text.find("-->", comment, position) < 0
    return "`" in before or is_commented or before.rfind("<!--") > before.rfind("-->")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
