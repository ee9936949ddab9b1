"""Reading and writing the lines of Markdown that a `Page` holds."""

from docpeek.model.markdown import (
    code_block,
    code_span,
    escape,
    fences,
    links,
    plain_line,
    prose,
    relink,
    unlink,
)

__all__ = [
    "code_block",
    "code_span",
    "escape",
    "fences",
    "links",
    "plain_line",
    "prose",
    "relink",
    "unlink",
]
