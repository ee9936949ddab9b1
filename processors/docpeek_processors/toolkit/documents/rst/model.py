"""A directive as it is written, and what earlier ones have set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from docutils import nodes

_OPTION = r":([\w -]+):(?: +(.*))?"


@dataclass
class Context:
    """The state of one document's parsing."""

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
        """Whether anything follows the name on its line. If not, `arguments` may be content."""
        return bool("".join(self.block[:1]).strip())

    @property
    def text(self) -> str:
        return "\n".join(self.content)

    def without_arguments(self) -> "Directive":
        return replace(self, arguments=[], content=self.block)

    def inline(self, text: str) -> list[nodes.Node]:
        return list(self.state.inline_text(text, self.offset)[0])

    def body(self) -> list[nodes.Node]:
        """The content, parsed."""
        holder = nodes.section()  # in which docutils allows titles
        self.state.nested_parse(self.content, self.offset, holder, match_titles=True)
        return holder.children

    def label(self, text: str) -> list[nodes.Node]:
        return [element("p", *self.inline(text), css="label")] if text else []


def read_directive(name: str, block: Any, offset: int, state: Any) -> Directive:
    """Any option is taken, since we cannot know those of an extension."""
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
    """A node that is written as this HTML element."""
    return nodes.container("", *children, tag=tag, css=css, ids=[anchor] if anchor else [])


def code(text: str, language: str = "") -> nodes.Element:
    return nodes.literal_block(text, text, language=language)


def run_in(head: Sequence[nodes.Node], body: Sequence[nodes.Node]) -> list[nodes.Node]:
    """The body, with these words at the start of its first paragraph."""
    if body and isinstance(body[0], nodes.paragraph):
        return [element("p", *head, *body[0].children), *body[1:]]
    return [element("p", *head), *body]
