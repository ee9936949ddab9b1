"""What a person would never see. This is the one rule, for HTML and for Markdown."""

import re

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html.selecting import select
from docpeek_processors.toolkit.html.tree import attribute, classes

_FOR_SCREEN_READERS = ("sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text")
_SUSPECTS = ", .".join(["[hidden], [style], [aria-hidden=true]", *_FOR_SCREEN_READERS])
_INVISIBLE = re.compile(
    r"(?i)(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent"
    r"|(opacity|font-size)\s*:\s*0(\.0*)?[a-z%]*\s*(;|!|$)|(left|top|text-indent)\s*:\s*-\d{4})"
)
_PANEL = re.compile(r"(?i)(^|[\s_-])(tab|tabs|tabbed|tabpanel|tabitem|collapse|toggle)($|[\s_-])")


def drop_hidden(main: LexborNode, tags: str) -> None:
    """The panel of a tab or of an accordion is only a click away, so it stays."""
    buttons = unfolders(main) if "aria-controls" in tags else ()
    folded = {attribute(button, "aria-controls") for button in buttons}
    for node in select(main, tags, _SUSPECTS):
        checkpoint()
        if node.id in folded:
            continue
        # Comparing nodes would compare their markup.
        if is_hidden(node) and not _is_panel(node) and node.mem_id != main.mem_id:
            node.decompose(recursive=False)


def unfolders(main: LexborNode) -> list[LexborNode]:
    """The buttons that unfold a part of the text, and no menu."""
    buttons = main.css("button[aria-expanded][aria-controls]:not([aria-haspopup], [role=combobox])")
    parts = main.css("[id]:not(nav, aside, [role=menu], [role=dialog])") if buttons else []
    names = {part.id for part in parts}
    return [button for button in buttons if attribute(button, "aria-controls") in names]


def is_hidden(node: LexborNode) -> bool:
    return bool(
        ("hidden" in node.attrs and attribute(node, "hidden") != "until-found")
        or attribute(node, "aria-hidden") == "true"
        or _INVISIBLE.search(attribute(node, "style"))
        or any(name in _FOR_SCREEN_READERS for name in classes(node))
    )


def _is_panel(node: LexborNode) -> bool:
    role = attribute(node, "role")
    is_folded = role == "region" and "aria-labelledby" in node.attrs
    return is_folded or bool(_PANEL.search(f"{attribute(node, 'class')} {role}"))
