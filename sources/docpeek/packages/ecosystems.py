"""The ecosystems, and what is asked of them all."""

from docpeek.model.errors import InvalidRequest
from docpeek.packages.cargo import Cargo
from docpeek.packages.ecosystem import Ecosystem, Pin
from docpeek.packages.project_files import project_folders
from docpeek.packages.python import Python
from docpeek.sites.context import Context

# In the order in which they may claim a bare name. The first gets one that none claims.
ECOSYSTEMS: tuple[type[Ecosystem], ...] = (Python, Cargo)


def ecosystem_of(
    prefix: str, name: str, context: Context, *, ask_project: bool
) -> tuple[Ecosystem, Pin | None]:
    """The ecosystem that a name belongs to, and the version that the project pins there."""
    ecosystems = [
        kind(context)
        for kind in ECOSYSTEMS
        if not prefix or prefix in (kind.site_prefix, kind.installed_prefix)
    ]
    for ecosystem in ecosystems if ask_project else ():
        if (pin := ecosystem.pin(name)) or ecosystem.is_in_use():
            return ecosystem, pin
    return ecosystems[0], None


def direct_dependencies(context: Context) -> list[str]:
    """The locations of what the nearest project declares."""
    ecosystems = [kind(context) for kind in ECOSYSTEMS]
    for folder in project_folders(context.project):
        if names := [name for each in ecosystems for name in each.dependencies(folder)]:
            return list(dict.fromkeys(names))
    *others, last = (manifest for kind in ECOSYSTEMS for manifest in kind.manifests)
    raise InvalidRequest(
        f"No dependencies are declared in a {', '.join(others)} or {last} at or "
        f"above {context.project}. Run docpeek inside the project, or name the sites."
    )
