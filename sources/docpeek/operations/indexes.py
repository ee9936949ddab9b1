# MOVED
from docpeek.operations.maintenance import index_site as index_site
from docpeek.operations.maintenance import indexed_sites as indexed_sites
from docpeek.operations.maintenance import locations_to_index as locations_to_index
from docpeek.operations.maintenance import remove_index as remove_index
