"""Docstrings as Markdown. Only examples, titles and version notes are rewritten."""

import itertools
import re
import textwrap

from docpeek.plugin import markdown

_NOTES = {"deprecated": "Deprecated since version", "versionadded": "Added in version"}


def as_markdown(docstring: str) -> list[str]:
    lines = docstring.split("\n")
    fences = markdown.fences(lines)
    result: list[str] = []
    at = 0
    while at < len(lines):
        line, rest = lines[at], lines[at:]
        if fence := fences[at]:
            block = lines[at : fence.end]
            result += (
                block
                if block[-1].rstrip() == fence.closer and len(block) > 1
                else [*block, fence.closer]
            )
        elif line.lstrip().startswith(">>>"):
            block = list(itertools.takewhile(str.strip, rest))
            result += _code(block, "pycon")
        elif (
            not line.strip()
            and at
            and re.search(r"^(?!\s*\.\. ).*::$|\.\. (source)?code", lines[at - 1])
        ):
            block = _indented(rest, _indent(lines[at - 1]))
            result += ["", *_code(block, ""), ""] if "".join(block).strip() else block
        elif line.strip() and re.fullmatch(r"\s*(-{3,}|={3,}|~{3,})", "".join(rest[1:2])):
            block = rest[:2]
            result += [f"**{line.strip()}**", ""]
        elif note := re.fullmatch(r"\.\. (deprecated|versionadded):: *(\S+) *(.*)", line):
            block = [line, *itertools.takewhile(lambda s: s[:1] == " ", rest[1:])]
            reason = " ".join(" ".join([note[3], *block[1:]]).split())
            result.append(f"{_NOTES[note[1]]} {note[2]}{': ' + reason if reason else '.'}")
        else:
            block = [line]
            result.append(line)
        at += len(block)
    return result


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _indented(lines: list[str], depth: int) -> list[str]:
    return list(itertools.takewhile(lambda line: not line.strip() or _indent(line) > depth, lines))


def _code(lines: list[str], language: str) -> list[str]:
    return markdown.code_block(textwrap.dedent("\n".join(lines)).strip("\n"), language)
