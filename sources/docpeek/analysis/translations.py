"""Telling a site's translated pages by their paths."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from docpeek.model import urls

_PLAIN_CODES = "bn cn de fr he hu ja jp ko kr nl pt ru sk sv tw uz zh".split()
# These are also words or parts of names, as in `user_id` and `Series.lt`.
_DOUBTFUL_CODES = """
    ar bg ca cs da el es et fa fi hi hr id it lt lv ms nb no pl ro sl sr ta th tr uk ur vi
    """.split()
_CODES = "|".join(_PLAIN_CODES + _DOUBTFUL_CODES)
# As a folder, or at the end of a file's name
_MARK = re.compile(
    rf"(?i)(?:(?<![^/])|[._-](?=[^/]*$))"
    rf"(?P<language>(?:{_CODES})(?:[-_](?:[a-z]{{2}}|han[st]|419))?)"
    r"(?:/|(?=(?:\.\w{2,8})?$))"
)
_FOLDER_OF_TRANSLATIONS = re.compile(r"(?i)(^|/)(i18n|l10n|locales?|translations?)/$")
_ORIGINALS = ("en", "en-us", "en_us")
_SHARE_OF_A_LANGUAGE = 0.1  # of a site's pages


def translations_among(paths: Sequence[str]) -> dict[str, str]:
    """By page key, the language of each page that the site also has in English, or unmarked."""
    keys = {key.lower(): key for key in map(urls.page_key, paths)}
    sure, doubtful = {}, {}
    for key, mark in _marked(keys):
        language, before = mark["language"], mark.string[: mark.start()]
        is_telling = before.endswith("readme") or _FOLDER_OF_TRANSLATIONS.search(before)
        if is_telling or language not in _DOUBTFUL_CODES:
            sure[key] = language
        elif mark[0][0] not in "_-":
            doubtful[key] = language
    counts, least = Counter(doubtful.values()), 0 if sure else _SHARE_OF_A_LANGUAGE * len(keys)
    return {key: code for key, code in doubtful.items() if counts[code] >= least} | sure


def _marked(keys: dict[str, str]) -> Iterator[tuple[str, re.Match[str]]]:
    for lower, key in keys.items():
        for mark in _MARK.finditer(lower):
            before, after = lower[: mark.start()], lower[mark.end() :]
            marks = ("", *(mark[0].replace(mark["language"], name) for name in _ORIGINALS))
            has_original = any((before + other + after).rstrip("/") in keys for other in marks)
            if has_original or _FOLDER_OF_TRANSLATIONS.search(before):
                yield key, mark
