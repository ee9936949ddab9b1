"""Splitting a page of reStructuredText."""

import dataclasses

from docpeek.plugin import DocpeekError, Download, Page
from docpeek_processors.toolkit.documents.rst.parsing import parse
from docpeek_processors.toolkit.documents.rst.writing import as_html
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect

_DIALECT = Dialect(main=("body",), boxes=".box", labels=".label", object_lists=True)


def split_rst(text: str, url: str, root: str) -> Page | None:
    """None if docutils cannot cope with the text."""
    try:
        document, context = parse(text, url)
        html = as_html(document)
    except DocpeekError:
        raise
    except Exception:  # noqa: BLE001 - on odd input, docutils fails in many ways
        return None
    body = f"<!doctype html><body>{html}".encode(errors="replace")
    if not (page := split_html(Download(url, body, "text/html"), root, _DIALECT)):
        return None
    units = [
        unit._replace(title=found[0], role=found[1])
        if unit.signature and (found := context.objects.get(unit.anchor))
        else unit
        for unit in page.units
    ]
    return dataclasses.replace(page, units=units)
