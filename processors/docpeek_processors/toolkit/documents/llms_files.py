# MOVED
from docpeek_processors.toolkit.documents.copies import additions_page, llms_additions, llms_paths
from docpeek_processors.toolkit.documents.copies import is_additions as is_additions

paths_in = llms_paths  # RENAMED

page_of = additions_page  # RENAMED

additions_to = llms_additions  # RENAMED
