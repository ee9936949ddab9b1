"""What an imported index may answer for, and whose place it would take."""

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.storage import paths
from docpeek.storage.export_records import is_address


def other_names(root: str, given: str) -> list[str]:
    """The locations that stand for an index here, to be offered with it."""
    if urls.is_package(root):
        package, _, version = root.rpartition("@")
        names = [given, f"{_plain(package)}@{version}", f"{package}@", f"{_plain(package)}@"]
    else:  # links are filed by digest, so only the likely ones can be found
        above = [folder.rstrip("/") for folder in urls.folders_above(root)]
        likely = [given, urls.file_of(root) or root, *above[-8:]]
        names = [name for name in likely if paths.linked_root(name) == root]
    return [name for name in dict.fromkeys(names) if is_address(name) and may_stand_for(name, root)]


def may_stand_for(location: str, root: str) -> bool:
    """On a file's word alone: only an address on the root's own host, or its own package."""
    if location == root or urls.is_local(root):
        return False
    if urls.is_remote(root):
        return urls.origin(location) == urls.origin(root)
    return _plain(location.rpartition("@")[0]) == _plain(root.rpartition("@")[0])


def holder_of(location: str) -> str | None:
    """The root of the index that answers for a location now, or for a site around it."""
    if paths.has_files(location):
        return location
    return next((root for root, _ in paths.indexed_roots(location)), None)


def _plain(package: str) -> str:
    """Python's names have many spellings, and npm's only one."""
    return package if package.startswith(urls.NPM) else canonicalize_name(package)
