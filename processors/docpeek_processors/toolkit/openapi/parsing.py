"""Telling a description from other files, and reading one as data."""

import json
import re
from typing import Any

from docpeek.plugin import DamagedData, DocpeekError, Download, limits
from docpeek_processors.toolkit.openapi.values import Node, mapping, text
from docpeek_processors.toolkit.yaml_data import load_yaml

_VERSION = r"""(["']?)(?:openapi|swagger)\1\s*:\s*(?:!!str )?["']?[23]\b"""
# In YAML, a key of the top level starts its line, unless the whole file is indented.
_YAML_SIGN = rf"(?m)(?:^|\A\s++){_VERSION}"
# What swagger-ui-express, Redoc's static build and Swagger UI's `spec` put before a description.
_EMBEDDED = r"""(?:"swaggerDoc"|"spec":\{"data"|\bspec"?)\s*[:=]\s*(?=\{\s*")"""
_EMBEDDINGS_MAX = 8


def is_description(download: Download) -> bool:
    """By its content alone. A broken one counts, so that reading it can say what is wrong."""
    if download.is_markdown or not re.search(b"openapi|swagger", download.body.replace(b"\0", b"")):
        return False
    if not _is_json(download):
        return not re.match(r"\s*<", download.text) and bool(re.search(_YAML_SIGN, download.text))
    try:
        return bool(re.search(_VERSION, download.text)) and _states_version(data_of(download))
    except DocpeekError:
        # In a package.json the word is a dependency.
        return bool(re.search(r"\b(info|paths)\W?\s*:", download.text))


def embedded_in(script: str) -> Node | None:
    """The description that a page or a script holds as JSON. Nothing is run."""
    for opening in list(re.finditer(_EMBEDDED, script))[:_EMBEDDINGS_MAX]:
        try:
            data: Node = json.JSONDecoder().raw_decode(script, opening.end())[0]
        except (ValueError, RecursionError):
            continue
        if _states_version(data):
            return data
    return None


def description_in(download: Download) -> Node:
    data = data_of(download) if is_description(download) else embedded_in(download.text)
    if not _states_version(data):
        reason = "it has no `openapi: 3.x` or `swagger: 2.0` at its top level"
        raise DamagedData(download.url, reason, "Give the description itself")
    return mapping(data)


def data_of(download: Download) -> Any:
    if not _is_json(download):
        return load_yaml(download.text, download.url)
    try:
        return json.loads(download.text, strict=False)
    except RecursionError:
        raise limits.NESTING.error(download.url) from None
    except ValueError as error:
        if download.url.lower().endswith((".yaml", ".yml")):  # whose flow style allows more
            return load_yaml(download.text, download.url)
        reason = f"it is cut short, or not valid JSON: {error}"
        raise DamagedData(download.url, reason, "Correct the file") from error


def _is_json(download: Download) -> bool:
    return bool(re.match(r"\s*\{", download.text))


def _states_version(data: Any) -> bool:
    top = mapping(data)
    version = text(top.get("openapi", top.get("swagger")))
    parts = ("info", "paths", "webhooks", "components", "definitions")
    return bool(re.match(r"[23]\b", version)) and any(part in top for part in parts)
