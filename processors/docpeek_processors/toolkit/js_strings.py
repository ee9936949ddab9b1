# MOVED
from docpeek_processors.toolkit.data import unescape_js

unescaped = unescape_js  # RENAMED
