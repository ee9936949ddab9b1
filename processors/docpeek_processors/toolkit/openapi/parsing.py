"""Telling a description from other files, and reading one as data."""

import itertools
import json
import re
from typing import Any

from docpeek.plugin import DamagedData, DocpeekError, Download, limits
from docpeek_processors.toolkit.data import mapping
from docpeek_processors.toolkit.openapi.values import Node, text
from docpeek_processors.toolkit.yaml_data import load_yaml

_HINT = rb"openapi|swagger|#/components/"
_PARTS = ("info", "paths", "webhooks", "components", "definitions")
_PART = rf"""\b(?:{"|".join(_PARTS)})["']?\s*:"""
_VERSION = r"""(["']?)(?:openapi|swagger)\1\s*:\s*(?:!!str )?["']?[23]\b"""
# In YAML, a key of the top level starts its line, unless the whole file is indented.
_YAML_SIGN = rf"(?m)(?:^|\A\s++){_VERSION}"
# What swagger-ui-express, Redoc's static build, Swagger UI and Scalar put before a description.
_SETTING = r"""(?:"swaggerDoc"|"spec":\{"data"|\b(?:spec|content)"?)\s*[:=]"""
_EMBEDDED = rf"""(?:{_SETTING}|\bid=["']?api-reference\b[^<>]*>)\s*(?=\{{\s*")"""
_EMBEDDINGS_MAX = 8


class _Decoder(json.JSONDecoder):
    """Keeps a float's spelling, since `1.10` may be a version."""

    def __init__(self) -> None:
        super().__init__(parse_float=str.encode, parse_constant=str.encode, strict=False)


def is_description(download: Download) -> bool:
    """By its content alone. A broken one counts, so that reading it can say what is wrong."""
    # The bytes spare decoding most files. UTF-16 has zeros between its letters.
    if download.is_markdown or not re.search(_HINT, download.body.replace(b"\0", b"")):
        return False
    if re.match(r"\s*<", download.text):
        return False
    if not _is_json(download):
        return bool(re.search(_YAML_SIGN, download.text))
    try:
        top = mapping(data_of(download))
    except DocpeekError:
        # With sorted keys, the version may lie beyond the place where the file was cut.
        has_version = re.search(_VERSION, download.text) and re.search(_PART, download.text)
        return bool(has_version or '"#/components/' in download.text)
    return _describes_api(top)


def embedded_in(script: str) -> Node | None:
    """The description that a page or a script holds as JSON. Nothing is run."""
    for opening in itertools.islice(re.finditer(_EMBEDDED, script), _EMBEDDINGS_MAX):
        try:
            data: Node = _Decoder().raw_decode(script, opening.end())[0]
        except (ValueError, RecursionError):
            continue
        if _describes_api(data):
            return data
    return None


def description_in(download: Download) -> Node:
    data = data_of(download) if is_description(download) else embedded_in(download.text)
    if not _states_version(top := mapping(data)):
        reason = "it has no `openapi: 3.x` or `swagger: 2.0` at its top level"
        raise DamagedData(download.url, reason, "Give the description itself")
    return top


def data_of(download: Download) -> Any:
    if not _is_json(download):
        return load_yaml(download.text, download.url)
    try:
        return json.loads(download.text, cls=_Decoder)
    except RecursionError:
        raise limits.NESTING.error(download.url) from None
    except ValueError as error:
        if download.url.lower().endswith((".yaml", ".yml")):  # whose flow style allows more
            return load_yaml(download.text, download.url)
        reason = f"it is cut short, or not valid JSON: {error}"
        raise DamagedData(download.url, reason, "Correct the file, or get it again") from error


def _is_json(download: Download) -> bool:
    """Or whether it is meant to be. Some servers give YAML under either name."""
    if re.match(r"\s*\{", download.text):
        return True
    return download.url.lower().endswith(".json") and not re.search(_YAML_SIGN, download.text)


def _states_version(top: Node) -> bool:
    return bool(re.match(r"[23]\b", text(top.get("openapi", top.get("swagger")))))


def _describes_api(top: Node) -> bool:
    """A tool's settings may state a version too."""
    return _states_version(top) and any(part in top for part in _PARTS)
