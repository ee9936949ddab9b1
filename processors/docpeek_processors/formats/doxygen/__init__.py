"""Doxygen."""

import dataclasses
import re

from docpeek.plugin import Ancestry, Detection, Download, Page, Processor, Reader, Start, Unit, urls
from docpeek_processors.formats.doxygen import lists
from docpeek_processors.formats.doxygen.markup import DIALECT
from docpeek_processors.toolkit import reference_pages
from docpeek_processors.toolkit.html import signs

_VERSION = r"""(?:content="|<!-- [\w ]{0,30})Doxygen (\d+\.\d+(?:\.\d+)?)"""
_ROOT = r"""(?:src|href)="((?:\.\./)*)(?:doxygen\.css|tabs\.css|dynsections\.js|jquery\.js)\""""
_LISTING = (
    r"(_source|-members)\.html$|(^|/)(dir_\w+|annotated|classes|hierarchy|inherits|files|modules"
    r"|topics|pages|namespaces|(functions|globals|namespacemembers)(_\w+)?|deprecated|todo"
    r"|doxygen_crawl|graph_legend)\.html$"
)
_BASE = r'class="inherit_header.{0,500}?<a class="el" href="([^"#]+)"'


def _detect(start: Start, reader: Reader) -> Detection | None:
    if not (version := signs.find(start, _VERSION)):
        return None
    is_recent = [int(part) for part in version.split(".")] >= [1, 9, 8]
    return Detection(
        signs.root(start, signs.find(start, _ROOT) or ""),
        f"the page says that Doxygen {version} generated it",
        (signs.find(start, r'id="projectname">(?:<a [^<>]*>)?([^<]*)') or "").strip(),
        (signs.find(start, r'id="projectnumber">([^<]*)') or "").strip(),
        {lists.GROUPS: "topics.html" if is_recent else "modules.html"},
        is_named=True,
    )


def _split(site: Detection, download: Download) -> Page | None:
    page = reference_pages.split(site, download, DIALECT)
    if not (page and page.units):
        return page
    if re.search(_LISTING, page.url):
        return reference_pages.as_listing(page)
    owner, *rest = page.units
    owner = owner._replace(anchor="")  # its ID is the same whichever list names the page
    if (role := lists.role_at(page.url)) in lists.COMPOUNDS:
        name = lists.without_arguments(owner.title).partition(" ")[0]
        owner = owner._replace(name=name, role=role, signature=owner.signature or f"{role} {name}")
        rest = [_as_member(name, unit) if unit.name else unit for unit in rest]
    bases = [urls.join(page.url, link) for link in dict.fromkeys(re.findall(_BASE, download.text))]
    page = dataclasses.replace(page, units=[owner, *rest])
    return reference_pages.with_members_apart(page, Ancestry(bases))


def _as_member(owner: str, unit: Unit) -> Unit:
    """Its signature may have no scope, or that of a base class."""
    short = re.sub(r"^(\w+(::|\.))+", "", unit.name)
    return unit._replace(name=f"{owner}{'.' if '.' in owner else '::'}{short}")


PROCESSOR = Processor(
    description="Doxygen, through its lists of classes and pages and its search index",
    detect=_detect,
    catalogue=lists.whole_catalogue,
    catalogue_for=lists.catalogue_for,
    search_index=lists.search_index,
    split=_split,
    order=52,
)
