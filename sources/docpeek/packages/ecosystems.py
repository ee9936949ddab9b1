"""Loading the installed ecosystems, and choosing the one that a name belongs to."""

import re

from docpeek.model import urls
from docpeek.model.errors import InvalidRequest, SettingsError
from docpeek.model.problems import Problem
from docpeek.packages.context import PackageContext
from docpeek.packages.ecosystem import Ecosystem, Pin
from docpeek.sites.context import Context
from docpeek.sites.registry import Plugin, plugins_in


def ecosystem_types(context: Context) -> list[type[Ecosystem]]:
    """Load all ecosystems, and return them in the order in which they may claim a bare name.

    One that fails to load is left out, with a warning.
    """
    for problem in filter(None, (plugin.problem for plugin in _plugins())):
        context.query.warn(problem)
    return _working()


def ecosystem_with_prefix(prefix: str) -> type[Ecosystem] | None:
    """Return the ecosystem that has a prefix. For an entry point's name, no other is loaded."""
    if named := next((plugin for plugin in _plugins() if plugin.name == prefix), None):
        return named.load()
    if kind := next((kind for kind in _working() if kind.site_prefix == prefix), None):
        return kind
    for plugin in _plugins():
        plugin.load()  # the prefix may be a broken one's, and then that is the error
    return None


def _plugins() -> list[Plugin[type[Ecosystem]]]:
    return plugins_in(urls.ECOSYSTEM_GROUP, Ecosystem)


def _working() -> list[type[Ecosystem]]:
    kinds = dict.fromkeys(plugin.value for plugin in _plugins() if plugin.value)
    return sorted(kinds, key=lambda kind: (kind.order, kind.__name__))


def site_prefixes() -> list[str]:
    """Return the prefixes that mean a package's site, and so may start an alias's name."""
    return [kind.site_prefix for kind in _working() if kind.site_prefix]


def normalized(package: str) -> str:
    """Return `PREFIX:NAME` in the spelling that its ecosystem compares names in."""
    prefix, _, name = package.partition(":")
    kind = ecosystem_with_prefix(prefix) if urls.is_package(package) else None
    return f"{prefix}:{kind.normalize(name)}" if kind else package


def choose_ecosystem(
    name: str, kinds: list[type[Ecosystem]], context: Context, steps: list[str]
) -> Ecosystem:
    """Return the one among these ecosystems to which a name belongs in this project.

    That is the one with a direct dependency of that name, declared nearest to the working
    folder; else one that expects the name; else one that has it indirectly; else the first.
    """
    lent = PackageContext(context, steps)
    ecosystems = [kind(lent) for kind in kinds if re.fullmatch(kind.name_pattern, name)]
    if not ecosystems:
        raise InvalidRequest(f"{name!r} cannot be a package's name there. Check its spelling.")
    if len(ecosystems) == 1 or not context.policy.installed:
        return ecosystems[0]
    pins, errors = _pins(name, ecosystems)
    having = [each for each, pin in pins.items() if not pin.is_indirect]
    having.sort(key=lambda each: -len(pins[each].origin.parts))
    expecting = (each for each in ecosystems if each.expects(name))
    chosen = next(iter(having), None) or next(expecting, None) or [*pins, *errors, *ecosystems][0]
    if chosen in errors:
        raise errors[chosen]
    for error in errors.values():
        context.query.warn(Problem("ignored-setting", str(error), error.location))
    if having[1:]:
        first, *others = (f"{e.prefix if e.processor else e.site_prefix}:{name}" for e in having)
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
    """Return each ecosystem's pin or error: one's broken file must not hide another's package."""
    pins, errors = {}, {}
    for ecosystem in ecosystems:
        try:
            if pin := ecosystem.pin(name):
                pins[ecosystem] = pin
        except SettingsError as error:
            errors[ecosystem] = error
    return pins, errors


def direct_dependencies(context: Context) -> list[str]:
    """Return the locations of the dependencies in the nearest folder that declares any."""
    lent = PackageContext(context, [])
    ecosystems = [kind(lent) for kind in ecosystem_types(context)]
    for folder in lent.folders:
        if names := [name for each in ecosystems for name in each.dependencies(folder)]:
            return list(dict.fromkeys(names))
    *others, last = [manifest for each in ecosystems for manifest in each.manifests] or ["manifest"]
    raise InvalidRequest(
        f"No dependencies are declared in a {', '.join(others)} or {last} at or "
        f"above {context.project}. Run docpeek inside the project, or name the sites."
    )


def __getattr__(name: str) -> list[type[Ecosystem]]:
    if name != "ECOSYSTEMS":
        raise AttributeError(name)
    return _working()
