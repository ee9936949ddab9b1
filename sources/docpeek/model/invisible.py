# MOVED
from docpeek.model.text import strip_invisible

as_seen = strip_invisible  # RENAMED
