"""Describing a generator's markup with CSS selectors."""

from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from docpeek_processors.toolkit.html.tree import HEADINGS

# The attributes in which a step records the names and the role of the object that a heading, a term
# or a signature defines.
NAME, ROLE = "data-docpeek-name", "data-docpeek-role"

# A function that edits a page's tree before it is converted.
Step = Callable[[LexborHTMLParser], None]


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """A set of CSS selectors that says what a generator's markup means.

    Each selector adds to what all HTML has in common. An empty one adds nothing.
    """

    main: tuple[str, ...] = ()  # the content without the navigation; the first match wins
    drop: str = ""
    sections: str = "section, div.section"  # wrappers that a section ends with
    boxes: str = ""  # wrappers whose headings end no outer section, such as a tab's panel
    notes: str = ""  # admonitions
    labels: str = ""  # captions and titles that start no section
    signatures: str = ""  # elements that start an object, in place of a heading
    object_headings: str = ""  # headings that name an object
    declarations: str = ""  # code blocks that are the signature of the heading above them
    openers: str = ""  # anchors that start a unit which has no heading
    deprecations: str = ""  # notes which say that the unit around them is deprecated
    summaries: str = ""  # lists of what is documented elsewhere, which are no answer themselves
    object_lists: bool = False  # whether a `dl` with a class of its own defines objects
    language: str = ""  # of signatures, and of code blocks that name none
    steps: tuple[Step, ...] = ()  # changes to make to the tree before it is converted


# What holds for every page, whatever its dialect.
COMMON = Dialect(
    main=("[role=main]", "main", "article", "#main-content", "#content", "body"),
    drop=(
        "script, style, svg, input, button, select, textarea, template, noscript, iframe, nav, "
        ".headerlink, .linenos, .footnote-backref, .data-footnote-backref, .MathJax_Preview"
    ),
    boxes="[role=tabpanel]",
    notes=".admonition",
    labels=".admonition-title, .tab-label, p[data-label]",
    object_headings=f"h6[{NAME}]",
    signatures=f"[{NAME}]:not(dt, {', '.join(HEADINGS)})",
)
