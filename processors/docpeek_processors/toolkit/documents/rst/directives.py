"""What each directive shows. One that is not known keeps its text."""

import re
from collections.abc import Callable

from docutils import nodes
from docutils.parsers.rst.directives import unicode_code

from docpeek_processors.toolkit.documents.rst import objects, roles, tables
from docpeek_processors.toolkit.documents.rst.model import Directive, code, element, run_in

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
_CODE = "code code-block sourcecode code-cell code-tab prompt".split()
# Their content is no reStructuredText, and their argument no language.
_PYTHON = "doctest testcode ipython plot jupyter-execute".split()
_LITERAL = "testoutput productionlist graphviz digraph graph mermaid uml".split()
_SIGNS_OF_CODE = (
    r"(?m)^(def \w+\(|class \w+[(:]|import [\w.]+$|from \S+ import )"
    r"|\A\n*+(.*(\);|\{)|[\w.]+\(.*\))$"
)
_UNSEEN = """
    index meta contents sectnum role title tabularcolumns default-domain testsetup testcleanup
    target-notes sectionauthor moduleauthor codeauthor
    """.split()
_CAPTIONS = ("title", "caption", "alt")
_TITLED = "admonition topic sidebar dropdown".split()
_PANELS = "tab tab-item group-tab card grid-item-card".split()
_WRAPPERS = "only ifconfig container rst-class cssclass grid grid-item".split()


def nodes_of(directive: Directive) -> _Nodes:
    name = re.sub(r"^version-", "version", directive.name)
    if name in _NOTES:
        return _note(directive.without_arguments(), _NOTES[name])
    if name in _VERSION_NOTES:
        return _version_note(directive, _VERSION_NOTES[name])
    other = objects.describe if objects.is_object(directive) else _unknown
    found = _HANDLERS.get(name, _autodoc if name.startswith("auto") else other)(directive)
    label = directive.options.get("name")
    return [element("div", anchor=nodes.make_id(label)), *found] if label else found


def substitute(directive: Directive, name: str) -> _Nodes:
    """What a substitution of this name stands for."""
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
    """In Sphinx's words: the explanation goes on from the version, in the same paragraph."""
    version, _, text = directive.argument.partition(" ")
    if directive.name == "deprecated-removed":
        last, _, text = text.partition(" ")
        version += f", removed in version {last}"
    body = [nodes.paragraph("", "", *directive.inline(text))] if text else []
    rest = [*body, *directive.body()]
    return run_in([nodes.Text(f"{wording} {version}{': ' if rest else '.'}")], rest)


def _code(directive: Directive, language: str) -> _Nodes:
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
    if source := directive.options.get("file") or directive.options.get("url"):
        return [tables.left_out(source)]
    return [nodes.raw("", directive.text)] if "html" in directive.argument.split() else []


def _toctree(directive: Directive) -> _Nodes:
    entries = (roles.titled(line.strip()) for line in directive.block if line.strip())
    links = (
        roles.link_to(title or to, to, directive.context, is_page=True) for title, to in entries
    )
    items = element("ul", *(element("li", link) for link in links))
    return [*directive.label(directive.options.get("caption", "")), items]


def _glossary(directive: Directive) -> _Nodes:
    body = directive.without_arguments().body()
    for node in body:
        for item in node.children if isinstance(node, nodes.definition_list) else ():
            if isinstance(term := item.children[0], nodes.term):
                term["ids"].append("term-" + re.sub(r"[^\w.]+", "-", term.astext()).strip("-"))
    return body


def _autodoc(directive: Directive) -> _Nodes:
    """Its text is in source code, which is never imported."""
    is_list = directive.name == "autosummary"
    names = [line.strip() for line in directive.block] if is_list else directive.arguments
    listed = ", ".join(f"``{name.lstrip('~')}``" for name in names if name)
    note = f"[Sphinx puts the documentation of {listed or 'some code'} here, from its source.]"
    return [element("p", *directive.inline(note)), *([] if is_list else directive.body())]


def _setting(directive: Directive) -> _Nodes:
    if directive.name == "highlight":
        directive.context.language = directive.argument
    else:
        directive.context.default_role = directive.argument
    return []


def _unknown(directive: Directive) -> _Nodes:
    if not directive.has_opening:
        directive = directive.without_arguments()
    head = nodes.Text(f"{directive.name}: ")
    opening = [element("p", head, *directive.inline(directive.argument))]
    options = directive.options
    labels = [node for key in _CAPTIONS for node in directive.label(options.get(key, ""))]
    if re.search(_SIGNS_OF_CODE, directive.text):
        body: _Nodes = [code(directive.text)]
    elif directive.text.strip():
        body = directive.body()
    else:  # it makes its content, and only the options say from what
        stated = (f"{k}: {v}" for k, v in options.items() if v and k not in _CAPTIONS)
        body = [element("ul", *(element("li", nodes.Text(text)) for text in stated))]
    return [*(opening if directive.argument else []), *labels, *body]


_HANDLERS: dict[str, Callable[[Directive], _Nodes]] = {
    **dict.fromkeys(_CODE, lambda d: _code(d, "".join(" ".join(d.block[:1]).split()[:1]))),
    **dict.fromkeys(_PYTHON, lambda d: _code(d, "python")),
    **dict.fromkeys(_LITERAL, lambda d: _code(d, "text")),
    **dict.fromkeys(_UNSEEN, lambda _: []),
    **dict.fromkeys(_TITLED, lambda d: _note(d, d.argument)),
    **dict.fromkeys(
        _PANELS, lambda d: [element("div", *d.label(d.argument), *d.body(), css="box")]
    ),
    **dict.fromkeys(_WRAPPERS, lambda d: d.body()),
    **dict.fromkeys(("rubric", "centered", "table"), lambda d: [*d.label(d.argument), *d.body()]),
    **dict.fromkeys(("image", "figure"), lambda d: [element("p", _image(d)), *d.body()]),
    **dict.fromkeys(("highlight", "default-role"), _setting),
    "parsed-literal": lambda d: [nodes.literal_block("", "", *d.inline("\n".join(d.block)))],
    **dict.fromkeys(("list-table", "flat-table"), tables.list_table),
    "csv-table": tables.csv_table,
    "math": _math,
    "raw": _raw,
    "toctree": _toctree,
    "glossary": _glossary,
}
