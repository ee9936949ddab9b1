# MOVED
from docpeek.search.retrievers import PAGES_MAX as PAGES_MAX
