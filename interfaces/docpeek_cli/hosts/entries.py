"""docpeek's entry among a host's servers: what it holds, and writing or printing it."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from docpeek import DocpeekError, SettingsError, facade
from docpeek_cli.hosts import NAME, Entry, Host
from docpeek_cli.hosts.files import table_at, with_values

_COMMAND_SECONDS = 60
_BY_HAND = "run this without --write, which prints the change to make"
_PROXIES = "HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY"
# The variables that docpeek reads itself, and those of the library that finds its model.
_VARIABLES = f"""
    {_PROXIES} {_PROXIES.lower()}
    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NETRC
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME APPDATA PROGRAMDATA PATHEXT
    HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE HF_ENDPOINT
    """.split()


def new_entry(host: Host, scope: str, settings: facade.Settings) -> Entry:
    """Return the entry that starts this docpeek, with what the host needs besides."""
    program, *start = _own_command()
    flags = [*["--compat"] * host.needs_compat, *host.files[scope].arguments]
    entry: Entry = {"command": program, "args": [*start, "serve", *flags]}
    if host.needs_waiting:
        entry["required"] = True
    if host.needs_variables:
        entry["env_vars"] = _variables_read(settings)
    if host.needs_secrets and (names := _secret_variables(settings)):
        entry["env"] = {name: f"${{{name}}}" for name in names}
    return entry


def _own_command() -> list[str]:
    """Return the command that starts docpeek.

    It has the full path, since a desktop program has another PATH.
    """
    name = f"{NAME}.exe" if sys.platform == "win32" else NAME
    beside = Path(sys.executable).with_name(name)
    script = beside if os.path.isfile(beside) else facade.find_program(NAME)
    if script and not facade.is_batch_file(script):
        return [str(script)]
    # Without -P, Python would import modules from the project in which the host starts it.
    return [sys.executable, "-P", "-m", "docpeek_cli"]


def _variables_read(settings: facade.Settings) -> list[str]:
    """Return the names of all the environment variables that the server reads.

    Only names are ever written into a host's file, and never values.
    """
    names = [*_VARIABLES, *facade.ecosystem_variables(), *_credential_variables(settings)]
    return list(dict.fromkeys(names))


def _secret_variables(settings: facade.Settings) -> list[str]:
    """Return the credentials' variables, and the others in use that look like secrets."""
    suspect = [
        name
        for name in _variables_read(settings)
        if (value := os.environ.get(name))
        # By its name, or by a login in its URL, as in http://user:password@proxy.
        and (re.search("(?i)token|auth|passw|key|cert", name) or re.search("//[^/]*@", value))
    ]
    return list(dict.fromkeys([*_credential_variables(settings), *suspect]))


def _credential_variables(settings: facade.Settings) -> list[str]:
    """Return the variables that the settings name for tokens and headers."""
    return [
        name
        for host in settings.hosts.values()
        for name in (host.token_variable, *host.header_variables.values())
        # Anything else may be the secret itself, pasted in place of its variable's name.
        if name in os.environ or re.fullmatch(r"[A-Z_][A-Z0-9_]*", name)
    ]


def write_entry(host: Host, scope: str, entry: Entry) -> str:
    """Put the entry into the host's file, and return a sentence on what was done.

    A host's own command only ever creates the file. Given one that exists, it may drop the user's
    keys, comments, permissions or links.
    """
    file, keys = host.files[scope], (host.table, NAME)
    path = file.path()
    before = _present_entry(path, facade.exact_text(path), keys)
    if file.add_command and not os.path.lexists(path):
        _run_add_command(file.add_command(entry), path)
    changes: Entry = {}

    def change(text: str) -> str:
        nonlocal changes
        changes = _changed_keys(_present_entry(path, text, keys) or {}, entry)
        return with_values(path, text, keys, changes) if changes else text

    facade.rewrite_text(path, change)
    if before is None:
        return f"Added {NAME} to {path}."
    if not changes:
        return f"{NAME} is already in {path}. Nothing was changed."
    report = f"Updated {NAME} in {path}: {', '.join(changes)}."
    if "command" in changes and "command" in before:
        former = " ".join(map(str, [before["command"], *before.get("args", [])]))
        return f"{report} Its command was: {former}"
    return report


def _present_entry(path: Path, text: str, keys: tuple[str, ...]) -> Entry | None:
    """Return docpeek's entry in a file's text, if any. Raise if it cannot be updated."""
    entry = table_at(path, text, keys)
    if entry is None:
        return None
    if entry.keys() & {"url", "httpUrl"}:
        raise SettingsError(
            f"In {path}, {NAME} is a remote server, and it is unchanged. "
            "Rename or remove that entry first.",
            str(path),
        )
    for key, kind in (("args", list), ("env_vars", list), ("env", dict)):
        if not isinstance(entry.get(key, kind()), kind):
            shape = "be a list" if kind is list else "map names to values"
            raise facade.uneditable(path, f"{'.'.join(keys)}.{key} must {shape}")
    return entry


def _changed_keys(present: Entry, entry: Entry) -> Entry:
    """Return the keys to set in the present entry, with their values.

    The command is always replaced. Whatever else the user chose stays.
    """
    merged = entry | present | {"command": entry["command"]}
    merged["args"] = _merged_arguments(present.get("args", []), entry["args"])
    if "env" in entry:
        merged["env"] = entry["env"] | present.get("env", {})
    if "env_vars" in entry:
        own = present.get("env_vars", [])
        names = [each.get("name") if isinstance(each, dict) else each for each in own]
        merged["env_vars"] = [*own, *(name for name in entry["env_vars"] if name not in names)]
    return {
        key: value for key, value in merged.items() if key not in present or present[key] != value
    }


def _merged_arguments(present: list[object], ours: list[str]) -> list[object]:
    """Return our arguments up to `serve`, then the user's flags, then ours that those lack."""
    flags_start = ours.index("serve") + 1
    own = present[present.index("serve") + 1 :] if "serve" in present else []
    given = {str(word).partition("=")[0] for word in own}
    arguments, is_lacking = [*ours[:flags_start], *own], False
    for word in ours[flags_start:]:
        if word.startswith("--"):  # a value goes with its flag
            is_lacking = word not in given
        if is_lacking:
            arguments.append(word)
    return arguments


def _run_add_command(command: list[str], path: Path) -> None:
    """Run a host's own command, to create its file at `path`. Raise if it fails."""
    name, *arguments = command
    if not (program := facade.find_program(name)):
        raise DocpeekError(
            f"The program {name} is not on PATH, so {path} is unchanged. "
            f"Install it or add its folder to PATH, or {_BY_HAND}."
        )
    if facade.is_batch_file(program):  # Windows would hand its arguments to a shell
        return
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except OSError as error:
        raise _failure(name, f"could not be started: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise _failure(name, f"did not finish in {_COMMAND_SECONDS} seconds") from error
    if done.returncode:
        said = facade.shorten(facade.one_line(done.stdout), 600).rstrip(".") or "it gave no reason"
        raise _failure(name, f"failed with status {done.returncode}: {said}")


def _failure(name: str, what: str) -> DocpeekError:
    """Return the error for a host's program that did not do its job."""
    return DocpeekError(f"The program {name} {what}. Mend that and try again, or {_BY_HAND}.")


def instructions(host: Host, scope: str, entry: Entry) -> tuple[str, str]:
    """Return a heading, and the command to run or text to paste, to make the change by hand."""
    file = host.files[scope]
    if host.prints_command and file.add_command:
        return "Run this, or let --write do it:", command_line(file.add_command(entry))
    text = with_values(file.path(), "", (host.table, NAME), entry)
    return f"Add this to {file.path()}, or let --write do it:", text.strip()


def command_line(words: list[str], system: str = os.name) -> str:
    """Return a command as one line, quoted for the system's shell."""
    return " ".join(map(_quoted_for_cmd, words)) if system == "nt" else shlex.join(words)


def _quoted_for_cmd(word: str) -> str:
    """Quote a word for cmd.exe, which knows only double quotes and expands %NAME% inside them."""
    if re.fullmatch(r"[\w.:\\/-]+", word):
        return word
    # A backslash before a quote would escape it.
    parts = (re.sub(r"(\\+)$", r"\1\1", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
