# MOVED
from docpeek.model.truncation import thin_links

thinned = thin_links  # RENAMED
