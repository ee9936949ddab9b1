"""Pages that show a description in a browser: Swagger UI, Redoc, Scalar, RapiDoc and Elements."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import Download
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.js_strings import unescaped
from docpeek_processors.toolkit.openapi.parsing import embedded_in

_HINT = re.compile(rb"(?i)swagger|redoc|rapi-doc|elements-api|api-?reference")
_ATTRIBUTES = {
    "redoc": "spec-url",
    "rapi-doc": "spec-url",
    "elements-api": "apidescriptionurl",
    "script#api-reference": "data-url",
}
_PARTS = (
    "#swagger-ui, script[src*=swagger-ui], script[src*=redoc], script[src*=scalar], "
    "#redoc, #redoc-container, script#api-reference"
)
_CALL = r"\b(?:SwaggerUI(?:Bundle)?|Redoc\.init|createApiReference)\s*\(|\b__redoc_state\s*="
# As Swagger UI itself, swagger-ui-express and Swashbuckle call the script that starts it.
_INITIALIZER = r"(?:^|/)(?:swagger-initializer|swagger-ui-init|index)\.js(?:\?|$)"
# A string that is joined to anything but the page's own origin is not known without running it.
_STRING = (
    r"\s*(?:(?:window\.)?location\.origin\s*\+\s*)?"
    r"""["'`]([^"'`\s$][^"'`\n$]{0,2000})["'`](?!\s*\+)"""
)
_URL = rf"""(?:(?<![\w.-])["']?url["']?\s*[:=]|Redoc\.init\(){_STRING}"""
# The `url` of a request that the script makes itself, as for a token, is one of the API's own.
_REQUEST = r"\b(?:ajax|axios|request|http)\s*\(\s*\{(?:[^{}]|\{[^{}]*+\})*+"
_OWN_TEXT_MAX = 3_000  # characters; a page with more is documentation that also has a viewer


class Viewer(NamedTuple):
    """What a page or its script says of its descriptions. Addresses are as they were written."""

    addresses: list[str]
    is_embedded: bool = False
    initializer: str = ""
    configuration: str = ""  # a file of settings that overrides the addresses


def viewer_on(download: Download) -> Viewer | None:
    """Only elements and scripts count. What a page quotes is text, and neither of those."""
    if not _HINT.search(download.body):
        return None
    page = tree.parse(download)
    named = [tree.attribute(page.css_first(tag), name) for tag, name in _ATTRIBUTES.items()]
    if not any(named) and page.css_first(_PARTS) is None:
        return None
    scripts = [node.text() for node in page.css("script:not([src]):not([type*=json])")]
    viewer = viewer_in("\n".join(script for script in scripts if re.search(_CALL, script)))
    sources = (tree.attribute(node, "src") for node in page.css("script[src]"))
    if page.css_first("#swagger-ui") is not None:
        viewer = viewer._replace(
            initializer=next(filter(re.compile(_INITIALIZER).search, sources), "")
        )
    settings = tree.attribute(page.css_first("script#api-reference"), "data-configuration")
    addresses = [*filter(None, named), *viewer.addresses, *viewer_in(settings).addresses]
    if any("__redoc_state" in script for script in scripts) and viewer.is_embedded:
        return viewer  # Redoc's static build has the whole text too
    if (held := page.css_first("script#api-reference")) and embedded_in(held.html or ""):
        return Viewer([], is_embedded=True)
    is_started = any(re.search(_CALL, script) for script in scripts) or viewer.initializer
    if (addresses or is_started) and _own_text(page) <= _OWN_TEXT_MAX:
        return viewer._replace(addresses=addresses)
    return None


def viewer_in(script: str) -> Viewer:
    if embedded_in(script):
        return Viewer([], is_embedded=True)
    code = re.sub(_REQUEST, "", re.sub(r"(?m)^[ \t]*+//.*", "", script))
    configuration = re.search(rf"""\bconfigUrl["']?\s*:{_STRING}""", code)
    # Templates escape even slashes and hyphens.
    addresses = list(dict.fromkeys(map(unescaped, re.findall(_URL, code))))
    return Viewer(addresses, configuration=unescaped(configuration[1]) if configuration else "")


def _own_text(page: LexborHTMLParser) -> int:
    tree.remove(page, "script, style, noscript, template")
    return len(tree.words(page.body))
