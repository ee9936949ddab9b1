"""Teaching agents to use docpeek: by a block in a project's AGENTS.md, and by a skill."""

import codecs
import re
from importlib import resources
from pathlib import Path

from docpeek import DocpeekError, InvalidRequest, facade
from docpeek_cli.hosts import NAME, Host

_AGENTS_FILE = "AGENTS.md"
_START, _END = "<!-- docpeek:start -->", "<!-- docpeek:end -->"
BLOCK = f"""\
{_START}
## Dependencies

Your memory of a library may be of another version than this project's. Use docpeek, as a command or
as MCP tools:

- Before you write code against a dependency, ask: `docpeek ask "QUESTION"` (`query_content`).
- Afterwards, check it: `docpeek check PATH` (`check_code`). Mend each line that breaks.
- Before an upgrade: `docpeek check --against pypi:NAME@VERSION`, or `npm:NAME@VERSION`. Its notes
  say what to write instead.
{_END}"""
_WIDE_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

_SKILL_FILE = "SKILL.md"
# The digest of what was installed tells an earlier release's skill from an edited one.
_DIGEST_FILE = ".installed"


def agents_file() -> Path:
    """Return the nearest AGENTS.md within the repository, or else a new one in this folder."""
    files = [folder / _AGENTS_FILE for folder in facade.project_folders(Path.cwd())]
    is_in_repository = (files[-1].parent / ".git").exists()
    return next((file for file in files if is_in_repository and file.exists()), files[0])


def write_block(path: Path) -> list[str]:
    """Add the block or bring it up to date, and return what to tell the user."""
    if not facade.rewrite(path, lambda data: _with_block(data, path)):
        return [f"{path} already has the instructions. Nothing was changed."]
    report, other = [f"Wrote the instructions to {path}."], path.with_name("CLAUDE.md")
    if other.is_file() and not re.search(rb"@AGENTS\.md|docpeek:start", other.read_bytes()):
        report.append(f"Claude Code reads {other.name}. Add the line @{_AGENTS_FILE} to that.")
    return report


def _with_block(data: bytes, path: Path) -> bytes:
    """Return a file with the block, in its own encoding and line ends. No other byte changes."""
    # Latin-1 gives back the same bytes, and the block is the same in all that extends ASCII.
    codec = _WIDE_CODECS.get(data[:2], "latin-1") if len(data) % 2 == 0 else "latin-1"
    text = data.decode(codec, "surrogatepass")
    if "\0" in text:  # as in UTF-32, or in UTF-16 without its mark
        message = f"{path} holds zero bytes, so nothing was changed. Save the file as UTF-8."
        raise DocpeekError(message, str(path))
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    block = BLOCK.replace("\n", newline)
    # A mark is alone on its line, though an editor may have put a byte order mark before it.
    pattern = rf"(?:^|(?<=[\r\n\ufeff\xbf]))({_START}|{_END})(?=[ \t]*(?:[\r\n]|$))"
    marks = list(re.finditer(pattern, text))
    if [mark[1] for mark in marks] == [_START, _END]:
        text = text[: marks[0].start()] + block + text[marks[1].end() :]
    elif marks:
        raise DocpeekError(
            f"{path} must have {_START} and then {_END}, once each, so nothing was changed. "
            "Mend or remove those lines, and run this again.",
            str(path),
        )
    else:
        gap = 0 if not text or text.endswith(newline * 2) else 1 if text.endswith(newline) else 2
        text += newline * gap + block + newline
    return text.encode(codec, "surrogatepass")


def install_skill(hosts: list[Host], scope: str) -> list[str]:
    """Install the skill for the hosts, and return a sentence on each folder.

    If one of the folders holds an edited skill, none is written.
    """
    for host in hosts:
        if not host.skills:
            raise InvalidRequest(
                f"{host.title} reads no skills from a folder. Leave out --skill to add the server."
            )
    shipped = resources.files(__package__).joinpath(_SKILL_FILE).read_text(encoding="utf-8")
    paths = dict.fromkeys(host.skills[scope]() / NAME / _SKILL_FILE for host in hosts)
    for path in paths:
        _replacement(path, facade.exact_text(path), shipped)
    report = [_install(path, shipped) for path in paths]
    if not facade.find_program(NAME):
        report.append(f"The skill runs {NAME}, which is not on PATH. Add its folder to PATH.")
    return report


def _replacement(path: Path, present: str, shipped: str) -> str:
    """Return the skill to put in place of the present one, unless the user has edited that."""
    digest_file = path.with_name(_DIGEST_FILE)
    if present not in ("", shipped) and facade.digest(present) != facade.exact_text(digest_file):
        raise DocpeekError(
            f"{path} has been edited, so nothing was changed. "
            "To get this release's skill, move or delete that file and run this again.",
            str(path),
        )
    return shipped


def _install(path: Path, shipped: str) -> str:
    """Write the skill and its digest, and return a sentence on what was done."""
    verb = "Updated" if facade.exact_text(path) else "Installed"
    is_changed = facade.rewrite_text(path, lambda present: _replacement(path, present, shipped))
    facade.rewrite_text(path.with_name(_DIGEST_FILE), lambda _: facade.digest(shipped))
    if not is_changed:
        return f"The skill is already in {path}. Nothing was changed."
    return f"{verb} the skill in {path}."
