"""The parsed forms of directives and roles, and helpers that build docutils nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from docutils import nodes, utils

# A directive's option, such as `:caption: Setup`.
_OPTION = r":([\w -]+):(?: +(.*))?"


@dataclass
class Context:
    """What the directives of one document have set so far, and the parser's own state."""

    url: str
    language: str = ""  # of code blocks that name none
    default_role: str = ""
    module: str = ""
    owner: str = ""  # the class whose members are being described
    objects: dict[str, tuple[str, str]] = field(default_factory=dict)  # name and role, by anchor
    title_styles: list[Any] = field(default_factory=list)  # in the order of their first use
    machines: list[Any] = field(default_factory=list)  # parsers that docutils can use again


@dataclass(frozen=True)
class Directive:
    """One directive as it is written, with the means to parse its content."""

    name: str
    arguments: list[str]  # the lines up to the options, or to the first blank one
    options: dict[str, str]
    content: Any  # docutils' list of lines
    block: Any  # the arguments and the content together, for one that takes no arguments
    offset: int
    state: Any  # of the parser

    @property
    def context(self) -> Context:
        context: Context = self.state.document.settings.context
        return context

    @property
    def argument(self) -> str:
        return " ".join(self.arguments)

    @property
    def has_opening(self) -> bool:
        """Return whether anything follows the name on its line.

        If not, `arguments` may be content.
        """
        return bool("".join(self.block[:1]).strip())

    @property
    def text(self) -> str:
        return "\n".join(self.content)

    def without_arguments(self) -> "Directive":
        """Return the directive with its arguments taken as the start of its content."""
        return replace(self, arguments=[], content=self.block)

    def inline(self, text: str) -> list[nodes.Node]:
        """Return the nodes of some inline markup."""
        return list(self.state.inline_text(text, self.offset)[0])

    def body(self) -> list[nodes.Node]:
        """Return the nodes of the content."""
        holder = nodes.section()  # in which docutils allows titles
        self.state.nested_parse(self.content, self.offset, holder, match_titles=True)
        return holder.children

    def label(self, text: str) -> list[nodes.Node]:
        """Return the nodes of a caption, or none if the text is empty."""
        return [element("p", *self.inline(text), css="label")] if text else []


def read_directive(name: str, block: Any, offset: int, state: Any) -> Directive:
    """Split a directive's block into its arguments, options and content.

    Any option is accepted, since we cannot know those of an extension.
    """
    lines = list(block)
    end = next((n for n, line in enumerate(lines) if n and not line.strip()), len(lines))
    start = next((n for n in range(1, end) if re.fullmatch(_OPTION, lines[n])), end)
    options, key = {}, ""
    for number in range(start, end):
        if option := re.fullmatch(_OPTION, lines[number]):
            options[key := option[1]] = option[2] or ""
        elif lines[number].startswith(" "):
            options[key] += f" {lines[number].strip()}"
        else:  # the content lacks the blank line before it
            end = number
            break
    arguments = [line.strip() for line in lines[:start] if line.strip()]
    content = block[end:]
    return Directive(
        name.lower(), arguments, options, content, block[:start] + content, offset, state
    )


def element(tag: str, *children: nodes.Node, css: str = "", anchor: str = "") -> nodes.Element:
    """Return a node that is written as this HTML element, with `css` as its class."""
    return nodes.container("", *children, tag=tag, css=css, ids=[anchor] if anchor else [])


def code(text: str, language: str = "") -> nodes.Element:
    """Return the node of a code block."""
    return nodes.literal_block(text, text, language=language)


def with_lead_in(head: Sequence[nodes.Node], body: Sequence[nodes.Node]) -> list[nodes.Node]:
    """Return the body with the nodes of `head` at the start of its first paragraph."""
    if body and isinstance(body[0], nodes.paragraph):
        return [element("p", *head, *body[0].children), *body[1:]]
    return [element("p", *head), *body]


# Roles


_ROLE_NODES = {
    **dict.fromkeys(("", "emphasis", "dfn", "title-reference", "title", "t"), nodes.emphasis),
    **dict.fromkeys(("strong", "command", "program"), nodes.strong),
    **dict.fromkeys(("sub", "subscript"), nodes.subscript),
    **dict.fromkeys(("sup", "superscript"), nodes.superscript),
    **dict.fromkeys(("code", "literal", "samp", "file", "kbd", "regexp"), nodes.literal),
}
_PROSE_ROLES = set("numref term abbr guilabel menuselection index cite doc download".split())
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "cve": "CVE-", "cwe": "CWE-"}


def role_node(role: str, escaped: str, context: Context) -> nodes.Node:
    """Return the node for a role such as :func:`open`.

    Every role keeps its words, as Sphinx would show them. In `escaped`, docutils has put a zero
    character for each backslash.
    """
    name = (role or context.default_role).lower().rpartition(":")[2]
    text = utils.unescape(escaped, restore_backslashes=name in ("math", "code"))
    if name == "math":
        return nodes.math(text, text)
    if name in _ROLE_NODES:
        return _ROLE_NODES[name](text, text)
    title, target = split_title(escaped)
    if name in ("doc", "download"):
        return link_to(title or target.lstrip("/"), target, context, is_page=name == "doc")
    if name == "ref":  # the label may come later in the page
        return nodes.reference(text, title or target, label=target.lower(), is_titled=bool(title))
    if name in _PROSE_ROLES or name in _NUMBERED_ROLES:
        return nodes.Text(title or _NUMBERED_ROLES.get(name, "") + target.lstrip("!"))
    if title and " " in title:
        return nodes.Text(title)
    shown = target.lstrip("!")
    shown = re.split(r"\.|::", shown[1:])[-1] if shown.startswith("~") else shown
    if name in ("func", "meth", "class", "attr", "exc", "obj", "data", "mod"):
        shown = shown.lstrip(".") + "()" * (name in ("func", "meth") and not shown.endswith(")"))
    return nodes.literal(text, title or shown)


def split_title(escaped: str) -> tuple[str, str]:
    """Return the two parts of `title <target>`. The title may be missing, and so may the space."""
    title, _, target = escaped.partition("<")
    if title.strip() and not title.endswith("\0") and target.endswith(">"):
        return utils.unescape(title.strip()), utils.unescape(target[:-1])
    return "", utils.unescape(escaped)


def link_to(title: str, target: str, context: Context, *, is_page: bool) -> nodes.Node:
    """Return a link to a page or a download, or only its title if the target cannot be told."""
    if "://" in target:
        return nodes.reference(title, title, refuri=target)
    if re.search(r"[:*]|^self$", target):  # another project's page, or a pattern
        return nodes.Text(title)
    # Sphinx names a page without its suffix, which is most likely that of this one.
    is_bare = is_page and not target.endswith((".rst", ".md", ".ipynb", ".txt"))
    suffix = "".join(re.findall(r"(?:\.rst)?\.\w+$", context.url)) if is_bare else ""
    return nodes.reference(title, title, refuri=quote(target, errors="replace") + suffix)
