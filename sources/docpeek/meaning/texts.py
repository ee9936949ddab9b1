# MOVED
from docpeek.analysis.features import summary_of

gist_of = summary_of  # RENAMED
