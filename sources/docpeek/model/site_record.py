# MOVED
from docpeek.model.entries import Detection as Detection
from docpeek.model.entries import SiteRecord as SiteRecord
