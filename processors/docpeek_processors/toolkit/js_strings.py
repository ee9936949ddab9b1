"""The text of a string that was written in JavaScript."""

import re

_ESCAPE = re.compile(r"(?s)\\(?:u([\dA-Fa-f]{4})|(.))")


def unescaped(source: str) -> str:
    """Of what stands between the quotation marks."""
    return _ESCAPE.sub(_character, source)


def _character(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16)).encode(errors="replace").decode()
    return {"n": "\n", "t": "\t", "\n": ""}.get(escape[2], escape[2])
