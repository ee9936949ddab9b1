"""Reading a signature as it is printed, in any of the usual notations for parameters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.model.text import one_line, shorten

CONSTRUCTORS = ("__init__", "constructor")
_MARKS = r"""=>|->|::|[=!<>]=(?!\S)|<(?![\s<=])|[][(){}>,:=|\n]|"[^"\n]*"|`[^`\n]*`|/\*.*?\*/"""
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_RECEIVER = re.compile(r"(&('\w+ )?)?(mut )?(\w{0,30}(?<![^\W_])self_{0,2}|cls|this|void)(:.*)?")
_BASE = re.compile(r"([\w.]+\.)?(_*[A-Z]\w+|dict|list|tuple|set|str|int|float|type|object)(\[.*)?")
_TYPE_FIRST = re.compile(r"(\w.*[\s*&.])([^\W\d]\w*)((?:\[\w*\])*)")  # as in C and Java
_CHARACTERS_MAX = 200_000


class Parameter(NamedTuple):
    name: str
    text: str  # as it is declared
    type: str = ""
    default: str = ""
    is_optional: bool = False
    is_keyword_only: bool = False
    is_positional_only: bool = False
    stars: str = ""  # if it takes any number of arguments


class Call(NamedTuple):
    """One way to call something."""

    head: str  # what comes before the parameters
    parameters: tuple[Parameter, ...]
    result: str


def calls_in(signature: str) -> list[Call]:
    """One for each overload. A value, a type or a class with only its bases has none."""
    lines = split(_without_annotations(signature[:_CHARACTERS_MAX]), "\n")
    return [call for line in lines if (call := _call(one_line(line)))]


def parameters_in(signature: str) -> dict[str, Parameter]:
    """Those of all overloads. Of several declarations, one with a default says the most."""
    found: dict[str, Parameter] = {}
    for parameter in (each for call in calls_in(signature) for each in call.parameters):
        if parameter.name not in found or (parameter.default and not found[parameter.name].default):
            found[parameter.name] = parameter
    return found


def declared_type(signature: str) -> str:
    """Of a variable, a field or a property."""
    _, *rest = split(split(signature.partition("\n")[0], "=")[0], ":")
    return ":".join(rest).strip()


def first_form(signature: str, width: int) -> str:
    """One overload, or the head of a long declaration, on one line."""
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


def form_with(signature: str, name: str) -> str:
    """The call with this one parameter, as in `read(…, sep=',', …)`; nothing if none has it."""
    wanted = parameters_in(signature).get(name)
    for head, parameters, _ in calls_in(signature):
        if wanted in parameters:
            before, after = "…, " * (wanted != parameters[0]), ", …" * (wanted != parameters[-1])
            return f"{head}({before}{wanted.text}{after})"
    return ""


def spread_out(signature: str) -> list[str]:
    """The signature's lines, with a line for each parameter of a long one."""
    result = []
    for line in signature.split("\n"):
        cuts = [at + 1 for mark, at, stack in _marks(line) if mark == "," and stack == "("]
        cuts = cuts if len(line) > 100 else []
        pieces = (line[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
        result += [f"   {piece}" if number else piece for number, piece in enumerate(pieces)]
    return result


def split(text: str, separator: str) -> list[str]:
    """At each separator that is in no brackets and no string."""
    cuts = [at for mark, at, stack in _marks(text) if mark == separator and not stack]
    starts = [0, *(at + len(separator) for at in cuts)]
    return [text[start:end] for start, end in zip(starts, [*cuts, None], strict=True)]


def _marks(text: str) -> Iterator[tuple[str, int, str]]:
    """Each sign of punctuation, its place, and the brackets that it is in."""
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
    """A decorator that is documented itself has only such lines."""
    return re.sub(r"\A(@[\w.]+\(.*\n)+(?!@)", "", signature)


def _call(line: str) -> Call | None:
    ends = [at for mark, at, stack in _marks(line) if mark in ("(", ")") and not stack]
    if len(ends) > 3 and not line[ends[1] + 1 : ends[2]].strip():
        ends = ends[2:]  # as in `void (*handler)(int)`
    if len(ends) < 2:
        return None
    head, inside, tail = line[: ends[0]].rstrip(), line[ends[0] + 1 : ends[1]], line[ends[1] + 1 :]
    is_value = "operator" not in head and (split(head, ":")[1:] or split(head, "=")[1:])
    if is_value and not tail.lstrip().startswith("=>"):
        return None
    if head.startswith("class ") and all(_BASE.fullmatch(s.strip()) for s in split(inside, ",")):
        return None
    result = re.fullmatch(r"\s*(?:->|=>|[:→⇒])\s*(.+?)[:;]?", tail)
    return Call(head, tuple(_parameters(inside)), result[1] if result else "")


def _parameters(text: str) -> Iterator[Parameter]:
    pieces, is_keyword_only = list(_pieces(text)), False
    slash = next((place for place, (piece, _) in enumerate(pieces) if piece == "/"), 0)
    for place, (piece, is_bracketed) in enumerate(pieces):
        is_receiver = place == 0 and _RECEIVER.fullmatch(piece)
        if not is_receiver and (parameter := _parameter(piece)):
            yield parameter._replace(
                is_optional=parameter.is_optional or is_bracketed,
                is_keyword_only=is_keyword_only and not parameter.stars,
                is_positional_only=place < slash,
            )
        is_keyword_only |= piece.startswith("*")


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Each declaration, and whether it is in the brackets of `f(a[, b])`."""
    if ":" in text or not re.search(r"\[\s*,|(^|,)\s*\[\w", text):
        yield from ((piece.strip(), False) for piece in split(text, ","))
        return
    depth = 0
    for found in re.finditer(r"[\[\]]|(?:=\[\]|\([^()]*\)|'[^']*'|[^\[\],])+", text):
        depth += {"[": 1, "]": -1}.get(found[0], 0)
        if found[0] not in ("[", "]"):
            yield found[0].strip(), depth > 0


def _parameter(text: str) -> Parameter | None:
    declaration, *default = split(re.sub(r"/\*.*?\*/", "", text), "=")
    name, *kind = (piece.strip() for piece in split(declaration, ":"))
    if not kind and len(name) < 500 and (typed := _TYPE_FIRST.fullmatch(name)):
        name, kind = typed[2], [typed[1].strip() + typed[3]]
    stars = name[: len(name) - len(name.lstrip("*."))]
    bare = name.removeprefix(stars).removesuffix("?")
    if not re.search(r"\w", bare):
        return None
    bare = bare if bare[0] in "{[(" else bare.split()[-1]  # after `mut` or `readonly`
    is_optional = bool(default or stars or name.endswith("?"))
    return Parameter(
        bare, text, ":".join(kind), "=".join(default).strip(), is_optional, stars=stars
    )
