"""Searching an index: SQLite finds the candidates, and the usual ranking orders them."""

import json
from collections.abc import Sequence

from docpeek.errors import DocpeekError
from docpeek.indexing.store import Index
from docpeek.search import tuning
from docpeek.search.cards import Card
from docpeek.search.matching import Filter
from docpeek.search.question import Question, Word, rarity
from docpeek.search.ranking import Scored, rank
from docpeek.session import Session

_CANDIDATES = 200
_BEST = """
SELECT rowid FROM search WHERE search MATCH :words AND (
    (:role IS NULL AND :domain IS NULL) OR EXISTS (
        SELECT 1 FROM cards WHERE id = search.rowid
        AND (:role IS NULL OR :role IN (role, domain || ':' || role))
        AND (:domain IS NULL OR domain = :domain)))
ORDER BY bm25(search, 4, 1.5, 1) LIMIT :most
"""


def search_index(
    index: Index, question: Question, wanted: Filter, session: Session
) -> list[Scored]:
    numbers = _by_words(index, question, wanted)
    likeness = None
    if index.facts.get("model"):
        from docpeek.indexing import meaning

        try:
            likeness = meaning.likeness(index, question.term)
        except DocpeekError as error:
            session.warn(error.problem)
        else:
            numbers = list(dict.fromkeys([*numbers, *likeness.best]))
    with index.connection() as database:
        marks = ",".join("?" * len(numbers))
        rows = database.execute(f"SELECT id, card FROM cards WHERE id IN ({marks})", numbers)
        cards = {number: Card._make(json.loads(card)) for number, card in rows}
    cards = {
        number: card for number, card in cards.items() if wanted.admits(card.role, card.domain)
    }
    rarities = [_rarity(index, word) for word in question.words]
    return rank(
        question, list(cards.values()), rarities, likeness.of(list(cards)) if likeness else None
    )


def _rarity(index: Index, word: Word) -> float:
    own, *alike = (index.counts(stem)[1] for stem in word.stems)
    return rarity(max([own, *(units * tuning.SHARED for units in alike)]), index.facts["units"])


def _by_words(index: Index, question: Question, wanted: Filter) -> Sequence[int]:
    own = [word.stems[0] for word in question.words]
    everything = [stem for word in question.words for stem in word.stems]
    found: dict[int, None] = {}
    with index.connection() as database:
        # Synonyms get a pass of their own, or units with many of them would crowd the rest out.
        for stems, most in (
            (own, _CANDIDATES),
            (everything if everything != own else [], _CANDIDATES // 2),
        ):
            if stems:  # stems are word characters only, so quoted they are never FTS syntax
                words = " OR ".join(f'"{stem}"' for stem in stems)
                rows = database.execute(_BEST, {"words": words, "most": most, **wanted._asdict()})
                found.update((row[0], None) for row in rows)
    return list(found)
