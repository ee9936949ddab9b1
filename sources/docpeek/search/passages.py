# MOVED
from docpeek.search.excerpts import excerpt_for

passage_for = excerpt_for  # RENAMED
