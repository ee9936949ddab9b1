# MOVED
from docpeek_processors.toolkit.documents.folders import ManualFolder, manual_folders
from docpeek_processors.toolkit.documents.folders import shipped_file as shipped_file
from docpeek_processors.toolkit.documents.folders import shipped_sections as shipped_sections

Shelf = ManualFolder  # RENAMED

shelves_in = manual_folders  # RENAMED
