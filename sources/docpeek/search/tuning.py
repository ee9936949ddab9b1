"""The weights of ranking, the same for every site. benchmarks/relevance.py measures a change."""

# The words of the term
PART = 1.0  # all the parts of an identifier together, against the whole of it
SYNONYM = 0.35
FILLER = 0.5
UNKNOWN = 0.6
SHARED = 0.5  # how far a synonym's pages count as the word's own
LOCAL_RARITY = 0.5  # rarity among units, against rarity among pages
RARITY_CURVE = 0.8

# Choosing pages
PAGE_LENGTH = 0.5
PASSAGE = 1.0
PASSAGE_TITLE = 2.0
PAGE_HISTORY = 0.5

# Following links, against 1 for the page whose titles fit best
ROUND = 0.4  # the share of the pages left that each round reads
LINK = 0.6
CITERS = 0.06  # for each page read that links to it, with less for each further one
GUIDES = 8.0  # shared among them
GUIDE_MAX = 0.7
GUIDE_FIT = 1.5
ALIKE = 0.3  # what each better page with the same words takes away
FRONT_PAGE = 0.1

# BM25F: each field against one occurrence in the body, then the usual k1, b and mean length
TITLE = 3.0
CONTEXT = 1.0
LEAD = 0.4
CITED = 0.5
SATURATION = 3.5
LENGTH = 0.5
TYPICAL_SIZE = 190

# Evidence beyond single words
COVERAGE = 0.3
PAIR = 0.3
TITLE_COVERED = 0.15
WINDOW = 0.12
WINDOW_WIDTH = 100  # characters of stems: about one sentence
OPENING = 0.1
BEST_CITATION = 0.1
PAGE = 0.2
PAGE_SPREAD = 0.5
MEANING = 2.0
MEANING_CURVE = 1.5

# What a unit is worth before any question
CITATIONS = 0.04
SUBSTANCE = 0.1
OBJECT = 0.9
DEMOTED = {
    "history": 0.55,
    "project": 0.7,
    "deprecated": 0.85,
    "private": 0.7,
    "links": 0.7,
    "translation": 0.4,
}
