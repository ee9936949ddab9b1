# MOVED
from docpeek_processors.toolkit.html.convert import PLACEHOLDER as PLACEHOLDER
from docpeek_processors.toolkit.html.convert import needs_browser as needs_browser
