"""Converting a Jupyter notebook to a page. It is read as data, and never run."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docpeek.plugin import Page, checkpoint, markdown
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.file_kinds import Unreadable
from docpeek_processors.toolkit.markdown.convert import convert

_OUTPUT_LINES_MAX, _OUTPUT_CHARACTERS_MAX = 30, 3000
_OUTPUTS_MAX = 10  # of one cell
_TERMINAL_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]"
# A data URL, such as that of an embedded image.
_INLINE_DATA = r"data:[\w/+.-]+;base64,[\w+/=]*+(?:\n[A-Za-z0-9+/=]{40,}+)*+"
_BASE64_RUN = r"[A-Za-z0-9+/]{200,}+=*"
# Format 3 has the short names.
_TEXT_TYPES = ("text/plain", "text", "text/latex", "latex")
_IMAGE_TYPES = ("image/", "png", "jpeg", "svg")
# A tag that opens a script, a style or a template, and does not start a sentence about one.
_HIDDEN_ELEMENT = r"(?m)^ {0,3}<(script|style|template)(?: [^<>]*)?>(?! \w)"
# The text of an object that is shown in another form, such as `<Figure size 640x480>`.
_OBJECT_REPR = r"<[\w.]+( object)?( at 0x\w+| size [^<>]*)?>"


def split_notebook(text: str, url: str, root: str) -> Page:
    """Return a notebook as a page. Raise `Unreadable` for what is no notebook."""
    try:
        notebook = as_dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise Unreadable(url, f"it is not valid JSON: {error}") from error
    sheets = _dicts_in(notebook.get("worksheets")) or [notebook]
    if not all(isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise Unreadable(url, "it has no list of cells, as notebooks of formats 3 and 4 do")
    metadata = as_dict(notebook.get("metadata"))
    language = as_dict(metadata.get("language_info")).get("name")
    language = language or as_dict(metadata.get("kernelspec")).get("language")
    parts: list[list[str]] = [[]]
    for cell in (cell for sheet in sheets for cell in _dicts_in(sheet["cells"])):
        parts[-1] += _blocks(cell, language, url, root)
        if cell.get("cell_type") == "markdown":  # no other kind can leave anything open
            parts.append([])
    return convert(["\n\n".join(blocks) for blocks in parts], url, root, "")


def _blocks(cell: dict[str, Any], language: object, url: str, root: str) -> Iterator[str]:
    """Yield the Markdown of a cell, and then that of its outputs."""
    checkpoint()
    kind = cell.get("cell_type")
    source = re.sub(r"\r\n?", "\n", _text(cell.get("source") or cell.get("input")))
    if kind == "markdown":
        yield _close_open_markup(source)
    elif kind == "heading":
        level = cell.get("level")
        yield f"{'#' * (level if type(level) is int and 0 < level < 7 else 1)} {source}"
    elif source.strip():
        name = _text(cell.get("language") or language).lower() if kind == "code" else ""
        yield _fenced(source, name if re.fullmatch(r"[\w+#.-]+", name) else "")
    outputs = _dicts_in(cell.get("outputs"))
    yield from (_output(output, url, root) for output in outputs[:_OUTPUTS_MAX])
    if outputs[_OUTPUTS_MAX:]:
        yield f"*[{len(outputs) - _OUTPUTS_MAX:,} more outputs]*"


def _close_open_markup(source: str) -> str:
    """Return Markdown with an end to any comment, script or style that it leaves open."""
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(markdown.prose(source.split("\n"))))
    if prose.rfind("<!--") > prose.rfind("-->"):
        return f"{source}-->"
    last = [*re.finditer(_HIDDEN_ELEMENT, prose)][-1:]
    return source + "".join(f"\n</{m[1]}>" for m in last if f"</{m[1]}>" not in prose[m.end() :])


def _output(output: dict[str, Any], url: str, root: str) -> str:
    """Return the Markdown for one output: its text, shortened, or a note that it has none."""
    data = as_dict(output.get("data")) or output
    if any(kind.startswith(_IMAGE_TYPES) for kind in data):
        return "*[Output: an image]*"
    if "ename" in output:
        text = f"{_text(output['ename'])}: {_text(output.get('evalue'))}"
    elif source := _text(data.get("text/markdown") or data.get("markdown")):
        # Converted before it is cut, or a tag that hides some of it might be cut in two.
        text = "\n".join(convert([_close_open_markup(source)], url, root, "").lines)
    else:
        text = next(filter(None, (_text(data.get(kind)) for kind in _TEXT_TYPES)), "")
    if data is not output and (not text or re.fullmatch(_OBJECT_REPR, text)):
        return "*[Output: not text]*"
    # A progress bar writes over its own line.
    lines = [line.rstrip().rpartition("\r")[2] for line in text.strip("\n").split("\n")]
    whole = re.sub(_BASE64_RUN, "…", "\n".join(lines))
    shown = "\n".join(whole.split("\n")[:_OUTPUT_LINES_MAX])[:_OUTPUT_CHARACTERS_MAX]
    note = f"\n\n*[The output is cut. It has {len(lines):,} lines.]*" if shown != whole else ""
    return f"Output:\n\n{_fenced(shown, 'text')}{note}" if shown.strip() else ""


def _fenced(code: str, language: str) -> str:
    return "\n".join(markdown.code_block(code.strip("\n"), language))


def _text(value: object) -> str:
    """Return a text that is stored whole or as lines, without colours and inline data."""
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return re.sub(_INLINE_DATA, "data:", re.sub(_TERMINAL_CODES, "", text))


def _dicts_in(value: object) -> list[dict[str, Any]]:
    """Return the dictionaries in a list, or none if the value is no list."""
    return [item for item in as_list(value) if isinstance(item, dict)]
