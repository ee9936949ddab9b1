# MOVED
from docpeek.rendering.comparisons import Change as Change
from docpeek.rendering.comparisons import ComparisonResult as ComparisonResult
from docpeek.rendering.comparisons import Difference as Difference
from docpeek.rendering.comparisons import Move as Move
from docpeek.rendering.lists import DetectionResult as DetectionResult
from docpeek.rendering.lists import InventoryObject as InventoryObject
from docpeek.rendering.lists import InventoryQueryResult as InventoryQueryResult
from docpeek.rendering.lists import NameCheck as NameCheck
from docpeek.rendering.lists import ProcessorInfo as ProcessorInfo
from docpeek.rendering.lists import ProcessorSurvey as ProcessorSurvey
from docpeek.rendering.lists import Resolution as Resolution
