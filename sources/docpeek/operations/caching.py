# MOVED
from docpeek.operations.maintenance import cached_sites as cached_sites
from docpeek.operations.maintenance import clear_cache as clear_cache
