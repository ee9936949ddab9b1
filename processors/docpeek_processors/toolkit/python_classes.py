"""What the text about a Python class says of its bases."""

import dataclasses
import re
from collections.abc import Sequence

from docpeek.plugin import Ancestry, Page, Unit, checkpoint, markdown

_LINES_MAX = 24  # a text names the bases near its start
_CLASS = re.compile(r"(?:\w+ )?(?:class|exception) (?:[\w.]+\.)?(\w+)")
_LINK = r"\[`[^`]+`\]\([^()\s]+\)"
_LINKS = rf"(?:the )?(?P<links>{_LINK}(?:(?:, | and |, and ){_LINK})*)"
# Only sentences about the class itself: another may say what a method returns or takes.
_SUBJECT = r"(?:This(?: \w+){0,2}|It|(?:The )?\[?`(?P<name>\w+)`(?:\]\([^()\s]+\))?(?: class)?)"
_KIND = r"(?:[Aa]n? )?(?:(?!not\b)[\w-]+ )?"
_SENTENCES = [
    re.compile(rf"(?:^|(?<=\. )){pattern}")
    for pattern in (
        rf"(?:{_SUBJECT} is )?{_KIND}(?:[Ss]ub-?class of|[Aa]lias (?:of|for|to)) {_LINKS}",
        rf"(?:{_SUBJECT} (?:is )?)?(?:[Ii]nherits|[Dd]erive[sd]) from {_LINKS}",
        rf"(?:{_SUBJECT} is an?|An?|Return an instance of an?) {_LINKS} subclass",
        rf"{_SUBJECT} (?:extends|subclasses) {_LINKS}",
    )
]


def with_ancestries(page: Page | None) -> Page | None:
    """The page, with what a "Bases:" line or a sentence of its authors' says of each class."""
    if not page:
        return None
    ancestries = {}
    for position, unit in enumerate(page.units):
        checkpoint()
        following = page.units[position + 1 : position + 2]
        end = min(unit.end, unit.body + _LINES_MAX, *(u.start for u in following))
        if unit.signature and (bases := _bases(unit, page.lines[unit.body : end])):
            ancestries[unit.anchor] = Ancestry(bases)
    return dataclasses.replace(page, ancestries=ancestries)


def _bases(unit: Unit, lines: Sequence[str]) -> list[str]:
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
    """Each base by its link, else by its name. The arguments of a generic one are no bases."""
    bases, depth = [], 0
    for token in re.findall(rf"{_LINK}|`[^`]+`|[\w.]+|[\[\]]", text[:4000]):
        depth += (token == "[") - (token == "]")
        if not depth and token not in "[]":
            urls = (url for _, url in markdown.links(token))
            bases.append(next(urls, markdown.plain_line(token)))
    return bases
