"""How each tool spells an include."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Include(NamedTuple):
    path: str
    # Which part of the file, by Sphinx's names for that, and `region` for a marked one.
    options: Mapping[str, str] = {}
    is_code: bool = False


class Syntax(NamedTuple):
    sign: str  # a text without this need not be searched
    pattern: str
    read: Callable[[re.Match[str]], list[Include]]
    works_in_code: bool = False


def _whole(match: re.Match[str]) -> list[Include]:
    return [Include(match["path"])]


def _ranged(match: re.Match[str]) -> list[Include]:
    lines = (match["lines"] or "").replace(",", "-")
    return [Include(match["path"], {"region": match["region"] or "", "lines": lines})]


def _snippet(match: re.Match[str]) -> list[Include]:
    """Its braces hold lines to highlight, and perhaps a language."""
    language = re.search(r"\{(?:[\d,-]+ )?([a-z][\w#+]*)", match["rest"])
    options = {"region": match["region"] or "", "language": language[1] if language else ""}
    return [Include(match["path"].strip(), options, is_code=True)]


def _with_colons(match: re.Match[str], *, one_line: bool = False) -> list[Include]:
    """`file:2:5` or `file:name`, one a line. `file:2` is one line, or all from that one on."""
    includes = []
    for target in filter(None, map(str.strip, match["path"].split("\n"))):
        path, _, part = (target, "", "") if "://" in target else target.partition(":")
        if re.fullmatch(r"[\d:,]*", part):
            part += ":" * (part.isdigit() and not one_line)
            includes.append(Include(path, {"lines": part.replace(":", "-")}))
        else:
            includes.append(Include(path, {"region": part}))
    return [include for include in includes if not include.path.startswith(";")]


def _exclaimed(match: re.Match[str]) -> list[Include]:
    lines = (match["lines"] or match["ln"] or "").replace(":", "-").replace(" ", ",")
    return [Include(match["path"], {"lines": lines})]


def _directive(match: re.Match[str]) -> list[Include]:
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
        _ranged,
    ),
    Syntax(
        "<<< ",
        _LINE + r"<<< +(?P<path>(?=\S*[./])[^#{\[\n]+)(?:#(?P<region>[\w-]+))?(?P<rest>.*)",
        _snippet,
    ),
    # PyMdown's snippets
    Syntax("8<-", _LINE + _SCISSORS + r""" +["'](?P<path>[^"'\n]+)["'] *$""", _with_colons, True),
    Syntax(
        "8<-",
        _LINE + rf"{_SCISSORS} *\n(?P<path>(?:[ \t]*+;?+ ?\S*+\n){{1,100}}?)[ \t]*{_SCISSORS} *$",
        _with_colons,
        True,
    ),
    # mdBook
    Syntax(
        "{{#",
        r"(?<!\\)\{\{#(?:rustdoc_)?include +(?P<path>[^{}\n]+)\}\}",
        lambda match: _with_colons(match, one_line=True),
        True,
    ),
    # MyST
    Syntax(
        "include}",
        _LINE + r"(?P<fence>`{3,}+|~{3,}+|:{3,}+)\{(?P<name>(?:literal)?include)\} +(?P<path>.+)\n"
        r"(?P<options>(?:.*\n){0,30}?)[ \t]*(?P=fence) *$",
        _directive,
    ),
    # Jekyll. An `include` with parameters is a template, whose words are in those parameters.
    Syntax("include ", r"\{%-? *include +(?P<path>[\w./-]+\.\w+) *-?%\}", _whole),
    Syntax("include_relative", r"\{%-? *include_relative +(?P<path>[^\s{%]++)[^{%\n]*%\}", _whole),
    # markdown-include and mdx_include
    Syntax(
        "{!",
        r"(?<!\\)\{!>? *(?P<path>[\w./-]*\.\w+) *(?:\[ln:(?P<ln>[\d:,-]+)\] *)?"
        r"!(?:lines=(?P<lines>[\d -]+))?\}",
        _exclaimed,
        True,
    ),
    # Mintlify
    Syntax("<Snippet", r"""<Snippet\s+file=["'](?P<path>[^"'\n]+)["']\s*/>""", _whole),
    # docsify
    Syntax(":include", r"""\[[^\[\]\n]*\]\((?P<path>[^\s()]+) +["']:include[^()\n]*\)""", _whole),
)
RST = (
    Syntax(
        "include::",
        r"(?m)^(?P<margin>[ \t]*+)\.\. +(?P<name>(?:literal)?include):: +(?P<path>.+)"
        r"(?P<options>(?:\n(?P=margin)[ \t]+:.*)*)",
        _directive,
    ),
)
_IMPORT = r"""(?m)^import +([A-Z]\w*) +from +["']([^"'\n]+\.mdx?)["'];? *$"""
_PARTIALS_MAX = 200


def partials(text: str) -> list[Syntax]:
    """MDX names each partial in an import, and then uses it as an element."""
    paths = dict(re.findall(_IMPORT, text)[:_PARTIALS_MAX]) if "import " in text else {}
    element = rf"<(?P<name>{'|'.join(paths)})(?:\s[^<>]*)?(?:/>|>\s*</(?P=name)>)"
    uses = Syntax("<", element, lambda match: [Include(paths[match["name"]])])
    return [uses, Syntax("import ", _IMPORT, lambda _: [])] if paths else []
