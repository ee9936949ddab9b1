"""Loading plug-ins (processors, languages and ecosystems), and reporting their faults."""

import contextlib
import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from docpeek.model.errors import DocpeekError, InvalidRequest, Problem, ProcessorInavailability
from docpeek.model.memo import lazy
from docpeek.model.programs import entry_points_in
from docpeek.sites.processor import Processor

if TYPE_CHECKING:
    from importlib.metadata import Distribution, EntryPoint

Value = TypeVar("Value")

LANGUAGES = "docpeek.languages"
_BUILT_IN = "docpeek_processors."


class Plugin(Generic[Value]):
    """An entry point, whose module is imported when its value or its problem is first asked for."""

    def __init__(self, point: "EntryPoint", kind: type, part: str, is_name_taken: bool) -> None:
        self.name, self.module = point.name, point.module
        self._point, self._kind, self._part, self._is_name_taken = point, kind, part, is_name_taken

    @property
    def distribution(self) -> str:
        """The name and version of the package that has the entry point."""
        return _label_of(self._point.dist)

    @property
    def value(self) -> Value | None:
        """What the entry point names, or None if that failed to load."""
        return None if isinstance(self._outcome, Problem) else self._outcome

    @property
    def problem(self) -> Problem | None:
        """The warning that says why it failed to load, if it did."""
        return self._outcome if isinstance(self._outcome, Problem) else None

    def load(self) -> Value:
        """Return what the entry point names, or raise the `broken-plugin` error."""
        if isinstance(self._outcome, Problem):
            raise ProcessorInavailability(self._outcome.message, code=self._outcome.code)
        return self._outcome

    @lazy
    def _outcome(self) -> Value | Problem:
        """The loaded value, or else the problem that loading it met."""
        noun = self._point.group.removeprefix("docpeek.").removesuffix("s")
        try:
            if self._is_name_taken:
                raise ValueError(f"another {noun} has that name")
            value: Value = self._point.load()
            value = getattr(value, self._part) if self._part else value
            is_subclass = self._kind in getattr(value, "__mro__", ())[1:]
            if not (is_subclass or isinstance(value, self._kind)):
                raise TypeError(f"{self._point.value} is not a {self._kind.__name__}")
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plug-in can fail in any way
            return Problem(
                "broken-plugin",
                f"The {noun} {self.name!r} of {self.distribution} failed to load "
                f"({type(error).__name__}: {error}). Upgrade or uninstall that package.",
            )
        return value


@functools.cache  # each look at a distribution's name or version parses its whole description
def _label_of(distribution: "Distribution | None") -> str:
    return f"{distribution.name} {distribution.version}" if distribution else "an unknown package"


@functools.cache
def plugins_in(group: str, kind: type, part: str = "") -> list[Plugin[Any]]:
    """Return a group's entry points, the built-in ones first, without loading any.

    Each must name an instance or a subclass of `kind`, or else have one as its attribute `part`.
    Of several with one name the first keeps it, and the others fail to load.
    """
    points = sorted(entry_points_in(group), key=lambda p: not p.module.startswith(_BUILT_IN))
    names = [point.name for point in points]
    return [
        Plugin(point, kind, part, is_name_taken=point.name in names[:at])
        for at, point in enumerate(points)
    ]


@functools.cache
def plugins() -> list[Plugin[Processor]]:
    """Load every processor, and return them in the order of trial. Broken ones are included."""
    return sorted(
        _processors(), key=lambda each: (each.value.order if each.value else 0, each.name)
    )


def processor_named(name: str) -> Processor:
    """Return the processor of that name. Raise an error if there is none, or if it is broken."""
    named = [plugin for plugin in _processors() if plugin.name == name]
    if not named:
        names = ", ".join(sorted(plugin.name for plugin in plugins() if plugin.value))
        raise InvalidRequest(f"There is no processor {name!r}. Use one of: {names}.")
    return next((plugin for plugin in named if plugin.value), named[0]).load()


def processor_if_any(name: str) -> Processor | None:
    """Return the processor of that name, or None. An index may outlast its processor."""
    return next((each.value for each in _processors() if each.name == name), None)


def _processors() -> list[Plugin[Processor]]:
    """Return the processors without loading any. Each language brings one."""
    of_languages = plugins_in(LANGUAGES, Processor, "processor")
    return [*of_languages, *plugins_in("docpeek.processors", Processor)]


@contextlib.contextmanager
def blame(name: str, url: str, kind: str = "processor") -> Iterator[None]:
    """Turn a plug-in's crash into an error that names it."""
    try:
        yield
    except DocpeekError:
        raise
    except Exception as error:
        other = "processor" if kind == "processor" else "location"
        raise ProcessorInavailability(
            f"The {name} {kind} failed on {url} ({type(error).__name__}: {error}). "
            f"Try another {other}, and report this to its authors.",
            url,
            "processor-failed",
        ) from error
