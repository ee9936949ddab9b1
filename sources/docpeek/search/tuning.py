"""The weights of ranking. benchmarks/relevance.py measures what a change to one does."""

# Words of the term
PART = 1.0  # all the parts of an identifier together, against the whole of it
SYNONYM = 0.5
SHARED = 0.5  # how far a synonym's pages count as the word's own

# Choosing pages
PAGE_LENGTH = 0.5
PASSAGE = 1.0
PASSAGE_TITLE = 2.0
PAGE_HISTORY = 0.5

# Fields of a unit, against one occurrence in its body
TITLE = 3.0
CONTEXT = 1.0
LEAD = 1.0
CITED = 1.0
SATURATION = 1.5
LENGTH = 0.6
TYPICAL_SIZE = 120
LOCAL_RARITY = 0.5

# Evidence beyond single words
COVERAGE = 0.5
PAIR = 0.2
TITLE_COVERED = 0.15
WINDOW = 0.2
PAGE = 0.2
CITATIONS = 0.03
OBJECT = 1.0
DEMOTED = {"history": 0.55, "deprecated": 0.85, "private": 0.7, "links": 0.7}
MEANING = 1.5
