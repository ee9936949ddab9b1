# MOVED
from docpeek.storage.integrity import seal as seal
