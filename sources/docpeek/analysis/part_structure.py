"""Finding the parts that a text marks: by headings, labels, list items, fields and table rows."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from docpeek.analysis.identifiers import segments, strip_section_number
from docpeek.model import markdown
from docpeek.model.api import CONSTRUCTORS
from docpeek.model.memo import lazy_pattern
from docpeek.model.query import checkpoint

Kind = Literal["division", "member", "entry", "row"]

_HEADING = lazy_pattern(r"(#{1,6}) (.*)")
_LABEL = lazy_pattern(r"\*\*([^*]{1,60})\*\*:?|([A-Z][a-z]+(?: \w+)?):")
# A label with its text on the same line, as in `**Returns:** a list`
_RUN_IN_LABEL = lazy_pattern(r"\*\*([^*]{1,30})(?::\*\*|\*\*:) \S")
_ITEM = lazy_pattern(r"[-*+] +(.*)")
# The titles above lists of parameters, above other lists, and above columns of names
_OF_ENTRIES = lazy_pattern(
    r"(?i)\b(param(eter)?s?|arg(ument)?s?|kwargs|attributes|options|fields|properties|variables)$"
)
_OF_OUTCOMES = lazy_pattern(r"(?i)(returns?|yields?|raises?|throws|see also|error messages)\b")
_OF_NAMES = lazy_pattern(
    r"(?i)\b(name|option|parameter|argument|field|key|prop(erty)?|method|function|flag|setting)\b"
)
_UNTITLED = " "
_LABEL_LEVEL = 7  # below every heading

# The names in a title or an item
_WORD = r"(?>\\?\*{0,2}(?:[^\W\d]|\\_))[\w\\]*"
_MARKED = r"[‘'\"]?(?:\*\*(?:\\.|[^*\\])+\*\*|\*?`[^`]+`\*?|\*[\w\\]+\*)[’'\"]?\??"
_TERM = lazy_pattern(rf"({_MARKED}(?:(?:,| or| /| \|)? {_MARKED})*?)(?:$|:| *[-–—:({{<\[\\=])")
_BARE_TERM = lazy_pattern(rf"((?:--?)?{_WORD}(?:[.-]\w+)*\??)(?::| [-–—(]|$)")
_FIELD = lazy_pattern(
    r":(?:param(?:eter)?|arg(?:ument)?|key(?:word)?|[ci]?var|type) (?:[^:]*\s)?([\w*\\]+):"
)
_DOCSTRING_ENTRY = lazy_pattern(rf"({_WORD}(?:, {_WORD})*)(?: ?:(?: |$)| \(.*\):|$)")
_OPTION = lazy_pattern(r"(?<![\w<\[=-])--?(?:\[no-\])?[\w?#][\w.-]*")
_TYPE_ARGUMENTS = lazy_pattern(r"(?<=[\w ])<[^<>]*>")
_AFTER_THE_NAME = lazy_pattern(r"(?<=[\w>?]) ?(?:[(=\[{→]|\??:(?!:))")
_NAME_MAX = 60


class Part(NamedTuple):
    """A named range of a text's lines.

    A division has a title in words, a member has a heading in code, and an entry is in a list.
    """

    kind: Kind
    names: tuple[str, ...]
    start: int
    end: int
    owner: str = ""  # the full name of the member or the entry that it is in
    context: tuple[int, ...] = ()  # lines that it needs above it, as a row does its table's head
    division: int | None = None  # the line of the title that it is under

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.names[0]}" if self.owner else self.names[0]


def parts_of(lines: Sequence[str]) -> list[Part]:
    """Return a text's parts in order. They nest, and never overlap."""
    prose = ["" if f else line for line, f in zip(lines, markdown.fences(lines), strict=True)]
    titled = list(_titled(prose))
    titles = _titles_above(titled, len(lines))
    found = sorted([*titled, *_listed(lines, prose, titles), *_rows(prose, titles)], key=_start)
    result: list[Part] = []
    around: list[Part] = []
    for part in found:
        around = [each for each in around if each.end > part.start]
        # What a constructor takes is what its class takes.
        owners = [p for p in around if p.kind != "division" and p.names[0] not in CONSTRUCTORS]
        division = next((p.start for p in reversed(around) if p.kind == "division"), None)
        result.append(part._replace(owner=owners[-1].name if owners else "", division=division))
        around.append(result[-1])
    return result


def _start(part: Part) -> int:
    return part.start


def _titles_above(titled: Sequence[Part], count: int) -> list[str]:
    """Return for each line the last title before it. A title's own line has none."""
    titles = [_UNTITLED] * count
    ordered = sorted(titled, key=_start)
    for part, end in zip(ordered, [*map(_start, ordered), count][1:], strict=True):
        titles[part.start : end] = ["", *[part.names[0]] * (end - part.start - 1)]
    return titles


def _titled(prose: Sequence[str]) -> Iterator[Part]:
    """Yield the parts that start with a heading or a label, the last one first."""
    openers: list[tuple[int, int, list[str]]] = []  # line, level, titles
    for number, line in enumerate(prose):
        if heading := _HEADING.match(line):
            if _is_stacked(prose, number, heading[1]):
                openers[-1][2].append(heading[2])
            else:
                openers.append((number, len(heading[1]), [heading[2]]))
        elif label := _LABEL.fullmatch(line) or _RUN_IN_LABEL.match(line):
            title = label[label.lastindex or 0].rstrip(":")
            if line[0] == "*" or _is_usual(title):
                openers.append((number, _LABEL_LEVEL, [title]))
    ends = [len(prose)] * (_LABEL_LEVEL + 1)  # by level, where the next opener starts
    for start, level, titles in reversed(openers):
        checkpoint()
        names = tuple(dict.fromkeys(n for title in titles for n in _names_of_title(title)))
        if names:
            kind: Kind = "member" if _is_code(titles[0]) else "division"
            yield Part(kind, tuple(sorted(names, key=lambda n: n[:2] != "--")), start, ends[level])
        ends[level:] = [start] * len(ends[level:])


def _is_stacked(prose: Sequence[str], number: int, marks: str) -> bool:
    """Return whether a heading shares its text with the one before, as an option's spellings do."""
    *_, two_up, one_up = "", "", *prose[max(0, number - 2) : number]
    are_options = all(line.startswith(f"{marks} `-") for line in (two_up, prose[number]))
    return one_up.startswith(f"{marks} ") or (are_options and not one_up)


def _is_usual(title: str) -> bool:
    return bool(_OF_ENTRIES.search(title) or _OF_OUTCOMES.match(title) or is_of_examples(title))


def is_of_examples(title: str) -> bool:
    return bool(re.fullmatch(r"(?i)(\w+ )?examples?\b.{0,40}", title))


def _listed(lines: Sequence[str], prose: Sequence[str], titles: Sequence[str]) -> Iterator[Part]:
    """Yield the parts that are items of a list, or entries of a docstring."""
    entry_end = 0
    wrapped = set(range(len(lines))).difference(markdown.paragraph_starts(lines))
    for number, (line, title) in enumerate(zip(prose, titles, strict=True)):
        checkpoint()
        if not (text := line.lstrip()) or not title or _OF_OUTCOMES.match(title):
            continue
        is_expected = bool(_OF_ENTRIES.search(title)) and number >= entry_end
        if item := _ITEM.match(text):
            names = _names_of_item(item[1], is_expected=is_expected)
        else:
            # A docstring's entry follows its title or another entry, and a sentence does not.
            is_next = number == entry_end or "" in titles[max(0, number - 2) : number]
            names = _names_of_entry(text, is_expected=is_expected and is_next)
        if names:
            end = _end_of_block(lines, number, wrapped if item else ())
            entry_end = max(entry_end, end)
            yield Part("entry", names, number, end)


def _end_of_block(lines: Sequence[str], start: int, wrapped: Container[int]) -> int:
    indent = len(lines[start]) - len(lines[start].lstrip())
    later = (number for number in range(start + 1, len(lines)) if number not in wrapped)
    return next((number for number in later if lines[number][: indent + 1].strip()), len(lines))


def _rows(prose: Sequence[str], titles: Sequence[str]) -> Iterator[Part]:
    """Yield the rows of tables that have a name."""
    rule, heads = None, list[str]()
    for number, line in enumerate(prose):
        if not markdown.TABLE_ROW.match(line) or _OF_OUTCOMES.match(titles[number]):
            rule = None
        elif markdown.TABLE_RULE.match(line) and number:
            rule, heads = number, _cells(prose[number - 1])
        elif rule and (names := _names_of_row(_cells(line), heads)):
            yield Part("row", names, number, number + 1, context=(rule - 1, rule))


def _names_of_row(cells: list[str], heads: list[str]) -> tuple[str, ...]:
    """Return the names in a row's first cell, and in any column of names."""
    checkpoint()
    first, second, *_ = *filter(None, cells), "", ""
    if not any(heads) and first.istitle() and _is_code(second):
        first = second  # after its kind, such as "Method"
    naming = [cell for cell, head in zip(cells, heads, strict=False) if _OF_NAMES.search(head)]
    names = (name for cell in [*naming[:2], first] for name in _names_of_title(cell))
    return tuple(dict.fromkeys(n for n in names if n.count(" ") < 4)) if second else ()


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def _names_of_title(title: str) -> tuple[str, ...]:
    """Return the names that a heading or a cell gives. The first is the one to show."""
    text = strip_section_number(markdown.plain_line(title).strip()).rstrip(":")
    if _is_code(title) or text.startswith("-") or re.match(r"[\w.]+ ?\(", text):
        return _declared(text)
    return (text,) if 0 < len(text) <= _NAME_MAX else ()


def _is_code(title: str) -> bool:
    return bool(re.fullmatch(r"[*‘]*`.*`[*’]*( \(.*\))?", markdown.unlink(title).strip()))


def _names_of_item(text: str, *, is_expected: bool) -> tuple[str, ...]:
    """Return the names with which a list item starts. Where one is expected, it needs no markup."""
    text = markdown.unlink(text[:1000])
    if found := _TERM.match(text):
        terms = map(markdown.plain_line, re.findall(_MARKED, found[1]))
        names = (name for term in terms for name in _declared(term, is_term=True))
        return tuple(dict.fromkeys(names))
    found = _BARE_TERM.match(text)
    is_name = found and (is_expected or re.search(r"^-|_|[a-z][A-Z]", found[1]))
    return _declared(markdown.plain_line(found[1])) if found and is_name else ()


def _names_of_entry(text: str, *, is_expected: bool) -> tuple[str, ...]:
    """Return the names in `:param x:`, and where one is expected, in `x : int` or `x (int):`."""
    found = _FIELD.match(text) or (_DOCSTRING_ENTRY.match(text) if is_expected else None)
    return tuple(re.findall(r"\w+", found[1].replace("\\", ""))) if found else ()


def _declared(code: str, *, is_term: bool = False) -> tuple[str, ...]:
    """Return the names in `-m <text>`, `width, w`, `def read(n)`, `url?: string` or `IF EXISTS`."""
    code = code.strip("‘’'\" ")[:1000]
    if re.fullmatch(r"\w+(\[\w*\])+", code):  # a key of a query string
        return (code,)
    if options := code.startswith("-") and _OPTION.findall(code):
        forms = (each.replace("[no-]", form) for each in options for form in ("", "no-"))
        return tuple(dict.fromkeys(sorted(forms, key=lambda option: not option.startswith("--"))))
    head = _AFTER_THE_NAME.split(_TYPE_ARGUMENTS.sub("", code))[0]
    names = []
    for words in filter(None, map(str.split, head.split(", "))):
        if " ".join(words).isupper() or (is_term and head == code and words[0][0].isupper()):
            names.append(" ".join(words))
            continue
        word = words[0] if words[-1].isupper() and head == code else words[-1]
        word = word.lstrip("*&").removesuffix("?") or word
        names += [segments(word)[-1], word] if head != code else [word]
    return tuple(
        name for name in dict.fromkeys(names) if len(name) <= _NAME_MAX and name.strip("/*")
    )
