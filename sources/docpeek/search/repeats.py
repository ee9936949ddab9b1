# MOVED
from docpeek.search.ordering import without_duplicates

without_repeats = without_duplicates  # RENAMED
