"""Finding the message and the code in a traceback or a compiler's output."""

import re
from typing import NamedTuple

_MESSAGE_CHARACTERS = 300
_TELLING_WORDS = 3
_CLASS = r"""
    (?:[\w$]{1,60}\.){0,8}(?:[A-Z][\w$]{0,60})?(?:Error|Exception|Warning)(?![\w$])
  | (?:[\w$]{1,60}\.){1,8}[A-Z][a-z][\w$]{0,60}(?=:\s)
"""
_LEVEL = r"(?i:(?:fatal\ )?error|fatal|panic|warning)"
_CODE = r"[A-Z]{1,4}-?\d{3,5}|ERR_[A-Z\d_]{2,60}|E(?!RROR)[A-Z]{4,14}"
# `KeyError:`, `error[E0382]:`, `error TS2322:`, `Error [ERR_X]:`, `Error at a.txt:3 (command):`
_HEADLINE = re.compile(
    rf"""(?<![\w.$'"`(/-])(?<!::)(?:(?P<level>{_LEVEL})|(?P<kind>{_CLASS}))
    (?:\ ?\[(?P<tag>[\w-]{{1,60}})\]|\ (?P<code>{_CODE}))?
    (?:\ at\ \S{{1,300}}\ \((?P<call>\w{{1,60}})\))?
    (?::(?!:)|(?(kind)(?=\s+at\ |\s*\Z)|(?!)))""",
    re.X,
)
_PLACE = (
    r"""File\ "[^"\n]{1,300}",\ line\ \d | \bat\ [^\n]{0,200}?(?::\d+|Method|Source)\) | -->\ \S"""
)
_FRAME = re.compile(rf"{_PLACE} | Traceback\ \( | \bat\ \S{{1,300}}:\d+:\d", re.X)
# What gives a report away even on one line: a file and a line number, or a shouted level.
_REPORT = re.compile(r"\.\w{1,5}(:\d+(:\d+)?|\(\d+(,\d+)?\))(: | - | \()|\b(ERROR|FATAL): ")
# The asker's own, which no documentation has: addresses, paths and long numbers.
_PARTICULAR = re.compile(r"(?<!\S)\S*(\w://|[/\\][\w.-]+[/\\])\S*|\b(0x[\da-fA-F]+|\d{4,})\b")


class _Error(NamedTuple):
    name: str  # of its class, if it has one
    code: str
    message: str
    is_warning: bool


def essence_of(text: str) -> str | None:
    """A pasted error as "CODE Class: message". None if the text is no error."""
    headlines = list(_HEADLINE.finditer(text))
    is_pasted = "\n" in text.strip() or _FRAME.search(text) or _REPORT.search(text)
    if not headlines or not (is_pasted or not text[: headlines[0].start()].strip()):
        return None
    errors = _errors(text, headlines)
    errors = [error for error in errors if not error.is_warning] or errors
    # A traceback ends with what went wrong, and a compiler's later errors follow from its first.
    if "Traceback (" in text or "Caused by:" in text or 'File "' in text:
        errors = [error for error in reversed(errors) if error.name] or errors[::-1]
    if not (is_pasted or errors[0].name or errors[0].code):
        return None
    error = next((each for each in errors[:2] if _is_telling(each)), errors[0])
    code = error.code or next(iter(re.findall(rf"\bcode: '({_CODE})'", text)), "")
    head = " ".join(filter(None, [code, error.name]))
    return ": ".join(filter(None, [head, error.message.removeprefix(f"{code}: ")])) or None


def names_in(term: str) -> list[str]:
    """The code, and the class or the command, with which an error's essence begins."""
    head = re.match(rf"(?x)(?:({_CODE})(?:\ |(?=:)))?(?:({_CLASS}|[a-z]+_\w+))?:\ ", term)
    code, name = head.groups() if head else ("", "")
    return list(dict.fromkeys(filter(None, [code, name, name and name.rpartition(".")[2]])))


def _errors(text: str, headlines: list[re.Match[str]]) -> list[_Error]:
    errors: list[_Error] = []
    end = 0
    for found in headlines:
        is_inside = found.start() < end  # as in "OSError: disk error: full"
        if is_inside and (errors[-1].name or not found["kind"]):
            continue
        message = _message_after(text, found.end())
        end = found.end() + len(message)
        message = " ".join(_PARTICULAR.sub(" ", message).split())
        if found["call"] and not message.startswith(found["call"]):
            message = f"{found['call']}: {message}"
        said = re.search(rf"\b({_CODE})\b", message)
        code = found["tag"] or found["code"] or (said[0] if said else "")
        name = found["kind"] or ""
        is_warning = (name or found["level"]).lower().endswith("warning")
        errors.append(_Error(name, code, message, is_warning))
    return errors


def _message_after(text: str, start: int) -> str:
    """The rest of the line. Where that is empty, the paragraph below."""
    rest = text[start : start + _MESSAGE_CHARACTERS]
    line = rest.partition("\n")[0]
    message = line if line.strip() else re.split(r"(?<=\S)[ \t]*\n\s*\n", rest)[0]
    frame = _FRAME.search(text, start, start + 2 * _MESSAGE_CHARACTERS)
    return message[: frame.start() - start] if frame else message


def _is_telling(error: _Error) -> bool:
    return bool(error.code) or len(re.findall(r"[^\W\d]{2,}", error.message)) >= _TELLING_WORDS
