"""How surely an entry of a changelog is about a name, and whether it tells of its change."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from docpeek.model import markdown
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import split_sentences

# How sure a mention is
_PLAIN, CODE, _DISTINCT, _QUALIFIED = 1, 2, 3, 4
_CHANGES = r"remov|deprecat|renam|replac|drop|delet|no longer|moved|breaking|incompatib|must now"
_CHANGE = lazy_pattern(
    rf"(?i)\b({_CHANGES}|now (require|raise|throw|take|need)|keyword.only|instead)"
)
_CHANGED = lazy_pattern(rf"(?i)({_CHANGES})\w* (the )?$")  # before a name, as in "Removed soak"
_ADVICE = lazy_pattern(
    r"(?i)\b(use|instead|replac\w+|renamed?|in favou?r of|moved to|equivalents?)\b"
)
_DEPRECATION = lazy_pattern("(?i)deprecat")
_FIX = lazy_pattern(r"(?i)\b(fix|bug|typo|regression|perf)")
_ARGUMENT = lazy_pattern(r"(?i)\b(arg(ument)?|param(eter)?|keyword|kwarg|option)s?\b")
_SEPARATORS = r"::|[.#/]"
_INNER = lazy_pattern(r"\n(?= {1,4}[-*+] |\|)")  # before a nested item or a table's row

Age = Literal["recent", "past", "unknown"]  # of an entry, beside the version that the project has


class Subject(NamedTuple):
    """An object, or one of its parameters."""

    name: str  # in full
    keyword: str = ""
    is_call: bool = False  # whether what has changed is its arguments

    @property
    def home(self) -> str:
        """The full name of its module or its type."""
        return ".".join(_parts_of(self.name)[:-1])

    @property
    def words(self) -> list[str]:
        """The words of which any text about it has one."""
        return list(filter(None, [self.keyword, _parts_of(self.name)[-1], self.home]))


def tells_of_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


def gives_advice(text: str) -> bool:
    """Return whether a text seems to say what to write instead."""
    return bool(_ADVICE.search(text))


def narrowed(entry: str, is_wanted: Callable[[str], object]) -> str:
    """Return an entry with only the wanted ones of its nested items or its table's rows."""
    head, *inner = _INNER.split(entry)
    rule = inner[:1] if head.startswith("|") else []
    kept = [each for each in inner if is_wanted(each)]
    return "\n".join([head, *rule, *kept]) if kept and not is_wanted(head) else entry


def merit(subject: Subject, entry: str, heading: str, age: Age) -> int:
    """Return how well an entry explains what became of a subject; 0 if it may be about another.

    In a recent version, in which the subject is known to have changed, less will do. Of a past
    one, only a deprecation counts. A guide's heading is judged as its own entry.
    """
    lines, is_recent, best = entry.split("\n"), age == "recent", 0
    tells = _DEPRECATION.search if age == "past" else _CHANGE.search
    is_framed = (
        tells(heading) or (lines[1:] and tells(lines[0])) or (entry == heading and age != "past")
    )
    for sentence, is_code in _sentences(lines):
        is_told = bool(tells(sentence))
        sure = sureness(subject, sentence, f"{heading} {entry if subject.keyword else lines[0]}")
        # Many objects have a parameter of that name, and much is said of one that is still there.
        if subject.is_call and not (subject.keyword and sure == _QUALIFIED):
            alone = re.sub(r"\w+\.(?=\w)", "", sentence)  # `Pool.fill` is not about calling `Pool`
            of_owner = min(
                sureness(Subject(subject.name), each, f"{heading} {sentence}")
                for each in (sentence, alone)
            )
            is_owner = is_recent and of_owner >= (CODE if entry == heading else _QUALIFIED)
            is_argument = _ARGUMENT.search(sentence) or f"`{subject.keyword}=" in sentence
            sure = max(sure, CODE * is_owner) if is_told and is_argument else 0
        if sure >= (_DISTINCT if age == "unknown" else CODE):
            if is_told or (is_framed and not is_code):
                best = max(best, 1 + sure + is_told + 2 * gives_advice(entry))
            elif is_recent and sure == _QUALIFIED and not (is_code or _FIX.search(heading + entry)):
                best = max(best, 1)
        elif is_recent and is_told and not subject.is_call and subject.home:
            # What is said of a whole module or class holds for its members.
            best = max(
                best, bool(re.search(rf"`{re.escape(subject.home)}` (module|class)", sentence))
            )
    return best


def _sentences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each sentence and each line of code, and whether it is code."""
    lines = markdown.unwrapped(lines)
    for line, fence in zip(lines, markdown.fences(lines), strict=True):
        is_whole = fence or line.startswith("|")
        yield from ((each, bool(fence)) for each in ([line] if is_whole else split_sentences(line)))


def sureness(subject: Subject, text: str, context: str) -> int:
    """Return how surely a text names a subject; 0 if it does not. `context` may name its owner."""
    parts, word = _parts_of(subject.name), subject.words[0]
    if word not in text:
        return 0
    # What a module holds goes by its own name, and a member or a parameter needs its owner's.
    owner = parts if subject.keyword else parts[:-1]
    is_alone = not (subject.keyword or "".join(owner[-1:])[:1].isupper())
    has_owner = is_alone or sureness(Subject(".".join(owner)), f"{context} {text}", "")
    pattern = rf"(?:(?P<before>\w+)(?:\(\))?(?:{_SEPARATORS})|(?<![\w-])){re.escape(word)}(?![\w-])"
    is_distinct, best = bool(re.search(r"[a-z\d][A-Z_]|[A-Z]{2}", word)), 0
    for found in re.finditer(pattern, text):
        start, before = found.start(), found["before"]
        is_code = text.count("`", 0, start) % 2 or text.startswith(("(", "="), found.end())
        if before and before[0].isupper() and before not in parts:  # another type's
            level = 0
        elif before in parts or ((is_code or is_distinct or before) and has_owner):
            level = _QUALIFIED
        elif is_distinct:
            level = _DISTINCT
        elif is_code or before or (is_alone and _CHANGED.search(text[:start][-30:])):
            level = CODE
        else:
            level = _PLAIN
        best = max(best, level)
    return best


@functools.lru_cache(maxsize=4096)
def _parts_of(name: str) -> list[str]:
    parts = [part for part in re.split(_SEPARATORS, name.partition("(")[0]) if part]
    return [part for part in parts if part not in ("__init__", "constructor", "default")] or [name]
