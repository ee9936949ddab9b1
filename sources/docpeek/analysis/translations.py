"""Telling a site's translated pages by their paths."""

import re
from collections.abc import Sequence

from docpeek.model import urls

_LANGUAGES = """
    ar bg bn ca cn cs da de el es et fa fi fr he hi hr hu id it ja jp ko kr lt lv ms nb nl no pl pt
    ro ru sk sl sr sv ta th tr tw uk ur uz vi zh
    """.split()
# As a folder, or at the end of a file's name
_MARK = re.compile(
    rf"(?i)(?:(?<![^/])|[._-](?=[^/]*$))"
    rf"(?P<language>(?:{'|'.join(_LANGUAGES)})(?:[-_](?:[a-z]{{2}}|han[st]|419))?)"
    r"(?:/|(?=(?:\.\w{2,8})?$))"
)
_FOLDER_OF_TRANSLATIONS = re.compile(r"(?i)(^|/)(i18n|l10n|locales?|translations?)/$")
_ORIGINALS = ("en", "en-us", "en_us")


def translations_among(paths: Sequence[str]) -> dict[str, str]:
    """By page key, the language of each page that the site also has in English, or unmarked."""
    keys = {key.lower(): key for key in map(urls.page_key, paths)}
    found = {}
    for lower, key in keys.items():
        for mark in _MARK.finditer(lower):
            before, after = lower[: mark.start()], lower[mark.end() :]
            marks = ("", *(mark[0].replace(mark["language"], name) for name in _ORIGINALS))
            has_original = any((before + other + after).rstrip("/") in keys for other in marks)
            if has_original or _FOLDER_OF_TRANSLATIONS.search(before):
                found[key] = mark["language"]
    return found
