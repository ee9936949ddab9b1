# MOVED
from docpeek.model.layout import unit_text

text_of = unit_text  # RENAMED
