"""Subjects that are seldom what a question is after."""

import functools
import re

_HISTORY = (
    r"(?i)(^|[/_-])(whats-?new|what-?s_?new|change-?logs?|changes|history|news|release-?s?"
    r"|release[-_]?notes|announcements?)([/._-]|$)|\bwhat.s new\b|\brelease "
    r"(notes|history)\b|\bchangelog\b"
)
_PROJECT = r"(?i)\b(contribut\w+|code.of.conduct|licen[sc]e|authors|credits|funding|sponsors?)\b"


@functools.lru_cache(maxsize=8192)
def is_history(text: str) -> bool:
    """Whether a path, a title or a term is about release notes."""
    return bool(re.search(_HISTORY, text))


def is_about_project(text: str) -> bool:
    """Whether it is about working on the project, and not about using it."""
    return bool(re.search(_PROJECT, text))
