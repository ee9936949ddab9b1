"""Reads roff: runs its strings, macros and conditions, and spells out its fonts and characters.

Requests that would run a program or open a file are passed on like any unknown one, and ignored.
"""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from docpeek.plugin import checkpoint, lazy_pattern, limits, markdown

_REQUEST = lazy_pattern(r"[.'][ \t]*([^\s\\]*)[ \t]*(.*)")
_BEFORE_COMMENT = lazy_pattern(r'(?:[^\\]|\\[^"#])*+')
_ARGUMENT = lazy_pattern(r'"((?:[^"]|"")*+)"?|((?:\\.|[^ \t])+)')
# A string, a register or a macro's argument, as in `\*(Aq`, `\n[level]` and `\$1`
_VARIABLE = lazy_pattern(r"\\\\|\\([*$]|n[+-]?)(?:\((..)|\[([^\]]*)\]|(.))")
_CONDITION = lazy_pattern(
    r"(?P<not>!?)(?:(?P<device>[ntoev])|(?P<test>[cdrmFS]) *(?P<name>\S+?)(?=\s|\\\{|$)"
    r"""|(?P<mark>['"])(?P<left>.*?)(?P=mark)(?P<right>.*?)(?P=mark)"""
    r"|(?P<number>(?:\\w'[^']*'|\\[^{]|[^\s\\])*))\s*(?:\\\{)?\s*(?P<rest>.*)"
)
_OPERATORS: dict[str, Callable[[int, int], int]] = {"&": min, ":": max, "+": operator.add}
_OPERATORS |= {"-": operator.sub, "<": operator.lt, ">": operator.gt, "<=": operator.le}
_OPERATORS |= {">=": operator.ge, "=": operator.eq, "==": operator.eq}
_STRINGS = {"lq": "“", "rq": "”", "R": "®", "Tm": "™", "Lt": "<", "Gt": ">", "Le": "≤", "Ge": "≥"}
_STRINGS |= {"Ba": "|", "Am": "&", "q": '"', "Lq": "“", "Rq": "”", "Pm": "±", "Ne": "≠"}
# Pages define these for old formatters, in terms of motions that say less than the name does.
_KEPT = {"EX", "EE", "TQ", "UR", "UE", "MT", "ME", "SY", "YS", "OP", "MR", "URL", "MTO", "SS", "SH"}

_Numbered = Iterator[tuple[int, str]]


class Line(NamedTuple):
    """A request with its arguments, or else a line of text."""

    number: int  # in the page's file
    request: str
    text: str = ""

    @property
    def arguments(self) -> list[str]:
        return [bare or quoted.replace('""', '"') for quoted, bare in _ARGUMENT.findall(self.text)]


def interpret(text: str, includes: Mapping[str, str], file: str) -> Iterator[Line]:
    """Yield the lines that are left for the man or mdoc macros. `includes` are what `.so` names."""
    return _Interpreter(includes, file).run(_logical_lines(text), [], 0)


def _logical_lines(text: str) -> _Numbered:
    """Yield the lines without comments, and joined where one ends in a backslash."""
    held = ""
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        if ('\\"' in line or "\\#" in line) and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0] or "."
        if line.endswith("\\") and (len(line) - len(line.rstrip("\\"))) % 2:
            held += line[:-1]
        else:
            yield number, held + line
            held = ""


class _Interpreter:
    """The definitions of one page."""

    def __init__(self, includes: Mapping[str, str], file: str) -> None:
        self._includes, self._file = includes, file
        self._strings, self._registers = dict(_STRINGS), {".g": 1, ".H": 24, ".V": 40}
        self._macros: dict[str, list[str]] = {}
        self._otherwise: list[bool] = []  # for each `.ie`, whether its `.el` holds
        self._expanded = 0

    def run(self, lines: _Numbered, arguments: list[str], depth: int) -> Iterator[Line]:
        limits.NESTING.check(depth, self._file)
        for number, text in lines:
            if not number % 256:
                checkpoint()
            line = self._unconditional(number, self._interpolated(text, arguments), lines)
            if not line:
                continue
            if not line.request:
                yield line
            elif line.request in self._macros or line.request == "so":
                body = ((number, each) for each in self._body_of(line))
                yield from self.run(body, line.arguments, depth + 1)
            elif not self._define(line, lines):
                yield line

    def _body_of(self, line: Line) -> list[str]:
        body = self._macros.get(line.request)
        if body is None:
            note = f".PP\n[{line.text} is included here, and was not read.]\n.PP"
            body = [each for _, each in _logical_lines(self._includes.get(line.text.strip(), note))]
        self._count(sum(map(len, body)) + len(body))
        return body

    def _unconditional(self, number: int, text: str, lines: _Numbered) -> Line | None:
        """Return what is left of a line after its conditions. A block that fails is passed over."""
        while text.startswith((".", "'")) and (request := _REQUEST.match(text)):
            name, rest = request.groups()
            if name in ("do", "nop"):
                text = f".{rest}" if name == "do" else rest
                continue
            if name not in ("if", "ie", "el", "while"):
                return Line(number, name, rest.replace("\\}", "")) if name else None
            found = _CONDITION.match(f"n {rest}" if name == "el" else rest)
            assert found  # every part of it may be empty
            holds = name != "while" and self._holds(found) != bool(found["not"])
            if name == "ie":
                self._otherwise.append(not holds)
            elif name == "el":
                holds = bool(self._otherwise) and self._otherwise.pop()
            if not (holds and (text := found["rest"])):
                opened = 0 if holds else rest.count("\\{") - rest.count("\\}")
                while opened > 0 and (skipped := next(lines, None)):
                    opened += skipped[1].count("\\{") - skipped[1].count("\\}")
                return None
        return None if text == "\\}" else Line(number, "", text)

    def _holds(self, condition: re.Match[str]) -> bool:
        if condition["device"]:
            return condition["device"] in "no"  # a terminal, on its first page
        if condition["test"]:
            known = {"d": [*self._strings, *self._macros], "r": list(self._registers)}
            return condition["name"] in known.get(condition["test"], [condition["name"]])
        if condition["mark"]:
            return condition["left"] == condition["right"]
        return _value(condition["number"]) > 0

    def _define(self, line: Line, lines: _Numbered) -> bool:
        """Carry out a request that defines something, and return whether it was one."""
        name, _, value = line.text.partition(" ")
        if line.request in ("ds", "ds1", "as"):
            start = self._strings.get(name, "") if line.request == "as" else ""
            self._strings[name] = start + value.lstrip().removeprefix('"').replace("\\\\", "\\")
        elif line.request == "nr":
            base = self._registers.get(name, 0) if value.startswith(("+", "-")) else 0
            self._registers[name] = base + _value(value)
        elif line.request in ("de", "de1", "am", "ig"):
            end, body = (name if line.request == "ig" else value).strip() or ".", []
            for _, text in lines:
                if (request := _REQUEST.match(text)) and request[1] == end:
                    break
                body.append(text.replace("\\\\", "\\"))
            if line.request.startswith("de") and name not in _KEPT:
                self._macros[name] = body
        else:
            return False
        return True

    def _interpolated(self, text: str, arguments: list[str]) -> str:
        def value(found: re.Match[str]) -> str:
            kind, name = found[1], found[2] or found[3] or found[4] or ""
            if not kind:
                return found[0]
            if kind[0] == "n":
                return str(len(arguments) if name == ".$" else self._registers.get(name, 0))
            chosen = arguments[int(name[:3]) - 1 :][:1] if name.isdecimal() else arguments
            result = self._strings.get(name, "") if kind == "*" else " ".join(chosen)
            self._count(len(result))
            return result

        return _VARIABLE.sub(value, text) if "\\" in text else text

    def _count(self, characters: int) -> None:
        self._expanded += characters
        limits.ALIASES.check(self._expanded, self._file)


def _value(expression: str) -> int:
    """Return the value of a numeric expression, whose operators all apply from left to right."""
    outer: list[tuple[int, str]] = []
    value, sign = 0, "+"
    for token in re.findall(r"\d{1,9}|[<>=]=?|[-+&:()]", expression):
        if token == "(":
            outer.append((value, sign))
            value, sign = 0, "+"
        elif token in _OPERATORS:
            sign = token
        elif token != ")":
            value = int(_OPERATORS[sign](value, int(token)))
        elif outer:
            left, sign = outer.pop()
            value = int(_OPERATORS[sign](left, value))
    return value


# Fonts and named characters

_NAME = r"(?:\(..|\[[^\]]*\]|.)"
_ESCAPE = lazy_pattern(
    rf"\\(?:f(?P<font>{_NAME})|(?P<glyph>\(..|\[[^\]]*\]|[CN]'[^']*')|s[+-]?(?:[1-3]\d|{_NAME})"
    rf"|[FgkmMnVY*]{_NAME}|[AbBDhHlLoRSvwxXZ](?P<mark>[^\w\\]).*?(?P=mark)|(?P<other>.)|$)"
)
_SINGLE = (
    dict.fromkeys("&%:|^/,)acdprtuz{}!", "") | dict.fromkeys(" ~0", " ") | dict.fromkeys("eE", "\\")
)
_PAIRS = """
    aq' dq" lq“ rq” oq‘ cq’ em— en– hy- mi- pl+ eq= bu• ba| bv| br| or| ga` aa´ ha^ ti~ rs\\ sl/ ul_
    ru_ at@ sh# Do$ lB[ rB] lC{ rC} la⟨ ra⟩ Fo« Fc» fo‹ fc› co© rg® tm™ de° mu× di÷ +-± <=≤ >=≥ !=≠
    ==≡ ->→ <-← <>↔ ua↑ da↓ rA⇒ lA⇐ dg† dd‡ sc§ ps¶ ct¢ Po£ Eu€ eu€ Ye¥ mcµ ssß 12½ 14¼ 34¾ S1¹ S2²
    S3³ if∞ sr√ ap∼ ~~≈ ~=≈ no¬ fm′ sd″ pc· md⋅ ci○ sq□ OK✓ *** aeæ AEÆ /oø /OØ oaå oAÅ r!¡ r?¿ a^^
    a~~ *aα *bβ *gγ *dδ *eε *lλ *mμ *pπ *sσ *WΩ
    """
_GLYPHS = {each[:2]: each[2] for each in _PAIRS.split()} | {f: f for f in ("ff", "fi", "fl")}
_ACCENTS = dict(zip("'`^~:,v", "\u0301\u0300\u0302\u0303\u0308\u0327\u030c", strict=True))
_BLOCK_MARK = lazy_pattern(r"^(?=[#>|]|[-+] )|(?<=^\d)(?=[.)] )")


def runs(text: str) -> list[tuple[str, str]]:
    """Return the stretches of some text, each after its font: R, B, I, or C for constant width."""
    result, font, before, at = [("R", "")], "R", "R", 0
    for found in (*_ESCAPE.finditer(text), None):
        piece = text[at : found.start()] + _characters(found) if found else text[at:]
        if piece and result[-1][0] == font:
            result[-1] = font, result[-1][1] + piece
        elif piece:
            result.append((font, piece))
        if found and found["font"]:
            name = {"2": "I", "3": "B"}.get(name := found["font"].strip("([]"), name)
            chosen = next((each for each in "ICB" if each in name), "R")
            font, before = before if name in ("P", "") else chosen, font
        at = found.end() if found else at
    return result


def plain(text: str) -> str:
    """Return the characters that some text prints."""
    return _ESCAPE.sub(_characters, text) if "\\" in text else text


def one_line(text: str) -> str:
    """Return the words that some text prints, with single spaces."""
    return " ".join(plain(text).split())


def as_markdown(text: str) -> str:
    """Return a paragraph as a line of Markdown. Bold is code, since pages use it for literals."""
    line = ""
    for font, piece in runs(text):
        words = " ".join(piece.split())
        if font == "R" or not words:
            line += markdown.escape(piece)
            continue
        if font == "I" and words[0] != "-":
            marked = f"*{markdown.escape(words)}*"
        elif font == "B" and re.fullmatch(r"[A-Z][a-z]+( [\w ]+)?[:.!]?", words):
            marked = f"**{markdown.escape(words)}**"
        else:
            marked = markdown.code_span(words)
        line += " " * piece[0].isspace() + marked + " " * piece[-1].isspace()
    return _BLOCK_MARK.sub(r"\\", " ".join(line.split()), count=1)


def _characters(escape: re.Match[str]) -> str:
    if other := escape["other"]:
        return _SINGLE.get(other, other)
    if not (written := escape["glyph"]):
        return ""
    name = written[1:] if written[0] == "(" else written[1 + (written[0] != "[") : -1]
    if name in _GLYPHS and written[0] != "N":
        return _GLYPHS[name]
    if code := re.fullmatch(r"(?:char)?([0-9]{1,3})", name):
        return chr(int(code[1]))
    if re.fullmatch(r"u(?!D[89A-F])[0-9A-F]{4,5}(_0[0-9A-F]{3})*", name):
        name = "".join(chr(int(each, 16)) for each in name[1:].split("_"))
    elif name[:1] in _ACCENTS and name[1:].isalpha():
        name = name[1:] + _ACCENTS[name[0]]
    else:
        name = f"[{name}]"
    return unicodedata.normalize("NFC", name)
