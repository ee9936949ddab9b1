"""Writing Rust's doc comments, which are Markdown with rules of their own, as plain Markdown."""

import functools
import itertools
import re
from collections.abc import Iterator

from docpeek.plugin import lazy_pattern, markdown
from docpeek.plugin.apis import Doc, with_fences_closed

_DEFINITION = lazy_pattern(r"(?m)^ {0,3}\[([^\]\n^]+)\]:[ \t]*\n?[ \t]*<?([^\s>]+).*\n?")
# A code span to pass over, or a link: `[label]`, `[label][name]` or `[label](target)`
_LINK = lazy_pattern(
    r"`[^`\n]*`|(!?)\[((?:`[^`\n]*`|[^\[\]`])+)\](?:\[([^\[\]]*)\]|\(((?:[^()\s]|\(\))*)\))?"
)
_RUST_BLOCK = lazy_pattern(
    r"$|(rust|ignore|no_run|should_panic|compile_fail|edition\d+|test_harness)\b"
)


@functools.lru_cache(maxsize=1024)
def read_comment(comment: str) -> Doc:
    """Return a comment without its hidden lines of code, and with only those links that work."""
    lines, result = comment.split("\n"), list[str]()
    targets = {_key(label): target for label, target in _DEFINITION.findall(comment)}

    def link(found: re.Match[str]) -> str:
        mark, label, name, target = found.groups()
        target = label and (target or targets.get(_key(name or label)))
        if target and re.match("https?://", target):
            return f"{mark}[{label}]({target})"
        return label if label and (target or name or label[0] == "`") else found[0]

    for fence, run in itertools.groupby(
        zip(lines, markdown.fences(lines), strict=True), lambda p: p[1]
    ):
        part = [line for line, _ in run]
        if fence:
            result += _code(part)
        else:
            prose = _LINK.sub(link, _DEFINITION.sub("", "\n".join(part)))
            # The page's headings are its declarations.
            result += re.sub(r"(?m)^ {0,3}#{1,6} +(.+)", r"**\1**", prose).split("\n")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(result)).strip("\n")
    return Doc(with_fences_closed(text.split("\n")) if text else [])


def _key(label: str) -> str:
    return " ".join(label.lower().split())


def _code(lines: list[str]) -> Iterator[str]:
    """Yield a fenced block. It is Rust unless it says otherwise."""
    opener, info = re.split(r"(?<=[`~])(?![`~])", lines[0], maxsplit=1)
    if not _RUST_BLOCK.match(info.strip()):
        yield from lines
        return
    yield f"{opener}rust"
    shown = (line for line in lines[1:] if not re.match(r"\s*#( |$)", line))
    yield from (re.sub(r"^(\s*)##", r"\1#", line) for line in shown)
