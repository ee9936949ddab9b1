# MOVED
from docpeek_processors.toolkit.html.steps import promote_bold_lines as promote_bold_lines
