"""The text of a string that was written in JavaScript."""

import re

_ESCAPE = re.compile(r"(?s)\\(?:u([\dA-Fa-f]{4})|x([\dA-Fa-f]{2})|(.))")
_STRING = re.compile(r"""(?s)'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|`((?:[^`\\]|\\.)*+)`""")


def unescaped(source: str) -> str:
    """Of what stands between the quotation marks."""
    return _ESCAPE.sub(_character, source)


def first_string(script: str) -> str:
    """In whichever quotation marks a minifier chose."""
    found = _STRING.search(script)
    return unescaped("".join(found.groups(""))) if found else ""


def _character(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16)).encode(errors="replace").decode()
    return {"n": "\n", "t": "\t", "\n": ""}.get(escape[3], escape[3])
