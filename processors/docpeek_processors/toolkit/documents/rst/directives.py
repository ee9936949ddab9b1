"""The nodes that each directive stands for. One that is not known keeps its text."""

import csv
import dataclasses
import re
from collections.abc import Callable

from docutils import nodes, statemachine
from docutils.parsers.rst.directives import unicode_code

from docpeek_processors.toolkit.documents.rst.model import (
    Context,
    Directive,
    code,
    element,
    link_to,
    split_title,
    with_lead_in,
)

_Nodes = list[nodes.Node]

_NOTES = {
    name: name.title()
    for name in "attention caution danger error hint important note tip todo warning".split()
} | {"seealso": "See also"}
_VERSION_NOTES = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "deprecated-removed": "Deprecated since version",
    "versiondeprecated": "Deprecated since version",
}
# Directives for code, whose argument is its language.
_CODE = "code code-block sourcecode code-cell code-tab prompt".split()
# The content of these two groups is no reStructuredText, and their argument is no language.
_PYTHON = "doctest testcode ipython plot jupyter-execute".split()
_LITERAL = "testoutput productionlist graphviz digraph graph mermaid uml".split()
# A line that is surely Python, or a first line that is a call or opens a block.
_LOOKS_LIKE_CODE = (
    r"(?m)^(def \w+\(|class \w+[(:]|import [\w.]+$|from \S+ import )"
    r"|\A\n*+(.*(\);|\{)|[\w.]+\(.*\))$"
)
_INVISIBLE = """
    index meta contents sectnum role title tabularcolumns default-domain testsetup testcleanup
    target-notes sectionauthor moduleauthor codeauthor
    """.split()
_CAPTIONS = ("title", "caption", "alt")
_TITLED = "admonition topic sidebar dropdown".split()
_PANELS = "tab tab-item group-tab card grid-item-card".split()
_WRAPPERS = "only ifconfig container rst-class cssclass grid grid-item".split()


def directive_nodes(directive: Directive) -> _Nodes:
    """Return the nodes that a directive shows, after an anchor if it has a `:name:`."""
    name = re.sub(r"^version-", "version", directive.name)
    if name in _NOTES:
        return _note(directive.without_arguments(), _NOTES[name])
    if name in _VERSION_NOTES:
        return _version_note(directive, _VERSION_NOTES[name])
    other = _object if _is_object(directive) else _unknown
    found = _HANDLERS.get(name, _autodoc if name.startswith("auto") else other)(directive)
    label = directive.options.get("name")
    return [element("div", anchor=nodes.make_id(label)), *found] if label else found


def substitute(directive: Directive, name: str) -> _Nodes:
    """Return the nodes that a substitution stands for, given its directive and its name."""
    if directive.name == "image":
        return [_image(directive, name)]
    if directive.name == "unicode":
        words = directive.argument.partition(" .. ")[0].split()
        return [nodes.Text("".join(map(unicode_code, words)))]
    text = " ".join(directive.block).strip()
    if directive.name == "raw":
        return [nodes.Text(re.sub(r"<[^<>]*>", "", directive.text).strip() or " ")]
    return directive.inline(text) if directive.name == "replace" else [nodes.Text(f"|{name}|")]


def _note(directive: Directive, title: str) -> _Nodes:
    return [element("blockquote", *directive.label(title), *directive.body())]


def _version_note(directive: Directive, wording: str) -> _Nodes:
    """Return a note such as "Added in version 2.0".

    As in Sphinx, the explanation follows in the same paragraph.
    """
    version, _, text = directive.argument.partition(" ")
    if directive.name == "deprecated-removed":
        last, _, text = text.partition(" ")
        version += f", removed in version {last}"
    body = [nodes.paragraph("", "", *directive.inline(text))] if text else []
    rest = [*body, *directive.body()]
    return with_lead_in([nodes.Text(f"{wording} {version}{': ' if rest else '.'}")], rest)


def _code(directive: Directive, language: str) -> _Nodes:
    """Return a code block, after its caption."""
    caption = directive.label(directive.options.get("caption", ""))
    # Without a blank line before it, the code reads as more of the argument.
    lines = [
        *directive.block[1 : len(directive.block) - len(directive.content)],
        *directive.content,
    ]
    return [*caption, code("\n".join(lines), language or directive.context.language)]


def _math(directive: Directive) -> _Nodes:
    return [nodes.math_block("", "\n".join(directive.block))]


def _image(directive: Directive, name: str = "") -> nodes.Node:
    return nodes.image(uri="".join(directive.arguments), alt=directive.options.get("alt", name))


def _raw(directive: Directive) -> _Nodes:
    """Return raw HTML as it is, and nothing for any other format. A file is never read."""
    if source := directive.options.get("file") or directive.options.get("url"):
        return [_not_included(source)]
    return [nodes.raw("", directive.text)] if "html" in directive.argument.split() else []


def _toctree(directive: Directive) -> _Nodes:
    """Return a table of contents as a list of links."""
    entries = (split_title(line.strip()) for line in directive.block if line.strip())
    links = (link_to(title or to, to, directive.context, is_page=True) for title, to in entries)
    items = element("ul", *(element("li", link) for link in links))
    return [*directive.label(directive.options.get("caption", "")), items]


def _glossary(directive: Directive) -> _Nodes:
    """Return a glossary, with Sphinx's anchor on each term."""
    body = directive.without_arguments().body()
    for node in body:
        for item in node.children if isinstance(node, nodes.definition_list) else ():
            if isinstance(term := item.children[0], nodes.term):
                term["ids"].append("term-" + re.sub(r"[^\w.]+", "-", term.astext()).strip("-"))
    return body


def _autodoc(directive: Directive) -> _Nodes:
    """Return a note in place of what autodoc would generate. No source code is imported."""
    is_list = directive.name == "autosummary"
    names = [line.strip() for line in directive.block] if is_list else directive.arguments
    listed = ", ".join(f"``{name.lstrip('~')}``" for name in names if name)
    note = f"[Sphinx puts the documentation of {listed or 'some code'} here, from its source.]"
    return [element("p", *directive.inline(note)), *([] if is_list else directive.body())]


def _setting(directive: Directive) -> _Nodes:
    """Record the default language or role, and show nothing."""
    if directive.name == "highlight":
        directive.context.language = directive.argument
    else:
        directive.context.default_role = directive.argument
    return []


def _unknown(directive: Directive) -> _Nodes:
    """Return the argument, captions and content of a directive that is not known."""
    if not directive.has_opening:
        directive = directive.without_arguments()
    head = nodes.Text(f"{directive.name}: ")
    opening = [element("p", head, *directive.inline(directive.argument))]
    options = directive.options
    labels = [node for key in _CAPTIONS for node in directive.label(options.get(key, ""))]
    if options.get("version") and directive.text.strip():  # which all of its content is about
        labels += directive.label(f"Version {options['version']}")
    if re.search(_LOOKS_LIKE_CODE, directive.text):
        body: _Nodes = [code(directive.text)]
    elif directive.text.strip():
        body = directive.body()
    else:  # it makes its content, and only the options say from what
        stated = (f"{k}: {v}" for k, v in options.items() if v and k not in _CAPTIONS)
        body = [element("ul", *(element("li", nodes.Text(text)) for text in stated))]
    return [*(opening if directive.argument else []), *labels, *body]


# Objects, such as `py:function`


_CLASS_ROLES = ("class", "exception")
_PYTHON_ROLES = {
    *_CLASS_ROLES,
    *"function method attribute property data decorator type classmethod staticmethod".split(),
    *"decoratormethod abstractmethod coroutinefunction coroutinemethod".split(),
}
_STANDARD_ROLES = set("option cmdoption envvar confval describe object".split())
_SCOPE_DIRECTIVES = "module currentmodule namespace namespace-push namespace-pop program".split()
_DOMAINS = ("py:", "c:", "cpp:", "js:")
_SHOWN_OPTIONS = ("type", "value", "default", "synopsis", "platform")


def _is_object(directive: Directive) -> bool:
    """Return whether a directive describes an object. Any directive of a domain is taken to."""
    name = directive.name
    is_known = name in _PYTHON_ROLES or name in _STANDARD_ROLES or name in _SCOPE_DIRECTIVES
    # In Sphinx's own domains, a long signature may start on the next line.
    has_signature = directive.arguments if name.startswith(_DOMAINS) else directive.has_opening
    return is_known or (":" in name and bool(has_signature))


def _object(directive: Directive) -> _Nodes:
    """Return an object as a definition list, and record its names in the context.

    A directive that only sets the module or the like gives its anchor and its content.
    """
    context = directive.context
    domain, _, role = directive.name.rpartition(":")
    facts: _Nodes = [
        element("p", nodes.Text(f"{key.title()}: "), *directive.inline(value))
        for key in _SHOWN_OPTIONS
        if (value := directive.options.get(key))
    ]
    if role in _SCOPE_DIRECTIVES:
        if role.endswith("module"):
            context.module = "" if directive.argument == "None" else directive.argument
        anchor = f"module-{context.module}" if role == "module" else ""
        return [element("div", anchor=anchor), *facts, *directive.body()]
    signatures = "\n".join(directive.arguments).replace("\\\n", "").split("\n")
    is_python = domain in ("", "py") and role in _PYTHON_ROLES
    names = [
        _python_name(each, directive.options.get("module", context.module), context)
        if is_python
        else _object_name(each, domain, role)
        for each in signatures
    ]
    terms = []
    is_repeat = not {"noindex", "no-index"}.isdisjoint(directive.options)  # defined elsewhere
    for signature, name in zip(signatures, names, strict=True):
        anchor = re.sub(r"[^\w.:-]+", "-", name if domain or is_python else f"{role}-{name}")
        if anchor := "" if is_repeat else anchor.strip("-"):
            context.objects.setdefault(anchor, (name, role))
        terms.append(element("dt", nodes.Text(signature), anchor=anchor))
    outer = context.owner
    context.owner = names[0] if is_python and role in _CLASS_ROLES else outer
    body = element("dd", *facts, *directive.body())
    context.owner = outer
    return [element("dl", *terms, body, css="object")]


def _python_name(signature: str, module: str, context: Context) -> str:
    """Return the full name that a Python signature defines, within the current module or class."""
    name = "".join(re.split(r"[(\[:=]", signature)[0].split()[-1:]).lstrip("@")
    if context.owner:
        return f"{context.owner}.{name.removeprefix(context.owner.rpartition('.')[2] + '.')}"
    return f"{module}.{name.removeprefix(f'{module}.')}" if module else name


def _object_name(signature: str, domain: str, role: str) -> str:
    """Return the name that a signature of any other domain defines."""
    if domain == "http":
        return f"{role.upper()} {signature}"
    if role.endswith("option"):
        return (re.findall(r"--[\w-]+", signature) or signature.split() or [""])[0]
    if domain in ("c", "cpp", "js"):  # the last word before the parameters, or a pointer's name
        head = re.split(r"\((?!\*)|[\[=]| : ", signature)[0]
        return "".join(re.findall(r"[\w$.:~]+", head)[-1:]) or signature
    return signature


# Tables that are written as a list or as comma-separated values


def _list_table(directive: Directive) -> _Nodes:
    """Return a list of lists as a table. Any other content is kept as it is."""
    body = directive.body()
    rows = body[0].children if len(body) == 1 and isinstance(body[0], nodes.bullet_list) else []
    if not rows or not all(_holds_one_list(row) for row in rows):
        return [*directive.label(directive.argument), *body]
    cells = [[list(cell.children) for cell in row.children[0].children] for row in rows]
    return _table(directive, cells, has_header=directive.options.get("header-rows", "0") != "0")


def _csv_table(directive: Directive) -> _Nodes:
    """Return comma-separated values as a table. Those in another file are not read."""

    def parsed(cell: str) -> _Nodes:
        lines = statemachine.StringList(cell.strip().split("\n"), "")
        return dataclasses.replace(directive, content=lines).body()

    options = directive.options
    if source := options.get("file") or options.get("url"):
        return [*directive.label(directive.argument), _not_included(source)]
    delimiter = {"tab": "\t", "space": " "}.get(sign := options.get("delim") or ",", sign[0])
    lines = (f"{line}\n" for line in directive.content)
    rows = [
        *csv.reader([options.get("header", "")], skipinitialspace=True),
        *csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "),
    ]
    cells = [list(map(parsed, row)) for row in rows if row]
    return _table(directive, cells, has_header=bool({"header", "header-rows"} & options.keys()))


def _not_included(source: str) -> nodes.Node:
    """Return the note that stands for a file or a URL that is not read."""
    return element("p", nodes.Text("[Not included: "), nodes.literal("", source), nodes.Text("]"))


def _holds_one_list(row: nodes.Node) -> bool:
    return len(row.children) == 1 and isinstance(row.children[0], nodes.bullet_list)


def _table(directive: Directive, cells: list[list[_Nodes]], *, has_header: bool) -> _Nodes:
    rows = [nodes.row("", *(nodes.entry("", *cell) for cell in row)) for row in cells]
    head = [nodes.thead("", *rows[:1])] if has_header else []
    table = nodes.table("", *head, nodes.tbody("", *rows[len(head) :]))
    return [*directive.label(directive.argument), table]


# The function that gives the nodes of each known directive.
_HANDLERS: dict[str, Callable[[Directive], _Nodes]] = {
    **dict.fromkeys(_CODE, lambda d: _code(d, "".join(" ".join(d.block[:1]).split()[:1]))),
    **dict.fromkeys(_PYTHON, lambda d: _code(d, "python")),
    **dict.fromkeys(_LITERAL, lambda d: _code(d, "text")),
    **dict.fromkeys(_INVISIBLE, lambda _: []),
    **dict.fromkeys(_TITLED, lambda d: _note(d, d.argument)),
    **dict.fromkeys(
        _PANELS, lambda d: [element("div", *d.label(d.argument), *d.body(), css="box")]
    ),
    **dict.fromkeys(_WRAPPERS, lambda d: d.body()),
    **dict.fromkeys(("rubric", "centered", "table"), lambda d: [*d.label(d.argument), *d.body()]),
    **dict.fromkeys(("image", "figure"), lambda d: [element("p", _image(d)), *d.body()]),
    **dict.fromkeys(("highlight", "default-role"), _setting),
    "parsed-literal": lambda d: [nodes.literal_block("", "", *d.inline("\n".join(d.block)))],
    **dict.fromkeys(("list-table", "flat-table"), _list_table),
    "csv-table": _csv_table,
    "math": _math,
    "raw": _raw,
    "toctree": _toctree,
    "glossary": _glossary,
}
