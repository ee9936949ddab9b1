"""Running docutils' parser with our own directives and roles.

docutils looks both up in tables that the whole process shares, that a document can add to, and
whose members read files. So its parser is given states that never consult them.
"""

import functools
import itertools
import re
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers import rst
from docutils.parsers.rst import states
from docutils.transforms import references

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.documents.rst import directives, roles
from docpeek_processors.toolkit.documents.rst.model import Context, read_directive

_LINE_MAX = 10_000  # docutils' own limit: some of its patterns are slow on longer lines
_DIRECTIVE = re.compile(r"\.\. +(\w[\w.:+-]*?) ?::( +|$)")
_PART_LINES = 1000
_OPENING = re.compile(r"[-*] \w|\.\. \w.*::|(?:[^\w\s]{4,}\n *)?\w.*\n([^\w\s])\1{3,}(?:\n|\Z)")
_TRANSFORMS = (
    references.PropagateTargets,
    references.AnonymousHyperlinks,
    references.IndirectHyperlinks,
    references.Footnotes,
    references.ExternalTargets,
    references.InternalTargets,
)


def parse(text: str, url: str) -> tuple[nodes.document, Context]:
    lines = statemachine.string2lines(text, convert_whitespace=True)
    if any(len(line) > _LINE_MAX for line in lines):
        raise ValueError("a line is too long")
    settings = _settings().copy()
    settings.context = context = Context(url)
    document = utils.new_document(url, settings)
    machine = states.RSTStateMachine(_STATES, "Body")
    for start, end in itertools.pairwise([*_part_starts(lines), len(lines)]):
        machine.run(lines[start:end], document, start, inliner=_inliner(context))
    for transform in _TRANSFORMS:
        checkpoint()
        transform(document).apply()
    return document, context


def _part_starts(lines: list[str]) -> list[int]:
    """Where to divide a long document, since docutils copies all later lines at each list.

    A title, an item or a directive at the margin, after a blank line, ends the block before it.
    """
    starts = [0]
    for number in range(_PART_LINES, len(lines)):
        is_due = number - starts[-1] >= _PART_LINES and not lines[number - 1]
        if is_due and _OPENING.match("\n".join(lines[number : number + 3])):
            starts.append(number)
    return starts


@functools.cache
def _settings() -> Any:
    """The defaults, which no docutils.conf changes. Nothing is reported, and nothing halts."""
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5
    settings.warning_stream = False
    return settings


def _inliner(context: Context) -> Any:
    inliner: Any = states.Inliner()  # it builds its patterns in a way that a subclass breaks
    find_links = inliner.implicit_inline

    def implicit_inline(text: str, line: int) -> Any:
        checkpoint()
        return find_links(text, line)

    inliner.implicit_inline = implicit_inline
    inliner.interpreted = lambda _, text, role, __: ([roles.node_of(role, text, context)], [])
    return inliner


class _OwnMarkup(states.RSTState):
    """What each of the parser's states does differently."""

    def __init__(self: Any, machine: Any, debug: bool = False) -> None:
        super().__init__(machine, debug)
        self.nested_sm_kwargs["state_classes"] = _STATES

    def runtime_init(self: Any) -> None:
        checkpoint()
        super().runtime_init()
        self.nested_sm_cache = self.document.settings.context.machines

    def nested_list_parse(self: Any, *arguments: Any, **options: Any) -> Any:
        """Give a list's own parser only the states that it needs, since each is slow to make."""
        needed = (options["initial_state"], options.get("blank_finish_state"))
        kinds = [state for state in _STATES if state.__name__ in needed]
        options["state_machine_kwargs"] = {"state_classes": kinds}
        return super().nested_list_parse(*arguments, **options)

    def explicit_construct(self: Any, match: re.Match[str]) -> Any:
        if found := _DIRECTIVE.match(match.string):
            return self.directive(found)
        return states.Body.explicit_construct(self, match)  # type: ignore[no-untyped-call]

    def directive(self: Any, match: re.Match[str], **presets: str) -> tuple[list[nodes.Node], bool]:
        block, _, offset, ends_blank = self.state_machine.get_first_known_indented(
            match.end(), strip_top=False
        )
        directive = read_directive(match[1], block, offset, self)
        if "alt" in presets:
            return directives.substitute(directive, presets["alt"]), ends_blank
        return directives.nodes_of(directive), ends_blank

    def section(self: Any, title: str, source: str, style: Any, line: int, messages: Any) -> None:
        """A section holds only its title, so styles in any order give a heading."""
        styles = self.document.settings.context.title_styles
        styles += [] if style in styles else [style]
        heading = nodes.title(title, "", *self.inline_text(title, line)[0])
        section = nodes.section("", heading, level=min(styles.index(style) + 1, 6))
        section["names"].append(nodes.fully_normalize_name(heading.astext()))
        self.parent += section
        self.document.note_implicit_target(section, section)


_STATES: Any = [type(state.__name__, (_OwnMarkup, state), {}) for state in states.state_classes]
