"""Expanding `macro_rules!` macros, which only rewrite text, and keeping each line's origin."""

import functools
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from docpeek.plugin import checkpoint, lazy_pattern
from docpeek.plugin.apis import Span

_TOKEN = lazy_pattern(
    r"""(?sx) //[^\n]* | /\*.*?\*/ | [bc]?r(\#*)".*?"\1 | [bc]?"(?:\\.|[^"\\])*+"
    | b?'(?:\\.[^']*|[^'\\])' | \d[\w.]* | '?(?:r\#)?\w+ | :: | => | -> | \S"""
)
_DOC_COMMENT = lazy_pattern(r"(?s)//(/(?!/)|!)(.*)|/\*(\*(?![*/])|!)(.*)\*/")
_SEPARATORS = (",", ";", "=>")
_AFTER_TYPE = ("{", "=", ">", "|", ":", "as", "where", "for", *_SEPARATORS)


class Code(NamedTuple):
    """Some code, with the file and the line that each of its lines is from."""

    text: str
    origins: Sequence[tuple[str, int]]
    call: Span | None = None  # the macro's call that has made it

    @classmethod
    def of_file(cls, file: str, text: str, first_line: int = 1) -> "Code":
        return cls(text, [(file, first_line + row) for row in range(text.count("\n") + 1)])

    def span(self, first_row: int, last_row: int) -> Span:
        """Return where some rows are written. A mix of a macro and its call is the call's."""
        (file, first), (other, last) = self.origins[first_row], self.origins[last_row]
        if call := self.call:
            ends = {
                file == call.file and call.first_line <= n <= call.last_line for n in (first, last)
            }
            if file != other or last < first or len(ends) > 1:
                return call
        return Span(file, first, last)


class Token(NamedTuple):
    """A word, a literal, a sign, or a pair of brackets with the tokens between them."""

    text: str
    gap: int  # where the space and the comments before it start
    start: int
    end: int
    inner: Sequence["Token"] = ()


class Variable(NamedTuple):
    """`$name` in a template, or `$name:fragment` in a pattern."""

    sign: Token
    name: str
    fragment: str


class Repetition(NamedTuple):
    """`$( ... )`, with any separator, and `*`, `+` or `?`."""

    pieces: Sequence["Piece"]
    separator: str
    operator: str


class Group(NamedTuple):
    brackets: Token
    pieces: Sequence["Piece"]


Piece = Token | Variable | Repetition | Group
# By a variable's name, its tokens. Inside a repetition, it has the bindings of each round instead.
Bindings = dict[str, "tuple[Token, ...] | list[Bindings]"]


def tokens_of(text: str, start: int = 0, *, is_one_group: bool = False) -> list[Token]:
    """Return a text's tokens without comments, as far as its end or that of its first brackets."""
    levels, end = [list[Token]()], start
    for found in _TOKEN.finditer(text, start):
        if (word := found[0]) in ")]}" and levels[1:]:
            inner = levels.pop()
            levels[-1][-1] = levels[-1][-1]._replace(end=found.end(), inner=inner)
            if is_one_group and not levels[1:]:
                break
        elif word[:2] in ("//", "/*"):
            continue
        else:
            levels[-1].append(Token(word, end, *found.span()))
            levels += [[]] * (word in "([{")
        end = found.end()
    return levels[0]


class Macro:
    """A macro's rules, read from a file in which `macro_rules!` stands at an offset."""

    def __init__(self, file: str, text: str, offset: int, crate: str) -> None:
        end = tokens_of(text, offset, is_one_group=True)[-1].end
        first_line, self._crate = text.count("\n", 0, offset) + 1, crate  # which `$crate` means
        self._code = Code.of_file(file, text[offset:end], first_line)
        parts = [each for each in tokens_of(self._code.text)[-1].inner if each.text in "([{"]
        pieces = [_pieces(part.inner, is_pattern=not n % 2) for n, part in enumerate(parts)]
        self._rules = list(zip(pieces[::2], map(_flattened, pieces[1::2]), strict=False))
        self._own = functools.cache(_Cutter(self._code).cut)

    def expand(self, arguments: Code) -> Code | None:
        """Return what the first rule that fits makes of a call, or None if none fits."""
        arguments = arguments._replace(text=_with_doc_attributes(arguments.text))
        tokens, given = tokens_of(arguments.text), _Cutter(arguments)
        for pattern, template in self._rules:
            if _match(pattern, tokens, 0, bindings := Bindings()) == len(tokens):
                return _joined(self._fill(template, bindings, given), arguments.call)
        return None

    def _fill(
        self, pieces: Sequence[Piece], bindings: Bindings, given: "_Cutter"
    ) -> Iterator[Code]:
        for piece in pieces:
            if isinstance(piece, Token):
                yield self._own(piece.gap, piece.end)
            elif isinstance(piece, Repetition):
                bound = (bindings.get(name) for name in _names_in(piece.pieces))
                lists = (each for each in bound if isinstance(each, list))
                for n, rounds in enumerate(zip(*lists, strict=False)):
                    checkpoint()
                    yield Code(f"{piece.separator} " * bool(n and piece.separator), ())
                    inner = {name: value for each in rounds for name, value in each.items()}
                    yield from self._fill(piece.pieces, bindings | inner, given)
            elif isinstance(piece, Variable):
                yield self._own(piece.sign.gap, piece.sign.start)
                if not isinstance(tokens := bindings.get(piece.name), tuple):
                    yield Code(self._crate if piece.name == "crate" else f"${piece.name}", ())
                elif tokens:
                    yield given.cut(tokens[0].gap, tokens[-1].end)


class _Cutter:
    """Cuts pieces out of some code."""

    def __init__(self, code: Code) -> None:
        self._code, self._breaks = code, [each.start() for each in re.finditer("\n", code.text)]

    def cut(self, start: int, end: int) -> Code:
        first, last = bisect_left(self._breaks, start), bisect_left(self._breaks, end)
        return Code(self._code.text[start:end], self._code.origins[first : last + 1])


def _with_doc_attributes(text: str) -> str:
    """Return code with each doc comment as an attribute, which is how a macro sees it."""

    def rewritten(token: re.Match[str]) -> str:
        if not (found := _DOC_COMMENT.fullmatch(token[0])):
            return token[0]
        sign = "#!" if "!" in (found[1], found[3]) else "#"
        return f'{sign}[doc = r#####"{found[2] or found[4] or ""}"#####]'

    return _TOKEN.sub(rewritten, text) if re.search(r"/[/*][/*!]", text) else text


def _joined(pieces: Iterator[Code], call: Span | None) -> Code:
    """Return pieces of code as one. A line's origin is that of its first word."""
    texts, last, is_blank = list[str](), "", True
    origins = [(call.file, call.first_line) if call else ("", 0)]
    for text, lines, _ in pieces:
        if is_blank and lines:
            origins[-1] = lines[0]
        origins += lines[1:]
        if text := text.lstrip(" \t") if last.isspace() else text:
            would_join = f"a{last}{text[0]}".isidentifier()
            texts.append(f" {text}" if would_join else text)
            last = text[-1]
            is_blank = (is_blank or len(lines) > 1) and not text.rpartition("\n")[2].strip()
    return Code("".join(texts), origins, call)


def _flattened(pieces: Sequence[Piece]) -> list[Piece]:
    """Return a template without groups, and with each run of plain tokens as one."""
    flat: list[Piece] = []
    for piece in pieces:
        inner: Sequence[Piece] = [piece]
        if isinstance(piece, Repetition):
            inner = [piece._replace(pieces=_flattened(piece.pieces))]
        elif isinstance(piece, Group):
            pair = piece.brackets
            opener = pair._replace(end=pair.start + 1)
            closer = pair._replace(gap=(pair.inner or [opener])[-1].end)
            inner = [opener, *_flattened(piece.pieces), closer]
        for each in inner:
            last = flat[-1] if flat else None
            if isinstance(each, Token) and isinstance(last, Token) and last.end == each.gap:
                flat[-1] = last._replace(end=each.end)
            else:
                flat.append(each)
    return flat


def _pieces(tokens: Sequence[Token], *, is_pattern: bool) -> list[Piece]:
    pieces, at = list[Piece](), 0
    while at < len(tokens):
        token, after = tokens[at], [each.text for each in tokens[at + 1 : at + 4]] + [""] * 3
        if token.text in "([{":
            piece: Piece = Group(token, _pieces(token.inner, is_pattern=is_pattern))
        elif token.text != "$" or not after[0]:
            piece = token
        elif after[0] == "(":
            has_separator = after[1] not in ("*", "+", "?")
            inner = _pieces(tokens[at + 1].inner, is_pattern=is_pattern)
            piece = Repetition(inner, after[1] * has_separator, after[1 + has_separator])
            at += 2 + has_separator
        else:
            piece = Variable(token, after[0], after[2] * is_pattern)
            at += 3 if is_pattern else 1
        pieces.append(piece)
        at += 1
    return pieces


def _names_in(pieces: Sequence[Piece]) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, Variable):
            yield piece.name
        elif not isinstance(piece, Token):
            yield from _names_in(piece.pieces)


def _match(pieces: Sequence[Piece], tokens: Sequence[Token], at: int, into: Bindings) -> int | None:
    """Bind a pattern's variables, and return where its match ends. None if it does not fit."""
    for piece in pieces:
        text, end = tokens[at].text if at < len(tokens) else "", None
        if isinstance(piece, Token):
            end = at + 1 if text == piece.text else None
        elif isinstance(piece, Repetition):
            end = _match_rounds(piece, tokens, at, into)
        elif isinstance(piece, Variable):
            end = _fragment_end(piece.fragment, tokens, at)
            into[piece.name] = tuple(tokens[at : end or at])
            end = end if end > at or piece.fragment == "vis" else None
        elif text == piece.brackets.text:
            inner = tokens[at].inner
            end = at + 1 if _match(piece.pieces, inner, 0, into) == len(inner) else None
        if end is None:
            return None
        at = end
    return at


def _match_rounds(
    piece: Repetition, tokens: Sequence[Token], at: int, into: Bindings
) -> int | None:
    rounds: list[Bindings] = []
    while at < len(tokens) and not (rounds and piece.operator == "?"):
        checkpoint()
        is_separated = bool(rounds and piece.separator)
        if is_separated and tokens[at].text != piece.separator:
            break
        end = _match(piece.pieces, tokens, at + is_separated, bound := Bindings())
        if not end or end <= at:
            break
        rounds.append(bound)
        at = end
    into |= dict.fromkeys(_names_in(piece.pieces), rounds)
    return at if rounds or piece.operator != "+" else None


# Of the fragments that are one token, what that looks like
_SINGLE: Mapping[str, str] = {
    "tt": ".",
    "ident": r"[^\W\d]\w*$|r#\w",
    "lifetime": r"'\w+$",
    "literal": r"\d|\w{0,2}#*\"|b?'.*'|true$|false$",
    "block": r"\{",
}


def _fragment_end(fragment: str, tokens: Sequence[Token], start: int) -> int:
    """Return where a fragment such as `ty` ends. The code compiles, so little is checked."""
    first, second = ([each.text for each in tokens[start : start + 2]] + ["", ""])[:2]
    if fragment in _SINGLE:
        return start + bool(re.match(_SINGLE[fragment], first))
    if fragment == "vis":
        return start + (first == "pub") * (1 + (second == "("))
    if first == "@" or (first == "#" and fragment != "item"):  # which marks a rule for inner use
        return start
    is_type, angles, needs_semicolon = fragment in ("ty", "path"), 0, False
    for at in range(start, len(tokens)):
        text = tokens[at].text
        if fragment == "item":
            needs_semicolon |= text == "use" or (text == "=" and not angles)
            if text == ";" or (text == "{" and not needs_semicolon):
                return at + 1
        elif not angles and text in (_AFTER_TYPE if is_type else _SEPARATORS):
            return at
        if is_type or fragment == "item":
            angles += (text == "<") - (text == ">")
    return start if fragment == "item" else len(tokens)
