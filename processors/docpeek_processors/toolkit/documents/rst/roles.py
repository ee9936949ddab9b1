"""Interpreted text. Every role keeps its words, as Sphinx would show them."""

import re
from urllib.parse import quote

from docutils import nodes, utils

from docpeek_processors.toolkit.documents.rst.model import Context

_NODES = {
    **dict.fromkeys(("", "emphasis", "dfn", "title-reference", "title", "t"), nodes.emphasis),
    **dict.fromkeys(("strong", "command", "program"), nodes.strong),
    **dict.fromkeys(("sub", "subscript"), nodes.subscript),
    **dict.fromkeys(("sup", "superscript"), nodes.superscript),
    **dict.fromkeys(("code", "literal", "samp", "file", "kbd", "regexp"), nodes.literal),
}
_PROSE = set("numref term abbr guilabel menuselection index cite doc download".split())
_NUMBERED = {"pep": "PEP ", "rfc": "RFC ", "cve": "CVE-", "cwe": "CWE-"}


def node_of(role: str, escaped: str, context: Context) -> nodes.Node:
    name = (role or context.default_role).lower().rpartition(":")[2]
    text = utils.unescape(escaped, restore_backslashes=name in ("math", "code"))
    if name == "math":
        return nodes.math(text, text)
    if name in _NODES:
        return _NODES[name](text, text)
    title, target = titled(escaped)
    if name in ("doc", "download"):
        return link_to(title or target.lstrip("/"), target, context, is_page=name == "doc")
    if name == "ref":  # the label may come later in the page
        return nodes.reference(text, title or target, label=target.lower(), is_titled=bool(title))
    if name in _PROSE or name in _NUMBERED:
        return nodes.Text(title or _NUMBERED.get(name, "") + target.lstrip("!"))
    if title and " " in title:
        return nodes.Text(title)
    shown = target.lstrip("!")
    shown = re.split(r"\.|::", shown[1:])[-1] if shown.startswith("~") else shown
    if name in ("func", "meth", "class", "attr", "exc", "obj", "data", "mod"):
        shown = shown.lstrip(".") + "()" * (name in ("func", "meth") and not shown.endswith(")"))
    return nodes.literal(text, title or shown)


def titled(escaped: str) -> tuple[str, str]:
    """The two parts of `title <target>`. The title may be missing, and so may the space."""
    title, _, target = escaped.partition("<")
    if title.strip() and not title.endswith("\0") and target.endswith(">"):
        return utils.unescape(title.strip()), utils.unescape(target[:-1])
    return "", utils.unescape(escaped)


def link_to(title: str, target: str, context: Context, *, is_page: bool) -> nodes.Node:
    if "://" in target:
        return nodes.reference(title, title, refuri=target)
    if re.search(r"[:*]|^self$", target):  # another project's page, or a pattern
        return nodes.Text(title)
    # Sphinx names a page without its suffix, which is most likely that of this one.
    is_bare = is_page and not target.endswith((".rst", ".md", ".ipynb", ".txt"))
    suffix = "".join(re.findall(r"(?:\.rst)?\.\w+$", context.url)) if is_bare else ""
    return nodes.reference(title, title, refuri=quote(target, errors="replace") + suffix)
