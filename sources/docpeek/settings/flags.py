# MOVED
from docpeek.settings.reading import CONTENT_FORMAT as CONTENT_FORMAT
from docpeek.settings.reading import (
    FLAG_DEFAULTS,
    GLOBAL_ONLY_FLAGS,
    validate_flag,
    validate_flag_name,
)
from docpeek.settings.reading import SEMANTIC as SEMANTIC
from docpeek.settings.reading import STYLING as STYLING
from docpeek.settings.reading import ContentFormat as ContentFormat
from docpeek.settings.reading import Styling as Styling
from docpeek.settings.reading import Switch as Switch

DEFAULTS = FLAG_DEFAULTS  # RENAMED
GLOBAL_ONLY = GLOBAL_ONLY_FLAGS  # RENAMED
validate = validate_flag  # RENAMED
validate_name = validate_flag_name  # RENAMED
