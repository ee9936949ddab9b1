# MOVED
from docpeek.fetching.hosts import Credentials as Credentials
