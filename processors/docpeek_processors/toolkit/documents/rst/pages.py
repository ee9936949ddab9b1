"""Splitting a page of reStructuredText."""

import dataclasses

from docutils import nodes

from docpeek.plugin import DocpeekError, Download, Page
from docpeek_processors.toolkit.documents.rst.parsing import parse
from docpeek_processors.toolkit.documents.rst.writing import as_html
from docpeek_processors.toolkit.html.convert import split_html
from docpeek_processors.toolkit.html.dialect import Dialect
from docpeek_processors.toolkit.outline import with_labels

_DIALECT = Dialect(main=("body",), boxes=".box", labels=".label", object_lists=True)
_NOTES = (nodes.footnote, nodes.citation)  # their marks are no labels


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
    labels = {
        name.replace(" ", "-"): anchor
        for name, anchor in document.nameids.items()
        if document.nametypes[name] and anchor and not isinstance(document.ids.get(anchor), _NOTES)
    }
    return with_labels(dataclasses.replace(page, units=units), labels)
