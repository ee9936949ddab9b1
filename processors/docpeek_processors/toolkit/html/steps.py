"""Changes to a page's tree that come before its conversion."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html.hidden import unfolders
from docpeek_processors.toolkit.html.selecting import select
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    LINE_BREAK,
    ancestors,
    attribute,
    elements,
    is_inside,
    new_element,
    words,
)

NOT_SHOWN = "(Not shown: "
_SHAPES_OF_AN_ICON = 12
_CAPTION_MAX = 200
_WRAPPERS = ("span", "em", "i", "b", "strong", "kbd")
_RAISED = "sup, span.superscript, span[style*=vertical-align][style*=super]"
_LOWERED = "sub, span.subscript, span[style*=vertical-align][style*=sub]"
_EMBEDDED = {"canvas": "drawing", "iframe": "embedded page", "video": "video", "audio": "sound"}


def label_tabs(tree: LexborHTMLParser, group: str, labels: str, panels: str) -> None:
    """Put each tab's label before its panel, where the generator lists all the labels first."""
    for holder in reversed(tree.css(group)):  # inner groups first, so that their labels are gone
        checkpoint()
        unlabelled = [panel for panel in holder.css(panels) if "data-labelled" not in panel.attrs]
        for label, panel in zip(holder.css(labels), unlabelled, strict=False):
            panel.insert_before(new_element(panel, "p", words(label), data_label="yes"))
            panel.attrs["data-labelled"] = "yes"
            label.decompose(recursive=False)


def show_checkboxes(tree: LexborHTMLParser) -> None:
    for box in tree.css("li input[type=checkbox][disabled], .task-list-item input[type=checkbox]"):
        box.replace_with("[x]" if "checked" in box.attrs else "[ ]")


def keep_worded_buttons(main: LexborNode) -> None:
    """A button goes, unless it is a word of a sentence or the title of what it unfolds."""
    regions = {attribute(node, "aria-labelledby") for node in main.css("[role=region]")} - {""}
    titles = {button.mem_id for button in unfolders(main)}
    for button in reversed(main.css("button")):
        checkpoint()
        text = words(button)
        is_named = button.prev is not None and re.search(r"\w $", button.prev.text_content or "")
        is_for_copying = re.fullmatch(r"(?i)cop(y|ied)\b.{0,20}", text) and not is_named
        if not text or is_for_copying or is_inside(button, ["pre"]):
            continue
        holder = next((n for n in ancestors(button) if n.tag not in _WRAPPERS), button)
        if holder.tag in HEADINGS and words(holder) == text:
            button.unwrap()
        elif button.id in regions or (button.mem_id in titles and not _is_among_words(button)):
            button.replace_with(new_element(button, "p", text, data_label="yes"))
        elif holder.tag not in HEADINGS and (_is_among_words(button) or holder.tag in ("td", "dt")):
            button.unwrap()


def _is_among_words(node: LexborNode) -> bool:
    while node.prev is None and node.next is None and node.parent and node.parent.tag in _WRAPPERS:
        node = node.parent
    beside = (each.text_content or "" for each in (node.prev, node.next) if each is not None)
    return any(map(str.strip, beside))


def note_pictures(main: LexborNode, tags: str) -> None:
    """Leave a note for each diagram or embedded thing, since it cannot be text."""
    for node in reversed(select(main, tags, "svg, embed, object", *_EMBEDDED)):
        checkpoint()
        source = node.css_first("[src], object[data]") if node.tag != "svg" else None
        address = attribute(source, "src") or attribute(source, "data")
        is_empty = node.tag == "iframe" and re.match("$|about:|javascript:", address)
        if is_empty or (node.tag == "svg" and not _is_diagram(node)):
            continue
        labels = dict.fromkeys(map(words, node.css("text, foreignObject")))
        title = attribute(node, "aria-label") or attribute(node, "title")
        title = title or words(node.css_first("svg > title")) or " ".join(filter(None, labels))
        kind = _EMBEDDED.get(node.tag or "", "diagram")
        text = not_shown(f"{kind}, “{title[:_CAPTION_MAX]}”" if title else kind)
        node.insert_before(new_element(node, "a", f" {text} ", href=address))
        if node.tag != "object":  # what that holds may be the diagram's source
            node.decompose(recursive=False)


def not_shown(what: str) -> str:
    return f"{NOT_SHOWN}{what})"


def _is_diagram(svg: LexborNode) -> bool:
    if is_inside(svg, ("a", "button", "svg", "pre", *HEADINGS)):
        return False
    sizes = (
        re.match(r"(\d{1,6})[\d.]*(px|pt|mm)?$", attribute(svg, k)) for k in ("width", "height")
    )
    if pixels := [int(size[1]) for size in sizes if size]:
        return min(pixels) > 48
    shapes = svg.css("path, rect, circle, ellipse, line, polygon, polyline")
    is_named = attribute(svg, "role") == "img" and not is_inside(svg, ("span", "p", "li", "td"))
    is_figure = svg.parent is not None and svg.parent.tag == "figure"
    return is_named or is_figure or len(shapes) > _SHAPES_OF_AN_ICON or svg.css_matches("text")


def mark_scripts(main: LexborNode, tags: str) -> None:
    """Write out what is raised or lowered, or 2<sup>16</sup> would read as 216, also in code."""
    for node in select(main, tags, _RAISED, _LOWERED):
        checkpoint()
        is_raised = node.tag == "sup" or "super" in attribute(node, "class") + attribute(
            node, "style"
        )
        text, before = words(node), node.prev
        if not text or text.startswith("[") or node.css_matches("a[href*='#'], img"):
            continue
        led_by = (before.text_content or "") if before else " "
        # A subscript that touches nothing is small print. In a heading it would change the anchor.
        if not is_raised and (led_by[-1:].isspace() or is_inside(node, HEADINGS)):
            continue
        sign = "^" if is_raised else "_"
        following = (node.next.text_content or "") if node.next else ""
        if not text.isalnum() or following[:1].isalnum():
            node.insert_before(f"{sign}(")
            node.insert_after(")")
        elif before and led_by and not elements(node):  # as one text, it needs no backslash
            before.replace_with(led_by + sign + text)
            node.decompose(recursive=False)
        else:
            node.insert_before(sign)


def join_citations(main: LexborNode) -> None:
    """Set each citation's label before its text, and without the link back to what cites it."""
    for citation in main.css("div.citation"):
        label, text = citation.css_first(".label"), citation.css_first("p")
        if label is not None and text is not None and text.first_child is not None:
            text.first_child.insert_before(f"[{words(label).strip('[]')}] ")
            for node in (label, *citation.css(".backrefs")):
                node.decompose(recursive=False)


def mark_line_breaks(main: LexborNode) -> None:
    """Make each break a character, so that a node's text has it."""
    for node in main.css("br"):
        node.replace_with(LINE_BREAK)


def unwrap_custom_words(main: LexborNode, tags: str) -> None:
    """A browser keeps an element that it does not know in its sentence."""
    names = set(re.findall(r"<([a-z][a-z\d]*+-[a-z\d-]++)(?![^\s<])", tags))
    for node in reversed(main.css(f"p > :is({', '.join(names)})")) if names else ():
        checkpoint()
        if not node.id and not node.css_matches("div, p, pre"):
            node.unwrap()
