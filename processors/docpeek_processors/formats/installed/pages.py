"""A symbol as text."""

from docpeek.plugin import markdown
from docpeek_processors.formats.installed.docstrings import as_markdown
from docpeek_processors.formats.installed.package import Package
from docpeek_processors.formats.installed.symbols import Symbol
from docpeek_processors.toolkit.api_pages import (
    Definition,
    deprecation_note,
    list_item,
    paragraphs,
    titled,
)


def definition_of(package: Package, symbol: Symbol, depth: int) -> Definition:
    # A value that is called, as `polars.col` is, may have no text but that of its type.
    is_bare = symbol.role == "data" and not symbol.docstring
    call = package.namespace.member(symbol, "__call__") if is_bare else None
    docstring = (call or symbol).docstring
    note = "" if symbol.deprecation is None else deprecation_note(symbol.deprecation)
    parameters = (list_item(name, as_markdown(text)) for name, text in symbol.parameters)
    errors = (list_item(kind, [markdown.escape(message)]) for kind, message in symbol.errors)
    lines = paragraphs(
        as_markdown(docstring) if docstring else [],
        [note] if note else [],
        titled("Parameters", [line for item in parameters for line in item]),
        titled("Error messages", [line for item in errors for line in item]),
    )
    ancestry = package.ancestry(symbol) if symbol.is_scope else None
    signature = "\n".join([*symbol.signatures, *(call.signatures if call else ())])
    return Definition(symbol.path, symbol.role, depth, signature, lines, note, ancestry)


def texts_of(symbol: Symbol) -> list[str]:
    """What a search is to find it by. Each message is pasted by itself, and so stands by itself."""
    notes = [symbol.deprecation or "", *(f"{name} {text}" for name, text in symbol.parameters)]
    return [" ".join([symbol.docstring, *notes]), *(" ".join(error) for error in symbol.errors)]
