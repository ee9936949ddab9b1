"""Recognizes the kinds of page that are seldom wanted, and the queries that do want them.

These are release notes, pages about the project itself, translations, and the reference for a
programming language other than the site's main one.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from docpeek.model import urls
from docpeek.model.memo import lazy_pattern

# "whatsnew", "CHANGELOG", "release-notes", "Breaking changes"
_SURELY_HISTORY = (
    r"(?i)(?<![a-z])(what.?s.?new|change.?logs?|release.?(notes|history)|announcements?"
    r"|(api|breaking|recent|revision|version).(changes|history))(?![a-z])"
)
# These are everyday words too, so they count only alone or with a version: "news/", "release-2.1"
_MAYBE_HISTORY = (
    r"(?i)(^|/)[-\d._ ]*(changes|history|news|releases?)([-_ ]v?\d[-\w.]*)?(\.\w+)*(/|$)"
)
# Words that are about working on the project, and not about using it
_PROJECT = r"(?i)\b(contribut\w+|code.of.conduct|licen[sc]e|authors|credits|funding|sponsors?)\b"
TEST_HELPER = "test-helper"  # the category of a unit that only its name or a word of testing finds
_TEST_MODULE = r"(?<=[./])_?(tests?|testing|test[-_]?(utils?|helpers?|client))([./]\w)"
# A heading that any page may have, and that so says nothing of the subject
_STOCK_HEADING = lazy_pattern(
    r"(?i)[\d. ]*(basic |detailed |more |other )?(name|synopsis|syntax|summary|description|details"
    r"|overview|introduction|usage|options|arguments|parameters|returns|return values?|outputs?"
    r"|examples?( \d+| usage)?|notes?|remarks|caveats|see also):?"
)
# Maps an inventory's domain to what people call that programming language.
PROGRAMMING_LANGUAGES = {
    "c": ("c",),
    "cpp": ("cpp", "c"),
    "go": ("golang",),
    "java": ("java",),
    "js": ("javascript", "js"),
    "py": ("python", "py", "pythonic"),
    "rb": ("ruby",),
    "rust": ("rust",),
}

_CLEAR_CODES = "bn cn de fr he hu ja jp ko kr nl pt ru sk sv tw uz zh".split()
# These language codes are also words or parts of names, as in `user_id` and `Series.lt`.
_AMBIGUOUS_CODES = """
    ar bg ca cs da el es et fa fi hi hr id it lt lv ms nb no pl ro sl sr ta th tr uk ur vi
    """.split()
_CODES = "|".join(_CLEAR_CODES + _AMBIGUOUS_CODES)
# A language tag in a path, as a folder or at the end of a file's name: `pt-br/`, `README.zh.md`
_LANGUAGE_TAG = lazy_pattern(
    rf"(?i)(?:(?<![^/])|[._-](?=[^/]*$))"
    rf"(?P<language>(?:{_CODES})(?:[-_](?:[a-z]{{2}}|han[st]|419))?)"
    r"(?:/|(?=(?:\.\w{2,8})?$))"
)
_TRANSLATIONS_FOLDER = lazy_pattern(r"(?i)(^|/)(i18n|l10n|locales?|translations?)/$")
_ENGLISH_TAGS = ("en", "en-us", "en_us")
_AMBIGUOUS_SHARE_MIN = 0.1  # of a site's pages


@functools.lru_cache(maxsize=8192)
def is_history(text: str) -> bool:
    """Return whether a path, a title or a term is about release notes."""
    return bool(re.search(_SURELY_HISTORY, text) or re.search(_MAYBE_HISTORY, text))


def category_of(*texts: str) -> str:
    """Return "history", "project" or "" for a page, given its path and perhaps its title."""
    if any(map(is_history, texts)):
        return "history"
    return "project" if any(re.search(_PROJECT, text) for text in texts) else ""


@functools.lru_cache(maxsize=1024)
def is_stock_heading(title: str) -> bool:
    return len(title) < 40 and bool(_STOCK_HEADING.fullmatch(title))


def is_test_helper(name: str) -> bool:
    """Return whether a name lies in a module for tests, as `numpy.testing.rundocs` does."""
    return bool(re.search(_TEST_MODULE, name))


def asks_about_tests(term: str) -> bool:
    return bool(re.search(r"(?i)test|assert|mock|fixture|\bfake|\bstub", term))


def programming_language_of(domains: Iterable[str]) -> str:
    """Return the commonest of the domains that stand for a programming language, or ""."""
    counts = Counter(domain for domain in domains if domain in PROGRAMMING_LANGUAGES)
    return counts.most_common(1)[0][0] if counts else ""


def demoted_categories(term: str, main_language: str) -> frozenset[str]:
    """Return the categories to rank lower, such as changelogs and other programming languages.

    A category that the term asks for is left out, and so is the site's main programming language.
    """
    words = set(re.findall(r"\w+", term.lower()))
    is_wanted = {
        "history": is_history(term),
        "project": bool(re.search(_PROJECT, term)),
        "deprecated": "deprecat" in term.lower(),
        "private": " _" in f" {term}",
        "links": False,
        "translation": False,
        **{domain: not words.isdisjoint(names) for domain, names in PROGRAMMING_LANGUAGES.items()},
        main_language: True,
    }
    return frozenset(category for category in is_wanted if not is_wanted[category])


def translations_among(paths: Sequence[str]) -> dict[str, str]:
    """Map the key of each translated page to its language tag, going by a site's paths alone.

    An ambiguous code counts only if the site surely has translations, or many pages have that code.
    """
    keys = {key.lower(): key for key in map(urls.page_key, paths)}
    sure, doubtful = {}, {}
    for key, tag in _tagged_pages(keys):
        language, before = tag["language"], tag.string[: tag.start()]
        is_usual_place = before.endswith("readme") or _TRANSLATIONS_FOLDER.search(before)
        if is_usual_place or language not in _AMBIGUOUS_CODES:
            sure[key] = language
        elif tag[0][0] not in "_-":
            doubtful[key] = language
    counts, least = Counter(doubtful.values()), 0 if sure else _AMBIGUOUS_SHARE_MIN * len(keys)
    return {key: code for key, code in doubtful.items() if counts[code] >= least} | sure


def _tagged_pages(keys: dict[str, str]) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each page key with its language tag, if the site has the page in English or untagged.

    In a folder of translations no original is needed. `keys` maps each key in lower case to itself.
    """
    for lower, key in keys.items():
        for tag in _LANGUAGE_TAG.finditer(lower):
            before, after = lower[: tag.start()], lower[tag.end() :]
            others = ("", *(tag[0].replace(tag["language"], name) for name in _ENGLISH_TAGS))
            has_original = any((before + other + after).rstrip("/") in keys for other in others)
            if has_original or _TRANSLATIONS_FOLDER.search(before):
                yield key, tag
