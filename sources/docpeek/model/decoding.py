"""Bytes as text. Importing this is slow, so a warm query does not."""

import logging

from bs4.dammit import UnicodeDammit

from docpeek.model.text import with_newlines

# What chardet takes a few Western accents for. Without these, that leaves Windows-1252.
_UNLIKELY_GUESSES = set(
    """
    cp437 cp720 cp737 cp775 cp850 cp852 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865 cp869
    cp1006 cp1125 hp-roman8 iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-15 iso8859-16
    maccyrillic macgreek maciceland maclatin2 macroman macturkish
    """.split()
)

logging.getLogger("bs4.dammit").disabled = True  # it would complain of each empty file


class _Decoder(UnicodeDammit):
    # As in browsers, a label stands for its wider set.
    CHARSET_ALIASES = (
        UnicodeDammit.CHARSET_ALIASES
        | dict.fromkeys(("iso-8859-1", "latin-1", "latin1"), "cp1252")
        | {"gb2312": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949"}
    )


def decode(data: bytes, charset: str = "") -> str:
    """By byte order mark, else as UTF-8, as labelled, or as guessed. Line ends become newlines."""
    text = _Decoder(
        data,
        # ISO-2022 is valid UTF-8. No other encoding is by chance, while wrong labels are common.
        known_definite_encodings=[charset] if charset.startswith("iso-2022") else [],
        user_encodings=["utf-8", charset or "utf-8"],
        exclude_encodings=_UNLIKELY_GUESSES - {charset},
        is_html=True,
    ).unicode_markup
    return with_newlines(text or "")
