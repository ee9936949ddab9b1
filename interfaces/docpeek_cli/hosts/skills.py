"""Installing the skill that teaches an agent the command line."""

import shutil
from importlib import resources
from pathlib import Path

from docpeek.fetching.cache import digest
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.settings.editing import current_text, save
from docpeek_cli.hosts.catalogue import NAME, Host

_FILE = "SKILL.md"
# The digest of what was installed, which tells an earlier release's skill from an edited one.
_STAMP = ".installed"


def install(hosts: list[Host], scope: str) -> list[str]:
    """Returns a sentence for each folder. If one holds an edited skill, none is written."""
    for host in hosts:
        if not host.skills:
            raise InvalidRequest(
                f"{host.title} reads no skills from a folder. Leave out --skill to add the server."
            )
    shipped = resources.files(__package__).joinpath(_FILE).read_text(encoding="utf-8")
    paths = (host.skills[scope]() / NAME / _FILE for host in hosts)
    found = {path: current_text(path) for path in paths}
    for path, text in found.items():
        if text not in ("", shipped) and digest(text) != current_text(path.with_name(_STAMP)):
            raise DocpeekError(
                f"{path} has been edited, so nothing was changed. "
                "To get this release's skill, move or delete that file and run this again.",
                str(path),
            )
    report = [_install(path, text, shipped) for path, text in found.items()]
    if not shutil.which(NAME):
        report.append(f"The skill runs {NAME}, which is not on PATH. Add its folder to PATH.")
    return report


def _install(path: Path, present: str, shipped: str) -> str:
    if present == shipped:
        return f"The skill is already in {path}. Nothing was changed."
    save(path, shipped)
    save(path.with_name(_STAMP), digest(shipped))
    return f"{'Updated' if present else 'Installed'} the skill in {path}."
