"""Telling the tags that are markup from those that only look so, as `List<String>` does."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from docpeek.plugin import checkpoint
from docpeek_processors.toolkit.markdown.tags import BLOCK_ELEMENTS, Markup, Tag

Pieces = Sequence[str | Markup]

# Whatever follows one of these is a part of it, and would be lost with it.
ENGULFING = frozenset(
    """
    audio button canvas iframe math nav noscript object pre script select style svg template
    textarea video
    """.split()
)


def pair(blocks: Iterable[Pieces]) -> None:
    """Mark each tag that has a partner."""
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
            for name in ENGULFING.intersection(opened):
                while opened[name] and opened[name][-1] in own:
                    opened[name].pop()


def is_markup(tag: Tag, pieces: Pieces, *, is_in_line: bool) -> bool:
    """Of a tag among these pieces. A bare one with no partner may be a placeholder: `<input>`."""
    if tag.is_html:
        is_plain = (
            tag.name in ("br", "hr", "wbr") or any(tag.props.values()) or "hidden" in tag.props
        )
        is_layout = tag.name in BLOCK_ELEMENTS and tag.name not in ENGULFING and not is_in_line
        is_stray = starts_with_markup(pieces) and (tag.kind == "close" or is_layout)
        is_empty = tag.source.endswith("/>") and starts_with_markup(pieces)
        return (
            tag.is_paired or is_plain or ((is_stray or is_empty) and not _is_subject(pieces, tag))
        )
    return tag.is_paired or tag.source.endswith("/>")


def starts_with_markup(pieces: Pieces) -> bool:
    return len(pieces) > 1 and not str(pieces[0]).strip()


def ends_with_markup(pieces: Pieces) -> bool:
    return len(pieces) > 1 and not str(pieces[-1]).strip()


def _is_subject(pieces: Pieces, tag: Tag) -> bool:
    """Whether a lone tag is the subject of the words after it. HTML's own may stay unclosed."""
    is_unclosed_by_custom = tag.name in ("p", "li", "td", "th", "tr", "dd", "dt")
    return len(pieces) == 3 and bool(str(pieces[2]).strip()) and not is_unclosed_by_custom
