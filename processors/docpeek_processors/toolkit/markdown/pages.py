# MOVED
from docpeek_processors.toolkit.markdown import passages_of as passages_of
from docpeek_processors.toolkit.markdown import split_markdown as split_markdown
