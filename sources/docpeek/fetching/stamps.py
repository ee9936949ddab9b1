# MOVED
from docpeek.fetching.derived import Provenance, known_fingerprint
from docpeek.fetching.derived import listing_of as listing_of

Trace = Provenance  # RENAMED
known_stamp = known_fingerprint  # RENAMED
