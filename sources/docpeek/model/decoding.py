# MOVED
from docpeek.model.text import decode as decode
