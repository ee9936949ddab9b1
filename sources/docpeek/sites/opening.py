# MOVED
from docpeek.sites.locations import ResolvedLocation
from docpeek.sites.locations import alias_inventories as alias_inventories
from docpeek.sites.locations import open_address as open_address

Opened = ResolvedLocation  # RENAMED
