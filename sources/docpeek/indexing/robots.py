"""Crawling as robots.txt allows."""

import threading
import time
from collections.abc import Callable

from docpeek.model import urls
from docpeek.model.errors import AccessDenied
from docpeek.sites.site import Site

_AGENT = "docpeek"
_DELAY_MAX = 30.0


def gatekeeper(site: Site) -> Callable[[str], None]:
    """A function that waits for a URL's turn, or refuses it, as robots.txt says."""
    if not urls.is_remote(site.root):
        return lambda url: None
    from protego import Protego

    download = site.context.reader().index(f"{urls.origin(site.root)}/robots.txt")
    robots = Protego.parse(download.text if download else "")
    delay, lock = min(robots.crawl_delay(_AGENT) or 0.0, _DELAY_MAX), threading.Lock()

    def admit(url: str) -> None:
        if not robots.can_fetch(url, _AGENT):
            raise AccessDenied(f"robots.txt does not allow {url} to be crawled.", url, "robots")
        if delay:
            with lock:
                site.context.query.check_cancelled()
                time.sleep(delay)

    return admit
