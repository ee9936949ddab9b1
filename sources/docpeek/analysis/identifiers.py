"""Normalizes the names of objects, and measures how well a search term matches one."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from docpeek.model.entries import SiteEntry, precedence
from docpeek.model.memo import lazy_pattern
from docpeek.model.roles import CALLABLE_ROLES, Language

# Thresholds of `name_similarity`:
QUALIFIED = 0.78  # from here up, every part of the term is in the name
PLAUSIBLE = 0.6  # below it, the name is not taken for a match
# Penalties of `entry_similarity`:
_INTERNAL_PENALTY = 0.055  # puts an internal name after a public one, even one in another case
_OVERLOAD_PENALTY = 0.04  # more than a longer text can make up for in scoring
_MODULE_PENALTY = 0.06  # whoever writes `Flask` means the class sooner than the module `flask`
_COMMAND_WORDS_MAX = 4  # of a command with its option

# Between a name's parts, as people type them in any language
_SEPARATOR = lazy_pattern(r"::|[.:#/]")
# A name, as group 1, in what people and headings put around it: `f()`, "println!", "19.4. Memory"
_DECORATED = lazy_pattern(
    r"""[\s`'"@.$<{]*(?:\d+(?:\.\d+)*\.\s+)?(.+?)!?\s?(?:\(.*\))?[`'">}]*""", re.S
)
_DECORATION = lazy_pattern(r"""[\s`'"@(!<$]|^\.""")  # a quick test for whether there may be any
_SECTION_NUMBER = lazy_pattern(r"(\d+|[A-Z])(\.\d+)*(\.|(?<=\d)) (?=\S)")
_GENERICS = lazy_pattern(r"(?<=\w)(?:::)?<[^<>]*>(?=::)")  # the `<T>` of `Vec<T>::new`
_ACCENT = lazy_pattern("(?<=[a-z])[\u0300-\u036f]+")  # combining marks on a Latin letter


def fold(text: str) -> str:
    """Return the text in lower case, without the accents of Latin letters."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def fold_identifier(text: str) -> str:
    """Return the text without case, spaces, `_` and `-`, so that `read_csv` equals `ReadCSV`."""
    folded = fold(text)
    return "".join(folded.replace("_", "").replace("-", "").split()) or folded.strip()


def strip_decoration(name: str) -> str:
    """Return the name without quotes, sigils, arguments or a section number: `@f(x)` gives `f`."""
    if len(name) > 300 or not _DECORATION.search(name):
        return name
    match = _DECORATED.fullmatch(_GENERICS.sub("", name.strip()))
    return match[1] if match else name


def strip_section_number(title: str) -> str:
    """Return a heading without its leading number, such as "3.2" or "A."."""
    return title[number.end() :] if (number := _SECTION_NUMBER.match(title)) else title


def normalize_separators(name: str, language: Language) -> str:
    """Return the name with a dot for each separator, such as `->`, that `segments` lacks."""
    for separator in language.separators:
        if separator in name and not _SEPARATOR.fullmatch(separator):
            name = name.replace(separator, ".")
    return name


def segments(name: str) -> list[str]:
    """Return the parts of a qualified name, outermost first. A phrase with spaces is one part."""
    return [name] if " " in name else list(filter(None, _SEPARATOR.split(name))) or [name]


@functools.lru_cache(maxsize=4096)  # indexing asks twice for each, and headings repeat
def lookup_key(name: str) -> str:
    """Return the key under which a name is looked up: `os.get_cwd()` gives `getcwd`."""
    last = name.rpartition(".")[2]
    if last.isidentifier() and " " not in name:  # most names, and eight times as fast
        return (last.isascii() and last.replace("_", "").lower()) or fold_identifier(last)
    return fold_identifier(segments(strip_decoration(name))[-1])


def is_private(name: str) -> bool:
    """Return whether a part of the dotted name starts with exactly one underscore."""
    return "_" in name and bool(re.search(r"(^|\.)_[^_]", name))


def looks_like_code(term: str) -> bool:
    """Return whether the term is one name as code has it: `a.b`, `a_b`, `aB`, `f()` or `--x`."""
    return " " not in strip_decoration(term) and bool(
        re.search(r"\w[.:_]|\w#\w|_\w|\(|[a-z][A-Z]|^[-\\]|`|\w!$", term)
    )


def is_command(term: str) -> bool:
    """Return whether the term is a command's few words and then some code: `git rebase --onto`."""
    *command, last = term.split() or [""]
    return 0 < len(command) < _COMMAND_WORDS_MAX and looks_like_code(last)


def is_import_alias(short: str, full: str) -> bool:
    """Return whether `short` could be an import alias of `full`, as `pd` is of `pandas`.

    A name that has lost only a letter or two is a typo, and no alias.
    """
    is_short = 2 <= len(short) <= min(4, len(full) / 2)
    return is_short and fold(short[0]) == fold(full[0]) and _abbreviates(short, full)


def name_similarity(term: str, name: str, language: Language) -> float:
    """Return how well the term matches the name: 1 if exactly, about 0.65 at worst, 0 if not.

    The last parts of the two must agree. The score then depends on how their qualifiers do.
    """
    if term == name:
        return 1.0
    term, name = (strip_decoration(normalize_separators(text, language)) for text in (term, name))
    if fold_identifier(term) == fold_identifier(name):
        # `Regex::captures` is a method's name sooner than that of the struct `regex::Captures`.
        respelt = sum(a != b for a, b in zip(segments(term), segments(name), strict=False))
        return (0.93 if respelt > 1 else 0.99) - _spelling_penalty(term, name)
    *qualifiers, last = segments(name)
    is_phrase = " " in term
    if is_phrase and fold_identifier(term) == fold_identifier(last):  # "read csv"
        return 0.8
    typed_parts = [part for word in term.split() for part in segments(word)]
    if not typed_parts or fold_identifier(typed_parts[-1]) != fold_identifier(last):
        return 0.0
    penalty, typed = _spelling_penalty(typed_parts[-1], last), typed_parts[:-1]
    innermost = qualifiers[len(qualifiers) - len(typed) :]
    if list(map(fold_identifier, typed)) == list(map(fold_identifier, innermost)):
        return 0.92 - penalty - sum(map(_spelling_penalty, typed, innermost)) / 2
    if _is_subsequence(map(fold_identifier, typed), map(fold_identifier, qualifiers)):
        return 0.86 - penalty
    if is_phrase:
        return 0.0
    # The qualifier may be an import alias (pd, df) or a variable (app).
    abbreviated = sum(any(_abbreviates(a, b) for b in qualifiers) for a in typed) / len(typed)
    abbreviates_owner = bool(qualifiers) and _abbreviates(typed[-1], qualifiers[-1])
    return 0.68 + 0.06 * abbreviated + 0.03 * abbreviates_owner - penalty


def entry_similarity(term: str, entry: SiteEntry, language: Language) -> float:
    """Return the entry's `name_similarity`, lowered for kinds of entry that are seldom meant."""
    by_name = name_similarity(term, entry.name, language)
    if entry.is_parameter:  # it points at its function, which has an entry of its own
        return by_name * 0.7
    if entry.is_heading:  # it yields to an object of the same name, even to one in a module
        best = max(by_name, name_similarity(term, entry.title, language) if entry.title else 0.0)
        return best - 0.15 if best > 0.9 else 0.0
    penalty = 0.002 * precedence(entry) + _INTERNAL_PENALTY * (entry.is_internal and by_name < 1)
    penalty += _MODULE_PENALTY * (entry.kind == "module" and term != entry.name == term.lower())
    return by_name - penalty - _overload_penalty(term, entry) if by_name else 0.0


def _spelling_penalty(typed: str, actual: str) -> float:
    """Return a small penalty if the two differ in case, and a larger one if in more than that."""
    return 0.0 if typed == actual else 0.025 if fold(typed) == fold(actual) else 0.05


def _is_subsequence(items: Iterable[str], sequence: Iterable[str]) -> bool:
    remaining = iter(sequence)
    return all(item in remaining for item in items)


def _abbreviates(short: str, full: str) -> bool:
    """Return whether `short` is inside `full`, or is its first letter and some later ones."""
    short, full = fold_identifier(short), fold_identifier(full)
    return short in full or (short[:1] == full[:1] and _is_subsequence(short, full))


def _overload_penalty(term: str, entry: SiteEntry) -> float:
    """Return a penalty if the term's form suggests another entry of the same name.

    Such entries differ in a final `!`, in being callable, or in the parameters in their titles.
    """
    is_call = "(" in term
    penalty = _OVERLOAD_PENALTY * (entry.name.endswith("!") != term.endswith("!"))
    penalty += _OVERLOAD_PENALTY * (entry.role == "constructor" and not is_call)  # means the class
    is_callable = entry.role.endswith((*CALLABLE_ROLES, "constructor", "class"))
    penalty += 2 * _OVERLOAD_PENALTY * (is_call and not is_callable)
    if not (is_call and "(" in entry.title):
        return penalty
    typed, actual = _parameter_words(term), _parameter_words(entry.title)
    if len(typed) != len(actual):
        return penalty + _OVERLOAD_PENALTY
    return penalty + _OVERLOAD_PENALTY / 2 * any(map(set.isdisjoint, typed, actual))


def _parameter_words(call: str) -> list[set[str]]:
    """Return the words of each parameter of a call, without type arguments in angle brackets."""
    inside = re.sub(r"<[^()]*>", "", call.partition("(")[2].rpartition(")")[0])
    return [set(re.findall(r"\w+", part)) for part in inside.split(",") if part.strip()]
