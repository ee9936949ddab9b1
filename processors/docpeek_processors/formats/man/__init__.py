"""Manual pages in the man and mdoc macros: on the manual path, in a folder, or as one file."""

import json

from docpeek.plugin import Detection, Download, Page, Processor, Reader, Start, markdown, urls
from docpeek.plugin.apis import Span
from docpeek_processors.formats.man import names
from docpeek_processors.formats.man.manual import Manual
from docpeek_processors.formats.man.pages import Roff, page_of
from docpeek_processors.toolkit.manual_files import is_page, page_file, version_of

_MEDIA_TYPE = "application/json"


def detect(start: Start, reader: Reader) -> Detection | None:
    """Recognise a page's file. A compressed one is taken at its name, so that damage is told."""
    page = page_file(urls.to_path(start.url).name) if urls.is_local(start.url) else None
    if not (page and start.page):
        return None
    is_packed = not start.url.endswith(page.section) and urls.to_path(start.url).exists()
    if not (is_packed or is_page(start.page.text)):
        return None
    site = Detection(urls.folder(start.url).rstrip("/"), "", details={"page": page.path})
    found = Manual(site, reader.within(site.root)).read(page)
    version = version_of(found[1].text) if found else ""
    return Detection(site.root, "it is a manual page", page.name, version, site.details)


def probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a folder of pages, or of folders such as `man1`."""
    if start.page or not urls.is_local(start.url):
        return None
    site = Detection(start.url.rstrip("/"), "it holds manual pages")
    manual = Manual(site, reader.within(site.root))
    return site if next(manual.read_each(manual.pages(), warns=False), None) else None


def download(site: Detection, path: str, reader: Reader) -> Download | None:
    manual = Manual(site, reader)
    if not ((page := manual.page_at(path)) and (found := manual.read(page))):
        return None
    page, roff = found
    cited = {f"{e.name}.{e.section}": f"{site.root}/{names.url_of(e)}" for e in manual.cited(roff)}
    body = json.dumps(roff._replace(references=cited)).encode()
    return Download(f"{site.root}/{names.url_of(page)}", body, _MEDIA_TYPE)


def split(site: Detection, download: Download) -> Page:
    return page_of(Roff(*json.loads(download.body)), download.url)


def source(site: Detection, span: Span, reader: Reader) -> list[str]:
    lines = (
        Manual(site, reader).text_of(span.file).split("\n")[span.first_line - 1 : span.last_line]
    )
    return markdown.code_block("\n".join(lines), "roff") if any(lines) else []


PROCESSOR = Processor(
    description="Unix manual pages, in the man or mdoc macros",
    detect=detect,
    probe=probe,
    catalogue=names.catalogue,
    page_list=names.page_list,
    shortcut=names.shortcut,
    doubt=names.doubt,
    download=download,
    split=split,
    source=source,
    order=80,
)
