# MOVED
from docpeek.operations.index_transfer import TransferReport, display_location
from docpeek.operations.index_transfer import check_destination as check_destination
from docpeek.operations.index_transfer import export_index as export_index
from docpeek.operations.index_transfer import exportable_root as exportable_root
from docpeek.operations.index_transfer import import_index as import_index

Carried = TransferReport  # RENAMED
shown = display_location  # RENAMED
