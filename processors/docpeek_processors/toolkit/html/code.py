"""Code blocks: their text as it is, and their language."""

import itertools
import re
import textwrap

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.html.tree import (
    LINE_BREAK,
    ancestors,
    attribute,
    classes,
    elements,
    outermost,
)

# Some highlighters make each line an element.
NAMED_LINES = ".line, [class$=-line], [class*='-line '], [class$=Line], [data-line]"
LINES = f"tr, li, {NAMED_LINES}"
CUSTOM_TAGS = ("code-block", "code-example", "code-sample", "code-snippet", "codeblock")

_NAMED = re.compile(
    r"(?:highlight-source|highlight|language|lang|src)-(?!(?:label|name|tag|badge)$)([\w+#.-]+)"
    r"|(rust|py-doctest)"
)
# These also count as a class by themselves, on the block or its `code` element.
WELL_KNOWN = frozenset(
    """
    bash c cpp csharp css diff go haskell html java javascript js json jsx kotlin lua mermaid perl
    php py python r ruby scala sh shell sql swift toml ts tsx typescript xml yaml
    """.split()
)
# These are also other words, so they count only where a language's name is expected.
LANGUAGES = WELL_KNOWN | frozenset(
    """
    c# c++ console dart dockerfile elixir golang graphql groovy hcl http ini makefile plain
    plaintext powershell protobuf rust scss text txt yml zsh
    """.split()
)
_SPELLINGS = {
    "default": "python",
    "python3": "python",
    "py-doctest": "python",
    "none": "",
    "text": "",
}


def listings_in(pre: LexborNode) -> list[LexborNode]:
    """The block, or those that it is only a frame for: a table's cell, one for each language."""
    if len(inner := pre.css("pre")) == 2:
        return inner[1:]
    variants = elements(pre, "code")
    is_frame = len(variants) > 1 and all(_NAMED.search(attribute(n, "class")) for n in variants)
    return variants if is_frame else [pre]


def code_text(pre: LexborNode) -> str:
    _end_lines(pre)
    text, is_made = pre.text(), "data-made" in pre.attrs
    # Outside a `pre`, indentation is the page's own, and the code's is made of hard spaces.
    text = re.sub(rf"{LINE_BREAK}[ \t]*\n[ \t]*", "\n", text) if is_made else text
    text = re.sub(r"\A\s*\n", "", text.replace(LINE_BREAK, "\n")).rstrip()
    return textwrap.dedent(text).replace("\xa0", " ") if is_made else text


def _end_lines(pre: LexborNode) -> None:
    has_breaks = re.search(f"[\n{LINE_BREAK}]", pre.text().strip())
    if has_breaks and not pre.css_matches("div, p, tr, li"):
        return
    named = outermost(node for node in pre.css(LINES) if node.mem_id != pre.mem_id)
    if len(named) == 1 and named[0].tag == "tr":  # its cells are the gutter and all of the code
        named = outermost(node for node in named[0].css(LINES) if node.tag != "tr") or named
    if not named and not has_breaks:
        named = pre.css("span[style*='display:block'], span[style*='display: block']")
    for line in reversed(named or _unnamed_lines(pre)):
        checkpoint()
        for blank in (line.prev, line.next, *(line.iter(True) if line.tag == "tr" else ())):
            if blank is not None and re.fullmatch(r"[ \t]*\n\s*", blank.text_content or ""):
                blank.decompose(recursive=False)
        if not line.text().endswith(("\n", LINE_BREAK)):
            line.insert_child("\n")


def _unnamed_lines(pre: LexborNode) -> list[LexborNode]:
    """A block of several lines only groups them, and then the text's own line ends count."""
    inner = (node for node in pre.css("div, p") if node.mem_id != pre.mem_id)
    blocks = [node for node in inner if len(node.css("div, p")) == 1]
    return [] if any("\n" in block.text().strip() for block in blocks) else blocks


def language(pre: LexborNode) -> str:
    """As the block, its `code` element or one of its wrappers names it."""
    own = [node for node in (pre.css_first("code"), pre.first_child, pre) if node is not None]
    outer = itertools.takewhile(lambda n: n.tag not in ("section", "dd", "body"), ancestors(pre))
    for node in [*own, *itertools.islice(outer, 7)]:
        if not node.is_element_node:
            continue
        named = (
            found[1] or found[2] for name in classes(node) if (found := _NAMED.fullmatch(name))
        )
        stated = (attribute(node, key) for key in ("data-language", "data-lang", "language"))
        name = next(named, "") or next(filter(None, stated), "")
        if re.fullmatch(r"[\w+#.-]+", name):
            return _SPELLINGS.get(name, name.lower())
    blocks = [node for node in own if node.tag in ("pre", "code", "div", *CUSTOM_TAGS)]
    bare = (name for node in blocks for name in (*classes(node), attribute(node, "lang")))
    return next((name for name in bare if name in WELL_KNOWN), "")
