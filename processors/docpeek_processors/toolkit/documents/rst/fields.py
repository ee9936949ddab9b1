"""Field lists, laid out as Sphinx does for a function's parameters."""

from docutils import nodes

from docpeek_processors.toolkit.documents.rst.model import element, run_in

_GROUPS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), "Parameters"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variables"),
    **dict.fromkeys(("raises", "raise", "except", "exception"), "Raises"),
}
_WORDS = {"return": "Returns", "returns": "Returns", "rtype": "Return type"}
_FOR_SPHINX = ("orphan", "tocdepth", "nocomments", "nosearch", "no-search")


def laid_out(field_list: nodes.Element) -> nodes.Element:
    fields = [(field.children[0].astext(), field.children[1]) for field in field_list.children]
    names = {name.rpartition(" ")[2] for name, _ in fields if name.partition(" ")[0] in _GROUPS}
    types = {f"{kind} {name}" for kind in ("type", "vartype") for name in names}
    stated = {name.partition(" ")[2]: body.astext() for name, body in fields if name in types}
    result, last, items = element("div"), None, element("ul")
    for name, body in fields:
        if name in types or name in _FOR_SPHINX:
            continue
        first, _, rest = name.partition(" ")
        if (group := _GROUPS.get(first, "") if rest else "") != last:
            result += [element("p", nodes.Text(group), css="label"), items := element("ul")]
        kind, _, subject = rest.rpartition(" ") if group else ("", "", name)
        last = group
        kind = kind or stated.get(subject, "")
        head = nodes.strong("", subject if group else _WORDS.get(name, name))
        colon = nodes.Text(f" ({kind}): " if kind else ": ")
        items += element("li", *run_in([head, colon], body.children))
    return result
