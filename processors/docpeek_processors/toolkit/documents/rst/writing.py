"""Writing a parsed document as plain HTML.

docutils' own writers read style sheets and images, and fail on nodes that they do not know.
"""

from html import escape

from docutils import nodes

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.documents.rst.model import element, with_lead_in
from docpeek_processors.toolkit.html.tree import balance_tags, is_too_deep
from docpeek_processors.toolkit.outline import slug

# The HTML tag for each kind of node that needs nothing more.
_TAGS = {
    **dict.fromkeys(("paragraph", "attribution", "line_block"), "p"),
    **dict.fromkeys(("definition_list", "option_list"), "dl"),
    **dict.fromkeys(("term", "option_group"), "dt"),
    **dict.fromkeys(("definition", "description"), "dd"),
    **{name: name for name in ("table", "thead", "tbody", "strong")},
    "emphasis": "em",
    "literal": "code",
    "subscript": "sub",
    "superscript": "sup",
    "bullet_list": "ul",
    "list_item": "li",
    "block_quote": "blockquote",
    "row": "tr",
}
_INVISIBLE = ("comment", "substitution_definition", "colspec", "transition", "label")
_SUBSTITUTED_MAX = 2**20  # characters; substitutions that nest can grow without end


def as_html(document: nodes.document) -> str:
    """Return the HTML of a document's body."""
    return _HtmlWriter(document).children(document)


class _HtmlWriter:
    """A writer of one document's nodes as HTML."""

    def __init__(self, document: nodes.document) -> None:
        self._document = document
        self._open: list[str] = []  # the substitutions that are being written
        self._substituted = 0

    def children(self, node: nodes.Node) -> str:
        return "".join(map(self._node, node.children))

    def _node(self, node: nodes.Node) -> str:
        """Return the HTML of any node, with its anchors."""
        if not isinstance(node, nodes.Element):
            return escape(node.astext(), quote=False)
        checkpoint()
        kind = node.tagname
        if kind in _INVISIBLE:
            return ""
        if kind == "system_message":  # it quotes what could not be parsed
            return "".join(map(self._node, filter(_is_unparsed_text, node.children)))
        if kind == "section":
            return self._heading(node)
        ids = node["ids"]
        if kind == "block_quote" and all(isinstance(n, nodes.doctest_block) for n in node.children):
            return _anchors(ids) + self.children(node)  # authors indent these to set them off
        if tag := node.get("tag") or _TAGS.get(kind):
            inner = _anchors(ids[1:]) + self.children(node)
            if kind == "option_group":
                inner = f"<code>{escape(node.astext())}</code>"
            return _tag(tag, inner, id="".join(ids[:1]), css=node.get("css"))
        if kind in ("footnote", "citation"):
            label = "".join(
                child.astext() for child in node.children[:1] if isinstance(child, nodes.label)
            )
            mark = _tag("p", escape(f"[{label}]")) * (kind == "citation" or not node["backrefs"])
            return _tag("div", mark + self.children(node), id="".join(ids[:1]))
        return _anchors([] if kind == "problematic" else ids) + self._other(kind, node)

    def _heading(self, section: nodes.Element) -> str:
        """Return a section's heading.

        Its anchor is the one that Sphinx would give it, where that keeps the title's words.
        """
        title = section.children[0]
        words = title.astext()
        anchor = (words.isascii() and nodes.make_id(words)) or slug(words)
        heading = _tag(f"h{section['level']}", self.children(title), id=anchor)
        return _anchors(section["ids"]) + heading

    def _other(self, kind: str, node: nodes.Element) -> str:
        """Return the HTML of a node that needs more than a tag.

        An unknown one gives its children.
        """
        match kind:
            case "literal_block" | "doctest_block":
                default = self._document.settings.context.language
                language = "python" if kind == "doctest_block" else node.get("language", default)
                return _tag("pre", escape(node.astext()), css=f"language-{language}")
            case "math" | "math_block":
                return _tag("span" if kind == "math" else "div", escape(node.astext()), css="math")
            case "reference" if "label" in node:
                return self._cross_reference(node)
            case "reference":
                href = node.get("refuri") or (node.get("refid") and f"#{node['refid']}")
                return _tag("a", self.children(node), href=href)
            case "footnote_reference" if "refid" in node:
                mark = escape(node.astext())
                return _tag("a", mark, href=f"#{node['refid']}", css="footnote-reference")
            case "footnote_reference" | "citation_reference":
                return escape(f"[{node.astext()}]")
            case "image":
                return _tag("img", "", src=node["uri"], alt=node["alt"])
            case "entry":
                tag = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
                rows, columns = (node.get(more, 0) + 1 for more in ("morerows", "morecols"))
                return _tag(tag, self.children(node), rowspan=rows, colspan=columns)
            case "enumerated_list":
                return _tag("ol", self.children(node), start=node.get("start"))
            case "field_list":
                return self._node(_group_fields(node))
            case "classifier":
                return _tag("dd", _tag("em", self.children(node)))
            case "line":
                return f"{self.children(node)}<br>"
            case "substitution_reference":
                return self._substitution(node)
            case "raw":
                return _raw_html(node.astext())
        return self.children(node)

    def _cross_reference(self, node: nodes.Element) -> str:
        """Return a `:ref:`, as a link if its label is on this page.

        Without words of its own, it takes the title of its section.
        """
        anchor = self._document.nameids.get(node["label"])
        target = self._document.ids.get(anchor or "")
        has_title = isinstance(target, nodes.section) and not node["is_titled"]
        text = (target.children[0] if target and has_title else node).astext()
        return _tag("a", escape(text), href=anchor and f"#{anchor}")

    def _substitution(self, node: nodes.Element) -> str:
        """Return what `|name|` stands for, or that text if it is unknown, circular or too large."""
        name = self._document.substitution_names.get(node["refname"].lower(), "")
        name = node["refname"] if node["refname"] in self._document.substitution_defs else name
        if not name or name in self._open or self._substituted > _SUBSTITUTED_MAX:
            return escape(f"|{node.astext()}|")
        self._open.append(name)
        html = self.children(self._document.substitution_defs[name])
        self._open.pop()
        self._substituted += len(html) + 1
        return html


def _is_unparsed_text(quoted: nodes.Node) -> bool:
    """Return whether a part of a parser's message quotes text that the document lacks.

    A mere warning quotes what is in the document as well.
    """
    return isinstance(quoted, nodes.literal_block) and quoted.parent["level"] > 2


def _raw_html(html: str) -> str:
    """Return raw HTML in a form that cannot swallow the rest of the page."""
    if is_too_deep(html):
        return _tag("pre", escape(html), css="language-html")
    return _tag("div", balance_tags(html, ""))


def _anchors(ids: list[str]) -> str:
    return "".join(_tag("span", "", id=name) for name in ids)


def _tag(name: str, inner: str, **attributes: object) -> str:
    """Return an HTML element. Empty attributes are left out, and `css` stands for `class`."""
    pairs = (("class" if key == "css" else key, value) for key, value in attributes.items())
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs if value)
    return f"<{name}{written}>{inner}</{name}>"


# Field lists


_FIELD_GROUPS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), "Parameters"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variables"),
    **dict.fromkeys(("raises", "raise", "except", "exception"), "Raises"),
}
_FIELD_LABELS = {"return": "Returns", "returns": "Returns", "rtype": "Return type"}
_METADATA_FIELDS = ("orphan", "tocdepth", "nocomments", "nosearch", "no-search")


def _group_fields(field_list: nodes.Element) -> nodes.Element:
    """Return a field list as Sphinx lays it out: parameters in a list, with their types."""
    fields = [(field.children[0].astext(), field.children[1]) for field in field_list.children]
    names = {
        name.rpartition(" ")[2] for name, _ in fields if name.partition(" ")[0] in _FIELD_GROUPS
    }
    types = {f"{kind} {name}" for kind in ("type", "vartype") for name in names}
    stated = {name.partition(" ")[2]: body.astext() for name, body in fields if name in types}
    result, last, items = element("div"), None, element("ul")
    for name, body in fields:
        if name in types or name in _METADATA_FIELDS:
            continue
        first, _, rest = name.partition(" ")
        if (group := _FIELD_GROUPS.get(first, "") if rest else "") != last:
            result += [element("p", nodes.Text(group), css="label"), items := element("ul")]
        kind, _, subject = rest.rpartition(" ") if group else ("", "", name)
        last = group
        kind = kind or stated.get(subject, "")
        head = nodes.strong("", subject if group else _FIELD_LABELS.get(name, name))
        colon = nodes.Text(f" ({kind}): " if kind else ": ")
        items += element("li", *with_lead_in([head, colon], body.children))
    return result
