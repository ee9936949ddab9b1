"""What made a page of an index, so that a later fix reaches the page.

A version number can be forgotten, so the code itself is the version.
"""

import importlib.util
from collections.abc import Iterator
from pathlib import Path

from docpeek.fetching.cache import digest
from docpeek.sites.registry import plugins

# Any processor may convert with the toolkit, and every page then passes through these layers.
_SHARED = (
    "docpeek_processors",
    "docpeek.model",
    "docpeek.fetching.download",
    "docpeek.analysis",
    "docpeek.sites.conversion",
)


def converter_of(processor: str) -> str:
    """The processor's name, its distribution's version, and a digest of the code that converts."""
    plugin = next(each for each in plugins() if each.name == processor and each.processor)
    modules = dict.fromkeys([plugin.module.partition(".")[0], *_SHARED])
    code = b"".join(path.read_bytes() for module in modules for path in _source_files(module))
    return f"{processor}, {plugin.distribution}, {digest(code)}"


def _source_files(module: str) -> Iterator[Path]:
    if spec := importlib.util.find_spec(module):
        folders = spec.submodule_search_locations or ()
        files = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
        yield from filter(Path.is_file, files or [Path(spec.origin or "")])
