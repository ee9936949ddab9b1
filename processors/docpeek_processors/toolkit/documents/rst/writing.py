"""A parsed document as plain HTML.

docutils' own writers read style sheets and images, and fail on nodes that they do not know.
"""

from html import escape

from docutils import nodes

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.documents.rst.fields import laid_out
from docpeek_processors.toolkit.html.nesting import is_too_deep
from docpeek_processors.toolkit.html.tree import balanced
from docpeek_processors.toolkit.outline import slug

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
_UNSEEN = ("comment", "substitution_definition", "colspec", "transition", "label")
_SUBSTITUTED_MAX = 2**20  # characters; substitutions that nest can grow without end


def as_html(document: nodes.document) -> str:
    return _Writer(document).children(document)


class _Writer:
    def __init__(self, document: nodes.document) -> None:
        self._document = document
        self._open: list[str] = []  # the substitutions that are being written
        self._substituted = 0

    def children(self, node: nodes.Node) -> str:
        return "".join(map(self._node, node.children))

    def _node(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return escape(node.astext(), quote=False)
        checkpoint()
        kind = node.tagname
        if kind in _UNSEEN:
            return ""
        if kind == "system_message":  # it quotes what could not be parsed
            return "".join(map(self._node, filter(_is_lost, node.children)))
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
        """Its anchor is the one that Sphinx would give it, where that keeps the title's words."""
        title = section.children[0]
        words = title.astext()
        anchor = (words.isascii() and nodes.make_id(words)) or slug(words)
        heading = _tag(f"h{section['level']}", self.children(title), id=anchor)
        return _anchors(section["ids"]) + heading

    def _other(self, kind: str, node: nodes.Element) -> str:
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
                return self._node(laid_out(node))
            case "classifier":
                return _tag("dd", _tag("em", self.children(node)))
            case "line":
                return f"{self.children(node)}<br>"
            case "substitution_reference":
                return self._substitution(node)
            case "raw":
                return _balanced(node.astext())
        return self.children(node)

    def _cross_reference(self, node: nodes.Element) -> str:
        """A link if the label is on this page. Without words of its own, it has its section's."""
        anchor = self._document.nameids.get(node["label"])
        target = self._document.ids.get(anchor or "")
        has_title = isinstance(target, nodes.section) and not node["is_titled"]
        text = (target.children[0] if target and has_title else node).astext()
        return _tag("a", escape(text), href=anchor and f"#{anchor}")

    def _substitution(self, node: nodes.Element) -> str:
        name = self._document.substitution_names.get(node["refname"].lower(), "")
        name = node["refname"] if node["refname"] in self._document.substitution_defs else name
        if not name or name in self._open or self._substituted > _SUBSTITUTED_MAX:
            return escape(f"|{node.astext()}|")
        self._open.append(name)
        html = self.children(self._document.substitution_defs[name])
        self._open.pop()
        self._substituted += len(html) + 1
        return html


def _is_lost(quoted: nodes.Node) -> bool:
    """A mere warning quotes what is in the document as well."""
    return isinstance(quoted, nodes.literal_block) and quoted.parent["level"] > 2


def _balanced(html: str) -> str:
    """Raw HTML, which must not take in the rest of the page."""
    if is_too_deep(html):
        return _tag("pre", escape(html), css="language-html")
    return _tag("div", balanced(html, ""))


def _anchors(ids: list[str]) -> str:
    return "".join(_tag("span", "", id=name) for name in ids)


def _tag(name: str, inner: str, **attributes: object) -> str:
    pairs = (("class" if key == "css" else key, value) for key, value in attributes.items())
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs if value)
    return f"<{name}{written}>{inner}</{name}>"
