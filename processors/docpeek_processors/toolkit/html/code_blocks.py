"""Code blocks: their text, their language, and finding those that are not in a `pre`."""

import itertools
import re
import textwrap

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek_processors.toolkit.html.inline import INLINE_TAGS
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    LINE_BREAK,
    ancestors,
    attribute,
    classes,
    elements,
    has_text,
    is_inside,
    new_element,
    outermost,
    siblings,
    words,
)

# The elements that highlighters use for a line of code.
NAMED_LINES = ".line, [class$=-line], [class*='-line '], [class$=Line], [data-line]"
LINES = f"tr, li, {NAMED_LINES}"
CUSTOM_TAGS = ("code-block", "code-example", "code-sample", "code-snippet", "codeblock")

# A class that names a language, such as `language-js` or `highlight-python`.
_LANGUAGE_CLASS = lazy_pattern(
    r"(?:highlight-source|highlight|language|lang|src)-(?!(?:label|name|tag|badge)$)([\w+#.-]+)"
    r"|(rust|py-doctest)"
)
# Each of these names a language even as a bare class, on a block or on its `code` element.
UNAMBIGUOUS_LANGUAGES = frozenset(
    """
    bash c cpp csharp css diff go haskell html java javascript js json jsx kotlin lua mermaid perl
    php py python r ruby scala sh shell sql swift toml ts tsx typescript xml yaml
    """.split()
)
# The others are also ordinary words, so they count only where a language's name is expected.
LANGUAGES = UNAMBIGUOUS_LANGUAGES | frozenset(
    """
    c# c++ console dart dockerfile elixir golang graphql groovy hcl http ini makefile plain
    plaintext powershell protobuf rust scss text txt yml zsh
    """.split()
)
_LANGUAGE_ALIASES = {
    "default": "python",
    "python3": "python",
    "py-doctest": "python",
    "none": "",
    "text": "",
}


def blocks_in(pre: LexborNode) -> list[LexborNode]:
    """Return the code blocks that a `pre` stands for, which is usually only itself.

    It may be a mere wrapper: of a second `pre`, or of one `code` element for each language.
    """
    if len(inner := pre.css("pre")) == 2:
        return inner[1:]
    variants = elements(pre, "code")
    are_named = all(_LANGUAGE_CLASS.search(attribute(n, "class")) for n in variants)
    return variants if len(variants) > 1 and are_named else [pre]


def code_text(pre: LexborNode) -> str:
    """Return the text of a code block, with its lines and indentation as a browser shows them."""
    _end_lines(pre)
    text, was_wrapped = pre.text(), "data-made" in pre.attrs
    # Outside a `pre`, indentation is the page's own, and the code's is made of hard spaces.
    text = re.sub(rf"{LINE_BREAK}[ \t]*\n[ \t]*", "\n", text) if was_wrapped else text
    text = re.sub(r"\A\s*\n", "", text.replace(LINE_BREAK, "\n")).rstrip()
    return textwrap.dedent(text).replace("\xa0", " ") if was_wrapped else text


def _end_lines(pre: LexborNode) -> None:
    """End each line with a newline, where the lines of a code block are elements."""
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
    """Return the innermost `div` and `p` elements of a code block, if each holds one line.

    If any holds several, they only group lines, and the text's own newlines count.
    """
    inner = (node for node in pre.css("div, p") if node.mem_id != pre.mem_id)
    blocks = [node for node in inner if len(node.css("div, p")) == 1]
    return [] if any("\n" in block.text().strip() for block in blocks) else blocks


def language(pre: LexborNode) -> str:
    """Return the language that a code block, its `code` element or a wrapper names, or ""."""
    own = [node for node in (pre.css_first("code"), pre.first_child, pre) if node is not None]
    outer = itertools.takewhile(lambda n: n.tag not in ("section", "dd", "body"), ancestors(pre))
    for node in [*own, *itertools.islice(outer, 7)]:
        if not node.is_element_node:
            continue
        named = (
            found[1] or found[2]
            for name in classes(node)
            if (found := _LANGUAGE_CLASS.fullmatch(name))
        )
        stated = (attribute(node, key) for key in ("data-language", "data-lang", "language"))
        name = next(named, "") or next(filter(None, stated), "")
        if re.fullmatch(r"[\w+#.-]+", name):
            return _LANGUAGE_ALIASES.get(name, name.lower())
    blocks = [node for node in own if node.tag in ("pre", "code", "div", *CUSTOM_TAGS)]
    bare = (name for node in blocks for name in (*classes(node), attribute(node, "lang")))
    return next((name for name in bare if name in UNAMBIGUOUS_LANGUAGES), "")


# Code without a `pre`


# The elements that may be a code block although they are no `pre`.
CANDIDATES = (
    "div[class*=code], div[class*=Code], div[class*=highlight], div[class*=language-], "
    "div[class*=listing], div.fragment, div.mermaid, div[data-lang], div[data-language], "
    "div[style*=monospace], table[class*=highlight], table[class*=code], "
    "[style*=white-space], [class*=whitespace-pre], xmp, listing, "
    "code[class*=language-], code[class*=block], code[style], code[data-language], "
    ":is(code, samp, tt):has(br), p[class*=code], p[class*=Code], p[class*=listing], "
    f"{', '.join(CUSTOM_TAGS)}, "
    ":is(body, main, article, section, div, figure, blockquote, li, dd) > :is(code, samp, tt)"
)
_CODE_TAGS = ("code", "samp", "tt")
_PARAGRAPHS = ("p", "ul", "ol", *HEADINGS)
# These three are searched for in an element's style and classes together.
_IS_BLOCK = lazy_pattern(r"display\s*:\s*block|(^|\s)((d|code)[-_]?)?block($|\s)")
_KEEPS_SPACES = lazy_pattern(r"white-?space(\s*:\s*|-)((?P<wraps>pre-wrap|break-spaces)|pre(?!-))")
_IS_MONOSPACED = lazy_pattern(r"(?i)monospace|font-mono|courier|consolas|menlo")
# A class that suggests code, but needs more evidence: `highlight-box`, `codes`.
_MAYBE_CODE_CLASS = lazy_pattern(
    r"(?i)(^|[\s_-])(source|syntax)?(code|highlight|language|listing|fragment|mermaid)"
)
# A class that surely means code, such as `code-block`, `programlisting` or `sourceCode`.
_CODE_CLASS = lazy_pattern(
    r"(?i)(^|\s)((source|program)?-?(code|listing)|fragment|mermaid)($|\s|_)"
    r"|code[_-]?(block|sample|example|snippet)|(syntax|dp)-?highlight"
)
_PROSE = "pre, p, ul, dl, details, img, " + ", ".join(HEADINGS)
_ONE_LINE_PLACES = ("pre", "code", "th", "dt", "summary", *HEADINGS)


def wrap_in_pre(candidates: list[LexborNode]) -> None:
    """Put a `pre` around those of the candidates that are code blocks."""
    for node in outermost(filter(_is_code_block, candidates)):
        pre = new_element(node, "pre", data_made="yes")
        pre.insert_child(node)
        node.replace_with(pre)


def _is_code_block(node: LexborNode) -> bool:
    """Return whether an element that is no `pre` is shown as a block of code."""
    checkpoint()
    kind, text = attribute(node, "class"), node.text().strip()
    looks, has_lines = f"{attribute(node, 'style')} {kind}", "\n" in text or LINE_BREAK in text
    is_code = node.tag in _CODE_TAGS
    if is_code and not (has_lines or _IS_BLOCK.search(looks) or node.css_matches(LINES)):
        return False
    if (node.tag != "p" and node.css_matches(_PROSE)) or is_inside(node, _ONE_LINE_PLACES):
        return False
    if cell := node.css_first("td, th"):  # any other table is one of data
        return has_line_number_class(cell) and holds_only_numbers(cell)
    is_monospaced = is_code or _IS_MONOSPACED.search(looks) or _holds_only_code(node)
    spaces = _KEEPS_SPACES.search(looks)
    # Prose would wrap, and may have links.
    if has_lines and spaces and (is_monospaced or not (spaces["wraps"] or node.css("a[href]"))):
        return True
    if node.tag in CUSTOM_TAGS:
        return has_lines
    if node.tag == "p":  # only a `br` ends one of its lines
        return LINE_BREAK in text and bool(_CODE_CLASS.search(kind))
    if is_inside(node, ["td"]):
        return False
    has_breaks = LINE_BREAK in text or node.css_matches(LINES) or _has_a_div_per_line(node)
    if is_code:
        return bool(_IS_BLOCK.search(looks)) or _is_set_apart(node, has_breaks)
    if node.tag not in ("div", "table"):
        return node.tag in ("xmp", "listing")
    if _IS_MONOSPACED.search(looks) and (has_breaks or spaces):
        return True
    has_language = "data-lang" in node.attrs or "data-language" in node.attrs
    is_hinted = _MAYBE_CODE_CLASS.search(kind)
    if (has_language or is_hinted) and node.css_matches(NAMED_LINES):
        return True
    is_bare = not any(child.tag != "span" for child in elements(node)) and "\n" in text
    is_known = is_hinted and language(node) in UNAMBIGUOUS_LANGUAGES
    return bool(_CODE_CLASS.search(kind) or is_known) and (has_breaks or is_bare or has_language)


def _has_a_div_per_line(node: LexborNode) -> bool:
    """Return whether an element holds several `div`s of one class, with none nested in them."""
    lines = elements(node, "div")
    is_alike = len({attribute(line, "class") for line in lines}) == 1
    return len(lines) > 1 and is_alike and len(node.css("div")) <= len(lines) + 1


def _holds_only_code(node: LexborNode) -> bool:
    """Return whether all of an element's text lies in one `code`, `samp` or `tt` child."""
    return any(words(inner) == words(node) for inner in elements(node, *_CODE_TAGS)[:1])


def _is_set_apart(node: LexborNode, has_breaks: bool) -> bool:
    """Return whether a code element of several lines is a block, and not a phrase that wraps."""
    beside = [next(filter(has_text, siblings(node, way)), None) for way in ("prev", "next")]
    if any(each and (each.is_text_node or each.tag in INLINE_TAGS) for each in beside):
        return False
    is_among_paragraphs = any(each and each.tag in _PARAGRAPHS for each in beside)
    kinds = f"{attribute(node, 'class')} {attribute(node.parent, 'class')}"
    has_code_class = "block" in attribute(node, "class") or _MAYBE_CODE_CLASS.search(kinds)
    has_block_hint = has_code_class or "style" in node.attrs or language(node)
    return has_breaks or is_among_paragraphs or node.text().startswith("\n") or bool(has_block_hint)


# Line numbers that their class names


# A class such as `lineno`, `line-number`, `ln` or `gutter`.
_LINE_NUMBER_CLASS = lazy_pattern(
    r"(?i)(^|[\s_-])(line-?_?(nos?|nums?|nr|numbers?)|lnt?|lnum|gutter|blob-num)($|[\s_-])"
)


def has_line_number_class(node: LexborNode) -> bool:
    """Return whether an element's class or attributes call it a line number or a gutter."""
    return (
        bool(_LINE_NUMBER_CLASS.search(attribute(node, "class"))) or "data-nosnippet" in node.attrs
    )


def holds_only_numbers(node: LexborNode) -> bool:
    """Return whether an element with a line number's class holds nothing but numbers.

    Such a class may also be on a whole line of code, which a style sheet numbers.
    """
    is_line = node.tag != "td" and re.search(r"(^|[\s-])line($|\s)", attribute(node, "class"))
    return not is_line and not re.search(r"[^\d\s.:|]", node.text())
