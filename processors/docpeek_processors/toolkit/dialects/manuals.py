# MOVED
from docpeek_processors.toolkit.html.known_dialects import plain_with as plain_with
