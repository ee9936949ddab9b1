"""What a processor is, and how processors are found."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from docpeek.errors import DocpeekError, InvalidRequest, Problem, ProcessorInavailability
from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.sites.pages import Page

GROUP = "docpeek.processors"


class Start(NamedTuple):
    """What the user's location led to."""

    url: str  # ends in a slash if it is a folder
    page: Download | None  # None if nothing is there, as in a folder without an index page
    inventory: str = ""  # where the user says that the site's objects.inv is


@dataclass(frozen=True)
class Detection:
    """A site that a processor has recognised."""

    root: str
    evidence: str
    project: str = ""
    version: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # for the processor's own later use


class Entry(NamedTuple):
    """One name of a site.

    An entry with a domain is an inventory's: its name is its content ID's object. One without
    is a mere title, and its URL serves instead.
    """

    name: str
    role: str
    url: str  # relative to the root, with its anchor
    domain: str = ""
    title: str = ""
    priority: int = 1  # 0 important, 1 normal, 2 minor, -1 left out of the site's own search


@dataclass(frozen=True)
class Catalogue:
    """The names and pages that a site publishes."""

    entries: Sequence[Entry]
    pages: Sequence[str] = ()  # those that no entry points at
    project: str = ""
    version: str = ""
    complete: bool = True  # False if more pages may be found by following links
    members: bool = False  # True if pages define `Type::member` names that are not listed here


class Passage(NamedTuple):
    """A heading, an index entry or a section, as a site's search index has it."""

    url: str
    title: str
    text: str = ""


@dataclass(frozen=True)
class SearchIndex:
    """What a site publishes about the words on its pages. It is read only for questions."""

    passages: Sequence[Passage] = ()
    pages: Sequence[str] = ()
    words: Mapping[str, Sequence[int]] = field(default_factory=dict)  # stem: positions in `pages`
    coverage: str = "catalogue"  # "full" if the processor read every page; "partial" if titles only


Recogniser = Callable[[Start, Reader], Detection | None]


@dataclass(frozen=True, kw_only=True)
class Processor:
    """One documentation format. Publish one under the entry-point group `docpeek.processors`."""

    description: str
    catalogue: Callable[[Detection, Reader], Catalogue]
    split: Callable[[Detection, Download], Page | None]  # None if the file is not a page
    detect: Recogniser | None = None  # by the signs in the start page
    probe: Recogniser | None = None  # by looking for files; tried when no signs were found
    search_index: Callable[[Detection, Reader], SearchIndex | None] | None = None
    download: Callable[[Detection, str, Reader], Download | None] | None = None
    filters: tuple[str, ...] = ("role",)
    order: int = 0  # lower is tried first; the built-in processors start at 10


class Plugin(NamedTuple):
    name: str
    distribution: str
    processor: Processor | None
    problem: Problem | None


@functools.cache
def plugins() -> list[Plugin]:
    """Every registered processor in the order of trial, those that failed to load included."""
    from importlib.metadata import entry_points

    found: dict[str, Plugin] = {}
    points = entry_points(group=GROUP)
    for point in sorted(points, key=lambda p: not p.module.startswith("docpeek_processors.")):
        source = f"{point.dist.name} {point.dist.version}" if point.dist else "an unknown package"
        try:
            if point.name in found:
                raise ValueError("another processor has that name")
            if not isinstance(processor := point.load(), Processor):
                raise TypeError(f"{point.value} is not a Processor")
            found[point.name] = Plugin(point.name, source, processor, None)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plug-in can fail in any way
            message = (
                f"The processor {point.name!r} of {source} failed to load "
                f"({type(error).__name__}: {error}). Upgrade or uninstall that package."
            )
            broken = Plugin(point.name, source, None, Problem("broken-plugin", message))
            found[f"{point.name} {source}"] = broken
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
