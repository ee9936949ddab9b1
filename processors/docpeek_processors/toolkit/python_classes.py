"""Finds the bases of Python classes in the text of a Sphinx or MkDocs page.

A generator states them in a "Bases:" line. An author may instead write a sentence such as "This is
a subclass of `dict`."
"""

import dataclasses
import re
from collections.abc import Sequence

from docpeek.plugin import Ancestry, Detection, Page, Unit, checkpoint, lazy_pattern, markdown

_LINES_MAX = 24  # a text names the bases near its start
# The signature of a class, such as `final class pathlib.Path`. The group is its short name.
_CLASS = lazy_pattern(r"(?:\w+ )?(?:class|exception) (?:[\w.]+\.)?(\w+)")
# A Markdown link whose label is code
_LINK = r"\[`[^`]+`\]\([^()\s]+\)"
# One such link, or several joined by commas and "and"
_LINKS = rf"(?:the )?(?P<links>{_LINK}(?:(?:, | and |, and ){_LINK})*)"
# "This class", "It" or the name of the class. A sentence with another subject may say what a method
# returns or takes.
_SUBJECT = r"(?:This(?: \w+){0,2}|It|(?:The )?\[?`(?P<name>\w+)`(?:\]\([^()\s]+\))?(?: class)?)"
# The words before "subclass", as in "a concrete"
_KIND = r"(?:[Aa]n? )?(?:(?!not\b)[\w-]+ )?"
# The ways in which a sentence names the bases
_SENTENCES = [
    re.compile(rf"(?:^|(?<=\. )){pattern}")
    for pattern in (
        rf"(?:{_SUBJECT} is )?{_KIND}(?:[Ss]ub-?class of|[Aa]lias (?:of|for|to)) {_LINKS}",
        rf"(?:{_SUBJECT} (?:is )?)?(?:[Ii]nherits|[Dd]erive[sd]) from {_LINKS}",
        rf"(?:{_SUBJECT} is an?|An?|Return an instance of an?) {_LINKS} subclass",
        rf"{_SUBJECT} (?:extends|subclasses) {_LINKS}",
    )
]


def with_ancestries(page: Page, site: Detection, html: str) -> Page:
    """Return the page with the bases of each of its classes, as a `refine` of `splitter` does."""
    ancestries = {}
    for position, unit in enumerate(page.units):
        checkpoint()
        following = page.units[position + 1 : position + 2]
        end = min(unit.end, unit.body + _LINES_MAX, *(u.start for u in following))
        if unit.signature and (bases := _bases(unit, page.lines[unit.body : end])):
            ancestries[unit.anchor] = Ancestry(bases)
    return dataclasses.replace(page, ancestries=ancestries)


def _bases(unit: Unit, lines: Sequence[str]) -> list[str]:
    """Return the URLs or names of the bases that the first lines of a unit's text state."""
    is_class = _CLASS.match(unit.signature)
    bases: list[str] = []
    for line in markdown.prose(lines) if is_class or "Bases: " in "".join(lines) else ():
        if line.startswith("Bases: "):
            return _listed_bases(line.removeprefix("Bases: "))
        for found in (m for s in _SENTENCES if is_class and "](" in line for m in s.finditer(line)):
            if is_class and found["name"] in (None, is_class[1]):
                bases += [url for _, url in markdown.links(found["links"])]
    return bases


def _listed_bases(text: str) -> list[str]:
    """Return each base in a "Bases:" line, by its URL or else by its name.

    The arguments of a generic base, as in `Mapping[str, int]`, are no bases.
    """
    bases, depth = [], 0
    for token in re.findall(rf"{_LINK}|`[^`]+`|[\w.]+|[\[\]]", text[:4000]):
        depth += (token == "[") - (token == "]")
        if not depth and token not in "[]":
            urls = (url for _, url in markdown.links(token))
            bases.append(next(urls, markdown.plain_line(token)))
    return bases
