"""Carrying an index to another machine."""

import contextlib
import dataclasses
import io
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from docpeek.fetching import files
from docpeek.indexing.draft import open_replacement
from docpeek.indexing.exporting import Export, is_within, subject_of
from docpeek.indexing.importing import Arrival, fill_index
from docpeek.indexing.other_names import holder_of, may_stand_for, other_names
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.secrets import REMOVED, own_secrets
from docpeek.indexing.workers import Workers
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest
from docpeek.model.problems import Problem
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location
from docpeek.settings.rewriting import check_writable, rewrite
from docpeek.sites.context import Context
from docpeek.sites.indexed import IndexedSite, outranks_import
from docpeek.sites.locations import PROJECT, Address, address_of
from docpeek.sites.opening import Opened, open_address
from docpeek.sites.registry import plugins
from docpeek.storage import export_file, export_records, paths
from docpeek.storage.export_file import BadExport
from docpeek.storage.index_file import IndexFile
from docpeek.storage.schema import Facts


class Carried(NamedTuple):
    root: str
    locations: list[str]  # those that it answers for
    facts: Facts
    warnings: tuple[Problem, ...]


def exportable_root(location: str, processor: str | None, *, semantic: bool) -> str | None:
    """That of the location's index, if it has one that will do. No request is made."""
    if location == PROJECT:
        raise InvalidRequest("A file holds one index. Export each of the project's by its name.")
    with contextlib.suppress(DocpeekError), new_query(offline=True) as context:
        site = open_location(location, context, processor).site
        # Offline, a name whose site has no index falls back to its package.
        is_meant = all(warning.code != "installed-fallback" for warning in context.query.warnings)
        if isinstance(site, IndexedSite) and is_meant and (site.index.facts.model or not semantic):
            return site.root
    return None


def check_destination(file: Path, *, replace: bool) -> None:
    """Refuse at once a file that no export could overwrite."""
    check_writable(file)
    if os.path.exists(file) and not replace:
        with _reading(file) as stream:
            _check_is_earlier_export(file, stream, None)


def _check_is_earlier_export(file: Path, old: BinaryIO, new: export_records.Site | None) -> None:
    """Refuse a file unless it is empty or an export: of the same subject, once that is known."""
    if not old.read(1):
        return
    with contextlib.suppress(DocpeekError):
        _, site = _site_in(old, file)
        if new is None or subject_of(site) == subject_of(new):
            return
    raise DocpeekError(
        f"{file} exists, and is no export of this location. Choose another name, or add --replace.",
        str(file),
        "already-exists",
    )


def export_index(
    location: str, root: str, file: Path, progress: Progress, *, replace: bool
) -> Carried:
    path = paths.index_path(root)
    with new_query(offline=True, is_crawl=True) as context:
        stamp, index = files.stamp(urls.from_path(path)), IndexFile(path, root)
        opened = _opened_offline(lambda: open_location(location, context))
        part = _part_asked_for(location, opened, index, context)
        locations = other_names(root, opened.given if opened else "")
        if part:
            locations = [f"{root}/{part}"] if urls.is_remote(root) else []
        with export_file.explaining(f"The index of {root}"):
            export = Export(index, part, locations, own_secrets(root, context.fetcher.credentials))
            packed = export_file.pack(export.records(progress))
        export_file.check_whole(packed, f"The export of {root}")
        if files.stamp(urls.from_path(path)) != stamp:
            raise DocpeekError(f"{root} was indexed again meanwhile. Export it again.", root)
    # Opening the location may warn of the cache or of a folder's changes, which are not exported.
    message = f"{root} holds credentials. The export has {REMOVED} in their place."
    warnings = (Problem("removed-credential", message, root),) * export.had_secret

    def overwrite(old: bytes) -> bytes:
        if not replace:
            _check_is_earlier_export(file, io.BytesIO(old), export.site)
        return packed.getvalue()

    rewrite(file, overwrite)
    facts = index.facts
    if part:
        facts = dataclasses.replace(facts, pages=export.site.page_count, units=export.units)
    return Carried(
        f"{root}/{part}".rstrip("/"), locations, facts, context.settings.warnings + warnings
    )


def _opened_offline(open_it: Callable[[], Opened]) -> Opened | None:
    with contextlib.suppress(DocpeekError):
        return open_it()
    return None


def _part_asked_for(
    location: str, opened: Opened | None, index: IndexFile, context: Context
) -> str:
    """Return the page or the folder that a location names below the root; "" for the whole."""
    root, place = index.record.detection.root, opened.place if opened else ""
    address = address_of(location, context)
    if opened and not address and (address := _address_of_alias(opened, context)):
        place = getattr(_opened_offline(lambda: open_address(address, context)), "place", "")
    path = place.partition("#")[0]
    asked = address.url if address else f"{root}/{path}"
    inside = urls.relative(root, asked)
    if inside is None:
        # A front door leads to any page, but /latest/guide leads to /1.0/guide.
        name = re.sub(r"\.html?$", "", urls.page_key(asked).rpartition("/")[2])
        inside = path if opened and name in re.split(r"/|\.html?$", path) else ""
    # On the web, index.html is how its folder is spelt. On a disk it is one file.
    part = inside.rstrip("/") if urls.is_local(asked) else urls.page_key(inside)
    if part and address and address.anchor and "=" not in address.anchor:
        raise InvalidRequest("An export holds whole pages. Leave out the location's #anchor.")
    keys = index.page_keys()
    for each in (part, *filter(None, [urls.page_key(path)])):
        if any(is_within(key, each) for key in keys):
            return each
    if asked in index.facts.sources:  # such as an inventory, which stands for its site
        return ""
    raise InvalidRequest(
        f"The index of {root} has no page at or below {asked}. "
        f"To export the whole site, give {root} as the location."
    )


def _address_of_alias(opened: Opened, context: Context) -> Address | None:
    """Return the address of the alias that opened a site, if one did."""
    for alias in context.settings.aliases.values():
        with contextlib.suppress(DocpeekError):
            address = address_of(alias.location, context, alias.folder)
            if address and opened.given.startswith(f"{address.url}@"):
                return address
    return None


def import_index(file: Path, location: str | None, progress: Progress, *, replace: bool) -> Carried:
    with new_query(offline=True, is_crawl=True) as context, _reading(file) as stream:
        lines, site = _site_in(stream, file)
        _check_processor(site.processor, file)
        named = location and _named(location, site, context)
        root = _root_for(site, named, file)
        claimed = list(dict.fromkeys([root, named or root]))

        def check_places() -> None:
            for place in () if replace else claimed:
                _check_is_free(place, file)

        check_places()
        offered = _free_locations(site, root, context)
        arrival = Arrival(str(file), site, root, named == root)
        with (
            contextlib.closing(Workers()) as workers,
            open_replacement(paths.index_path(root), root, check_places) as database,
        ):
            facts = fill_index(database, arrival, lines, workers, context, progress)
        unused = [each for each in claimed if outranks_import(each, context)]
    if named and named != root and paths.has_files(named):  # its own index would go before a link
        paths.forget(named)
    locations = list(dict.fromkeys([*claimed[1:], *offered]))
    for each in locations:
        paths.remember_location(each, root)
    answered = [each for each in (root, *locations) if each not in unused]
    return Carried(root, answered, facts, context.query.warnings)


def _site_in(stream: BinaryIO, file: Path) -> tuple[Iterator[bytes], export_records.Site]:
    """Check that an export is whole, and return the records after its site, and that site."""
    export_file.check_whole(stream, str(file))
    lines = export_file.lines_of(stream, str(file))
    return lines, export_file.parse(export_records.Site, next(lines, b""), str(file))


@contextlib.contextmanager
def _reading(file: Path) -> Iterator[BinaryIO]:
    if not os.path.isfile(file):  # a pipe could not be read twice
        raise DocpeekError(f"{file} is not a file. Check the path.", str(file), "not-found")
    try:
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise DocpeekError(
            f"{file} cannot be read: {error.strerror}. Check its permissions.", str(file), "refused"
        ) from error


def _check_processor(name: str, file: Path) -> None:
    if not any(plugin.name == name and plugin.processor for plugin in plugins()):
        raise BadExport(
            f"{file} was made with the processor {name!r}, which is not installed here. "
            "Install its plug-in, or upgrade docpeek.",
            str(file),
        )


def _named(location: str, site: export_records.Site, context: Context) -> str:
    if address := address_of(location, context):
        return address.url.rstrip("/")
    if location != site.root:
        raise InvalidRequest(
            f"An import goes to a URL or a path, and {location!r} is a name. Leave it out, and if "
            f"the name does not find the index, run: docpeek source add {location} URL"
        )
    return location


def _root_for(site: export_records.Site, named: str | None, file: Path) -> str:
    if not urls.is_local(site.root):
        return site.root
    if not named:
        raise InvalidRequest(
            f"{file} holds the index of a local folder or file, and may not choose its place on "
            f"this machine. Name one, which need not exist: docpeek index ./docs --import FILE"
        )
    return named


def _check_is_free(location: str, file: Path) -> None:
    if holder := holder_of(location):
        fact = "is indexed already" if holder == location else f"has the index of {holder}"
        raise DocpeekError(
            f"{file} would answer for {location}, which {fact}. Nothing was changed. "
            "Add --replace to let the file answer instead.",
            location,
            "already-exists",
        )


def _free_locations(site: export_records.Site, root: str, context: Context) -> list[str]:
    """The user cannot know of these beforehand, so not even --replace lets them take a place."""
    free = []
    for location in (each for each in site.locations if may_stand_for(each, site.root)):
        if (holder := holder_of(location)) in (None, root):
            free.append(location)
        else:
            message = f"{shown(location)} still stands for the index of {holder}, not for {root}."
            context.query.warn(Problem("already-exists", message, location))
    return free


def shown(location: str) -> str:
    """A name's key ends in its version, of which there may be none."""
    return location.removesuffix("@")
