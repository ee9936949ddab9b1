"""Removing the line numbers, labels and pop-ups in and beside code blocks."""

import itertools
import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek_processors.toolkit.html import code_blocks
from docpeek_processors.toolkit.html.code_blocks import has_line_number_class, holds_only_numbers
from docpeek_processors.toolkit.html.tree import (
    HEADINGS,
    ancestors,
    attribute,
    elements,
    has_text,
    new_element,
    next_element,
    outermost,
    previous_element,
    remove_keeping_anchors,
    siblings,
    words,
)

# The class of a pop-up, and that of the word which opens one.
_POPUP = lazy_pattern(r"(?i)pop-?(up|over)|tooltip[-_]?(text|content)|twoslash-\w+-(line|list)")
_TRIGGER = lazy_pattern(r"(?i)trigger|target|has-|hover")
_UNSELECTABLE = lazy_pattern(r"user-select\s*:\s*none|select-none|unselectable|no-?select")
_MAYBE_DECORATION = (
    ":is([class*=line i], [class*=ln], [class*=gutter], [class*=num], [class*=pop], [class*=tool], "
    "[class*=twoslash], [class*=select], [style*=select], [role], [popover], [data-nosnippet])"
)


def remove_decorations(main: LexborNode) -> None:
    """Remove line numbers, pop-ups and labels, from inside code blocks and from beside them."""
    for table in reversed(main.css("table")):
        _join_numbered_rows(table)
    _join_lines(main.css("pre[class$=-line], pre[class*='-line ']"))
    for pre in main.css("pre"):
        checkpoint()
        _remove_beside(pre)
        _remove_between_lines(pre)
        if not elements(pre):
            continue
        for node in pre.css(_MAYBE_DECORATION):
            if node.mem_id != pre.mem_id:
                _remove_if_decoration(node)
        _move_labels_out(pre)
        if pre.text().lstrip()[:1].isdigit():
            _remove_unmarked_numbers(pre)


def _join_lines(lines: list[LexborNode]) -> None:
    """Join the lines of an embedded editor, each a `pre` of its own, into one code block.

    Each may lie in a wrapper that also holds its number.
    """
    holders = {n.mem_id: n for line in lines for n in itertools.islice(ancestors(line), 2)}
    for holder in outermost(filter(_holds_only_lines, reversed(holders.values()))):
        text = "\n".join(line.text().rstrip("\n") for line in holder.css("pre"))
        holder.replace_with(new_element(holder, "pre", text))


def _holds_only_lines(node: LexborNode) -> bool:
    """Return whether all the letters of a `div` lie in several `pre`s of one line each."""
    checkpoint()
    lines = node.css("pre") if node.tag == "div" else []
    is_all = all("-line" in attribute(line, "class") for line in lines)
    return len(lines) > 1 and is_all and _letters(node) == sum(map(_letters, lines))


def _letters(node: LexborNode) -> int:
    return sum(map(str.isalpha, node.text()))


def _remove_if_decoration(node: LexborNode) -> None:
    """Remove an element of a code block if it is a line number, a pop-up or unselectable."""
    kind = attribute(node, "class")
    if has_line_number_class(node):
        if holds_only_numbers(node):
            _remove_number(node)
    elif (
        (_POPUP.search(kind) and not _TRIGGER.search(kind))
        or attribute(node, "role") == "tooltip"
        or "popover" in node.attrs
        or _UNSELECTABLE.search(f"{kind} {attribute(node, 'style')}")
    ):
        remove_keeping_anchors(node)


def _remove_between_lines(pre: LexborNode) -> None:
    """Remove a compiler's remarks and a playground's link from code whose lines are `div`s."""
    if (line := pre.css_first("code > div.line")) and (holder := line.parent) and holder.parent:
        for node in (*elements(holder, "span"), *elements(holder.parent, "a")):
            remove_keeping_anchors(node)


def _remove_beside(pre: LexborNode) -> None:
    """Remove a column of numbers, a notebook's prompt or a language's name beside a code block."""
    before = _neighbour(pre, previous_element)
    if before and (_is_gutter(before, pre) or _is_redundant_label(before, pre)):
        before.decompose(recursive=False)
    after = _neighbour(pre, next_element)
    # Unless it comes last, what follows may belong to the next code block.
    if after and after.tag in ("div", "span") and next_element(after) is None:
        is_numbering = _numbers_in(after) and _has_marked_numbers(after)
        if is_numbering or _is_redundant_label(after, pre):
            after.decompose(recursive=False)


def _neighbour(
    pre: LexborNode, beside: Callable[[LexborNode], LexborNode | None]
) -> LexborNode | None:
    """Return the element on one side of a code block, or else of one of its wrappers."""
    holders = itertools.islice(itertools.chain([pre], ancestors(pre)), 4)
    return next(filter(None, map(beside, holders)), None)


# Line numbers

# A class that highlighters give a number in the code itself, such as `mi` or `hljs-number`.
_LITERAL_CLASS = lazy_pattern(
    r"(?i)^(m[ifh]?|go|dv|fl|pl-c1)?$|number|numeric|constant|literal|token"
)
# A style or a class that sets a number apart from the code.
_LAYOUT_STYLE = lazy_pattern(
    r"padding|margin|width|text-align|border|float|text-right|inline-block"
)
_NUMBER = lazy_pattern(r"\s*\d+[:|]?\s*")


def _remove_number(number: LexborNode) -> None:
    """Remove a line number, and the space that follows one such as `12:`."""
    gap = number.next if number.text().endswith(":") else None
    if gap is not None and (text := gap.text_content or "").startswith(" "):
        gap.replace_with(text[1:])
    remove_keeping_anchors(number)


def _remove_unmarked_numbers(pre: LexborNode) -> None:
    """Remove line numbers that have no telling class.

    They are elements of one style that start every line and count upwards.
    """
    found = (
        node for node in pre.css("span, a, td, div, i, font") if _NUMBER.fullmatch(node.text())
    )
    if not (numbers := outermost(found)):
        return
    _, name, is_set_apart = kind = _style_of(numbers[0])
    numbers = [node for node in numbers if _style_of(node) == kind]
    lines = code_blocks.code_text(pre).split("\n")
    if (
        (is_set_apart or (len(lines) > 1 and not _LITERAL_CLASS.search(name)))
        and len(numbers) == len(lines)
        and _are_consecutive([words(node).strip(":|") for node in numbers])
        and all(line.lstrip().startswith(words(n)) for line, n in zip(lines, numbers, strict=True))
        and not all(line.strip().isdecimal() for line in lines)
    ):
        for node in numbers:
            _remove_number(node)


def _style_of(number: LexborNode) -> tuple[str | None, str, bool]:
    """Return a number's tag, its class, and whether it is set apart from the code.

    A number in the code itself only has a colour.
    """
    is_set_apart = (
        number.tag in ("td", "a")
        or number.text().endswith((" ", ":", "|"))
        or bool(_LAYOUT_STYLE.search(f"{attribute(number, 'style')} {attribute(number, 'class')}"))
    )
    return number.tag, attribute(number, "class"), is_set_apart


def _has_marked_numbers(node: LexborNode) -> bool:
    return any(map(has_line_number_class, node.css("[class]")))


def _is_gutter(node: LexborNode, pre: LexborNode) -> bool:
    """Return whether the element just before a code block is its column of line numbers.

    Numbers with no telling class must match its lines.
    """
    if not (numbers := _numbers_in(node)):
        return False
    if _has_marked_numbers(node):
        return True
    if not node.css_matches("pre") and len(numbers) != len(code_blocks.code_text(pre).split("\n")):
        return False
    if node.tag == "td":  # and not a step's number, or a status, in a table of those
        row = node.parent or node
        is_alone = not (previous_element(row) or next_element(row))
        has_head = row.parent is not None and previous_element(row.parent) is not None
        is_first = numbers == ["1"] or node.css_matches("pre, [style*=select]")
        return is_alone and not has_head and (len(numbers) > 1 or is_first)
    return node.tag in ("div", "span") and not node.css_matches("pre") and len(numbers) > 1


def _numbers_in(node: LexborNode) -> list[str]:
    """Return the consecutive numbers that an element holds, or none if it holds anything else."""
    numbers = node.text(separator=" ").split() if node.text().lstrip()[:1].isdecimal() else []
    return numbers if _are_consecutive(numbers) else []


def _join_numbered_rows(table: LexborNode) -> None:
    """Make one code block of a table in which each row has a number and a `pre` of its own."""
    lines = []
    for row in table.css("tr"):
        checkpoint()
        if len(cells := elements(row)) != 2 or not has_line_number_class(cells[0]):
            return
        if not (words(cells[0]).isdecimal() and (pre := cells[1].css_first("pre"))):
            return
        lines.append(pre.text().removesuffix("\n"))
    if lines[1:]:
        table.replace_with(new_element(table, "pre", "\n".join(lines)))


def _are_consecutive(texts: list[str]) -> bool:
    if not all(text.isdecimal() and len(text) < 8 for text in texts):
        return False
    return all(int(b) == int(a) + 1 for a, b in itertools.pairwise(texts))


# Labels: the language, the file name and the copy button


_LABELS_MAX, _LABEL_LENGTH_MAX = 4, 120  # labels at one end of a block; characters of a label
_NO_LABEL = "[role=tab], [data-label], [data-lines], label, pre, code, a, " + ", ".join(HEADINGS)
_BLOCKS = ("div", "header", "footer", "figcaption", "p")
# A class that a label may have. `language-js` is none, but `language-label` is.
_LABEL_CLASS = lazy_pattern(
    r"(?i)lang(?!uage-(?!label|name|tag|badge))"
    r"|label|title|file-?_?name|caption|toolbar|header|footer|badge"
)
# A class that only a label has. Highlighters call parts of the code `title`, `label` and `header`.
_SURE_LABEL_CLASS = lazy_pattern(
    r"(?i)(^|\s)(lang(uage)?|file-?_?name|toolbar)($|\s)"
    r"|(code|block|lang|language|file)[-_]*(lang|language|label|title|header|name|tag|badge)($|\s)"
)
# The text of a copy button, at the end of a label: "Copy", "Copy code", "Copied!".
_COPY_TEXT = lazy_pattern(r"(?i)(^| )cop(y|ied)( code| to clipboard)?!?$")
_FILE_NAME = lazy_pattern(r"[\w./@~-]*\.[A-Za-z]\w{0,9}")
_SHORT_NAMES = {"javascript": "js", "typescript": "ts", "python": "py", "bash": "sh", "shell": "sh"}


def _is_redundant_label(node: LexborNode, pre: LexborNode) -> bool:
    """Return whether an element beside a code block is a label that the fence makes needless.

    That is a copy button, a notebook's prompt such as `In [3]:`, or the name of the language.
    """
    if node.tag not in ("div", "span") or len(words(node)) > 30:
        return False
    if node.css_matches(_NO_LABEL):
        return False
    text = " ".join(_label_texts(node))
    is_prompt = re.fullmatch(r"(?i)(in ?|out ?)?\[[\d ]*\] ?:", text)
    return bool(words(node) and (not text or is_prompt or _take_as_language(text, pre)))


def mark_buttons(main: LexborNode) -> None:
    """Mark the elements that hold a button inside a code block, before the buttons are dropped."""
    for holder in main.css("pre :has(> button)"):
        holder.attrs["data-button"] = "yes"


def _move_labels_out(pre: LexborNode) -> None:
    """Remove the labels inside a code block. What its fence cannot say becomes a caption."""
    caption = []
    for is_start in (True, False):
        for _ in range(_LABELS_MAX):
            nodes = _nodes_at_end(pre, is_start)
            if not (label := next((n for n in nodes if _is_label(n, pre, is_start)), None)):
                break
            caption += [part for part in _label_texts(label) if not _take_as_language(part, pre)]
            remove_keeping_anchors(label)
    if caption:
        pre.insert_before(new_element(pre, "p", " ".join(caption)))


def _is_label(node: LexborNode, pre: LexborNode, is_start: bool) -> bool:
    """Return whether an element that holds a code block's first words, or its last, is a label."""
    kind, is_block = attribute(node, "class"), node.tag in _BLOCKS
    rest = next(filter(has_text, siblings(node, "next" if is_start else "prev")), None)
    if rest is None or re.search(r"\btoken\b|hljs-", kind):
        return False
    text, is_beside_code = words(node), rest.is_element_node and _is_all_code(rest)
    if (
        len(text) > _LABEL_LENGTH_MAX
        or not re.search(r"[^\W\d]", text)
        or node.css_matches(code_blocks.LINES)
    ):
        return False
    if node.css_matches("code"):
        return is_block and is_beside_code and bool(_LABEL_CLASS.search(kind))
    if _is_copy_button(node, is_beside_code):
        return True
    if _LABEL_CLASS.search(kind) and (is_block or is_beside_code):
        return True
    if not is_start:
        return False
    if is_block:  # unless each line of the code is such a block
        has_lines = rest.tag not in _BLOCKS or "\n" in rest.text().strip()
        is_header = node.css_matches("[data-button]") or _names_language_or_file(node, pre)
        return (is_beside_code or has_lines) and is_header
    if is_beside_code and _names_language_or_file(node, pre):
        return True
    if not _SURE_LABEL_CLASS.search(kind) or _line_continues(node):
        return False
    # A label is the only one of its kind, unlike the names in a list of files.
    return sum(attribute(each, "class") == kind for each in pre.css("[class]")) == 1


def _is_copy_button(node: LexborNode, is_beside_code: bool) -> bool:
    """Return whether an element at one end of a code block only offers to copy it."""
    names = f"{node.tag} {attribute(node, 'class')} {attribute(node, 'role')}".lower()
    if _label_texts(node) or not re.search("copy|button", names):
        return False
    if node.tag != "span" or is_beside_code or re.search("btn|button", names):
        return True
    # A highlighter may name a span after its command. That is `COPY` or `copy`, and not "Copy".
    return words(node).startswith("Cop")


def _is_all_code(node: LexborNode) -> bool:
    """Return whether all of an element's text lies in a `code` element."""
    return (inner := node.css_first("code")) is not None and words(inner) == words(node)


def _nodes_at_end(pre: LexborNode, is_start: bool) -> Iterator[LexborNode]:
    """Yield the elements around a block's first words, or its last, outermost first."""
    outer = pre
    while (edge := outer.first_child if is_start else outer.last_child) is not None:
        inner = itertools.chain([edge], siblings(edge, "next" if is_start else "prev"))
        if (filled := next(filter(has_text, inner), None)) is None or filled.is_text_node:
            return
        yield (outer := filled)


def _names_language_or_file(node: LexborNode, pre: LexborNode) -> bool:
    """Return whether an element holds only the names of a language or a file."""
    languages = {*code_blocks.LANGUAGES, code_blocks.language(pre)}
    return all(
        part.lower() in languages or _FILE_NAME.fullmatch(part) for part in _label_texts(node)
    )


def _line_continues(node: LexborNode) -> bool:
    """Return whether a line of code goes on after an element, as it does after a path in it."""
    return bool(node.next and re.match(r"[ \t]+\S|[:/]", node.next.text_content or ""))


def _label_texts(label: LexborNode) -> list[str]:
    """Return the texts of a label's elements, without that of its copy button."""
    parts = (" ".join(part.split()) for part in label.text(separator="\n").split("\n"))
    return list(filter(None, (_COPY_TEXT.sub("", part) for part in parts)))


def _take_as_language(text: str, pre: LexborNode) -> bool:
    """Return whether the text names a block's language.

    A block that states no language is given this one.
    """
    name = text.lower()
    if (own := code_blocks.language(pre)) or name not in code_blocks.LANGUAGES:
        return _SHORT_NAMES.get(name, name) == _SHORT_NAMES.get(own, own)
    pre.attrs["data-language"] = name
    return True
