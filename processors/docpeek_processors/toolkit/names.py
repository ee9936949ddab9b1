"""Finds the names of options, settings and functions in the terms that introduce them."""

import re

from docpeek.plugin import lazy_pattern

# Each option in `-q, --[no-]quiet`: its dashes, its negation and its word
_OPTION = lazy_pattern(r"(?:^|[,|/] ?| or )(--?)(\[no-\])?([\w?@#][\w+-]*(?:\.[\w-]+)*)")
_PART = r"(?:[\w*-]+|<[\w-]+>)"
# A name, such as `max_size`, `$HOME`, `std::vector`, `remote.<name>.url` or `empty?`
_TOKEN = rf"[@$%.\\]?[^\W\d][\w-]*(?:(?:\.|::){_PART})*[?!]?"
# A name at the start, and the rest
_LEADING = lazy_pattern(rf"({_TOKEN})(?=$|[\s(=\[<,;:])(.*)", re.S)
# A function's signature, as in `char *strdup(const char *s)` or `y = sin(x)`
_CALL = lazy_pattern(rf"(?:.{{0,80}}?(?:= ?|\w [*&]*))??({_TOKEN})\(.*\)[^.]{{0,80}}", re.S)
# What no ordinary word has: an underscore, a scope, camel case, a sigil, or only capitals
_CODE_LIKE = lazy_pattern(
    r"_|\w\w(\.|::)[\w<*]{2}|\w\.<|[a-z\d][A-Z]|^[@$%\\]\w|^[A-Z][A-Z\d]{2,}$"
)
# Three lower-case words in a row, or a question
_SENTENCE = lazy_pattern(r"(^|\s)([a-z]+ ){2}[a-z]+|\?$")
# What may follow a name that stands alone: nothing, `(x)`, `=VALUE`, a colon and the like
_ARGUMENTS = lazy_pattern(r"(\s?[(=\[<,;].*|:)?", re.S)
_TEXT_MAX = 400


def is_code_like(word: str) -> bool:
    """Return whether a word could be nothing but a name in code."""
    is_version = re.fullmatch(r"v\d[\d.x]*", word)
    return bool(re.fullmatch(_TOKEN, word) and _CODE_LIKE.search(word) and not is_version)


def names_in(text: str, marked: str = "") -> list[str]:
    """Return the names that a term defines, the main one first.

    `marked` is the part of the term that the page sets as a name, as with `<code>`.
    """
    if len(text) > _TEXT_MAX:
        return []
    text = re.sub("‘([^‘’]*)’", r"\1", text)  # as Texinfo sets what is to be typed
    if text.startswith("-"):
        return _options(text)
    if re.fullmatch(_TOKEN, marked) and re.search(rf"{re.escape(marked)} ?\(", text):
        return [marked]
    if leading := _LEADING.fullmatch(text):
        word, rest = leading.groups()
        is_alone = _ARGUMENTS.fullmatch(rest)
        is_keyword = word.isupper() and word.isalpha()  # as a statement's first word is
        if is_code_like(word) and (is_alone or not (is_keyword or _SENTENCE.search(rest))):
            others = re.findall(rf"^(?:, {_TOKEN})+$", rest)
            return [word, *"".join(others).split(", ")[1:]]
        if word == marked and is_alone:
            return [word]
    call = _CALL.fullmatch(text)
    return [call[1]] if call and not _SENTENCE.search(text.partition("(")[0]) else []


def role_of(name: str, text: str) -> str:
    """Return the likely role of a name, given the term that defines it."""
    if name.startswith("-"):
        return "option"
    if re.search(rf"{re.escape(name)}\(\d\w*\)$", text):
        return "command"
    # After a space, brackets may as well hold a setting's type or its default.
    if re.search(rf"{re.escape(name)}(\(| \((\)| |\w+,|.*\) *(→|->|returns)))", text):
        return "function"
    return "setting" if re.fullmatch(r"[a-z]\w*\..+", name) else "definition"


def _options(text: str) -> list[str]:
    """Return the command-line options in a term, the long ones first."""
    names = []
    for dashes, negation, word in _OPTION.findall(text):
        names += [dashes + word, *([f"{dashes}no-{word}"] if negation else [])]
    return sorted(names, key=lambda name: not name.startswith("--"))
