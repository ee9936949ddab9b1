"""What a page or a question is about, where that makes it seldom wanted."""

import functools
import re
from collections import Counter
from collections.abc import Iterable

_SURELY_HISTORY = (
    r"(?i)(?<![a-z])(what.?s.?new|change.?logs?|release.?(notes|history)|announcements?"
    r"|(api|breaking|recent|revision|version).(changes|history))(?![a-z])"
)
# These are everyday words too, so they count only by themselves, or with a version.
_MAYBE_HISTORY = (
    r"(?i)(^|/)[-\d._ ]*(changes|history|news|releases?)([-_ ]v?\d[-\w.]*)?(\.\w+)*(/|$)"
)
_PROJECT = r"(?i)\b(contribut\w+|code.of.conduct|licen[sc]e|authors|credits|funding|sponsors?)\b"
# By an inventory's domain, what people call that programming language.
LANGUAGES = {
    "c": ("c",),
    "cpp": ("cpp", "c"),
    "java": ("java",),
    "js": ("javascript", "js"),
    "py": ("python", "py", "pythonic"),
    "rb": ("ruby",),
    "rust": ("rust",),
}


@functools.lru_cache(maxsize=8192)
def is_history(text: str) -> bool:
    """Whether a path, a title or a term is about release notes."""
    return bool(re.search(_SURELY_HISTORY, text) or re.search(_MAYBE_HISTORY, text))


def is_about_project(text: str) -> bool:
    """Whether it is about working on the project, and not about using it."""
    return bool(re.search(_PROJECT, text))


def topic_of(*about: str) -> str:
    """Going by a page's path or its title: "history", "project" or none."""
    if any(map(is_history, about)):
        return "history"
    return "project" if any(map(is_about_project, about)) else ""


def language_of(domains: Iterable[str]) -> str:
    """The programming language that most of these entries' domains stand for, if any does."""
    counts = Counter(domain for domain in domains if domain in LANGUAGES)
    return counts.most_common(1)[0][0] if counts else ""
