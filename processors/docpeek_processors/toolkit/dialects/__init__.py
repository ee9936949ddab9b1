# MOVED
from docpeek_processors.toolkit.html.known_dialects import dialect_of as dialect_of
