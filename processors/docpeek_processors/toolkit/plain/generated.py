"""Recognising the sites of one site generator."""

import dataclasses
import re
from dataclasses import dataclass

from docpeek.plugin import Detection, Processor, Reader, Start, urls
from docpeek_processors.toolkit import search_indexes
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.plain import roots, sites
from docpeek_processors.toolkit.plain.sitemaps import mapped_pages
from docpeek_processors.toolkit.search_indexes import KIND

_FOLDERS_UP = 3
_ORDER = 75  # so that an llms.txt or a folder's other documents are found before the probe runs


@dataclass(frozen=True)
class Generator:
    name: str  # as its `<meta name="generator">` has it
    file: str = ""  # a pattern for a file that each page loads, written from the site's top
    version: str = ""  # a pattern for the version that a page says it is of

    def processor(self, description: str) -> Processor:
        return sites.processor(description, _ORDER, detect=self._detect, probe=self._probe)

    def _detect(self, start: Start, reader: Reader) -> Detection | None:
        site = self._site(start, reader)
        if not site or start.is_forced or KIND in site.details:
            return site
        # Without a search index, an llms.txt says more, and its processor knows this markup too.
        root = f"{site.root.rstrip('/')}/"
        section = root + "".join(re.findall(r"^[^/]+/", start.url.removeprefix(root)))
        has_list = any(
            reader.index(f"{folder}llms.txt") for folder in dict.fromkeys([root, section])
        )
        return None if has_list else site

    def _probe(self, start: Start, reader: Reader) -> Detection | None:
        """For a folder with no page of its own, and a page whose llms.txt proved to be no use."""
        if start.page:
            return self._site(start, reader)
        folders = urls.folders_above(start.url)[1:][:_FOLDERS_UP]
        above = next(filter(None, (roots.page_at(folder, reader) for folder in folders)), None)
        if not (above and (whole := self._site(Start(above.url, above), reader))):
            return None
        site = dataclasses.replace(whole, root=start.url.rstrip("/"))
        return site if mapped_pages(site, reader.within(site.root)).pages else None

    def _site(self, start: Start, reader: Reader) -> Detection | None:
        if not start.page or self.name not in (named := signs.generators(start)):
            return None
        evidence = f"the page's generator is {named}"
        version = self.version and signs.find(start, self.version)
        loaded = rf"""(?:src|href)=["']?([^"'\s<>]{{0,500}}?)({self.file})"""
        if self.file and (link := re.search(loaded, start.page.text)):
            way, proof = link.groups()
        elif (index := search_indexes.announced(start)) and index.way is not None:
            way, proof = index.way, index.proof
        else:
            way = proof = ""
        if proof and (site := sites.site_at(start, way, proof, evidence, reader, version or "")):
            return site
        top = roots.root_by_links(start, tree.parse(start.page), reader)
        return sites.in_edition(start, top, "", evidence, version or "")
