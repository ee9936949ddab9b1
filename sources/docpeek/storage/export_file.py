# MOVED
from docpeek.storage.export_format import VERSION as VERSION
from docpeek.storage.export_format import BadExport as BadExport
from docpeek.storage.export_format import check_file, record_lines, reporting_damage
from docpeek.storage.export_format import damaged as damaged
from docpeek.storage.export_format import pack as pack
from docpeek.storage.export_format import parse as parse

check_whole = check_file  # RENAMED
explaining = reporting_damage  # RENAMED
lines_of = record_lines  # RENAMED
