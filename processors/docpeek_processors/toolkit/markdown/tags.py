"""Finding the tags in Markdown: HTML's, and JSX's with their expressions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from typing import Literal, NamedTuple

from docpeek.plugin import checkpoint, lazy_pattern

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
# An escape or a code span to skip, or the start of a tag, a comment or a string in braces.
_NEXT_MARKUP = lazy_pattern(rf"\\.|{CODE_SPAN}|`+|(?P<start><[A-Za-z/!>]|\{{\s*[/'\"`])")
_TAG_NAME = lazy_pattern(r"<(/?)([A-Za-z][\w.-]*+|(?=>))")
# The next thing in a tag: its end, an attribute, or the place where an expression starts.
_ATTRIBUTE = lazy_pattern(
    r"""\s*+(?:(?P<end>/?>)|(?=\{)|(?P<name>[\w:@#.$-]++)(?P<equals>\s*+=\s*+"""
    r"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?=\{)|(?P<bare>(?:[^\s"'<>/]|/(?!>))++)))?)"""
)
# A JavaScript string, in any of its three kinds of quotation marks.
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`(?:[^`\\]|\\(?s:.))*+`"""
# A brace, or a string or a comment whose braces do not count.
_IN_EXPRESSION = lazy_pattern(rf"(?<!\w)(?:{_STRING})|/\*(?s:.)*?(?:\*/|\Z)|(?<!\S)//.*|[{{}}]")
_FENCE_OR_HEADING = lazy_pattern(r"\n[ >]*(?:```|~~~)|\n\n#{1,6} ")
# `{/* a JSX comment */}`
_COMMENT = lazy_pattern(r"(?s)\{\s*/\*.*\*/\s*\}")
# `{"a string in braces"}`
JSX_STRING = lazy_pattern(rf"\{{\s*({_STRING})\s*\}}")


class Expression(NamedTuple):
    """The source of a JavaScript expression, which is never run."""

    source: str


@dataclass(eq=False)
class Tag:
    """An opening, closing or self-closing tag of an HTML element or a component."""

    name: str  # in lower case if it is HTML's
    kind: Literal["open", "close", "whole"]
    source: str
    props: Mapping[str, str | Expression] = field(default_factory=dict)
    is_paired: bool = False

    @property
    def is_html(self) -> bool:
        return self.name in _ELEMENTS


class RawHtml(NamedTuple):
    """A comment, or an element that holds no Markdown, which is passed on as it is."""

    source: str


class JsxString(NamedTuple):
    """A string in braces, such as `{" "}`."""

    source: str
    literal: str  # with its quotation marks


Markup = Tag | RawHtml | JsxString


class TagScanner:
    """A scanner for the markup in one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        # What is known to be unclosed, so that the search for its end is not repeated.
        self._unclosed_braces: set[int] = set()
        self._endless: dict[str, int] = {}  # by closer: it ends nothing that starts before this

    def pieces(self) -> Iterator[str | Markup]:
        """Yield all of the text, as strings and markup in turn, with a string first and last.

        What is escaped or lies in a code span is no markup.
        """
        text, done, at = self._text, 0, 0
        while found := _NEXT_MARKUP.search(text, at):
            at = found.end()
            if found["start"] and (markup := self.markup_at(found.start())):
                yield from (text[done : found.start()], markup)
                done = at = found.start() + len(markup.source)
        yield text[done:]

    def markup_at(self, start: int) -> Markup | None:
        """Return the markup that starts at a position, or None."""
        checkpoint()
        text = self._text
        if text.startswith("<!--", start):
            return RawHtml(text[start:end]) if (end := self._end_of("-->", start + 2)) else None
        if text.startswith("{", start):
            source = text[start : self._end_of_expression(start) or start]
            if string := JSX_STRING.fullmatch(source):
                return JsxString(source, string[1])
            return RawHtml(source) if _COMMENT.fullmatch(source) else None
        tag = self._tag_at(start)
        if tag and tag.kind == "open" and (tag.name in _RAW_ELEMENTS or _is_preformatted(tag)):
            end = self._end_of(f"</{tag.name}>", start)
            return RawHtml(text[start:end]) if end else tag
        return tag

    def _tag_at(self, start: int) -> Tag | None:
        """Return the well-formed tag that starts at a position, or None."""
        if not (opening := _TAG_NAME.match(self._text, start)):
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
            written = [v for v in found.group("double", "single", "bare") if v is not None]
            if written or not (found["equals"] or found["name"] is None):
                props[found["name"]] = unescape("".join(written))
            elif end := self._end_of_expression(at):
                props[found["name"] or "..."], at = Expression(self._text[at + 1 : end - 1]), end
            else:
                break
        return None

    def _end_of(self, closer: str, start: int) -> int:
        """Return the position after the next `closer`, or 0 if there is none."""
        if start < self._endless.get(closer, 0):
            return 0
        if (at := self._text.find(closer, start)) < 0:
            self._endless[closer] = len(self._text)
            return 0
        end = at + len(closer)
        if closer in ("</script>", "</style>", "</textarea>"):
            # Past a heading or a fence, or in a code span, it is only an example's.
            if barrier := _FENCE_OR_HEADING.search(self._text, start, at):
                self._endless[closer] = barrier.start()
                return 0
            if self._text.startswith("`", end):
                self._endless[closer] = at
                return 0
        return end

    def _end_of_expression(self, start: int) -> int:
        """Return the position after the brace that closes the one at `start`, or 0."""
        if start in self._unclosed_braces:
            return 0
        opened: list[int] = []
        for found in _IN_EXPRESSION.finditer(self._text, start):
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


# Telling real tags from text that only looks so, as `List<String>` does


# What `TagScanner.pieces` yields for one run of text.
Pieces = Sequence[str | Markup]

# The content of these is dropped or not read as Markdown, so an unclosed one would lose the page.
OPAQUE_ELEMENTS = frozenset(
    """
    audio button canvas iframe math nav noscript object pre script select style svg template
    textarea video
    """.split()
)


def pair_tags(blocks: Iterable[Pieces]) -> None:
    """Set `is_paired` on each opening and closing tag that has a partner in any of the blocks."""
    opened: defaultdict[str, list[Tag]] = defaultdict(list)
    for pieces in blocks:
        checkpoint()
        for tag in (piece for piece in pieces if isinstance(piece, Tag)):
            if tag.kind == "open":
                opened[tag.name].append(tag)
            elif tag.kind == "close" and opened[tag.name]:
                tag.is_paired = opened[tag.name].pop().is_paired = True
        if len(pieces) > 1 and not starts_with_markup(pieces):  # a sentence may be about such a tag
            own = {piece for piece in pieces if isinstance(piece, Tag)}
            for name in OPAQUE_ELEMENTS.intersection(opened):
                while opened[name] and opened[name][-1] in own:
                    opened[name].pop()


def is_markup(tag: Tag, pieces: Pieces, *, is_one_line: bool) -> bool:
    """Return whether a tag among these pieces is real markup, and not text.

    A bare tag with no partner may be a placeholder, as in "pass <input> to it".
    """
    if tag.is_paired or not tag.is_html:
        return tag.is_paired or tag.source.endswith("/>")
    if tag.name in ("br", "hr", "wbr") or any(tag.props.values()) or "hidden" in tag.props:
        return True
    is_layout = tag.name in BLOCK_ELEMENTS and tag.name not in OPAQUE_ELEMENTS and not is_one_line
    stands_alone = is_layout or tag.kind == "close" or tag.source.endswith("/>")
    return stands_alone and starts_with_markup(pieces) and not _is_subject(pieces, tag)


def starts_with_markup(pieces: Pieces) -> bool:
    return len(pieces) > 1 and not str(pieces[0]).strip()


def ends_with_markup(pieces: Pieces) -> bool:
    return len(pieces) > 1 and not str(pieces[-1]).strip()


def _is_subject(pieces: Pieces, tag: Tag) -> bool:
    """Return whether a lone tag is the subject of the words after it, as in "<div> is a box".

    That is not assumed of the elements that HTML allows to stay unclosed.
    """
    has_optional_end = tag.name in ("p", "li", "td", "th", "tr", "dd", "dt")
    return len(pieces) == 3 and bool(str(pieces[2]).strip()) and not has_optional_end
