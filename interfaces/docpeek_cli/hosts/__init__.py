"""The MCP hosts that `docpeek setup` knows: what each needs, and where it keeps its settings.

A host is a program that runs agents, such as an editor. Its settings have an entry for each server.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docpeek import InvalidRequest

NAME = "docpeek"
Entry = dict[str, Any]  # a server, as a host's file describes it


@dataclass(frozen=True)
class ServerFile:
    """The file in which a host lists the servers of one scope: the user's, or a project's."""

    path: Callable[[], Path]
    add_command: Callable[[Entry], list[str]] | None = None  # the host's own, to add an entry
    arguments: tuple[str, ...] = ()  # for `serve`
    advice: str = ""


@dataclass(frozen=True)
class Host:
    """One host: its files, and what it needs in an entry for docpeek to work there."""

    title: str
    files: Mapping[str, ServerFile]  # by scope; the first is the default
    table: str = "mcpServers"  # the key of the servers in its file
    skills: Mapping[str, Callable[[], Path]] = field(default_factory=dict)  # folders, by scope
    prints_command: bool = False  # `setup` prints its command to run, not a text to paste
    needs_compat: bool = False  # it shows the model only a result's text
    needs_waiting: bool = False  # it would send its first request before the server is up
    needs_variables: bool = False  # it passes on only those that are listed
    needs_secrets: bool = False  # it withholds what looks like one, unless `env` refers to it
    advice: str = ""

    def checked_scope(self, scope: str | None) -> str:
        """Return the scope, or the default for None. Raise if the host has no such scope."""
        default = next(iter(self.files))
        if scope and scope not in self.files:
            raise InvalidRequest(f"{self.title} has no {scope} scope. Use --scope {default}.")
        return scope or default

    def advice_for(self, scope: str) -> list[str]:
        """Return what to tell a user who sets this host up."""
        return list(filter(None, (self.files[scope].advice, self.advice)))


def _in_project(path: str) -> Callable[[], Path]:
    """Return a function that gives a path below the working folder."""
    return lambda: Path.cwd() / path


def _in_home(path: str, variable: str = "", folder: str = "") -> Callable[[], Path]:
    """Return a function that gives a path below a variable's folder, else the home's `folder`."""
    return lambda: _folder(variable, folder) / path


def _folder(variable: str, in_home: str) -> Path:
    """Return the folder that a variable names, or else one below the home."""
    return Path(os.environ.get(variable) or Path.home() / in_home).absolute()


def _applications_folder() -> Path:
    """Return the folder in which desktop programs keep their settings.

    platformdirs will not do: it obeys XDG_CONFIG_HOME on macOS too, and they do not.
    """
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _folder("APPDATA", "AppData/Roaming")
    return _folder("XDG_CONFIG_HOME", ".config")


def _vscode_file() -> Path:
    """Return the `mcp.json` of VS Code's default profile."""
    if portable := os.environ.get("VSCODE_PORTABLE"):
        return Path(portable, "user-data/User/mcp.json")
    return Path(os.environ.get("VSCODE_APPDATA") or _applications_folder(), "Code/User/mcp.json")


def _claude_desktop_file() -> Path:
    folder = _applications_folder() / "Claude"
    if sys.platform == "win32":  # installed as a package, it has a folder of its own
        packages = _folder("LOCALAPPDATA", "AppData/Local") / "Packages"
        folder = next(packages.glob("Claude_*/LocalCache/Roaming/Claude"), folder)
    return folder / "claude_desktop_config.json"


def _mcp_add(program: str, *options: str) -> Callable[[Entry], list[str]]:
    """Return a function that gives the command `PROGRAM mcp add` for an entry."""
    start = [program, "mcp", "add", *options, NAME, "--"]
    return lambda entry: [*start, entry["command"], *entry["args"]]


_SHARED_SKILLS = {"user": _in_home(".agents/skills"), "project": _in_project(".agents/skills")}
# An editor does not always start a server in the open folder. A user's entry relies on roots
# instead, since this variable has no value in a window without a folder.
_OPEN_FOLDER = ("--project", "${workspaceFolder}")

HOSTS = {
    "claude-code": Host(
        "Claude Code",
        {
            "user": ServerFile(
                _in_home(".claude.json", "CLAUDE_CONFIG_DIR"), _mcp_add("claude", "--scope", "user")
            ),
            "project": ServerFile(
                _in_project(".mcp.json"),
                _mcp_add("claude", "--scope", "project"),
                advice="Claude Code will ask you to approve the project's server.",
            ),
        },
        skills={
            "user": _in_home("skills", "CLAUDE_CONFIG_DIR", ".claude"),
            "project": _in_project(".claude/skills"),
        },
        prints_command=True,
        advice="With claude -p, add: --allowedTools mcp__docpeek",
    ),
    "codex": Host(
        "Codex",
        {
            "user": ServerFile(_in_home("config.toml", "CODEX_HOME", ".codex"), _mcp_add("codex")),
            "project": ServerFile(
                _in_project(".codex/config.toml"),
                advice="Codex reads this file only once you have trusted the project.",
            ),
        },
        table="mcp_servers",
        skills=_SHARED_SKILLS,
        needs_waiting=True,
        needs_variables=True,
        advice=(
            "With required = true, Codex waits for docpeek and does not start without it. "
            "It passes on only the variables in env_vars, so run this again when your settings "
            "name a new one."
        ),
    ),
    "cursor": Host(
        "Cursor",
        {
            "project": ServerFile(_in_project(".cursor/mcp.json"), arguments=_OPEN_FOLDER),
            "user": ServerFile(_in_home(".cursor/mcp.json")),
        },
        skills=_SHARED_SKILLS,
        needs_compat=True,
    ),
    "vscode": Host(
        "VS Code",
        {
            "project": ServerFile(_in_project(".vscode/mcp.json"), arguments=_OPEN_FOLDER),
            "user": ServerFile(
                _vscode_file,
                lambda entry: ["code", "--add-mcp", json.dumps({"name": NAME} | entry)],
            ),
        },
        table="servers",
        skills=_SHARED_SKILLS,
    ),
    # Not through `gemini mcp add`, which replaces each $VARIABLE of the other servers by its
    # value, and so writes their secrets into the file.
    "gemini-cli": Host(
        "Gemini CLI",
        {
            "user": ServerFile(_in_home(".gemini/settings.json", "GEMINI_CLI_HOME")),
            "project": ServerFile(_in_project(".gemini/settings.json")),
        },
        skills=_SHARED_SKILLS,
        needs_compat=True,
        needs_secrets=True,
        advice=(
            "Trust is yours to give, and docpeek never sets it. Gemini CLI starts no server in a "
            "folder that you have not trusted. With gemini -p it offers the tools only if you add "
            '"trust": true to the entry, which lets them run without asking.'
        ),
    ),
    "claude-desktop": Host(
        "Claude Desktop",
        {"user": ServerFile(_claude_desktop_file)},
        needs_compat=True,
        advice="Claude Desktop reads its file when it starts, so quit it and open it again.",
    ),
}
