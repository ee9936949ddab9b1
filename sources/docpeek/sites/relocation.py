"""Reading a folder in the cache under another root, as a commit's documents are read."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docpeek.fetching.download import Download
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.entries import Detection, SiteRecord
from docpeek.model.errors import DocpeekError, Problem
from docpeek.sites.processor import Processor
from docpeek.sites.registry import processor_named

_TOP = "snapshot"  # the detail that names the folder for which the root's origin stands
# The functions that take a site, perhaps more, and then a reader
_READING = "catalogue search_index download shortcut catalogue_for page_list pages_for doubt"


def relocated(record: SiteRecord, top: Path, origin: str) -> SiteRecord:
    """Return the record of a site below a folder, with `origin` in place of that folder."""
    found = record.detection
    details = {**found.details, _TOP: str(top), "folder": str(urls.to_path(found.root))}
    root = origin + found.root.removeprefix(urls.from_path(top))
    return dataclasses.replace(
        record, detection=dataclasses.replace(found, root=root, details=details)
    )


def processor_of(record: SiteRecord) -> Processor:
    """Return the processor of a site. That of a relocated one reads its folder."""
    processor = processor_named(record.processor)
    if _TOP not in record.detection.details:
        return processor
    hooks = {name: getattr(processor, name) for name in _READING.split()}
    hooks["download"] = processor.download or (lambda site, path, reader: reader.page(path))
    moved: dict[str, Any] = {name: _at_folder(hook) for name, hook in hooks.items() if hook}
    return dataclasses.replace(processor, **moved)


def _at_folder(hook: Callable[..., object]) -> Callable[..., object]:
    """Return a function that is given the site's folder, and whose result names the root."""

    def call(site: Detection, *arguments: Any) -> object:
        top, origin = urls.from_path(Path(site.details[_TOP])), urls.origin(site.root)
        folder = top + site.root.removeprefix(origin)
        reader: Reader = arguments[-1].within(folder)

        def moved(problem: Problem) -> Problem:
            location = problem.location and problem.location.replace(top, origin)
            return Problem(problem.code, problem.message.replace(top, origin), location)

        try:
            found = hook(dataclasses.replace(site, root=folder), *arguments[:-1], reader)
        except DocpeekError as error:
            problem = moved(error.problem)
            error.location = problem.location
            raise error.reworded(problem.message) from error.__cause__
        finally:
            for problems in (reader.provenance.warnings, reader.provenance.failures):
                problems[:] = map(moved, problems)
        if not isinstance(found, Download):
            return found
        body = found.body.replace(top.encode(), origin.encode())
        return dataclasses.replace(found, url=found.url.replace(top, origin), body=body)

    return call
