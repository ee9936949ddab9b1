"""Recognises an API description, parses it into plain data, and reads values from that data.

A description may hold anything anywhere, so the functions that read a value accept any type.
"""

import itertools
import json
import re
from typing import Any

from docpeek.plugin import DamagedData, DocpeekError, Download, limits, markdown
from docpeek_processors.toolkit.data import as_dict
from docpeek_processors.toolkit.yaml_data import load_yaml

# Every description holds one of these.
HINT = rb"openapi|swagger|#/components/"
_PARTS = ("info", "paths", "webhooks", "components", "definitions")
# The key of one of those parts, as in `"paths":`
_PART = rf"""\b(?:{"|".join(_PARTS)})["']?\s*:"""
# `openapi: 3.1.0` or `"swagger": "2.0"`
_VERSION = r"""(["']?)(?:openapi|swagger)\1\s*:\s*(?:!!str )?["']?[23]\b"""
# In YAML, a key of the top level starts its line, unless the whole file is indented.
_YAML_SIGN = rf"(?m)(?:^|\A(?:\s|#.*|---)++){_VERSION}"
# What swagger-ui-express, Redoc's static build, Swagger UI and Scalar put before a description.
_SETTING = r"""(?:"swaggerDoc"|"spec":\{"data"|\b(?:spec|content)"?)\s*[:=]"""
# One of those settings, or Scalar's element, up to the JSON object that follows it
_EMBEDDED = rf"""(?:{_SETTING}|\bid=["']?api-reference\b[^<>]*>)\s*(?=\{{\s*")"""
_EMBEDDINGS_MAX = 8

Node = dict[str, Any]
_SHOWN_CHARACTERS = 200


# A float is kept as the bytes of its spelling, since `1.10` may be a version.
_DECODER = json.JSONDecoder(parse_float=str.encode, parse_constant=str.encode, strict=False)


def is_description(download: Download) -> bool:
    """Return whether a file is an API description, going by its content alone.

    A broken one counts, so that reading it can say what is wrong.
    """
    # The bytes spare decoding most files. UTF-16 has zeros between its letters.
    if download.is_markdown or not re.search(HINT, download.body.replace(b"\0", b"")):
        return False
    if re.match(r"\s*<", download.text):
        return False
    if not _is_json(download):
        return bool(re.search(_YAML_SIGN, download.text))
    try:
        top = as_dict(parse_data(download))
    except DocpeekError:
        # With sorted keys, the version may lie beyond the place where the file was cut.
        has_version = re.search(_VERSION, download.text) and re.search(_PART, download.text)
        return bool(has_version or '"#/components/' in download.text)
    return _describes_api(top)


def embedded_description(script: str) -> Node | None:
    """Return the description that a page or a script holds as JSON, if any. Nothing is run."""
    for opening in itertools.islice(re.finditer(_EMBEDDED, script), _EMBEDDINGS_MAX):
        try:
            data: Node = _DECODER.raw_decode(script, opening.end())[0]
        except (ValueError, RecursionError):
            continue
        if _describes_api(data):
            return data
    return None


def parse_description(download: Download) -> Node:
    """Return the description that a file is or embeds. Raise `DamagedData` if it has none."""
    data = parse_data(download) if is_description(download) else embedded_description(download.text)
    if not _states_version(top := as_dict(data)):
        reason = "it has no `openapi: 3.x` or `swagger: 2.0` at its top level"
        raise DamagedData(download.url, reason, "Give the description itself")
    return top


def parse_data(download: Download) -> Any:
    """Return the data of a JSON or YAML file."""
    try:
        if _is_json(download):
            return _DECODER.decode(download.text)
    except RecursionError:
        raise limits.NESTING.error(download.url) from None
    except ValueError as error:
        if not download.url.lower().endswith((".yaml", ".yml")):  # whose flow style allows more
            reason = f"it is cut short, or not valid JSON: {error}"
            raise DamagedData(download.url, reason, "Correct the file, or get it again") from error
    return load_yaml(download.text, download.url, str.encode)


def _is_json(download: Download) -> bool:
    """Return whether a file is JSON, or is meant to be. Some servers give YAML as `.json`."""
    if re.match(r"\s*\{", download.text):
        return True
    return download.url.lower().endswith(".json") and not re.search(_YAML_SIGN, download.text)


def _states_version(top: Node) -> bool:
    return bool(re.match(r"[23]\b", scalar_text(top.get("openapi", top.get("swagger")))))


def _describes_api(top: Node) -> bool:
    """Return whether data is a description. A tool's settings may state a version too."""
    return _states_version(top) and any(part in top for part in _PARTS)


def scalar_text(value: Any) -> str:
    """Return a scalar as it was written, and "" for any other value.

    Bytes are the spelling of a float.
    """
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, bool):
        return json.dumps(value)
    return "" if value is None or isinstance(value, dict | list) else str(value)


def one_line(value: Any) -> str:
    """Return a scalar's text with its whitespace collapsed."""
    return " ".join(scalar_text(value).split())


def is_true(value: Any) -> bool:
    """Return whether a value means true. YAML 1.1's `yes` and `on` do too."""
    return scalar_text(value).lower() in ("true", "yes", "on")


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=float)


def as_code(value: Any) -> str:
    """Return any value as a code span. A string is quoted only if it would be misread."""
    is_plain = scalar_text(value) and scalar_text(value) == one_line(value) and value != "null"
    shown = scalar_text(value) if is_plain else as_json(value)
    return markdown.code_span(shown[:_SHOWN_CHARACTERS] + "…" * (len(shown) > _SHOWN_CHARACTERS))


def as_codes(values: Any) -> str:
    """Return the values as code spans, separated by commas."""
    return ", ".join(map(as_code, values))
