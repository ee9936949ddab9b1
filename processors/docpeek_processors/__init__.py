"""The built-in documentation formats.

A third party's processor may use the three names in `__all__`. All the rest is private. They are
imported on first use, since a query that converts no page must not load the HTML parser.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docpeek_processors.toolkit.html.convert import split_html
    from docpeek_processors.toolkit.html.dialect import Dialect
    from docpeek_processors.toolkit.markdown import split_markdown

__all__ = ["Dialect", "split_html", "split_markdown"]

_MODULES = {"Dialect": "html.dialect", "split_html": "html.convert", "split_markdown": "markdown"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.toolkit.{_MODULES[name]}"), name)
