"""Telling a page that fails from a site that does."""

import itertools
from collections.abc import Iterator

from docpeek.fetching import hosts, remote
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, SiteUnavailable
from docpeek.model.problems import Trait, has_trait
from docpeek.sites.site import Site
from docpeek.storage.schema import Provenance

_REFUSALS = ("rate-limited", "bot-challenge")
_REFUSALS_MAX = 2 * hosts.CONNECTIONS_MAX  # in a row; a CDN may go on serving the witness


def ask_again(site: Site, known: Provenance) -> Provenance:
    return remote.request(known["url"], known, site.context.fetcher, private=site.record.private)[0]


class Watch:
    """After a failure, it asks for a file that the site is known to serve."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._witness: Provenance = {"url": f"{urls.origin(site.root)}/robots.txt"}
        self._refusals: Iterator[int] = itertools.repeat(0)  # stopping now would gain nothing

    def note_answer(self, provenance: Provenance) -> None:
        self._refusals = itertools.count(1)
        if provenance.get("stamp"):
            self._witness = provenance

    def note_failure(self, error: DocpeekError) -> None:
        """Raises if it is no use going on."""
        outage = self._site.context.fetcher.outages.get(urls.origin(self._site.root))
        if outage or (has_trait(error.code, Trait.OUTAGE) and self._is_down(error)):
            cause = outage or error
            raise cause.reworded(f"{cause} What was read is kept: run the same command to resume.")

    def _is_down(self, error: DocpeekError) -> bool:
        if error.code in _REFUSALS and next(self._refusals) > _REFUSALS_MAX:
            return True
        try:
            ask_again(self._site, self._witness)
        except SiteUnavailable as failure:
            return has_trait(failure.code, Trait.OUTAGE)
        return False
