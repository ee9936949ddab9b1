"""Reduces a pasted traceback or compiler's output to what is worth searching for."""

import re
from typing import NamedTuple

from docpeek.model.memo import lazy_pattern

_MESSAGE_CHARACTERS = 300
_INFORMATIVE_WORDS = 3
# An exception's class: `json.JSONDecodeError`, or any qualified class before a colon
_CLASS = r"""
    (?:[\w$]{1,60}\.){0,8}(?:[A-Z][\w$]{0,60})?(?:Error|Exception|Warning)(?![\w$])
  | (?:[\w$]{1,60}\.){1,8}[A-Z][a-z][\w$]{0,60}(?=:\s)
"""
# A severity, in any case
_LEVEL = r"(?i:(?:fatal\ )?error|fatal|panic|warning)"
# An error code: `E0382`, `TS2322`, `ORA-00942`, `ERR_REQUIRE_ESM`, `ENOENT`
_CODE = r"[A-Z]{1,4}-?\d{3,5}|ERR_[A-Z\d_]{2,60}|E(?!RROR)[A-Z]{4,14}"
# What comes before an error's message:
# `KeyError:`, `error[E0382]:`, `error TS2322:`, `Error [ERR_X]:`, `Error at a.txt:3 (command):`
_HEADLINE = lazy_pattern(
    rf"""(?<![\w.$'"`(/-])(?<!::)(?:(?P<level>{_LEVEL})|(?P<kind>{_CLASS}))
    (?:\ ?\[(?P<tag>[\w-]{{1,60}})\]|\ (?P<code>{_CODE}))?
    (?:\ at\ \S{{1,300}}\ \((?P<call>\w{{1,60}})\))?
    (?::(?!:)|(?(kind)(?=\s+at\ |\s*\Z)|(?!)))""",
    re.X,
)
# A place in a source file: `File "a.py", line 3`, `at f (a.js:3)`, `--> src/main.rs`
_PLACE = (
    r"""File\ "[^"\n]{1,300}",\ line\ \d | \bat\ [^\n]{0,200}?(?::\d+|Method|Source)\) | -->\ \S"""
)
# The start of a stack trace, or one of its frames
_FRAME = lazy_pattern(rf"{_PLACE} | Traceback\ \( | \bat\ \S{{1,300}}:\d+:\d", re.X)
# What shows that even one line was pasted: `main.c:3:5: `, `app.ts(3,5): `, `ERROR: `
_REPORT = lazy_pattern(r"\.\w{1,5}(:\d+(:\d+)?|\(\d+(,\d+)?\))(: | - | \()|\b(ERROR|FATAL): ")
# What is particular to the user, and so in no documentation: URLs, paths and long numbers
_PARTICULAR = lazy_pattern(r"(?<!\S)\S*(\w://|[/\\][\w.-]+[/\\])\S*|\b(0x[\da-fA-F]+|\d{4,})\b")


class _Error(NamedTuple):
    """One of the errors or warnings in a pasted text."""

    name: str  # of its class, if it has one
    code: str
    message: str
    is_warning: bool


def condense_error(text: str) -> str | None:
    """Return the main error in a pasted text as "CODE Class: message", or None if it has none."""
    headlines = list(_HEADLINE.finditer(text))
    is_pasted = "\n" in text.strip() or _FRAME.search(text) or _REPORT.search(text)
    if not headlines or not (is_pasted or not text[: headlines[0].start()].strip()):
        return None
    errors = _errors_at(text, headlines)
    errors = [error for error in errors if not error.is_warning] or errors
    # A traceback ends with what went wrong, and a compiler's later errors follow from its first.
    if "Traceback (" in text or "Caused by:" in text or 'File "' in text:
        errors = [error for error in reversed(errors) if error.name] or errors[::-1]
    if not (is_pasted or errors[0].name or errors[0].code):
        return None
    error = next((each for each in errors[:2] if _is_informative(each)), errors[0])
    code = error.code or next(iter(re.findall(rf"\bcode: '({_CODE})'", text)), "")
    head = " ".join(filter(None, [code, error.name]))
    return ": ".join(filter(None, [head, error.message.removeprefix(f"{code}: ")])) or None


def error_names(term: str) -> list[str]:
    """Return the code, and the class or the command, with which a condensed error begins.

    A qualified class is given both with its qualifier and without.
    """
    head = re.match(rf"(?x)(?:({_CODE})(?:\ |(?=:)))?(?:({_CLASS}|[a-z]+_\w+))?:\ ", term)
    code, name = head.groups() if head else ("", "")
    return list(dict.fromkeys(filter(None, [code, name, name and name.rpartition(".")[2]])))


def _errors_at(text: str, headlines: list[re.Match[str]]) -> list[_Error]:
    """Return the error at each headline, but for a headline inside another error's message."""
    errors: list[_Error] = []
    end = 0
    for headline in headlines:
        is_inside = headline.start() < end  # as in "OSError: disk error: full"
        if is_inside and (errors[-1].name or not headline["kind"]):
            continue
        message = _message_after(text, headline.end())
        end = headline.end() + len(message)
        message = " ".join(_PARTICULAR.sub(" ", message).split())
        if headline["call"] and not message.startswith(headline["call"]):
            message = f"{headline['call']}: {message}"
        in_message = re.search(rf"\b({_CODE})\b", message)
        code = headline["tag"] or headline["code"] or (in_message[0] if in_message else "")
        name = headline["kind"] or ""
        is_warning = (name or headline["level"]).lower().endswith("warning")
        errors.append(_Error(name, code, message, is_warning))
    return errors


def _message_after(text: str, start: int) -> str:
    """Return the rest of the line, or the paragraph below if that is empty, up to any frame."""
    rest = text[start : start + _MESSAGE_CHARACTERS]
    line = rest.partition("\n")[0]
    message = line if line.strip() else re.split(r"(?<=\S)[ \t]*\n\s*\n", rest)[0]
    frame = _FRAME.search(text, start, start + 2 * _MESSAGE_CHARACTERS)
    return message[: frame.start() - start] if frame else message


def _is_informative(error: _Error) -> bool:
    """Return whether the error has a code, or enough words to search for, its module's included."""
    words = re.findall(r"[^\W\d]{2,}", f"{error.name * ('.' in error.name)} {error.message}")
    return bool(error.code) or (bool(error.message) and len(words) >= _INFORMATIVE_WORDS)
