"""Installing the skill that teaches an agent the command line."""

from importlib import resources
from pathlib import Path

from docpeek import DocpeekError, InvalidRequest, facade
from docpeek_cli.hosts import NAME, Host

_FILE = "SKILL.md"
# The digest of what was installed tells an earlier release's skill from an edited one.
_DIGEST_FILE = ".installed"


def install(hosts: list[Host], scope: str) -> list[str]:
    """Install the skill for the hosts, and return a sentence on each folder.

    If one of the folders holds an edited skill, none is written.
    """
    for host in hosts:
        if not host.skills:
            raise InvalidRequest(
                f"{host.title} reads no skills from a folder. Leave out --skill to add the server."
            )
    shipped = resources.files(__package__).joinpath(_FILE).read_text(encoding="utf-8")
    paths = dict.fromkeys(host.skills[scope]() / NAME / _FILE for host in hosts)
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
