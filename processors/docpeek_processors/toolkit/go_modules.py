"""The notation of go.mod and of import paths, which Go's ecosystem and its language both read."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from docpeek.plugin import lazy_pattern

MANIFEST = "go.mod"
STANDARD = "std"  # the path of the whole standard library
_WORD = lazy_pattern(r'"([^"]*)"|`([^`]*)`|//.*|(=>|[()]|(?:(?!//|=>)[^\s()])+)')


class Directive(NamedTuple):
    """One line of a go.mod or a go.work, such as `require example.org/tide v1.2.0`."""

    verb: str
    words: list[str]
    is_indirect: bool


def directives(text: str) -> Iterator[Directive]:
    """Yield a file's directives. Those in a block get the block's verb."""
    block: list[str] = []
    for line in text.splitlines():
        words = block + [word for found in _WORD.findall(line) if (word := "".join(found))]
        if words[1:] in (["("], [")"]):
            block = words[:1] * (words[1] == "(")
        elif words[1:] not in ([], ["(", ")"]):
            yield Directive(words[0], words[1:], bool(re.search(r"//\s*indirect\b", line)))


def module_path(text: str) -> str:
    """Return the path of the module that a go.mod defines, or "" if it states none."""
    return next((each.words[0] for each in directives(text) if each.verb == "module"), "")


def is_standard(path: str) -> bool:
    """Return whether an import path has the form of the standard library's: it has no host."""
    return "." not in path.partition("/")[0]


def module_of(path: str, modules: Iterable[str]) -> str | None:
    """Return the longest of these modules' paths that an import path starts with."""
    fitting = (each for each in modules if not each or f"{path}/".startswith(f"{each}/"))
    return max(fitting, key=len, default=None)


def usual_name(path: str) -> str:
    """Return the name that the package at an import path has by custom: `yaml` for `go-yaml/v3`."""
    last = re.sub(r"[/.]v([2-9]|\d\d+)$|\.v[01]$", "", path).rpartition("/")[2]
    return re.sub(r"\W", "_", re.sub(r"^go-|[-.]go$", "", last))


def is_internal(path: str) -> bool:
    """Return whether other modules cannot import the package at a path, or the tools ignore it."""
    return bool(re.search(r"(^|/)([_.]|(internal|testdata|vendor)(/|$))", path))
