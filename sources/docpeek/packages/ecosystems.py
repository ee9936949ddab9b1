"""The ecosystems, and what is asked of them all."""

import re

from docpeek.model.errors import InvalidRequest, SettingsError
from docpeek.model.problems import Problem
from docpeek.packages.cargo import Cargo
from docpeek.packages.ecosystem import Ecosystem, Pin
from docpeek.packages.npm import Npm
from docpeek.packages.project_files import project_folders
from docpeek.packages.python import Python
from docpeek.sites.context import Context

# In the order in which they may claim a bare name. The first gets one that none claims.
ECOSYSTEMS: tuple[type[Ecosystem], ...] = (Python, Npm, Cargo)


def prefixes_of(kind: type[Ecosystem] | Ecosystem) -> list[str]:
    """The first of them works for any package."""
    return list(filter(None, (kind.source_prefix, kind.site_prefix, kind.installed_prefix)))


def ecosystem_of(prefix: str, name: str, context: Context, steps: list[str]) -> Ecosystem:
    kinds = (kind for kind in ECOSYSTEMS if not prefix or prefix in prefixes_of(kind))
    ecosystems = [kind(context) for kind in kinds if re.fullmatch(kind.name_pattern, name)]
    if not ecosystems:
        raise InvalidRequest(f"{name!r} cannot be a package's name there. Check its spelling.")
    if len(ecosystems) == 1 or not context.policy.installed:
        return ecosystems[0]
    pins, errors = _pins(name, ecosystems)
    # The one that is nearest to the working directory goes first.
    having = [each for each, pin in pins.items() if not pin.is_indirect]
    having.sort(key=lambda each: -len(pins[each].origin.parts))
    expecting = (each for each in ecosystems if each.expects(name))
    chosen = next(iter(having), None) or next(expecting, None) or [*pins, *errors, *ecosystems][0]
    if chosen in errors:
        raise errors[chosen]
    for error in errors.values():
        context.query.warn(Problem("ignored-setting", str(error), error.location))
    if having[1:]:
        first, *others = (f"{prefixes_of(each)[0]}:{name}" for each in having)
        message = (
            f"The project has several packages called {name}. It is taken to mean {first}. "
            f"To choose, write {first} or {' or '.join(others)}."
        )
        steps.append(f"Name: {message}")
        context.query.warn(Problem("ambiguous-name", message))
    return chosen


def _pins(
    name: str, ecosystems: list[Ecosystem]
) -> tuple[dict[Ecosystem, Pin], dict[Ecosystem, SettingsError]]:
    """One language's broken file must not hide another's package."""
    pins, errors = {}, {}
    for ecosystem in ecosystems:
        try:
            if pin := ecosystem.pin(name):
                pins[ecosystem] = pin
        except SettingsError as error:
            errors[ecosystem] = error
    return pins, errors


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
