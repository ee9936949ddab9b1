"""The processor for an OpenAPI or Swagger description: a file, or a page that shows one.

Such a page is a *viewer*: Swagger UI, Redoc, Scalar, RapiDoc or Elements. The description's address
is read from its markup and scripts, and is never guessed.
"""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from docpeek.plugin import (
    Catalogue,
    Detection,
    Download,
    Processor,
    ProcessorInavailability,
    Reader,
    SearchIndex,
    Start,
    lazy_pattern,
    some_of,
    urls,
)
from docpeek_processors.toolkit import openapi
from docpeek_processors.toolkit.data import unescape_js
from docpeek_processors.toolkit.documents import folders
from docpeek_processors.toolkit.file_kinds import HTML
from docpeek_processors.toolkit.html import tree
from docpeek_processors.toolkit.openapi.bundle import SUFFIXES, resolve_symlinks
from docpeek_processors.toolkit.openapi.description import Description, load
from docpeek_processors.toolkit.openapi.parsing import embedded_description, is_description

_ADVICE = "Give the URL of the description itself, or a saved copy of it."

# Every viewer's page holds one of these.
_HINT = lazy_pattern(rb"(?i)swagger|redoc|rapi-doc|elements-api|api-?reference")
# By a viewer's element, the attribute that has the description's address
_ATTRIBUTES = {
    "redoc": "spec-url",
    "rapi-doc": "spec-url",
    "elements-api": "apidescriptionurl",
    "script#api-reference": "data-url",
}
_VIEWER_ELEMENTS = (
    "#swagger-ui, script[src*=swagger-ui], script[src*=redoc], script[src*=scalar], "
    "#redoc, #redoc-container, script#api-reference"
)
# The code that starts a viewer, as in `SwaggerUIBundle({`
_CALL = r"\b(?:SwaggerUI(?:Bundle)?|Redoc\.init|createApiReference)\s*\(|\b__redoc_state\s*="
# The script that starts Swagger UI, as it, swagger-ui-express and Swashbuckle name it
_INITIALIZER = r"(?:^|/)(?:swagger-initializer|swagger-ui-init|index)\.js(?:\?|$)"
# A string literal, perhaps after `location.origin +`. One that is joined to anything else cannot be
# known without running the script.
_STRING = (
    r"\s*(?:(?:window\.)?location\.origin\s*\+\s*)?"
    r"""["'`]([^"'`\s$][^"'`\n$]{0,2000})["'`](?!\s*\+)"""
)
# `url: "api.json"` or `Redoc.init("api.json"`
_URL = rf"""(?:(?<![\w.-])["']?url["']?\s*[:=]|Redoc\.init\(){_STRING}"""
# A request that the script makes itself, as in `$.ajax({url: "/token"`. Its `url` is one of the
# API's own.
_REQUEST = r"\b(?:ajax|axios|request|http)\s*\(\s*\{(?:[^{}]|\{[^{}]*+\})*+"
_OWN_TEXT_MAX = 3_000  # characters; a page with more is documentation that also has a viewer


def _detect(start: Start, reader: Reader) -> Detection | None:
    """Return the site for the description that the start page is or shows, if any."""
    if not (found := start.page and _find_description(start.page, reader)):
        return None
    url, evidence = found
    if not start.is_forced and _is_one_of_many(start, url, reader):
        return None
    # The root is the file, so that an ID leads straight to it. Where its URL could be taken for
    # a folder's, and so be asked for with a slash, the root says that it is not.
    is_plain = urls.is_local(url) or url.lower().endswith((*SUFFIXES, ".html", "/"))
    return Detection(url if is_plain else url + urls.PARTS, evidence, details={"file": url})


def _is_one_of_many(start: Start, url: str, reader: Reader) -> bool:
    """Return whether the viewer is only the front page of a local folder with other documents."""
    if not (start.url.endswith("/") and url.lower().endswith(SUFFIXES)):
        return False
    paths = folders.documents_in(reader, start.url)
    return url.startswith(start.url) and not all(p.lower().endswith(HTML) for p in paths)


def _description(site: Detection, reader: Reader) -> Description:
    """Load the site's description, which may refer to the files in its own folder."""
    url = site.details["file"]
    return load(url, reader.within(urls.folder(url)))


def _catalogue(site: Detection, reader: Reader) -> Catalogue:
    return openapi.catalogue_of([_description(site, reader)], site.root)


def _search_index(site: Detection, reader: Reader) -> SearchIndex:
    passages = openapi.passages_of([_description(site, reader)], site.root)
    return SearchIndex(passages, coverage="full")


def _download(site: Detection, path: str, reader: Reader) -> Download | None:
    # Any path that is no part is the location's own, as that of a viewer below the description.
    page = f"{site.root}/{path}".partition(f"{urls.PARTS}/")[2]
    return openapi.download_of(_description(site, reader), page)


def _find_description(page: Download, reader: Reader) -> tuple[str, str] | None:
    """Return the URL of the description that a file is, holds or shows, and the evidence.

    Raise `ProcessorInavailability` for a viewer whose description cannot be found.
    """
    url = page.url.partition("#")[0]
    if is_description(page):
        return url, "it is an OpenAPI description"
    if url.endswith(".js") and embedded_description(page.text):
        return url, "the script holds an OpenAPI description"
    if not (viewer := page.is_html and _viewer_on_page(page)):
        return None
    holder = f"{url}index.html" if urls.is_local(url) and url.endswith("/") else url
    names_description = viewer.addresses or viewer.is_embedded
    if not names_description and (script := _same_origin_file(viewer.initializer, url, reader)):
        viewer, holder = _viewer_in_script(script.text), script.url
    if settings := _same_origin_file(viewer.configuration, url, reader):
        viewer = _Viewer(_viewer_in_script(settings.text).addresses or viewer.addresses)
    if viewer.is_embedded:
        return holder, "the page holds an OpenAPI description"
    if viewer.configuration or not viewer.addresses:
        cause = "only its scripts can tell which"
        if viewer.configuration:
            cause = f"which one is set in {_resolve(url, viewer.configuration)}, which was not read"
        message = f"{url} shows an API description, but {cause}. {_ADVICE}"
        raise ProcessorInavailability(message, url, "needs-browser")
    shown = _first_description(viewer.addresses, url, reader)
    return shown, "the page shows this OpenAPI description"


def _same_origin_file(address: str, page: str, reader: Reader) -> Download | None:
    """Return a script or a file of settings that the page names, if it is on the page's server."""
    if not address or urls.origin(url := _resolve(page, address)) != urls.origin(page):
        return None
    return None if urls.is_local(url) and _is_hidden(url, page) else reader.get(url)


def _first_description(addresses: list[str], page: str, reader: Reader) -> str:
    """Return the URL of the first description that a viewer names, and warn of any others."""
    url, *others = (_resolve(page, address) for address in addresses)
    query = addresses[0].partition("?")[2]
    if urls.is_local(url) != urls.is_local(page) or (urls.is_local(url) and _is_hidden(url, page)):
        message = f"{page} shows {url}, which is not read on its word. Give that as the location."
        raise ProcessorInavailability(message, page)
    note = f" The page adds ?{query[:80]}, and docpeek sends no query." if query else ""
    download = reader.get(url)
    # A host that answers /docs and /docs/ alike may mean the address to start from either.
    if not (download and is_description(download)) and urls.is_remote(page):
        download = reader.get(urls.join(page.removesuffix("/"), addresses[0])) or download
    if not download or not is_description(download):
        problem = "is no OpenAPI 3 or Swagger 2 description" if download else "was not found"
        raise ProcessorInavailability(f"{page} shows {url}, which {problem}.{note} {_ADVICE}", page)
    if note:
        reader.warn("other-version", f"{url} may not be the description that {page} shows.{note}")
    if others := [other for other in dict.fromkeys(others) if other != url]:
        reader.warn(
            "several-sites",
            f"{page} offers more descriptions than {url}, and they were not searched: "
            f"{some_of(others)}. Give each as a location of its own.",
        )
    return download.url


def _resolve(page: str, address: str) -> str:
    """Return the URL of an address that a page names."""
    if not urls.is_local(page):
        return urls.join(page, address)
    # A saved page's own folder stands for the root of its server.
    url = urls.join(page, address if address.startswith("//") else address.lstrip("/"))
    return resolve_symlinks(url)


def _is_hidden(url: str, page: str) -> bool:
    """Return whether the way from the page to a local file has a name with a leading dot."""
    shared = next((folder for folder in urls.folders_above(page) if url.startswith(folder)), "")
    return "/." in f"/{url.removeprefix(shared)}"


class _Viewer(NamedTuple):
    """What a viewer's page or script says of its descriptions. Addresses are as written."""

    addresses: list[str]
    is_embedded: bool = False  # the page or the script holds the description itself
    initializer: str = ""  # the script that starts Swagger UI
    configuration: str = ""  # a file of settings that overrides the addresses


def _viewer_on_page(download: Download) -> _Viewer | None:
    """Return the viewer that a page is, if it is one.

    Only elements and scripts count. Code that a page merely quotes is text, and neither of those.
    """
    if not _HINT.search(download.body):
        return None
    page = tree.parse(download)
    named = [tree.attribute(page.css_first(tag), name) for tag, name in _ATTRIBUTES.items()]
    if not any(named) and page.css_first(_VIEWER_ELEMENTS) is None:
        return None
    scripts = [node.text() for node in page.css("script:not([src]):not([type*=json])")]
    viewer = _viewer_in_script("\n".join(script for script in scripts if re.search(_CALL, script)))
    sources = (tree.attribute(node, "src") for node in page.css("script[src]"))
    if page.css_first("#swagger-ui") is not None:
        viewer = viewer._replace(
            initializer=next(filter(re.compile(_INITIALIZER).search, sources), "")
        )
    settings = tree.attribute(page.css_first("script#api-reference"), "data-configuration")
    addresses = [*filter(None, named), *viewer.addresses, *_viewer_in_script(settings).addresses]
    if any("__redoc_state" in script for script in scripts) and viewer.is_embedded:
        return viewer  # Redoc's static build has the whole text too
    if (held := page.css_first("script#api-reference")) and embedded_description(held.html or ""):
        return _Viewer([], is_embedded=True)
    is_started = any(re.search(_CALL, script) for script in scripts) or viewer.initializer
    if (addresses or is_started) and _visible_text_length(page) <= _OWN_TEXT_MAX:
        return viewer._replace(addresses=addresses)
    return None


def _viewer_in_script(script: str) -> _Viewer:
    """Return what a script, or a file of settings, says of the descriptions to show."""
    if embedded_description(script):
        return _Viewer([], is_embedded=True)
    code = re.sub(_REQUEST, "", re.sub(r"(?m)^[ \t]*+//.*", "", script))
    configuration = re.search(rf"""\bconfigUrl["']?\s*:{_STRING}""", code)
    # Templates escape even slashes and hyphens.
    addresses = list(dict.fromkeys(map(unescape_js, re.findall(_URL, code))))
    return _Viewer(addresses, configuration=unescape_js(configuration[1]) if configuration else "")


def _visible_text_length(page: LexborHTMLParser) -> int:
    tree.remove(page, "script, style, noscript, template")
    return len(tree.words(page.body))


PROCESSOR = Processor(
    description="OpenAPI 3 and Swagger 2, as a file or behind Swagger UI, Redoc and the like",
    detect=_detect,
    catalogue=_catalogue,
    search_index=_search_index,
    download=_download,
    split=openapi.split,
    filters=("role", "domain"),
    order=95,
)
