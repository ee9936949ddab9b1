"""How two signatures differ for a caller. A mere change of spelling is no difference."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from docpeek.analysis.signatures import first_form
from docpeek.model.api import (
    NAMED_EXPORT,
    TYPE_EXPORT,
    UNIONS,
    Parameter,
    ParameterKind,
    Signature,
    Symbol,
    TypeRef,
)
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import one_line, shorten

# From what breaks a call to what seldom does
KINDS = """
    removed required usage security place keyword-only positional-only position deprecated default
    added type returns renamed signature
    """.split()
SELDOM_BREAKING = ("type", "returns", "renamed")
_WIDTH = 120
_UNSTATED = lazy_pattern(r"\.\.\.|…|<.*>")  # a stub's default, or an object's repr
_BUILT_IN = {"List", "Dict", "Set", "FrozenSet", "Tuple", "Type"}

_Overloads = Sequence[Sequence[Parameter]]


@dataclass(frozen=True)
class SignatureChange:
    """One difference, of a parameter or of the whole. `kind` is one of `KINDS`."""

    kind: str
    parameter: str | None = None
    old: str | None = None
    new: str | None = None


def signature_changes(old: Symbol, new: Symbol, *, has_keywords: bool) -> list[SignatureChange]:
    """Return how a symbol's signatures differ from those of its earlier version.

    `has_keywords` says whether the language lets a call name its arguments.
    """
    keys = (key for key in new.required_keys if key not in old.required_keys)
    return [
        *_of_access(old, new, has_keywords),
        *(SignatureChange("required", key) for key in keys),
        *_of_texts(old, new, has_keywords),
    ]


def _of_access(old: Symbol, new: Symbol, has_keywords: bool) -> Iterator[SignatureChange]:
    """Yield a change if code can no longer get at a symbol in a way that it could."""
    # In Python, an instance has its class's static methods too.
    if old.is_static != new.is_static and (old.is_static or not has_keywords):
        sides = ("static" if each.is_static else "of an instance" for each in (old, new))
        yield SignatureChange("usage", None, *sides)
    had, has = (each.exported_as or (NAMED_EXPORT,) for each in (old, new))
    if set(had) - {*has, TYPE_EXPORT}:
        yield SignatureChange("usage", None, " and ".join(had), " and ".join(has))


def _of_texts(old: Symbol, new: Symbol, has_keywords: bool) -> list[SignatureChange]:
    if not (old.text and new.text) or old.text == new.text:
        return []
    if old.calls and new.calls:
        before, after = (_overloads(each.calls, has_keywords) for each in (old, new))
        is_awaited = [all(call.is_async for call in each.calls) for each in (old, new)]
        results = ([call.returns for call in each.calls] for each in (old, new))
        return [
            *[_whole("usage", old, new)] * (is_awaited[0] != is_awaited[1]),
            *_of_parameters(before, after, _renamings(before, after, has_keywords)),
            *_of_order(before, after),
            *_of_types("returns", None, *results),
        ]
    are_values = all(each.is_value or each.type for each in (old, new))
    if are_values and not (old.calls or new.calls):
        return [*_of_types("type", None, [old.type], [new.type])] or [*_of_values(old, new)]
    if {old.kind, new.kind} == {"method", "property"} and has_keywords:
        return [_whole("usage", old, new)]
    if _plain(old.text) == _plain(new.text) or any(map(_is_only_a_name, (old.text, new.text))):
        return []
    return [_whole("signature", old, new)]


def _whole(kind: str, old: Symbol, new: Symbol) -> SignatureChange:
    return SignatureChange(kind, None, first_form(old.text, _WIDTH), first_form(new.text, _WIDTH))


def _overloads(calls: Sequence[Signature], has_keywords: bool) -> _Overloads:
    """Return each call's parameters. Without keywords, there is one way to pass an argument."""
    usual = ParameterKind.POSITIONAL_OR_KEYWORD
    return [
        [p if has_keywords or p.is_variadic else p._replace(kind=usual) for p in parameters]
        for parameters in (call.parameters or () for call in calls)
    ]


def _renamings(old: _Overloads, new: _Overloads, has_keywords: bool) -> dict[str, str]:
    """Return the new name of each parameter that no call can name, and that kept its place."""
    had, has = ({p.name for parameters in each for p in parameters} for each in (old, new))
    longest = [max(each, key=len) for each in (old, new)]
    return {
        one.name: other.name
        for one, other in zip(*longest, strict=False)
        if one.name not in has and other.name not in had
        if not (one.is_variadic or other.is_variadic) and (not has_keywords or _is_nameless(one))
    }


def _of_parameters(
    old: _Overloads, new: _Overloads, renamed: Mapping[str, str]
) -> Iterator[SignatureChange]:
    """Yield the parameters that were removed, added, made required or otherwise changed."""
    before = {renamed.get(key, key): forms for key, forms in _declarations(old).items()}
    after = _declarations(new)
    for key, forms in before.items():
        if key not in after:
            if not _is_of_one_overload(forms, old):
                yield SignatureChange("removed", _shown(forms[0]), _short(forms[0].text))
            continue
        if _is_required(after[key], new) and not _is_required(forms, old):
            texts = _short(forms[0].text), _short(after[key][0].text)
            yield SignatureChange("required", key, *texts)
        yield from _of_parameter(forms, after[key])
    for forms in (forms for key, forms in after.items() if key not in before):
        kind = "required" if _is_required(forms, new) else "added"
        if not _is_of_one_overload(forms, new):
            yield SignatureChange(kind, _shown(forms[0]), new=_short(forms[0].text))


def _shown(parameter: Parameter) -> str:
    """Return a parameter's name, with the stars or dots of one that takes many arguments."""
    return parameter.text.removesuffix(parameter.text.lstrip("*.")) + parameter.name


def _is_of_one_overload(forms: Sequence[Parameter], overloads: _Overloads) -> bool:
    """Return whether only some overloads have a nameless parameter, for a type checker's sake."""
    return len(forms) < len(overloads) and _is_nameless(forms[0])


def _is_nameless(parameter: Parameter) -> bool:
    """Return whether no call can give its name, by Python's syntax or by its older convention."""
    is_marked = parameter.kind == ParameterKind.POSITIONAL_ONLY
    return is_marked or bool(re.fullmatch(r"__\w*[^_]", parameter.name))


def _of_parameter(old: Sequence[Parameter], new: Sequence[Parameter]) -> Iterator[SignatureChange]:
    """Yield the changes of one parameter, given its declaration in each overload.

    What one of those still allows has not changed.
    """
    name, old_kinds, new_kinds = new[0].name, {p.kind for p in old}, {p.kind for p in new}
    is_unnamed = "#" in old[0].name + name  # it then goes by its place
    if old[0].name != name and not (old[0].is_variadic or is_unnamed):
        yield SignatureChange("renamed", name, old[0].name, name)
    had, has = ([each.default for each in forms if each.default] for forms in (old, new))
    if has and all(_differ(one, other) for one in had for other in has):
        yield SignatureChange("default", name, _short(had[0]) if had else None, _short(has[0]))
    if new_kinds == {ParameterKind.KEYWORD_ONLY} and old_kinds != new_kinds:
        yield SignatureChange("keyword-only", name)
    if new_kinds == {ParameterKind.POSITIONAL_ONLY} and not all(map(_is_nameless, old)):
        yield SignatureChange("positional-only", name)
    yield from _of_types("type", name, [p.type for p in old], [p.type for p in new])


def _declarations(overloads: _Overloads) -> dict[str, list[Parameter]]:
    """Return the parameters by what a caller knows them by, which for `*args` is not the name."""
    found: dict[str, list[Parameter]] = {}
    for each in (parameter for parameters in overloads for parameter in parameters):
        found.setdefault(each.kind if each.is_variadic else each.name, []).append(each)
    return found


def _is_required(forms: Sequence[Parameter], overloads: _Overloads) -> bool:
    return len(forms) >= len(overloads) and all(each.required for each in forms)


def _of_order(before: _Overloads, after: _Overloads) -> Iterator[SignatureChange]:
    """Yield the first parameter that has another place. Those after it have only moved along."""
    if before[1:] or after[1:]:
        return
    had, has = (
        [p.name for p in each[0] if not (p.is_variadic or p.kind == ParameterKind.KEYWORD_ONLY)]
        for each in (before, after)
    )
    for place, name in enumerate(had):
        if name in has and has.index(name) != place:
            yield SignatureChange("position", name, str(place + 1), str(has.index(name) + 1))
            return


def _of_types(
    kind: str, name: str | None, old: Iterable[TypeRef | None], new: Iterable[TypeRef | None]
) -> Iterator[SignatureChange]:
    """Yield a change if the types that all overloads allow together are not what they were."""
    sides = [list(filter(None, types)) for types in (old, new)]
    had, has = ({o for each in types for o in _options(each)} for types in sides)
    if all(sides) and (had - {"undefined"} or had) != (has - {"undefined"} or has):
        texts = (" | ".join(dict.fromkeys(each.text for each in types)) for types in sides)
        yield SignatureChange(kind, name, *_from_difference(*texts))


def _options(kind: TypeRef) -> set[str]:
    """Return what a type allows in one spelling, so `Optional[List[str]]` is `list[str] | None`."""
    name = kind.target.rpartition(".")[2]
    name, inner = name.lower() if name in _BUILT_IN else name, list(map(_options, kind.arguments))
    if name in UNIONS:
        return set().union(*inner, ["None"] * (name == "Optional"))
    if not inner or (name, inner) == ("[]", [{"..."}]):  # Sphinx prints a callable's `...` so
        return {"..." if inner else name or _plain(kind.text)}
    return {f"{name}[{','.join('|'.join(sorted(each)) for each in inner)}]"}


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Return two texts shortened, from shortly before the place where they begin to differ."""
    at = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    start = old.rfind(" ", 0, at - _WIDTH // 4) + 1 if at > _WIDTH * 2 // 3 else 0
    return _short("…" * bool(start) + old[start:]), _short("…" * bool(start) + new[start:])


def _of_values(old: Symbol, new: Symbol) -> Iterator[SignatureChange]:
    if old.value and new.value and _differ(old.value, new.value):
        yield SignatureChange("default", None, _short(old.value), _short(new.value))


def _differ(old: str, new: str) -> bool:
    is_unstated = _UNSTATED.fullmatch(old) or _UNSTATED.fullmatch(new)
    return not is_unstated and _value(one_line(old)) != _value(one_line(new))


def _value(text: str) -> str:
    """Return a default in one spelling, whatever its quotes, line breaks and digits' groups."""
    if text[:1] in ("'", '"') and text[1:2] != text[0]:
        return f"'{text[1:-1]}'"
    return _plain(re.sub(r"\\n?|(?<=\d)_(?=\d)|^\((?=.*['\"]\)$)|(?<=['\"])\)$", "", text))


def _plain(text: str) -> str:
    """Return code without quotes, spaces and the modules before names."""
    return re.sub(r"""\b[^\W\d][\w$]*+\.(?=[^\W\d]|\$)|\breadonly |[\s'";]""", "", text)


def _is_only_a_name(signature: str) -> bool:
    return bool(re.fullmatch(r"(\w+ )?[\w.:$]+", signature))


def _short(text: str) -> str:
    return shorten(one_line(text), _WIDTH)
