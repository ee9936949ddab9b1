# MOVED
from docpeek_processors.toolkit.file_kinds import warn_of_unread as warn_of_unread
