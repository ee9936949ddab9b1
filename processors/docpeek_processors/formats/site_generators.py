"""The processors for Docusaurus, Starlight, VitePress and Hugo.

They differ only in how a site is detected. Each page tells its own markup, which is in
`known_dialects`, and its kind of search index.
"""

import dataclasses
import re
from dataclasses import dataclass

from docpeek.plugin import Detection, Processor, Reader, Start, urls
from docpeek_processors.toolkit import plain, search_indexes
from docpeek_processors.toolkit.html import signs, tree
from docpeek_processors.toolkit.plain import roots
from docpeek_processors.toolkit.plain.catalogues import sitemap_pages
from docpeek_processors.toolkit.search_indexes import KIND

_FOLDERS_UP = 3
_ORDER = 75  # so that an llms.txt or a folder's other documents are found before the probe runs


@dataclass(frozen=True)
class _Generator:
    """A site generator, with the signs that tell its pages and their site's top folder."""

    name: str  # as its `<meta name="generator">` has it
    file: str = ""  # a pattern for a file that each page loads, written from the site's top
    version: str = ""  # a pattern for the version that a page says it is of

    def processor(self, description: str) -> Processor:
        return plain.processor(
            description=description, order=_ORDER, detect=self._detect, probe=self._probe
        )

    def _detect(self, start: Start, reader: Reader) -> Detection | None:
        """Return the generator's site, unless its llms.txt would serve better."""
        site = self._site(start, reader)
        has_search_index = site and KIND in site.details
        if not site or start.is_forced or has_search_index:
            return site
        # Without a search index, an llms.txt says more, and its processor knows this markup too.
        root = f"{site.root.rstrip('/')}/"
        section = root + "".join(re.findall(r"^[^/]+/", start.url.removeprefix(root)))
        has_list = any(
            reader.index(f"{folder}llms.txt") for folder in dict.fromkeys([root, section])
        )
        return None if has_list else site

    def _probe(self, start: Start, reader: Reader) -> Detection | None:
        """Return the site for a folder without a page, or a page whose llms.txt was useless."""
        if start.page:
            return self._site(start, reader)
        folders = urls.folders_above(start.url)[1:][:_FOLDERS_UP]
        above = next(filter(None, (roots.page_at(folder, reader) for folder in folders)), None)
        if not (above and (whole := self._site(Start(above.url, above), reader))):
            return None
        site = dataclasses.replace(whole, root=start.url.rstrip("/"))
        return site if sitemap_pages(site, reader.within(site.root)).pages else None

    def _site(self, start: Start, reader: Reader) -> Detection | None:
        """Return the site that a page is in, or None if this generator did not write the page."""
        if not start.page or self.name not in (named := signs.generators(start)):
            return None
        evidence = f"the page's generator is {named}"
        version = self.version and signs.find(start, self.version)
        loaded = rf"""(?:src|href)=["']?([^"'\s<>]{{0,500}}?)({self.file})"""
        if self.file and (link := re.search(loaded, start.page.text)):
            top_link, asset = link.groups()
        elif (index := search_indexes.find_index(start)) and index.top_link is not None:
            top_link, asset = index.top_link, index.asset
        else:
            top_link = asset = ""
        if asset and (
            site := plain.site_from_asset(start, top_link, asset, evidence, reader, version or "")
        ):
            return site
        top = roots.root_from_links(start, tree.parse(start.page), reader)
        return plain.site_for_edition(start, top, "", evidence, version or "")


DOCUSAURUS = _Generator(
    "Docusaurus",
    file=r"assets/js/runtime~main\.[\w.]*js",
    version=r"""name=["']?docusaurus_version["']? content=["']?([^"'\s>]+)""",
).processor("Docusaurus sites, through a local search plug-in or the sitemap")

STARLIGHT = _Generator("Starlight", file=r"_astro/[\w.-]+\.(?:js|css)").processor(
    "Starlight sites, through Pagefind and the sitemap"
)

VITEPRESS = _Generator("VitePress", file=r"assets/app\.[\w-]+\.js").processor(
    "VitePress sites, through the local search index or the sidebar"
)

HUGO = _Generator("Hugo").processor("Hugo sites, through the theme's search index or the sitemap")
