"""Characters that show nothing. A few are part of a word or an emoji; the rest only hide data."""

import re
import unicodedata

# Unicode's default ignorable code points, and the marks of annotations.
_INVISIBLE = (
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff"
)
_RUN = f"[{_INVISIBLE}][{_INVISIBLE}]*"  # as "+" would have it, a search could not skip ahead
_JOINER, _NON_JOINER, _AS_EMOJI = "\u200d", "\u200c", "\ufe0f"
_BLACK_FLAG, _KEYCAP = "\U0001f3f4", "\u20e3"
# Tags can spell any text, so only the flags that exist keep theirs.
_FLAG_TAGS = tuple(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_OTHER_EMOJI = "\u203c\u2049\u2139\u3030\u303d"  # filed as punctuation or letters
_RIGHT_TO_LEFT = r"[\u05d0-\u05f2\u0620-\u08c9\ufb1d-\ufdfb\ufe70-\ufefc\U0001e900-\U0001e943]"
# Scripts whose letters join or stack: Hebrew to Myanmar, Khmer, Mongolian, Tifinagh, Adlam.
_SHAPED = r"[\u0590-\u109f\u1780-\u18af\u2d30-\u2d7f\U0001e900-\U0001e95f]"
_NEARBY = 80  # characters


def without_invisible(text: str) -> str:
    return re.sub(_RUN, _needed_part, text)


def _needed_part(run: re.Match[str]) -> str:
    """As much of a run as the characters around it have a use for."""
    text, start, end = run.string, run.start(), run.end()
    before, after, first = text[start - 1 : start] or "\n", text[end : end + 1] or "\n", run[0][0]
    if before == _BLACK_FLAG and run[0].startswith(_FLAG_TAGS):
        return run[0][: len(_FLAG_TAGS[0])]
    if _is_pictograph(before) and _is_pictograph(after):
        for joint in (_JOINER, _AS_EMOJI + _JOINER):
            if run[0].startswith(joint):
                return joint
    if first in "\u200e\u200f\u061c":
        line = text[max(0, start - _NEARBY) : start].rpartition("\n")[2]
        line += text[end : end + _NEARBY].partition("\n")[0]
        is_within_word = before.isalpha() and after.isalpha()
        return first * (not is_within_word and bool(re.search(_RIGHT_TO_LEFT, line)))
    return first * _modifies(first, before, after)


def _modifies(mark: str, before: str, after: str) -> bool:
    if mark in (_JOINER, _NON_JOINER):
        return _is_shaped(before) or _is_shaped(after)
    if mark in ("\ufe0e", _AS_EMOJI):
        return _is_pictograph(before) or (before in "#*0123456789" and after == _KEYCAP)
    if "\ufe00" <= mark <= "\ufe06":
        is_sign = unicodedata.category(before) == "Sm" and not before.isascii()
        return is_sign or _is_ideograph(before) or _is_shaped(before)
    if "\U000e0100" <= mark <= "\U000e011f":  # no ideograph has more registered forms
        return _is_ideograph(before)
    if "\u180b" <= mark <= "\u180f":
        return "\u1820" <= before <= "\u18aa"  # Mongolian
    if mark in "\u115f\u1160":  # they stand for the missing part of a Korean syllable
        return any("\u1100" <= jamo <= "\u11ff" for jamo in (before, after))
    return mark == "\u034f" and bool(unicodedata.combining(before) and unicodedata.combining(after))


def _is_pictograph(character: str) -> bool:
    """Emoji that are newer than this Python are known by their block."""
    if "\u2500" <= character <= "\u259f" or "\u2800" <= character <= "\u28ff":
        return False  # lines and Braille, whose blank would make a hidden alphabet of selectors
    is_symbol = unicodedata.category(character) in ("So", "Sm") and not character.isascii()
    return is_symbol or "\U0001f000" <= character <= "\U0001faff" or character in _OTHER_EMOJI


def _is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


def _is_shaped(character: str) -> bool:
    return bool(re.match(_SHAPED, character))


def as_seen(text: str) -> str:
    """Without any of them: for telling what a text could pass for."""
    return re.sub(_RUN, "", text)
