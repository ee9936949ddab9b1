"""Detects the site that a URL belongs to, and the processor that reads it."""

import dataclasses
import os
import re

from docpeek.fetching import files
from docpeek.fetching.reader import Reader
from docpeek.model import urls
from docpeek.model.entries import Detection, SiteRecord
from docpeek.model.errors import (
    DocpeekError,
    ProblemFlag,
    ProcessorInavailability,
    SiteUnavailable,
    has_flag,
)
from docpeek.model.text import one_line, some_of
from docpeek.sites.processor import Processor, Start
from docpeek.sites.registry import blame, plugins, processor_named

# A location that names one of these stands for the folder that holds it.
_INDEX_FILES = ("objects.inv", "searchindex.js", "sitemap.xml", "sitemap.xml.gz")
# A URL that surely names a file, such as `guide/intro.html`, and so needs no final slash
_FILE_NAME = r"(?i).*\.(x?html?|mdx?|markdown|rst|ipynb|txt|php|aspx?|json|ya?ml|xml|pdf)"


def detect(url: str, forced: str | None, reader: Reader, inventory: str = "") -> SiteRecord:
    """Return the record of the site at a URL, or raise if no processor recognises one.

    `forced` names the only processor to try. `inventory` is the URL of the site's `objects.inv`,
    if the user says that it lies elsewhere.
    """
    candidates = {forced: processor_named(forced)} if forced else _working_processors(reader)
    start, refusal = _fetch_start(url, reader)
    if start.page and urls.is_remote(start.url):
        reader.private = start.page.private
    warnings = reader.provenance.warnings
    earlier = len(warnings)
    start = start._replace(inventory=inventory, is_forced=bool(forced))
    if not (found := _recognise(start, candidates, reader)):
        raise refusal or _unrecognised(url, start, forced)
    # That a probe for some other format was refused says nothing about this site.
    warnings[earlier:] = [
        w for w in warnings[earlier:] if not has_flag(w.code, ProblemFlag.MAYBE_ABSENT)
    ]
    name, detection = found
    root = urls.canonical(detection.root).rstrip("/")
    if urls.is_local(root) != urls.is_local(url):
        raise _unrecognised(url, start, forced)
    detection = dataclasses.replace(
        detection,
        root=root,
        project=one_line(detection.project),
        version=one_line(detection.version),
        details={**detection.details, **({"inventory": inventory} if inventory else {})},
    )
    return SiteRecord(
        name,
        detection,
        private=reader.private and reader.saw_private,
        start=(start.page and urls.relative(root, start.page.url)) or "",
        has_shortcut=bool(candidates[name].shortcut),
        has_catalogue_for=bool(candidates[name].catalogue_for),
        has_pages_for=bool(candidates[name].pages_for),
        has_page_list=bool(candidates[name].page_list) and urls.is_local(root),
        language=start.language,
    )


def _working_processors(reader: Reader) -> dict[str, Processor]:
    """Return the processors that could be loaded, by name, and warn of the others."""
    reader.provenance.warnings.extend(plugin.problem for plugin in plugins() if plugin.problem)
    return {plugin.name: plugin.value for plugin in plugins() if plugin.value}


def _fetch_start(url: str, reader: Reader) -> tuple[Start, DocpeekError | None]:
    """Return the start page, and the server's refusal if that is why there is no page."""
    url = (file := urls.file_of(url)) or url
    if urls.is_local(url) and not os.path.exists(urls.to_path(url)) and not reader.get(url):
        raise SiteUnavailable(
            f"{urls.to_path(url)} does not exist. Check the path; a URL starts with https://.",
            url,
            "not-found",
        )
    if url.endswith(tuple(f"/{name}" for name in _INDEX_FILES)):
        url = urls.folder(url)
    is_unambiguous = url.endswith("/") or urls.is_local(url) or re.fullmatch(_FILE_NAME, url)
    # A root is tried with its slash first, which spares the redirect that most servers make.
    spellings = [url] if is_unambiguous else [url, f"{url}/"] if file else [f"{url}/", url]
    refusal = None
    for spelling in spellings:
        try:
            if page := reader.page(spelling):
                final = page.url.partition("#")[0]
                is_above = spelling in urls.folders_above(final)[1:]
                return Start(final, page, redirected_from=spelling if is_above else ""), None
        except SiteUnavailable as error:
            if not has_flag(error.code, ProblemFlag.MAYBE_ABSENT):
                raise
            reader.note_absent(spelling, refused=True)
            refusal = error  # a folder that may not be listed can still hold an inventory
    return Start(spellings[0], None), refusal


def _recognise(
    start: Start, candidates: dict[str, Processor], reader: Reader
) -> tuple[str, Detection] | None:
    """Return the name and the detection of the first processor that recognises the site.

    Every `detect` is tried before any `probe`, since probes make requests. A processor that
    crashes costs a warning, unless it is the only candidate.
    """
    detectors = [(name, p.detect) for name, p in candidates.items() if start.page]
    can_probe = start.page or start.url.endswith("/")
    probes = [(name, p.probe) for name, p in candidates.items() if can_probe]
    for name, recognise in detectors + probes:
        try:
            with blame(name, start.url):
                if recognise and (detection := recognise(start, reader)):
                    return name, detection
        except ProcessorInavailability as error:
            if error.code != "processor-failed" or len(candidates) == 1:
                raise
            reader.skip(error)
    return None


def _unrecognised(url: str, start: Start, forced: str | None) -> DocpeekError:
    """Return the error that says what was found at the URL in place of documentation."""
    if not start.page and urls.is_remote(url):
        return SiteUnavailable(
            f"{url} was not found (HTTP 404). Check the address, or give the site's front page.",
            url,
            "not-found",
        )
    if forced:
        message = f"The {forced} processor finds no site at {url}. Leave the processor out."
        return ProcessorInavailability(message, url)
    found = f"is a file of type {start.page.media_type}" if start.page else "holds no pages"
    if not start.page and urls.is_local(url) and (held := files.walk(url).files):
        found += f", only {some_of(held, 3)}"
    elif start.page and not start.page.body.strip():
        found = "is empty"
    elif start.page and start.page.is_html:
        found = "is a page with next to no text or links"
    return ProcessorInavailability(
        f"{url} is not documentation that docpeek can read: it {found}. "
        "Give a site's front page, an OpenAPI description, or a folder of Markdown, "
        "reStructuredText, notebooks, plain text or HTML; an image or a download is read by the "
        "ID under its document's assets.",
        url,
    )
