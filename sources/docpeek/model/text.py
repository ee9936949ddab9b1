"""Preparing outside text for use: decoding it, removing what is unsafe, and shortening it.

Control characters can drive a terminal, and invisible ones can hide instructions from a reader. A
few invisible ones are part of a word or an emoji, and those stay.
"""

import contextlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from docpeek.model.memo import lazy_pattern

# Rare encodings that chardet guesses for text with a few Western accents. Excluding them leaves
# Windows-1252, which is nearly always right.
_UNLIKELY_GUESSES = set(
    """
    cp437 cp720 cp737 cp775 cp850 cp852 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865 cp869
    cp1006 cp1125 hp-roman8 iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-15 iso8859-16
    maccyrillic macgreek maciceland maclatin2 macroman macturkish
    """.split()
)
# A terminal's escape sequence, such as ESC[31m, or else a single control character or surrogate.
_CONTROLS = lazy_pattern(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
)


# Unicode's default ignorable code points, and the interlinear annotation marks.
_INVISIBLE = (
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff"
)
# One or more of them. Written with "+", the search could not skip ahead to the first.
_INVISIBLE_RUN = f"[{_INVISIBLE}][{_INVISIBLE}]*"
_JOINER, _NON_JOINER, _EMOJI_SELECTOR = "\u200d", "\u200c", "\ufe0f"
_BLACK_FLAG, _KEYCAP = "\U0001f3f4", "\u20e3"
# The tag characters of the flags of England, Scotland and Wales. Tags can spell any text, so all
# others are removed.
_FLAG_TAGS = tuple(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_OTHER_EMOJI = "\u203c\u2049\u2139\u3030\u303d"  # Unicode classes these as punctuation or letters
_RIGHT_TO_LEFT = r"[\u05d0-\u05f2\u0620-\u08c9\ufb1d-\ufdfb\ufe70-\ufefc\U0001e900-\U0001e943]"
# Scripts whose letters join or stack: Hebrew to Myanmar, Khmer, Mongolian, Tifinagh, Adlam.
_SHAPED = r"[\u0590-\u109f\u1780-\u18af\u2d30-\u2d7f\U0001e900-\U0001e95f]"
_NEARBY_CHARACTERS = 80


def decode(data: bytes, charset: str = "") -> str:
    """Return bytes as text, with every line end as a newline.

    The encoding is the first that fits of: a byte order mark's, UTF-8, `charset`, the one that the
    document declares, and a guess. UTF-8 goes before the labels because wrong labels are common,
    while no other encoding is valid UTF-8 by chance. Only ISO-2022 always is, so its label wins.
    UTF-8 fits despite flaws if it has as many good characters beyond ASCII. Those near a flaw do
    not count, since they may be chance.
    """
    is_iso_2022 = charset.startswith("iso-2022")
    if not is_iso_2022:
        with contextlib.suppress(UnicodeDecodeError):
            return normalize_newlines(data.decode("utf-8-sig"))
        rest = re.sub("(?s).{0,3}\ufffd.{0,3}", "", text := data.decode(errors="replace"))
        if len(rest) - len(rest.encode("ascii", "ignore")) >= text.count("\ufffd"):
            return normalize_newlines(text.removeprefix("\ufeff"))
    from bs4.dammit import EncodingDetector  # slow to import

    detector = EncodingDetector(
        data,
        known_definite_encodings=[charset] if is_iso_2022 else [],
        user_encodings=["utf-8", charset or "utf-8"],
        exclude_encodings=_UNLIKELY_GUESSES - {charset},
        is_html=True,
    )
    for codec in (codec for label in detector.encodings for codec in _codecs_for(label)):
        with contextlib.suppress(LookupError, ValueError):
            return normalize_newlines(detector.markup.decode(codec))
    text = detector.markup.decode(detector.sniffed_encoding or "utf-8", "replace")
    return normalize_newlines(text)


def _codecs_for(label: str) -> list[str]:
    """Return the codecs to try for a charset label: what browsers take it for, then its own.

    To a browser a label stands for its superset, as `latin-1` does for Windows-1252. Not so ASCII
    here: on other bytes that label is only a server's default, and a guess does better.
    """
    import webencodings  # type: ignore[import-untyped]

    encoding = webencodings.lookup(label) or webencodings.lookup(label.replace("-", ""))
    if not encoding or "ascii" in label or encoding.name in ("replacement", "x-user-defined"):
        return [label]
    return ["gb18030" if encoding.name == "gbk" else encoding.codec_info.name, label]


def normalize_newlines(text: str) -> str:
    """Return the text with every line end as a newline, and without the NULs of misread UTF-16."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def clean(text: str) -> str:
    """Return the text without control characters and needless invisible ones.

    Tabs and newlines stay.
    """
    if text.isascii() and text.isprintable():
        return text
    text = without_controls(text)
    return text if text.isascii() else re.sub(_INVISIBLE_RUN, _needed_part, text)


def without_controls(text: str) -> str:
    """Return the text without escape sequences and control characters, except tab and newline."""
    is_safe = text.replace("\n", "").replace("\t", "").replace("\xa0", "").isprintable()
    return text if is_safe else _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    """Return the cleaned text with each run of whitespace as one space."""
    return " ".join(clean(text).split())


def split_sentences(paragraph: str) -> list[str]:
    """Return a paragraph's sentences.

    Each starts with a capital, code or emphasis, so that "e.g. this" does not end one.
    """
    return re.split(r"(?<=[.!?])\s(?=[A-Z`*])", paragraph)


def shorten(text: str, most: int) -> str:
    """Return the text cut to `most` characters with an ellipsis, between words if it can be."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most * 2 // 3, most)
    return text[: space if space > 0 else most - 1].rstrip() + "…"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Return the first few names as a list in prose, such as "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return one_line(", ".join(names[:most])) + more


def unread_message(root: str, causes: Mapping[str, str]) -> str:
    """Return the warning about the files that cannot be read, from the cause for each path."""
    named = some_of([f"{unquote(path)} ({causes[path]})" for path in sorted(causes)])
    return (
        f"These files of {root} cannot be read, and were not searched: {named}. "
        "Open them yourself if the answer may be there."
    )


def strip_invisible(text: str) -> str:
    """Return the text as a reader sees it, without even the invisible characters that it needs."""
    return re.sub(_INVISIBLE_RUN, "", text)


def _needed_part(run: re.Match[str]) -> str:
    """Return the part of a run of invisible characters that the text around it needs, if any."""
    text, start, end = run.string, run.start(), run.end()
    before, after, first = text[start - 1 : start] or "\n", text[end : end + 1] or "\n", run[0][0]
    if before == _BLACK_FLAG and run[0].startswith(_FLAG_TAGS):
        return run[0][: len(_FLAG_TAGS[0])]
    if _is_pictograph(before) and _is_pictograph(after):
        for joint in (_JOINER, _EMOJI_SELECTOR + _JOINER):
            if run[0].startswith(joint):
                return joint
    if first in "\u200e\u200f\u061c":  # direction marks, which right-to-left text needs
        line = text[max(0, start - _NEARBY_CHARACTERS) : start].rpartition("\n")[2]
        line += text[end : end + _NEARBY_CHARACTERS].partition("\n")[0]
        is_within_word = before.isalpha() and after.isalpha()
        return first * (not is_within_word and bool(re.search(_RIGHT_TO_LEFT, line)))
    return first * _modifies(first, before, after)


def _modifies(mark: str, before: str, after: str) -> bool:
    """Return whether an invisible mark changes how the characters on either side are drawn."""
    if mark in (_JOINER, _NON_JOINER):
        return _is_shaped(before) or _is_shaped(after)
    if mark in ("\ufe0e", _EMOJI_SELECTOR):
        return _is_pictograph(before) or (before in "#*0123456789" and after == _KEYCAP)
    if "\ufe00" <= mark <= "\ufe06":  # variation selectors
        is_sign = unicodedata.category(before) == "Sm" and not before.isascii()
        return is_sign or _is_ideograph(before) or _is_shaped(before)
    if "\U000e0100" <= mark <= "\U000e011f":  # no ideograph has more registered forms
        return _is_ideograph(before)
    if "\u180b" <= mark <= "\u180f":
        return "\u1820" <= before <= "\u18aa"  # Mongolian
    if mark in "\u115f\u1160":  # they stand for the missing part of a Korean syllable
        return any("\u1100" <= jamo <= "\u11ff" for jamo in (before, after))
    # The combining grapheme joiner keeps two accents in their order.
    return mark == "\u034f" and bool(unicodedata.combining(before) and unicodedata.combining(after))


def _is_pictograph(character: str) -> bool:
    """Return whether a character is a symbol or an emoji, even one newer than this Python."""
    if "\u2500" <= character <= "\u259f" or "\u2800" <= character <= "\u28ff":
        return False  # box drawing and Braille: selectors after a Braille blank could hide text
    is_symbol = unicodedata.category(character) in ("So", "Sm") and not character.isascii()
    return is_symbol or "\U0001f000" <= character <= "\U0001faff" or character in _OTHER_EMOJI


def _is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


def _is_shaped(character: str) -> bool:
    return bool(re.match(_SHAPED, character))
