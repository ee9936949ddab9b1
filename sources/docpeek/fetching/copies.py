# MOVED
from docpeek.fetching.fetcher import Copies as Copies
