"""Reducing a page's content to what a reader sees of it. HTML and Markdown share these rules."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek_processors.toolkit.html import code_blocks, code_decorations, formulas
from docpeek_processors.toolkit.html.dialect import COMMON, Dialect
from docpeek_processors.toolkit.html.inline import INLINE_TAGS
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    LINE_BREAK,
    ancestors,
    attribute,
    classes,
    elements,
    is_inside,
    new_element,
    omission_note,
    remove,
    words,
)

# The fields of `Dialect` that name a kind of block. If several match an element, the last wins.
_KINDS = (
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


def clean(main: LexborNode, dialect: Dialect) -> None:
    """Remove what a reader does not see from the content, and normalize the rest in place."""
    for node in _select(main, dialect.drop):
        node.decompose(recursive=False)
    # A formula's source is often a script, or hidden from the eye.
    formulas.mark_elements(main.css(formulas.SELECTOR))
    _drop_hidden(main)
    if main.css_first("button"):
        code_decorations.mark_buttons(main)
        _keep_text_buttons(main)
    _replace_pictures(main)
    remove(main, COMMON.drop)
    # Some of these are selected by their `br`s, which are about to go.
    code_candidates = main.css(code_blocks.CANDIDATES)
    mark_line_breaks(main)
    code_blocks.wrap_in_pre(code_candidates)
    code_decorations.remove_decorations(main)
    _spell_out_superscripts(main)
    _unwrap_custom_elements(main)
    for span in main.css(_SPANS_AS_BLOCKS):
        if not is_inside(span, ("pre", "code")):
            span.insert_after(" ")  # for a table's cell, where all blocks share one line
    _join_citations(main)


def block_kinds(main: LexborNode, dialect: Dialect) -> dict[int, str]:
    """Return the kind of each element whose tag does not say how to write it, by its `mem_id`.

    A kind is one of `_KINDS`, "formulas", or "plain" for an inline element that acts as a block.
    """
    spans = main.css(_SPANS_AS_BLOCKS)
    displayed = main.css(f"[{formulas.MARK}=display]")
    kinds = {span.mem_id: "plain" for span in spans} | {n.mem_id: "formulas" for n in displayed}
    # An inline element around a block has to be walked as a block, or the block would be flattened.
    for block in [*main.css(_BLOCKS), *spans, *displayed]:
        outer = block.parent
        while outer is not None and outer.tag in INLINE_TAGS and outer.mem_id not in kinds:
            kinds[outer.mem_id] = "plain"
            outer = outer.parent
    for kind in _KINDS:
        common = "" if kind == "sections" else getattr(COMMON, kind)
        for node in _select(main, common, getattr(dialect, kind)):
            kinds[node.mem_id] = kind
    return kinds


def _select(main: LexborNode, *selectors: str) -> list[LexborNode]:
    """Return the elements that match any of a dialect's selectors, which may be empty."""
    joined = ", ".join(filter(None, (selector.strip(", \n") for selector in selectors)))
    return main.css(joined) if joined else []


# Hidden elements


_FOR_SCREEN_READERS = ("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text")
_MAYBE_HIDDEN = ", .".join(["[hidden], [style], [aria-hidden=true]", *_FOR_SCREEN_READERS])
# A style that hides an element: `display: none`, `opacity: 0`, `left: -9999px`.
_INVISIBLE = lazy_pattern(
    r"(?i)(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent"
    r"|(opacity|font-size)\s*:\s*0(\.0*)?[a-z%]*\s*(;|!|$)|(left|top|text-indent)\s*:\s*-\d{4})"
)
# A class or a role of the panel of a tab or an accordion.
_PANEL = lazy_pattern(r"(?i)(^|[\s_-])(tab|tabs|tabbed|tabpanel|tabitem|collapse|toggle)($|[\s_-])")


def _drop_hidden(main: LexborNode) -> None:
    """Remove the elements that a reader never sees.

    The panel of a tab or of an accordion is only a click away, so it stays.
    """
    folded = {attribute(button, "aria-controls") for button in _disclosure_buttons(main)}
    for node in main.css(_MAYBE_HIDDEN):
        checkpoint()
        if node.id in folded:
            continue
        # Comparing nodes would compare their markup.
        if is_hidden(node) and not _is_panel(node) and node.mem_id != main.mem_id:
            node.decompose(recursive=False)


def _disclosure_buttons(main: LexborNode) -> list[LexborNode]:
    """Return the buttons that expand a part of the text, and not those that open a menu."""
    buttons = main.css("button[aria-expanded][aria-controls]:not([aria-haspopup], [role=combobox])")
    parts = main.css("[id]:not(nav, aside, [role=menu], [role=dialog])") if buttons else []
    names = {part.id for part in parts}
    return [button for button in buttons if attribute(button, "aria-controls") in names]


def is_hidden(node: LexborNode) -> bool:
    """Return whether an element's own attributes, style or classes hide it."""
    return bool(
        ("hidden" in node.attrs and attribute(node, "hidden") != "until-found")
        or attribute(node, "aria-hidden") == "true"
        or _INVISIBLE.search(attribute(node, "style"))
        or any(name in _FOR_SCREEN_READERS for name in classes(node))
    )


def _is_panel(node: LexborNode) -> bool:
    """Return whether an element is the panel of a tab or of an accordion."""
    role = attribute(node, "role")
    is_folded = role == "region" and "aria-labelledby" in node.attrs
    return is_folded or bool(_PANEL.search(f"{attribute(node, 'class')} {role}"))


# Controls and pictures

_ICON_SHAPES_MAX = 12
_CAPTION_MAX = 200
_INLINE_WRAPPERS = ("span", "em", "i", "b", "strong", "kbd")
_EMBEDDED = {"canvas": "drawing", "iframe": "embedded page", "video": "video", "audio": "sound"}


def show_checkboxes(tree: LexborHTMLParser) -> None:
    """Replace the checkboxes of a task list with `[x]` and `[ ]`."""
    for box in tree.css("li input[type=checkbox][disabled], .task-list-item input[type=checkbox]"):
        box.replace_with("[x]" if "checked" in box.attrs else "[ ]")


def _keep_text_buttons(main: LexborNode) -> None:
    """Keep the text of each button that is a word of a sentence or the title of what it expands.

    All other buttons are dropped afterwards.
    """
    regions = {attribute(node, "aria-labelledby") for node in main.css("[role=region]")} - {""}
    titles = {button.mem_id for button in _disclosure_buttons(main)}
    for button in reversed(main.css("button")):
        checkpoint()
        text = words(button)
        is_named = button.prev is not None and re.search(r"\w $", button.prev.text_content or "")
        is_for_copying = re.fullmatch(r"(?i)cop(y|ied)\b.{0,20}", text) and not is_named
        if not text or is_for_copying or is_inside(button, ["pre"]):
            continue
        holder = next((n for n in ancestors(button) if n.tag not in _INLINE_WRAPPERS), button)
        if holder.tag in HEADINGS and words(holder) == text:
            button.unwrap()
        elif button.id in regions or (button.mem_id in titles and not _is_among_words(button)):
            button.replace_with(new_element(button, "p", text, data_label="yes"))
        elif holder.tag not in HEADINGS and (_is_among_words(button) or holder.tag in ("td", "dt")):
            button.unwrap()


def _is_among_words(node: LexborNode) -> bool:
    """Return whether there is text directly beside an element, or beside its inline wrappers."""
    while (
        node.prev is None
        and node.next is None
        and node.parent
        and node.parent.tag in _INLINE_WRAPPERS
    ):
        node = node.parent
    beside = (each.text_content or "" for each in (node.prev, node.next) if each is not None)
    return any(map(str.strip, beside))


def _replace_pictures(main: LexborNode) -> None:
    """Replace each diagram, video or other embedded thing with a note that names it."""
    for node in reversed(main.css(", ".join(["svg, embed, object", *_EMBEDDED]))):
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
        text = omission_note(f"{kind}, “{title[:_CAPTION_MAX]}”" if title else kind)
        node.insert_before(new_element(node, "a", f" {text} ", href=address))
        if node.tag != "object":  # what that holds may be the diagram's source
            node.decompose(recursive=False)


def _is_diagram(svg: LexborNode) -> bool:
    """Return whether an SVG is a diagram, and not an icon."""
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
    return is_named or is_figure or len(shapes) > _ICON_SHAPES_MAX or svg.css_matches("text")


# Running text

_SUPERSCRIPTS = "sup, span.superscript, span[style*=vertical-align][style*=super]"
_SUBSCRIPTS = "sub, span.subscript, span[style*=vertical-align][style*=sub]"


def _spell_out_superscripts(main: LexborNode) -> None:
    """Write superscripts with `^` and subscripts with `_`, in code too.

    Otherwise 2<sup>16</sup> would read as 216.
    """
    for node in main.css(f"{_SUPERSCRIPTS}, {_SUBSCRIPTS}"):
        checkpoint()
        looks = attribute(node, "class") + attribute(node, "style")
        is_raised = node.tag == "sup" or "super" in looks
        text, before = words(node), node.prev
        if not text or text.startswith("[") or node.css_matches("a[href*='#'], img"):
            continue
        preceding = (before.text_content or "") if before else " "
        # A subscript that touches nothing is small print. In a heading it would change the anchor.
        if not is_raised and (preceding[-1:].isspace() or is_inside(node, HEADINGS)):
            continue
        sign = "^" if is_raised else "_"
        following = (node.next.text_content or "") if node.next else ""
        if not text.isalnum() or following[:1].isalnum():
            node.insert_before(f"{sign}(")
            node.insert_after(")")
        elif before and preceding and not elements(node):  # as one text, it needs no backslash
            before.replace_with(preceding + sign + text)
            node.decompose(recursive=False)
        else:
            node.insert_before(sign)


def _join_citations(main: LexborNode) -> None:
    """Put each citation's label before its text, and drop its links back to what cites it."""
    for citation in main.css("div.citation"):
        label, text = citation.css_first(".label"), citation.css_first("p")
        if label is not None and text is not None and text.first_child is not None:
            text.first_child.insert_before(f"[{words(label).strip('[]')}] ")
            for node in (label, *citation.css(".backrefs")):
                node.decompose(recursive=False)


def mark_line_breaks(main: LexborNode) -> None:
    """Replace each `<br>` with `LINE_BREAK`, so that a node's text shows it."""
    for node in main.css("br"):
        node.replace_with(LINE_BREAK)


def _unwrap_custom_elements(main: LexborNode) -> None:
    """Keep a custom element such as `<relative-time>` within its sentence, as a browser does."""
    for node in reversed(main.css("p > :not(a, code, em, span, strong)")):
        checkpoint()
        is_custom = re.fullmatch(r"[a-z][a-z\d]*+-[a-z\d-]+", node.tag or "")
        if is_custom and not node.id and not node.css_matches("div, p, pre"):
            node.unwrap()
