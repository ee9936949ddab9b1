# MOVED
from docpeek.analysis.identifiers import PLAUSIBLE as PLAUSIBLE
from docpeek.analysis.identifiers import QUALIFIED as QUALIFIED
from docpeek.analysis.identifiers import is_import_alias as is_import_alias
