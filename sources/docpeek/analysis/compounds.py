# MOVED
from docpeek.analysis.features import with_split_name
from docpeek.analysis.words import split_names as split_names

with_words = with_split_name  # RENAMED
