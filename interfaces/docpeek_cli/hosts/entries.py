"""docpeek's entry among a host's servers."""

import os
import sys
from pathlib import Path

from docpeek.model.programs import find_program, is_batch_file
from docpeek.settings.reading import Settings
from docpeek_cli.hosts.catalogue import NAME, Entry, Host
from docpeek_cli.hosts.variables import secrets_read, variables_read


def wanted(host: Host, scope: str, settings: Settings) -> Entry:
    program, *start = _own_command()
    flags = [*["--compat"] * host.needs_compat, *host.places[scope].arguments]
    entry: Entry = {"command": program, "args": [*start, "serve", *flags]}
    if host.needs_waiting:
        entry["required"] = True
    if host.needs_variables:
        entry["env_vars"] = variables_read(settings)
    if host.needs_secrets and (names := secrets_read(settings)):
        entry["env"] = {name: f"${{{name}}}" for name in names}
    return entry


def _own_command() -> list[str]:
    """Return what starts docpeek: by its full path, since a desktop program has another PATH."""
    name = f"{NAME}.exe" if sys.platform == "win32" else NAME
    beside = Path(sys.executable).with_name(name)
    script = beside if os.path.isfile(beside) else find_program(NAME)
    if script and not is_batch_file(script):
        return [str(script)]
    # Without -P, Python would import modules from the project in which the host starts it.
    return [sys.executable, "-P", "-m", "docpeek_cli"]


def changes(present: Entry, entry: Entry) -> Entry:
    """The keys to set. The program is ours to say; whatever else the user chose stays."""
    merged = entry | present | {"command": entry["command"]}
    merged["args"] = _arguments(present.get("args", []), entry["args"])
    if "env" in entry:
        merged["env"] = entry["env"] | present.get("env", {})
    if "env_vars" in entry:
        own = present.get("env_vars", [])
        names = [each.get("name") if isinstance(each, dict) else each for each in own]
        merged["env_vars"] = [*own, *(name for name in entry["env_vars"] if name not in names)]
    return {
        key: value for key, value in merged.items() if key not in present or present[key] != value
    }


def _arguments(present: list[object], ours: list[str]) -> list[object]:
    """Ours as far as `serve`, then the user's flags, then those of ours that they lack."""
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
