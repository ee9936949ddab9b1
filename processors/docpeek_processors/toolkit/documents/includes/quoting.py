"""Where a document only quotes markup: in code and in comments."""

import re
from collections.abc import Sequence

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.documents.includes.parts import indent_of

# What is indented below one of these is no code: a list item, a note, a tab or an element.
_CONTAINER = r"\s*([-*+:] |\d+[.)] |!!!|\?\?\?|===|:::|<\w|\[\^)"
_RST_LITERAL = (
    r"\s*\.\. +(code|code-block|sourcecode|parsed-literal|raw)::|\s*\.\.( (?!.*::)|$)"
    r"|(?!\s*\.\. ).*::$"
)


def markdown_code(lines: Sequence[str]) -> list[bool]:
    """For each line, whether it lies inside a code block."""
    result, outer = [], list[str]()
    for number, (line, fence) in enumerate(zip(lines, markdown.fences(lines), strict=True)):
        checkpoint()
        if (fence and number > fence.start) or not line.strip():
            result.append(bool(fence))
            continue
        line = line.expandtabs(4)
        while outer and indent_of(outer[-1]) >= indent_of(line):
            outer.pop()
        above = outer[-1] if outer else ""
        is_code = indent_of(line) >= indent_of(above) + 4 and not re.match(_CONTAINER, above)
        result.append(is_code)
        outer += [] if is_code else [line]
    return result


def rst_code(lines: Sequence[str]) -> list[bool]:
    """For each line, whether it lies inside a literal block or a comment."""
    result, margin = [], None
    for line in (line.expandtabs().rstrip() for line in lines):
        checkpoint()
        if line and margin is not None and indent_of(line) <= margin:
            margin = None
        result.append(margin is not None)
        if margin is None and re.match(_RST_LITERAL, line):
            margin = len(line) - len(re.sub(r"^\s*([-*+] +|(\d+|#)\. +)?", "", line))
    return result


def is_in_span(text: str, position: int) -> bool:
    """Whether a place in Markdown is inside a code span or a comment."""
    start = text.rfind("\n", 0, position) + 1
    before = re.sub(
        r"(?<!`)(`++).*?(?<!`)\1(?!`)", "", text[max(start, position - 2000) : position]
    )
    comment = max(text.rfind("\n<!--", 0, position), 0 if text.startswith("<!--") else -1)
    is_commented = 0 <= comment < position and text.find("-->", comment, position) < 0
    return "`" in before or is_commented or before.rfind("<!--") > before.rfind("-->")
