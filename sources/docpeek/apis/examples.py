"""Finding the examples in a file that use a symbol: doctests, fenced blocks, and whole scripts."""

import re
import textwrap
from collections.abc import Iterator

from docpeek.analysis.identifiers import is_import_alias
from docpeek.apis.source_tree import Example
from docpeek.model.api import Span, Symbol

_SCRIPT = re.compile(r"(?i)(^|/)_?(examples?|demos?|samples?)(/.*)?\.(?!mdx?$)\w+$")
_SCRIPT_LINES_MAX = 40
_LEAD_LINES = 30  # before an example, in which its variables may have been made
# As far as an empty line, or the end of its string
_DOCTEST = r"""^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|\"\"\"|''')).*)*"""
_MARGIN = r"^[ \t]*(?:\*|//[/!])"  # of a line of a comment
_FENCED = (
    rf"(?:(?P<margin>{_MARGIN})|^)[ \t]*```(?P<language>\w*).*\n"
    r"(?P<code>(?:.*\n){1,80}?)[ \t*/!]*```"
)
_COMMENT_OR_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'|(?:#|//) .*""")


def examples_in(file: str, text: str, symbol: Symbol, path: list[str]) -> Iterator[Example]:
    """Yield a file's examples that use a symbol, without those in its own source.

    `path` has the names of its package, of what holds it, and of itself.
    """
    own = symbol.span if symbol.span and symbol.span.file == file else None
    if path[-1] not in text:
        return
    lines, imported = text.split("\n"), _imported(text, path[0])
    for example in _script(file, lines, path[-1]) if _SCRIPT.search(file) else _blocks(file, text):
        _, first, last, _ = example.span
        if path[-1] not in example.code or (own and own.first_line <= first <= own.last_line):
            continue
        code = _COMMENT_OR_STRING.sub("", example.code)
        if symbol.is_member:
            around = "\n".join(lines[max(0, first - _LEAD_LINES) : last])
            is_used = _uses_member(code, around, *path[-2:])
        else:
            is_used = _uses(code, imported, path, is_at_home=bool(own))
        if is_used:
            yield example


def _script(file: str, lines: list[str], word: str) -> Iterator[Example]:
    """Yield a script, or of a long one the lines around its last use of a word."""
    last = max((number for number, line in enumerate(lines) if word in line), default=0)
    start = max(0, min(last - _SCRIPT_LINES_MAX // 2, len(lines) - _SCRIPT_LINES_MAX))
    shown = lines[start : start + _SCRIPT_LINES_MAX]
    span = Span(file, start + 1, start + len(shown))
    yield Example(span, "\n".join(shown).rstrip(), span.language)


def _blocks(file: str, text: str) -> Iterator[Example]:
    """Yield the doctests and the fenced blocks of a document, or of strings and comments."""
    line, counted = 1, 0
    for found in re.finditer(f"(?m){_DOCTEST}|{_FENCED}", text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        code = found["code"] or found[0]
        code = re.sub(f"(?m){_MARGIN}", "", code) if found["margin"] else code
        span = Span(file, line, line + found[0].count("\n"))
        language = found["language"] if found["code"] else "pycon"
        yield Example(span, textwrap.dedent(code).strip("\n"), language)


def _imported(text: str, package: str) -> set[str]:
    """Return the words on the lines that import something from a package."""
    imports = re.findall(r".*\b(?:import\b|require\(|use \w+::).*", text)
    return {word for line in imports if package in line for word in re.findall(r"\w+", line)}


def _uses(code: str, imported: set[str], path: list[str], *, is_at_home: bool) -> bool:
    """Return whether code uses a name that it has imported, or after a name for its module."""
    *modules, name = path
    is_foreign = re.search(rf"from (?!{re.escape(path[0])})\w.* import .*{re.escape(name)}", code)
    for owner in re.findall(rf"(?:(\w+)(?:\.|::)|(?<![\w.])){re.escape(name)}(?!\w| *=[^=])", code):
        if owner in imported or any(owner == m or is_import_alias(owner, m) for m in modules):
            return True
        if not (owner or is_foreign) and (is_at_home or name in imported):
            return True
    return False


def _uses_member(code: str, around: str, kind: str, name: str) -> bool:
    """Return whether code uses a member on its type, or on a variable that is seen to have that."""
    kind, name = re.escape(kind), re.escape(name)
    made = rf"(\w+) *[=:] *(?:new )?(?:\w+\.)*{kind}\b|\b{kind}\(.*\) as (\w+)"
    receivers = "|".join([kind, kind.lower(), *map("".join, re.findall(made, around))])
    # A chain of calls that is written a line each mostly stays with its receiver.
    return bool(re.search(rf"\b({receivers})(\([^()]*\))?(\n\s*\..*)*?\s*(\.|::){name}\b", code))
