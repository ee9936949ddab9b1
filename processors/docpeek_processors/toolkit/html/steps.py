"""Changes to a page's tree that come before its conversion."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html.tree import attribute, classes, words

LINE_BREAK = "\u2028"
_INVISIBLE = re.compile(
    r"(?i)(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent"
    r"|(opacity|font-size)\s*:\s*0(\.0*)?[a-z%]*\s*(;|!|$)|(left|top|text-indent)\s*:\s*-\d{4})"
)
_PANEL = re.compile(r"(?i)(^|[\s_-])(tab|tabs|tabbed|tabpanel|tabitem|collapse|toggle)($|[\s_-])")


def label_tabs(tree: LexborHTMLParser, group: str, labels: str, panels: str) -> None:
    """Put each tab's label before its panel, where the generator lists all the labels first."""
    for holder in reversed(tree.css(group)):  # inner groups first, so that their labels are gone
        checkpoint()
        unlabelled = [panel for panel in holder.css(panels) if "data-labelled" not in panel.attrs]
        for label, panel in zip(holder.css(labels), unlabelled, strict=False):
            caption = tree.create_node("p")
            caption.attrs["data-label"] = "yes"
            caption.insert_child(words(label))
            panel.insert_before(caption)
            panel.attrs["data-labelled"] = "yes"
            label.decompose(recursive=False)


def show_checkboxes(tree: LexborHTMLParser) -> None:
    for box in tree.css("li input[type=checkbox][disabled], .task-list-item input[type=checkbox]"):
        box.replace_with("[x]" if "checked" in box.attrs else "[ ]")


def drop_hidden(main: LexborNode) -> None:
    """Remove what a person would never see. A tab's panel is only a click away, so it stays."""
    for node in main.css("[hidden], [style], [aria-hidden=true]"):
        checkpoint()
        hidden = "hidden" in node.attrs and attribute(node, "hidden") != "until-found"
        hidden = hidden or attribute(node, "aria-hidden") == "true"
        is_panel = _PANEL.search(" ".join([*classes(node), attribute(node, "role")]))
        if (
            (hidden or _INVISIBLE.search(attribute(node, "style")))
            and not is_panel
            and node.mem_id != main.mem_id  # comparing nodes would compare their markup
        ):
            node.decompose(recursive=False)


def mark_line_breaks(main: LexborNode) -> None:
    """Make each break a character, so that a node's text has it."""
    for node in main.css("br"):
        node.replace_with(LINE_BREAK)
