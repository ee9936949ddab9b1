# MOVED
from docpeek.rendering.documents import Asset as Asset
from docpeek.rendering.documents import ContentDocument as ContentDocument
from docpeek.rendering.documents import ContentQueryResult as ContentQueryResult
from docpeek.rendering.documents import OutlineItem as OutlineItem
from docpeek.rendering.reports import SiteInfo as SiteInfo
