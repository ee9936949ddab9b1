"""Installing the skill that teaches an agent the command line."""

from importlib import resources
from pathlib import Path

from docpeek.fetching.cache import digest
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.model.programs import find_program
from docpeek.settings.rewriting import exact_text, rewrite_text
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
    paths = dict.fromkeys(host.skills[scope]() / NAME / _FILE for host in hosts)
    for path in paths:
        _replacing(path, exact_text(path), shipped)
    report = [_install(path, shipped) for path in paths]
    if not find_program(NAME):
        report.append(f"The skill runs {NAME}, which is not on PATH. Add its folder to PATH.")
    return report


def _replacing(path: Path, present: str, shipped: str) -> str:
    """Return the skill to put in place of the present one, unless the user has edited that."""
    if present not in ("", shipped) and digest(present) != exact_text(path.with_name(_STAMP)):
        raise DocpeekError(
            f"{path} has been edited, so nothing was changed. "
            "To get this release's skill, move or delete that file and run this again.",
            str(path),
        )
    return shipped


def _install(path: Path, shipped: str) -> str:
    verb = "Updated" if exact_text(path) else "Installed"
    is_changed = rewrite_text(path, lambda present: _replacing(path, present, shipped))
    rewrite_text(path.with_name(_STAMP), lambda _: digest(shipped))
    if not is_changed:
        return f"The skill is already in {path}. Nothing was changed."
    return f"{verb} the skill in {path}."
