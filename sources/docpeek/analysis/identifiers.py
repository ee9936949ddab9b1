"""How names are taken apart and compared."""

import re
import unicodedata

from docpeek.model.roles import Language

_SEPARATOR = re.compile(r"::|[.:#/]")  # as people type them, whatever the language
# Decoration that people and headings put around a name: `f()`, "println!", "19.4. Memory".
_DECORATED = re.compile(
    r"""[\s`'"@.$<{]*(?:\d+(?:\.\d+)*\.\s+)?(.+?)!?\s?(?:\(.*\))?[`'">}]*""", re.S
)
_DECORATION = re.compile(r"""[\s`'"@(!<$]|^\.""")
_GENERICS = re.compile(r"(?<=\w)(?:::)?<[^<>]*>(?=::)")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")


def fold(text: str) -> str:
    """Lower case, without the accents of Latin letters."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def squash(text: str) -> str:
    """What `read_csv`, `ReadCSV` and `read csv` have in common."""
    folded = fold(text)
    return "".join(folded.replace("_", "").replace("-", "").split()) or folded.strip()


def undecorated(name: str) -> str:
    if len(name) > 300 or not _DECORATION.search(name):
        return name
    match = _DECORATED.fullmatch(_GENERICS.sub("", name.strip()))
    return match[1] if match else name


def unnumbered(title: str) -> str:
    """A heading without the number of its section."""
    return re.sub(r"^(\d+|[A-Z])(\.\d+)*(\.|(?<=\d)) (?=\S)", "", title)


def respelt(name: str, language: Language) -> str:
    """The name with a dot for each of the language's separators that `segments` does not know."""
    for separator in language.separators:
        if separator in name and not _SEPARATOR.fullmatch(separator):
            name = name.replace(separator, ".")
    return name


def segments(name: str) -> list[str]:
    """The parts of a qualified name. A phrase is one part."""
    return [name] if " " in name else list(filter(None, _SEPARATOR.split(name))) or [name]


def key_of(name: str) -> str:
    """What a name is looked up by: its last part, squashed."""
    last = name.rpartition(".")[2]
    if last.isidentifier() and " " not in name:  # most names, and much faster
        return (last.isascii() and last.replace("_", "").lower()) or squash(last)
    return squash(segments(undecorated(name))[-1])


def is_private(name: str) -> bool:
    return "_" in name and bool(re.search(r"(^|\.)_[^_]", name))


def looks_like_code(term: str) -> bool:
    return " " not in undecorated(term) and bool(
        re.search(r"\w[.:_]|\w#\w|_\w|\(|[a-z][A-Z]|^[-\\]|`", term)
    )
