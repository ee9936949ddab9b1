# MOVED
from docpeek.fetching.locks import SharedLocks as SharedLocks
