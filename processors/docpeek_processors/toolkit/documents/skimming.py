"""Scanning a source for its titles and words, at a twentieth of the cost of converting it.

The result only chooses the files that a search converts. So a false title or a word of the markup
does little harm, while a word that is missing would hide its file.
"""

import re
from collections.abc import Iterator
from html import unescape

from docpeek.plugin import checkpoint, markdown

KINDS = ("markdown", "rst", "text")

# A whole fenced block, which is skipped.
_FENCE = r" *+(?P<ticks>```++|~~~++)(?s:.*?)(?:\n *+(?P=ticks)|\Z)"
# `## Title`, `<h2>Title` or the front matter's `title: Title`.
_HEADING = r" {0,3}(?:#{1,6} |<h[1-6]\b[^<>\n]*+>|title: )(?P<title>[^{\n]*)"
# A title above a line such as `=====`.
_UNDERLINED = r"""(?P<underlined>.++)\n(?P<mark>[-=~^"'*+#_])(?P=mark){2,}+ *+(?=\n)"""
# A directive that describes an object, such as `.. py:function:: name(`.
_OBJECT = (
    r" *+\.\. [\w:]{0,20}(?:(?P<module>module)|function|method|class|exception|decorator|attribute"
    r"|data|option|envvar|macro|type|member|var):: *+(?P<title>[^(\n]*)"
)
# A newline is much quicker to look for than `^`.
_IN_MARKDOWN = re.compile(rf"\n(?:{_FENCE}|{_HEADING}|{_UNDERLINED})")
_IN_RST = re.compile(rf"\n(?:{_OBJECT}|{_UNDERLINED})")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
# The start of a role, such as :py:func:`.
_ROLE = re.compile(r":[\w:]{1,30}:`")


def skim(text: str, kind: str) -> Iterator[tuple[str, str]]:
    """Yield each title with the text up to the next.

    The text before the first has an empty title.
    """
    text = _ROLE.sub("`", text) if kind == "rst" else _LINK_TARGET.sub("]()", text)
    text = f"\n{text}\n"
    title, start, module = "", 0, ""
    for match in (_IN_MARKDOWN if kind == "markdown" else _IN_RST).finditer(text):
        checkpoint()
        if following := match["title"] or match["underlined"]:
            yield title, text[start : match.start()]
            title, start = unescape(markdown.plain_line(following)).strip("# "), match.end()
            if kind != "markdown" and match["module"]:
                module = f"{title}."
            elif match["title"]:
                title = module + title.removeprefix(module)
    yield title, text[start:]
