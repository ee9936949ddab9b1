"""Finding the processors that are installed, and answering for their faults."""

import contextlib
import functools
from collections.abc import Iterator
from typing import NamedTuple

from docpeek.model.errors import DocpeekError, InvalidRequest, ProcessorInavailability
from docpeek.model.problems import Problem
from docpeek.sites.processor import Processor

GROUP = "docpeek.processors"


class Plugin(NamedTuple):
    name: str
    distribution: str
    module: str
    processor: Processor | None
    problem: Problem | None


@functools.cache
def plugins() -> list[Plugin]:
    """Every registered processor in the order of trial, those that failed to load included."""
    from importlib.metadata import entry_points

    found: dict[str, Plugin] = {}
    points = entry_points(group=GROUP)
    # Each look at a distribution's name or version parses its whole description again.
    sources = {d: f"{d.name} {d.version}" for d in {point.dist for point in points} if d}
    for point in sorted(points, key=lambda p: not p.module.startswith("docpeek_processors.")):
        source = sources[point.dist] if point.dist else "an unknown package"
        try:
            if point.name in found:
                raise ValueError("another processor has that name")
            if not isinstance(processor := point.load(), Processor):
                raise TypeError(f"{point.value} is not a Processor")
            found[point.name] = Plugin(point.name, source, point.module, processor, None)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plug-in can fail in any way
            message = (
                f"The processor {point.name!r} of {source} failed to load "
                f"({type(error).__name__}: {error}). Upgrade or uninstall that package."
            )
            problem = Problem("broken-plugin", message)
            found[f"{point.name} {source}"] = Plugin(
                point.name, source, point.module, None, problem
            )
    return sorted(found.values(), key=lambda p: (p.processor.order if p.processor else 0, p.name))


def processor_named(name: str) -> Processor:
    named = [plugin for plugin in plugins() if plugin.name == name]
    if working := next((plugin.processor for plugin in named if plugin.processor), None):
        return working
    if named and (problem := named[0].problem):
        raise ProcessorInavailability(problem.message, code=problem.code)
    names = ", ".join(sorted(plugin.name for plugin in plugins() if plugin.processor))
    raise InvalidRequest(f"There is no processor {name!r}. Use one of: {names}.")


@contextlib.contextmanager
def blame(name: str, url: str) -> Iterator[None]:
    """Turn a processor's crash into an error that names it."""
    try:
        yield
    except DocpeekError:
        raise
    except Exception as error:
        raise ProcessorInavailability(
            f"The {name} processor failed on {url} ({type(error).__name__}: {error}). "
            "Try another processor, and report this to its authors.",
            url,
            "processor-failed",
        ) from error
