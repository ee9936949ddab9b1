"""From a page's content to what a reader sees of it, with each element's part marked."""

from selectolax.lexbor import LexborNode

from docpeek_processors.toolkit.html import formulas, labels, listings, steps
from docpeek_processors.toolkit.html.dialect import COMMON, Dialect
from docpeek_processors.toolkit.html.hidden import drop_hidden
from docpeek_processors.toolkit.html.inline import INLINE_TAGS
from docpeek_processors.toolkit.html.selecting import select
from docpeek_processors.toolkit.html.tree import is_inside

# In rising precedence.
_MARKS = (
    "sections",
    "boxes",
    "notes",
    "summaries",
    "deprecations",
    "openers",
    "labels",
    "object_headings",
    "declarations",
    "signatures",
)
_BLOCKS = "div, p, pre, table, ul, ol, dl, h1, h2, h3, h4, h5, h6"
_SPANS_AS_BLOCKS = (
    "span[data-as=p], span[data-as=div], span[role=paragraph], span.block, "
    "span[style*='display:block'], span[style*='display: block']"
)


def clean(main: LexborNode, tags: str, dialect: Dialect) -> None:
    """`tags` are the page's, as `tags_of` gives them. They tell the steps that are not needed."""
    _drop(select(main, tags, dialect.drop))
    # A formula's source is often a script, or hidden from the eye.
    formulas.mark_elements(select(main, tags, formulas.SELECTOR))
    drop_hidden(main, tags)
    if "<button" in tags:
        labels.mark_buttons(main)
        steps.keep_worded_buttons(main)
    steps.note_pictures(main, tags)
    _drop(select(main, tags, COMMON.drop))
    suspects = select(main, tags, listings.SUSPECTS)  # some are told by their `br`
    if "<br" in tags:
        steps.mark_line_breaks(main)
    listings.promote(suspects)
    listings.strip(main, tags)
    steps.mark_scripts(main, tags)
    steps.unwrap_custom_words(main, tags)
    for span in select(main, tags, _SPANS_AS_BLOCKS):
        if not is_inside(span, ("pre", "code")):
            span.insert_after(" ")  # for a table's cell, where all blocks share one line
    if "citation" in tags:
        steps.join_citations(main)


def marks_of(main: LexborNode, tags: str, dialect: Dialect) -> dict[int, str]:
    """By a node's identity, the part that it plays where its tag does not tell."""
    spans = select(main, tags, _SPANS_AS_BLOCKS)
    displayed = main.css(f"[{formulas.MARK}=display]")
    marks = {span.mem_id: "plain" for span in spans} | {n.mem_id: "formulas" for n in displayed}
    # An inline element around a block has to be walked as a block, or the block would be flattened.
    for block in [*main.css(_BLOCKS), *spans, *displayed]:
        outer = block.parent
        while outer is not None and outer.tag in INLINE_TAGS and outer.mem_id not in marks:
            marks[outer.mem_id] = "plain"
            outer = outer.parent
    for mark in _MARKS:
        common = "" if mark == "sections" else getattr(COMMON, mark)
        marks.update(
            (node.mem_id, mark) for node in select(main, tags, common, getattr(dialect, mark))
        )
    return marks


def _drop(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.decompose(recursive=False)
