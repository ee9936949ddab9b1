"""How surely an entry of a changelog is about a name, and whether it tells of a change."""

import functools
import re
from typing import NamedTuple

# How sure a mention is
_PLAIN, CODE, DISTINCT, _QUALIFIED = 1, 2, 3, 4
_CHANGES = r"remov|deprecat|renam|replac|drop|delet|no longer|moved|breaking|incompatib|must now"
_CHANGE = re.compile(
    rf"(?i)\b({_CHANGES}|now (require|raise|throw|take|need)|keyword.only|instead)"
)
_ADVICE = re.compile(
    r"(?i)\b(use|instead|replac\w+|renamed?|in favou?r of|moved to|migrat\w+)\b|→|->"
)
_SEPARATORS = r"::|[.#/]"


class Subject(NamedTuple):
    """An object, or one of its parameters."""

    name: str  # in full
    keyword: str = ""

    @property
    def word(self) -> str:
        """What any text about it must have."""
        return self.keyword or _parts_of(self.name)[-1]


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


def gives_advice(text: str) -> bool:
    """Return whether an entry seems to say what to write instead."""
    return bool(_ADVICE.search(text))


def sureness(subject: Subject, entry: str, context: str) -> int:
    """Return how surely an entry names a subject; 0 if it does not. `context` is its headings."""
    parts, word = _parts_of(subject.name), subject.word
    if word not in entry:
        return 0
    # What a module holds goes by its own name, and a member or a parameter needs its owner's.
    owner = parts if subject.keyword else parts[:-1]
    is_alone = not (subject.keyword or "".join(owner[-1:])[:1].isupper())
    has_owner = is_alone or sureness(Subject(".".join(owner)), f"{context} {entry}", "")
    pattern = rf"(?:(?P<before>\w+)(?:\(\))?(?:{_SEPARATORS})|(?<![\w-])){re.escape(word)}(?![\w-])"
    best = 0
    for found in re.finditer(pattern, entry):
        start, before = found.start(), found["before"]
        is_code = entry.count("`", 0, start) % 2 or entry.startswith(("(", "="), found.end())
        is_distinct = bool(re.search(r"[a-z\d][A-Z_]|[A-Z]{2}[a-z_]", word))
        if before and before[0].isupper() and before not in parts:  # another type's
            level = 0
        elif before in parts or ((is_code or is_distinct or before) and has_owner):
            level = _QUALIFIED
        elif is_distinct:
            level = DISTINCT
        elif is_code or before or re.search(rf"(?i)({_CHANGES})\w* (the )?$", entry[:start][-30:]):
            level = CODE
        else:
            level = _PLAIN
        best = max(best, level)
    return best


@functools.lru_cache(maxsize=4096)
def _parts_of(name: str) -> list[str]:
    parts = [part for part in re.split(_SEPARATORS, name.partition("(")[0]) if part]
    return [part for part in parts if part not in ("__init__", "constructor", "default")] or [name]
