"""How two signatures differ for a caller. A mere change of spelling is no difference."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from docpeek.analysis.signatures import (
    Call,
    Parameter,
    calls_in,
    declared_type,
    first_form,
    split,
)
from docpeek.model.text import one_line, shorten

# From what breaks a call to what seldom does
KINDS = (
    "removed",
    "required",
    "usage",
    "keyword-only",
    "positional-only",
    "position",
    "deprecated",
    "default",
    "added",
    "type",
    "returns",
    "renamed",
    "signature",
)
_WIDTH = 120
_DEPTH_MAX = 20  # of a type; what lies deeper is compared as it is written
_UNSTATED = re.compile(r"\.\.\.|…|<.*>")  # a stub's default, or an object's repr
_GENERIC = re.compile(r"(\w+)\[(.*)\]")
_BUILT_IN = {"List", "Dict", "Set", "FrozenSet", "Tuple", "Type"}


@dataclass(frozen=True)
class Alteration:
    """One difference, of a parameter or of the whole. `kind` is one of `KINDS`."""

    kind: str
    parameter: str | None = None
    old: str | None = None
    new: str | None = None


def alterations(
    old: str, new: str, roles: tuple[str, str] = ("", ""), *, has_keywords: bool
) -> list[Alteration]:
    """`has_keywords` is whether the language lets a call name its arguments."""
    if not (old and new) or old == new:
        return []
    before, after = calls_in(old), calls_in(new)
    if before and after:
        renamed = _renamings(before, after, has_keywords)
        found = _of_parameters(before, after, renamed)
        is_awaited = [all("async " in call.head for call in calls) for calls in (before, after)]
        usage = [_whole("usage", old, new)] * (is_awaited[0] != is_awaited[1])
        return [*usage, *found, *_of_order(before, after), *_of_results(before, after)]
    if (had := declared_type(old)) and (has := declared_type(new)) and not (before or after):
        return list(_of_types("type", None, had, has)) or list(_of_values(old, new))
    if roles in (("method", "property"), ("property", "method")) and has_keywords:
        return [_whole("usage", old, new)]
    if _plain(old) == _plain(new) or _is_only_a_name(old) or _is_only_a_name(new):
        return []
    return [_whole("signature", old, new)]


def _whole(kind: str, old: str, new: str) -> Alteration:
    return Alteration(kind, None, first_form(old, _WIDTH), first_form(new, _WIDTH))


def _renamings(old: Sequence[Call], new: Sequence[Call], has_keywords: bool) -> dict[str, str]:
    """Where no call can name a parameter, the one in its place is the same."""
    had, has = ({p.name for call in calls for p in call.parameters} for calls in (old, new))
    longest = (max((call.parameters for call in calls), key=len) for calls in (old, new))
    return {
        one.name: other.name
        for one, other in zip(*longest, strict=False)
        if one.name not in has and other.name not in had and one.stars == other.stars == ""
        if not has_keywords or _is_nameless(one)
    }


def _of_parameters(
    old: Sequence[Call], new: Sequence[Call], renamed: Mapping[str, str]
) -> Iterator[Alteration]:
    before = {renamed.get(key, key): forms for key, forms in _declarations(old).items()}
    after = _declarations(new)
    for key, forms in before.items():
        if key not in after:
            if not _is_of_one_overload(forms, old):
                yield Alteration("removed", forms[0].stars + forms[0].name, _short(forms[0].text))
            continue
        if _is_required(after[key], new) and not _is_required(forms, old):
            yield Alteration("required", key, _short(forms[0].text), _short(after[key][0].text))
        yield from _of_parameter(forms, after[key])
    for forms in (forms for key, forms in after.items() if key not in before):
        kind = "required" if _is_required(forms, new) else "added"
        if not _is_of_one_overload(forms, new):
            yield Alteration(kind, forms[0].stars + forms[0].name, new=_short(forms[0].text))


def _is_of_one_overload(forms: Sequence[Parameter], calls: Sequence[Call]) -> bool:
    """A nameless one that only some have is there for a type checker."""
    return len(forms) < len(calls) and _is_nameless(forms[0])


def _is_nameless(parameter: Parameter) -> bool:
    return parameter.is_positional_only or bool(re.fullmatch(r"__\w*[^_]", parameter.name))


def _of_parameter(old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[Alteration]:
    """It has a declaration in each overload. What one of those still allows has not changed."""
    name = new[0].name
    if old[0].name != name and not old[0].stars:
        yield Alteration("renamed", name, old[0].name, name)
    had, has = ([each.default for each in forms if each.default] for forms in (old, new))
    if has and all(_differ(one, other) for one in had for other in has):
        yield Alteration("default", name, _short(had[0]) if had else None, _short(has[0]))
    if all(p.is_keyword_only for p in new) and not all(p.is_keyword_only for p in old):
        yield Alteration("keyword-only", name)
    if all(p.is_positional_only for p in new) and not all(map(_is_nameless, old)):
        yield Alteration("positional-only", name)
    types = (_either(each.type for each in forms) for forms in (old, new))
    yield from _of_types("type", name, *types)


def _declarations(calls: Sequence[Call]) -> dict[str, list[Parameter]]:
    """By what a caller knows them by, which for `*args` is not the name."""
    found: dict[str, list[Parameter]] = {}
    for each in (parameter for call in calls for parameter in call.parameters):
        found.setdefault(each.stars or each.name, []).append(each)
    return found


def _is_required(forms: Sequence[Parameter], calls: Sequence[Call]) -> bool:
    return len(forms) >= len(calls) and not any(each.is_optional for each in forms)


def _of_order(before: Sequence[Call], after: Sequence[Call]) -> Iterator[Alteration]:
    """The first parameter that has another place. Those after it have moved along with it."""
    if before[1:] or after[1:]:
        return
    had, has = (
        [p.name for p in calls[0].parameters if not (p.is_keyword_only or p.stars)]
        for calls in (before, after)
    )
    for place, name in enumerate(had):
        if name in has and has.index(name) != place:
            yield Alteration("position", name, str(place + 1), str(has.index(name) + 1))
            return


def _of_results(before: Sequence[Call], after: Sequence[Call]) -> Iterator[Alteration]:
    had, has = (_either(call.result for call in calls) for calls in (before, after))
    return _of_types("returns", None, had, has)


def _either(types: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(filter(None, types)))


def _of_types(kind: str, name: str | None, old: str, new: str) -> Iterator[Alteration]:
    if old and new and _as_union(_plain(old)) != _as_union(_plain(new)):
        yield Alteration(kind, name, *_from_difference(old, new))


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Two long texts may start alike for longer than is shown."""
    at = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    start = old.rfind(" ", 0, at - _WIDTH // 4) + 1 if at > _WIDTH * 2 // 3 else 0
    return _short("…" * bool(start) + old[start:]), _short("…" * bool(start) + new[start:])


def _of_values(old: str, new: str) -> Iterator[Alteration]:
    had, has = ("=".join(split(signature, "=")[1:]).strip() for signature in (old, new))
    if had and has and _differ(had, has):
        yield Alteration("default", None, _short(had), _short(has))


def _differ(old: str, new: str) -> bool:
    is_unstated = _UNSTATED.fullmatch(old) or _UNSTATED.fullmatch(new)
    return not is_unstated and _value(old) != _value(new)


def _value(text: str) -> str:
    if text[:1] in ("'", '"') and text[1:2] != text[0]:
        return f"'{text[1:-1]}'"
    return _plain(re.sub(r"\\n?|(?<=\d)_(?=\d)|^\((?=.*['\"]\)$)|(?<=['\"])\)$", "", text))


def _plain(text: str) -> str:
    """Without quotes, spaces and the modules before names."""
    text = text.replace("[[...],", "[...,")  # as Sphinx prints a callable
    return re.sub(r"""\b[^\W\d][\w$]*+\.(?=[^\W\d]|\$)|\breadonly |[\s'";]""", "", text)


def _as_union(text: str, depth: int = 0) -> str:
    """So that `Optional[List[str]]` equals `list[str] | None`."""
    options: set[str] = set()
    for option in filter(None, split(text, "|")):
        ends, inner = option[0] + option[-1], option[1:-1]
        if option in _BUILT_IN:
            options.add(option.lower())
        elif depth >= _DEPTH_MAX:
            options.add(option)
        elif ends == "()" and "=>" not in option:
            options.update(split(_as_union(inner, depth + 1), "|"))
        elif ends == "[]":
            options.add(f"[{_inside(inner, depth)}]")
        elif not (generic := _GENERIC.fullmatch(option)):
            options.add(option)
        elif generic[1] in ("Optional", "Union"):
            inner = "|".join([*split(generic[2], ","), *["None"] * (generic[1] == "Optional")])
            options.update(split(_as_union(inner, depth + 1), "|"))
        else:
            head = generic[1].lower() if generic[1] in _BUILT_IN else generic[1]
            options.add(f"{head}[{_inside(generic[2], depth)}]")
    return "|".join(sorted(options - {"undefined"} or options))


def _inside(text: str, depth: int) -> str:
    return ",".join(_as_union(each, depth + 1) for each in split(text, ","))


def _is_only_a_name(signature: str) -> bool:
    return bool(re.fullmatch(r"(\w+ )?[\w.:$]+", signature))


def _short(text: str) -> str:
    return shorten(one_line(text), _WIDTH)
