"""Describing a generator's markup with CSS selectors, and matching those quickly."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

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


# Matching selectors


# An opening tag up to its `>`, which may also occur in a quoted value.
_OPENING_TAG = re.compile(r"""<[a-zA-Z][^>"']*+(?:(?:"[^"]*+"|'[^']*+')[^>"']*+)*+""")
# The attributes that would make nearly every link distinct.
_HREF_OR_TITLE = re.compile(r' (?:href|title)="[^"]*+"')
# One selector of a comma-separated list. Commas inside brackets do not count.
_ONE_SELECTOR = re.compile(r"(?:[^,(\[]|\([^)]*\)+|\[[^\]]*\])+")
# The class, ID, attribute value or bare attribute that a selector starts with. `p[data-label]` and
# the like do not count, since cleaning adds such elements.
_REQUIRED_WORD = re.compile(
    r"(?![\w]*\[(?:href|title))(?:\w*(?:[.#]|\[[\w-]+[*^$]?='?)|\[)([\w-]+)"
)
# The parser adds these where the HTML lacks them.
_IMPLIED_TAGS = ("html", "head", "body", "tbody", "tr", "p")


def distinct_tags(html: str) -> str:
    """Return each distinct opening tag of some HTML once, in lower case.

    That is far less text than the page, so it is a quick way to rule out a tag or a class.
    """
    tags = _HREF_OR_TITLE.sub("", "".join(set(_OPENING_TAG.findall(html))))
    return "<".join(["", *set(tags.split("<"))]).lower()


def select(main: LexborNode, tags: str, *selectors: str) -> list[LexborNode]:
    """Return the elements that match any of the selectors.

    `tags` comes from `distinct_tags`. Each selector costs a walk of the tree, so those that cannot
    match these tags are skipped.
    """
    wanted = ", ".join(one for one, word in _alternatives(", ".join(selectors)) if word in tags)
    return main.css(wanted) if wanted else []


@functools.cache
def _alternatives(selector: str) -> list[tuple[str, str]]:
    """Return each selector of a list, with a word that a page's tags must have for it to match."""
    parts = filter(None, map(str.strip, _ONE_SELECTOR.findall(selector)))
    return [(part, _required_word(part).lower()) for part in parts]


def _required_word(selector: str) -> str:
    """Return a word that a page's tags must have for the selector to match, or ""."""
    if word := _REQUIRED_WORD.match(selector):
        return word[1]
    tag = re.match(r"[\w-]+(?=$|[ >])", selector)
    return f"<{tag[0]}" if tag and tag[0] not in _IMPLIED_TAGS else ""
