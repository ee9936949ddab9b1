"""The operations that export an index to a file, and import that file on another machine.

They decide which pages an export holds, and which locations an import answers for. The records
themselves are written and read by `docpeek.indexing`.
"""

import contextlib
import dataclasses
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from docpeek.fetching import files
from docpeek.indexing.draft import open_replacement
from docpeek.indexing.exporting import Export, exported_location, is_within
from docpeek.indexing.importing import ImportPlan, fill_index
from docpeek.indexing.refreshing import Progress
from docpeek.indexing.secrets import own_secrets
from docpeek.indexing.url_secrets import REMOVED
from docpeek.model import urls
from docpeek.model.errors import DocpeekError, InvalidRequest, Problem
from docpeek.model.workers import Workers
from docpeek.operations.runtime import new_query
from docpeek.operations.targets import open_location
from docpeek.packages.ecosystems import normalized
from docpeek.settings.rewriting import check_writable, rewrite
from docpeek.sites.context import Context
from docpeek.sites.indexed import IndexedSite, overrides_import
from docpeek.sites.locations import PROJECT, Address, ResolvedLocation, address_of, open_address
from docpeek.sites.registry import plugins
from docpeek.storage import export_format, paths
from docpeek.storage.export_format import BadExport
from docpeek.storage.index_file import IndexFile
from docpeek.storage.schema import Facts


class TransferReport(NamedTuple):
    """What an export or an import has done."""

    root: str
    locations: list[str]  # that an import answers for, as a user writes them
    facts: Facts
    warnings: tuple[Problem, ...]


def exportable_root(location: str, processor: str | None, *, semantic: bool) -> str | None:
    """Return the root of the location's index, or None if one has to be built first.

    An index without vectors will not do if `semantic` is set. No request is made.
    """
    if location == PROJECT:
        raise InvalidRequest("A file holds one index. Export each of the project's by its name.")
    with contextlib.suppress(DocpeekError), new_query(processor=processor, offline=True) as context:
        site = open_location(location, context).site
        # Offline, a name whose site has no index falls back to its package.
        is_meant = all(warning.code != "installed-fallback" for warning in context.query.warnings)
        if isinstance(site, IndexedSite) and is_meant and (site.index.facts.model or not semantic):
            return site.root
    return None


def check_destination(file: Path, *, replace: bool) -> None:
    """Raise if no export could be written to the file. Call it before the long work."""
    check_writable(file)
    if os.path.exists(file) and not replace:
        with _reading(file) as stream:
            _check_is_earlier_export(file, stream, None)


def _check_is_earlier_export(file: Path, old: BinaryIO, new: export_format.Site | None) -> None:
    """Raise unless a file is empty or an export, and of the same site as `new` if that is given."""
    if not old.read(1):
        return
    with contextlib.suppress(DocpeekError):
        _, site = _read_header(old, file)
        if new is None or exported_location(site) == exported_location(new):
            return
    raise DocpeekError(
        f"{file} exists, and is no export of this location. Choose another name, or add --replace.",
        str(file),
        "already-exists",
    )


def export_index(
    location: str, root: str, file: Path, progress: Progress, *, replace: bool
) -> TransferReport:
    """Write the index at `root` to a file: all of it, or the page or folder that `location` names.

    Without `replace`, only an earlier export of the same location is overwritten.
    """
    path = paths.index_path(root)
    with new_query(offline=True, is_crawl=True) as context:
        fingerprint, index = files.fingerprint(urls.from_path(path)), IndexFile(path, root)
        resolved = None
        with contextlib.suppress(DocpeekError):  # offline, a location may lead nowhere
            resolved = open_location(location, context)
        part = _part_asked_for(location, resolved, index, context)
        locations = _linked_locations(root, resolved.given if resolved else "")
        if part:
            locations = [f"{root}/{part}"] if urls.is_remote(root) else []
        with export_format.reporting_damage(f"The index of {root}"):
            export = Export(index, part, locations, own_secrets(root, context.fetcher.credentials))
            packed = export_format.pack(export.records(progress))
        export_format.check_file(packed, f"The export of {root}")
        if files.fingerprint(urls.from_path(path)) != fingerprint:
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
    return TransferReport(
        f"{root}/{part}".rstrip("/"), [], facts, context.settings.warnings + warnings
    )


def _part_asked_for(
    location: str, resolved: ResolvedLocation | None, index: IndexFile, context: Context
) -> str:
    """Return the page or the folder that a location names below the root, or "" for the whole.

    `resolved` is what the location opened, if it could be opened offline.
    """
    root, place = index.record.detection.root, resolved.place if resolved else ""
    address = address_of(location, context)
    if resolved and not address and (address := _address_of_alias(resolved, context)):
        place = ""
        with contextlib.suppress(DocpeekError):
            place = open_address(address, context).place
    path = place.partition("#")[0]
    asked = address.url if address else f"{root}/{path}"
    inside = urls.relative(root, asked)
    if inside is None:
        # The location redirected into the site. It names a page only if that page has its name,
        # as when /latest/guide leads to /1.0/guide. A front page may lead to any page.
        name = re.sub(r"\.html?$", "", urls.page_key(asked).rpartition("/")[2])
        inside = path if resolved and name in re.split(r"/|\.html?$", path) else ""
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


def _address_of_alias(resolved: ResolvedLocation, context: Context) -> Address | None:
    """Return the address of the alias that led to a site, if one did."""
    for alias in context.settings.aliases.values():
        with contextlib.suppress(DocpeekError):
            address = address_of(alias.location, context, alias.folder)
            if address and resolved.given.startswith(f"{address.url}@"):
                return address
    return None


def import_index(
    file: Path, location: str | None, progress: Progress, *, replace: bool
) -> TransferReport:
    """Make an index from an exported file.

    `location` is a further URL or path that it is to answer for, and is required for the export of
    a folder. `replace` lets it take the place of an index that is there.
    """
    with new_query(offline=True, is_crawl=True) as context, _reading(file) as stream:
        lines, site = _read_header(stream, file)
        _check_processor(site.processor, file)
        destination = location and _given_destination(location, site, context)
        root = _root_for(site, destination, file)
        claimed = list(dict.fromkeys([root, destination or root]))

        def check_places() -> None:
            for place in () if replace else claimed:
                _check_is_free(place, file)

        check_places()
        offered = _free_locations(site, root, context)
        plan = ImportPlan(str(file), site, root, destination == root)
        with (
            contextlib.closing(Workers()) as workers,
            open_replacement(paths.index_path(root), root, check_places) as database,
        ):
            facts = fill_index(database, plan, lines, workers, context, progress)
        unused = [each for each in claimed if overrides_import(each, context)]
    # An index at the destination itself would be found before the link to the import.
    if destination and destination != root and paths.has_files(destination):
        paths.forget(destination)
    locations = list(dict.fromkeys([*claimed[1:], *offered]))
    for each in locations:
        paths.remember_location(each, root)
    answered = [each.removesuffix("@") for each in (root, *locations) if each not in unused]
    return TransferReport(root, answered, facts, context.query.warnings)


def _read_header(stream: BinaryIO, file: Path) -> tuple[Iterator[bytes], export_format.Site]:
    """Check that an export is whole. Return its remaining lines, and its first record: the site."""
    export_format.check_file(stream, str(file))
    lines = export_format.record_lines(stream, str(file))
    return lines, export_format.parse(export_format.Site, next(lines, b""), str(file))


@contextlib.contextmanager
def _reading(file: Path) -> Iterator[BinaryIO]:
    """Open a regular file, and turn any failure to read it into a `DocpeekError`."""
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
    """Raise if the processor that an export was made with is not installed."""
    if not any(plugin.name == name and plugin.value for plugin in plugins()):
        raise BadExport(
            f"{file} was made with the processor {name!r}, which is not installed here. "
            "Install its plug-in, or upgrade docpeek.",
            str(file),
        )


def _given_destination(location: str, site: export_format.Site, context: Context) -> str:
    """Return the location that the user gave for an import as a URL, or as the package's root."""
    if address := address_of(location, context):
        return address.url.rstrip("/")
    if location != site.root:
        raise InvalidRequest(
            f"An import goes to a URL or a path, and {location!r} is a name. Leave it out, and if "
            f"the name does not find the index, run: docpeek source add {location} URL"
        )
    return location


def _root_for(site: export_format.Site, destination: str | None, file: Path) -> str:
    """Return the root of an import: the exported one, or the user's destination for a folder."""
    if not urls.is_local(site.root):
        return site.root
    if not destination:
        raise InvalidRequest(
            f"{file} holds the index of a local folder or file, and may not choose its place on "
            f"this machine. Name one, which need not exist: docpeek index ./docs --import FILE"
        )
    return destination


def _check_is_free(location: str, file: Path) -> None:
    """Raise if an index already answers for the location."""
    if holder := _index_answering_for(location):
        fact = "is indexed already" if holder == location else f"has the index of {holder}"
        raise DocpeekError(
            f"{file} would answer for {location}, which {fact}. Nothing was changed. "
            "Add --replace to let the file answer instead.",
            location,
            "already-exists",
        )


def _free_locations(site: export_format.Site, root: str, context: Context) -> list[str]:
    """Return the further locations that an export offers, without those of other indexes.

    The user cannot know of these beforehand, so not even --replace lets them take a place.
    """
    free = []
    for location in (each for each in site.locations if _may_stand_for(each, site.root)):
        if (holder := _index_answering_for(location)) in (None, root):
            free.append(location)
        else:
            shown = location.removesuffix("@")
            message = f"{shown} still stands for the index of {holder}, not for {root}."
            context.query.warn(Problem("already-exists", message, location))
    return free


def _linked_locations(root: str, given: str) -> list[str]:
    """Return the other locations that stand for an index here, to be offered with its export."""
    if urls.is_package(root):
        package, _, version = root.rpartition("@")
        canonical = _canonical_package(root)
        names = [given, f"{canonical}@{version}", f"{package}@", f"{canonical}@"]
    else:  # links are stored under a digest of their location, so each likely one is tried
        above = [folder.rstrip("/") for folder in urls.folders_above(root)]
        likely = [given, urls.file_of(root) or root, *above[-8:]]
        names = [name for name in likely if paths.linked_root(name) == root]
    return [
        name
        for name in dict.fromkeys(names)
        if export_format.is_address(name) and _may_stand_for(name, root)
    ]


def _may_stand_for(location: str, root: str) -> bool:
    """Return whether an export's own word is enough to let a location stand for its root.

    It is only for an address on the root's own host, or for another spelling of its own package.
    """
    if location == root or urls.is_local(root):
        return False
    if urls.is_remote(root):
        return urls.origin(location) == urls.origin(root)
    return _canonical_package(location) == _canonical_package(root)


def _index_answering_for(location: str) -> str | None:
    """Return the root of the index that answers for a location, or for a site around it."""
    if paths.has_files(location):
        return location
    return next((root for root, _ in paths.indexed_roots(location)), None)


def _canonical_package(location: str) -> str:
    """Return a package's location without its `@version`, and in its normal spelling."""
    return normalized(location.rpartition("@")[0])
