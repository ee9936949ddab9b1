"""Finding the tags in Markdown: HTML's, and JSX's with their expressions."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import unescape
from typing import Literal, NamedTuple

from docpeek.plugin import checkpoint

BLOCK_ELEMENTS = frozenset(
    """
    address article aside blockquote caption center dd details div dl dt figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr iframe li main nav ol p pre script section style summary table
    tbody td template tfoot th thead tr ul
    """.split()
)
VOID_ELEMENTS = frozenset("area br col embed hr img input link meta source track wbr".split())
_ELEMENTS = (
    BLOCK_ELEMENTS
    | VOID_ELEMENTS
    | frozenset(
        """
        a abbr audio b big button canvas cite code colgroup del dfn em font i ins kbd label mark
        math noscript object picture q s samp select small span strong sub sup svg textarea time tt
        u var video
        """.split()
    )
)
_RAW_ELEMENTS = ("pre", "script", "style", "textarea", "svg", "math")  # they hold no Markdown

CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?s:.){1,2000}?(?<!`)(?P=ticks)(?!`)"
_NEXT = re.compile(rf"\\.|{CODE_SPAN}|`+|(?P<start><[A-Za-z/!>]|\{{\s*[/'\"`])")
_NAME = re.compile(r"<(/?)([A-Za-z][\w.-]*+|(?=>))")
_ATTRIBUTE = re.compile(
    r"""\s*+(?:(?P<end>/?>)|(?=\{)|(?P<name>[\w:@#.$-]++)(?P<equals>\s*+=\s*+"""
    r"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?=\{)|(?P<bare>(?:[^\s"'<>/]|/(?!>))++)))?)"""
)
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\]|\\(?s:.))*+`"""
_IN_EXPRESSION = re.compile(rf"(?<!\w)(?:{_STRING})|/\*(?s:.)*?(?:\*/|\Z)|(?<!\S)//.*|[{{}}]")
_BARRIER = re.compile(r"\n[ >]*(?:```|~~~)|\n\n#{1,6} ")
_COMMENT = re.compile(r"(?s)\{\s*/\*.*\*/\s*\}")
_STRING_ALONE = re.compile(rf"\{{\s*({_STRING})\s*\}}")


class Expression(NamedTuple):
    """JavaScript, which is never run."""

    source: str


@dataclass(eq=False)
class Tag:
    name: str  # in lower case if it is HTML's
    kind: Literal["open", "close", "whole"]
    source: str
    props: Mapping[str, str | Expression] = field(default_factory=dict)
    is_paired: bool = False

    @property
    def is_html(self) -> bool:
        return self.name in _ELEMENTS


class Raw(NamedTuple):
    """HTML that is passed on as it is: a comment, or an element that holds no Markdown."""

    source: str


class Quoted(NamedTuple):
    """A string in braces."""

    source: str
    expression: Expression


Markup = Tag | Raw | Quoted


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        # What is known to have no end, so that no one looks for it again.
        self._unclosed_braces: set[int] = set()
        self._endless: dict[str, int] = {}  # by closer, up to where

    def pieces(self) -> Iterator[str | Markup]:
        """All of the text. What is escaped or in a code span is no markup."""
        text, done, at = self._text, 0, 0
        while found := _NEXT.search(text, at):
            at = found.end()
            if found["start"] and (markup := self.markup_at(found.start())):
                yield from (text[done : found.start()], markup)
                done = at = found.start() + len(markup.source)
        yield text[done:]

    def markup_at(self, start: int) -> Markup | None:
        checkpoint()
        text = self._text
        if text.startswith("<!--", start):
            return Raw(text[start:end]) if (end := self._end_of("-->", start + 2)) else None
        if text.startswith("{", start):
            source = text[start : self._end_of_expression(start) or start]
            if string := _STRING_ALONE.fullmatch(source):
                return Quoted(source, Expression(string[1]))
            return Raw(source) if _COMMENT.fullmatch(source) else None
        tag = self._tag_at(start)
        if tag and tag.kind == "open" and (tag.name in _RAW_ELEMENTS or _is_preformatted(tag)):
            end = self._end_of(f"</{tag.name}>", start)
            return Raw(text[start:end]) if end else tag
        return tag

    def _tag_at(self, start: int) -> Tag | None:
        if not (opening := _NAME.match(self._text, start)):
            return None
        name = opening[2].lower() if opening[2].isupper() and len(opening[2]) > 1 else opening[2]
        name = name if name in _ELEMENTS else opening[2]
        props: dict[str, str | Expression] = {}
        at = opening.end()
        if self._text[at : at + 1] not in ("/", ">", " ", "\t", "\n"):
            return None
        while found := _ATTRIBUTE.match(self._text, at):
            at = found.end()
            if found["end"]:
                is_whole = found["end"] == "/>" or name in VOID_ELEMENTS
                kind: Literal["open", "whole"] = "whole" if is_whole else "open"
                return Tag(name, "close" if opening[1] else kind, self._text[start:at], props)
            written = [
                value for value in found.group("double", "single", "bare") if value is not None
            ]
            if written or not (found["equals"] or found["name"] is None):
                props[found["name"]] = unescape("".join(written))
            elif end := self._end_of_expression(at):
                props[found["name"] or "..."], at = Expression(self._text[at + 1 : end - 1]), end
            else:
                break
        return None

    def _end_of(self, closer: str, start: int) -> int:
        if start < self._endless.get(closer, 0):
            return 0
        if (at := self._text.find(closer, start)) < 0:
            self._endless[closer] = len(self._text)
            return 0
        end = at + len(closer)
        if closer in ("</script>", "</style>", "</textarea>"):
            # Past a heading or a fence, or in a code span, it is only an example's.
            if barrier := _BARRIER.search(self._text, start, at):
                self._endless[closer] = barrier.start()
                return 0
            if self._text.startswith("`", end):
                self._endless[closer] = at
                return 0
        return end

    def _end_of_expression(self, start: int) -> int:
        opened: list[int] = []
        for found in (
            () if start in self._unclosed_braces else _IN_EXPRESSION.finditer(self._text, start)
        ):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}":
                opened.pop()
                if not opened:
                    return found.end()
        self._unclosed_braces.update(opened)
        return 0


def _is_preformatted(tag: Tag) -> bool:
    return tag.name == "code" and bool(re.search(r"white-space: *pre", tag.source))


def reference_pattern(nested: str, not_before: str) -> re.Pattern[str]:
    """Matches a code span, `[label]` or `[label][name]`. `nested` adds to what a label may hold."""
    return re.compile(
        rf"{CODE_SPAN}|(?<!\\)\[(?P<label>(?:[^\[\]\\]|\\.{nested})++)\]"
        rf"(?:\[(?P<name>[^\[\]]*)\])?(?![{not_before}])"
    )


def with_strings(html: str, write: Callable[[Expression], str]) -> str:
    """JSX in which each string in braces is replaced."""
    return _STRING_ALONE.sub(lambda found: write(Expression(found[1])), html)
