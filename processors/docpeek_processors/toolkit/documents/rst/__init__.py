"""Converting reStructuredText to a page: docutils parses it, and the HTML pipeline writes it.

docutils looks directives and roles up in tables that the whole process shares, that a document can
add to, and whose members read files. So its parser is given states that use our own and never
consult those.
"""

import dataclasses
import functools
import itertools
import re
from typing import Any

from docutils import frontend, nodes, statemachine, utils
from docutils.parsers import rst
from docutils.parsers.rst import states
from docutils.transforms import references

from docpeek.plugin import DocpeekError, Download, Page, checkpoint, lazy_pattern
from docpeek_processors.toolkit.documents.rst import directives
from docpeek_processors.toolkit.documents.rst.model import Context, read_directive, role_node
from docpeek_processors.toolkit.documents.rst.writing import as_html
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.outline import with_labels

_DIALECT = Dialect(main=("body",), boxes=".box", labels=".label", object_lists=True)
_NOTES = (nodes.footnote, nodes.citation)  # their marks are no labels


def split_rst(text: str, url: str, root: str) -> Page | None:
    """Return reStructuredText as a page, or None if docutils cannot cope with the text."""
    try:
        document, context = _parse(text, url)
        html = as_html(document)
    except DocpeekError:
        raise
    except Exception:  # noqa: BLE001 - on odd input, docutils fails in many ways
        return None
    body = f"<!doctype html><body>{html}".encode(errors="replace")
    if not (page := split_html(Download(url, body, "text/html"), root, _DIALECT)):
        return None
    units = [
        unit._replace(title=found[0], role=found[1])
        if unit.signature and (found := context.objects.get(unit.anchor))
        else unit
        for unit in page.units
    ]
    labels = {
        name.replace(" ", "-"): anchor
        for name, anchor in document.nameids.items()
        if document.nametypes[name] and anchor and not isinstance(document.ids.get(anchor), _NOTES)
    }
    return with_labels(dataclasses.replace(page, units=units), labels)


# Running docutils' parser


_LINE_MAX = 10_000  # docutils' own limit: some of its patterns are slow on longer lines
# The start of any directive, such as `.. py:function:: `.
_DIRECTIVE = lazy_pattern(r"\.\. +(\w[\w.:+-]*?) ?::( +|$)")
_PART_LINES = 1000
# The start of a list item, a directive or a title.
_BLOCK_START = lazy_pattern(
    r"[-*] \w|\.\. \w.*::|(?:[^\w\s]{4,}\n *)?\w.*\n([^\w\s])\1{3,}(?:\n|\Z)"
)
_TRANSFORMS = (
    references.PropagateTargets,
    references.AnonymousHyperlinks,
    references.IndirectHyperlinks,
    references.Footnotes,
    references.ExternalTargets,
    references.InternalTargets,
)


def _parse(text: str, url: str) -> tuple[nodes.document, Context]:
    """Return a text's document tree with its references resolved, and what its directives set."""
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
    """Return the lines at which to divide a long document for parsing. docutils copies all later
    lines at each list, which is slow.

    A title, an item or a directive at the margin, after a blank line, ends the block before it, so
    it is safe to divide there.
    """
    starts = [0]
    for number in range(_PART_LINES, len(lines)):
        is_due = number - starts[-1] >= _PART_LINES and not lines[number - 1]
        if is_due and _BLOCK_START.match("\n".join(lines[number : number + 3])):
            starts.append(number)
    return starts


@functools.cache
def _settings() -> Any:
    """Return docutils' defaults, which no docutils.conf changes, with no reports and no halting."""
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5
    settings.warning_stream = False
    return settings


def _inliner(context: Context) -> Any:
    """Return docutils' inline parser, with our own roles and with checkpoints."""
    inliner: Any = states.Inliner()  # it builds its patterns in a way that a subclass breaks
    find_links = inliner.implicit_inline

    def implicit_inline(text: str, line: int) -> Any:
        checkpoint()
        return find_links(text, line)

    inliner.implicit_inline = implicit_inline
    inliner.interpreted = lambda _, text, role, __: ([role_node(role, text, context)], [])
    return inliner


class _StateOverrides(states.RSTState):
    """A mixin for each of the parser's states, which gives it our directives and sections."""

    def __init__(self: Any, machine: Any, debug: bool = False) -> None:
        super().__init__(machine, debug)
        self.nested_sm_kwargs["state_classes"] = _STATES

    def runtime_init(self: Any) -> None:
        """Keep the reusable nested parsers with the document, or all threads would share them."""
        checkpoint()
        super().runtime_init()
        self.nested_sm_cache = self.document.settings.context.machines

    def nested_list_parse(self: Any, *arguments: Any, **options: Any) -> Any:
        """Parse a list with only the states that it needs, since each is slow to make."""
        needed = (options["initial_state"], options.get("blank_finish_state"))
        kinds = [state for state in _STATES if state.__name__ in needed]
        options["state_machine_kwargs"] = {"state_classes": kinds}
        return super().nested_list_parse(*arguments, **options)

    def explicit_construct(self: Any, match: re.Match[str]) -> Any:
        """Parse what starts with `..`, taking a directive of any name."""
        if found := _DIRECTIVE.match(match.string):
            return self.directive(found)
        return states.Body.explicit_construct(self, match)  # type: ignore[no-untyped-call]

    def directive(self: Any, match: re.Match[str], **presets: str) -> tuple[list[nodes.Node], bool]:
        """Return a directive's nodes, and whether a blank line ends it. docutils passes `alt` if
        the directive defines a substitution.
        """
        block, _, offset, ends_blank = self.state_machine.get_first_known_indented(
            match.end(), strip_top=False
        )
        directive = read_directive(match[1], block, offset, self)
        if "alt" in presets:
            return directives.substitute(directive, presets["alt"]), ends_blank
        return directives.directive_nodes(directive), ends_blank

    def section(self: Any, title: str, source: str, style: Any, line: int, messages: Any) -> None:
        """Add a section that holds only its title, so that styles in any order give a heading."""
        styles = self.document.settings.context.title_styles
        styles += [] if style in styles else [style]
        heading = nodes.title(title, "", *self.inline_text(title, line)[0])
        section = nodes.section("", heading, level=min(styles.index(style) + 1, 6))
        section["names"].append(nodes.fully_normalize_name(heading.astext()))
        self.parent += section
        self.document.note_implicit_target(section, section)


_STATES: Any = [
    type(state.__name__, (_StateOverrides, state), {}) for state in states.state_classes
]
