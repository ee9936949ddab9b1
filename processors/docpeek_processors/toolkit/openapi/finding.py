"""From a location to the description that it is, holds or names. No address is ever guessed."""

from docpeek.plugin import Download, ProcessorInavailability, Reader, some_of, urls
from docpeek_processors.toolkit.openapi.bundle import without_links
from docpeek_processors.toolkit.openapi.parsing import embedded_in, is_description
from docpeek_processors.toolkit.openapi.viewers import Viewer, viewer_in, viewer_on

_ADVICE = "Give the URL of the description itself, or a saved copy of it."


def find_description(page: Download, reader: Reader) -> tuple[str, str] | None:
    """Its file's URL, and the evidence."""
    url = page.url.partition("#")[0]
    if is_description(page):
        return url, "it is an OpenAPI description"
    if url.endswith(".js") and embedded_in(page.text):
        return url, "the script holds an OpenAPI description"
    if not (viewer := page.is_html and viewer_on(page)):
        return None
    holder = f"{url}index.html" if urls.is_local(url) and url.endswith("/") else url
    is_told = viewer.addresses or viewer.is_embedded
    if not is_told and (script := _own_file(viewer.initializer, url, reader)):
        viewer, holder = viewer_in(script.text), script.url
    if settings := _own_file(viewer.configuration, url, reader):
        viewer = Viewer(viewer_in(settings.text).addresses or viewer.addresses)
    if viewer.is_embedded:
        return holder, "the page holds an OpenAPI description"
    if viewer.configuration or not viewer.addresses:
        cause = "only its scripts can tell which"
        if viewer.configuration:
            cause = f"which one is set in {_target(url, viewer.configuration)}, which was not read"
        message = f"{url} shows an API description, but {cause}. {_ADVICE}"
        raise ProcessorInavailability(message, url, "needs-browser")
    return _named(viewer.addresses, url, reader), "the page shows this OpenAPI description"


def _own_file(address: str, page: str, reader: Reader) -> Download | None:
    """A script or settings that the page names, if they are on its own server."""
    if not address or urls.origin(url := _target(page, address)) != urls.origin(page):
        return None
    return None if urls.is_local(url) and _is_hidden(url, page) else reader.get(url)


def _named(addresses: list[str], page: str, reader: Reader) -> str:
    url, *others = (_target(page, address) for address in addresses)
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
        flaw = "is no OpenAPI 3 or Swagger 2 description" if download else "was not found"
        raise ProcessorInavailability(f"{page} shows {url}, which {flaw}.{note} {_ADVICE}", page)
    if note:
        reader.warn("other-version", f"{url} may not be the description that {page} shows.{note}")
    if others := [other for other in dict.fromkeys(others) if other != url]:
        reader.warn(
            "several-sites",
            f"{page} offers more descriptions than {url}, and they were not searched: "
            f"{some_of(others)}. Give each as a location of its own.",
        )
    return download.url


def _target(page: str, address: str) -> str:
    if not urls.is_local(page):
        return urls.join(page, address)
    # A saved page's own folder stands for the root of its server.
    url = urls.join(page, address if address.startswith("//") else address.lstrip("/"))
    return without_links(url)


def _is_hidden(url: str, page: str) -> bool:
    """Whether the way from the page to a local file leads through a name with a leading dot."""
    shared = next((folder for folder in urls.folders_above(page) if url.startswith(folder)), "")
    return "/." in f"/{url.removeprefix(shared)}"
