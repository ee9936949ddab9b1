# MOVED
from docpeek.apis.diff.signatures import SignatureChange

Alteration = SignatureChange  # RENAMED
