"""Reading signatures and types as they are printed, in any of the usual notations.

A package's symbols come from its parser. This makes the same records for a site, and for an
index that has no symbols.
"""

import functools
import re
from collections.abc import Iterator, Sequence

from docpeek.model.api import UNION, Parameter, ParameterKind, Signature, Symbol, TypeRef
from docpeek.model.memo import lazy_pattern
from docpeek.model.text import one_line, shorten

# Brackets and separators, and what only looks like them: arrows, comparisons, strings, comments,
# and the parameters of a lambda
_MARKS = (
    r"""=>|->|::|[=!<>]=(?!\S)|<(?![\s<=])|[][(){}>,:=|&\n]|"[^"\n]*"|`[^`\n]*`|/\*.*?\*/"""
    r"|(?<==) ?lambda\b[\w ,*]{0,200}:"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_RECEIVER = lazy_pattern(r"(&('\w+ )?)?(mut )?(\w{0,30}(?<![^\W_])self_{0,2}|cls|this|void)(:.*)?")
# What the brackets after a class's name hold if they are its bases, and not its parameters
_BASE = lazy_pattern(
    r"(\w+(\.\w+)+|_*[A-Z]\w+|dict|list|tuple|set|str|int|float|type|object)(\[.*)?"
)
_TYPE_FIRST = lazy_pattern(r"(\w.*[\s*&.])([^\W\d]\w*)((?:\[\w*\])*)")  # as in C and Java
# A name, then any arguments: `dict[str, int]`, `import("a").Promise<B>`
_NAMED_TYPE = lazy_pattern(r"(?s)(?:import\([^()]*\)\.)?((?:[^\W\d]|\$)[\w$.]*)([\[<].+)?")
_CHARACTERS_MAX = 200_000
_DEPTH_MAX = 20  # of a type; what lies deeper is kept as it is written


def read_symbol(signature: str, kind: str) -> Symbol:
    """Return what a printed signature says of its object. Each line may be an overload."""
    declarations = _without_annotations(signature)
    annotations = signature.removesuffix(declarations)
    is_readable = len(signature) <= _CHARACTERS_MAX
    lines = split(declarations, "\n") if is_readable else [declarations]
    signatures = [(is_readable and _call(line)) or Signature(line) for line in lines]
    declared, *value = split(signature[:_CHARACTERS_MAX].partition("\n")[0], "=")
    written = ":".join(split(declared, ":")[1:]).strip()
    return Symbol(
        "",
        kind,
        signatures=(*[Signature(annotations[:-1])] * bool(annotations), *signatures),
        type=read_type(written) if written else None,
        value="=".join(value).strip(),
    )


@functools.lru_cache(maxsize=4096)  # a package uses the same types over and over
def read_type(text: str, depth: int = 0) -> TypeRef:
    """Return a type's name and arguments. `A | B` has the target `|`, and `A[]` is an `Array`."""

    def arguments(pieces: Sequence[str]) -> tuple[TypeRef, ...]:
        return tuple(read_type(each.strip(), depth + 1) for each in pieces if each.strip())

    if text.isidentifier():
        return TypeRef(text, text)
    if depth >= _DEPTH_MAX or not 0 < len(text) <= _CHARACTERS_MAX:
        return TypeRef(text)
    for operator in (UNION, "&"):
        if operator in text[1:] and (pieces := split(text, operator))[1:]:
            return TypeRef(text, operator, arguments(pieces))
    bare = text.removeprefix("readonly ").removeprefix(UNION).strip()
    is_quoted = len(bare) > 2 and bare[0] in "'\"" and bare.find(bare[0], 1) == len(bare) - 1
    if is_quoted or (bare[:1] == "(" and _is_one_group(bare)):
        return read_type(bare[1:-1].strip(), depth + 1)._replace(text=text)
    if bare.endswith("[]") and "=>" not in bare.rpartition(")")[2]:
        return TypeRef(text, "Array", arguments([bare[:-2]]))
    if bare[:1] == "[" and _is_one_group(bare):
        return TypeRef(text, "[]", arguments(split(bare[1:-1], ",")))
    if (named := _NAMED_TYPE.fullmatch(bare)) and (not named[2] or _is_one_group(named[2])):
        return TypeRef(text, named[1], arguments(split((named[2] or "")[1:-1], ",")))
    return TypeRef(text)


def write_call(name: str, parameters: Sequence[Parameter]) -> Signature:
    """Return the signature of a call with these parameters, as Python would print it."""
    texts, kinds = [each.text for each in parameters], [each.kind for each in parameters]
    if ParameterKind.KEYWORD_ONLY in kinds and ParameterKind.VAR_POSITIONAL not in kinds:
        texts.insert(kinds.index(ParameterKind.KEYWORD_ONLY), "*")
    if count := kinds.count(ParameterKind.POSITIONAL_ONLY):
        texts.insert(count, "/")
    return Signature(f"{name}({', '.join(texts)})", tuple(parameters))


def first_form(signature: str, width: int) -> str:
    """Return one overload, or the head of a long declaration, on one line."""
    lines = _without_annotations(signature).split("\n")
    call = next((number for number, line in enumerate(lines) if "(" in line), 0)
    # What leads up to the name, such as a template's parameters, must leave room for it.
    is_crowded = sum(map(len, lines[:call])) > width / 4 and lines[0].endswith(">")
    first, *rest = lines[call:] if is_crowded else lines
    is_closed = first.count("(") == first.count(")") > 0 or first.endswith("{")
    is_repeated = not first.startswith("@") and any(line[:8] == first[:8] for line in rest)
    if first.startswith("-"):  # the spellings of an option
        return shorten(", ".join([first, *rest]), width)
    if rest and (is_closed or is_repeated):
        return shorten(f"{first} …", width)
    return shorten(one_line("\n".join([first, *rest])), width)


def form_with(symbol: Symbol, name: str) -> str:
    """Return the call with only this parameter, as in `read(…, sep=',', …)`, if any call has it."""
    wanted = symbol.parameters.get(name)
    for call in symbol.calls:
        if wanted and wanted in (parameters := call.parameters or ()):
            text = one_line(call.text)
            before, after = "…, " * (wanted != parameters[0]), ", …" * (wanted != parameters[-1])
            head = text[: next(iter(_parentheses(text)), 0)].rstrip()
            return f"{head}({before}{wanted.text}{after})"
    return ""


def spread_out(signature: str) -> list[str]:
    """Return the signature's lines, with a line for each parameter of a long one."""
    result = []
    for line in signature.split("\n"):
        cuts = [at + 1 for mark, at, stack in _marks(line) if mark == "," and stack == "("]
        cuts = cuts if len(line) > 100 else []
        pieces = (line[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
        result += [f"   {piece}" if number else piece for number, piece in enumerate(pieces)]
    return result


def split(text: str, separator: str) -> list[str]:
    """Split a text at each separator that is in no brackets and no string."""
    cuts = [at for mark, at, stack in _marks(text) if mark == separator and not stack]
    starts = [0, *(at + len(separator) for at in cuts)]
    return [text[start:end] for start, end in zip(starts, [*cuts, None], strict=True)]


def _marks(text: str) -> Iterator[tuple[str, int, str]]:
    """Yield each sign of punctuation, its place, and the brackets that it is in."""
    # In Rust, a single quote starts a lifetime.
    pattern = _MARKS if re.search(r"[&<]'\w+\b(?!')", text) else _MARKS + r"|'[^'\n]*'"
    stack = ""
    for found in re.finditer(pattern, text):
        mark = found[0]
        if mark in (")", "]", "}"):
            stack = stack.rstrip("<")  # that was a comparison
        if stack and mark == _CLOSERS[stack[-1]]:
            stack = stack[:-1]
        yield mark, found.start(), stack
        stack += mark if mark in _CLOSERS and len(stack) < 50 else ""


def _without_annotations(signature: str) -> str:
    """Return a signature without the decorators above it, unless it is only such lines."""
    return re.sub(r"\A(@[\w.]+\(.*\n)+(?!@)", "", signature)


def _is_one_group(text: str) -> bool:
    """Return whether the bracket with which a text starts is closed at its very end."""
    outermost = (at for _, at, stack in _marks(text) if at and not stack)
    return next(outermost, 0) == len(text) - 1


def _parentheses(line: str) -> list[int]:
    """Return the places of the outermost parentheses, from those around the parameters on."""
    ends = [at for mark, at, stack in _marks(line) if mark in ("(", ")") and not stack]
    is_pointer = len(ends) > 3 and not line[ends[1] + 1 : ends[2]].strip()  # `void (*handler)(int)`
    return ends[2:] if is_pointer else ends


def _call(text: str) -> Signature | None:
    """Return a line as a call. A value, a type, or a class with only its bases is none."""
    if len(ends := _parentheses(line := one_line(text))) < 2:
        return None
    head, inside, tail = line[: ends[0]].rstrip(), line[ends[0] + 1 : ends[1]], line[ends[1] + 1 :]
    is_value = "operator" not in head and (split(head, ":")[1:] or split(head, "=")[1:])
    if is_value and not tail.lstrip().startswith("=>"):
        return None
    if head.startswith("class ") and all(_BASE.fullmatch(s.strip()) for s in split(inside, ",")):
        return None
    result = re.fullmatch(r"\s*(?:->|=>|[:→⇒])\s*(.+?)[:;]?", tail)
    returns = read_type(result[1]) if result else None
    return Signature(text, tuple(_parameters(inside)), returns, "async " in head)


def _parameters(text: str) -> Iterator[Parameter]:
    pieces, kind = list(_pieces(text)), ParameterKind.POSITIONAL_OR_KEYWORD
    slash = next((place for place, (piece, _) in enumerate(pieces) if piece == "/"), 0)
    for place, (piece, is_bracketed) in enumerate(pieces):
        is_receiver = place == 0 and _RECEIVER.fullmatch(piece)
        own_kind = ParameterKind.POSITIONAL_ONLY if place < slash else kind
        if not is_receiver and (parameter := _parameter(piece, own_kind)):
            yield parameter._replace(required=False) if is_bracketed else parameter
        kind = ParameterKind.KEYWORD_ONLY if piece.startswith("*") else kind


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each declaration, and whether it is in the brackets of `f(a[, b])`."""
    if ":" in text or not re.search(r"\[\s*,|(^|,)\s*\[\w", text):
        yield from ((piece.strip(), False) for piece in split(text, ","))
        return
    depth = 0
    for found in re.finditer(r"[\[\]]|(?:=\[\]|\([^()]*\)|'[^']*'|[^\[\],])+", text):
        depth += {"[": 1, "]": -1}.get(found[0], 0)
        if found[0] not in ("[", "]"):
            yield found[0].strip(), depth > 0


def _parameter(text: str, kind: ParameterKind) -> Parameter | None:
    """Return the parameter of a declaration such as `a: int = 1`, `int a` or `...rest`."""
    declaration, *default = split(re.sub(r"/\*.*?\*/", "", text), "=")
    name, *written = (piece.strip() for piece in split(declaration, ":"))
    if not written and len(name) < 500 and (typed := _TYPE_FIRST.fullmatch(name)):
        name, written = typed[2], [typed[1].strip() + typed[3]]
    bare = name.lstrip("*.")
    if stars := name.removesuffix(bare):
        kind = ParameterKind.VAR_KEYWORD if stars == "**" else ParameterKind.VAR_POSITIONAL
    if not re.search(r"\w", bare := bare.removesuffix("?")):
        return None
    return Parameter(
        bare if bare[0] in "{[(" else bare.split()[-1],  # after `mut` or `readonly`
        text,
        kind,
        not (default or stars or name.endswith("?")),
        read_type(":".join(written)) if any(written) else None,
        "=".join(default).strip(),
    )
