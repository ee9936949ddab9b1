"""The names that a heading, a list item or a table's cell gives its part."""

import re

from docpeek.analysis.identifiers import segments, unnumbered
from docpeek.model import markdown

_WORD = r"(?>\\?\*{0,2}(?:[^\W\d]|\\_))[\w\\]*"
_MARKED = r"[‘'\"]?(?:\*\*(?:\\.|[^*\\])+\*\*|\*?`[^`]+`\*?|\*[\w\\]+\*)[’'\"]?\??"
_TERM = re.compile(rf"({_MARKED}(?:(?:,| or| /| \|)? {_MARKED})*?)(?:$|:| *[-–—:({{<\[\\=])")
_BARE_TERM = re.compile(rf"((?:--?)?{_WORD}(?:[.-]\w+)*\??)(?::| [-–—(]|$)")
_FIELD = re.compile(
    r":(?:param(?:eter)?|arg(?:ument)?|key(?:word)?|[ci]?var|type) (?:[^:]*\s)?([\w*\\]+):"
)
_DOCSTRING_ENTRY = re.compile(rf"({_WORD}(?:, {_WORD})*)(?: ?:(?: |$)| \(.*\):|$)")
_OPTION = re.compile(r"(?<![\w<\[=-])--?(?:\[no-\])?[\w?#][\w.-]*")
_TYPE_ARGUMENTS = re.compile(r"(?<=[\w ])<[^<>]*>")
_AFTER_THE_NAME = re.compile(r"(?<=[\w>?]) ?(?:[(=\[{→]|\??:(?!:))")
_NAME_MAX = 60


def names_of_title(title: str) -> tuple[str, ...]:
    """Of a heading or a cell. The first is the one to show."""
    text = unnumbered(markdown.plain_line(title).strip()).rstrip(":")
    if is_code(title) or text.startswith("-") or re.match(r"[\w.]+ ?\(", text):
        return _declared(text)
    return (text,) if 0 < len(text) <= _NAME_MAX else ()


def is_code(title: str) -> bool:
    return bool(re.fullmatch(r"[*‘]*`.*`[*’]*( \(.*\))?", markdown.unlink(title).strip()))


def names_of_item(text: str, *, is_expected: bool) -> tuple[str, ...]:
    """Of a list item that starts with a term. Where one is expected, it needs no markup."""
    text = markdown.unlink(text[:1000])
    if found := _TERM.match(text):
        terms = map(markdown.plain_line, re.findall(_MARKED, found[1]))
        names = (name for term in terms for name in _declared(term, is_term=True))
        return tuple(dict.fromkeys(names))
    found = _BARE_TERM.match(text)
    is_name = found and (is_expected or re.search(r"^-|_|[a-z][A-Z]", found[1]))
    return _declared(markdown.plain_line(found[1])) if found and is_name else ()


def names_of_entry(text: str, *, is_expected: bool) -> tuple[str, ...]:
    """Of a docstring's line: `:param x:` anywhere, and `x : int` or `x (int):` where expected."""
    found = _FIELD.match(text) or (_DOCSTRING_ENTRY.match(text) if is_expected else None)
    return tuple(re.findall(r"\w+", found[1].replace("\\", ""))) if found else ()


def _declared(code: str, *, is_term: bool = False) -> tuple[str, ...]:
    """The names in `-m <text>`, `width, w`, `def read(n)`, `url?: string` or `IF EXISTS`."""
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
