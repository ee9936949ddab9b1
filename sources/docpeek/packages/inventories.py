"""Finding the objects.inv of a Sphinx site that does not keep it at its root.

The user's aliases and the intersphinx-registry package name such inventories.
"""

import json

from docpeek.model import urls
from docpeek.packages.versions import template_of
from docpeek.sites.context import Context
from docpeek.sites.locations import alias_inventories


def inventory_of_version(url: str, site: str, inventory: str) -> str:
    """Return the inventory of the edition at `url`, given that of the site's default edition.

    An inventory beside a site moves with it. One that is kept elsewhere is only the default's.
    """
    beside = url + inventory.removeprefix(site) if inventory.startswith(site) else ""
    return _in_same_version(url, inventory) or beside


def inventory_of_root(root: str, context: Context) -> str:
    """Return the separate inventory of the site with this root; empty if none is known.

    A content ID names only the root, to which the site's known address may have redirected.
    """
    from intersphinx_registry import registry_file

    url = f"{root}/"
    registered = [(site, at) for site, at in json.loads(registry_file.read_bytes()).values() if at]
    for site, inventory in [*alias_inventories(context), *registered]:
        if found := _in_same_version(url, inventory) or (url.startswith(site) and inventory):
            return found
    return ""


def _in_same_version(url: str, inventory: str) -> str:
    """Return where an inventory lies in the edition at `url`, if it lies in a sibling of that."""
    template = template_of(url, {})
    homes = (
        f for f in urls.folders_above(inventory) if template and template_of(f, {}) == template
    )
    return next((url + inventory.removeprefix(home) for home in homes), "")
