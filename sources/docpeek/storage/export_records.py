# MOVED
from docpeek.storage.export_format import EXPORTED_FOLDER
from docpeek.storage.export_format import Ancestry as Ancestry
from docpeek.storage.export_format import Catalogue as Catalogue
from docpeek.storage.export_format import Entries as Entries
from docpeek.storage.export_format import Entry as Entry
from docpeek.storage.export_format import Language as Language
from docpeek.storage.export_format import Page as Page
from docpeek.storage.export_format import Record as Record
from docpeek.storage.export_format import Site as Site
from docpeek.storage.export_format import Spelling as Spelling
from docpeek.storage.export_format import Unit as Unit
from docpeek.storage.export_format import is_address as is_address
from docpeek.storage.export_format import is_plain_pattern as is_plain_pattern

FOLDER = EXPORTED_FOLDER  # RENAMED
