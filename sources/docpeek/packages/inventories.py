"""The inventories that an alias or the registry names, for sites that keep theirs elsewhere."""

from docpeek.model import urls
from docpeek.packages.python.registry import registered_inventories
from docpeek.packages.versions import template_of
from docpeek.sites.context import Context
from docpeek.sites.opening import alias_inventories


def inventory_of_version(url: str, site: str, inventory: str) -> str:
    """An inventory beside a site moves with it; one kept elsewhere is of the default version."""
    beside = url + inventory.removeprefix(site) if inventory.startswith(site) else ""
    return _in_same_version(url, inventory) or beside


def inventory_of_root(root: str, context: Context) -> str:
    """A content ID names only the root, to which the named site may have redirected."""
    url = f"{root}/"
    for site, inventory in [*alias_inventories(context), *registered_inventories()]:
        if found := _in_same_version(url, inventory) or (url.startswith(site) and inventory):
            return found
    return ""


def _in_same_version(url: str, inventory: str) -> str:
    template = template_of(url, {})
    homes = (
        f for f in urls.folders_above(inventory) if template and template_of(f, {}) == template
    )
    return next((url + inventory.removeprefix(home) for home in homes), "")
