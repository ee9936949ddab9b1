# MOVED
from docpeek.storage.integrity import DAMAGE_ERRORS
from docpeek.storage.integrity import verify as verify
from docpeek.storage.integrity import verify_pages as verify_pages

DAMAGE = DAMAGE_ERRORS  # RENAMED
