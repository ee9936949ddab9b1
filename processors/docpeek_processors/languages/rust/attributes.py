"""Reading an item's attributes: its conditions, its documentation and its deprecation."""

import functools
import platform
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from docpeek.plugin import lazy_pattern
from docpeek_processors.languages.rust.macros import Token, tokens_of

INCLUDE = "\0"  # in a doc comment, starts a line with the path of a file that belongs there
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "0": ""}
_SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_FAMILY = "windows" if _SYSTEM == "windows" else "unix"
_PROCESSOR = {"amd64": "x86_64", "arm64": "aarch64"}
# These attributes make no items. A tool's have `::` in their names, as a macro's may.
_INERT = lazy_pattern(
    r"(cfg|doc|allow|warn|deny|forbid|expect|must_use|inline|cold|repr|non_exhaustive|deprecated"
    r"|path|macro_\w+|track_caller|no_\w+|link\w*|export_name|used|unsafe|target_feature|test|derive"
    r"|proc_macro\w*|(un)?stable|rustc_\w+|lang|rustfmt|clippy|diagnostic|automatically_derived"
    r"|feature|recursion_limit|crate_\w+)\b"
)


def in_force(attribute: str) -> Iterator[str]:
    """Yield an attribute, or those that a `cfg_attr` gives where its condition holds."""
    if not attribute.startswith("cfg_attr"):
        yield attribute
        return
    condition, *given = arguments_of(attribute) or [""]
    yield from (each for inner in given if holds(condition) for each in in_force(inner))


@functools.lru_cache(maxsize=4096)
def arguments_of(call: str) -> tuple[str, ...]:
    """Return what stands between the commas of `name(a, b)`."""
    inner = next((token.inner for token in tokens_of(call) if token.text == "("), ())
    groups: list[list[Token]] = [[]]
    for token in inner:
        groups.append([]) if token.text == "," else groups[-1].append(token)
    return tuple(" ".join(call[each[0].start : each[-1].end].split()) for each in groups if each)


def named(attributes: Iterable[str], name: str) -> list[str]:
    """Return the arguments of all attributes with a name, as of `derive(Clone, Debug)`."""
    return [a for each in attributes if re.match(rf"{name}\s*\(", each) for a in arguments_of(each)]


def value_of(settings: Iterable[str], name: str) -> str:
    """Return the text of the first `name = "text"`, or else ""."""
    return next((text_in(each) for each in settings if re.match(rf"{name}\s*=", each)), "")


def text_in(attribute: str) -> str:
    """Return the value of `name = ...`, with what `concat!` and `stringify!` make."""
    return _text(tokens_of(attribute)[2:], attribute)


def _text(tokens: Sequence[Token], code: str) -> str:
    texts = []
    for at, token in enumerate(tokens):
        macro = tokens[at - 2].text if at > 1 else ""
        if raw := re.fullmatch(r'(?s)r(#*)"(.*)"\1', token.text):
            texts.append(raw[2])
        elif token.text[0] == '"':
            unbroken = re.sub(r"\\\n\s*", "", token.text[1:-1])
            texts.append(re.sub(r"\\(.)", lambda each: _ESCAPES.get(each[1], each[1]), unbroken))
        elif token.text[0].isdigit():
            texts.append(token.text)
        elif macro == "stringify":
            texts.append(code[token.start + 1 : token.end - 1].strip())
        elif token.inner and macro in ("concat", "include_str"):
            texts.append(INCLUDE * (macro == "include_str") + _text(token.inner, code))
    return "".join(texts)


def deprecation_in(attributes: Sequence[str]) -> str | None:
    """Return the message of `#[deprecated]`, if that is among the attributes."""
    if not any(re.match(r"deprecated\b", each) for each in attributes):
        return None
    settings = named(attributes, "deprecated")
    note = value_of(attributes, "deprecated") or value_of(settings, "note")
    since = value_of(settings, "since")
    return f"Since version {since}. {note}".strip() if since[:1].isdigit() else note


def may_make_items(attribute: str) -> bool:
    """Return whether an attribute is, or belongs to, a procedural macro."""
    return not _INERT.match(attribute)


@functools.lru_cache(maxsize=4096)
def conditions_in(attributes: tuple[str, ...]) -> tuple[str, ...]:
    """Return the conditions that must all hold for an item to be compiled."""
    conditions = named(attributes, "cfg")
    while whole := next((each for each in conditions if re.match(r"all ?\(", each)), ""):
        conditions[(at := conditions.index(whole)) : at + 1] = arguments_of(whole)
    return tuple(conditions)


@functools.lru_cache(maxsize=4096)
def holds(condition: str) -> bool:
    """Return whether a build for this machine, with all features, meets a condition."""
    name = re.split(r"[ =(]", condition)[0]
    if name in ("all", "any", "not"):
        values = list(map(holds, arguments_of(condition)))
        return any(values) if name == "any" else all(values) == (name == "all")
    machine = platform.machine().lower()
    facts = {
        "target_os": _SYSTEM,
        "target_family": _FAMILY,
        "target_arch": _PROCESSOR.get(machine, machine),
        "target_endian": sys.byteorder,
        "target_pointer_width": "64",
        "target_env": "gnu",
    }
    is_given = name in ("feature", "target_has_atomic", "doc", "docsrs", _FAMILY)
    return is_given or facts.get(name) == text_in(condition)


def is_for_tests(conditions: Iterable[str]) -> bool:
    return any(each in ("test", "doctest") for each in conditions)


def requirement(conditions: Iterable[str]) -> str:
    """Return the sentences that say which features and which builds have an item."""
    features, others = list[str](), list[str]()
    for each in dict.fromkeys(conditions):
        if re.match(r"feature ?=", each):
            features.append(f"`{text_in(each)}`")
        elif not (each.startswith("not") and holds(each)):  # as `not(test)`, which is no news
            others.append(f"`{each}`")
    needs = f"Needs the feature{'s' * bool(features[1:])} {' and '.join(features)}."
    builds = f"Only in builds with {' and '.join(others)}."
    return " ".join([needs] * bool(features) + [builds] * bool(others))
