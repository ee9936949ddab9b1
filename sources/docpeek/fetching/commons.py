# MOVED
from docpeek.fetching.locks import LockDirectory

Commons = LockDirectory  # RENAMED
