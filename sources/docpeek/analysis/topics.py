# MOVED
from docpeek.analysis.categories import is_history as is_history
