"""The labels of a code block: its language, its file's name and its copy button."""

import itertools
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from docpeek_processors.toolkit.html import code
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    attribute,
    is_filled,
    new_element,
    remove_but_anchors,
    siblings,
    words,
)

_LABELS_MAX, _LABEL_MAX = 4, 120  # at one end of a block, and the characters of one
_NO_LABEL = "[role=tab], [data-label], [data-lines], label, pre, code, a, " + ", ".join(HEADINGS)
_BLOCKS = ("div", "header", "footer", "figcaption", "p")
_LABEL = re.compile(
    r"(?i)lang(?!uage-(?!label|name|tag|badge))"
    r"|label|title|file-?_?name|caption|toolbar|header|footer|badge"
)
# Highlighters call parts of the code `title`, `label` and `header` too.
_LABEL_IN_CODE = re.compile(
    r"(?i)(^|\s)(lang(uage)?|file-?_?name|toolbar)($|\s)"
    r"|(code|block|lang|language|file)[-_]*(lang|language|label|title|header|name|tag|badge)($|\s)"
)
_COPY = re.compile(r"(?i)(^| )cop(y|ied)( code| to clipboard)?!?$")
_FILE_NAME = re.compile(r"[\w./@~-]*\.[A-Za-z]\w{0,9}")
_SHORT_NAMES = {"javascript": "js", "typescript": "ts", "python": "py", "bash": "sh", "shell": "sh"}


def is_redundant(node: LexborNode, pre: LexborNode) -> bool:
    """Whether an element beside a code block is a label that its fence makes needless."""
    if node.tag not in ("div", "span") or len(words(node)) > 30:
        return False
    if node.css_matches(_NO_LABEL):
        return False
    text = " ".join(_parts_of(node))
    is_prompt = re.fullmatch(r"(?i)(in ?|out ?)?\[[\d ]*\] ?:", text)
    return bool(words(node) and (not text or is_prompt or _take_as_language(text, pre)))


def mark_buttons(main: LexborNode) -> None:
    """Note what holds a button inside a code block, before the buttons are dropped."""
    for holder in main.css("pre :has(> button)"):
        holder.attrs["data-button"] = "yes"


def move_out(pre: LexborNode) -> None:
    """Remove the labels inside a code block. What its fence cannot say becomes a caption."""
    caption = []
    for is_start in (True, False):
        for _ in range(_LABELS_MAX):
            nodes = _nodes_at_end(pre, is_start)
            if not (label := next((n for n in nodes if _is_label(n, pre, is_start)), None)):
                break
            caption += [part for part in _parts_of(label) if not _take_as_language(part, pre)]
            remove_but_anchors(label)
    if caption:
        pre.insert_before(new_element(pre, "p", " ".join(caption)))


def _is_label(node: LexborNode, pre: LexborNode, is_start: bool) -> bool:
    """Whether an element that holds a code block's first words, or its last, is a label."""
    kind, is_block = attribute(node, "class"), node.tag in _BLOCKS
    rest = next(filter(is_filled, siblings(node, "next" if is_start else "prev")), None)
    if rest is None or re.search(r"\btoken\b|hljs-", kind):
        return False
    text, is_beside_code = words(node), rest.is_element_node and _is_all_code(rest)
    if len(text) > _LABEL_MAX or not re.search(r"[^\W\d]", text) or node.css_matches(code.LINES):
        return False
    if node.css_matches("code"):
        return is_block and is_beside_code and bool(_LABEL.search(kind))
    is_button = re.search("(?i)copy|button", f"{node.tag} {kind} {attribute(node, 'role')}")
    if (is_button and not _parts_of(node)) or (
        _LABEL.search(kind) and (is_block or is_beside_code)
    ):
        return True
    if not is_start:
        return False
    if is_block:  # unless each line of the code is such a block
        has_lines = rest.tag not in _BLOCKS or "\n" in rest.text().strip()
        is_header = node.css_matches("[data-button]") or _is_name(node, pre)
        return (is_beside_code or has_lines) and is_header
    if is_beside_code and _is_name(node, pre):
        return True
    if not _LABEL_IN_CODE.search(kind) or _runs_on(node):
        return False
    # A label is the only one of its kind, unlike the names in a list of files.
    return sum(attribute(each, "class") == kind for each in pre.css("[class]")) == 1


def _is_all_code(node: LexborNode) -> bool:
    return (inner := node.css_first("code")) is not None and words(inner) == words(node)


def _nodes_at_end(pre: LexborNode, is_start: bool) -> Iterator[LexborNode]:
    """The elements around a block's first words, or its last, outermost first."""
    outer = pre
    while (edge := outer.first_child if is_start else outer.last_child) is not None:
        inner = itertools.chain([edge], siblings(edge, "next" if is_start else "prev"))
        if (filled := next(filter(is_filled, inner), None)) is None or filled.is_text_node:
            return
        yield (outer := filled)


def _is_name(node: LexborNode, pre: LexborNode) -> bool:
    """Whether an element only names a language or a file."""
    languages = {*code.LANGUAGES, code.language(pre)}
    return all(part.lower() in languages or _FILE_NAME.fullmatch(part) for part in _parts_of(node))


def _runs_on(node: LexborNode) -> bool:
    """Whether a line of code goes on after an element, as it does after a file name in it."""
    return bool(node.next and re.match(r"[ \t]+\S|[:/]", node.next.text_content or ""))


def _parts_of(label: LexborNode) -> list[str]:
    """The texts of a label's elements, without that of its copy button."""
    parts = (" ".join(part.split()) for part in label.text(separator="\n").split("\n"))
    return list(filter(None, (_COPY.sub("", part) for part in parts)))


def _take_as_language(text: str, pre: LexborNode) -> bool:
    """Whether the text names a block's language. A block that states none takes it from here."""
    name = text.lower()
    if (own := code.language(pre)) or name not in code.LANGUAGES:
        return _SHORT_NAMES.get(name, name) == _SHORT_NAMES.get(own, own)
    pre.attrs["data-language"] = name
    return True
