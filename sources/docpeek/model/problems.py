# MOVED
from docpeek.model.errors import CODES as CODES
from docpeek.model.errors import Problem as Problem
from docpeek.model.errors import ProblemFlag, has_flag

Trait = ProblemFlag  # RENAMED
has_trait = has_flag  # RENAMED
